#pragma once

#include <ritzkit/stochastic/model/model.hpp>

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace ritzkit::bayes {

class Names;

/// What a model may ask of its forward problem. With phi for the unknown:
///
///     phi(px, py)  phi'(at)  phi_x(px, py)     row by row, at points that the data give
///     eigenvalues                              a vector
///     the name of an output
///
/// Each becomes a variable, whose inputs are observables of the model's `forward`.
class Observables {
 public:
  explicit Observables(Names& names) : names_(names) {}

  /// Nothing can be asked before θ is known, so that θ does not depend on the solution.
  void allow(std::vector<Formula> theta) { theta_ = std::move(theta); }

  /// Those of the outputs, and "eigenvalues" if there are any.
  [[nodiscard]] std::vector<std::string> names() const;

  /// These return nothing if the syntax is not about the forward problem, and throw InputError.
  [[nodiscard]] std::optional<Formula> named(const Syntax& name);
  [[nodiscard]] std::optional<Formula> point_value(const Syntax& call, Scope& scope);

 private:
  [[nodiscard]] const ForwardProblem* problem() const;
  [[nodiscard]] Points points_of(const Syntax& call, Scope& scope) const;
  [[nodiscard]] Formula variable(const Syntax& syntax, std::vector<Observable> rows);

  Names& names_;
  std::optional<std::vector<Formula>> theta_;
  std::map<std::tuple<Observable::Kind, int, int, std::vector<double>>, int> inputs_;
};

}  // namespace ritzkit::bayes
