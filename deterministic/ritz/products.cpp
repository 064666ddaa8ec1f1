#include <ritzkit/common/machine.hpp>
#include <ritzkit/deterministic/ritz/products.hpp>

#include <numbers>

namespace ritzkit::dirichlet {
namespace {

Vector contract_first(const Matrix& map, const Vector& tensor) {
  return inner(Matrix::Map(tensor.data(), map.rows(), tensor.size() / map.rows()), map).reshaped();
}

/// Fills the columns of the matrix in groups. The functions of a group agree along the first axes,
/// so they share the sums over those.
struct Assembly {
  Matrix& sum;
  const Basis& basis;
  const std::vector<std::array<Matrix, 2>>& tables;
  std::vector<Index> products;
  int last = static_cast<int>(tables.size()) - 1;

  [[nodiscard]] int along(Index function, int axis) const {
    return (*basis.functions[function].along)[axis];
  }

  void descend(int axis, const std::vector<Index>& columns, const std::vector<Form>& forms) const {
    if (axis == last) return finish(columns, forms);
    std::vector<std::vector<Index>> groups(basis.axes.count);
    for (const Index j : columns) groups[along(j, axis)].push_back(j);
    const Index at_once = axis == 0 && products.size() > 300 ? 1 : std::ssize(groups);
    for_chunks(std::ssize(groups), at_once, [&](Index k, Index end) {
      for (; k < end && !groups[k].empty(); ++k) {
        std::vector<Form> summed;
        for (const auto& [row, column, weights] : forms) {
          const Matrix pairs =
              factor_of(tables, axis, column).col(k).asDiagonal() * factor_of(tables, axis, row);
          summed.push_back({row, column, contract_first(pairs, weights)});
        }
        descend(axis + 1, groups[k], summed);
      }
    });
  }

  /// The weights now run over the last axis of the grid, and then over the rows' other factors.
  void finish(const std::vector<Index>& columns, const std::vector<Form>& forms) const {
    const auto& [values, slopes] = tables[last];
    const Index n = values.rows();
    Matrix left = Matrix::Zero(2 * n, std::ssize(products)), right(2 * n, std::ssize(columns));
    for (Index i = 0; i < left.cols(); ++i) {
      Index others = 0;
      for (int a = last - 1; a >= 0; --a)
        others = others * basis.axes.count + along(products[i], a);
      for (const auto& [row, column, weights] : forms) {
        left.col(i).segment(column == last + 1 ? n : 0, n) +=
            weights.segment(others * n, n)
                .cwiseProduct(factor_of(tables, last, row).col(along(products[i], last)));
      }
    }
    for (Index j = 0; j < right.cols(); ++j) {
      right.col(j) << values.col(along(columns[j], last)), slopes.col(along(columns[j], last));
    }
    const Matrix block = inner(left, right);
    for (Index j = 0; j < block.cols(); ++j) {
      for (Index i = 0; i < block.rows(); ++i) sum(products[i], columns[j]) += block(i, j);
    }
  }
};

}  // namespace

const Matrix& factor_of(const std::vector<std::array<Matrix, 2>>& tables, int axis, int component) {
  const auto& [values, slopes] = tables[axis];
  return component == axis + 1 ? slopes : values;
}

Vector contract(const std::vector<Matrix>& maps, const Vector& tensor) {
  // Each product uses up the first index and appends a new last one.
  Vector result = contract_first(maps[0], tensor);
  for (std::size_t a = 1; a < maps.size(); ++a) result = contract_first(maps[a], result);
  return result;
}

Points row_products(const Points& fast, const Points& slow) {
  Points all(fast.rows(), fast.cols() * slow.cols());
  for (Index j = 0; j < slow.cols(); ++j)
    all.middleCols(j * fast.cols(), fast.cols()) = fast.colwise() * slow.col(j);
  return all;
}

void add_forms(Matrix& sum, const Basis& basis, const std::vector<std::array<Matrix, 2>>& tables,
               const std::vector<Form>& forms) {
  if (forms.empty()) return;
  Assembly assembly{sum, basis, tables};
  for (Index i = 0; i < std::ssize(basis.functions); ++i) {
    if (basis.functions[i].along) assembly.products.push_back(i);
  }
  assembly.descend(0, assembly.products, forms);
}

ChebyshevGrid::ChebyshevGrid(const Box& box, int degree) {
  const Array unit =
      Array::LinSpaced(degree + 1, -std::numbers::pi / 2, std::numbers::pi / 2).sin();
  for (const auto& [from, to] : box.axes)
    nodes_.emplace_back((from + to) / 2 + (to - from) / 2 * unit);
}

/// The polynomials that are 1 at one node and 0 at the others, by the barycentric formula.
Points ChebyshevGrid::cardinal(int axis, const Array& x) const {
  const Array& nodes = nodes_[axis];
  Points values(x.size(), nodes.size());
  Array total = Array::Zero(x.size());
  for (Index k = 0; k < nodes.size(); ++k) {
    constexpr double off_node = 1e-100;  // Keeps a point on a node finite, and moves no other.
    double weight = k % 2 == 0 ? 1 : -1;
    if (k == 0 || k + 1 == nodes.size()) weight /= 2;
    values.col(k) = weight / (x - nodes(k) + off_node);
    total += values.col(k);
  }
  return values.colwise() / total;
}

Matrix ChebyshevGrid::transfer(const Points& points, const Points& weights) const {
  Points others = Points::Ones(points.rows(), 1);
  for (int axis = static_cast<int>(points.cols()) - 1; axis > 0; --axis)
    others = row_products(cardinal(axis, points.col(axis)), others);
  const Matrix first = row_products(weights, cardinal(0, points.col(0))).transpose();
  Matrix sums = product(first, others.matrix());
  sums.resize(weights.cols(), sums.size() / weights.cols());
  return sums;
}

}  // namespace ritzkit::dirichlet
