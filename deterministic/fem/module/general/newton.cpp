#include <ritzkit/common/variational/solve.hpp>
#include <ritzkit/deterministic/fem/module/general/newton.hpp>
#include <ritzkit/deterministic/fem/module/integrals/data.hpp>
#include <ritzkit/deterministic/fem/module/solver/condition.hpp>

#include <ranges>

namespace ritzkit::dirichlet::fem {
namespace {

/// The share of the residual that a linear solve leaves. A rough one serves far from the minimum.
/// The fine one is a little below the square root of the tolerance of `solve`.
constexpr double rough_fraction = 1e-2, fine_fraction = 1e-12;

/// A step that lowers F by less than the first share of its magnitude leaves about five digits of
/// the tangent as they were. That serves again if the decrement has fallen by the second share,
/// as it does unless F is degenerate.
constexpr double slight_change = 1e-10, expected_fall = 1e-3;

/// An estimate is done when the fall in F still to come is this share of what it was.
constexpr double estimate_share = 1e-3;

/// Newton's model of F is useless if F rises by this many times the fall that it promised.
constexpr double gross_rise = 100;

/// A change in F below this share of its magnitude is too near round-off to choose a step by.
constexpr double telling_change = 1e-9;

/// F has run away if its terms are this large. Their squares, which a step needs, soon overflow.
constexpr double runaway_magnitude = 1e100;

/// A search along a line scales the step by this factor, so many times at most: 10¹⁸ either way.
constexpr double search_factor = 4;
constexpr int most_scalings = 30;

}  // namespace

AssembledSystem::AssembledSystem(const MeshedProblem& meshed, int degree, Aim aim,
                                 std::stop_token stop)
    : meshed_(meshed),
      functional_(meshed.problem, meshed.regions, trial_space(meshed.problem, meshed.grid, degree),
                  meshed.regions.points_for(degree)),
      aim_(aim),
      stop_(std::move(stop)),
      constant_tangent_(is_quadratic(functional_.functional())) {}

/// The line search ends at the point that is linearised next, so the last one is kept.
std::shared_ptr<const AssembledSystem::Iterate> AssembledSystem::iterate_at(
    Vector coefficients) const {
  if (stop_.stop_requested()) throw Cancelled();
  space()->distribute(coefficients);
  if (space()->ranks.any(!last_ || last_->u != coefficients)) {
    Evaluation evaluation = functional_(coefficients);
    last_ = std::make_shared<Iterate>(Iterate{std::move(coefficients), std::move(evaluation)});
  }
  return last_;
}

double AssembledSystem::functional(const Vector& coefficients) const {
  return iterate_at(coefficients)->functional();
}

Linearisation AssembledSystem::linearise(const Vector& coefficients) const {
  const std::shared_ptr<const Iterate> here = iterate_at(coefficients);
  Linearisation found{
      .functional = here->functional(),
      .residual = functional_.gradient(here->evaluation.outer.gradient, here->u),
      .step = [this, here](const Vector& residual) { return newton_step(*here, residual); },
      .magnitude = here->evaluation.magnitude};
  if (found.magnitude > runaway_magnitude) found.functional = -HUGE_VAL;
  found.negative_curvature = [this, here] { return negative_curvature(*here); };
  return found;
}

bool AssembledSystem::admits(const Vector& coefficients) const {
  const Linearisation found = linearise(coefficients);
  return std::isfinite(found.functional) && std::isfinite(dot(found.residual, found.residual));
}

std::optional<double> AssembledSystem::condition() const {
  if (!tangent_) return std::nullopt;
  return condition_number(
      *space(), [&](Vector& x, Vector& y) { tangent_->hessian().multiply(x, y); },
      [&](Vector& r, Vector& z) { tangent_->precondition(r, z); });
}

void AssembledSystem::update_tangent(const Iterate& here) const {
  if (tangent_ && constant_tangent_) return;
  const bool needed_factors = tangent_ && tangent_->factorised();
  tangent_.emplace(meshed_, functional_, here.u, here.evaluation);
  if (needed_factors) tangent_->factorise();
}

Step AssembledSystem::newton_step(const Iterate& here, const Vector& residual) const {
  const double magnitude = here.evaluation.magnitude;
  // The last tangent tells whether another is worth assembling. `solve` ends on so small a step.
  double decrement = magnitude;
  bool still_serves = false;
  if (tangent_ && tangent_->convex()) {
    Krylov rough = tangent_->solve(-residual, rough_fraction, stop_);
    decrement = -dot(residual, rough.solution);
    if (decrement > 0 && estimate_is_done(decrement)) return {zero_vector(residual.size())};
    if (decrement > 0 && decrement <= SolverOptions{}.tolerance * magnitude) {
      return {std::move(rough.solution), rough.iterations};
    }
    still_serves = decrement > 0 && decrement <= expected_fall * last_decrement_ &&
                   last_decrement_ <= slight_change * magnitude;
  } else if (tangent_) {
    decrement = last_decrement_;
  }
  const bool first = !tangent_;
  if (!still_serves) update_tangent(here);
  if (first && !tangent_->factorised()) {  // One cycle tells how good the start is.
    Vector load = residual, correction = zero_vector(residual.size());
    tangent_->precondition(load, correction);
    decrement = std::min(decrement, dot(residual, correction));
  }

  // Newton's method squares the relative error, so the linear solve need do no better.
  double fraction = rough_fraction;
  if (aim_ == Aim::round_off && magnitude > 0) {
    const double error = std::sqrt(std::max(decrement, 0.0) / magnitude);
    const double needed = error > 0 ? fine_fraction / error : rough_fraction;
    fraction = std::min(std::max(constant_tangent_ ? 0 : error, needed), rough_fraction);
  }
  Krylov newton = tangent_->solve(-residual, fraction, stop_);
  const int iterations = newton.iterations;
  Step step{safeguarded(here, residual, std::move(newton)), iterations};
  last_decrement_ = -dot(residual, step.direction);
  if (!first_decrement_) first_decrement_ = last_decrement_;
  if (estimate_is_done(last_decrement_)) clear(step.direction);
  return step;
}

bool AssembledSystem::estimate_is_done(double decrement) const {
  return aim_ == Aim::estimate && decrement < estimate_share * first_decrement_.value_or(0);
}

/// Where the tangent is degenerate or not positive, Newton's step has neither the direction nor the
/// length. It then competes with the direction of negative curvature, and with steepest descent in
/// the Laplacian's norm, each at its best length.
Vector AssembledSystem::safeguarded(const Iterate& here, const Vector& residual,
                                    Krylov newton) const {
  if (largest(residual) == 0) return std::move(newton.solution);
  const double telling = telling_change * here.evaluation.magnitude;
  const double promised = -dot(residual, newton.solution);
  if (promised > 0 && !newton.negative) {
    const double rise = functional(here.u + newton.solution) - here.functional();
    if (rise <= gross_rise * promised + telling) return std::move(newton.solution);
  }

  std::vector<Vector> directions;
  if (promised > 0) directions.push_back(std::move(newton.solution));
  if (newton.negative) directions.push_back(std::move(*newton.negative));
  directions.push_back(inverse_laplacian(-residual, rough_fraction));
  Descent best{directions[0], here.functional() - telling};
  for (const Vector& direction : directions) {
    Descent descent = lowest_along(here, direction);
    if (descent.functional < best.functional) best = std::move(descent);
  }
  return std::move(best.step);
}

/// To within the search's factor, and only as far as F keeps falling.
AssembledSystem::Descent AssembledSystem::lowest_along(const Iterate& here,
                                                       const Vector& direction) const {
  const auto at = [&](double length) {
    const double value = functional(here.u + length * direction);
    return std::isfinite(value) ? value : HUGE_VAL;
  };
  double length = 1, lowest = at(length);
  const bool longer = lowest <= here.functional() && at(search_factor) <= lowest;
  const double factor = longer ? search_factor : 1 / search_factor;
  for (int scaling = 0; scaling < most_scalings; ++scaling) {
    const double next = at(length * factor);
    if (next > lowest && lowest < here.functional()) break;
    length *= factor;
    lowest = next;
  }
  return {length * direction, lowest};
}

/// A smooth load comes before the random one, for the direction that it finds has no needless
/// zeros.
std::optional<Vector> AssembledSystem::negative_curvature(const Iterate& here) const {
  if (aim_ == Aim::estimate || tangent_->convex()) return std::nullopt;
  for (const Vector& load : {unit_load(), random_load(*space())}) {
    const std::optional<Vector> found = tangent_->solve(load, random_load_fraction, stop_).negative;
    if (found) return *found * (std::max(1.0, largest(here.u)) / largest(*found));
  }
  return std::nullopt;
}

Vector AssembledSystem::first_guess() const {
  Vector lift = zero_vector(space()->size());
  interpolate_boundary(meshed_.problem, *space(), lift);
  if (functional_.has_gradient() && largest(lift) > 0) {
    std::vector<Formula> slopes{0};
    for (const std::string& name : functional_.jet() | std::views::drop(1)) {
      slopes.push_back(Formula::variable(name));
    }
    lift -= inverse_laplacian(load_of(slopes, lift), fine_fraction);
  }
  if (admits(lift)) return lift;

  Vector bump = inverse_laplacian(unit_load(), fine_fraction);
  if (largest(bump) == 0) return lift;
  bump *= std::max(1.0, largest(lift)) / largest(bump);
  for (const double height : {1.0, -1.0, 0.1, -0.1, 10.0, -10.0}) {
    if (admits(lift + height * bump)) return lift + height * bump;
  }
  return lift;
}

Vector AssembledSystem::inverse_laplacian(const Vector& load, double fraction) const {
  if (!laplacian_) laplacian_.emplace(meshed_, functional_);
  return laplacian_->solve(load, fraction, stop_).solution;
}

Vector AssembledSystem::load_of(const std::vector<Formula>& density, const Vector& u) const {
  Vector load = zero_vector(space()->size());
  functional_.assembler().add_vector(functional_.groups()[0].support, density, u, load);
  space()->close(load);
  return load;
}

Vector AssembledSystem::unit_load() const {
  std::vector<Formula> density(functional_.jet().size());
  density[0] = 1;
  return load_of(density, zero_vector(space()->size()));
}

}  // namespace ritzkit::dirichlet::fem
