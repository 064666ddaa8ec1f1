#include <ritzkit/common/core/error.hpp>
#include <ritzkit/common/variational/row.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ritzkit {

bool Series::succeeded() const {
  return failure.empty() && std::ranges::all_of(rows, &Row::converged);
}

const Series& Comparison::operator[](std::string_view name) const {
  for (const auto field : {&Series::label, &Series::method}) {
    const auto found = std::ranges::find(series, name, field);
    if (found != series.end()) return *found;
  }
  std::vector<std::string> labels;
  for (const Series& each : series) labels.push_back(each.label);
  throw InputError({},
                   fmt::format("no series is called \"{}\".{}", name, suggestion(name, labels)));
}

std::string Labels::operator()(const std::string& wish) {
  std::string label = wish;
  for (int n = 2; !taken_.insert(label).second; ++n) label = fmt::format("{} ({})", wish, n);
  return label;
}

std::optional<double> observed_order(const Series& series, const Row& before, const Row& after,
                                     double error_before, double error_after) {
  if (before.round_off || after.round_off || !before.converged || !after.converged) return {};
  const double refinement =
      series.uniform && before.h && after.h
          ? *before.h / *after.h
          : static_cast<double>(after.unknowns) / static_cast<double>(before.unknowns);
  const double order = std::log(error_before / error_after) / std::log(refinement);
  return std::isfinite(order) && std::isfinite(refinement) ? std::optional(order) : std::nullopt;
}

void assign_rates(Series& series) {
  for (std::size_t i = 1; i < series.rows.size(); ++i) {
    const Row& before = series.rows[i - 1];
    Row& row = series.rows[i];
    row.rate = before.gap && row.gap ? observed_order(series, before, row, std::sqrt(*before.gap),
                                                      std::sqrt(*row.gap))
                                     : std::nullopt;
  }
}

}  // namespace ritzkit
