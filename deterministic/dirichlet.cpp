#include <ritzkit/common/machine.hpp>
#include <ritzkit/deterministic/checks/checks.hpp>
#include <ritzkit/deterministic/dirichlet.hpp>
#include <ritzkit/deterministic/domain/crossings.hpp>
#include <ritzkit/deterministic/ritz/geometry.hpp>
#include <ritzkit/deterministic/ritz/worked.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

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

/// The converged row of least gap, and the tightest sure bounds on F*.
Value summarise(const std::vector<Series>& all) {
  Value summary;
  std::optional<double> least_gap, lower, upper;
  for (const Series& series : all) {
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
  if (lower && upper) {
    const double round_off = 1e-14 * std::abs(*upper);
    summary.set("interval", Value::List{std::min(*lower, *upper) - round_off,
                                        std::max(*lower, *upper) + round_off});
  }
  return summary;
}

/// Whether a comparison in k changes its outcome inside the domain.
bool has_interface(const PosedProblem& problem, const Survey& survey) {
  return std::ranges::any_of(switches(problem.conductivity), [&](const Formula& level) {
    const Array s = evaluate(level, problem.domain, survey.interior);
    return (s > 0).any() && (s < 0).any();
  });
}

}  // namespace

std::vector<Method> default_methods(const PosedProblem& problem) {
  const Ritz ritz{.location = problem.location};
  Fem fem{.location = problem.location};
  if (std::holds_alternative<Mesh>(problem.domain)) return {fem};
  if (!fem_available()) return {ritz};
  if (dimension(problem.domain) == 1) {
    const std::vector<double> breaks = break_points(problem);
    if (breaks.size() == 2) return {ritz};
    constexpr int between = 16;
    fem.degree = {1, 2, 4, 8};
    fem.nodes = {breaks[0]};
    for (std::size_t i = 1; i < breaks.size(); ++i) {
      for (int k = 1; k <= between; ++k) {
        fem.nodes.push_back(std::lerp(breaks[i - 1], breaks[i], static_cast<double>(k) / between));
      }
    }
    return {fem};
  }
  const Survey survey(problem);
  const bool rough = has_interface(problem, survey) || edges(problem.domain).size() > 64 ||
                     singular_corners(problem).size() > 8 ||
                     (dimension(problem.domain) == 3 && jump_within_part(problem, survey));
  if (rough) return {fem};
  return {ritz};
}

void check(const PosedProblem& problem, const std::vector<Method>& methods) {
  for (const Method& method : methods) {
    std::visit([&](const auto& options) { check(problem, options); }, method);
  }
  check_minimum(problem);
}

Comparison compare(const PosedProblem& problem, const std::vector<Method>& methods,
                   const Monitor& monitor) {
  Comparison comparison{.notes = problem.notes};
  std::set<std::string> labels;
  for (const Method& method : methods) {
    // Only finite elements are shared among the ranks of a parallel run.
    if (process_rank().index > 0 && !std::holds_alternative<Fem>(method)) continue;
    const auto run = [&](const auto& options) { return solve(problem, options, monitor); };
    for (Series& series : std::visit(run, method)) {
      complete(problem, series);
      const std::string wish = series.label;
      for (int n = 2; !labels.insert(series.label).second; ++n)
        series.label = fmt::format("{} ({})", wish, n);
      comparison.series.push_back(std::move(series));
    }
  }
  comparison.summary = summarise(comparison.series);
  return comparison;
}

Comparison solve(const Problem& problem, std::vector<Method> methods, const Monitor& monitor) {
  const PosedProblem posed = pose(problem);
  if (methods.empty()) methods = default_methods(posed);
  check(posed, methods);
  return compare(posed, methods, monitor);
}

}  // namespace ritzkit::dirichlet
