#include <ritzkit/stochastic/ising/blocks.hpp>
#include <ritzkit/stochastic/ising/exact.hpp>
#include <ritzkit/stochastic/ising/ising.hpp>
#include <ritzkit/stochastic/ising/mean_field.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::ising {
namespace {

constexpr double most_entries = 1 << 27;
constexpr double most_entries_per_block = 1 << 24;

void check_blocks(const Problem& problem, const std::shared_ptr<const Model>& model,
                  const MeanField& method) {
  const auto fits = [&](int side) {
    const BlockSystem system(model, blocks_of(problem, side));
    return system.entries() <= most_entries && system.entries_per_block() <= most_entries_per_block;
  };
  for (const int side : method.block) {
    if (side < 1) {
      throw InputError(method.location,
                       fmt::format("a block has the side {}. It must be at least 1.", side));
    }
    if (side == 1 || fits(side)) continue;
    int largest = 1;
    while (fits(largest + 1)) ++largest;
    throw InputError(method.location,
                     fmt::format("blocks of side {} have too many states to treat exactly. The "
                                 "largest side that fits this model is {}.",
                                 side, largest));
  }
}

void check_methods(const Problem& problem, const std::shared_ptr<const Model>& model,
                   const std::vector<Method>& methods) {
  for (const Method& method : methods) {
    if (const auto* mean_field = std::get_if<MeanField>(&method)) {
      check_blocks(problem, model, *mean_field);
    } else {
      ExactSum(problem, *model).check(std::get<Exact>(method).location);
    }
  }
}

Series exact_series(const Problem& problem, const Model& model, const ExactSum& sum,
                    const Monitor& monitor) {
  return with_row(
      {.method = "exact", .label = "exact", .reference = true}, monitor, [&](Row& row, Series&) {
        const Transfer::Sums sums = sum(monitor.stop);
        row = {.functional = -sums.log_sum, .gap = 0, .upper_bound = true, .converged = true};
        describe(row, problem, model, sums.slope);
      });
}

/// The exact answer, or else the converged row of least F.
void summarise(Comparison& comparison) {
  const Row* best = nullptr;
  for (std::size_t s = 0; s < comparison.series.size(); ++s) {
    const Series& series = comparison.series[s];
    for (std::size_t i = 0; i < series.rows.size(); ++i) {
      const Row& row = series.rows[i];
      if (!row.converged || (best && !series.reference && *row.functional >= *best->functional))
        continue;
      best = &row;
      comparison.best = {s, i, series.reference};
      comparison.summary = Value::Record{{"method", series.method},
                                         {"functional", row.functional},
                                         {"magnetisation", row.details["magnetisation"]}};
      if (series.reference) return;
    }
  }
}

}  // namespace

void check(const Problem& problem, const std::vector<Method>& methods) {
  check_methods(problem, std::make_shared<const Model>(pose(problem)), methods);
}

Comparison solve(const Problem& problem, std::vector<Method> methods, const Monitor& monitor) {
  const auto model = std::make_shared<const Model>(pose(problem));
  check_methods(problem, model, methods);
  if (methods.empty()) methods = {MeanField{}};
  const auto is_exact = [](const Method& method) { return std::holds_alternative<Exact>(method); };
  const ExactSum sum(problem, *model);
  if (sum.quick() && std::ranges::none_of(methods, is_exact)) methods.emplace_back(Exact{});

  Comparison comparison;
  Series exact;
  if (std::ranges::any_of(methods, is_exact)) {
    exact = exact_series(problem, *model, sum, monitor);
  } else {
    comparison.notes.emplace_back(
        "The exact sum over all states is too long to run unasked, so the rows have no gap.");
  }
  if ((problem.couplings.diagonal().array() != 0).any()) {
    comparison.notes.emplace_back(
        "The diagonal of the coupling matrix is not used: sᵢ² = 1, so it would only add a "
        "constant to F.");
  }
  const auto minimum = exact.rows.empty() ? std::nullopt : exact.rows.front().functional;
  Labels labels;
  for (Method& method : methods) {
    if (auto* field = std::get_if<MeanField>(&method)) {
      field->label = labels(field->label.empty() ? "Mean field" : field->label);
      comparison.series.push_back(fit(problem, model, *field, minimum, monitor));
    } else {
      const std::string& label = std::get<Exact>(method).label;
      comparison.series.push_back(exact);
      comparison.series.back().label = labels(label.empty() ? exact.label : label);
    }
  }
  summarise(comparison);
  return comparison;
}

}  // namespace ritzkit::ising
