#include <ritzkit/deterministic/domain/crossings.hpp>
#include <ritzkit/deterministic/ritz/formula_trial.hpp>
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

bool on_box(const PosedProblem& problem) { return std::holds_alternative<Box>(problem.domain); }

/// Whether the data jump across a surface that no product rule can follow.
bool has_slanted_interface(const PosedProblem& problem) {
  return std::ranges::any_of(interfaces(problem), [&](const Formula& level) {
    return !on_box(problem) || variables(level).size() > 1;
  });
}

/// The highest degree, in the plane or in space, at which a dense solve takes about a second.
int cheap_degree(const PosedProblem& problem) {
  const bool plane = dimension(problem.domain) == 2;
  if (has_slanted_interface(problem)) return plane ? 24 : 6;
  if (problem.functional) return plane ? 24 : 8;
  if (on_box(problem)) return plane ? 44 : 12;
  return plane ? 36 : 14;
}

/// The degree of the solution from which the gaps up to `top` are estimated. A large dense system
/// serves as its own.
int reference_degree(const PosedProblem& problem, int top) {
  const int d = dimension(problem.domain);
  const int wanted = std::max(std::array{40, 12, 6}[d - 1], top + std::max(4, top / 5));
  if (has_separable_coefficients(problem) || d == 1) return wanted;
  return std::max(top, std::min(wanted, cheap_degree(problem)));
}

Basis built_in(const PosedProblem& problem, const std::string& kind, int degree, bool corners) {
  return on_box(problem) ? box_basis(problem, kind, degree)
                         : weighted_basis(problem, kind, degree, corners);
}

/// The same functions, mixed so that they are nearly orthonormal in the energy's inner product. A
/// general functional has none, and takes that of ∫ |∇φ|² + φ²/L².
std::shared_ptr<const TrialSpace> orthonormalised(PosedProblem problem, const TrialSpace& space) {
  if (problem.functional) {
    problem.functional.reset();
    problem.reaction = 1 / std::pow(diameter(problem.domain), 2);
  }
  const Factorisation factors(DirichletIntegral(problem, space, Principle::ritz, 0));
  return std::make_shared<TrialSpace>(problem, space.lift(), space.basis(),
                                      factors.orthonormaliser());
}

/// The user's functions may be nearly dependent, so Newton's method gets them orthonormalised.
LadderPlan listed_plan(const PosedProblem& problem, const Ritz& method, const Lift& lift) {
  LadderPlan plan{.levels = method.terms, .solver = method.solver};
  if (plan.levels.empty()) {
    plan.levels.resize(method.functions.size());
    std::iota(plan.levels.begin(), plan.levels.end(), 1);
  }
  const Basis basis = listed_basis(
      problem, {method.functions.begin(), method.functions.begin() + plan.levels.back()});
  plan.space = plan.written = std::make_shared<TrialSpace>(problem, lift, basis);
  if (method.solver.solver == Solver::newton) plan.space = orthonormalised(problem, *plan.written);
  return plan;
}

/// The monomials span what Legendre's polynomials do, so on the fast path Newton's method gets
/// those instead. On the general path it gets an ill-conditioned basis orthonormalised.
LadderPlan built_in_plan(const PosedProblem& problem, const Ritz& method, const Lift& lift) {
  LadderPlan plan{.levels = method.degree, .solver = method.solver};
  for (const int terms : method.terms) plan.levels.push_back(terms - 1);
  const int top = plan.levels.back();
  const bool newton = method.solver.solver == Solver::newton;
  const bool replaced = method.basis == "monomial" && newton && !problem.functional;
  const std::string kind = replaced ? "legendre" : method.basis;
  const bool converges_fast = kind == "legendre" && (method.corners || on_box(problem)) &&
                              (dimension(problem.domain) > 1 || break_points(problem).size() == 2);
  if (converges_fast && !problem.exact) plan.reference = reference_degree(problem, top);
  plan.space = plan.written = std::make_shared<TrialSpace>(
      problem, lift, built_in(problem, kind, plan.reference.value_or(top), method.corners));
  if (replaced) {
    const int shown = std::min(top, std::array{60, 30, 9}[dimension(problem.domain) - 1]);
    plan.written = std::make_shared<TrialSpace>(
        problem, lift, built_in(problem, "monomial", shown, method.corners));
  }
  const Basis& basis = plan.written->basis();
  const bool well_conditioned = basis.is_product() && basis.axes.orthogonal;
  if (problem.functional && newton && !well_conditioned)
    plan.space = orthonormalised(problem, *plan.written);
  return plan;
}

LadderResult climb_ritz(const PosedProblem& problem, const Ritz& method, const Lift& lift,
                        const Series& series, const Monitor& monitor);

