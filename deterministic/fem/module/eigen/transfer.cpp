#include <ritzkit/common/machine.hpp>
#include <ritzkit/deterministic/fem/module/eigen/transfer.hpp>
#include <ritzkit/deterministic/fem/module/results/solution.hpp>

namespace ritzkit::dirichlet::fem {

KeptFunctions::KeptFunctions(const std::shared_ptr<const NodalSpace>& space,
                             const Matrix& functions)
    : whole_(collect_space(space, Ranks::To::all)), by_node_(functions.cols(), whole_->size()) {
  for (Index j = 0; j < functions.cols(); ++j) {
    by_node_.row(j) = collect_values(*space, functions.col(j), Ranks::To::all);
  }
}

Matrix KeptFunctions::interpolated(const NodalSpace& space) const {
  constexpr Index nodes_at_once = 512;
  const Points nodes = node_positions(*space.cells, space.element.nodes(), space.nodes);
  const Locator locator(*whole_->cells);
  const Index count = whole_->element.size();
  Matrix functions(space.size(), by_node_.rows());
  for_chunks(space.size(), nodes_at_once, [&](Index begin, Index end) {
    const Locator::Found found = locator(nodes.middleRows(begin, end - begin));
    Matrix values = Matrix::Zero(by_node_.rows(), end - begin);
    const Points shapes =
        found.cells.empty() ? Points() : whole_->element.tabulate(found.reference)[0];
    for (Index i = 0; i < shapes.rows(); ++i) {
      if (i > 0 && found.points[i] == found.points[i - 1])
        continue;  // Cells agree where they meet.
      const int* indices = &whole_->nodes.indices[count * found.cells[i]];
      for (Index v = 0; v < count; ++v) {
        values.col(found.points[i]) += shapes(i, v) * by_node_.col(indices[v]);
      }
    }
    functions.middleRows(begin, end - begin) = values.transpose();
  });
  for (Vector values; auto column : functions.colwise()) {
    space.copy_from_owners(values = column);
    for (const int node : space.fixed) values(node) = 0;
    column = values;
  }
  return functions;
}

}  // namespace ritzkit::dirichlet::fem
