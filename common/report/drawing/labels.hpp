#pragma once

#include <string>
#include <string_view>
#include <vector>

/// Making text fit. Widths are in points, at the figures' font size.
namespace ritzkit::drawing {

/// The text in at most `most_lines` of this width; what does not fit gives way to an ellipsis.
[[nodiscard]] std::vector<std::string> wrapped(std::string_view text, double width,
                                               std::size_t most_lines);

/// Each label cut to the width, so that those that differ still do. A long label loses its end or,
/// if that is all that tells it from another, its middle.
[[nodiscard]] std::vector<std::string> shortened(const std::vector<std::string>& labels,
                                                 double width);

}  // namespace ritzkit::drawing
