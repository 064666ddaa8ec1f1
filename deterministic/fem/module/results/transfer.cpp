#include <ritzkit/common/machine.hpp>
#include <ritzkit/deterministic/fem/module/integrals/batches.hpp>
#include <ritzkit/deterministic/fem/module/results/solution.hpp>
#include <ritzkit/deterministic/fem/module/results/transfer.hpp>

namespace ritzkit::dirichlet::fem {
namespace {

/// The nodes of the cells that some halvings make of the reference cell, cell after cell.
Points nodes_of_descendants(const Element& element, int halvings) {
  const Element linear = element.of_degree(1), doubled = element.of_degree(2);
  const Matrix corners = doubled.even_nodes()(doubled.pieces(), Eigen::all);  // Of each child.
  const Index children = corners.rows() / linear.size();
  Points nodes = element.nodes();
  for (int halving = 0; halving < halvings; ++halving) {
    const Matrix weights = linear.tabulate(nodes)[0];
    nodes.resize(children * weights.rows(), element.dimension);
    for (Index child = 0; child < children; ++child) {
      nodes.middleRows(child * weights.rows(), weights.rows()) =
          product(weights, corners.middleRows(child * linear.size(), linear.size()));
    }
  }
  return nodes;
}

}  // namespace

KeptFunctions::KeptFunctions(const std::shared_ptr<const NodalSpace>& space,
                             const MatrixView& functions)
    : whole_(collect_space(space, Ranks::To::all)), functions_(whole_->size(), functions.cols()) {
  for (Index j = 0; j < functions.cols(); ++j) {
    functions_.col(j) = collect_values(*space, functions.col(j), Ranks::To::all);
  }
}

Matrix KeptFunctions::interpolated(const NodalSpace& space) const {
  const std::optional<int> halvings = halvings_to(space);
  Matrix functions = halvings ? on_descendants(space, *halvings) : by_search(space);
  functions(space.fixed, Eigen::all).setZero();
  return functions;
}

std::optional<int> KeptFunctions::halvings_to(const NodalSpace& space) const {
  constexpr double most_descendants = 4096;  // Of one cell. They set the size of the table.
  if (!whole_->halvings || !space.halvings) return std::nullopt;
  const int halvings = *space.halvings - *whole_->halvings;
  const double descendants = std::ldexp(1, halvings * space.element.dimension);
  const bool same_roots = descendants * whole_->cells->size() == space.cells->size();
  if (!same_roots || halvings < 0 || descendants > most_descendants) return std::nullopt;
  return halvings;
}

Matrix KeptFunctions::on_descendants(const NodalSpace& space, int halvings) const {
  constexpr Index values_at_once = 1 << 18;  // They stay in the cache until they are put in place.
  const Matrix table = whole_->element.tabulate(nodes_of_descendants(space.element, halvings))[0];
  const Index at_once = values_at_once / table.rows() + 1;
  Matrix functions(space.size(), functions_.cols());
  for_segments(space.size(),
               [&](Index begin, Index n) { functions.middleRows(begin, n).setZero(); });
  const auto transfer = [&](Index begin, Index end, Index j) {
    for (Index first = begin; first < end; first += at_once) {
      Matrix nodal(table.cols(), std::min(at_once, end - first));
      const int* from = &whole_->nodes.indices[first * table.cols()];
      for (Index i = 0; i < nodal.size(); ++i) nodal(i) = functions_(from[i], j);
      const Matrix values = product(table, nodal);
      const int* to = &space.nodes.indices[first * table.rows()];
      for (Index i = 0; i < values.size(); ++i) functions(to[i], j) = values(i);
    }
  };
  // Cells agree only to round-off where they meet, so the order in which they write is fixed.
  const Batches batches(*whole_, whole_->cells->all(), whole_->element.size());
  batches.for_runs([&](int first, int last) {
    for_chunks(functions.cols(), 1, [&](Index j, Index) {
      transfer(batches[first].front(), batches[last - 1].back() + 1, j);
    });
  });
  return functions;
}

Matrix KeptFunctions::by_search(const NodalSpace& space) const {
  constexpr Index nodes_at_once = 512;
  const Points nodes = node_positions(*space.cells, space.element.nodes(), space.nodes);
  const Locator locator(*whole_->cells);
  const Index count = whole_->element.size();
  const Matrix by_node = functions_.transpose();
  Matrix functions(space.size(), by_node.rows());
  for_chunks(space.size(), nodes_at_once, [&](Index begin, Index end) {
    const Locator::Found found = locator(nodes.middleRows(begin, end - begin));
    Matrix values = Matrix::Zero(by_node.rows(), end - begin);
    const Points shapes =
        found.cells.empty() ? Points() : whole_->element.tabulate(found.reference)[0];
    for (Index i = 0; i < shapes.rows(); ++i) {
      if (i > 0 && found.points[i] == found.points[i - 1])
        continue;  // Cells agree where they meet.
      const int* indices = &whole_->nodes.indices[count * found.cells[i]];
      for (Index v = 0; v < count; ++v) {
        values.col(found.points[i]) += shapes(i, v) * by_node.col(indices[v]);
      }
    }
    functions.middleRows(begin, end - begin) = values.transpose();
  });
  for (Vector values; auto column : functions.colwise()) {
    space.copy_from_owners(values = column);
    column = values;
  }
  return functions;
}

}  // namespace ritzkit::dirichlet::fem
