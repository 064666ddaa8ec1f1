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
        const std::vector<Index>* support = trial_[b]->support();
        for (const auto& [k, integrand] : block.terms) {
          const Points expansion = integrand->expansion()(block.inputs(jet));
          const Points slopes =
              expansion.middleCols(integrand->first(0), jet.cols()).colwise() * block.weights;
          const Vector local = trial_[b]->linear_form(coefficients, slopes);
          for (Index i = 0; i < local.size(); ++i) sum(support ? (*support)[i] : i, k) += local[i];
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
    const Matrix local = block_hessian(b, coefficients, outer.gradient);
    if (const std::vector<Index>* support = trial_[b]->support()) {
      sum(*support, *support) += local;
    } else {
      sum += local;
    }
  });
  return pointwise + product(product(gradients, outer.hessian), gradients.transpose());
}

std::vector<LocalMatrix> GeneralSystem::local_hessians(const Vector& coefficients) const {
  constexpr Index blocks_at_once = 64;
  const Expansion outer = evaluate(coefficients).outer;
  std::vector<LocalMatrix> all(trial_.size());
  for_chunks(std::ssize(trial_), blocks_at_once, [&](Index begin, Index end) {
    for (Index b = begin; b < end; ++b)
      all[b] = {*trial_[b]->support(), block_hessian(b, coefficients, outer.gradient)};
  });
  if (outer.hessian.isZero(0)) return all;

  // G″ couples the coefficients that its terms depend on: a few for a spring at a point.
  const Matrix gradients = term_gradients(coefficients), mixed = product(gradients, outer.hessian);
  LocalMatrix& coupled = all.emplace_back();
  for (Index i = 0; i < mixed.rows(); ++i) {
    if (!mixed.row(i).isZero(0)) coupled.indices.push_back(i);
  }
  coupled.entries = product(mixed(coupled.indices, Eigen::all),
                            gradients(coupled.indices, Eigen::all).transpose());
  return all;
}

Matrix GeneralSystem::block_hessian(Index b, const Vector& coefficients,
                                    const Vector& term_weights) const {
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

  Matrix sum =
      trial_[b]->bilinear_form(coefficients, expansion.middleCols(layout.second(0, 0), m * m));
  trial_[b]->add_curvature(coefficients, expansion.middleCols(layout.first(0), m), sum);
  return sum;
}

}  // namespace ritzkit
