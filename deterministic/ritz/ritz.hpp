#pragma once

#include <ritzkit/common/variational/ladder.hpp>
#include <ritzkit/deterministic/problem/fit.hpp>
#include <ritzkit/deterministic/problem/methods.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

#include <string>
#include <vector>

/// The methods on a global basis.
namespace ritzkit::dirichlet {

constexpr int most_degree = 400;
constexpr int most_functions = 1000;  ///< Of the user's own.

/// The limit of Ritz's degree: a million unknowns if the problem separates and may be `separated`,
/// 6,400 otherwise on a box, and 3,300 on other domains; for a general functional 2,300 and 1,000.
[[nodiscard]] int highest_degree(const PosedProblem& problem, bool separated = true);

/// "legendre", "sine", "monomial".
[[nodiscard]] std::vector<std::string> basis_names();

/// These throw InputError if the method does not suit the problem or is past a limit.
void check(const PosedProblem& problem, const Ritz& method);
void check(const PosedProblem& problem, const Trefftz& method);

/// Throws InputError if a negative reaction or transfer leaves F without a minimum, as far as a
/// Ritz basis of moderate degree can tell.
void check_minimum(const PosedProblem& problem);

/// One series, whose rows have their own estimates of their gaps and a Potential each.
[[nodiscard]] std::vector<Fit> fit(const PosedProblem& problem, const Ritz& method,
                                   const Monitor& monitor = {});
[[nodiscard]] std::vector<Fit> fit(const PosedProblem& problem, const Trefftz& method,
                                   const Monitor& monitor = {});

}  // namespace ritzkit::dirichlet
