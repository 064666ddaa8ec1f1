#include <ritzkit/deterministic/checks/checks.hpp>
#include <ritzkit/deterministic/fem/fem.hpp>
#include <ritzkit/deterministic/plan.hpp>
#include <ritzkit/deterministic/ritz/geometry.hpp>
#include <ritzkit/deterministic/ritz/ritz.hpp>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet {
namespace {

/// Whether a comparison in k changes its outcome inside the domain.
bool has_interface(const PosedProblem& problem, const Survey& survey) {
  return std::ranges::any_of(switches(problem.conductivity), [&](const Formula& level) {
    const Array s = evaluate(level, problem.domain, survey.interior);
    return (s > 0).any() && (s < 0).any();
  });
}

/// Ritz where the solution is smooth but for corners, and finite elements elsewhere.
std::vector<Method> default_methods(const PosedProblem& problem) {
  const Ritz ritz{.location = problem.location};
  Fem fem{.location = problem.location};
  if (std::holds_alternative<Mesh>(problem.domain)) return {fem};
  if (!fem_available()) return {ritz};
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
  const Survey survey(problem);
  const bool rough = has_interface(problem, survey) || edges(problem.domain).size() > 64 ||
                     singular_corners(problem).size() > 8 ||
                     (dimension(problem.domain) == 3 && jump_within_part(problem, survey));
  if (rough) return {fem};
  return {ritz};
}

}  // namespace

std::vector<Method> plan(const PosedProblem& problem, std::vector<Method> requested) {
  if (requested.empty()) requested = default_methods(problem);
  for (const Method& method : requested) {
    std::visit([&](const auto& options) { check(problem, options); }, method);
  }
  check_minimum(problem);
  return requested;
}

}  // namespace ritzkit::dirichlet
