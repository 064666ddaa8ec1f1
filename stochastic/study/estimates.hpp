#pragma once

#include <ritzkit/common/report/results.hpp>
#include <ritzkit/stochastic/density/statistics.hpp>
#include <ritzkit/stochastic/model/model.hpp>

/// What the methods say of each quantity, side by side.
namespace ritzkit::bayes {

/// The table of every method's last row. Where that is too long to read, it goes to its file
/// alone, and one of the leading quantities is shown.
[[nodiscard]] std::vector<Table> estimate_tables(const Model& model, const Comparison& comparison);

/// A forest plot of each vector: the median and the 90% interval of its elements. It has no panels
/// if there is no vector.
[[nodiscard]] Figure forest(const Model& model, const Comparison& comparison);

/// A mean or a quantile, or 0 if it is only round-off beside the sd.
[[nodiscard]] double without_round_off(double value, const Estimate& estimate);

/// The standard error of a mean from the chains of MCMC, at their least effective sample size.
/// Nothing for any other row.
[[nodiscard]] std::optional<double> monte_carlo_error(const Estimate& estimate, const Row& row);

/// At most `most` of the quantities: single numbers, then the first elements of each vector, the
/// second, and so on. They keep their order.
[[nodiscard]] std::vector<std::string> leading(const std::vector<Reported>& quantities,
                                               std::size_t most);

}  // namespace ritzkit::bayes
