#pragma once

#include <ritzkit/deterministic/problem/samples.hpp>

#include <optional>
#include <string>
#include <vector>

/// Data by the physical groups of a mesh's cells. They are formulas like any other.
namespace ritzkit::dirichlet {

struct GroupValue {
  Text group;  ///< Its name or number, or "rest" for the cells of all others.
  Formula value;
};

/// The formula that has these values in these groups: `by_group(mesh, {{"steel", 1}, {"rest",
/// 10}})`. Where groups overlap, the smaller one holds.
///
/// Throws InputError for a group that the mesh lacks, and if some cells are left without a value.
[[nodiscard]] Formula by_group(const Mesh& mesh, const std::vector<GroupValue>& table,
                               const Location& location = {});

/// The formula that is 1 in a group and 0 elsewhere, if the domain has one of this name or number.
[[nodiscard]] std::optional<Formula> in_group(const Domain& domain, const std::string& name);

/// Some points on the sides of cells across which a formula with groups jumps.
[[nodiscard]] Seam group_seam(const Formula& f, const Domain& domain);

}  // namespace ritzkit::dirichlet
