#include <ritzkit/deterministic/minimum.hpp>
#include <ritzkit/deterministic/modes/judge.hpp>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet {
namespace {

/// Shares of F. An answer that Ritzkit chooses should be as good as the first, so that values and
/// figures are right to three digits, and where that is costly, safely within the promised 0.1%.
constexpr double good_share = 1e-6, fair_share = 6e-4;

/// A reference solution stops here: it would cost more than most of the solves that it checks.
constexpr double finest_share = 1e-9;

/// A reference this much better than a row gives that row's gap to a few percent.
constexpr double reference_margin = 20;

/// The distance of a row's level from F*, on the side that it should be on.
double excess(const Audit& audit, const Minimum& minimum) {
  return audit.from_below ? minimum.value - *audit.level : *audit.level - minimum.value;
}

/// With the exact solution, each row's gap is an integral of its own, and F* follows.
Minimum from_exact_gaps(const std::vector<Fit>& fits) {
  constexpr double gap_accuracy = 0.1;  // Of its quadrature, at a singular point.
  Minimum best{.doubt = HUGE_VAL};
  for (const Fit& fit : fits) {
    for (std::size_t i = 0; i < fit.audits.size(); ++i) {
      const Row& row = fit.series.rows[i];
      const Audit& audit = fit.audits[i];
      if (!audit.level || !row.gap || row.gap_kind != GapKind::exact) continue;
      const double doubt = audit.level_doubt(*row.gap) + gap_accuracy * *row.gap;
      if (doubt < best.doubt)
        best = {*audit.level + (audit.from_below ? *row.gap : -*row.gap), doubt, audit.scale};
    }
  }
  return best;
}

bool is_founded(const Audit& audit, const Minimum& minimum, double estimate) {
  if (audit.estimate == Audit::Estimate::confirmed) return true;
  return audit.estimate == Audit::Estimate::needs_regular && minimum.regular &&
         audit.doubt <= estimate / 2 + audit.scale.round_off();
}

/// The gap of a row that has no exact one: its own estimate if that is borne out, or else its
/// distance from F* if that is sharp enough, or else round-off, or else none.
void settle(const Audit& audit, const Minimum& minimum, double unresolved, Row& row) {
  const std::optional<double> estimate = std::exchange(row.gap, std::nullopt);
  const bool estimate_is_round_off = std::exchange(row.round_off, false);
  row.gap_kind = GapKind::estimate;
  if (!audit.level || !std::isfinite(minimum.doubt)) return;

  const double difference = excess(audit, minimum);
  const double round_off = 10 * std::max(audit.scale.round_off(), minimum.scale.round_off());
  const double doubt = minimum.doubt +
                       audit.level_doubt(std::max(difference, estimate.value_or(0))) + unresolved +
                       round_off;
  if (estimate && is_founded(audit, minimum, *estimate) &&
      std::abs(*estimate - difference) <= doubt) {
    row.gap = estimate;
    row.round_off = estimate_is_round_off;
  } else if (difference >= 2 * doubt) {  // The true gap is then within a factor of 2.
    row.gap = difference;
  } else if (doubt <= 3 * round_off) {
    row.gap = std::max(difference, 0.0);
    row.round_off = true;
  }
}

void settle_gaps(const PosedProblem& problem, const Minimum& minimum, Fit& fit) {
  for (std::size_t i = 0; i < fit.audits.size(); ++i) {
    Row& row = fit.series.rows[i];
    const Audit& audit = fit.audits[i];
    const double unresolved = problem.features.unresolved() * audit.scale.magnitude;
    if (!row.gap || row.gap_kind == GapKind::estimate) {
      const Minimum own = fit.minimum.value_or(Minimum{.doubt = HUGE_VAL});
      settle(audit, problem.infinite_energy ? own : minimum, unresolved, row);
    }
    const double allowed =
        2 * minimum.doubt + 100 * std::max(audit.scale.round_off(), minimum.scale.round_off());
    const bool contradicted = audit.level && excess(audit, minimum) < -allowed;
    if (contradicted || unresolved > row.gap.value_or(0)) {
      row.upper_bound = row.lower_bound = false;
    }
  }
  assign_rates(fit.series);
}

}  // namespace

