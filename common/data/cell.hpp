#pragma once

#include <string>
#include <string_view>

namespace ritzkit {

/// Text as one cell of a CSV file, which no spreadsheet takes for a formula.
[[nodiscard]] std::string csv_text(std::string_view text);

}  // namespace ritzkit
