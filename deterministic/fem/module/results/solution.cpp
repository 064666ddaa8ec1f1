#include <ritzkit/common/machine.hpp>
#include <ritzkit/deterministic/domain/vtu.hpp>
#include <ritzkit/deterministic/fem/module/integrals/integral.hpp>
#include <ritzkit/deterministic/fem/module/results/solution.hpp>

#include <limits>

namespace ritzkit::dirichlet::fem {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// The lists of all ranks, each of which points into its own rank's part of another list.
std::vector<int> collect_indices(const Ranks& ranks, std::vector<int> indices, Index pointed_at,
                                 Ranks::To to) {
  const int before = ranks.sum_before(static_cast<int>(pointed_at));
  for (int& index : indices) index += before;
  return ranks.collect(std::move(indices), to);
}

Array collect_numbers(const Ranks& ranks, const Eigen::Ref<const Array>& numbers, Ranks::To to) {
  const auto all = ranks.collect(std::vector<double>(numbers.begin(), numbers.end()), to);
  return Eigen::Map<const Array>(all.data(), std::ssize(all));
}

}  // namespace

Points FemSolution::with_gradient(const Points& points) const {
  Points result(points.rows(), 1 + points.cols());
  if (points.rows() == 0) return result;
  std::call_once(search_->made, [&] { search_->locator.emplace(*space_->cells); });
  for_chunks(points.rows(), 512, [&](Index begin, Index end) {
    result.middleRows(begin, end - begin) = evaluate(points.middleRows(begin, end - begin));
  });
  return result;
}

/// The gradient jumps from cell to cell, so where they meet it is their mean.
Points FemSolution::evaluate(const Points& points) const {
  const Cells& mesh = *space_->cells;
  const Locator::Found found = (*search_->locator)(mesh.warp ? mesh.warp->inverse(points) : points);
  Points sums = Points::Zero(points.rows(), 1 + points.cols());
  Array counts = Array::Zero(points.rows());
  if (!found.cells.empty()) {
    const Points each = in_cells(found.cells, found.reference);
    for (Index i = 0; const Index point : found.points) {
      sums.row(point) += each.row(i++);
      ++counts(point);
    }
  }
  return sums.colwise() / counts;  // Not a number outside.
}

Points FemSolution::in_cells(const std::vector<int>& cells, const Points& reference) const {
  const Cells& mesh = *space_->cells;
  const int dimension = mesh.dimension();
  Points result = Points::Zero(reference.rows(), 1 + dimension);
  const std::vector<Points> tables = space_->element.tabulate(reference);
  for (int part = 0; part <= dimension; ++part) {
    result.col(part) += combine(tables[part], cells, space_->nodes.indices, values_.data());
  }

  // The chain rule, ∂φ/∂ξₐ = Σ ∂φ/∂xᵢ ∂xᵢ/∂ξₐ, once for the cell and once for the warp. The warp
  // has kinks between cells, so its slope is taken just inside the cell that was found.
  constexpr double inset = 1e-11;  // Well above round-off, and far below the error of any slope.
  const std::vector<Points> shapes = mesh.shape.tabulate(reference);
  const Points within = mesh.shape.tabulate(reference + inset * (within_any_cell - reference))[0];
  std::vector<Points> slopes(dimension, reference);
  Points inside = reference;
  for (int i = 0; i < dimension; ++i) {
    const double* coordinate = mesh.vertices.col(i).data();
    for (int a = 0; a < dimension; ++a)
      slopes[i].col(a) = combine(shapes[1 + a], cells, mesh.indices, coordinate);
    inside.col(i) = combine(within, cells, mesh.indices, coordinate);
  }
  result.rightCols(dimension) = solve_rows(slopes, result.rightCols(dimension));
  if (!mesh.warp) return result;
  const Points warped = mesh.warp->forward(inside);
  for (int i = 0; i < dimension; ++i) slopes[i] = warped.middleCols((i + 1) * dimension, dimension);
  result.rightCols(dimension) = solve_rows(slopes, result.rightCols(dimension));
  return result;
}

