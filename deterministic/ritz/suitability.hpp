#pragma once

#include <ritzkit/deterministic/problem/methods.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

#include <string>
#include <vector>

/// The checks of a method's options that do not depend on the order of the problem. All throw
/// InputError.
namespace ritzkit::dirichlet {

void require(bool holds, const Location& location, const std::string& message);

/// They must ascend from `least` to `most`.
void check_sizes(const std::vector<int>& sizes, int least, int most, const std::string& name,
                 const Location& location);

/// That the options fit each other and the domain, with a degree of `most` at most. The user's
/// functions are not looked into.
void check_options(const PosedProblem& problem, const Ritz& method, int most);

}  // namespace ritzkit::dirichlet
