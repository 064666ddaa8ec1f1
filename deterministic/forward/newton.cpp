#include <ritzkit/deterministic/forward/builder.hpp>
#include <ritzkit/deterministic/forward/forms.hpp>
#include <ritzkit/deterministic/forward/newton.hpp>

#include <algorithm>
#include <cmath>

namespace ritzkit::forward {
namespace {

/// A step whose energy is below this share of the solution's changes the tenth digit. It is the
/// last, since the next would change the twentieth.
constexpr double last_step_share = 1e-20;

/// Changes of energy below this share may be round-off. They are not judged, and once they stop
/// falling the iteration has converged.
constexpr double round_off_share = 1e-14;

/// Armijo's rule: a step must gain this share of what its slope promises. Near a smooth minimum a
/// whole step gains a half. Less would let it swing to and fro across that of |u′|^1.5.
constexpr double sufficient_gain = 0.25;

/// Far more than a problem with a solution takes, even where its tangent is singular there.
constexpr int most_steps = 200;

/// The first few trials of a line search halve the step, and later ones take a tenth: after a
/// nearly singular tangent it is too long by many decades.
constexpr int halvings = 4, most_trials = 40;

/// With no functional, a step after the first that has to be cut to this share has run into a fold,
/// where the tangent is singular and the solutions end.
constexpr double shortest_share = 1e-8;

}  // namespace

class Newton::Iteration {
 public:
  Iteration(const Newton& method, Workspace& work, Factors& factors, bool is_shared)
      : jacobian_(method.jacobian_),
        merit_(method.merit_),
        layout_(method.layout_),
        smoothing_(method.smoothing_),
        denominators_(method.denominators_),
        work_(work),
        factors_(factors),
        only_(is_shared ? std::optional(0) : std::nullopt),
        minimises_(jacobian_.elimination().sparsity.symmetric()),
        unknowns_(jacobian_.unknowns(work)) {}

  Mask run(Mask active) {
    denominators_.values(work_);
    for (const int slot : denominators_.outputs) was_positive_.push_back(work_.value[slot] > 0);
    Mask converged{};
    Lanes last_energy = HUGE_VAL;
    for (int steps = 0;; ++steps) {
      const Mask regular = linearise();
      if (!any(active) || steps == most_steps) return converged & regular;
      find_step();
      measure();
      const Mask stalled = (energy_ <= round_off_share * scale_) & (energy_ >= last_energy);
      Mask stationary = (energy_ <= last_step_share * scale_) | stalled;
      last_energy = energy_;

      const Mask saddle = minimises_ ? active & stationary & ~regular : Mask{};
      if (any(saddle)) escape(saddle);
      active &= is_finite(scale_) & is_finite(energy_);
      stationary &= active & ~saddle;
      converged |= stationary;
      const double shortest = minimises_ || steps == 0 ? 0 : shortest_share;
      active &= search_line(active, stationary, saddle, shortest) & ~stationary;
    }
  }

 private:
  Mask linearise() {
    const std::span residual = jacobian_.residual(work_);
    residual_.assign(residual.begin(), residual.end());
    jacobian_.assemble(work_, matrix_);
    return factors_.factorise(matrix_, only_);
  }

  [[nodiscard]] Lanes diagonal(std::size_t i) const {
    return absolute(matrix_[jacobian_.elimination().sparsity.diagonal(static_cast<int>(i))]);
  }

  /// Σ |Kᵢᵢ| xᵢ²: an energy in which nothing cancels.
  [[nodiscard]] Lanes squared_norm(std::span<const Lanes> x) const {
    Lanes sum{};
    for (std::size_t i = 0; i < x.size(); ++i)
      sum += where(is_finite(diagonal(i)), diagonal(i) * x[i] * x[i], Lanes{});
    return sum;
  }

  /// The unknowns lose the step. Where the tangent is singular, as that of |u′|⁴ is at 0, the step
  /// is the smoothed residual.
  void find_step() {
    step_ = residual_;
    jacobian_.solve(factors_, step_,
                    minimises_ ? Factors::Inverse::positive : Factors::Inverse::plain, work_.room);
    const Mask singular = ~is_finite(dot(step_, residual_));
    is_newton_ = ~singular;
    if (!any(singular)) return;
    std::vector<Lanes> smooth = residual_;
    smoothing_.solve(smooth, work_.room);
    for (std::size_t i = 0; i < step_.size(); ++i) step_[i] = where(singular, smooth[i], step_[i]);
  }

  /// The energy of the step, and that of the solution as its scale.
  void measure() {
    scale_ = squared_norm(unknowns_);
    if (minimises_) {
      energy_ = absolute(dot(step_, residual_));
      merit_.values(work_);
      scale_ += work_.value[merit_.outputs[0]];
      functional_ = work_.value[merit_.outputs[1]];
      return;
    }
    energy_ = Lanes{};
    for (std::size_t i = 0; i < step_.size(); ++i) energy_ += absolute(step_[i] * residual_[i]);
    // With the step for v, the magnitude of W is like |u| |step|. A lift is a part of that u.
    std::ranges::copy(step_, work_.value.begin() + layout_.test);
    merit_.values(work_);
    const Lanes magnitude = work_.value[merit_.outputs[0]];
    scale_ += where(energy_ > 0, magnitude * (magnitude / energy_), Lanes{});
  }

