#pragma once

#include <ritzkit/common/formula/typeset.hpp>

#include <string>

namespace ritzkit {

/// A line of mathematics for a page. Browsers never break a line inside a <math> element, so it is
/// cut into several where TeX would allow a break, and its words stand between them as plain text.
[[nodiscard]] std::string to_html(const Math& line);

}  // namespace ritzkit
