#include <ritzkit/deterministic/fem/module/general/hessian.hpp>

namespace ritzkit::dirichlet::fem {

void Hessian::multiply(Vector& x, Vector& y) const {
  local->multiply(x, y);
  Vector changes(gradients.size());
  for (Index k = 0; k < changes.size(); ++k) changes(k) = space->dot(gradients[k], x);
  for (Index k = 0; k < changes.size(); ++k) y += outer.col(k).dot(changes) * gradients[k];
}

Hessian hessian_of(const MeshFunctional& functional, const Vector& u, const Evaluation& evaluation,
                   std::shared_ptr<const FormMatrix> local) {
  if (!local)
    local = std::make_shared<FormMatrix>(functional, second_forms(functional, evaluation), u);
  Hessian hessian{functional.space(), std::move(local)};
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

}  // namespace ritzkit::dirichlet::fem
