#include <ritzkit/deterministic/modes/judge.hpp>
#include <ritzkit/deterministic/problem/samples.hpp>
#include <ritzkit/deterministic/summary.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace ritzkit::dirichlet {
namespace {

constexpr double promised_share = 1e-3;  ///< Of F*, by which a trustworthy F may miss it.

/// Of the range of φ, by which two solutions may differ at a probe. The other is often the coarser,
/// so this is mostly its error.
constexpr double agreeing_share = 5e-3;

/// Rows from all over a long list, by steps of the golden ratio.
Points some_of(const Points& points, Index count) {
  Points some(count, points.cols());
  for (Index i = 0; i < count; ++i) {
    const double place = std::fmod((static_cast<double>(i) + 0.5) / std::numbers::phi, 1);
    some.row(i) = points.row(static_cast<Index>(place * static_cast<double>(points.rows())));
  }
  return some;
}

/// The probes, then points all over the domain, and a few that crowd about its features.
Points watched_points(const PosedProblem& problem) {
  constexpr Index spread = 64, crowded = 12;
  PosedProblem plain = problem;
  plain.features = {};
  Points points(problem.probes.rows() + spread + crowded, dimension(problem.domain));
  points.topRows(problem.probes.rows()) = problem.probes;
  points.middleRows(problem.probes.rows(), spread) = some_of(Samples(plain).interior, spread);
  points.bottomRows(crowded) = some_of(Samples(problem).interior, crowded);
  return points;
}

/// Whether they agree at every probe, and at most other points. Some may lie next to a singularity.
bool agree(const Array& a, const Array& b, Index probes) {
  constexpr double round_off = 1e-9, most = 0.75;
  const Array finite = b.isFinite().select(b, a);
  const double allowed = agreeing_share * (finite.maxCoeff() - finite.minCoeff()) +
                         round_off * finite.abs().maxCoeff();
  const auto close = ((a - finite).abs() <= allowed).eval();
  return close.head(probes).all() &&
         static_cast<double>(close.count()) >= most * static_cast<double>(close.size());
}

/// Checks a row's values against the exact solution, the reference, or a far coarser row.
bool values_agree(const PosedProblem& problem, const Fit& fit, std::size_t index,
                  const Minimum& minimum) {
  constexpr double far_larger = 10;  // A gap, so that the errors of the values differ threefold.
  const Row& row = fit.series.rows[index];
  if (!row.trial) return false;
  std::shared_ptr<const TrialFunction> other;
  const bool sharp =
      minimum.doubt <= promised_share * minimum.scale.energy + 100 * minimum.scale.round_off();
  if (sharp && minimum.solution != row.trial) other = minimum.solution;
  // Two meshes that both miss a feature would agree, and so would two bases on a stalled ladder.
  const bool resolves = fit.audits[index].estimate == Audit::Estimate::needs_regular ||
                        (sharp && !other && minimum.solution);
  for (std::size_t i = index; resolves && !other && i-- > 0;) {
    const Row& coarser = fit.series.rows[i];
    const bool far_worse = coarser.gap > far_larger * std::max(row.gap.value_or(0), minimum.doubt);
    if (2 * coarser.unknowns <= row.unknowns || far_worse || i == 0) other = coarser.trial;
  }
  if (!other && !problem.exact) return row.round_off;
  const Points points = watched_points(problem);
  const Array truth =
      problem.exact ? evaluate(*problem.exact, problem.domain, points) : (*other)(points);
  return agree((*row.trial)(points), truth, problem.probes.rows());
}

/// The gap; or for a row without one, how far its level is from F* at most.
double rank_of(const Row& row, const Audit& audit, const Minimum& minimum) {
  if (row.gap) return *row.gap;
  if (row.trial && row.trial == minimum.solution) return minimum.doubt;
  if (!audit.level || !row.functional) return HUGE_VAL;
  return std::abs(*audit.level - minimum.value) + audit.doubt + minimum.doubt;
}

/// The mean square of a row's error, with equal weight all over the domain.
double mean_square_error(const Row& row, const Points& points, const Array& truth) {
  const double error = row.trial ? ((*row.trial)(points)-truth).square().mean() : NAN;
  return std::isnan(error) ? HUGE_VAL : error;
}

/// At every watched point: nothing else speaks for the part of the domain that F hardly sees.
bool agrees_throughout(const PosedProblem& problem, const Row& row, const TrialFunction& truth) {
  const Points points = watched_points(problem);
  return row.trial && agree((*row.trial)(points), truth(points), points.rows());
}

Value known_outputs(const Row& row) {
  Value known = row.details["outputs"];
  for (const auto& [name, error] : row.details["output_errors"].members()) {
    if (!error.defined()) known.set(name, {});
  }
  return known;
}

}  // namespace

