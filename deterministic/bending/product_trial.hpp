#pragma once

#include <ritzkit/common/variational/trial.hpp>
#include <ritzkit/deterministic/bending/line.hpp>

#include <memory>
#include <vector>

/// w = Φ₀ + Σ Aᵢⱼ Xᵢ(x) Yⱼ(y) at fixed points, from one line of functions for each axis. The
/// coefficients are in one vector, with i running fastest. A beam has the one function Y = 1.
namespace ritzkit::dirichlet::bending {

/// `lift` is the jet of Φ₀ at the points, up to the order. Where the points form a grid, the sums
/// over them are taken axis by axis.
[[nodiscard]] std::unique_ptr<SampledTrial> sample_product(const std::vector<Line>& lines,
                                                           const Points& points, Points lift,
                                                           int order);

}  // namespace ritzkit::dirichlet::bending
