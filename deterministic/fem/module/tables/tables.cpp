#include <ritzkit/deterministic/fem/mesh/coarse.hpp>
#include <ritzkit/deterministic/fem/mesh/connect.hpp>
#include <ritzkit/deterministic/fem/mesh/fitted.hpp>
#include <ritzkit/deterministic/fem/module/integrals/data.hpp>
#include <ritzkit/deterministic/fem/module/space/grid.hpp>
#include <ritzkit/deterministic/fem/module/tables/cell_tables.hpp>
#include <ritzkit/deterministic/fem/module/tables/tables.hpp>
#include <ritzkit/deterministic/problem/periodic.hpp>

#include <algorithm>
#include <climits>

namespace ritzkit::dirichlet::fem {
namespace {

std::vector<int> cells_at(const Cells& cells, const Points& points) {
  std::vector<int> found = Locator(cells)(cells.warp ? cells.warp->inverse(points) : points).cells;
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

/// Those whose side could not be bent onto a jump.
std::vector<int> misfitting_cells(const Grid& grid) {
  constexpr double most_share = 1e-3;  // A straight side misses some percent, a bent one far less.
  const Vector misfit = grid.misfit();
  std::vector<int> found = grid.cells()->all();
  std::erase_if(found, [&](int cell) { return misfit[cell] <= most_share; });
  return found;
}

Cells coarse_cells(const PosedProblem& problem, const ElementRequest& request) {
  if (request.lines.empty())
    return coarse_mesh(problem, request.method, request.stage.per_side).cells;
  Cells cells = rectangles(request.lines);
  for (Face& face : cells.boundary) face.part = face.side;
  cells.periodic_axes = periodic_axes(problem);
  return cells;
}

std::unique_ptr<Grid> requested_grid(const PosedProblem& problem, const ElementRequest& request,
                                     const std::vector<Formula>& jumps) {
  Cells coarse = coarse_cells(problem, request);
  std::vector<Program> levels;
  for (const Formula& level : jumps)
    levels.emplace_back(std::vector{level}, coordinates(problem.domain));
  std::unique_ptr<Grid> grid = coarse.shape.simplex ? make_simplex_grid(std::move(coarse), levels)
                                                    : make_forest(std::move(coarse), {}, 0);
  grid->halve(request.stage.halvings);
  for (int i = 0; i < request.grading && request.corners.rows() > 0; ++i)
    grid->refine(cells_at(*grid->cells(), request.corners));
  for (int i = 0; i < request.grading && !jumps.empty(); ++i) {
    const std::vector<int> marked = misfitting_cells(*grid);
    if (marked.empty()) break;
    grid->refine(marked);
  }
  return grid;
}

/// A fitted cell stands for a piece on one side of each jump, but its sides only come near a
/// curved one. A point in such a sliver takes its data from nearer the centre.
void keep_to_one_side(const std::vector<Formula>& jumps, forward::PointSet& set) {
  constexpr int most_steps = 12;
  constexpr double first_step = 1.0 / (1 << most_steps);  // Of the way; each is twice the last.
  const Program levels(jumps, set.names);
  Points centres = set.data;
  for (Index first = 0; const forward::Cell& cell : set.cells) {
    const Array weights = set.weights.segment(first, cell.points);
    for (Index a = 0; a < centres.cols(); ++a) {
      auto x = centres.col(a).segment(first, cell.points);
      x.setConstant((weights * x).sum() / weights.sum());
    }
    first += cell.points;
  }
  const Points sides = levels(centres).sign();
  double step = first_step;
  for (int i = 0; i <= most_steps; ++i, step *= 2) {
    const Array wrong = (levels(set.data).sign() - sides).abs().rowwise().sum().sign();
    if ((wrong == 0).all()) return;
    set.data += (centres - set.data).colwise() * (step * wrong);
  }
}

}  // namespace

TabulatedBasis tabulate_elements(const PosedProblem& problem, const PosedProblem& rules,
                                 const ElementRequest& request) {
  std::vector<Formula> jumps;
  if (request.method.adapt && request.method.shape == CellShape::triangle)
    jumps = smooth_branches(interfaces(rules));
  const std::unique_ptr<Grid> grid = requested_grid(problem, request, jumps);
  const int degree = request.stage.degree;
  const std::shared_ptr<const NodalSpace> space = trial_space(problem, *grid, degree);
  const auto tables = std::make_shared<const CellTables>(space);
  const Cells& cells = *space->cells;

  const Regions regions(rules, space->cells, {});
  const int n = std::min(regions.points_for(degree), request.lean ? degree + 2 : INT_MAX);
  forward::PointSet inside = tables->on(regions.following_data(n));
  if (cells.fitted) keep_to_one_side(jumps, inside);

  TabulatedBasis basis{.free = tables->free(), .unknowns = space->owned, .highest_derivative = 1};
  basis.inside = std::make_shared<const forward::PointSet>(std::move(inside));
  const std::vector<Region> boundary = regions.boundary(n);
  for (const Integral& integral : rules.functional->integrals) {
    if (!integral.part || basis.parts.contains(*integral.part)) continue;
    std::vector<Region> faces = boundary;
    std::erase_if(faces, [&](const Region& each) { return each.part != *integral.part; });
    if (faces.empty()) continue;
    basis.parts[*integral.part] = std::make_shared<const forward::PointSet>(tables->on(faces));
  }
  basis.at = [tables](const Points& points, int) { return tables->at(points); };
  basis.constant = Vector::Ones(basis.free);

  const Points positions = node_positions(cells, space->element.nodes(), space->nodes);
  basis.fixed_nodes = cells.warped(positions(space->fixed, Eigen::all));
  basis.boundary_values = [space](const PosedProblem& data) -> Vector {
    Vector values = Vector::Zero(space->size());
    interpolate_boundary(data, *space, values);
    return values(space->fixed);
  };
  if (cells.dimension() == 1) {
    basis.nodes.assign(cells.vertices.data(), cells.vertices.data() + cells.vertices.rows());
    std::ranges::sort(basis.nodes);
    basis.nodes.erase(std::unique(basis.nodes.begin(), basis.nodes.end()), basis.nodes.end());
    basis.degree = degree;
  }
  return basis;
}

}  // namespace ritzkit::dirichlet::fem
