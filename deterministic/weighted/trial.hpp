#pragma once

#include <ritzkit/deterministic/domain/cubature.hpp>
#include <ritzkit/deterministic/problem/methods.hpp>
#include <ritzkit/deterministic/weighted/form.hpp>

#include <vector>

namespace ritzkit::dirichlet {

/// u = lift + Σ Aᵢ functions[i]
///
/// Galerkin's functions meet the essential conditions, as Ritz's do. The other methods weight no
/// boundary term, so in one dimension their built-in functions meet every linear condition.
struct WeightedTrial {
  Formula lift;
  std::vector<Formula> functions;
  Resolution resolution;

  /// The conditions at the ends of an interval that are not met for all A. Each is an equation.
  std::vector<PointCondition> open;

  /// Of products along the axes of a box: how many factors each axis has.
  int per_axis = 0;
  /// Of polynomials that are joined continuously on an interval: the ends of their pieces.
  std::vector<double> breaks;

  [[nodiscard]] Index size() const { return std::ssize(functions); }
};

/// The method's first `size` own functions, or else its built-in basis of that degree.
[[nodiscard]] WeightedTrial weighted_trial(const PosedProblem& problem, const ResidualForm& form,
                                           const WeightedResidual& method, int size);

/// The ends of an interval, and between them what one polynomial could not follow: steps, point
/// loads, narrow features of the data, and thin layers at the ends.
[[nodiscard]] std::vector<double> piece_ends(const PosedProblem& problem, const ResidualForm& form);

/// Whether the method takes a polynomial on each of those pieces. It does if it was given no basis.
[[nodiscard]] bool is_pieced(const PosedProblem& problem, const ResidualForm& form,
                             const WeightedResidual& method);

/// The sizes that the method names, or that its `points` imply; none if it leaves them open.
[[nodiscard]] std::vector<int> given_sizes(const PosedProblem& problem, const ResidualForm& form,
                                           const WeightedResidual& method);

/// The left side of a linear condition for a function, without the data unless it is a `lift`.
/// It is exactly 0 if the function meets the condition but for round-off.
[[nodiscard]] double miss_of(const PointCondition& condition, const Formula& function, bool lift,
                             const std::array<double, 2>& ends);

}  // namespace ritzkit::dirichlet
