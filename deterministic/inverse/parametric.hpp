#pragma once

#include <ritzkit/deterministic/problem/methods.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

#include <map>
#include <string>
#include <vector>

/// From a problem with parameters θ to its forward maps.
///
/// The problem is posed twice. With θ left in its formulas, it gives the functional and the
/// observables. With likely numbers for θ it is an ordinary problem, which passes the ordinary
/// checks and gives the basis, the mesh and the rule.
namespace ritzkit::dirichlet::inverse {

/// As far as it can be read without numbers.
struct ParametricProblem {
  /// Keeps those of the `candidates` that the problem has. Throws InputError.
  ParametricProblem(Problem problem, const std::vector<std::string>& candidates,
                    const std::vector<Method>& methods);

  Problem given;
  std::vector<std::string> names;      ///< Of θ, in `given` and in the methods,
  std::vector<std::string> variables;  ///< and in all else.

  Problem symbolic;                 ///< `given` in those variables.
  PosedProblem stated;              ///< That, without its loads.
  std::vector<VariableLoad> loads;  ///< All of them.

  [[nodiscard]] std::vector<Formula> meanings() const;  ///< The variables.
  [[nodiscard]] std::map<std::string, Formula> values(const Vector& theta) const;
};

/// The problem, completed with the help of numbers.
struct PosedPair {
  /// Where θ is likely to be. No two entries are equal and none is 0, so no term drops out.
  std::vector<Vector> likely;

  PosedProblem typical;  ///< At the first of those. It lacks the loads that move.
  PosedProblem stated;   ///< With θ.

  std::vector<VariableLoad> loads;  ///< Those of finite energy, which `stated` lacks.

  /// For each load of either kind that moves: 1 where it is in the domain, and else 0.
  std::vector<Formula> in_domain;

  /// The singular part of the other loads. Both problems are then those for the rest.
  Formula singular, blunted;
};

/// Takes the first row of `typical`, or else of some plain values, at which the problem is well
/// posed and suits the methods. Throws the InputError of the first if there is none.
[[nodiscard]] PosedPair pose_pair(const ParametricProblem& problem, const Points& typical,
                                  const std::vector<Method>& methods);

[[nodiscard]] bool has_parameters(const Formula& f);

/// Whether its place has parameters.
[[nodiscard]] bool moves(const VariableLoad& load);

/// f at its place.
[[nodiscard]] Formula at_load(const Formula& f, const VariableLoad& load);

/// The load as it enters F, where an equation has been multiplied by its integrating factor.
[[nodiscard]] Formula load_in_functional(const PosedProblem& stated, const VariableLoad& load);

}  // namespace ritzkit::dirichlet::inverse
