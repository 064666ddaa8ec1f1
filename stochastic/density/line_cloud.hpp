#pragma once

#include <ritzkit/stochastic/density/marginal.hpp>

namespace ritzkit::bayes {

/// The lattice in one dimension with these ascending points.
[[nodiscard]] inline Cloud line_cloud(const Array& points, Array weights) {
  const auto n = static_cast<int>(points.size());
  Cloud cloud{points, std::move(weights), Eigen::ArrayXi::LinSpaced(n, 1, n)};
  cloud.next(n - 1, 0) = -1;
  return cloud;
}

}  // namespace ritzkit::bayes
