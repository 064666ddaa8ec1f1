#include <ritzkit/common/machine.hpp>
#include <ritzkit/common/variational/general.hpp>

namespace ritzkit {
namespace {

/// Σ work(b, sum) over the blocks, in a few groups that run at once if they have enough to do.
template <class Work>
Matrix sum_over_blocks(Index blocks, Index rows, Index columns, const Work& work) {
  constexpr Index groups = 8, least_work = 200;
  const Index size = blocks * rows < least_work ? blocks : (blocks + groups - 1) / groups;
  return sum_chunks<Matrix>(blocks, size, [&](Index begin, Index end) {
    Matrix sum = Matrix::Zero(rows, columns);
    for (Index b = begin; b < end; ++b) work(b, sum);
    return sum;
  });
}

}  // namespace

GeneralSystem::GeneralSystem(const TrialFamily& trial, DiscreteFunctional functional)
    : functional_(std::move(functional)), trial_(functional_.blocks().size()) {
  constexpr Index blocks_at_once = 4;
  for_chunks(std::ssize(trial_), blocks_at_once, [&](Index begin, Index end) {
    for (Index b = begin; b < end; ++b) trial_[b] = trial.at(functional_.blocks()[b].points);
  });
}

Evaluation GeneralSystem::evaluate(const Vector& coefficients) const {
  return functional_([&](Index b) { return trial_[b]->jet(coefficients); });
}

double GeneralSystem::functional(const Vector& coefficients) const {
  return evaluate(coefficients).outer.value;
}

Linearisation GeneralSystem::linearise(const Vector& coefficients) const {
  const Evaluation here = evaluate(coefficients);
  const Matrix gradients = term_gradients(coefficients);
  Linearisation result =
      with_hessian(here.outer.value, product(gradients, here.outer.gradient),
                   [=, this] { return hessian(coefficients, here.outer, gradients); });
  result.magnitude = here.magnitude;
  return result;
}

Matrix GeneralSystem::term_gradients(const Vector& coefficients) const {
  return sum_over_blocks(
      std::ssize(trial_), coefficients.size(), functional_.terms(), [&](Index b, Matrix& sum) {
        const DiscreteFunctional::Block& block = functional_.blocks()[b];
        const Points jet = trial_[b]->jet(coefficients);
        const MatrixView jacobian = trial_[b]->jacobian(coefficients);
        for (const auto& [k, integrand] : block.terms) {
          const Points expansion = integrand->expansion()(block.inputs(jet));
          const Points slopes =
              expansion.middleCols(integrand->first(0), jet.cols()).colwise() * block.weights;
          sum.col(k) += inner(jacobian, Vector::Map(slopes.data(), slopes.size()));
        }
      });
}

Matrix GeneralSystem::hessian(const Vector& coefficients) const {
  return hessian(coefficients, evaluate(coefficients).outer, term_gradients(coefficients));
}

Matrix GeneralSystem::hessian(const Vector& coefficients, const Expansion& outer,
                              const Matrix& gradients) const {
  const Index n = coefficients.size();
  const Matrix pointwise = sum_over_blocks(std::ssize(trial_), n, n, [&](Index b, Matrix& sum) {
    add_block_hessian(b, coefficients, outer.gradient, sum);
  });
  return pointwise + product(product(gradients, outer.hessian), gradients.transpose());
}

void GeneralSystem::add_block_hessian(Index b, const Vector& coefficients,
                                      const Vector& term_weights, Matrix& sum) const {
  const DiscreteFunctional::Block& block = functional_.blocks()[b];
  const Points jet = trial_[b]->jet(coefficients);
  const Index q = jet.rows();
  const auto m = static_cast<int>(jet.cols());

  const Integrand& layout = *block.terms[0].integrand;
  Points expansion = Points::Zero(q, layout.expansion().outputs());  // Of w L.
  for (const auto& [k, integrand] : block.terms) {
    expansion += term_weights[k] * integrand->expansion()(block.inputs(jet));
  }
  // A point on a cusp of L, as of |u′|^1.5 where u′ = 0, has no curvature to offer.
  expansion = expansion.isFinite().select(expansion.colwise() * block.weights, 0);

  const MatrixView jacobian = trial_[b]->jacobian(coefficients);
  Matrix weighted = Matrix::Zero(jacobian.rows(), jacobian.cols());  // w ∂²L/∂U² ∂U/∂A
  for (int i = 0; i < m; ++i) {
    for (int j = 0; j < m; ++j) {
      const Vector curvature = expansion.col(layout.second(i, j));
      if (curvature.isZero(0)) continue;
      weighted.middleRows(i * q, q) += curvature.asDiagonal() * jacobian.middleRows(j * q, q);
    }
  }
  sum += inner(jacobian, weighted);
  trial_[b]->add_curvature(coefficients, expansion.middleCols(layout.first(0), m), sum);
}

}  // namespace ritzkit
