#include <ritzkit/deterministic/fem/mesh/twins.hpp>
#include <ritzkit/deterministic/fem/module/space/grid.hpp>

#include <map>

namespace ritzkit::dirichlet::fem {
namespace {

/// Constrains each node on an upper periodic side to its twin on the lower. A hanging node needs no
/// twin, since its masters have theirs.
void join_periodic_sides(NodalSpace& space) {
  const Cells& cells = *space.cells;
  const Points positions = node_positions(cells, space.element.nodes(), space.nodes);
  std::vector<bool> hanging(space.size());
  for (const Constraint& constraint : space.constraints) hanging[constraint.hanging] = true;
  const auto free_nodes_on = [&](int part) {
    std::vector<int> nodes = nodes_on_part(cells, part, space.element, space.nodes.indices);
    std::erase_if(nodes, [&](int node) { return hanging[node]; });
    return nodes;
  };
  std::map<int, int> twin_of;
  for (const int axis : cells.periodic_axes) {
    const std::vector<int> upper = free_nodes_on(2 * axis + 1);
    const std::vector<int> twins = pair_nodes(positions, free_nodes_on(2 * axis), upper, axis);
    for (std::size_t i = 0; i < upper.size(); ++i) twin_of[upper[i]] = twins[i];
  }
  // Where periodic sides meet, the twin of a node has a twin in turn. No master may.
  const auto master_of = [&](int node) {
    while (twin_of.contains(node)) node = twin_of[node];
    return node;
  };
  for (Constraint& constraint : space.constraints) constraint.master = master_of(constraint.master);
  for (const auto& [node, twin] : twin_of) space.constraints.push_back({node, master_of(twin), 1});
}

}  // namespace

NodalSpace Grid::space(int degree) const {
  NodalSpace space = continuous_space(degree);
  space.halvings = nested_halvings_;
  if (!cells_->periodic_axes.empty()) join_periodic_sides(space);
  return space;
}

}  // namespace ritzkit::dirichlet::fem
