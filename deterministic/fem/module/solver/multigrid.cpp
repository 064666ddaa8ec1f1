#include <ritzkit/common/machine.hpp>
#include <ritzkit/deterministic/fem/module/integrals/data.hpp>
#include <ritzkit/deterministic/fem/module/solver/aggregation.hpp>
#include <ritzkit/deterministic/fem/module/solver/assemble.hpp>
#include <ritzkit/deterministic/fem/module/solver/interpolation.hpp>
#include <ritzkit/deterministic/fem/module/solver/multigrid.hpp>

namespace ritzkit::dirichlet::fem {
namespace {

/// The elements of degree 1 between the same nodes. Their matrix is like K on every scale, and
/// aggregation finds the direction in which stretched cells are coupled. Lumping keeps it sparse.
std::unique_ptr<Level> levels_between_nodes(const PosedProblem& problem,
                                            const Stiffness& stiffness) {
  const NodalSpace& space = *stiffness.space();
  auto linear = std::make_shared<NodalSpace>(space);
  linear->element.degree = 1;
  linear->cells = std::make_shared<Cells>(split(*space.cells, space.element.nodes(), space.nodes,
                                                linear->element, space.element.pieces()));
  linear->nodes.indices = linear->cells->indices;
  const Regions regions(problem, linear->cells, space.ranks);
  const Stiffness lumped(stiffness.form(), regions, linear, Stiffness::Quadrature::lumped);
  return algebraic_levels(assemble(lumped, linear->cells->all()), linear);
}

/// Joins a level to the next, which has a lower degree on the same mesh.
void set_transfers(Level& level, const std::shared_ptr<const NodalSpace>& low,
                   const std::shared_ptr<const NodalSpace>& high) {
  const auto p = std::make_shared<const Interpolation>(low, high);
  level.prolong = [p, high](Vector& coarse, Vector& fine) {
    p->apply(coarse, fine);
    for (const int node : high->fixed) fine(node) = 0;
  };
  level.restrict = [p, &spare = level.step](Vector& fine, Vector& coarse) {
    copy(fine, spare);
    p->apply_transposed(spare, coarse);
  };
}

Vector lowered(const Vector& cell_matrices, const Element& high, const Element& low) {
  constexpr Index cells_at_once = 256;
  const Matrix p = low.tabulate(high.nodes())[0];
  const Index n = p.rows(), m = p.cols(), cells = cell_matrices.size() / (n * n);
  Vector lower(cells * m * m);
  for_chunks(cells, cells_at_once, [&](Index begin, Index end) {
    const Eigen::Map<const Matrix> side_by_side(&cell_matrices(begin * n * n), n,
                                                (end - begin) * n);
    const Matrix halves = inner(p, side_by_side);
    for (Index c = begin; c < end; ++c) {
      Eigen::Map<Matrix>(&lower(c * m * m), m, m) =
          halves.middleCols((c - begin) * n, n).lazyProduct(p);
    }
  });
  return lower;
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
                                 std::shared_ptr<const Stiffness> stiffness, LinearLevels linear) {
  const std::shared_ptr<const NodalSpace> space = stiffness->space();
  const int degree = space->element.degree;
  if (degree == 1) return algebraic_levels(assemble(*stiffness, space->cells->all()), space);

  std::unique_ptr<Level> level = smoother(stiffness);
  if (meshed.stretched() && !space->element.simplex && !stiffness->tabulated()) {
    level->coarser = levels_between_nodes(meshed.problem, *stiffness);
    level->prolong = level->restrict = copy;
    level->smoothing_steps = degree > 2 ? 3 : 2;
    level->coarser->smoothing_steps = 1;
    return level;
  }
  // The more a cell differs from a square, the more of the rough error each step leaves.
  level->smoothing_steps =
      std::clamp(static_cast<int>(meshed.edges.stretch + 1.5), degree > 2 ? 3 : 2, 4);
  if (degree / 2 == 1 && linear.levels) {
    level->coarser = std::move(linear.levels);
    set_transfers(*level, linear.space, space);
    return level;
  }
  const auto low = trial_space(meshed.problem, meshed.grid, degree / 2);
  level->coarser = multigrid(
      meshed, std::make_shared<Stiffness>(stiffness->on(meshed.regions, low)), std::move(linear));
  set_transfers(*level, low, space);
  return level;
}

std::unique_ptr<Level> multigrid(const MeshedProblem& meshed,
                                 const std::shared_ptr<const NodalSpace>& space,
                                 std::shared_ptr<const Sparse> matrix, Vector cell_matrices) {
  const int degree = space->element.degree;
  if (degree == 1) return algebraic_levels(*matrix, space);
  std::unique_ptr<Level> level = smoother(std::move(matrix), space);
  const auto low = trial_space(meshed.problem, meshed.grid, degree / 2);
  cell_matrices = lowered(cell_matrices, space->element, low->element);
  auto lower = std::make_shared<Sparse>(assemble(*low, low->cells->all(), cell_matrices));
  level->coarser = multigrid(meshed, low, std::move(lower), std::move(cell_matrices));
  set_transfers(*level, low, space);
  return level;
}

}  // namespace ritzkit::dirichlet::fem
