#include <ritzkit/common/core/text.hpp>
#include <ritzkit/common/data/numeral.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>

namespace ritzkit {
namespace {

/// With a plain minus, and _ for the spaces and apostrophes that may separate thousands.
std::string plain(std::string_view text) {
  constexpr std::pair<std::string_view, char> spellings[] = {
      {"−", '-'}, {"–", '-'}, {" ", '_'}, {"'", '_'}, {"’", '_'}, {"\u00A0", '_'}, {"\u202F", '_'}};
  std::string result;
  while (!text.empty()) {
    const auto* found = is_digit(text[0]) ? std::end(spellings)
                                          : std::ranges::find_if(spellings, [&](const auto& s) {
                                              return text.starts_with(s.first);
                                            });
    const bool special = found != std::end(spellings);
    result += special ? found->second : text[0];
    text.remove_prefix(special ? found->first.size() : 1);
  }
  result.erase(result.find_last_not_of('_') + 1);
  return result.erase(0, result.find_first_not_of("_+"));
}

/// Whether `separator` cuts these digits into thousands, as in 12,345,678.
bool in_thousands(std::string_view digits, char separator) {
  if (digits.starts_with('-')) digits.remove_prefix(1);
  if (digits.size() < 5 || digits.size() % 4 == 0 || digits[0] == '0') return false;
  for (std::size_t i = 0; i < digits.size(); ++i) {
    if ((digits.size() - i) % 4 == 0 ? digits[i] != separator : !is_digit(digits[i])) return false;
  }
  return true;
}

}  // namespace

std::optional<Numeral> read_numeral(std::string_view text) {
  std::string digits = plain(text);
  Numeral numeral;
  const std::size_t first = digits.find_first_of(".,_"), last = digits.find_last_of(".,_");
  if (first != std::string::npos) {
    const char separator = digits[first], final = digits[last];
    if (first == last && separator != '_') {
      numeral.mark = separator;
      numeral.ambiguous = in_thousands(digits, separator);
    } else {
      const std::size_t whole = final == separator ? digits.size() : last;
      if (!in_thousands(std::string_view(digits).substr(0, whole), separator)) return {};
      numeral.grouped = separator != '_';
      numeral.mark = '\0';  // Thousands set off by one mark imply the other for decimals.
      if (separator == ',') numeral.mark = '.';
      if (separator == '.') numeral.mark = ',';
      if (final != separator) numeral.mark = final;
      std::erase(digits, separator);
    }
    std::ranges::replace(digits, ',', '.');
  }
  const char* end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, numeral.value);
  if (error != std::errc() || stop != end || !std::isfinite(numeral.value)) return {};
  return numeral;
}

}  // namespace ritzkit
