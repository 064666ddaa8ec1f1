#include <ritzkit/common/core/text.hpp>
#include <ritzkit/common/core/unicode.hpp>
#include <ritzkit/common/report/digits.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ritzkit {
namespace {

/// Numbers whose first digits are at these powers of ten are written without an exponent.
constexpr int least_plain_place = -4, most_plain_place = 5;

/// The power of ten of the first digit, once x is rounded to this many digits.
int first_place(double x, int digits) {
  const std::string text = fmt::format("{:.{}e}", x, digits - 1);
  return std::stoi(text.substr(text.find('e') + 1));
}

std::string without_trailing_zeros(std::string text) {
  if (text.find('.') == text.npos) return text;
  const std::size_t end = std::min(text.find('e'), text.size());
  std::size_t kept = text.find_last_not_of('0', end - 1);
  if (text[kept] == '.') --kept;
  return text.erase(kept + 1, end - kept - 1);
}

/// A word such as "-4.32e+04" with a power of ten; any other as it is.
std::string with_power_of_ten(std::string_view word) {
  const std::size_t e = word.find('e');
  if (e == word.npos || word.size() < e + 4 || word.size() > e + 5) return std::string(word);
  const bool negative = word.starts_with('-');
  const std::string_view factor = word.substr(0, e).substr(negative ? 1 : 0);
  const std::string_view power = word.substr(e + 2);
  const char sign = word[e + 1];
  if (factor.empty() || factor.find_first_not_of("0123456789.") != factor.npos ||
      (sign != '+' && sign != '-') || !std::ranges::all_of(power, is_digit))
    return std::string(word);
  std::u32string raised;
  for (const char c : std::to_string(std::stoi(std::string(word.substr(e + 1)))))
    raised += to_script(c, Script::upper);
  return fmt::format("{}{}10{}", negative ? "−" : "",
                     factor == "1" ? "" : std::string(factor) + "×", utf8(raised));
}

}  // namespace

std::string significant_digits(double x, int digits) {
  const int first = first_place(x, digits);
  const bool plain = first >= least_plain_place && first <= std::max(most_plain_place, digits - 1);
  std::string scientific = fmt::format("{:.{}e}", x, digits - 1);
  if (!plain) return scientific;
  return fmt::format("{:.{}f}", std::strtod(scientific.c_str(), nullptr),
                     std::max(0, digits - 1 - first));
}

std::optional<int> last_supported_place(double error) {
  if (!std::isfinite(error) || error == 0) return std::nullopt;
  return first_place(error, 2) - 1;
}

std::string supported_digits(double value, std::optional<double> error, int most_digits) {
  if (std::isnan(value)) return "";
  if (std::isinf(value)) return value > 0 ? "∞" : "-∞";
  if (value == 0) return "0";
  const std::optional<int> last = last_supported_place(error.value_or(0));
  if (!last) return without_trailing_zeros(significant_digits(value, most_digits));
  constexpr int all_digits = 17;
  const int digits = first_place(value, all_digits) - *last + 1;
  const bool is_noise =
      std::abs(value) < *error && first_place(value, all_digits) < least_plain_place;
  if (digits < 1 || is_noise) return "0";
  // 0.99996 to four places is 1.0000, which has a digit more.
  const int carried = first_place(value, std::min(digits, all_digits)) - *last + 1;
  return significant_digits(value, std::min(carried, most_digits));
}

std::string error_digits(double error) { return supported_digits(error, error, 2); }

std::string with_powers_of_ten(std::string_view text) {
  const auto in_word = [](char c) {
    return is_letter(c) || is_digit(c) || std::string_view("+-._/").find(c) != std::string::npos;
  };
  std::string result;
  while (!text.empty()) {
    std::string_view word(text.begin(), std::ranges::find_if_not(text, in_word));
    if (word.ends_with('.')) word.remove_suffix(1);  // It ends the sentence.
    if (word.empty()) word = text.substr(0, 1);
    result += with_power_of_ten(word);
    text.remove_prefix(word.size());
  }
  return result;
}

}  // namespace ritzkit
