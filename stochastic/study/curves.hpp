#pragma once

#include <ritzkit/common/report/drawing/figure.hpp>
#include <ritzkit/stochastic/density/statistics.hpp>

/// Densities as the curves and contours of a figure, over the user's own coordinates.
namespace ritzkit::bayes {

/// The part of the axis of a parameter or a coordinate that shows the mass of these rows.
[[nodiscard]] Range view_of(const std::string& name, const Bounds& bounds,
                            const std::vector<const Row*>& rows);

/// The marginal density of the user's parameter with this number: a histogram, if only draws are
/// known.
[[nodiscard]] Curve marginal_curve(const Row& row, int parameter, Range view);

/// The row's estimate of a quantity that it has.
[[nodiscard]] const Estimate& estimate_named(const Row& row, const std::string& name);

/// The contours that enclose 20%, 50%, 80% and 95% of a density of two parameters.
[[nodiscard]] Contours contours_of(const Model& model, const LogDensity& log_density, Range x,
                                   Range y);

/// Values of a function on the grid of a field.
[[nodiscard]] Field field_of(const std::function<Array(const Points&)>& f, Range x, Range y);

}  // namespace ritzkit::bayes
