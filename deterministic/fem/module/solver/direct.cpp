#include <ritzkit/deterministic/fem/module/solver/assemble.hpp>
#include <ritzkit/deterministic/fem/module/solver/direct.hpp>

#include <Eigen/SparseCholesky>

namespace ritzkit::dirichlet::fem {
namespace {

using Factors = Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>>;

/// These keep a factorisation within about a gigabyte and a minute.
constexpr double most_cell_entries = 3e7;
constexpr double most_factorised_in_plane = 500'000, most_factorised_in_space = 50'000;

/// The share by which the diagonal is raised, so that round-off makes no pivot negative.
constexpr double diagonal_shift = 1e-14;

/// Some nodes, numbered over all ranks.
struct Subset {
  std::vector<int> numbers;  ///< For each node of this rank; −1 if it is not in the subset.
  int size = 0;
};

std::span<const int> nodes_of(const NodalSpace& space, int cell) {
  const std::size_t count = space.element.size();
  return {&space.nodes.indices[count * cell], count};
}

/// The nodes on which the values in these cells depend.
Subset nodes_in(const NodalSpace& space, const std::vector<int>& cells) {
  Vector marks = zero_vector(space.size());
  for (const int cell : cells) {
    for (const int node : nodes_of(space, cell)) marks(node) = 1;
  }
  for (const Constraint& constraint : space.constraints)
    marks(constraint.master) += marks(constraint.hanging);
  space.sum_over_ranks(marks);

  const int own = static_cast<int>((marks.head(space.owned).array() > 0).count());
  int next = space.ranks.sum_before(own);
  for (double& mark : marks.head(space.owned)) mark = mark > 0 ? next++ : -1;
  space.copy_from_owners(marks);
  return {{marks.begin(), marks.end()}, static_cast<int>(space.ranks.sum(own))};
}

/// The cells in which the values depend on these nodes.
std::vector<int> cells_around(const NodalSpace& space, const Subset& subset) {
  std::vector<bool> depends(space.size());
  for (int node = 0; node < space.size(); ++node) depends[node] = subset.numbers[node] >= 0;
  for (const Constraint& constraint : space.constraints) {
    if (depends[constraint.master]) depends[constraint.hanging] = true;
  }
  std::vector<int> cells = space.cells->all();
  std::erase_if(cells, [&](int cell) {
    return std::ranges::none_of(nodes_of(space, cell), [&](int node) { return depends[node]; });
  });
  return cells;
}

/// The rows and columns of the subset, in its own numbers.
Sparse restricted(const Sparse& matrix, const Subset& subset) {
  const Sparse inclusion(matrix.rows(), subset.size, [&](int node, Sparse::Sum& sum) {
    if (subset.numbers[node] >= 0) sum.add(subset.numbers[node], 1);
  });
  return inclusion.transposed() * (matrix * inclusion);
}

/// A node that is not free has an empty row, and gets a 1 on the diagonal.
std::shared_ptr<const Factors> factorise(const Sparse& matrix) {
  std::vector<Eigen::Triplet<double>> lower;
  for (int i = 0; i < matrix.rows(); ++i) {
    const Sparse::Row row = matrix[i];
    double diagonal = 0;
    for (int k = 0; k < row.size; ++k) {
      if (row.columns[k] < i) lower.emplace_back(i, row.columns[k], row.values[k]);
      if (row.columns[k] == i) diagonal = row.values[k];
    }
    lower.emplace_back(i, i, diagonal > 0 ? (1 + diagonal_shift) * diagonal : 1);
  }
  Eigen::SparseMatrix<double> compressed(matrix.rows(), matrix.rows());
  compressed.setFromTriplets(lower.begin(), lower.end());
  return std::make_shared<const Factors>(compressed);
}

/// `matrix_on` assembles the matrix on the cells that it is given, or on more.
Level::Map solver_on(const std::shared_ptr<const NodalSpace>& space, const std::vector<int>& cells,
                     const std::function<Sparse(const std::vector<int>&)>& matrix_on) {
  const Ranks& ranks = space->ranks;
  if (ranks.sum(static_cast<double>(cells.size())) == 0) return nullptr;
  Subset subset = nodes_in(*space, cells);
  const std::vector<int> around = cells_around(*space, subset);
  const double entries =
      ranks.sum(static_cast<double>(around.size())) * std::pow(space->element.size(), 2);
  const double most =
      space->element.dimension == 3 ? most_factorised_in_space : most_factorised_in_plane;
  if (subset.size > most || entries > most_cell_entries) return nullptr;

  const auto factors = factorise(sum_over(ranks, restricted(matrix_on(around), subset)));
  if (factors->info() != Eigen::Success) return nullptr;
  return [space, factors, subset = std::move(subset)](Vector& r, Vector& x) {
    const std::vector<int>& numbers = subset.numbers;
    Vector load = Vector::Zero(subset.size);
    for (int node = 0; node < space->owned; ++node) {
      if (numbers[node] >= 0) load(numbers[node]) = r(node);
    }
    space->ranks.sum(load);
    const Vector solution = factors->solve(load);
    for (int node = 0; node < space->size(); ++node) {
      x(node) = numbers[node] >= 0 ? solution(numbers[node]) : 0;
    }
  };
}

}  // namespace

Level::Map direct_solver(const Stiffness& stiffness, const std::vector<int>& cells, Signs signs) {
  return solver_on(stiffness.space(), cells, [&](const std::vector<int>& around) {
    return assemble(stiffness, around, signs);
  });
}

Level::Map direct_solver(const std::shared_ptr<const NodalSpace>& space,
                         const std::function<const Sparse&()>& matrix) {
  return solver_on(space, space->cells->all(), [&](const std::vector<int>&) { return matrix(); });
}

}  // namespace ritzkit::dirichlet::fem
