#pragma once

#include <ritzkit/deterministic/problem/problem.hpp>

#include <optional>
#include <vector>

namespace ritzkit::dirichlet {

/// Σ over the points of a formula in the jet there is 0. A periodic condition has two points.
struct PointCondition {
  struct Term {
    double at = 0;
    Formula formula;
  };
  std::vector<Term> terms;
  int order = 0;  ///< Of its highest derivative.

  [[nodiscard]] bool linear() const;
};

/// Σ factors[c] v_c at a point inside an interval: a load or a spring in the weak form.
struct PointTerm {
  double at = 0;
  std::vector<Formula> factors;
};

/// What is weighted: the equation as it was typed, or else the Euler–Lagrange equation of F/2.
struct ResidualForm {
  int order = 2;
  Formula residual;
  std::optional<WeakForm> weak;
  std::vector<PointTerm> points;
  bool stepped = false;  ///< A datum steps under a derivative, so that R has a δ in it.
  bool linear = true;

  // In one dimension.
  std::vector<PointCondition> essential;  ///< Or all of them, where there is no weak form.
  std::vector<PointCondition> natural;

  /// Whether R, point by point, says all that the equation does.
  [[nodiscard]] bool pointwise() const { return !stepped && points.empty(); }
};

/// Throws InputError if the problem has no equation that holds point by point.
[[nodiscard]] ResidualForm residual_form(const PosedProblem& problem, const Location& location);

/// The point loads of an equation as they were given, without the integrating factor.
[[nodiscard]] std::vector<PointLoad> given_loads(const PosedProblem& problem);

/// f for the function with these derivatives, less f for 0, where f is linear in the jet.
[[nodiscard]] Formula linear_part(const Formula& f, const std::vector<std::string>& jet,
                                  const std::vector<Formula>& derivatives);

}  // namespace ritzkit::dirichlet