/// F* from the finest solution of a ladder. Its extrapolated gap counts if the residual bears it
/// out, and then so do the gaps of the rows. Otherwise the residual says how far off F* may be.
void check_by_residual(const PosedProblem& problem, LadderResult& result) {
  // On ladders that converge, η² is up to a thousand times the gap. On one that stalls it is about
  // the gap itself, so a large ratio is accepted only where η² is a negligible share of F.
  constexpr double close_ratio = 10, usual_ratio = 2000, negligible_share = 1e-6;
  // The residual shows a gap to be too small, never too large. Falls of F have no rate yet if
  // they grow or leave more than this share, as when the basis first reaches a short wave.
  constexpr double asymptotic_share = 0.01;
  if (!result.finest) return;
  const auto& [solution, degree, assessment, left, quadrature, slowing] = *result.finest;
  const Scale scale{assessment.energy, assessment.magnitude};
  const double residual = residual_energy(problem, *solution, degree, assessment.term_weights);
  const double own = std::max(left, scale.round_off());
  const double negligible = negligible_share * scale.beside(assessment.functional);
  const bool confirmed = slowing &&
                         left <= asymptotic_share * scale.beside(assessment.functional) &&
                         residual <= std::clamp(negligible, close_ratio * own, usual_ratio * own);
  const double doubt = confirmed ? left : std::max(left, close_ratio * residual);
  result.fit.minimum = {.value = assessment.functional - left,
                        .doubt = doubt + quadrature,
                        .scale = scale,
                        .solution = solution};
  for (std::size_t i = 0; i < result.fit.audits.size(); ++i) {
    const double gap = result.fit.series.rows[i].gap.value_or(0);
    if (confirmed || gap > 2 * doubt) result.fit.audits[i].estimate = Audit::Estimate::confirmed;
  }
}

