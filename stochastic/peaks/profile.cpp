#include <ritzkit/stochastic/model/structure.hpp>
#include <ritzkit/stochastic/peaks/minima.hpp>
#include <ritzkit/stochastic/peaks/profile.hpp>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

constexpr double product_cost = 4;    ///< Of a product with the Hessian, in values of the energy.
constexpr double matrix_cost = 1500;  ///< The operations that handling a small matrix is worth.

/// The steps −(|H| + damping)⁻¹ g, in units that give H a diagonal of ±1.
class DampedNewton {
 public:
  DampedNewton(Matrix hessian, const Vector& gradient) {
    if (!hessian.allFinite()) hessian.setIdentity();
    const Vector unit = curvature_units(hessian);
    const Spectrum s = spectrum(unit.asDiagonal() * hessian * unit.asDiagonal());
    axes_ = unit.asDiagonal() * s.vectors;
    curvatures_ = s.values.array().abs();
    slopes_ = axes_.transpose() * gradient;
  }

  [[nodiscard]] Vector step(double damping) const {
    return -axes_ * (slopes_ / (curvatures_ + damping)).matrix();
  }
  [[nodiscard]] double decrement() const {
    return (slopes_.square() / (curvatures_ + least_damping)).sum();
  }

  static constexpr double least_damping = 1e-14;  ///< The round-off of a scaled curvature.

 private:
  Matrix axes_;
  Array curvatures_, slopes_;
};

}  // namespace

std::vector<int> Candidates::lowest_first() const {
  std::vector<int> rows;
  for (int i = 0; i < size(); ++i) {
    if (std::isfinite(energy(i))) rows.push_back(i);
  }
  std::ranges::stable_sort(rows, {}, [&](int i) { return energy(i); });
  return rows;
}

void Candidates::append(const Candidates& more) {
  if (more.size() == 0) return;
  u.conservativeResize(size() + more.size(), more.u.cols());
  u.bottomRows(more.size()) = more.u;
  energy.conservativeResize(u.rows());
  energy.tail(more.size()) = more.energy;
}

void Candidates::keep_lower(const Candidates& rivals) {
  for (Index i = 0; i < size(); ++i) {
    if (!(rivals.energy(i) < energy(i))) continue;
    u.row(i) = rivals.u.row(i);
    energy(i) = rivals.energy(i);
  }
}

Block::Block(const Energy& energy, const Points& x, const std::vector<int>& coordinates) {
  const Jet jet = energy.hessian_columns(x, coordinates);
  gradient = jet.gradient(Eigen::seqN(0, x.rows()), coordinates);
  hessians = jet.curvature(Eigen::all, coordinates);
}

Matrix Block::hessian(Index point) const {
  return hessians(Eigen::seqN(point, hessians.cols(), gradient.rows()), Eigen::all);
}

Profile::Profile(const Model& model, const Energy& energy) : model_(model), energy_(energy) {
  if (model.actions() > 0 || model.dimension == 1) return;
  linear_ = linear_parameters(model);
  if (std::ranges::any_of(linear_, [&](int j) { return model.coordinates[j].bounds.any(); }))
    own_.emplace(model, EnergyForm{.free = false});
}

double Profile::point_cost() const {
  const auto k = static_cast<double>(linear_.size());
  return energy_.cost() * (2 + product_cost * k) + (k > 0 ? matrix_cost + k * k * k : 0);
}

double Profile::step_cost() const {
  const double d = energy_.dimension();
  return energy_.cost() * product_cost * d + 2 * point_cost() + d * matrix_cost + 10 * d * d * d;
}

Points Profile::solve_linear(const Points& u, const std::vector<int>& linear) const {
  constexpr double approach = 1e-3;  // What a step past a bound leaves of the distance to it.
  const Points start = own_ ? model_.own(u) : u;
  const Block block(own_ ? *own_ : energy_, start, linear);
  Points x = start;
  for (Index i = 0; i < u.rows(); ++i) {
    const std::optional<Matrix> factor = cholesky(block.hessian(i));
    if (!factor) continue;
    const Vector step = solve_cholesky(*factor, -block.gradient.row(i).matrix().transpose());
    for (Index k = 0; const int j : linear) {
      const Bounds& bounds = model_.coordinates[j].bounds;
      x(i, j) += step(k++);
      if (x(i, j) <= bounds.lower) x(i, j) = std::lerp(bounds.lower, start(i, j), approach);
      if (x(i, j) >= bounds.upper) x(i, j) = std::lerp(bounds.upper, start(i, j), approach);
    }
  }
  Points moved = u;
  for (const int j : linear) moved.col(j) = model_.coordinates[j].bounds.free(Array(x.col(j)));
  return moved;
}

