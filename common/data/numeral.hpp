#pragma once

#include <optional>
#include <string_view>

namespace ritzkit {

/// A number as a spreadsheet shows it: 1.5, 1,5, −2e3, 1.234,5 or 1 234.5.
struct Numeral {
  double value = 0;        ///< If it is ambiguous, with its mark read as a decimal mark.
  char mark = 0;           ///< Its decimal mark, '.' or ',', where that shows.
  bool ambiguous = false;  ///< As in 1,234: the mark may separate thousands instead.
  bool grouped = false;    ///< The other mark separates thousands beyond doubt.
};

[[nodiscard]] std::optional<Numeral> read_numeral(std::string_view text);

}  // namespace ritzkit
