#include <ritzkit/common/core/unicode.hpp>
#include <ritzkit/common/report/drawing/labels.hpp>
#include <ritzkit/common/report/drawing/scale.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::drawing {
namespace {

std::string cut_at_end(std::string_view text, double width) {
  const std::vector<std::string> lines = wrapped(text, width, 1);
  return lines.empty() ? "" : lines.front();
}

/// How many characters the label shares at its start with the most alike of the others.
std::size_t shared_start(const std::u32string& label, const std::vector<std::string>& all) {
  std::size_t most = 0;
  for (const std::string& each : all) {
    const std::u32string other = characters(each);
    if (other == label) continue;
    most = std::max<std::size_t>(most, std::ranges::mismatch(label, other).in1 - label.begin());
  }
  return most;
}

std::string shortened_among(const std::string& label, const std::vector<std::string>& all,
                            double width) {
  if (text_width(label) <= width) return label;
  constexpr std::size_t context = 6;  // Characters kept on either side of the first difference.
  const std::u32string whole = characters(label);
  const std::size_t shared = shared_start(whole, all);
  if (shared <= context || text_width(utf8(whole.substr(0, shared + context))) <= width) {
    return cut_at_end(label, width);
  }
  // The end starts with the word that differs, unless that word is long.
  const std::size_t space = whole.rfind(' ', shared - 1);
  const bool near = space != whole.npos && space + 2 * context >= shared;
  const std::string end = utf8(whole.substr(near ? space + 1 : shared - context));
  const std::string start = cut_at_end(label, std::max(width / 3, width - text_width(end)));
  return start + cut_at_end(end, width - text_width(start));
}

}  // namespace

std::vector<std::string> wrapped(std::string_view text, double width, std::size_t most_lines) {
  const std::u32string all = characters(text);
  std::u32string_view rest = all;
  std::vector<std::string> lines;
  while (!rest.empty() && lines.size() < most_lines) {
    std::size_t fits = 1;
    while (fits < rest.size() && text_width(utf8(rest.substr(0, fits + 1))) <= width) ++fits;
    const bool cut = fits < rest.size(), last = lines.size() + 1 == most_lines;
    if (cut && !last) fits = std::min(fits, rest.rfind(' ', fits));
    std::string line = utf8(rest.substr(0, fits));
    for (std::size_t kept = fits; cut && last && kept-- > 0;) {
      line = utf8(rest.substr(0, kept)) + "…";
      if (text_width(line) <= width) break;
    }
    lines.push_back(line);
    rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(' ', fits)));
  }
  return lines;
}

std::vector<std::string> shortened(const std::vector<std::string>& labels, double width) {
  std::vector<std::string> shown;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    std::string text = shortened_among(labels[i], labels, width);
    const std::size_t twin = std::ranges::find(shown, text) - shown.begin();
    if (twin < i && labels[twin] != labels[i]) {  // They differ in more places than fit.
      const std::string number = fmt::format(" ({})", i + 1);
      text = shortened_among(labels[i], labels, width - text_width(number)) + number;
    }
    shown.push_back(text);
  }
  return shown;
}

}  // namespace ritzkit::drawing