Points FemSolution::edges() const {
  const Cells& mesh = *space_->cells;
  const int segments =
      mesh.curved() ? std::clamp(64 / static_cast<int>(std::sqrt(mesh.size())), 1, 16) : 1;
  const Array along = Array::LinSpaced(segments + 1, 0, 1);
  const Points nodes = mesh.shape.nodes();
  VertexSets drawn(mesh.vertices.rows());
  std::vector<Points> groups;
  for (const std::array<int, 2>& edge : mesh.shape.edges()) {
    std::vector<int> cells;
    for (int c = 0, count = mesh.size(); c < count; ++c) {
      const int before = drawn.size();
      if (drawn.number(drawn.of(mesh[c], edge)) == before) cells.push_back(c);
    }
    Points reference(segments + 1, mesh.dimension());
    for (int a = 0; a < mesh.dimension(); ++a)
      reference.col(a) = (1 - along) * nodes(edge[0], a) + along * nodes(edge[1], a);
    if (!cells.empty()) groups.push_back(mesh.warped(mesh.straight(cells, reference)));
  }
  Points lines =
      Points::Constant(Index{drawn.size()} * (segments + 2) - 1, mesh.dimension(), not_a_number);
  for (Index row = 0; const Points& group : groups) {
    for (Index first = 0; first < group.rows(); first += segments + 1, row += segments + 2) {
      lines.middleRows(row, segments + 1) = group.middleRows(first, segments + 1);
    }
  }
  return lines;
}

/// On the straight cells between the nodes, so that any viewer shows every value.
void FemSolution::write_vtu(const std::filesystem::path& file) const {
  const Cells& mesh = *space_->cells;
  const Element& element = space_->element;
  Vtu grid{mesh.warped(node_positions(mesh, element.nodes(), space_->nodes)),
           pick(space_->nodes.indices, element.size(), element.pieces()),
           element.simplex,
           {{"phi", values_}}};
  if (exact_) {
    std::vector<std::string> names = point_names(mesh.dimension());
    names.resize(mesh.dimension());
    grid.fields.push_back(
        {"error", values_.array() - Program({*exact_}, names)(grid.nodes).col(0)});
  }
  write(std::move(grid), file);
}

std::shared_ptr<const NodalSpace> collect_space(std::shared_ptr<const NodalSpace> space,
                                                Ranks::To to) {
  const Ranks& ranks = space->ranks;
  if (ranks.count == 1) return space;

  const Cells& part = *space->cells;
  auto whole =
      std::make_shared<Cells>(Cells{.shape = part.shape, .warp = part.warp, .affine = part.affine});
  whole->indices = collect_indices(ranks, part.indices, part.vertices.rows(), to);
  for (int a = 0; a < part.dimension(); ++a) {
    const Array coordinate = collect_numbers(ranks, part.vertices.col(a), to);
    whole->vertices.conservativeResize(coordinate.size(), a + 1);
    whole->vertices.col(a) = coordinate;
  }
  std::vector<Face> faces = part.boundary;
  const int cells_before = ranks.sum_before(part.size());
  for (Face& face : faces) face.cell += cells_before;
  whole->boundary = ranks.collect(std::move(faces), to);

  // Each node is numbered by its owner, so the pieces join up.
  Vector numbers = Vector::LinSpaced(space->size(), 0, space->size() - 1);
  numbers.array() += ranks.sum_before(space->owned);
  space->copy_from_owners(numbers);
  const auto number = [&](int node) { return static_cast<int>(std::lround(numbers(node))); };
  std::vector<int> indices = space->nodes.indices;
  std::ranges::transform(indices, indices.begin(), number);
  std::vector<Constraint> constraints;
  for (const Constraint& each : space->constraints) {
    if (each.hanging >= space->owned) continue;
    constraints.push_back({number(each.hanging), number(each.master), each.weight});
  }
  std::vector<int> fixed;
  for (const int node : space->fixed) {
    if (node < space->owned) fixed.push_back(number(node));
  }
  const int size = static_cast<int>(ranks.sum(space->owned));
  NodalSpace joined{whole,
                    space->element,
                    {ranks.collect(std::move(indices), to), size},
                    size,
                    ranks.collect(std::move(constraints), to),
                    ranks.collect(std::move(fixed), to)};
  if (to == Ranks::To::first && ranks.index > 0) return nullptr;
  return std::make_shared<NodalSpace>(std::move(joined));
}

Vector collect_values(const NodalSpace& piece, const Vector& values, Ranks::To to) {
  if (piece.ranks.count == 1) return values;
  return collect_numbers(piece.ranks, values.head(piece.owned).array(), to);
}

std::shared_ptr<const FemSolution> collect_solution(std::shared_ptr<const NodalSpace> space,
                                                    const Vector& values,
                                                    const std::optional<Formula>& exact,
                                                    Ranks::To to) {
  Vector all = collect_values(*space, values, to);
  space = collect_space(std::move(space), to);
  return space ? std::make_shared<FemSolution>(std::move(space), std::move(all), exact) : nullptr;
}

}  // namespace ritzkit::dirichlet::fem
