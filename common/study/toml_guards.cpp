#include <ritzkit/common/core/unicode.hpp>
#include <ritzkit/common/core/utf8.hpp>
#include <ritzkit/common/study/toml_guards.hpp>

#include <fmt/format.h>

namespace ritzkit {
namespace {

constexpr int most_key_parts = 32;
constexpr char32_t stand_in_plane = 0xD0000;

/// The offset after the string whose opening quote is at `at`.
std::size_t past_string(std::string_view text, std::size_t at) {
  const char quote = text[at];
  const std::string three(3, quote);
  const bool multiline = text.substr(at).starts_with(three);
  for (at += multiline ? 3 : 1; at < text.size(); ++at) {
    if (text[at] == '\\' && quote == '"') {
      ++at;
    } else if (multiline && text.substr(at).starts_with(three)) {
      return text.find_first_not_of(quote, at);  // Its own last characters may be quotes.
    } else if (!multiline && (text[at] == quote || text[at] == '\n')) {
      return at + 1;
    }
  }
  return at;
}

/// Punctuation and spaces keep their meaning for the parser.
bool needs_stand_in(char32_t c) {
  const bool punctuation = (c >= 0x2000 && c <= 0x206F) || c == 0x3000 || c == 0xFEFF;
  return c > 0xA0 && c <= 0xFFFF && !punctuation;
}

std::string map_characters(std::string_view text, char32_t (*map)(char32_t)) {
  std::u32string mapped;
  while (!text.empty()) mapped += map(take_character(text).value_or(replacement_character));
  return utf8(mapped);
}

}  // namespace

void require_short_keys(const std::shared_ptr<const Source>& source) {
  const std::string_view text = source->text;
  std::size_t start = 0;
  int dots = 0;
  for (std::size_t at = 0; at < text.size();) {
    const char c = text[at];
    if (c == '"' || c == '\'') {
      at = past_string(text, at);
      continue;
    }
    if (c == '#') {
      at = text.find('\n', at);
      continue;
    }
    ++at;
    if (c == '.') ++dots;
    if (std::string_view("=,[]{}\n").find(c) == std::string_view::npos) continue;
    if (dots >= most_key_parts && (c == '=' || c == ']')) {
      throw InputError({source, start},
                       fmt::format("this reads as a key of {} parts, and the limit is {}. Shorten "
                                   "it, or if it is a list, put commas between the items.",
                                   dots + 1, most_key_parts));
    }
    start = at;
    dots = 0;
  }
}

std::string with_stand_ins(std::string_view text) {
  return map_characters(
      text, [](char32_t c) -> char32_t { return needs_stand_in(c) ? stand_in_plane + c : c; });
}

std::string without_stand_ins(std::string_view text) {
  return map_characters(text, [](char32_t c) -> char32_t {
    return c > stand_in_plane && needs_stand_in(c - stand_in_plane) ? c - stand_in_plane : c;
  });
}

}  // namespace ritzkit
