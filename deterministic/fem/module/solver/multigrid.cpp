#include <ritzkit/deterministic/fem/module/integrals/data.hpp>
#include <ritzkit/deterministic/fem/module/solver/aggregation.hpp>
#include <ritzkit/deterministic/fem/module/solver/interpolation.hpp>
#include <ritzkit/deterministic/fem/module/solver/multigrid.hpp>

namespace ritzkit::dirichlet::fem {
namespace {

/// |K| among the free nodes, from this rank's cells.
Sparse assemble(const Stiffness& stiffness) {
  const Space& space = *stiffness.space();
  const std::vector<int>& indices = space.nodes.indices;
  const unsigned nodes = space.element.size();
  std::vector<char> fixed(space.size());
  for (const int node : space.fixed) fixed[node] = true;

  const Vector cells = stiffness.cell_matrices();
  const Occurrences in_cells(indices, space.size());
  Sparse matrix(space.size(), space.size(), [&](int i, Sparse::Sum& sum) {
    for (std::size_t k = in_cells.starts[i]; !fixed[i] && k < in_cells.starts[i + 1]; ++k) {
      const std::size_t place = in_cells.places[k], local = in_cells.places[k] % nodes;
      const double* entries = cells.data() + place * nodes;
      for (unsigned j = 0; j < nodes; ++j) {
        const int column = indices[place - local + j];
        const bool vanishes = std::abs(entries[j]) < 1e-14 * entries[local];  // By symmetry.
        if (!fixed[column] && !vanishes) sum.add(column, entries[j]);
      }
    }
  });
  if (space.ties.empty()) return matrix;

  std::vector<int> hanging;
  for (const Tie& tie : space.ties) hanging.push_back(tie.hanging);
  const Occurrences in_ties(hanging, space.size());
  const Sparse distribute(space.size(), space.size(), [&](int i, Sparse::Sum& sum) {
    if (in_ties.starts[i] == in_ties.starts[i + 1]) sum.add(i, 1);
    for (std::size_t k = in_ties.starts[i]; k < in_ties.starts[i + 1]; ++k) {
      const Tie& tie = space.ties[in_ties.places[k]];
      if (!fixed[tie.master]) sum.add(tie.master, tie.weight);
    }
  });
  return distribute.transposed() * (matrix * distribute);
}

/// The elements of degree 1 between the same nodes. Their matrix is like K on every scale, and
/// aggregation finds the direction in which stretched cells are coupled. Lumping keeps it sparse.
std::unique_ptr<Level> levels_between_nodes(const PosedProblem& problem, const Space& space) {
  auto linear = std::make_shared<Space>(space);
  linear->element.degree = 1;
  linear->cells = std::make_shared<Cells>(split(*space.cells, space.element.nodes(), space.nodes,
                                                linear->element, space.element.pieces()));
  linear->nodes.indices = linear->cells->indices;
  const Regions regions(problem, linear->cells, space.ranks);
  return algebraic_levels(
      assemble(Stiffness(problem, regions, linear, Stiffness::Cubature::lumped)), linear);
}

}  // namespace

MeshedProblem::MeshedProblem(const PosedProblem& posed, const Grid& mesh)
    : problem(posed),
      grid(mesh),
      regions(problem, grid.cells(), grid.ranks()),
      edges(edge_lengths(*grid.cells())) {
  edges = {grid.ranks().max(edges.longest), grid.ranks().max(edges.stretch)};
}

std::unique_ptr<Level> smoother(std::shared_ptr<const Stiffness> stiffness) {
  auto level = std::make_unique<Level>();
  level->inverse_bound = stiffness->diagonal_bound();
  for (double& entry : level->inverse_bound) entry = entry > 0 ? 1 / entry : 0;
  level->subtract = [stiffness](Vector& x, Vector& r) { stiffness->add(-1, x, r, Signs::dropped); };
  return level;
}

std::unique_ptr<Level> multigrid(const MeshedProblem& meshed,
                                 std::shared_ptr<const Stiffness> stiffness) {
  const std::shared_ptr<const Space> space = stiffness->space();
  const int degree = space->element.degree;
  if (degree == 1) return algebraic_levels(assemble(*stiffness), space);

  std::unique_ptr<Level> level = smoother(std::move(stiffness));
  if (meshed.stretched() && !space->element.simplex) {
    level->coarser = levels_between_nodes(meshed.problem, *space);
    level->prolong = level->restrict = copy;
    level->smoothing_steps = degree > 2 ? 3 : 2;
    level->coarser->smoothing_steps = 1;
    return level;
  }
  // The more a cell differs from a square, the more of the rough error each step leaves.
  level->smoothing_steps =
      std::clamp(static_cast<int>(meshed.edges.stretch + 1.5), degree > 2 ? 3 : 2, 4);
  const auto low = trial_space(meshed.problem, meshed.grid, degree / 2);
  level->coarser =
      multigrid(meshed, std::make_shared<Stiffness>(meshed.problem, meshed.regions, low));
  const auto p = std::make_shared<const Interpolation>(low, space);
  level->prolong = [p, space](Vector& coarse, Vector& fine) {
    p->apply(coarse, fine);
    for (const int node : space->fixed) fine(node) = 0;
  };
  level->restrict = [p, &spare = level->step](Vector& fine, Vector& coarse) {
    copy(fine, spare);
    p->apply_transposed(spare, coarse);
  };
  return level;
}

}  // namespace ritzkit::dirichlet::fem
