#pragma once

#include <ritzkit/stochastic/model/distributions.hpp>
#include <ritzkit/stochastic/model/names.hpp>

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace ritzkit::bayes {

/// One place in a line: its outcome, or an argument.
struct Slot {
  Syntax syntax;
  Formula formula;
  std::string role;  ///< "the sd of normal"
  Support support = supports::real;
};

/// What stands right of ~ for an outcome that is one number: a distribution with its arguments,
/// inside any of mixture, truncated and censored.
struct Law {
  std::string name;
  Support outcome;
  std::vector<Slot> arguments;        ///< With those of the distributions inside.
  std::vector<Slot> least, greatest;  ///< Arguments that no outcome passes.
  std::vector<Slot> totals;           ///< Sums of weights, each of which must be 1.

  std::function<Formula(const Formula& y)> log_density;  ///< For a `y` in the support.
  std::function<Formula(const Formula& y)> density;      ///< For any `y`.
  std::function<LogTails(const Formula& y)> tails;       ///< For any `y`.

  /// Of the value itself, however it is censored. The mean and variance are known unless
  /// `truncated`.
  Spread spread;
  bool truncated = false;

  Formula censoring;  ///< 1 where the value is only known to be greater, −1 less, and else 0.
  bool one_peak = true;
  const Distribution* plain = nullptr;  ///< If nothing wraps it.

  /// Whether its values lie between two finite ends.
  [[nodiscard]] bool is_confined() const;
};

/// Gives the arguments their meaning.
using Lowering = std::function<Formula(const Syntax&)>;

/// Every word that may follow ~.
[[nodiscard]] const std::vector<std::string>& law_names();

/// What stands left of ~. A column of text that is `categorical` counts its groups.
[[nodiscard]] Formula outcome_of(const Statement& line, Names& names);

/// Reads a call such as truncated(normal(m, s), 0, inf), for an outcome with so many rows. Throws
/// InputError.
[[nodiscard]] Law read_law(const Syntax& call, Index rows, Names& names, const Lowering& lower);

/// NAME_pdf(y, …) or NAME_cdf(y, …); nothing for any other call.
[[nodiscard]] std::optional<Formula> distribution_function(const Syntax& call, Names& names,
                                                           const Lowering& lower);

/// Throws InputError unless the call has so many arguments.
void require_arguments(const Syntax& call, std::size_t wanted, const std::string& signature);

}  // namespace ritzkit::bayes
