#pragma once

#include <ritzkit/stochastic/model/distributions.hpp>
#include <ritzkit/stochastic/model/model.hpp>

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace ritzkit::bayes {

/// What the names in a model mean. It extends the study's scope by columns, vectors, indexing,
/// sums and densities, and records the variables and sums that it meets in the model.
class Names {
 public:
  Names(const Problem& problem, Model& model);
  Names(const Names&) = delete;
  Names& operator=(const Names&) = delete;

  /// Adds the coordinates of "mu", "sigma > 0" or "z[8]". `role` is "a parameter" or "an action".
  void declare(const Text& declaration, const std::string& role);
  void define(const Text& name, const Syntax& definition);

  [[nodiscard]] Formula lower(const Syntax& syntax) { return scope_.lower(syntax); }

  /// The arguments of a call of the distribution, after the first `skipped`.
  [[nodiscard]] std::vector<Formula> arguments(const Syntax& call, const Distribution& distribution,
                                               std::size_t skipped = 0);

  /// The common length of the columns and vectors in the formulas. Throws InputError if none.
  [[nodiscard]] Index rows(const std::vector<Formula>& formulas, const Location& place) const;

  /// The formula whose row i is row `chosen[i]` of `f`.
  [[nodiscard]] Formula pick(const Formula& f, const std::vector<int>& chosen) {
    return bayes::pick(model_, f, chosen);
  }

  /// The inputs that the formula depends on directly, ascending.
  [[nodiscard]] std::vector<int> inputs(const Formula& f) const;

  /// The rows of a formula of data alone.
  [[nodiscard]] Array values(const Formula& f) const;

  /// Where a row of the data in `f` was typed, or else `otherwise`.
  [[nodiscard]] Location location(const Formula& f, Index row, const Location& otherwise) const;

 private:
  std::optional<Formula> extension(const Syntax& syntax);
  std::optional<Formula> column(const Text& name);
  Formula add_data(const std::string& name, const DataColumn& column);
  Formula add(const std::string& name, Variable variable);
  Formula index(const Syntax& syntax);
  Formula reduce(const Syntax& call);
  double constant(const Syntax& syntax);
  int length(const Syntax& size);
  void refuse_column(const Text& name) const;

  const Problem& problem_;
  Model& model_;
  Scope scope_;
  std::map<std::string, std::function<Location(Index)>> places_;  ///< Of each column's rows.
};

}  // namespace ritzkit::bayes
