#include <ritzkit/deterministic/fem/module/general/hessian.hpp>
#include <ritzkit/deterministic/fem/module/integrals/data.hpp>
#include <ritzkit/deterministic/fem/module/row_solution.hpp>
#include <ritzkit/deterministic/fem/module/solver/assemble.hpp>
#include <ritzkit/deterministic/fem/module/solver/condition.hpp>
#include <ritzkit/deterministic/problem/reduction.hpp>

namespace ritzkit::dirichlet::fem {
namespace {

using SparseMatrix = Eigen::SparseMatrix<double>;

/// The cells' matrices of a high degree are large. These take about a gigabyte to assemble.
constexpr double most_cell_entries = 3e7;

/// A function of an integral fills the matrix. Past so many entries it is not formed.
constexpr double most_filled_entries = 1e7;

std::vector<int> free_nodes_in_order(const NodalSpace& space) {
  constexpr double steps = 1e12;  // Across the mesh. Coordinates that round alike are the same.
  Points places = node_positions(*space.cells, space.element.nodes(), space.nodes);
  places = (places * (steps / places.abs().maxCoeff())).round();
  const Vector free = free_nodes(space);
  std::vector<int> nodes;
  for (int node = 0; node < space.size(); ++node) {
    if (free(node) > 0) nodes.push_back(node);
  }
  std::ranges::stable_sort(nodes, [&](int a, int b) {
    return std::ranges::lexicographical_compare(places.row(a).reverse(), places.row(b).reverse());
  });
  return nodes;
}

/// Forms the matrices on one space, and restricts them to its free nodes.
class FreeSystem {
 public:
  FreeSystem(const PosedProblem& problem, std::shared_ptr<const NodalSpace> space)
      : problem_(problem),
        space_(std::move(space)),
        regions_(problem, space_->cells, {}),
        nodes_(free_nodes_in_order(*space_)) {}

  [[nodiscard]] std::optional<Matrices> matrices(const Vector& solution) const {
    const std::optional<SparseMatrix> stiffness =
        problem_.functional ? half_hessian(problem_, solution) : matrix_of(form_of(problem_));
    if (!stiffness) return std::nullopt;
    if (!problem_.eigenproblem) {
      return Matrices{.stiffness = *stiffness, .load = load_for(*stiffness, solution)};
    }
    const Eigenproblem& eigenproblem = *problem_.eigenproblem;
    const std::optional<SparseMatrix> mass =
        eigenproblem.mass ? half_hessian(with_functional(problem_, *eigenproblem.mass), solution)
                          : matrix_of(mass_form(eigenproblem.density));
    if (!mass) return std::nullopt;
    return Matrices{*stiffness, *mass};
  }

 private:
  [[nodiscard]] SparseMatrix restricted(const Sparse& matrix) const {
    std::vector<int> numbers(space_->size(), -1);
    for (int number = 0; const int node : nodes_) numbers[node] = number++;
    std::vector<Eigen::Triplet<double>> entries;
    for (const int node : nodes_) {
      const Sparse::Row row = matrix[node];
      for (int k = 0; k < row.size; ++k) {
        const int column = numbers[row.columns[k]];
        if (column >= 0 && row.values[k] != 0)
          entries.emplace_back(numbers[node], column, row.values[k]);
      }
    }
    SparseMatrix free(std::ssize(nodes_), std::ssize(nodes_));
    free.setFromTriplets(entries.begin(), entries.end());
    return free;
  }

  [[nodiscard]] SparseMatrix matrix_of(Form form) const {
    const Stiffness stiffness(std::move(form), regions_, space_);
    return restricted(assemble(stiffness, space_->cells->all(), Signs::kept));
  }

  [[nodiscard]] MeshFunctional functional_of(const PosedProblem& problem) const {
    return {problem, regions_, space_, regions_.points_for(space_->element.degree)};
  }

  [[nodiscard]] std::optional<SparseMatrix> half_hessian(const PosedProblem& problem,
                                                         const Vector& u) const {
    const MeshFunctional functional = functional_of(problem);
    const Hessian hessian = hessian_of(functional, u, functional(u));
    Matrix gradients(nodes_.size(), hessian.gradients.size());
    for (Index k = 0; const Vector& gradient : hessian.gradients)
      gradients.col(k++) = gradient(nodes_);
    const SparseMatrix low_rank = gradients.sparseView(), outer = hessian.outer.sparseView();
    if (std::pow(low_rank.nonZeros(), 2) > most_filled_entries) return std::nullopt;
    const SparseMatrix weighted = low_rank * outer, transposed = low_rank.transpose();
    const SparseMatrix filled = weighted * transposed;
    return SparseMatrix((restricted(hessian.local->sparse()) + filled) / 2);
  }

  /// It includes what the prescribed values put on the free nodes.
  [[nodiscard]] Vector load_for(const SparseMatrix& stiffness, const Vector& solution) const {
    if (problem_.functional) {
      const MeshFunctional functional = functional_of(problem_);
      const Vector slope = functional.gradient(functional(solution).outer.gradient, solution);
      return stiffness * Vector(solution(nodes_)) - slope(nodes_) / 2;
    }
    Vector lift = zero_vector(space_->size()), integrals = load(problem_, regions_, *space_);
    interpolate_boundary(problem_, *space_, lift);
    Stiffness(problem_, regions_, space_).add(-1, lift, integrals, Signs::kept);
    return integrals(nodes_);
  }

  const PosedProblem& problem_;
  std::shared_ptr<const NodalSpace> space_;
  Regions regions_;
  std::vector<int> nodes_;
};

}  // namespace

std::optional<Matrices> RowSolution::matrices() const {
  const double cell_entries = std::pow(space()->element.size(), 2) * space()->cells->size();
  if (cell_entries > most_cell_entries) return std::nullopt;
  return FreeSystem(*problem_, space()).matrices(values());
}

}  // namespace ritzkit::dirichlet::fem
