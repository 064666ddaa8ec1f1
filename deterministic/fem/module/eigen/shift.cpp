#include <ritzkit/deterministic/fem/module/eigen/operators.hpp>
#include <ritzkit/deterministic/fem/module/eigen/shift.hpp>
#include <ritzkit/deterministic/problem/samples.hpp>

namespace ritzkit::dirichlet::fem {
namespace {

/// Each raise is this many times the last. So many in a row span eighteen decades.
constexpr double raise_factor = 4;
constexpr int most_raises = 30;

/// The ideal λ₁ + σ is the first share of the spread of the eigenvalues. If they lie close together
/// it is the second share of λ₁, which a finer mesh seldom lowers it by.
constexpr double spread_share = 0.1, lowest_share = 0.03;

/// Within these multiples of the ideal, λ₁ + σ costs neither digits nor many iterations.
constexpr double least_multiple = 1e-3, most_multiple = 30;

/// So small a share of the size of the eigenvalues may be round-off.
constexpr double lost_share = 1e-9;

double least_ratio(const PosedProblem& problem) {
  if (needs_assembly(problem) || problem.reaction.is(0)) return 0;
  const Points points = dirichlet::Samples(problem).interior;
  const Array density = evaluate(problem.eigenproblem->density, problem.domain, points);
  const Array ratios = evaluate(problem.reaction, problem.domain, points) / density;
  return (density > 0).all() && ratios.allFinite() ? ratios.minCoeff() : 0;
}

/// About the eigenvalue of a half wave across the domain.
double half_wave(const ModeConventions& conventions) {
  constexpr double in_sizes_of_zero = 1000;
  const double size = conventions.sizes(Vector::Zero(1))(0);
  return size > 0 ? in_sizes_of_zero * size : 1;
}

}  // namespace

Shift::Shift(const PosedProblem& problem, const ModeConventions& conventions)
    : floor_(least_ratio(problem)), value_(-floor_), step_(half_wave(conventions)) {
  if (std::ranges::all_of(problem.conditions, &Condition::natural)) value_ += step_;
}

void Shift::raise() {
  if (++raises_ > most_raises) {
    throw SolveError(
        "the quotient has no least value: its numerator is negative for a function whose "
        "denominator is not positive. Check the signs of its terms.");
  }
  value_ += step_;
  step_ *= raise_factor;
}

Shift Shift::for_factors(const Vector& eigenvalues) const {
  constexpr double least_share = 1e-6;  // Of the present λ₁ + σ. So many digits may cancel.
  Shift close = *this;
  close.needs_factors_ = true;
  if (eigenvalues.size() == 0) return close;
  const double lowest = eigenvalues(0);
  close.step_ =
      std::max(spread_share * (eigenvalues.maxCoeff() - lowest), least_share * (lowest + value_));
  close.value_ = std::min(value_, close.step_ - lowest);
  return close;
}

bool Shift::adjust(const Vector& eigenvalues) {
  raises_ = 0;
  if (eigenvalues.size() == 0 || needs_factors_) return false;
  const double lowest = eigenvalues(0), margin = lowest + value_;
  if (margin <= lost_share * step_) {  // K + σM is singular, and λ₁ hides all the others.
    value_ += step_;
    return true;
  }
  const double ideal =
      std::max(spread_share * (eigenvalues.maxCoeff() - lowest),
               lowest_share * std::min(std::abs(lowest), std::abs(lowest - floor_)));
  if (ideal <= lost_share * margin) return false;  // Every eigenvalue of the block is 0.
  step_ = ideal;
  if (margin >= least_multiple * ideal && margin <= most_multiple * ideal) return false;
  // Multigrid takes a negative reaction by its size, so a shift that made one would not help.
  const double better = std::max(ideal - lowest, -std::max(floor_, 0.0));
  return std::exchange(value_, better) != better;
}

}  // namespace ritzkit::dirichlet::fem
