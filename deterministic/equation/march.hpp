#pragma once

#include <ritzkit/common/formula/program.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

#include <optional>
#include <string>
#include <vector>

namespace ritzkit::dirichlet {

/// A rough solution of an initial value problem, by steps of Runge and Kutta. It serves as the
/// start of Newton's method, which from a constant would follow the linearised equation: for
/// y′ = ry(1 − y) that grows by a factor of exp(rx), and nothing leads back from there.
class March {
 public:
  /// Nothing unless the equation is on an interval, is linear in its highest derivative, and has
  /// all its conditions at one end. Its formulas may have these `parameters`.
  [[nodiscard]] static std::optional<March> of(const PosedProblem& problem,
                                               const std::vector<std::string>& parameters = {});

  /// A row for each x, and a column for each of a few rows of θ. It is not finite past a blow-up.
  [[nodiscard]] Points operator()(const Array& x, const Points& theta = Points(1, 0)) const;

 private:
  /// The solution at equal steps from `from_` to `to_`, a row for each.
  [[nodiscard]] Points at_steps(const Points& theta) const;

  double from_ = 0, to_ = 0;
  Program initial_;  ///< θ → the state (y, y′, …) at `from_`
  Program slopes_;   ///< The state, x and θ → the derivative of the state
};

}  // namespace ritzkit::dirichlet
