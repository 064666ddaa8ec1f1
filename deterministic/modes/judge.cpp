#include <ritzkit/deterministic/modes/judge.hpp>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet {
namespace {

/// How far some eigenvalues lie above the true ones, each within its doubt.
struct EigenvalueErrors {
  Array excess, doubts;

  [[nodiscard]] Array at_most() const { return excess.abs() + doubts; }
};

EigenvalueErrors errors_of(const Vector& eigenvalues, const Minimum& minimum) {
  const Index n = eigenvalues.size();
  if (minimum.eigenvalues.size() < n || !std::isfinite(minimum.doubt))
    return {Array::Zero(n), Array::Constant(n, HUGE_VAL)};
  // Two estimates that contradict each other leave more doubt in the sum, and so in any of them.
  const double further = std::max(0.0, minimum.doubt - minimum.eigenvalue_doubts.sum());
  return {eigenvalues - minimum.eigenvalues.head(n),
          minimum.eigenvalue_doubts.head(n).array() + further};
}

/// The same margin on the round-off of the sum as a gap has.
double eigenvalue_round_off(const Audit& audit, const Minimum& minimum) {
  return 10 * std::max(audit.scale.round_off(), minimum.scale.round_off());
}

Value error_list(const Row& row, const Audit& audit, const Minimum& minimum) {
  const auto [excess, doubts] = errors_of(eigenvalues_of(row), minimum);
  const double round_off = eigenvalue_round_off(audit, minimum);
  const bool own = audit.eigenvalue_gaps.size() == excess.size() && row.gap;
  Value::List errors(excess.size());
  for (Index i = 0; i < excess.size() && row.converged; ++i) {
    const double doubt = doubts[i] + audit.doubt + round_off;
    if (excess[i] >= 2 * doubt) {
      errors[i] = excess[i];
    } else if (own && std::abs(audit.eigenvalue_gaps[i] - excess[i]) <= doubt &&
               audit.eigenvalue_gaps[i] > round_off) {
      errors[i] = audit.eigenvalue_gaps[i];
    } else if (doubt <= 3 * round_off) {
      errors[i] = std::max(excess[i], 0.0);
    }
  }
  return errors;
}

}  // namespace

bool has_accurate_eigenvalues(const PosedProblem& problem, const Row& row, const Audit& audit,
                              const Minimum& minimum) {
  constexpr double most_round_off = 1e-9;  // Of the largest eigenvalue; more excuses nothing.
  if (!audit.level) return false;
  const Vector eigenvalues = eigenvalues_of(row);
  const Array sizes = ModeConventions(problem).sizes(eigenvalues);
  const double round_off =
      std::min(eigenvalue_round_off(audit, minimum), most_round_off * sizes.maxCoeff());
  const Array errors =
      errors_of(eigenvalues, minimum).at_most() + problem.features.unresolved() * sizes;
  return (errors <= promised_eigenvalue_share * sizes + round_off).all();
}

void withdraw_if_undercut(const std::vector<Fit>& fits, Minimum& minimum) {
  constexpr double margin = 10;  // On doubts, which are themselves estimates.
  for (const Fit& fit : fits) {
    for (std::size_t i = 0; i < fit.audits.size(); ++i) {
      const Row& row = fit.series.rows[i];
      if (!row.upper_bound) continue;
      const auto [excess, doubts] = errors_of(eigenvalues_of(row), minimum);
      const double noise = fit.audits[i].doubt + eigenvalue_round_off(fit.audits[i], minimum);
      if ((excess < -margin * (doubts + noise)).any())
        minimum = {.doubt = HUGE_VAL, .scale = minimum.scale};
    }
  }
}

void add_eigenvalues(const Minimum& minimum, Fit& fit) {
  for (std::size_t i = 0; i < fit.audits.size(); ++i) {
    Row& row = fit.series.rows[i];
    row.details.set("eigenvalues", Value::list(eigenvalues_of(row)));
    row.details.set("eigenvalue_errors", error_list(row, fit.audits[i], minimum));
    if (!row.details["temple_bound"].defined()) row.details.set("temple_bound", {});
  }
}

void summarise_eigenvalues(const Minimum& minimum, Comparison& comparison) {
  if (!comparison.best) return;
  const Vector eigenvalues = eigenvalues_of(*comparison.best_row());
  Value::List errors;
  for (const double error : errors_of(eigenvalues, minimum).at_most())
    errors.push_back(std::isfinite(error) ? Value(error + minimum.scale.round_off()) : Value());
  comparison.summary.set("eigenvalues", Value::list(eigenvalues));
  comparison.summary.set("eigenvalue_errors", errors);

  double lower = -HUGE_VAL, upper = HUGE_VAL;
  for (const Series& series : comparison.series) {
    for (const Row& row : series.rows) {
      const Value& bound = row.details["temple_bound"];
      if (bound.defined()) lower = std::max(lower, bound.number());
      const double first = row.details["eigenvalues"][0].number();
      if (bound.defined() || row.upper_bound) upper = std::fmin(upper, first);
    }
  }
  upper += minimum.scale.round_off();
  if (std::isfinite(lower) && lower <= upper)
    comparison.summary.set("temple_interval", Value::List{lower, upper});
}

}  // namespace ritzkit::dirichlet