  void escape(const Mask& saddle) {
    std::vector<Lanes> direction(step_.size());
    jacobian_.solve(factors_, direction, Factors::Inverse::escape, work_.room);
    for (std::size_t i = 0; i < step_.size(); ++i) step_[i] = where(saddle, direction[i], step_[i]);
  }

  /// Beyond a pole, as that of u / (K + u), may lie a solution that means nothing.
  Mask has_crossed_pole() {
    denominators_.values(work_);
    Mask crossed{};
    for (std::size_t k = 0; k < was_positive_.size(); ++k)
      crossed |= was_positive_[k] & (work_.value[denominators_.outputs[k]] <= 0);
    return crossed;
  }

  /// F must fall. With no F, the step that the same factors would take next must be shorter than
  /// this one (Deuflhard's test), which does not depend on how the equations are scaled.
  Mask is_acceptable(const Lanes& length, const Mask& saddle) {
    const Lanes round_off = round_off_share * scale_;
    if (minimises_) {
      merit_.values(work_);
      const Lanes gain = functional_ - work_.value[merit_.outputs[1]];
      const Lanes needed = where(saddle, round_off, sufficient_gain * length * energy_ - round_off);
      return is_finite(gain) & (gain > needed);
    }
    const std::span next = jacobian_.residual(work_);
    const Mask is_lower = dot(next, next) < dot(residual_, residual_);
    jacobian_.solve(factors_, next, Factors::Inverse::plain, work_.room);
    constexpr double contraction = 0.25;  // For a whole step. An exact model would gain all of it.
    const Mask is_shorter = squared_norm(next) <= (1 - contraction * length) * squared_norm(step_);
    return (is_newton_ & is_finite(dot(next, next)) & is_shorter) | (~is_newton_ & is_lower) |
           (energy_ <= round_off);
  }

  /// Moves the `active` lanes, the `trusted` ones by their whole step. Returns those that moved.
  Mask search_line(const Mask& active, const Mask& trusted, const Mask& saddle, double shortest) {
    start_.assign(unknowns_.begin(), unknowns_.end());
    Lanes length = 1;
    Mask open = active & ~trusted;
    for (int trial = 0; trial < most_trials; ++trial) {
      for (std::size_t i = 0; i < step_.size(); ++i)
        unknowns_[i] = where(active, start_[i] - length * step_[i], start_[i]);
      if (any(open)) open &= ~is_acceptable(length, saddle) | has_crossed_pole();
      if (!any(open & (length > shortest))) break;
      length = where(open, (trial < halvings ? 0.5 : 0.1) * length, length);
    }
    return active & ~open;
  }

  const Jacobian& jacobian_;
  const Circuit& merit_;
  const Layout& layout_;
  const Smoothing& smoothing_;
  const Circuit& denominators_;
  Workspace& work_;
  Factors& factors_;
  std::optional<int> only_;
  bool minimises_;
  std::span<Lanes> unknowns_;
  std::vector<Lanes> matrix_, residual_, step_, start_;
  Lanes energy_{}, scale_{}, functional_{};
  std::vector<Mask> was_positive_;  ///< Each denominator, at the start.
  Mask is_newton_{};                ///< Whether the step is Newton's.
};

Newton::Newton(const Jacobian& jacobian, const Discretised& problem, Layout& layout)
    : jacobian_(jacobian),
      layout_(layout),
      smoothing_(problem, layout),
      start_(problem.start),
      parameters_(std::ssize(problem.parameters)) {
  std::vector<Form> forms{magnitude(problem.equation)};
  if (!problem.weak) forms.push_back(problem.equation);
  merit_ = circuit_of(forms, problem, layout);
  denominators_ = circuit_of(least_denominators(problem.equation), problem, layout);
}

void Newton::take_start(Workspace& work) const {
  const Points start =
      start_(Points::NullaryExpr(lane_count, parameters_, [&](Index lane, Index j) {
        return work.value[Layout::theta + j][lane];
      }));
  const std::span unknowns = jacobian_.unknowns(work);
  for (int lane = 0; lane < lane_count; ++lane) {
    if (!start.row(lane).allFinite()) continue;
    for (Index i = 0; i < start.cols(); ++i) unknowns[i].set(lane, start(lane, i));
  }
}

Mask Newton::solve(Workspace& work, Factors& factors, const Mask& wanted, bool is_shared) const {
  smoothing_.extend(work);
  if (start_) take_start(work);
  return Iteration(*this, work, factors, is_shared).run(wanted);
}

}  // namespace ritzkit::forward
