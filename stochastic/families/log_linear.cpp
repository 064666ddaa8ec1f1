#include <ritzkit/common/core/error.hpp>
#include <ritzkit/stochastic/density/normal.hpp>
#include <ritzkit/stochastic/families/log_linear.hpp>

#include <algorithm>
#include <utility>

namespace ritzkit::bayes {

double divergence_of_masses(const Array& log_q, const Array& log_p) {
  constexpr double small = 1e-3;  // There the series and the direct form both have ten digits.
  const Array r = log_q - log_p, q = exp_or_zero(log_q);
  // Σ q r = Σ q r − q + p, and for small r the term is q (r²/2 − r³/6 + r⁴/24).
  const Array direct = q * (r - 1) + exp_or_zero(log_p);
  return (r.abs() < small).select(q * r.square() * (0.5 - r / 6 + r.square() / 24), direct).sum();
}

LogLinearSystem::LogLinearSystem(Array base, const Array& log_mass)
    : base_(std::move(base)),
      log_evidence_(log_sum_exp(log_mass)),
      log_p_(log_mass - log_evidence_) {}

double LogLinearSystem::log_normaliser(const Vector& coefficients) const {
  return log_sum_exp(base_ + expand(coefficients));
}

Array LogLinearSystem::log_q(const Vector& coefficients) const {
  const Array unnormalised = base_ + expand(coefficients);
  return unnormalised - log_sum_exp(unnormalised);
}

double LogLinearSystem::functional(const Vector& coefficients) const {
  return divergence_of_masses(log_q(coefficients), log_p_) - log_evidence_;
}

Vector LogLinearSystem::best_of(const std::vector<Vector>& candidates) const {
  const Vector* best = &candidates.front();
  double least = std::numeric_limits<double>::infinity();
  for (const Vector& candidate : candidates) {
    const double gap = divergence_of_masses(log_q(candidate), log_p_);
    if (!(gap < least)) continue;
    least = gap;
    best = &candidate;
  }
  return *best;
}

struct LogLinearSystem::State {
  Vector coefficients;
  double gap = 0;
  Array log_q, q;
  Array weights;  ///< q (1 + r), which give the second derivative.
};

Linearisation LogLinearSystem::linearise(const Vector& coefficients) const {
  constexpr double near_the_bottom = 1e-4;
  const auto s = std::make_shared<State>(State{coefficients, 0, log_q(coefficients)});
  s->gap = divergence_of_masses(s->log_q, log_p_);
  s->q = exp_or_zero(s->log_q);
  const Array pull = s->q * (s->log_q - log_p_ - s->gap);
  s->weights = s->q + pull;
  return {.functional = s->gap - log_evidence_,
          .residual = project(pull),
          .step = [=, this](const Vector& residual) { return Step{damped_step(*s, residual)}; },
          // F cannot fall by more than the gap, so a saddle near the bottom is of no account.
          .negative_curvature =
              [=, this] {
                return s->gap < near_the_bottom ? std::nullopt
                                                : negative_direction(s->q, s->weights);
              },
          .magnitude = 1};
}

Vector LogLinearSystem::damped_step(const State& s, const Vector& residual) const {
  // Solved when the fall still to come is below what the gap or F could show.
  constexpr double digits_of_gap = 1e-5, round_off = 2e-16;
  const double enough = digits_of_gap * s.gap + round_off * (1 + std::abs(log_evidence_));
  Vector direction = Vector::Zero(residual.size());
  if (s.gap < enough) return direction;

  // Newton's model gives a point with no mass no cost, so a step may raise ln q there until it has
  // all. The damping charges each point 1/h² for the square of its rise, where h is how far its
  // ln q lies below the height at which its mass would show in the gap.
  const auto points = static_cast<double>(s.q.size());
  const Array barrier = s.gap / points / (1 + (std::log(s.gap / points) - s.log_q).max(0).square());
  constexpr double least_damping = 1e-10, most_damping = 1e10;  // Newton's step, and none.
  damping_ = std::max(damping_ / 5, least_damping);
  for (bool tried_newton = damping_ == least_damping; damping_ < most_damping; damping_ *= 10) {
    std::optional<Vector> solution = solve_weighted(s.q, s.weights + damping_ * barrier, -residual);
    if (!solution) solution = solve_weighted(s.q, s.weights.max(0) + damping_ * barrier, -residual);
    if (!solution) continue;
    const double decrement = -residual.dot(*solution);
    if (decrement < enough) {
      if (std::exchange(tried_newton, true)) return Vector::Zero(residual.size());
      // Damping alone makes any step short: only the longer steps can show that no fall is left.
      damping_ = least_damping / 10;
      continue;
    }
    direction = *solution;
    if (divergence_of_masses(log_q(s.coefficients + direction), log_p_) < s.gap - decrement / 10)
      return direction;
  }
  throw SolveError("no step lowers F, though its derivative is not zero. Try a smaller basis.");
}

}  // namespace ritzkit::bayes
