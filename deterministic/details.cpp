#include <ritzkit/common/variational/ladder.hpp>
#include <ritzkit/deterministic/details.hpp>
#include <ritzkit/deterministic/modes/small.hpp>
#include <ritzkit/deterministic/problem/fit.hpp>
#include <ritzkit/deterministic/problem/samples.hpp>
#include <ritzkit/deterministic/ritz/worked.hpp>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet {
namespace {

void add_probes(const PosedProblem& problem, const Array& exact, const std::vector<bool>& smooth,
                Row& row) {
  const auto* phi = dynamic_cast<const Potential*>(row.trial.get());
  if (!phi || problem.probes.rows() == 0) return;
  const Points found = phi->with_gradient(problem.probes);
  Value::List gradients;
  for (Index i = 0; i < found.rows(); ++i) {
    const Array slope = found.row(i).tail(found.cols() - 1);
    gradients.push_back(smooth[i] ? Value::list(slope) : Value(Value::List(slope.size())));
  }
  Value::List values;  // There is none at a point source.
  for (const double value : found.col(0)) values.push_back(std::isfinite(value) ? value : Value());
  row.details.set("probes", values);
  row.details.set("probe_gradients", gradients);
  if (problem.exact) row.details.set("probe_errors", Value::list(Array(found.col(0) - exact)));
}

}  // namespace

void complete(const PosedProblem& problem, const std::vector<bool>& smooth, Series& series) {
  if (SeriesKind::of(series).method == SeriesKind::elements && !problem.fourth_order())
    attempt(series, [&] { work_out_elements(problem, series); });
  if (problem.eigenproblem) attempt(series, [&] { write_out_modes(series); });
  const Array exact = evaluate(problem.exact.value_or(0), problem.domain, problem.probes);
  for (const Row* before = nullptr; Row & row : series.rows) {
    const Value own = std::exchange(row.details, {});
    for (const char* name : {"energy_error", "l2_error", "l2_rate", "probes", "condition"}) {
      row.details.set(name, {});
    }
    for (const auto& [name, value] : own.members()) row.details.set(name, value);
    if (!own["free_unknowns"].defined() && SeriesKind::of(series).method != SeriesKind::elements) {
      row.details.set("free_unknowns", row.unknowns);
    }
    if (row.lower_bound) row.details.set("lower_bound", true);
    if (row.gap && !problem.eigenproblem)
      row.details.set("energy_error", std::sqrt(std::max(0.0, *row.gap)));
    if (row.rate && before && own["l2_error"].defined()) {
      row.details.set("l2_rate",
                      observed_order(series, *before, row, before->details["l2_error"].number(),
                                     own["l2_error"].number()));
    }
    add_probes(problem, exact, smooth, row);
    before = &row;
  }
}

}  // namespace ritzkit::dirichlet
