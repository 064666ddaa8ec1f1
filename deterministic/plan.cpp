#include <ritzkit/deterministic/bending/bending.hpp>
#include <ritzkit/deterministic/checks/checks.hpp>
#include <ritzkit/deterministic/fem/fem.hpp>
#include <ritzkit/deterministic/modes/checks.hpp>
#include <ritzkit/deterministic/plan.hpp>
#include <ritzkit/deterministic/point_sources.hpp>
#include <ritzkit/deterministic/ritz/geometry.hpp>
#include <ritzkit/deterministic/ritz/ritz.hpp>
#include <ritzkit/deterministic/weighted/weighted.hpp>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet {
namespace {

/// Beside an exact solution, Rayleigh's quotient has stayed a plain functional. Every multiple of
/// its minimiser is one too, and only a trial formula fixes the factor.
void refuse_eigenvalue_problem(const PosedProblem& problem, const std::vector<Method>& methods) {
  const auto homogeneous = [](const Condition& condition) { return condition.value.is(0); };
  const auto has_trial = [](const Method& method) {
    const Ritz* ritz = std::get_if<Ritz>(&method);
    return ritz && ritz->trial;
  };
  if (!problem.exact || !problem.typed || !is_quotient_of_quadratics(problem.typed->functional))
    return;
  if (!std::ranges::all_of(problem.conditions, homogeneous)) return;
  if (!methods.empty() && std::ranges::all_of(methods, has_trial)) return;
  throw InputError(problem.typed->location,
                   "a quotient of quadratics is an eigenvalue problem, whose modes are fixed only "
                   "up to a factor. "
                   "Remove exact: the errors of the eigenvalues are estimated.");
}

void refuse_weighted_source(const Method& method) {
  const auto* weighted = std::get_if<WeightedResidual>(&method);
  if (!weighted) return;
  throw InputError(
      weighted->location,
      "the residual of a point source in the plane or in space cannot be weighted. Use "
      "[dirichlet.ritz] or [dirichlet.fem].");
}

}  // namespace

std::vector<Method> first_choice(const PosedProblem& problem) {
  if (!problem.has_functional) return {WeightedResidual{.location = problem.location}};
  if (problem.fourth_order()) return bending::first_choice(problem);
  const Ritz ritz{.location = problem.location};
  Fem fem{.location = problem.location};
  const bool meshed = std::holds_alternative<Mesh>(problem.domain);
  if (!fem_available()) return {meshed ? Method(fem) : Method(ritz)};

  // Neither a global basis nor a uniform mesh of the usual size resolves less than this.
  const double narrow =
      diameter(problem.domain) / std::array{400, 50, 16}[dimension(problem.domain) - 1];
  // But Coulomb's 1/x is as narrow as can be, and has smooth modes. On an interval a try is cheap.
  const bool cheap_modes = problem.eigenproblem && dimension(problem.domain) == 1;
  if (problem.features.finest() < narrow && !cheap_modes) return {};
  if (meshed) return {fem};
  if (dimension(problem.domain) == 1) {
    const std::vector<double> breaks = break_points(problem);
    if (breaks.size() == 2) return {ritz};
    constexpr int between = 16;
    fem.degree = {1, 2, 4, 8};
    fem.nodes = {breaks[0]};
    for (std::size_t i = 1; i < breaks.size(); ++i) {
      for (int k = 1; k <= between; ++k) {
        fem.nodes.push_back(std::lerp(breaks[i - 1], breaks[i], static_cast<double>(k) / between));
      }
    }
    return {fem};
  }
  // Modes ask for more digits than several sets of corner terms give in good time.
  if (problem.eigenproblem && singular_corners(problem).size() > 1) return {};
  const Samples samples(problem);
  const bool interface = has_interface(problem, samples);
  const auto on_mesh_lines = [&](const Formula& level) {
    return variables(level).size() == 1 && std::holds_alternative<Box>(problem.domain);
  };
  if (interface && !std::ranges::all_of(switches(problem.conductivity), on_mesh_lines)) return {};
  const auto* perforated = std::get_if<Perforated>(&problem.domain);
  const bool many_holes = perforated && perforated->holes.size() > 4;
  const bool rough = interface || many_holes || edges(problem.domain).size() > 64 ||
                     singular_corners(problem).size() > 8 ||
                     (dimension(problem.domain) == 3 && jump_within_part(problem, samples));
  if (rough) return {fem};
  return {ritz};
}

void check(const PosedProblem& problem, const std::vector<Method>& methods) {
  if (!problem.point_sources.empty()) {
    std::ranges::for_each(methods, refuse_weighted_source);
    return check(split_off_sources(problem).regular, methods);
  }
  refuse_eigenvalue_problem(problem, methods);
  if (problem.fourth_order()) bending::check(problem);
  for (const Method& given : methods.empty() ? first_choice(problem) : methods) {
    const Method method = equivalent_method(problem, given);
    require_functional(problem, method);
    if (problem.eigenproblem) check_for_modes(problem, method);
    if (problem.fourth_order() && bending::serves(method)) {
      bending::check(problem, method);
    } else {
      std::visit([&](const auto& options) { check(problem, options); }, method);
    }
  }
  if (!problem.eigenproblem) check_minimum(problem);
}

}  // namespace ritzkit::dirichlet
