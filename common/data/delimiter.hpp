#pragma once

#include <ritzkit/common/core/error.hpp>

namespace ritzkit {

/// What separates the cells of a table: a tab, a semicolon, a comma, a bar or a space.
[[nodiscard]] char find_delimiter(const std::shared_ptr<const Source>& source);

}  // namespace ritzkit
