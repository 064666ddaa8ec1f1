#include <ritzkit/deterministic/domain/crossings.hpp>
#include <ritzkit/deterministic/ritz/agreement.hpp>
#include <ritzkit/deterministic/ritz/floating.hpp>
#include <ritzkit/deterministic/ritz/formula_trial.hpp>
#include <ritzkit/deterministic/ritz/geometry.hpp>
#include <ritzkit/deterministic/ritz/ladder.hpp>
#include <ritzkit/deterministic/ritz/plans.hpp>
#include <ritzkit/deterministic/ritz/residual.hpp>
#include <ritzkit/deterministic/ritz/ritz.hpp>
#include <ritzkit/deterministic/ritz/worked.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet {
namespace {

LadderResult climb_ritz(const PosedProblem& problem, const Ritz& method, const Lift& lift,
                        const Series& series, const Monitor& monitor);

/// F* from the finest solution of a ladder. Its extrapolated gap counts if the residual bears it
/// out, and then so do the gaps of the rows. Otherwise the residual says how far off F* may be.
void check_by_residual(const PosedProblem& problem, LadderResult& result) {
  if (!result.finest) return;
  const auto& [solution, degree, assessment, left, quadrature, slowing] = *result.finest;
  const Scale scale{assessment.energy, assessment.magnitude};
  const double residual = residual_energy(problem, *solution, degree, assessment.term_weights);
  const auto [confirmed, doubt] =
      weigh_by_residual({left, slowing}, residual, assessment.functional, scale);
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
  if (is_broken_interval(problem)) {
    const int degree = std::clamp(400 / static_cast<int>(break_points(problem).size()), 2, 16);
    found = solve_ladder(problem, piecewise_plan(problem, lift, degree), {}, monitor);
    if (found.finest) found.finest->degree = degree;
  } else {
    Ritz best = best_basis(problem);
    if (d > 1 && !has_separable_coefficients(problem)) best.degree = {d == 2 ? 12 : 4};
    found = climb_ritz(problem, best, lift, {}, monitor);
  }
  if (!found.fit.series.failure.empty()) throw SolveError(found.fit.series.failure);
  check_by_residual(problem, found);
  return found.fit.minimum.value_or(Minimum{.doubt = HUGE_VAL});
}

LadderResult climb_until_resolved(const PosedProblem& problem, Ritz method, const Lift& lift,
                                  const Series& empty, const Monitor& monitor) {
  constexpr double large = 1e-4;  // The relative gap of which to warn.
  LadderResult result{{empty}};
  for (const int top : stages(problem)) {
    method.degree = degrees_up_to(top);
    attempt(result.fit.series, [&] { result = climb_ritz(problem, method, lift, empty, monitor); });
    if (!result.fit.series.failure.empty()) return result;  // With the rows of the stage before.
    if (!result.fit.audits.back().level) break;  // No degree sees data that the rule misses.
    if (!(result.relative_gap > small_gap(problem))) break;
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
  LadderPlan plan = ladder_plan(problem, method, lift);
  if (!problem.exact && !plan.reference) plan.minimum = estimate_minimum(problem, lift, monitor);
  LadderResult result = solve_ladder(problem, plan, series, monitor);
  result.fit.minimum = plan.minimum;
  return result;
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

Fit fit_basis(const PosedProblem& problem, const Ritz& method, const Monitor& monitor) {
  Lift lift;
  if (!method.lift || problem.infinite_energy) lift = boundary_lift(problem, Samples(problem));
  if (method.lift) {
    lift.function = *method.lift;
    if (problem.floating)  // A constant lift is its own mean.
      lift.function = method.lift->constant() ? 0 : centred(problem, {*method.lift})[0];
    lift.resolution.switches = switches(*method.lift);
  }
  LadderResult result = climb_ritz(problem, method, lift, empty_series(method), monitor);
  check_by_residual(problem, result);
  Fit found = std::move(result.fit);
  require_boundary_values(problem, found);
  count_terms(method, found.series);
  work_out_rows(problem, found.series);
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
  if (problem.floating) centre_trial_formula(problem, method, found.series);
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
