#pragma once

#include <optional>
#include <string>
#include <string_view>

/// Numbers with the digits that their errors support, in C's notation: "-1.25e-07".
namespace ritzkit {

/// A finite number other than 0, with its trailing zeros. It has an exponent only if it is very
/// small or large: "0.00120", "12300", "1.20e-07".
[[nodiscard]] std::string significant_digits(double x, int digits);

/// The power of ten of the last digit worth writing under this absolute error, which is that of the
/// error's second digit: −4 for 0.003. Nothing if the error is 0, infinite or NaN.
[[nodiscard]] std::optional<int> last_supported_place(double error);

/// The value down to `last_supported_place(error)`, and with `most_digits` at most:
///
///     3.14159265 ± 0.003 → "3.1416"      2.2e-16 ± 1e-12 → "0"      120.04 ± 30 → "120"
///
/// Without an error it has `most_digits`, less any trailing zeros.
[[nodiscard]] std::string supported_digits(double value, std::optional<double> error,
                                           int most_digits = 10);

/// An error, to two digits: "0.0030", "1.2e-09".
[[nodiscard]] std::string error_digits(double error);

/// A sentence with its numbers as they are printed in a book: 4.32×10⁴ for 4.32e+04, and 10⁶ for
/// 1e+06. A part of a longer word, such as a file's name, stays as it is.
[[nodiscard]] std::string with_powers_of_ten(std::string_view text);

}  // namespace ritzkit
