#pragma once

#include <ritzkit/stochastic/model/declaration.hpp>
#include <ritzkit/stochastic/model/groups.hpp>
#include <ritzkit/stochastic/model/model.hpp>
#include <ritzkit/stochastic/model/observables.hpp>

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace ritzkit::bayes {

/// What the names in a model mean. It extends the study's scope by columns, vectors, matrices,
/// indexing, sums, densities and the observables of a forward problem, and records the variables,
/// sums and observables that it meets in the model.
class Names {
 public:
  /// Reads the data, the declarations and the lines `name = formula`. Throws InputError.
  Names(const Problem& problem, Model& model);
  Names(const Names&) = delete;
  Names& operator=(const Names&) = delete;

  /// Without the rows that are left out.
  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] Model& model() const { return model_; }
  [[nodiscard]] Groups& groups() { return groups_; }

  /// Of the parameters, then of the actions.
  [[nodiscard]] const std::vector<Declaration>& declarations() const { return declarations_; }

  [[nodiscard]] Formula lower(const Syntax& syntax) { return scope_.lower(syntax); }

  /// The meaning of a name, an index or a call, and of an operation on a matrix or a group, with
  /// its operands as `scope` has them. Nothing for the rest of the formula language.
  [[nodiscard]] std::optional<Formula> extension(const Syntax& syntax, Scope& scope);
  [[nodiscard]] std::optional<Formula> operation(const Syntax& syntax, Scope& scope);

  /// Whether the call is sum, mean, min or max of one column or vector.
  [[nodiscard]] static bool reduces(const Syntax& call);

  /// Whether the name is in the data, or is a column of their file.
  [[nodiscard]] bool is_datum(const Text& name) const;

  /// Whether it is a bare name that has no meaning, so that it may be that of a group.
  [[nodiscard]] bool means_nothing(const Syntax& syntax, const Scope& scope) const;

  /// The common length of the columns and vectors in the formulas. Throws InputError if none.
  [[nodiscard]] Index rows(const std::vector<Formula>& formulas, const Location& place) const;

  /// The first matrix in a formula, or null.
  [[nodiscard]] const Variable* matrix_in(const Formula& f) const;

  /// Column `j` of a formula of matrices of one shape.
  [[nodiscard]] Formula matrix_column(const Formula& f, int j, const Location& place);

  /// The formula whose row i is row `chosen[i]` of `f`.
  [[nodiscard]] Formula pick(const Formula& f, const std::vector<int>& chosen) {
    return bayes::pick(model_, f, chosen);
  }

  /// The sum of a line over its rows, as a variable.
  [[nodiscard]] Formula sum(const Line& line, const std::string& label);

  /// The inputs that the formula depends on directly, ascending.
  [[nodiscard]] std::vector<int> inputs(const Formula& f) const;

  /// Whether it depends on a parameter, directly or through a sum or an observable.
  [[nodiscard]] bool is_random(const Formula& f) const;

  /// The rows of a formula of data alone.
  [[nodiscard]] Array values(const Formula& f) const;

  /// Where a row of the data in `f` was typed, or else `otherwise`.
  [[nodiscard]] Location location(const Formula& f, Index row, const Location& otherwise) const;

 private:
  void read_data();
  void declare_all();
  void declare(const Text& text, const std::string& role);
  void define(const Statement& line);
  void read_theta();
  void read_bounds(Declaration& declaration);
  void enclose(Declaration& declaration);
  std::optional<Formula> column(const Text& name);
  Formula add_column(const std::string& name, const DataColumn& column, Index matrix_columns = 0);
  Formula index(const Syntax& syntax, Scope& scope);
  Formula reduce(const Syntax& call);
  Formula matrix_product(const Formula& left, const Formula& right, const Syntax& syntax);
  void refuse_column(const Text& name) const;

  std::optional<Problem> complete_;  ///< If rows are left out.
  const Problem& problem_;
  Model& model_;
  Scope scope_;
  Groups groups_;
  Observables observables_;
  std::vector<Declaration> declarations_;
  bool declared_ = false;  ///< Whether all coordinates are there, so that sums can follow them.
  std::map<std::string, std::function<Location(Index)>> places_;  ///< Of each column's rows.
};

}  // namespace ritzkit::bayes
