#include <ritzkit/deterministic/summary.hpp>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet {

void summarise(Comparison& comparison) {
  Value& summary = comparison.summary;
  std::optional<double> least_gap, lower, upper;
  for (const Series& series : comparison.series) {
    for (const Row& row : series.rows) {
      if (row.upper_bound && row.functional)
        upper = std::min(upper.value_or(HUGE_VAL), *row.functional);
      if (row.details["lower_bound"].defined()) {
        lower = std::max(lower.value_or(-HUGE_VAL), *row.functional);
      }
      if (!row.converged || (least_gap && row.gap.value_or(HUGE_VAL) > *least_gap)) continue;
      least_gap = row.gap;
      summary = Value::Record{{"method", series.method},  {"label", series.label},
                              {"unknowns", row.unknowns}, {"functional", row.functional},
                              {"gap", row.gap},           {"probes", row.details["probes"]}};
    }
  }
  if (!lower || !upper) return;
  if (*lower - *upper > 1e-9 * std::max(std::abs(*upper), 1e-3)) {
    comparison.notes.emplace_back(
        "The lower bound on F* lies above the upper one, so one of them is wrong and no interval "
        "is given. The data may have a feature too narrow for the quadrature.");
    return;
  }
  const double round_off = 1e-14 * std::abs(*upper);
  summary.set("interval", Value::List{std::min(*lower, *upper) - round_off,
                                      std::max(*lower, *upper) + round_off});
}

}  // namespace ritzkit::dirichlet
