#pragma once

#include <ritzkit/common/variational/ladder.hpp>
#include <ritzkit/deterministic/problem.hpp>

#include <optional>
#include <string>
#include <vector>

/// The methods on a global basis. Ritz's trial functions meet the boundary values and give F from
/// above; Trefftz's meet the equation and give it from below.
namespace ritzkit::dirichlet {

/// φ = Φ₀ + Σ AᵢΦᵢ, where the lift Φ₀ has the prescribed values and every Φᵢ vanishes where φ is
/// prescribed. With neither `degree` nor `terms`, the basis grows until the gap is small.
struct Ritz {
  std::vector<int> degree;  ///< On a box, p + 1 functions per axis; elsewhere the total degree.
  std::vector<int> terms;   ///< Functions per axis of a box, or how many of `functions`.
  std::string basis = "legendre";  ///< One of `basis_names()`.
  bool corners = true;             ///< Whether to add singular terms at the corners that need them.
  std::vector<Formula> functions;  ///< The user's own Φᵢ, in place of `basis`.
  std::optional<Formula> lift;     ///< The user's own Φ₀.
  SolverOptions solver;
  std::string label;
  Location location;
};

/// φ = a particular solution + Σ AᵢHᵢ with harmonic Hᵢ. It needs constant k, no reaction, a
/// polynomial source and φ prescribed on the whole boundary.
struct Trefftz {
  std::vector<int> degree;  ///< Of the harmonic polynomials.
  bool corners = true;      ///< Whether to add singular terms at re-entrant corners.
  SolverOptions solver;
  std::string label;
  Location location;
};

constexpr int most_degree = 400;
constexpr int most_functions = 1000;  ///< Of the user's own.

/// The limit of Ritz's degree: a million unknowns if the problem separates and may be `separated`,
/// 6,400 otherwise on a box, and 3,300 on other domains.
[[nodiscard]] int highest_degree(const PosedProblem& problem, bool separated = true);

/// "legendre", "sine", "monomial".
[[nodiscard]] std::vector<std::string> basis_names();

/// These throw InputError if the method does not suit the problem or is past a limit.
void check(const PosedProblem& problem, const Ritz& method);
void check(const PosedProblem& problem, const Trefftz& method);

/// Throws InputError if a negative reaction or transfer leaves F without a minimum, as far as a
/// Ritz basis of moderate degree can tell.
void check_minimum(const PosedProblem& problem);

/// One series, whose rows have their gaps and a Potential each.
[[nodiscard]] std::vector<Series> solve(const PosedProblem& problem, const Ritz& method,
                                        const Monitor& monitor = {});
[[nodiscard]] std::vector<Series> solve(const PosedProblem& problem, const Trefftz& method,
                                        const Monitor& monitor = {});

}  // namespace ritzkit::dirichlet
