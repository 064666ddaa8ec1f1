#include <ritzkit/common/basis/space.hpp>
#include <ritzkit/deterministic/problem/samples.hpp>
#include <ritzkit/deterministic/typed/existence.hpp>

#include <algorithm>

namespace ritzkit::dirichlet {

bool yields_to_spikes(const PosedProblem& problem) {
  if (!problem.functional) return false;
  const Functional& functional = *problem.functional;
  if (functional.order == 2) {  // Bending holds the values, and in one dimension the slopes.
    const int held = functional.dimension == 1 ? 1 : 0;
    return std::ranges::any_of(functional.points,
                               [&](const PointValue& point) { return point.component > held; });
  }
  const bool values_yield = functional.dimension > 1 && is_quadratic(functional);
  return std::ranges::any_of(functional.points, [&](const PointValue& point) {
    return values_yield || point.component > 0;
  });
}

bool yields_to_wrinkles(const PosedProblem& problem, const Potential& phi) {
  constexpr double clearly = 1e-6;      // Of the terms compared, far above their round-off.
  constexpr double least_share = 0.02;  // Of the samples: more than lie next to a singular point.
  if (!problem.functional) return false;
  const Functional& functional = *problem.functional;
  if (problem.fourth_order() && is_quadratic(functional)) return false;  // Its rigidity is checked.
  const OuterFormula outer(functional);
  if (!outer.linear()) return false;
  const Vector weights = outer(Vector::Zero(functional.terms())).gradient;
  const Integrand integrand(combined_integrand(functional, weights), coordinates(problem.domain),
                            functional.jet());

  const int d = functional.dimension;
  const Points points = Samples(problem).interior;
  // For a beam or a plate, the curvatures take the place of the slopes.
  const auto lower = static_cast<int>(jet_size(d, functional.order - 1));
  const Index highest = jet_size(d, functional.order) - lower;
  Points inputs(points.rows(), d + lower + highest);
  inputs << points, phi.jet(points, functional.order);
  const Points slopes = inputs.rightCols(highest), here = integrand.expansion()(inputs);
  const Array flux_along_slope =
      (here.middleCols(integrand.first(lower), highest) * slopes).rowwise().sum();
  const Array magnitude = integrand.with_magnitude()(inputs).col(1);

  auto fails = Eigen::Array<bool, Eigen::Dynamic, 1>::Constant(points.rows(), false).eval();
  for (const double factor : Array::LinSpaced(41, -2, 2).eval()) {  // p is this multiple of ∇φ.
    inputs.rightCols(highest) = factor * slopes;
    const Points there = integrand.with_magnitude()(inputs);
    const Array excess = there.col(0) - here.col(0) - (factor - 1) * flux_along_slope;
    fails = fails || excess < -clearly * (magnitude + there.col(1));
  }
  return static_cast<double>(fails.count()) > least_share * static_cast<double>(fails.size());
}

}  // namespace ritzkit::dirichlet
