#include <ritzkit/deterministic/domain/crossings.hpp>
#include <ritzkit/deterministic/ritz/geometry.hpp>
#include <ritzkit/deterministic/ritz/ladder.hpp>
#include <ritzkit/deterministic/ritz/residual.hpp>
#include <ritzkit/deterministic/ritz/ritz.hpp>
#include <ritzkit/deterministic/ritz/worked.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ritzkit::dirichlet {
namespace {

using Space = std::shared_ptr<const TrialSpace>;

bool on_box(const PosedProblem& problem) { return std::holds_alternative<Box>(problem.domain); }

/// Whether the data jump across a surface that no product rule can follow.
bool has_slanted_interface(const PosedProblem& problem) {
  return std::ranges::any_of(interfaces(problem), [&](const Formula& level) {
    return !on_box(problem) || variables(level).size() > 1;
  });
}

/// The degree of the solution from which the gaps up to `top` are estimated. A large dense system
/// serves as its own.
int reference_degree(const PosedProblem& problem, int top) {
  const int d = dimension(problem.domain);
  const int wanted = std::max(std::array{40, 12, 6}[d - 1], top + std::max(4, top / 5));
  int cheap = on_box(problem) ? (d == 2 ? 44 : 12) : (d == 2 ? 36 : 14);
  if (has_slanted_interface(problem)) cheap = d == 2 ? 24 : 6;
  if (has_separable_coefficients(problem) || d == 1) cheap = wanted;
  return std::max(top, std::min(wanted, cheap));
}

Basis built_in(const PosedProblem& problem, const std::string& kind, int degree, bool corners) {
  return on_box(problem) ? box_basis(problem, kind, degree)
                         : weighted_basis(problem, kind, degree, corners);
}

/// The user's functions may be nearly dependent, so Newton's method gets them orthonormalised.
Ascent listed_ascent(const PosedProblem& problem, const Ritz& method, const Lift& lift) {
  Ascent ascent{.levels = method.terms, .solver = method.solver};
  if (ascent.levels.empty()) {
    ascent.levels.resize(method.functions.size());
    std::iota(ascent.levels.begin(), ascent.levels.end(), 1);
  }
  const Basis basis = listed_basis(
      problem, {method.functions.begin(), method.functions.begin() + ascent.levels.back()});
  ascent.space = ascent.written = std::make_shared<TrialSpace>(problem, lift, basis);
  if (method.solver.solver == Solver::newton) {
    const Galerkin first(Functional(problem, *ascent.written, Principle::ritz, 0));
    ascent.space = std::make_shared<TrialSpace>(problem, lift, basis, first.orthonormaliser());
  }
  return ascent;
}

/// The monomials span what Legendre's polynomials do, so Newton's method gets those instead.
Ascent built_in_ascent(const PosedProblem& problem, const Ritz& method, const Lift& lift) {
  Ascent ascent{.levels = method.degree, .solver = method.solver};
  for (const int terms : method.terms) ascent.levels.push_back(terms - 1);
  const int top = ascent.levels.back();
  const bool replaced = method.basis == "monomial" && method.solver.solver == Solver::newton;
  const std::string kind = replaced ? "legendre" : method.basis;
  const bool fast = kind == "legendre" && (method.corners || on_box(problem)) &&
                    (dimension(problem.domain) > 1 || break_points(problem).size() == 2);
  if (fast && !problem.exact) ascent.reference = reference_degree(problem, top);
  ascent.space = ascent.written = std::make_shared<TrialSpace>(
      problem, lift, built_in(problem, kind, ascent.reference.value_or(top), method.corners));
  if (replaced) {
    const int shown = std::min(top, std::array{60, 30, 9}[dimension(problem.domain) - 1]);
    ascent.written = std::make_shared<TrialSpace>(
        problem, lift, built_in(problem, "monomial", shown, method.corners));
  }
  return ascent;
}

Climbed climb_ritz(const PosedProblem& problem, const Ritz& method, const Lift& lift,
                   const Series& series, const Monitor& monitor);

/// F* from the richest solution of a climb. Its extrapolated gap counts if the residual bears it
/// out, and then so do the gaps of the rows. Otherwise the residual says how far off F* may be.
void check_by_residual(const PosedProblem& problem, Climbed& climbed) {
  // On ladders that converge, η² is up to a thousand times the gap. On one that stalls it is about
  // the gap itself, so a large ratio is accepted only where η² is a negligible share of F.
  constexpr double close_ratio = 10, usual_ratio = 2000, negligible_share = 1e-6;
  if (!climbed.richest) return;
  const auto& [solution, degree, worth, left, quadrature] = *climbed.richest;
  const Scale scale{worth.energy, worth.magnitude};
  const double residual = residual_energy(problem, *solution, degree);
  const double own = std::max(left, scale.round_off());
  const double negligible = negligible_share * scale.beside(worth.functional);
  const bool confirmed = residual <= std::clamp(negligible, close_ratio * own, usual_ratio * own);
  const double doubt = confirmed ? left : close_ratio * residual;
  climbed.fit.minimum = {.value = worth.functional - left,
                         .doubt = doubt + quadrature,
                         .scale = scale,
                         .solution = solution};
  for (std::size_t i = 0; i < climbed.fit.audits.size(); ++i) {
    const double gap = climbed.fit.series.rows[i].gap.value_or(0);
    if (confirmed || gap > 2 * doubt) climbed.fit.audits[i].estimate = Audit::Estimate::confirmed;
  }
}

/// F*, estimated on a good basis: Legendre's with corner terms, or on a broken interval
/// polynomials between the breaks.
Minimum estimate_minimum(const PosedProblem& problem, const Lift& lift, const Monitor& monitor) {
  const int d = dimension(problem.domain);
  Climbed found;
  if (const auto breaks = d == 1 ? break_points(problem) : std::vector<double>();
      breaks.size() > 2) {
    const int degree = std::clamp(400 / static_cast<int>(breaks.size()), 2, 16);
    const Basis pieces = listed_basis(problem, nodal_functions(problem, breaks, degree).functions);
    const auto space = std::make_shared<TrialSpace>(problem, lift, pieces);
    found = ascend(problem,
                   {.space = space, .written = space, .levels = {static_cast<int>(space->size())}},
                   {}, monitor);
    if (found.richest) found.richest->degree = degree;
  } else {
    Ritz best{.corners = singular_corners(problem).size() <= 16};
    if (d > 1 && !has_separable_coefficients(problem)) best.degree = {d == 2 ? 12 : 4};
    found = climb_ritz(problem, best, lift, {}, monitor);
  }
  if (!found.fit.series.failure.empty()) throw SolveError(found.fit.series.failure);
  check_by_residual(problem, found);
  return found.fit.minimum.value_or(Minimum{.doubt = HUGE_VAL});
}

/// The degrees at which a ladder without given sizes looks at its gap. Each takes about ten times
/// as long as the one before.
std::vector<int> stages(const PosedProblem& problem) {
  const int d = dimension(problem.domain);
  if (d == 1) return {16, 64, 256};
  if (d == 3 && problem.infinite_energy) return {has_separable_coefficients(problem) ? 16 : 8};
  if (has_separable_coefficients(problem))
    return d == 2 ? std::vector{16, 48, 128} : std::vector{12, 32};
  if (d == 3) return has_slanted_interface(problem) ? std::vector{4} : std::vector{8, 12};
  return on_box(problem) ? std::vector{16, 32} : std::vector{12, 20};
}

Climbed climb_until_resolved(const PosedProblem& problem, Ritz method, const Lift& lift,
                             const Series& empty, const Monitor& monitor) {
  Climbed climbed{{empty}};
  for (const int top : stages(problem)) {
    method.degree = {0, 1, 2, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192};
    std::erase_if(method.degree, [&](int degree) { return degree >= top; });
    method.degree.push_back(top);
    attempt(climbed.fit.series,
            [&] { climbed = climb_ritz(problem, method, lift, empty, monitor); });
    if (!climbed.fit.series.failure.empty()) return climbed;  // With the rows of the stage before.
    if (!climbed.fit.audits.back().level) break;  // No degree sees data that the rule misses.
    if (!(climbed.relative_gap > (on_box(problem) ? 1e-9 : 5e-7))) break;
  }
  if (climbed.relative_gap > 1e-4 && !problem.infinite_energy) {
    climbed.fit.series.notes.push_back(fmt::format(
        "At degree {} the relative error in the energy norm is still about {:.1g}: this solution "
        "is not smooth enough for a global basis. Adaptive finite elements follow it better.",
        method.degree.back(), std::sqrt(climbed.relative_gap)));
  }
  return climbed;
}

Climbed climb_ritz(const PosedProblem& problem, const Ritz& method, const Lift& lift,
                   const Series& series, const Monitor& monitor) {
  if (method.functions.empty() && method.degree.empty() && method.terms.empty()) {
    return climb_until_resolved(problem, method, lift, series, monitor);
  }
  Ascent ascent = method.functions.empty() ? built_in_ascent(problem, method, lift)
                                           : listed_ascent(problem, method, lift);
  if (!problem.exact && !ascent.reference)
    ascent.minimum = estimate_minimum(problem, lift, monitor);
  Climbed climbed = ascend(problem, ascent, series, monitor);
  climbed.fit.minimum = ascent.minimum;
  return climbed;
}

void add_worked(const PosedProblem& problem, Series& series) {
  Index count = 0;
  for (const Row& row : series.rows) count = row.unknowns <= most_shown ? row.unknowns : count;
  if (count == 0 || problem.offset != 0) return;
  const TrialSpace& space = static_cast<const RitzPotential&>(*series.rows[0].trial).written();
  std::vector<Formula> functions;
  for (Index i = 0; i < count; ++i) functions.push_back(space.basis().function(i));
  work_out(problem, space.lift().function, functions, series.rows);
}

/// Moves each function by a constant so that φ has the mean of g over the boundary, whatever its
/// coefficients. G does not see a constant.
void match_boundary_mean(const PosedProblem& problem, Lift& lift, Basis& basis) {
  const TrialSpace space(problem, lift, basis);
  Resolution resolution = basis.resolution;
  resolution.points += 16;
  resolution.features = problem.features;
  double length = 0, misfit = 0;
  Vector sums = Vector::Zero(space.size());
  for (const Piece& piece : boundary_rule(problem.domain, resolution)) {
    const auto& [points, weights] = piece.rule;
    const Array g = evaluate(problem.conditions[piece.part].value, problem.domain, points);
    length += weights.sum();
    misfit += (weights * (g - space.lift_at(points).col(0))).sum();
    sums += space.integrate(points, weights);
  }
  lift.function = lift.function + misfit / length;
  std::vector<Formula> centered;
  for (Index i = 0; i < space.size(); ++i) centered.push_back(basis.function(i) - sums[i] / length);
  basis.factors = std::move(centered);
  for (int i = 0; Basis::Function & function : basis.functions) function.factors = {i++, -1, -1};
}

/// Takes away the loads on the ends, which move nothing where φ is prescribed, and returns their
/// constant share of F.
double remove_borne_loads(PosedProblem& problem) {
  double share = 0;
  std::erase_if(problem.loads, [&](const PointLoad& load) {
    const auto [from, to] = bounds(problem.domain).axes[0];
    if (load.at != from && load.at != to) return false;
    const Formula& g = problem.conditions[load.at == to].value;
    share -= 2 * load.value * *substitute(g, {{"x", load.at}}).constant();
    return true;
  });
  return share;
}

/// A trial function without the boundary values bounds nothing.
void require_boundary_values(const PosedProblem& problem, Fit& fit) {
  if (fit.series.rows.empty()) return;
  const auto& phi = static_cast<const Potential&>(*fit.series.rows[0].trial);
  if (meets_boundary_values(problem, phi)) return;
  for (Row& row : fit.series.rows) row.upper_bound = false;
  for (Audit& audit : fit.audits) audit.level.reset();
  fit.minimum.reset();
  fit.series.notes.emplace_back(
      "The lift misses a part of the boundary values, so F is no bound and has no gap. Finite "
      "elements follow them better.");
}

/// Reports the finished series, which has no F where the energy is infinite.
std::vector<Fit> deliver(const PosedProblem& problem, Fit fit, const Monitor& monitor) {
  for (Row& row : fit.series.rows) {
    if (!problem.infinite_energy) continue;
    row.functional.reset();
    row.history.clear();
    row.upper_bound = false;
  }
  if (monitor.on_row && !fit.series.rows.empty()) monitor.on_row(fit.series);
  return {std::move(fit)};
}

}  // namespace