Minimum combined(const Minimum& a, const Minimum& b) {
  Minimum best = a.doubt <= b.doubt ? a : b;
  best.regular = a.regular || b.regular;
  const double apart = std::abs(a.value - b.value);
  if (apart > 2 * (a.doubt + b.doubt) + 100 * best.scale.round_off()) {
    best.doubt = apart;
    best.regular = false;
  }
  return best;
}

Minimum best_minimum(const PosedProblem& problem, const std::vector<Fit>& fits) {
  Minimum best = problem.infinite_energy ? Minimum{.doubt = HUGE_VAL} : from_exact_gaps(fits);
  for (const Fit& fit : fits) {
    if (!fit.minimum) continue;
    // An infinite F is known only up to a constant, which depends on the lift.
    if (!problem.infinite_energy) {
      best = combined(best, *fit.minimum);
    } else if (fit.minimum->doubt < best.doubt) {
      best = *fit.minimum;
    }
  }
  return best;
}

bool is_good(const Row& row, const Minimum& minimum) {
  const double allowed =
      good_share * minimum.scale.beside(minimum.value) + 100 * minimum.scale.round_off();
  if (row.gap) return *row.gap <= allowed;
  // A bound that is too near F* for its gap to be told.
  return row.upper_bound && std::abs(*row.functional - minimum.value) + minimum.doubt <= allowed;
}

bool needs_check(const PosedProblem& problem, const std::vector<Fit>& fits,
                 const Minimum& minimum) {
  if (!problem.reference || problem.exact || problem.infinite_energy) return false;
  const auto rests_on_reference = [](const Fit& fit) {
    return std::ranges::count(fit.audits, Audit::Estimate::needs_regular, &Audit::estimate) > 0;
  };
  if (std::ranges::all_of(fits, [](const Fit& fit) { return fit.audits.empty(); })) return false;
  if (!std::isfinite(minimum.doubt) || std::ranges::any_of(fits, rests_on_reference)) return true;
  const double finest =
      finest_share * minimum.scale.beside(minimum.value) + 100 * minimum.scale.round_off();
  const auto gapless = [](const Fit& fit) {
    for (std::size_t i = 0; i < fit.audits.size(); ++i) {
      if (fit.audits[i].level && !fit.series.rows[i].gap) return true;  // No F* helps the others.
    }
    return false;
  };
  return minimum.doubt > finest && std::ranges::any_of(with_gaps(problem, fits, minimum), gapless);
}

Goal reference_goal(const PosedProblem& problem, const std::vector<Fit>& fits, bool named) {
  // Some ten seconds of work, and for a check a fifth of that.
  const double most_unknowns = dimension(problem.domain) == 3 ? 5e5 : 1.5e6;
  Goal goal{.share = named ? fair_share : good_share,
            .finest_share = finest_share,
            .ample_unknowns = 30'000,
            .least_share = fair_share,
            .most_unknowns = named ? most_unknowns / 5 : most_unknowns};
  if (problem.eigenproblem && !named) goal.least_share = promised_eigenvalue_share / 2;
  for (const Fit& fit : fits) {
    for (const Row& row : fit.series.rows) {
      if (row.converged && row.gap) goal.gap = std::min(goal.gap, *row.gap / reference_margin);
    }
  }
  return goal;
}

std::vector<Fit> with_gaps(const PosedProblem& problem, std::vector<Fit> fits,
                           const Minimum& minimum) {
  for (Fit& fit : fits) settle_gaps(problem, minimum, fit);
  return fits;
}

}  // namespace ritzkit::dirichlet
