#pragma once

#include <ritzkit/common/data/data_file.hpp>
#include <ritzkit/common/formula/scope.hpp>
#include <ritzkit/common/variational/forward.hpp>

#include <concepts>
#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace ritzkit::bayes {

/// A named number, column of numbers or matrix.
struct Observed {
  Text name;
  DataColumn column;
  std::vector<Location> locations;  ///< Of the values, if a user typed them.

  Index columns = 0;  ///< Of a matrix, whose rows follow each other in `column`.

  [[nodiscard]] Index rows() const { return column.values.size() / std::max<Index>(columns, 1); }

  [[nodiscard]] static Observed matrix(Text key, const Matrix& values);

  /// A column of groups, which are numbered as they first appear. An empty name is a missing value.
  [[nodiscard]] static Observed groups(Text key, const std::vector<std::string>& names);

  Observed(Text key, DataColumn values) : name(std::move(key)), column(std::move(values)) {}
  Observed(Text key, const Array& values) : Observed(std::move(key), DataColumn{values}) {}
  Observed(Text key, double value) : Observed(std::move(key), Array(Array::Constant(1, value))) {}
  Observed(Text key, std::initializer_list<double> values)
      : Observed(std::move(key), Array(Array::Map(values.begin(), std::ssize(values)))) {}
};

/// A single number that depends on the parameters: text in the language of the model, a formula
/// whose variables are named like them ("mu", "z[3]"), or a C++ function of their values and then
/// the actions', in the order of their declarations. Threads call the function at once.
struct Expression {
  using Function = std::function<double(const Vector&)>;
  std::variant<std::monostate, Text, Formula, Function> form;

  Expression() = default;
  Expression(const char* text) : form(Text(text)) {}
  Expression(const std::string& text) : form(Text(text)) {}
  Expression(Text text) : form(std::move(text)) {}
  Expression(Formula formula) : form(std::move(formula)) {}
  template <std::invocable<const Vector&> Lambda>
  Expression(Lambda function) : form(Function(std::move(function))) {}
};

/// Where a parameter or an action starts, in the user's coordinates.
struct Start {
  Text name;  ///< "theta", "z[3]", or "z" for all its elements.
  double mean = 0;
  std::optional<double> sd;
};

/// A joint density p(θ, data). The posterior p / Z minimises
///
///     F[q] = ∫ q ln(q / p) = KL(q ‖ posterior) − ln Z.
struct Problem {
  std::vector<Text>
      parameters;  ///< "mu", "sigma > 0", "z[8]", "b > a", "ordered mu[3]", "simplex w[3]"
  std::vector<Observed> data;
  std::optional<DataFile> file;  ///< More data, by the names of its columns.

  Text model;              ///< Lines `left ~ distribution(…)` and `name = formula`.
  Expression energy;       ///< Added to −ln p.
  Expression log_density;  ///< Added to ln p.

  std::vector<Text> actions;  ///< F is minimised over these too, but they are not random.
  std::vector<Start> start;   ///< If there is any, the methods begin there alone.
  std::vector<Start> guess;   ///< One more start to try among the others.
  bool reference = true;      ///< Whether to integrate the exact posterior where that is possible.

  /// New values of the predictors, which are names in the data. A single value serves every row.
  std::vector<Observed> predict;
  bool predict_anyway = false;  ///< With no new values, for outcomes that have no predictors.

  /// Whether to leave out the rows in which a column that the model uses has no value (in `data`,
  /// a NaN). Otherwise they are refused.
  bool drop_missing = false;

  Scope definitions;
  Location location;

  /// A problem in the parameters whose solution, outputs and eigenvalues the model may use.
  std::shared_ptr<const ForwardProblem> forward;
};

}  // namespace ritzkit::bayes
