#include <ritzkit/deterministic/dirichlet.hpp>
#include <ritzkit/deterministic/inverse/meshes.hpp>
#include <ritzkit/deterministic/inverse/reference.hpp>
#include <ritzkit/deterministic/outputs/quadrature.hpp>
#include <ritzkit/deterministic/plan.hpp>
#include <ritzkit/deterministic/ritz/ritz.hpp>
#include <ritzkit/deterministic/weighted/weighted.hpp>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet::inverse {
namespace {

/// Elements of a higher degree on as many cells, whose mesh follows the jumps of the data.
std::optional<Fem> better_elements(const PosedProblem& problem, const PlannedMesh& mesh) {
  constexpr double cheap_unknowns = 2e4;  // Up to so many, an adaptive solve costs no more.
  constexpr double large_unknowns = 3e4;  // From so many on, one degree more has to do.
  constexpr int most_degree = 8, most_simplex_degree = 2;
  if (needs_adapted_mesh(problem) && mesh.unknowns < cheap_unknowns) return std::nullopt;
  const int d = dimension(problem.domain), degree = mesh.request.stage.degree;
  const bool simplices = mesh.simplices && std::holds_alternative<Mesh>(problem.domain);
  const int wanted = degree + (mesh.unknowns < large_unknowns ? 2 : 1);
  const int higher = std::min(wanted, simplices ? most_simplex_degree : most_degree);
  // What the degree lacks, the cells make up for.
  const double cells =
      std::max(mesh.cells * std::pow(2, d * std::min(wanted - higher, 2)), d == 2 ? 256.0 : 64.0);
  Fem method{.degree = {higher}, .refine = {0}, .location = problem.location};
  while (planned_mesh(problem, NamedMesh{method, method}).cells < cells) ++method.refine[0];
  return method;
}

int degree_of(const Choice& choice) {
  if (const auto* interval = std::get_if<IntervalChoice>(&choice)) return interval->degree;
  const auto* global = std::get_if<GlobalChoice>(&choice);
  const Ritz* ritz = global ? std::get_if<Ritz>(&global->method) : nullptr;
  return ritz && !ritz->degree.empty() ? ritz->degree[0] : 0;
}

/// None stands for the default methods. Their aim is F to six digits or so, which leaves the values
/// of a smooth solution less accurate than a modest degree gives them.
std::vector<Method> reference_methods(const PosedProblem& problem, const Choice& choice) {
  if (!problem.has_functional || problem.fourth_order() || has_steep_factor(problem)) return {};
  const int d = dimension(problem.domain);
  std::optional<Fem> elements;
  if (const auto* named = std::get_if<NamedMesh>(&choice); named && d > 1)
    elements = better_elements(problem, planned_mesh(problem, *named));
  if (const auto* automatic = std::get_if<AutomaticMesh>(&choice))
    elements = better_elements(problem, planned_mesh(problem, *automatic));
  if (elements) return {*elements};

  const std::vector<Method> first = first_choice(problem);
  if (first.empty() || !std::holds_alternative<Ritz>(first[0]) || !interfaces(problem).empty())
    return {};
  const int degree = std::max(std::array{64, 20, 8}[d - 1], degree_of(choice) * 3 / 2 + 2);
  return {
      Ritz{.degree = {std::min(degree, highest_degree(problem))}, .location = problem.location}};
}

double reading(const Problem& problem, const Row& row, const Observable& observable) {
  if (observable.kind == Observable::output)
    return row.details["outputs"][problem.outputs.at(observable.number).name].number();
  const Potential& phi = potential(row);
  if (observable.kind == Observable::eigenvalue) {
    const Vector all = phi.eigenvalues();
    return observable.number < all.size() ? all[observable.number] : NAN;
  }
  const auto d = static_cast<int>(observable.at.size());
  const Formula component =
      Formula::variable(jet_variables(d, highest_order).at(observable.component));
  return evaluate_on(component, phi, Points::Map(observable.at.data(), 1, d))[0];
}

}  // namespace

std::optional<Vector> reference_values(const ParametricProblem& problem, const Choice& choice,
                                       const std::vector<Observable>& observables,
                                       const Vector& theta, const std::stop_token& stop) {
  Problem there = at_parameters(problem.given, problem.names, theta);
  there.probes.clear();
  there.cuts.clear();
  if (std::ranges::count(observables, Observable::output, &Observable::kind) == 0)
    there.outputs.clear();
  Comparison found;
  bool checks_itself = true;
  try {
    PosedProblem posed = pose(there);
    const std::vector<Method> methods = reference_methods(posed, choice);
    // Elements of a higher degree are the check, and an adaptive one on them would take too long.
    checks_itself = methods.empty() || !std::holds_alternative<Fem>(methods[0]);
    posed.reference = checks_itself;
    check(posed, methods);
    found = compare(posed, methods, {stop});
  } catch (const InputError&) {
    return std::nullopt;  // The problem has no solution at this θ, or is past a limit.
  }
  if (found.series.empty() || (checks_itself ? !found.trustworthy() : !found.series[0].succeeded()))
    return std::nullopt;
  const Row& row = checks_itself ? found.series[found.best->series].rows[found.best->row]
                                 : found.series[0].rows.back();
  Vector values(observables.size());
  for (Index i = 0; const Observable& observable : observables)
    values[i++] = reading(there, row, observable);
  return values.allFinite() ? std::optional(values) : std::nullopt;
}

}  // namespace ritzkit::dirichlet::inverse
