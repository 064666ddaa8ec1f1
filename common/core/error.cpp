#include <ritzkit/common/core/error.hpp>
#include <ritzkit/common/core/text.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

namespace ritzkit {
namespace {

/// The part of the location's line that comes before it.
std::string_view line_before(const Location& location) {
  const auto before = std::string_view(location.source->text).substr(0, location.offset);
  return before.substr(before.rfind('\n') + 1);
}

/// The line, cut to a terminal's width, over a caret.
std::string excerpt(const Location& location) {
  constexpr std::size_t reach = 70;
  const std::string_view text = location.source->text;
  const std::size_t spot = std::min(location.offset, text.size());
  std::size_t from = spot - std::min(line_before(location).size(), reach);
  std::size_t to = std::min({text.find('\n', spot), text.size(), spot + reach});
  while (from < spot && !starts_character(text[from])) ++from;
  while (to < text.size() && !starts_character(text[to])) ++to;

  std::string line(text.substr(from, to - from));
  std::ranges::replace_if(line, [](char c) { return (c & 0xE0) == 0; }, ' ');
  const auto indent = std::ranges::count_if(text.substr(from, spot - from), starts_character);
  return fmt::format("\n    {}\n    {:>{}}", line, '^', indent + 1);
}

std::string located(const Location& location, const std::string& message) {
  if (!location.source) return message;
  return fmt::format("{}:{}:{}: {}{}", location.source->name, location.line(), location.column(),
                     message, excerpt(location));
}

/// The fewest insertions, deletions, changes and swaps of neighbours that turn a into b.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1), last(b.size() + 1), row(b.size() + 1);
  std::iota(last.begin(), last.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
    older.swap(last);
    last.swap(row);
  }
  return last.back();
}

}  // namespace

int Location::line() const {
  if (!source) return 0;
  const auto before = std::string_view(source->text).substr(0, offset);
  return 1 + static_cast<int>(std::ranges::count(before, '\n'));
}

int Location::column() const {
  if (!source) return 0;
  return 1 + static_cast<int>(std::ranges::count_if(line_before(*this), starts_character));
}

Text::Text(std::string text)
    : value(text), location{std::make_shared<Source>(Source{"formula", std::move(text)})} {}

InputError::InputError(const Location& location, const std::string& message)
    : std::runtime_error(located(location, message)), location_(location), message_(message) {}

std::string suggestion(std::string_view word, const std::vector<std::string>& candidates) {
  constexpr std::size_t longest = 64, most_listed = 24;
  const std::string typed = lower_case(word.substr(0, longest));
  const std::string* best = nullptr;
  std::size_t least = (typed.size() + 1) / 3 + 1;
  for (const std::string& candidate : candidates) {
    const std::size_t distance = edit_distance(typed, lower_case(candidate.substr(0, longest)));
    if (distance < least) {
      least = distance;
      best = &candidate;
    }
  }
  if (best) return fmt::format(" Did you mean \"{}\"?", *best);
  if (candidates.empty()) return "";
  const auto listed = static_cast<std::ptrdiff_t>(std::min(candidates.size(), most_listed));
  return fmt::format(" Choose from {}{}",
                     fmt::join(candidates.begin(), candidates.begin() + listed, ", "),
                     candidates.size() > most_listed ? ", …" : ".");
}

}  // namespace ritzkit
