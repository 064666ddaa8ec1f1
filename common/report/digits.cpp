#include <ritzkit/common/report/digits.hpp>

#include <fmt/core.h>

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

}  // namespace ritzkit
