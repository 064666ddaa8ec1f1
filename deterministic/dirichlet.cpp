#include <ritzkit/common/machine.hpp>
#include <ritzkit/deterministic/checks/survey.hpp>
#include <ritzkit/deterministic/dirichlet.hpp>
#include <ritzkit/deterministic/fem/fem.hpp>
#include <ritzkit/deterministic/plan.hpp>
#include <ritzkit/deterministic/ritz/ritz.hpp>
#include <ritzkit/deterministic/ritz/worked.hpp>
#include <ritzkit/deterministic/summary.hpp>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet {
namespace {

void add_probes(const PosedProblem& problem, const Array& exact, Row& row) {
  const auto* phi = dynamic_cast<const Potential*>(row.trial.get());
  if (!phi || problem.probes.rows() == 0) return;
  const Points found = phi->with_gradient(problem.probes);
  Value::List gradients;
  for (const auto& each : found.rowwise()) {
    gradients.emplace_back(Value::List(each.begin() + 1, each.end()));
  }
  row.details.set("probes", Value::list(found.col(0)));
  row.details.set("probe_gradients", gradients);
  if (problem.exact) row.details.set("probe_errors", Value::list(Array(found.col(0) - exact)));
}

/// The details that the rows of every method have, null where they are undefined.
void complete(const PosedProblem& problem, Series& series) {
  if (series.method == "fem") attempt(series, [&] { work_out_elements(problem, series); });
  const Array exact = evaluate(problem.exact.value_or(0), problem.domain, problem.probes);
  for (const Row* before = nullptr; Row & row : series.rows) {
    const Value own = std::exchange(row.details, {});
    for (const char* name : {"energy_error", "l2_error", "l2_rate", "probes", "condition"}) {
      row.details.set(name, {});
    }
    for (const auto& [name, value] : own.members()) row.details.set(name, value);
    if (row.gap) row.details.set("energy_error", std::sqrt(std::max(0.0, *row.gap)));
    if (row.rate && before && own["l2_error"].defined()) {
      row.details.set("l2_rate",
                      observed_order(series, *before, row, before->details["l2_error"].number(),
                                     own["l2_error"].number()));
    }
    add_probes(problem, exact, row);
    before = &row;
  }
}

}  // namespace

Comparison compare(const PosedProblem& problem, const std::vector<Method>& methods,
                   const Monitor& monitor) {
  Comparison comparison{.notes = problem.notes};
  Labels labels;
  for (const Method& method : methods) {
    // Only finite elements are shared among the ranks of a parallel run.
    if (process_rank().index > 0 && !std::holds_alternative<Fem>(method)) continue;
    const auto run = [&](const auto& options) { return fit(problem, options, monitor); };
    for (Series& series : std::visit(run, method)) {
      complete(problem, series);
      series.label = labels(series.label);
      comparison.series.push_back(std::move(series));
    }
  }
  summarise(comparison);
  return comparison;
}

Comparison solve(const Problem& problem, std::vector<Method> methods, const Monitor& monitor) {
  const PosedProblem posed = pose(problem);
  return compare(posed, plan(posed, std::move(methods)), monitor);
}

const Potential& potential(const Row& row) {
  const auto* phi = dynamic_cast<const Potential*>(row.trial.get());
  if (!phi) throw InputError({}, "the row holds no potential. Take it from dirichlet::solve.");
  return *phi;
}

}  // namespace ritzkit::dirichlet
