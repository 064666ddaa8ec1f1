#include <ritzkit/deterministic/fem/module/general/assembler.hpp>
#include <ritzkit/deterministic/fem/module/results/solution.hpp>

#include <algorithm>
#include <map>

/// What outputs need of a finite element solution.
namespace ritzkit::dirichlet::fem {
namespace {

/// For each node, how many of these parts it lies on.
Vector parts_at_nodes(const NodalSpace& space, const std::vector<int>& parts) {
  Vector counts = Vector::Zero(space.size());
  std::vector<int> counted_for(space.size(), -1);
  const std::size_t per_cell = space.element.size();
  for (const Region& faces : faces_by_part(*space.cells)) {
    if (std::ranges::count(parts, faces.part) == 0) continue;
    const std::vector<int> on_side = space.element.nodes_on(faces.rule.side);
    for (const int cell : faces.cells) {
      for (const int i : on_side) {
        const int node = space.nodes.indices[cell * per_cell + i];
        if (std::exchange(counted_for[node], faces.part) != faces.part) ++counts(node);
      }
    }
  }
  return counts;
}

/// Where parts meet, each has an equal share of the node.
Vector nodal_values(const NodalSpace& space, const Indicator& v) {
  const Vector chosen = parts_at_nodes(space, v.chosen);
  Vector values = chosen.cwiseQuotient((chosen + parts_at_nodes(space, v.others)).cwiseMax(1));
  space.distribute(values);
  return values;
}

/// Leaves out the cells in which a function vanishes.
void keep_support(const NodalSpace& space, const Vector& values, Region& region) {
  const std::size_t per_cell = space.element.size();
  std::erase_if(region.cells, [&](int cell) {
    const auto nodes = std::span(space.nodes.indices).subspan(cell * per_cell, per_cell);
    return std::ranges::all_of(nodes, [&](int node) { return values(node) == 0; });
  });
}

/// The point of the reference cell, or of one side of it, for a point of the unit cube.
Array in_reference_cell(const Element& shape, int side, const Array& cube) {
  const int dimension = shape.dimension;
  Array flat = cube;
  for (Index a = 1; shape.simplex && a < flat.size(); ++a) flat(a) *= 1 - flat.head(a).sum();
  if (side < 0) return flat;
  const int across = shape.simplex ? std::max(side - 1, 0) : side / 2;
  Array point = Array::Zero(dimension);
  for (int a = 0; a + 1 < dimension; ++a) point(a < across ? a : a + 1) = flat(a);
  if (!shape.simplex) point(across) = side % 2;
  if (shape.simplex && side == 0) point(0) = 1 - flat.sum();
  return point;
}

}  // namespace

Vector FemSolution::integrate(const std::vector<Integral>& integrals, const Indicator& v,
                              const PosedProblem& rules) const {
  std::map<std::optional<int>, std::vector<Index>> by_part;
  for (Index k = 0; const Integral& integral : integrals) by_part[integral.part].push_back(k++);

  const Regions regions(rules, space_->cells, {});
  const int n = regions.points_to_check(space_->element.degree);
  const std::unique_ptr<Assembler> assembler = make_assembler(space_);
  const Vector tested = nodal_values(*space_, v);
  Vector sums(integrals.size());
  for (const auto& [part, terms] : by_part) {
    Support support{part ? regions.boundary(n) : regions.following_data(n)};
    const int wanted = part.value_or(-1);
    std::erase_if(support.regions, [&](const Region& region) { return region.part != wanted; });
    if (!part && !v.chosen.empty()) {
      for (Region& region : support.regions) keep_support(*space_, tested, region);
    }
    std::vector<Formula> integrands;
    for (const Index k : terms) integrands.push_back(integrals[k].integrand);
    sums(terms) =
        assembler->integrate(support, integrands, {values_, &tested}).colwise().sum().transpose();
  }
  return sums;
}

Atlas FemSolution::atlas(const std::vector<int>& parts) const {
  const Cells& mesh = *space_->cells;
  std::vector<Face> faces = mesh.boundary;
  std::erase_if(faces, [&](const Face& face) { return std::ranges::count(parts, face.part) == 0; });
  const bool whole = parts.empty();
  const int dimension = mesh.dimension(),
            count = whole ? mesh.size() : static_cast<int>(faces.size());

  const auto at = [this, &mesh, faces, whole, dimension](const std::vector<int>& charts,
                                                         const Points& cube) {
    constexpr double inset = 1e-10;  // So that data which jump between cells are the cell's own.
    std::vector<int> cells;
    Points reference(cube.rows(), dimension);
    for (Index i = 0; i < cube.rows(); ++i) {
      const Face face = whole ? Face{charts[i], -1} : faces[charts[i]];
      cells.push_back(face.cell);
      reference.row(i) = in_reference_cell(mesh.shape, face.side, cube.row(i));
    }
    reference += inset * (within_any_cell - reference);
    const Points shapes = mesh.shape.tabulate(reference)[0];
    Points straight(cube.rows(), dimension), found(cube.rows(), 1 + 2 * dimension);
    for (int a = 0; a < dimension; ++a) {
      straight.col(a) = combine(shapes, cells, mesh.indices, mesh.vertices.col(a).data());
    }
    found << mesh.warped(straight), in_cells(cells, reference);
    return found;
  };
  return {count, whole ? dimension : dimension - 1, at};
}

}  // namespace ritzkit::dirichlet::fem
