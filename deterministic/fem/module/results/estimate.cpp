#include <ritzkit/common/variational/solve.hpp>
#include <ritzkit/deterministic/fem/module/integrals/data.hpp>
#include <ritzkit/deterministic/fem/module/results/estimate.hpp>
#include <ritzkit/deterministic/fem/module/solver/interpolation.hpp>

namespace ritzkit::dirichlet::fem {

std::optional<Vector> enrichment(const MeshedProblem& meshed,
                                 const std::shared_ptr<const NodalSpace>& space,
                                 const Vector& values, int higher_degree,
                                 const std::stop_token& stop) {
  const FemSystem system(meshed, higher_degree, Aim::estimate, stop);
  Vector low = values, same = zero_vector(system.space()->size());
  Interpolation(space, system.space()).apply(low, same);
  Vector start = same;
  interpolate_boundary(meshed.problem, *system.space(), start);
  const Solution higher = solve(system, std::move(start), {}, stop);
  if (!higher.converged) return std::nullopt;
  Vector change = higher.coefficients - same;
  system.space()->distribute(change);
  return system.stiffness().energies(change, Signs::dropped).cwiseMax(0).eval();
}

double share_found(int degree, int higher_degree, double order) {
  // An order this near the degree is that of a smooth solution, and none is taken below the second.
  constexpr double smooth_share = 0.9, least_order = 0.25;
  if (!(order < smooth_share * degree)) return 1;
  return 1 - std::pow(1.0 * degree / higher_degree, 4 * std::max(order, least_order));
}

std::vector<int> worst_cells(const Vector& shares, const Ranks& ranks) {
  constexpr double most = 0.75;
  const double wanted = most * ranks.sum(shares.sum());
  const auto held_above = [&](double least) {
    return ranks.sum((shares.array() >= least).select(shares, 0).sum());
  };
  // Coarse steps, so that cells which are alike by symmetry go together whatever the round-off.
  constexpr double first_step = 0.99, next_step = 0.83;
  double least = first_step * ranks.max(shares.size() > 0 ? shares.maxCoeff() : 0);
  while (held_above(least) < wanted) least *= next_step;
  std::vector<int> worst;
  for (int cell = 0; cell < shares.size(); ++cell) {
    if (shares(cell) >= least) worst.push_back(cell);
  }
  return worst;
}

}  // namespace ritzkit::dirichlet::fem
