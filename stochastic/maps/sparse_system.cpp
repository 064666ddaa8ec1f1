#include <ritzkit/stochastic/maps/regressors.hpp>
#include <ritzkit/stochastic/maps/shape.hpp>
#include <ritzkit/stochastic/maps/sparse_system.hpp>

#include <fmt/format.h>

namespace ritzkit::bayes {
namespace {

/// Fisher's matrix misses that a scale and the spreads below it move together. That makes a few
/// slow directions for each global parameter, which this many secants can hold.
constexpr std::size_t most_secants = 30;

/// The draws leave an error in F that grows with the dimension, and this stays well below it. A
/// kink that passes one draw changes each part of the gradient by about that draw's weight.
double least_decrement(const SparseMap& map, Index draws, bool kinks) {
  constexpr double overall = 1e-4, per_coordinate = 2e-6;
  const double weight = 1 / static_cast<double>(draws);
  const double of_kinks = kinks ? static_cast<double>(map.size()) * weight * weight : 0;
  return overall + per_coordinate * map.dimension() + of_kinks;
}

}  // namespace

SparseMapSystem::SparseMapSystem(Energy energy, const SparseMap& map, Points z, SparseNormal frame)
    : energy_(std::move(energy)),
      map_(map),
      z_(std::move(z)),
      features_(map.features(z_)),
      frame_(std::move(frame)),
      frame_map_(std::make_shared<const Parents>(frame_), 0, 1),
      frame_coefficients_(frame_map_.coefficients(frame_)) {}

const SparseMapSystem::State& SparseMapSystem::state_at(const Vector& coefficients) const {
  if (state_.coefficients.size() > 0 && state_.coefficients == coefficients) return state_;
  const int d = map_.dimension();
  state_.coefficients = coefficients;
  state_.deviations.resize(z_.rows(), d);
  double entropy = d * (1 + ln_2pi) / 2;
  for (int k = 0; k < d; ++k) {
    entropy += map_.advance(k, coefficients, features_, z_.col(k), state_.deviations).mean();
    entropy += ((z_.col(k).square() - 1) * map_.log_spread(k, coefficients, features_)).mean();
  }
  Jet jet =
      energy_.gradient(state_.deviations.rowwise() + coefficients.head(d).transpose().array());
  state_.functional = jet.value.mean() - entropy;
  pull_back(std::move(jet.gradient), state_);
  if (!state_.residual.allFinite()) state_.functional = infinity;
  return state_;
}

/// `force` arrives as ∇E, and each place hands its share on to its parents. On the way the noise of
/// the frame's products is taken out of F.
void SparseMapSystem::pull_back(Points force, State& state) const {
  const Parents& parents = map_.parents();
  const Vector& coefficients = state.coefficients;
  Vector sums(map_.size());
  sums.head(map_.dimension()) = force.colwise().sum().transpose();
  for (int k = map_.dimension() - 1; k >= 0; --k) {
    const SparseMap::Block& b = map_.block(k);
    const Array spread = map_.log_spread(k, coefficients, features_).exp();
    const Shape shape(coefficients.segment(b.first_shape(), b.shapes), z_.col(k));
    const Array innovation = spread * shape.value();
    Array on_regression = force.col(parents.coordinate(k)), on_innovation = on_regression;
    sums.segment(b.first, b.shifts) =
        features_.shifts.leftCols(b.shifts).transpose() * on_regression.matrix();

    if (parents.links() > 0) {
      const SparseMap::Block& framed = frame_map_.block(k);
      const double precision = std::exp(-2 * frame_coefficients_(framed.first_spread()));
      const Array departure =
          state.deviations.col(parents.coordinate(k)) - innovation -
          (features_.shifts.leftCols(b.shifts) * coefficients.segment(b.first, b.shifts)).array() -
          frame_map_.regression(k, frame_coefficients_, features_, state.deviations);
      state.functional -= precision * (innovation * departure).mean();
      on_regression -= precision * innovation;
      on_innovation -= precision * departure;
      for (Index i = framed.first_slope(); const int p : frame_map_.parents().of(k))
        force.col(parents.coordinate(p)) += precision * frame_coefficients_(i++) * innovation;
    }

    for (Index i = b.first_slope(); const int p : parents.of(k)) {
      sums(i) = (on_regression * state.deviations.col(parents.coordinate(p))).sum();
      force.col(parents.coordinate(p)) += coefficients(i++) * on_regression;
    }
    const Vector on_spread = on_innovation * innovation - z_.col(k).square();
    sums.segment(b.first_spread(), b.spreads) =
        features_.spreads.leftCols(b.spreads).transpose() * on_spread;
    for (Index i = 0; i < b.shapes; ++i) {
      const Shape::Change change = shape.change(i);
      sums(b.first_shape() + i) =
          (on_innovation * spread * change.value - change.slope / shape.slope()).sum();
    }
  }
  state.residual = sums / static_cast<double>(z_.rows());
}

/// A regression on X with the spread σ has the information XᵀX / σ², and ln σ has 2.
Vector SparseMapSystem::solve_fisher(const State& state, Vector v) const {
  const Parents& parents = map_.parents();
  const auto draws = static_cast<double>(z_.rows());
  Vector linear = state.coefficients;
  Regressors of_shift(features_.shifts, state.deviations, features_.shifts.cols() + parents.most(),
                      false);
  Regressors of_spread(features_.spreads, state.deviations, features_.spreads.cols(), false);
  const Parents orphans = parents.among_first(0);
  for (int k = 0; k < map_.dimension(); ++k) {
    const SparseMap::Block& b = map_.block(k);
    const double variance =
        1 / (-2 * map_.log_spread(k, state.coefficients, features_)).exp().mean();
    linear(b.first_spread()) = std::log(variance) / 2;
    of_shift.choose(b.shifts, parents, k);
    auto shift = v.segment(b.first, b.shifts + b.slopes);
    shift = draws * variance * of_shift.solve_gram(shift);
    of_spread.choose(b.spreads, orphans, k);
    auto spread = v.segment(b.first_spread(), b.spreads);
    spread = draws / 2 * of_spread.solve_gram(spread);
    for (Index i = 0; i < b.shapes; ++i) v(b.first_shape() + i) /= Shape::information(i);
  }
  auto mean = v.head(map_.dimension());
  // A map that lacks some of the energy's links knows too little of its curvature.
  const bool complete = parents.links() == frame_map_.parents().links();
  mean = complete ? map_.normal(linear).covariance_times(mean) : frame_.covariance_times(mean);
  return v;
}

Vector SparseMapSystem::quasi_newton_step(const State& state) const {
  Vector v = -state.residual;
  std::vector<double> shares;
  for (const auto& [step, change] : secants_) {
    shares.push_back(step.dot(v) / step.dot(change));
    v -= shares.back() * change;
  }
  v = solve_fisher(state, std::move(v));
  for (Index i = std::ssize(secants_) - 1; i >= 0; --i) {
    const auto& [step, change] = secants_[i];
    v += (shares[i] - change.dot(v) / step.dot(change)) * step;
  }
  return v;
}

double SparseMapSystem::functional(const Vector& coefficients) const {
  return state_at(coefficients).functional;
}

Linearisation SparseMapSystem::linearise(const Vector& coefficients) const {
  const State& state = state_at(coefficients);
  if (last_coefficients_.size() > 0) {
    Secant secant{coefficients - last_coefficients_, state.residual - last_residual_};
    if (secant.step.dot(secant.change) > 0) secants_.push_front(std::move(secant));
    if (secants_.size() > most_secants) secants_.pop_back();
  }
  energy_.report(
      fmt::format("fitting {} coefficients, at F = {:.6g}", coefficients.size(), state.functional));
  last_coefficients_ = coefficients;
  last_residual_ = state.residual;
  return {.functional = state.functional,
          .residual = state.residual,
          .step = [this](const Vector& /*residual*/) { return Step{quasi_newton_step(state_)}; },
          .magnitude = least_decrement(map_, z_.rows(), energy_.has_kinks()) / tolerance};
}

}  // namespace ritzkit::bayes