std::vector<Fit> fit(const PosedProblem& problem, const Ritz& method, const Monitor& monitor) {
  const bool listed = !method.functions.empty();
  Series series{.method = "ritz",
                .label = method.label,
                .size_name = listed || !method.terms.empty() ? "terms" : "degree"};
  if (series.label.empty()) {
    series.label = listed                       ? "own functions"
                   : method.basis == "legendre" ? "Legendre"
                                                : method.basis;
  }
  Fit found{series};
  attempt(found.series, [&] {
    Lift lift;
    if (!method.lift || problem.infinite_energy) lift = boundary_lift(problem, Survey(problem));
    if (method.lift) {
      lift.function = *method.lift;
      lift.resolution.switches = switches(*method.lift);
    }
    Climbed climbed = climb_ritz(problem, method, lift, series, monitor);
    check_by_residual(problem, climbed);
    found = std::move(climbed.fit);
    require_boundary_values(problem, found);
    if (!listed && !method.terms.empty()) {  // Degree p has p + 1 terms.
      for (Row& row : found.series.rows) ++*row.size;
    }
    add_worked(problem, found.series);
  });
  return deliver(problem, std::move(found), monitor);
}

std::vector<Fit> fit(const PosedProblem& posed, const Trefftz& method, const Monitor& monitor) {
  PosedProblem problem = posed;
  const double borne = remove_borne_loads(problem);
  Series series{.method = "trefftz",
                .label = method.label.empty() ? "Trefftz" : method.label,
                .size_name = "degree"};
  Fit found{series};
  attempt(found.series, [&] {
    Ascent ascent{
        .principle = Principle::trefftz, .levels = method.degree, .solver = method.solver};
    if (ascent.levels.empty()) ascent.levels = {1, 2, 4, 8, 12, 16};
    const int top = ascent.levels.back();
    // Harmonic polynomials gain in leaps on a symmetric domain, so they cannot judge their own gap.
    if (!problem.exact)
      ascent.minimum = estimate_minimum(problem, boundary_lift(problem, Survey(problem)), monitor);
    Lift lift{particular_solution(problem).value()};
    Basis basis = harmonic_basis(problem, std::max(top, 1), method.corners);
    match_boundary_mean(problem, lift, basis);
    ascent.space = ascent.written = std::make_shared<TrialSpace>(problem, lift, basis);
    found = ascend(problem, ascent, series, monitor).fit;
    found.minimum = ascent.minimum;
  });
  shift(found, borne);
  return deliver(problem, std::move(found), monitor);
}

}  // namespace ritzkit::dirichlet
