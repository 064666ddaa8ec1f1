#pragma once

#include <ritzkit/common/study/entry.hpp>
#include <ritzkit/common/variational/solve.hpp>

#include <string>
#include <vector>

/// What the table of a method has on every side.
namespace ritzkit {

/// The tables of the methods with these names, in the order of the file. Refuses a label that two
/// of them have.
[[nodiscard]] std::vector<const Entry*> method_tables(const Entry& problem,
                                                      const std::vector<std::string>& names);

/// The keys `solver`, `iterations` and `step`.
[[nodiscard]] SolverOptions read_solver(const Entry& method, const Scope& scope);

/// A list of formulas, or the first `terms` of one formula in i.
[[nodiscard]] std::vector<Formula> read_functions(const Entry& entry, const Scope& scope,
                                                  const std::vector<int>& terms);

/// The method with its label, its place and, if it iterates, its solver.
template <class Method>
[[nodiscard]] Method with_common_keys(Method method, const Entry& table, const Scope& scope) {
  if constexpr (requires { method.solver; }) method.solver = read_solver(table, scope);
  if (const Entry* label = table.find("label")) method.label = label->text().value;
  method.location = table.location;
  return method;
}

}  // namespace ritzkit
