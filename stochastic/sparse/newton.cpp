#include <ritzkit/stochastic/peaks/minima.hpp>
#include <ritzkit/stochastic/sparse/newton.hpp>

namespace ritzkit::bayes {

DampedNormal damped_normal(const Model& model, const Sparsity& sparsity, const Vector& mean,
                           SparseMatrix hessian) {
  hessian.coeffs() = hessian.coeffs().isFinite().select(hessian.coeffs(), 0);
  const Array diagonal = hessian.diagonal();
  const auto with_added = [&](const Array& added) {
    hessian.diagonal() = diagonal + added;
    return SparseNormal::from_precision(mean, hessian, sparsity.order);
  };
  if (auto normal = with_added(0 * diagonal)) return {std::move(*normal), false};

  // Twice what is just enough, so that the result is not all but singular.
  const auto damp = [&](const Array& unit, double least, double most) {
    constexpr double growth = 4;
    for (double times = least; times < most; times *= growth) {
      if (with_added(times * unit)) return with_added(2 * times * unit);
    }
    return std::optional<SparseNormal>();
  };
  const Array all = (diagonal != 0).select(diagonal.abs(), 1);
  Array logarithms = Array::Zero(all.size());
  for (Index j = 0; j < all.size(); ++j) {
    if (model.coordinates[j].is_logarithm()) logarithms(j) = std::max(all(j), 1.0);
  }
  std::optional<SparseNormal> normal;
  if (logarithms.any()) normal = damp(logarithms, 0.25, 100);
  if (!normal) normal = damp(all.max(logarithms), 1e-6, 1e100);
  if (!normal) throw SolveError("the second derivatives of the energy are too large to work with.");
  return {std::move(*normal), true};
}

SparseMatrix SparsePointSystem::hessian(const Vector& x) const {
  SparseMatrix hessian = energy_.sparse_hessian(x);
  std::vector<bool> held(x.size());
  for (const int j : held_) held[j] = true;
  for (Index j = 0; j < x.size() && !held_.empty(); ++j) {
    for (SparseMatrix::InnerIterator entry(hessian, j); entry; ++entry) {
      if (held[j] || held[entry.row()]) entry.valueRef() = entry.row() == j ? 1 : 0;
    }
  }
  return hessian;
}

/// By inverse iteration with the damped matrix, whose weakest direction is the most negative one.
std::optional<Vector> SparsePointSystem::negative_curvature(const Vector& x) const {
  constexpr int iterations = 50;
  constexpr double round_off = 1e-9;  // Of a curvature on a unit diagonal.
  const SparseMatrix h = hessian(x);
  const auto [normal, damped] = damped_normal(model_, sparsity_, x, h);
  if (!damped) return std::nullopt;
  const Array units = normal.sd().square().inverse();
  Vector v = Array::LinSpaced(x.size(), 1, static_cast<double>(x.size())).sin() / units.sqrt();
  for (const int j : held_) v(j) = 0;
  for (int i = 0; i < iterations; ++i) {
    v = normal.covariance_times(units * v.array());
    v /= std::sqrt((units * v.array().square()).sum());
    if (v.dot(h.selfadjointView<Eigen::Lower>() * v) < -round_off) return v;
  }
  return std::nullopt;
}

Linearisation SparsePointSystem::linearise(const Vector& x) const {
  const Jet jet = energy_.gradient(x.transpose());
  Vector gradient = jet.gradient.transpose();
  for (const int j : held_) gradient(j) = 0;
  const auto step = [this, x](const Vector& residual) {
    const SparseNormal normal = damped_normal(model_, sparsity_, x, hessian(x)).normal;
    return Step{within_reach(model_, -normal.covariance_times(residual))};
  };
  return {jet.value(0), gradient, step, [this, x] { return negative_curvature(x); }};
}

}  // namespace ritzkit::bayes
