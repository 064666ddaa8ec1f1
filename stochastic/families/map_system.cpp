#include <ritzkit/common/algebra/krylov.hpp>
#include <ritzkit/stochastic/families/map_system.hpp>
#include <ritzkit/stochastic/families/normal_rules.hpp>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

using Pieces = MapAtPoints::Pieces;

constexpr Index few_dimensions = 4;  ///< Up to here, ∇²E is tabulated at the points.
constexpr Index few_unknowns = 130;

/// In the frame's units a step of a few is already long, and exp h punishes a longer one.
Step shortened(Step step) {
  step.direction *= std::min(1.0, 5 / step.direction.lpNorm<Eigen::Infinity>());
  return step;
}

}  // namespace

struct MapSystem::State {
  Pieces pieces;
  Points u;
  Points force;  ///< ∂F/∂(the sum of the pieces)
  Vector coefficients;
};

MapSystem::MapSystem(Energy energy, const TriangularMap& map, const Rule& rule, bool one_minimum,
                     int most_products)
    : energy_(std::move(energy)),
      at_(map, rule.points),
      weights_(rule.weights),
      one_minimum_(one_minimum),
      most_products_(most_products) {}

double MapSystem::functional(const Vector& coefficients) const {
  const Pieces exponents = at_.exponents(coefficients);
  const Points u = at_.points(coefficients, at_.pieces(exponents));
  return (weights_ * (energy_(u) + at_.log_density(exponents))).sum();
}

Linearisation MapSystem::linearise(const Vector& coefficients) const {
  const Pieces exponents = at_.exponents(coefficients);
  const auto state = std::make_shared<State>(State{at_.pieces(exponents)});
  state->coefficients = coefficients;
  state->u = at_.points(coefficients, state->pieces);
  const Jet jet = energy_.gradient(state->u);
  const Points in_u = jet.gradient.colwise() * weights_;
  state->force = at_.pull_to_pieces(in_u);

  Pieces in_exponents;
  for (const Points& piece : state->pieces) in_exponents.push_back(state->force * piece);
  in_exponents.push_back(-weights_.replicate(1, in_u.cols()));
  const Array log_q = at_.log_density(exponents);
  Linearisation near{(weights_ * (jet.value + log_q)).sum(), at_.pull(in_u, in_exponents)};

  const Index n = coefficients.size();
  const auto times = [this, state](const Vector& v) { return hessian_times(*state, v); };
  if (in_u.cols() <= few_dimensions && n <= few_unknowns) {
    near = with_hessian(near.functional, near.residual, [=] {
      Matrix hessian(n, n);
      for (Index i = 0; i < n; ++i) hessian.col(i) = times(Vector::Unit(n, i));
      return hessian;
    });
  } else {
    const SymmetricOperator hessian{[times](const Vector& v, const Vector&) { return times(v); }};
    near.step = [this, hessian](const Vector& residual) {
      const double fraction = std::clamp(std::sqrt(residual.norm()), 0.02, 0.2);
      const Krylov found = conjugate_gradients(hessian, -residual, fraction, most_products_);
      return found.iterations > 0 ? Step{found.solution}
                                  : Step{-residual / std::max(1.0, residual.norm())};
    };
    if (!one_minimum_) {
      near.negative_curvature = [=] {
        constexpr double reduction = 1e-3;  // Enough to have met any clearly negative direction.
        const Vector irregular = Array::LinSpaced(n, 1, static_cast<double>(n)).square().sin();
        return conjugate_gradients(hessian, irregular, reduction, 30).negative;
      };
    }
  }
  near.step = [step = std::move(near.step)](const Vector& r) { return shortened(step(r)); };
  // A parameter far from zero is rounded by much more than its width would suggest.
  near.magnitude =
      (weights_ * (jet.value.abs() + log_q.abs())).sum() + (in_u * state->u).abs().sum() / 100;
  return near;
}

Points MapSystem::energy_curvature(State& state, const Points& directions) const {
  const Index n = directions.rows(), d = directions.cols();
  if (d > few_dimensions) return energy_.curvature(state.u, directions).curvature;
  // After a short step a costly table is still good enough for Newton's method.
  constexpr double short_step = 0.05;
  const double stale = energy_.cost() > costly ? short_step : 0;
  if (tabulated_at_.size() == 0 ||
      (state.coefficients - tabulated_at_).lpNorm<Eigen::Infinity>() > stale) {
    hessians_ = energy_.hessians(state.u);
    tabulated_at_ = state.coefficients;
  }
  Points sum = Points::Zero(n, d);
  for (Index j = 0; j < d; ++j) sum += hessians_.middleRows(j * n, n).colwise() * directions.col(j);
  return sum;
}

