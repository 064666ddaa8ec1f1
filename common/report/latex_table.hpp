#pragma once

#include <string>

namespace ritzkit {

/// LaTeX that sets `content` as it is if it fits the line, and otherwise scales it down to fit.
[[nodiscard]] std::string fitted_to_line(const std::string& content);

}  // namespace ritzkit