std::optional<Verdict> judge(const PosedProblem& problem, const std::vector<Fit>& fits,
                             const Minimum& minimum, const TrialFunction* truth) {
  const Points points = truth ? Samples(problem).interior : Points();
  const Array true_values = truth ? (*truth)(points) : Array();
  std::optional<Verdict> best;
  double least = HUGE_VAL;
  for (std::size_t f = 0; f < fits.size(); ++f) {
    for (std::size_t i = 0; i < fits[f].audits.size(); ++i) {
      const Row& row = fits[f].series.rows[i];
      const double rank = truth ? mean_square_error(row, points, true_values)
                                : rank_of(row, fits[f].audits[i], minimum);
      if (!row.converged || rank > least) continue;
      least = rank;
      best = Verdict{f, i};
    }
  }
  if (!best) return best;
  const Fit& fit = fits[best->fit];
  const Row& row = fit.series.rows[best->row];
  const Scale& scale = minimum.scale;
  bool accurate = problem.features.unresolved() <= promised_share;
  if (row.functional) {
    const double doubt = minimum.doubt + problem.features.unresolved() * scale.magnitude;
    const double error = std::abs(*row.functional - minimum.value) + doubt;
    // A constant in F may cancel most of it, but gives no licence by being large.
    const double least_f =
        std::min(std::abs(minimum.value), std::abs(minimum.value + problem.offset));
    const double size = std::max(least_f, scale.beside(least_f));
    const double allowed = promised_share * size + 100 * scale.round_off();
    if (std::isfinite(error))
      best->error = error + scale.round_off() + Scale::rounding * std::abs(problem.offset);
    accurate = error <= allowed && rank_of(row, fit.audits[best->row], minimum) <= allowed;
  }
  if (problem.eigenproblem) {
    // A mode is no check on another: modes of one eigenvalue can be turned against each other.
    best->trustworthy = has_accurate_eigenvalues(problem, row, fit.audits[best->row], minimum);
  } else if (truth) {
    best->trustworthy = accurate && agrees_throughout(problem, row, *truth);
  } else {
    best->trustworthy = accurate && values_agree(problem, fit, best->row, minimum);
  }
  return best;
}

void summarise(const std::optional<Verdict>& verdict, bool named, Comparison& comparison) {
  Value& summary = comparison.summary;
  if (verdict) {
    comparison.best = {verdict->fit, verdict->row, verdict->trustworthy};
    const Series& series = comparison.series[verdict->fit];
    const Row& row = series.rows[verdict->row];
    summary = Value::Record{{"method", series.method},
                            {"label", series.label},
                            {"unknowns", row.unknowns},
                            {"functional", row.functional},
                            {"functional_error", verdict->error},
                            {"gap", row.gap},
                            {"probes", row.details["probes"]}};
    for (const char* name : {"free_unknowns", "outputs", "output_errors"}) {
      if (row.details[name].defined()) summary.set(name, row.details[name]);
    }
    if (!named && summary["outputs"].defined()) summary.set("outputs", known_outputs(row));
  }
  summary.set("trustworthy", comparison.trustworthy());
  comparison.unanswered = !named && !comparison.trustworthy();

  double lower = -HUGE_VAL, upper = HUGE_VAL;
  for (const Series& series : comparison.series) {
    for (const Row& row : series.rows) {
      if (row.upper_bound && row.functional) upper = std::min(upper, *row.functional);
      if (row.lower_bound) lower = std::max(lower, *row.functional);
    }
  }
  if (!std::isfinite(upper - lower)) return;
  // Each bound is confirmed to this fraction of F by a finer rule.
  constexpr double quadrature = 1e-9;
  if (lower - upper > quadrature * std::max(std::abs(upper), std::abs(lower))) {
    comparison.notes.emplace_back(
        "The lower bound on F* lies above the upper one, so one of them is wrong and no interval "
        "is given.");
    return;
  }
  const double round_off = Scale{.magnitude = std::abs(upper)}.round_off();
  summary.set("interval",
              Value::List{std::min(lower, upper) - round_off, std::max(lower, upper) + round_off});
}

}  // namespace ritzkit::dirichlet