/// F*, estimated on a good basis: Legendre's with corner terms, or on a broken interval
/// polynomials between the breaks.
Minimum estimate_minimum(const PosedProblem& problem, const Lift& lift, const Monitor& monitor) {
  const int d = dimension(problem.domain);
  LadderResult found;
  if (const auto breaks = d == 1 ? break_points(problem) : std::vector<double>();
      breaks.size() > 2) {
    const int degree = std::clamp(400 / static_cast<int>(breaks.size()), 2, 16);
    const Basis pieces = listed_basis(problem, nodal_functions(problem, breaks, degree).functions);
    const auto space = std::make_shared<TrialSpace>(problem, lift, pieces);
    found = solve_ladder(
        problem, {.space = space, .written = space, .levels = {static_cast<int>(space->size())}},
        {}, monitor);
    if (found.finest) found.finest->degree = degree;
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
  if (problem.functional) return d == 2 ? std::vector{8, 20} : std::vector{4};
  if (d == 3 && problem.infinite_energy) return {has_separable_coefficients(problem) ? 16 : 8};
  if (has_separable_coefficients(problem))
    return d == 2 ? std::vector{16, 48, 128} : std::vector{12, 32};
  if (d == 3) return has_slanted_interface(problem) ? std::vector{4} : std::vector{8, 12};
  return on_box(problem) ? std::vector{16, 32} : std::vector{12, 20};
}

LadderResult climb_until_resolved(const PosedProblem& problem, Ritz method, const Lift& lift,
                                  const Series& empty, const Monitor& monitor) {
  // Relative gaps: at which to stop, on a box and where each degree costs more, and of which to
  // warn.
  constexpr double small_on_box = 1e-9, small_elsewhere = 5e-7, large = 1e-4;
  LadderResult result{{empty}};
  for (const int top : stages(problem)) {
    method.degree = {0, 1, 2, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192};
    std::erase_if(method.degree, [&](int degree) { return degree >= top; });
    method.degree.push_back(top);
    attempt(result.fit.series, [&] { result = climb_ritz(problem, method, lift, empty, monitor); });
    if (!result.fit.series.failure.empty()) return result;  // With the rows of the stage before.
    if (!result.fit.audits.back().level) break;  // No degree sees data that the rule misses.
    if (!(result.relative_gap > (on_box(problem) ? small_on_box : small_elsewhere))) break;
  }
  if (result.relative_gap > large && !problem.infinite_energy) {
    result.fit.series.notes.push_back(fmt::format(
        "At degree {} the relative error in the energy norm is still about {:.1g}: this solution "
        "is not smooth enough for a global basis. Adaptive finite elements follow it better.",
        method.degree.back(), std::sqrt(result.relative_gap)));
  }
  return result;
}

LadderResult climb_ritz(const PosedProblem& problem, const Ritz& method, const Lift& lift,
                        const Series& series, const Monitor& monitor) {
  if (method.functions.empty() && method.degree.empty() && method.terms.empty()) {
    return climb_until_resolved(problem, method, lift, series, monitor);
  }
  LadderPlan plan = method.functions.empty() ? built_in_plan(problem, method, lift)
                                             : listed_plan(problem, method, lift);
  if (!problem.exact && !plan.reference) plan.minimum = estimate_minimum(problem, lift, monitor);
  LadderResult result = solve_ladder(problem, plan, series, monitor);
  result.fit.minimum = plan.minimum;
  return result;
}

void add_worked(const PosedProblem& problem, Series& series) {
  Index count = 0;
  for (const Row& row : series.rows) count = row.unknowns <= most_shown ? row.unknowns : count;
  if (count == 0) return;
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
    const Formula& g = problem.conditions[load.at == to ? 1 : 0].value;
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
      "The trial function misses a part of the boundary values, so F is no bound and has no gap. "
      "Finite elements follow them better.");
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

Series empty_series(const Ritz& method) {
  Series series{.method = "ritz",
                .label = method.basis == "legendre" ? "Legendre" : method.basis,
                .size_name = method.terms.empty() ? "degree" : "terms"};
  if (!method.functions.empty()) {
    series.label = "own functions";
    series.size_name = "terms";
  }
  if (method.trial) {
    series.label = "own trial function";
    series.size_name = "coefficients";
  }
  if (!method.label.empty()) series.label = method.label;
  return series;
}

Fit fit_basis(const PosedProblem& problem, const Ritz& method, const Monitor& monitor) {
  Lift lift;
  if (!method.lift || problem.infinite_energy) lift = boundary_lift(problem, Samples(problem));
  if (method.lift) {
    lift.function = *method.lift;
    lift.resolution.switches = switches(*method.lift);
  }
  LadderResult result = climb_ritz(problem, method, lift, empty_series(method), monitor);
  check_by_residual(problem, result);
  Fit found = std::move(result.fit);
  require_boundary_values(problem, found);
  if (method.functions.empty() && !method.terms.empty()) {  // Degree p has p + 1 terms.
    for (Row& row : found.series.rows) ++*row.size;
  }
  add_worked(problem, found.series);
  return found;
}

/// The row of a trial formula stands even if F* cannot be found.
Fit fit_trial(const PosedProblem& problem, const Ritz& method, const Monitor& monitor) {
  Fit found = fit_formula(problem, method, empty_series(method), monitor);
  if (!problem.exact && problem.reference) {
    try {
      found.minimum = estimate_minimum(problem, boundary_lift(problem, Samples(problem)), monitor);
    } catch (const SolveError& error) {
      found.series.notes.push_back(std::string("F* was not found: ") + error.what());
    } catch (const NoMinimum& error) {
      found.series.notes.emplace_back(error.what());
      found.unbounded = true;
    }
  }
  require_boundary_values(problem, found);
  return found;
}

/// A general functional can have several local minima. One that a row passes below is not F*.
void drop_undercut_minimum(Fit& fit) {
  constexpr double round_offs = 100;  // As for a bound that F* contradicts.
  for (const Audit& audit : fit.audits) {
    if (!fit.minimum || !audit.level) continue;
    const double allowed =
        2 * (fit.minimum->doubt + audit.doubt) + round_offs * audit.scale.round_off();
    if (*audit.level < fit.minimum->value - allowed) fit.minimum.reset();
  }
}

}  // namespace

std::vector<Fit> fit(const PosedProblem& problem, const Ritz& method, const Monitor& monitor) {
  Fit found{empty_series(method)};
  try {
    attempt(found.series, [&] {
      found =
          method.trial ? fit_trial(problem, method, monitor) : fit_basis(problem, method, monitor);
    });
  } catch (const NoMinimum& error) {
    found.series.failure = error.what();
    found.unbounded = true;
  }
  if (problem.functional) drop_undercut_minimum(found);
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
    LadderPlan plan{
        .principle = Principle::trefftz, .levels = method.degree, .solver = method.solver};
    if (plan.levels.empty()) plan.levels = {1, 2, 4, 8, 12, 16};
    const int top = plan.levels.back();
    // Harmonic polynomials gain in leaps on a symmetric domain, so they cannot judge their own gap.
    if (!problem.exact)
      plan.minimum = estimate_minimum(problem, boundary_lift(problem, Samples(problem)), monitor);
    Lift lift{particular_solution(problem).value()};
    Basis basis = harmonic_basis(problem, std::max(top, 1), method.corners);
    match_boundary_mean(problem, lift, basis);
    plan.space = plan.written = std::make_shared<TrialSpace>(problem, lift, basis);
    found = solve_ladder(problem, plan, series, monitor).fit;
    found.minimum = plan.minimum;
  });
  shift(found, borne);
  return deliver(problem, std::move(found), monitor);
}

}  // namespace ritzkit::dirichlet
