#pragma once

#include <ritzkit/common/report/drawing/figure.hpp>

#include <string>

namespace ritzkit::drawing {

/// What is seen in a panel, in words, for a reader who cannot see it: the course of each curve, or
/// where a field is least and greatest. It is read off the data, so it holds for any panel.
[[nodiscard]] std::string alt_text(const Panel& panel);

}  // namespace ritzkit::drawing
