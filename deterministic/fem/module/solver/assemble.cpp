#include <ritzkit/deterministic/fem/module/solver/assemble.hpp>

namespace ritzkit::dirichlet::fem {

Sparse assemble(const Stiffness& stiffness, const std::vector<int>& cells, Signs signs) {
  const Index nodes = stiffness.space()->element.size();
  Vector matrices = zero_vector(nodes * nodes * std::ssize(cells));
  stiffness.add_cell_matrices(cells, signs, matrices);
  return assemble(*stiffness.space(), cells, matrices);
}

Sparse assemble(const NodalSpace& space, const std::vector<int>& cells, const Vector& matrices) {
  const unsigned nodes = space.element.size();
  std::vector<int> indices(cells.size() * nodes);
  for (auto next = indices.begin(); const std::size_t cell : cells) {
    next = std::copy_n(&space.nodes.indices[cell * nodes], nodes, next);
  }
  std::vector<char> fixed(space.size());
  for (const int node : space.fixed) fixed[node] = true;

  constexpr double negligible = 1e-14;  // An entry that symmetry makes zero, but for round-off.
  const Occurrences in_cells(indices, space.size());
  Sparse matrix(space.size(), space.size(), [&](int i, Sparse::Sum& sum) {
    for (std::size_t k = in_cells.starts[i]; !fixed[i] && k < in_cells.starts[i + 1]; ++k) {
      const std::size_t place = in_cells.places[k], local = in_cells.places[k] % nodes;
      const double* entries = matrices.data() + place * nodes;
      for (unsigned j = 0; j < nodes; ++j) {
        const int column = indices[place - local + j];
        const bool vanishes =
            std::abs(entries[j]) < negligible * entries[local] &&
            std::abs(entries[j]) < negligible * matrices((place - local + j) * nodes + j);
        if (!fixed[column] && !vanishes) sum.add(column, entries[j]);
      }
    }
  });
  if (space.constraints.empty()) return matrix;

  std::vector<int> hanging;
  for (const Constraint& constraint : space.constraints) hanging.push_back(constraint.hanging);
  const Occurrences in_constraints(hanging, space.size());
  const Sparse distribute(space.size(), space.size(), [&](int i, Sparse::Sum& sum) {
    if (in_constraints.starts[i] == in_constraints.starts[i + 1]) sum.add(i, 1);
    for (std::size_t k = in_constraints.starts[i]; k < in_constraints.starts[i + 1]; ++k) {
      const Constraint& constraint = space.constraints[in_constraints.places[k]];
      if (!fixed[constraint.master]) sum.add(constraint.master, constraint.weight);
    }
  });
  return distribute.transposed() * (matrix * distribute);
}

}  // namespace ritzkit::dirichlet::fem
