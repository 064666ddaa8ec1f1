#pragma once

#include <ritzkit/deterministic/bending/basis.hpp>
#include <ritzkit/deterministic/problem/methods.hpp>

#include <vector>

/// The bases and meshes that a method's options stand for.
namespace ritzkit::dirichlet::bending {

/// These throw InputError.
void check_ritz(const PosedProblem& problem, const Ritz& method);
void check_elements(const PosedProblem& problem, const Fem& method);

[[nodiscard]] Family family_of(const Ritz& method);

/// Those of a Ritz series that was given none.
[[nodiscard]] std::vector<int> default_degrees(const PosedProblem& problem);

/// A cubic is the least polynomial with a value and a slope at both ends, so it is the default.
[[nodiscard]] std::vector<int> element_degrees(const Fem& method);

struct SizedGrid {
  Grid grid;
  int size = 0;                  ///< Its cells or its halvings, as the user gave them.
  bool has_added_nodes = false;  ///< Beyond those that were asked for.
};
[[nodiscard]] std::vector<SizedGrid> meshes_of(const PosedProblem& problem, const Fem& method);

}  // namespace ritzkit::dirichlet::bending
