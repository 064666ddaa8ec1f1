#include <ritzkit/deterministic/fem/module/general/form_matrix.hpp>
#include <ritzkit/deterministic/fem/module/solver/assemble.hpp>

namespace ritzkit::dirichlet::fem {
namespace {

/// A product by the kernels costs as the points of the rules do. Where jumps or narrow features
/// make those more than this many for each node of a cell, a sparse matrix is quicker.
constexpr double most_points_per_node = 3;

/// Of degree 1 multigrid needs the sparse matrix anyway.
bool kernels_pay(const MeshFunctional& functional) {
  const NodalSpace& space = *functional.space();
  if (is_quick_to_factorise(space) || space.element.degree == 1) return false;
  double points = 0;
  for (const Region& region : functional.groups()[0].support.regions) {
    double in_region = static_cast<double>(region.cells.size());
    for (const Rule& factor : region.rule.factors) in_region *= static_cast<double>(factor.size());
    points += in_region;
  }
  const double cell_nodes = space.ranks.sum(space.cells->size()) * space.element.size();
  return space.ranks.sum(points) <= most_points_per_node * cell_nodes;
}

}  // namespace

FormMatrix::FormMatrix(const MeshFunctional& functional, Forms forms, Vector u)
    : functional_(functional), forms_(std::move(forms)), u_(std::move(u)) {
  if (!kernels_pay(functional)) return;
  std::vector<TabulatedForm> all;
  for (std::size_t g = 0; g < forms_.size(); ++g) {
    std::ranges::move(
        tabulate_form(*functional.space(), functional.groups()[g].support, forms_[g], u_),
        std::back_inserter(all));
  }
  kernels_ = std::make_shared<Stiffness>(std::move(all), functional.space());
}

void FormMatrix::multiply(Vector& x, Vector& y) const {
  if (kernels_) return kernels_->add(1, x, y, Signs::kept);
  sparse().add(1, x, y);
  functional_.space()->sum_over_ranks(y);
}

const Sparse& FormMatrix::sparse() const {
  const NodalSpace& space = *functional_.space();
  if (!sparse_)
    sparse_ = std::make_shared<Sparse>(assemble(space, space.cells->all(), cell_matrices()));
  return *sparse_;
}

std::unique_ptr<Level> FormMatrix::levels(const MeshedProblem& meshed) const {
  if (kernels_) return multigrid(meshed, kernels_);
  const NodalSpace& space = *functional_.space();
  Vector matrices = cell_matrices();
  if (!sparse_) sparse_ = std::make_shared<Sparse>(assemble(space, space.cells->all(), matrices));
  return multigrid(meshed, functional_.space(), sparse_, std::move(matrices));
}

Vector FormMatrix::cell_matrices() const {
  const NodalSpace& space = *functional_.space();
  const Index nodes = space.element.size();
  Vector matrices = zero_vector(nodes * nodes * space.cells->size());
  for (std::size_t g = 0; g < forms_.size(); ++g) {
    if (std::ranges::all_of(forms_[g], [](const Formula& a) { return a.is(0); })) continue;
    functional_.assembler().add_cell_matrices(functional_.groups()[g].support, forms_[g], u_,
                                              matrices);
  }
  return matrices;
}

bool is_quick_to_factorise(const NodalSpace& space) {
  return space.element.dimension == 1 || space.ranks.sum(space.owned) <= few_nodes;
}

}  // namespace ritzkit::dirichlet::fem
