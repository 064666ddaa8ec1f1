#pragma once

#include <ritzkit/deterministic/problem/methods.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

#include <string>
#include <vector>

/// Problems with parameters. A parameter is a further variable of the formulas, such as "b" or
/// "u[3]", and a further name in the texts. `Problem::definitions` does not declare it.
namespace ritzkit::dirichlet {

/// "u[1]", "u[2]", …
[[nodiscard]] std::vector<std::string> element_names(const std::string& vector, int length);

/// Those that no coordinate hides, nor a component of the normal.
[[nodiscard]] std::vector<std::string> visible_parameters(std::vector<std::string> names,
                                                          const Domain& domain);

/// The scope in which the parameters have these meanings. The elements of a vector make one name.
[[nodiscard]] Scope with_parameters(Scope scope, const std::vector<std::string>& names,
                                    const std::vector<Formula>& meanings);

/// The parameters that a text names, also by way of definitions. A vector counts in full.
[[nodiscard]] std::vector<std::string> parameters_in(const std::vector<Syntax>& formulas,
                                                     const Scope& definitions,
                                                     const std::vector<std::string>& names);

/// The problem with these formulas in the place of its parameters. Each formula keeps the text that
/// it was typed as. A variable load that has become all numbers joins the other loads.
[[nodiscard]] Problem with_parameters(Problem problem, const std::vector<std::string>& names,
                                      const std::vector<Formula>& meanings);
[[nodiscard]] Method with_parameters(Method method, const std::vector<std::string>& names,
                                     const std::vector<Formula>& meanings);

/// The ordinary problem at one value of the parameters.
[[nodiscard]] Problem at_parameters(const Problem& problem, const std::vector<std::string>& names,
                                    const Vector& theta);

/// Likewise its methods, whose lift may have parameters.
[[nodiscard]] std::vector<Method> at_parameters(std::vector<Method> methods,
                                                const std::vector<std::string>& names,
                                                const Vector& theta);

}  // namespace ritzkit::dirichlet
