#include <ritzkit/deterministic/dirichlet.hpp>
#include <ritzkit/deterministic/fem/fem.hpp>
#include <ritzkit/deterministic/inverse/meshes.hpp>
#include <ritzkit/deterministic/inverse/reference.hpp>
#include <ritzkit/deterministic/inverse/rules.hpp>
#include <ritzkit/deterministic/inverse/trials.hpp>
#include <ritzkit/deterministic/outputs/quadrature.hpp>
#include <ritzkit/deterministic/plan.hpp>
#include <ritzkit/deterministic/point_sources.hpp>
#include <ritzkit/deterministic/ritz/ritz.hpp>
#include <ritzkit/deterministic/weighted/weighted.hpp>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet::inverse {
namespace {

/// Elements of a higher degree on about as many cells, whose mesh follows the jumps of the data.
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
  const double least_cells = d == 2 ? 16 * 16 : 4 * 4 * 4;  // However coarse the named mesh is.
  const double cells =
      std::max(mesh.cells * std::pow(2, d * std::min(wanted - higher, 2)), least_cells);
  Fem method{.degree = {higher}, .refine = {0}, .location = problem.location};
  constexpr double nearly = 0.6;  // One halving more would have four or eight times as many.
  while (planned_mesh(problem, NamedMesh{method, method}).cells < nearly * cells)
    ++method.refine[0];
  return method;
}

bool minimises_second_order(const PosedProblem& problem) {
  return problem.has_functional && !problem.fourth_order() && !has_steep_factor(problem);
}

int degree_of(const Choice& choice) {
  if (const auto* interval = std::get_if<IntervalChoice>(&choice)) return interval->degree;
  const auto* global = std::get_if<GlobalChoice>(&choice);
  if (!global) return 0;
  const auto* galerkin = std::get_if<WeightedResidual>(&global->method);
  return size_of(galerkin ? galerkin->basis : std::get<Ritz>(global->method));
}

/// None stands for the default methods. Their aim is F to six digits or so, which leaves the values
/// of a smooth solution less accurate than a modest degree gives them.
std::vector<Method> reference_methods(const PosedProblem& problem, const Choice& choice) {
  if (!minimises_second_order(problem)) return {};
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
  constexpr std::array instant_degree{64, 20, 8};        // In one, two and three dimensions.
  const int well_ahead = degree_of(choice) * 3 / 2 + 2;  // Its error is then far smaller.
  const int degree = std::max(instant_degree[d - 1], well_ahead);
  return {
      Ritz{.degree = {std::min(degree, highest_degree(problem))}, .location = problem.location}};
}

/// An ordinary solution, and what gives its outputs.
struct OrdinarySolution {
  std::shared_ptr<const Potential> phi;
  std::function<double(int number)> output;
};

std::optional<OrdinarySolution> by_methods(PosedProblem problem, const std::vector<Method>& methods,
                                           const std::stop_token& stop) {
  // Elements of a higher degree are the check, and an adaptive one on them would take too long.
  problem.reference = methods.empty() || !std::holds_alternative<Fem>(methods[0]);
  check(problem, methods);
  const Comparison found = compare(problem, methods, {stop});
  if (found.series.empty()) return std::nullopt;
  if (problem.reference ? !found.trustworthy() : !found.series[0].succeeded()) return std::nullopt;
  const Row& row = problem.reference ? *found.best_row() : found.series[0].rows.back();
  return OrdinarySolution{std::dynamic_pointer_cast<const Potential>(row.trial),
                          [values = row.details["outputs"], outputs = problem.outputs](int number) {
                            return values[outputs.at(number).name].number();
                          }};
}

/// Adaptive elements, with an aim that keeps well ahead of the automatic mesh of this level.
std::optional<OrdinarySolution> by_adapting(const PosedProblem& stated, int level, double unknowns,
                                            const std::stop_token& stop) {
  constexpr double first_share = 1e-6, gain = 0.1;  // Of F, at level 0 and from level to level.
  constexpr double least_share = 1e-4;              // As for any answer that is checked.
  constexpr double most_doubt = 10 * least_share;   // It may stop at its limit, short of that.
  constexpr double least_ample = 4e4, lead = 4, most_unknowns = 1e6;
  const auto split = std::make_shared<const SplitProblem>(
      stated.point_sources.empty() ? SplitProblem{stated} : split_off_sources(stated));
  const double share = first_share * std::pow(gain, level);
  const Fit fit = reference_solution(split->regular,
                                     {.share = share,
                                      .finest_share = share,
                                      .ample_unknowns = std::max(least_ample, lead * unknowns),
                                      .least_share = least_share,
                                      .most_unknowns = most_unknowns},
                                     {stop});
  const std::optional<Minimum>& minimum = fit.minimum;
  if (!minimum || fit.series.rows.empty() || !fit.series.rows.back().converged ||
      !(minimum->doubt <= most_doubt * minimum->scale.beside(minimum->value)))
    return std::nullopt;
  const auto regular = std::dynamic_pointer_cast<const Potential>(fit.series.rows.back().trial);
  OrdinarySolution solved{
      regular, [split, regular](int number) {
        const PosedProblem& problem = split->regular;
        return meter_for(problem, problem.outputs.at(number), split->singular)(*regular).value;
      }};
  if (!stated.point_sources.empty())
    solved.phi = std::make_shared<SourcePotential>(split->singular.known, regular);
  return solved;
}

std::optional<OrdinarySolution> better_solution(const PosedProblem& problem, const Choice& choice,
                                                const std::stop_token& stop) {
  const bool can_adapt =
      minimises_second_order(problem) && !problem.infinite_energy && fem_available();
  const auto* automatic = std::get_if<AutomaticMesh>(&choice);
  if (automatic && can_adapt && (needs_adapted_mesh(problem) || has_crossing_jumps(problem)))
    return by_adapting(problem, automatic->level, planned_mesh(problem, *automatic).unknowns, stop);

  // The aim without a mesh to keep ahead of: on an interval, twelve digits of F cost nothing.
  const bool on_interval = dimension(problem.domain) == 1;
  const int level = on_interval ? 6 : 2;
  // One polynomial passes its own checks long before its values beside a narrow peak are right.
  if (can_adapt && on_interval && has_smooth_features(problem))
    return by_adapting(problem, level, 0, stop);
  std::optional<OrdinarySolution> found =
      by_methods(problem, reference_methods(problem, choice), stop);
  return found || !can_adapt ? found : by_adapting(problem, level, 0, stop);
}

double reading(const OrdinarySolution& solved, const Observable& observable) {
  if (observable.kind == Observable::output) return solved.output(observable.number);
  if (observable.kind == Observable::eigenvalue) {
    const Vector all = solved.phi->eigenvalues();
    return observable.number < all.size() ? all[observable.number] : NAN;
  }
  const auto d = static_cast<int>(observable.at.size());
  const Formula component =
      Formula::variable(jet_variables(d, highest_order).at(observable.component));
  return evaluate_on(component, *solved.phi, Points::Map(observable.at.data(), 1, d))[0];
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
  std::optional<OrdinarySolution> solved;
  try {
    solved = better_solution(pose(there), choice, stop);
  } catch (const InputError&) {
    return std::nullopt;  // The problem has no solution at this θ, or is past a limit.
  }
  if (!solved || !solved->phi) return std::nullopt;
  Vector values(observables.size());
  for (Index i = 0; const Observable& observable : observables)
    values[i++] = reading(*solved, observable);
  return values.allFinite() ? std::optional(values) : std::nullopt;
}

}  // namespace ritzkit::dirichlet::inverse