Candidates Profile::operator()(Points u, std::optional<int> held) {
  spent_ += point_cost() * static_cast<double>(u.rows());
  Candidates points{u, energy_(u)};
  std::vector<int> linear = linear_;
  if (held) std::erase(linear, *held);
  if (linear.empty() || u.rows() == 0) return points;

  // A step from a wild value would lose the digits of a small one.
  for (const int j : linear) {
    if (!model_.coordinates[j].bounds.any()) u.col(j) = 0;
  }
  const Index chunk = std::max<Index>(16, (1 << 16) / (u.cols() * std::ssize(linear)));
  for (Index first = 0; first < u.rows(); first += chunk) {
    const Index n = std::min(chunk, u.rows() - first);
    u.middleRows(first, n) = solve_linear(u.middleRows(first, n), linear);
  }
  points.keep_lower({u, energy_(u)});
  return points;
}

Candidates Profile::with_scales(Points u) {
  Candidates points = (*this)(std::move(u));
  bool moved = false;
  for (int j = 0; j < points.u.cols(); ++j) {
    if (!model_.coordinates[j].is_scale) continue;
    moved = true;
    for (const double step : {12.0, -12.0, 6.0, -6.0, 3.0, -3.0, 1.5, -1.5, 0.7, -0.7, 0.3, -0.3}) {
      Points trial = points.u;
      trial.col(j) += step;
      points.keep_lower({trial, energy_(trial)});
      spent_ += energy_.cost() * static_cast<double>(points.size());
    }
  }
  return moved ? (*this)(points.u) : points;
}

/// One step for each active point. Returns those that have further to go.
std::vector<int> Profile::step(Candidates& points, Array& damping, const std::vector<int>& active) {
  constexpr double arrived = 1e-4;  // In the decrement: a hundredth of the peak's width.
  constexpr double most_damping = 1e8;
  constexpr int tries = 4;
  const Block block(energy_, points.u(active, Eigen::all), all_but({}, energy_.dimension()));
  spent_ += (step_cost() - point_cost()) * static_cast<double>(active.size());

  std::map<int, DampedNewton> newton;
  std::vector<int> going;
  for (Index k = 0; const int i : active) {
    DampedNewton here(block.hessian(k), block.gradient.row(k).transpose());
    ++k;
    if (!(here.decrement() > arrived) || damping(i) > most_damping) continue;
    newton.emplace(i, std::move(here));
    going.push_back(i);
  }
  std::vector<int> waiting = going;
  for (int attempt = 0; attempt < tries && !waiting.empty(); ++attempt) {
    Points u = points.u(waiting, Eigen::all);
    for (Index k = 0; const int i : waiting)
      u.row(k++) += within_reach(model_, newton.at(i).step(damping(i))).transpose().array();
    const Candidates trial = (*this)(std::move(u));
    std::vector<int> refused;
    for (Index k = 0; const int i : waiting) {
      if (trial.energy(k) < points.energy(i)) {
        points.u.row(i) = trial.u.row(k);
        points.energy(i) = trial.energy(k);
        damping(i) = std::max(damping(i) / 20, DampedNewton::least_damping);
      } else {
        damping(i) *= 8;
        refused.push_back(i);
      }
      ++k;
    }
    waiting = std::move(refused);
  }
  return going;
}

Candidates Profile::descend(Candidates points) {
  constexpr int most_steps = 100, first_cut = 20, between_cuts = 10;
  constexpr double first_damping = 1e-3;  // Marquardt's choice: nearly Newton's step.
  Array damping = Array::Constant(points.size(), first_damping);
  std::vector<int> active = points.lowest_first();
  for (int done = 0; done < most_steps && !active.empty(); ++done) {
    if (done >= first_cut && done % between_cuts == 0) {
      std::ranges::stable_sort(active, {}, [&](int i) { return points.energy(i); });
      active.resize((active.size() + 1) / 2);
    }
    active = step(points, damping, active);
  }
  return points;
}

}  // namespace ritzkit::bayes
