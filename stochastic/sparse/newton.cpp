#include <ritzkit/stochastic/model/forward.hpp>
#include <ritzkit/stochastic/peaks/minima.hpp>
#include <ritzkit/stochastic/sparse/newton.hpp>

#include <fmt/format.h>

namespace ritzkit::bayes {
namespace {

/// With the matrix of Gauss and Newton to precondition them, ten are typical.
constexpr int most_products = 30;

}  // namespace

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

bool SparsePointSystem::is_matrix_free() const {
  return energy_.has_dear_hessian() && may_lack_a_solution(model_);
}

SparseMatrix SparsePointSystem::hessian(const Vector& x) const {
  SparseMatrix hessian = is_matrix_free() ? energy_.gauss_newton(x) : energy_.sparse_hessian(x);
  std::vector<bool> held(x.size());
  for (const int j : held_) held[j] = true;
  for (Index j = 0; j < x.size() && !held_.empty(); ++j) {
    for (SparseMatrix::InnerIterator entry(hessian, j); entry; ++entry) {
      if (held[j] || held[entry.row()]) entry.valueRef() = entry.row() == j ? 1 : 0;
    }
  }
  return hessian;
}

ConjugateGradients::Operators SparsePointSystem::products(
    const Vector& x, const SparseNormal& preconditioner) const {
  return {[this, &x](Vector& from, Vector& to) {
            to = energy_.curvature(x.transpose(), from.transpose()).curvature.transpose();
            to(held_).setZero();
          },
          [&](Vector& from, Vector& to) { to = preconditioner.covariance_times(from); }};
}

Vector SparsePointSystem::newton_step(const Vector& x, const Vector& gradient) const {
  constexpr double near = 10;        // A decrement: the minimum is a few sd away.
  constexpr double fraction = 0.01;  // Each step then gains four digits of the energy.
  const SparseNormal normal = damped_normal(model_, sparsity_, x, hessian(x)).normal;
  Vector step = -normal.covariance_times(gradient);
  if (!is_matrix_free() || -gradient.dot(step) > near) return step;
  const Krylov found = conjugate_gradients(products(x, normal), -gradient, fraction, most_products);
  return found.iterations > 0 ? found.solution : step;
}

/// By inverse iteration with the damped matrix, whose weakest direction is the most negative one.
std::optional<Vector> SparsePointSystem::negative_curvature(const Vector& x) const {
  constexpr int iterations = 50;
  constexpr double round_off = 1e-9;  // Of a curvature on a unit diagonal.
  const SparseMatrix h = hessian(x);
  const auto [normal, damped] = damped_normal(model_, sparsity_, x, h);
  if (is_matrix_free()) {
    constexpr double reduction = 1e-3;  // Enough to have met any clearly negative direction.
    Vector irregular = Array::LinSpaced(x.size(), 1, static_cast<double>(x.size())).square().sin() *
                       h.diagonal().array().abs().sqrt();
    irregular(held_).setZero();
    return conjugate_gradients(products(x, normal), irregular, reduction, most_products).negative;
  }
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
  const auto step = [this, x, value = jet.value(0)](const Vector& residual) {
    energy_.report(fmt::format("Newton step {}, from the energy {:.6g}", ++steps_, value));
    return Step{within_reach(model_, newton_step(x, residual))};
  };
  return {jet.value(0), gradient, step, [this, x] { return negative_curvature(x); }};
}

}  // namespace ritzkit::bayes
