#pragma once

#include <ritzkit/common/study/entry.hpp>
#include <ritzkit/common/study/side.hpp>
#include <ritzkit/common/variational/forward.hpp>

/// What two tables of a study tell each other when the model of one uses the solution of the other.
namespace ritzkit {

/// The names by which a model may ask for a problem's solution.
struct SolutionNames {
  std::string unknown;               ///< It is called, as in phi(0.5) or phi_x(0, 1).
  std::vector<std::string> numbers;  ///< The outputs, and "eigenvalues" if it may have any.
  std::vector<Text> undefined;       ///< The names in its data that it gives no meaning.
};

/// What a model found out about its forward problem.
struct Inferred {
  std::shared_ptr<const ForwardProblem> problem;
  ForwardBasis basis;  ///< The best one,
  Points typical;      ///< and the θ by which it was set up.
  Vector centre;       ///< The posterior mean of θ.
  Points draws;        ///< Of θ, with equal weights.

  Points readings;  ///< Where the model reads the solution,
  Array measured;   ///< and the value that was measured there; NaN unless that is φ itself.
};

/// Whether the `model` or the `energy` of a table, or of any in a list, uses one of the names.
/// Throws InputError if none does, although the problem has one of their parameters.
[[nodiscard]] bool asks_for_solution(const Entry& tables, const Scope& definitions,
                                     const SolutionNames& names);

struct ForwardSide {
  /// The problem at a swept value. It may use these names of the model: "b", "u[1]", "u[2]".
  /// Throws InputError.
  std::function<std::shared_ptr<const ForwardProblem>(double at, const std::vector<std::string>&)>
      pose;

  std::function<void(double at, Inferred)> learn;

  /// The problem at the posterior mean, and the fields' spread. It comes after the model's side.
  Side side;
};

}  // namespace ritzkit