/// The change in the residual along v, by the chain rule through each step of `linearise`.
Vector MapSystem::hessian_times(State& state, const Vector& v) const {
  Pieces changes = at_.exponents(v);
  changes.pop_back();  // ln q is linear in the coefficients.
  for (std::size_t r = 0; r < changes.size(); ++r) changes[r] *= state.pieces[r];
  const Points in_u = energy_curvature(state, at_.displacement(v, changes)).colwise() * weights_;
  const Points force = at_.pull_to_pieces(in_u);
  for (std::size_t r = 0; r < changes.size(); ++r) {
    changes[r] = force * state.pieces[r] + state.force * changes[r];
  }
  return at_.pull(in_u, changes);
}

MomentSystem::MomentSystem(Energy energy, const Rule& rule, bool diagonal)
    : energy_(std::move(energy)), rule_(rule) {
  for (int j = 0; j < energy_.dimension(); ++j) {
    for (int i = j; i < (diagonal ? j + 1 : energy_.dimension()); ++i) entries_.emplace_back(i, j);
  }
}

Vector MomentSystem::coefficients(const Normal& normal) const {
  const Matrix covariance = normal.covariance();
  Vector result(normal.dimension() + entries_.size());
  result.head(normal.dimension()) = normal.mean;
  for (Index k = normal.dimension(); const auto& [i, j] : entries_) result(k++) = covariance(i, j);
  return result;
}

std::optional<Normal> MomentSystem::normal(const Vector& coefficients) const {
  const int d = energy_.dimension();
  Matrix covariance = Matrix::Zero(d, d);
  for (Index k = d; const auto& [i, j] : entries_)
    covariance(i, j) = covariance(j, i) = coefficients(k++);
  const std::optional<Matrix> root = cholesky(covariance);
  if (!root) return std::nullopt;
  return Normal{coefficients.head(d), *root};
}

double MomentSystem::functional(const Vector& coefficients) const {
  const std::optional<Normal> q = normal(coefficients);
  if (!q) return infinity;
  return (rule_.weights * energy_(q->colour(rule_.points))).sum() - q->log_determinant() -
         q->dimension() * (ln_2pi + 1) / 2;
}

/// ∂F/∂μ = E[∇E] and ∂F/∂Σ = ½ E[∇²E] − ½ Σ⁻¹, where E[∇²E] = E[∇E zᵀ] L⁻¹.
Vector MomentSystem::residual(const Vector& coefficients) const {
  Vector result = Vector::Constant(coefficients.size(), std::numeric_limits<double>::quiet_NaN());
  const std::optional<Normal> q = normal(coefficients);
  if (!q) return result;
  const int d = q->dimension();
  const Matrix g = energy_.gradient(q->colour(rule_.points)).gradient.colwise() * rule_.weights;
  const Matrix inverse = solve_lower(q->root, Matrix::Identity(d, d));
  const Matrix twice = product(inner(g, rule_.points.matrix()) - inverse.transpose(), inverse);
  result.head(d) = g.colwise().sum().transpose();
  for (Index k = d; const auto& [i, j] : entries_) {
    result(k++) = i == j ? twice(i, i) / 2 : (twice(i, j) + twice(j, i)) / 2;
  }
  return result;
}

Linearisation MomentSystem::linearise(const Vector& coefficients) const {
  // The second derivative in Σ holds the energy's fourth, so it is taken by differences.
  Linearisation near = with_hessian(functional(coefficients), residual(coefficients), [=, this] {
    constexpr double step = 1e-5;  // About ε^⅓, the best for a central difference.
    const Array width = normal(coefficients).value().conditional_sd();
    const Index d = width.size(), n = coefficients.size();
    Matrix hessian(n, n);
    for (Index k = 0; k < n; ++k) {
      const double h =
          step * (k < d ? width(k) : width(entries_[k - d].first) * width(entries_[k - d].second));
      const Vector change = h * Vector::Unit(n, k);
      hessian.col(k) =
          (residual(coefficients + change) - residual(coefficients - change)) / (2 * h);
    }
    return Matrix((hessian + hessian.transpose()) / 2);
  });
  near.magnitude = 1;
  return near;
}

}  // namespace ritzkit::bayes
