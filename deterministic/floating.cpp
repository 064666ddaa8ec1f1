#include <ritzkit/deterministic/floating.hpp>
#include <ritzkit/deterministic/outputs/quadrature.hpp>

#include <fmt/format.h>

#include <cmath>

namespace ritzkit::dirichlet {

std::string check_balance(const PosedProblem& problem, const Potential& on) {
  // Of all that flows. Data are typed to some six digits, and a circle of 32 sides is 0.25% off.
  constexpr double typed_share = 1e-5, meshed_share = 3e-3;
  std::vector<Integral> flows{{problem.source}};
  for (int part = 0; part < std::ssize(problem.conditions); ++part) {
    const Formula& flux = problem.conditions[part].value;
    if (!flux.is(0)) flows.push_back({flux, part});
  }
  const std::vector<Measured> found = Quadrature(problem, flows)(on);
  double inside = found[0].value, through = -inside, size = 0, doubt = 0;
  for (const Measured& each : found) {
    through += each.value;
    size += each.size;
    doubt += each.doubt;
  }
  const auto add_loads = [&](const auto& loads) {
    for (const auto& load : loads) {
      inside += load.value;
      size += std::abs(load.value);
    }
  };
  add_loads(problem.loads);
  add_loads(problem.point_sources);

  const double imbalance = inside + through;
  const double share = std::holds_alternative<Mesh>(problem.domain) ? meshed_share : typed_share;
  if (std::abs(imbalance) > share * size + doubt) {
    throw InputError(
        problem.location,
        fmt::format("the problem has no solution, and F no minimum: with only fluxes on the "
                    "boundary and no reaction, the data must balance. The sources give {:.6g} and "
                    "the fluxes bring in {:.6g}, an imbalance of {:.6g}. Correct the data (a flux "
                    "is k ∂φ/∂n, with n outward), prescribe {} on one part, or give a positive "
                    "transfer or reaction.",
                    inside, through + 0.0, imbalance, problem.unknown));
  }
  std::string note =
      "With only fluxes on the boundary, any constant may be added to the solution. The one with "
      "mean zero is given.";
  if (std::abs(imbalance) > typed_share * size + doubt) {
    note += fmt::format(
        " On this mesh the data miss their balance by {:.2g}, which is spread over the domain.",
        imbalance);
  }
  return note;
}

double mean_of(const KnownPart& part, const PosedProblem& problem, const Potential& on) {
  const std::vector<Measured> found =
      Quadrature(problem, {{part.known}, {1}}, std::vector{Integral{part.blunted}})(on);
  return found[0].value / found[1].value;
}

}  // namespace ritzkit::dirichlet
