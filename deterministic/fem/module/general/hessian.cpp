#include <ritzkit/deterministic/fem/module/general/hessian.hpp>
#include <ritzkit/deterministic/fem/module/solver/assemble.hpp>

namespace ritzkit::dirichlet::fem {

void Hessian::multiply(const Vector& x, Vector& y) const {
  sparse->add(1, x, y);
  space->sum_over_ranks(y);
  Vector changes(gradients.size());
  for (Index k = 0; k < changes.size(); ++k) changes(k) = space->dot(gradients[k], x);
  for (Index k = 0; k < changes.size(); ++k) y += outer.col(k).dot(changes) * gradients[k];
}

Hessian hessian_of(const MeshFunctional& functional, const Vector& u, const Evaluation& evaluation,
                   std::shared_ptr<const Sparse> sparse) {
  const NodalSpace& space = *functional.space();
  if (!sparse) {
    const Vector matrices = cell_matrices(functional, second_forms(functional, evaluation), u);
    sparse = std::make_shared<Sparse>(assemble(space, space.cells->all(), matrices));
  }
  Hessian hessian{functional.space(), std::move(sparse)};
  const Matrix& outer = evaluation.outer.hessian;
  std::vector<Index> nonlinear;
  for (Index k = 0; k < outer.rows(); ++k) {
    if (outer.row(k).isZero(0) || !outer.allFinite()) continue;
    nonlinear.push_back(k);
    hessian.gradients.push_back(functional.gradient(Vector::Unit(outer.rows(), k), u));
  }
  hessian.outer = outer(nonlinear, nonlinear);
  return hessian;
}

Forms second_forms(const MeshFunctional& functional, const Evaluation& evaluation) {
  Forms forms;
  for (const TermGroup& group : functional.groups()) {
    forms.push_back(
        second_derivatives(group.weighted(evaluation.outer.gradient), functional.jet()));
  }
  return forms;
}

Vector cell_matrices(const MeshFunctional& functional, const Forms& forms, const Vector& u) {
  const NodalSpace& space = *functional.space();
  const Index nodes = space.element.size();
  Vector matrices = zero_vector(nodes * nodes * space.cells->size());
  for (std::size_t g = 0; g < forms.size(); ++g) {
    if (std::ranges::all_of(forms[g], [](const Formula& a) { return a.is(0); })) continue;
    functional.assembler().add_cell_matrices(functional.groups()[g].support, forms[g], u, matrices);
  }
  return matrices;
}

}  // namespace ritzkit::dirichlet::fem
