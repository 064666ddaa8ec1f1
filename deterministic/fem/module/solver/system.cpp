#include <ritzkit/common/variational/solve.hpp>
#include <ritzkit/deterministic/checks/checks.hpp>
#include <ritzkit/deterministic/fem/module/integrals/data.hpp>
#include <ritzkit/deterministic/fem/module/solver/system.hpp>

#include <limits>
#include <random>

namespace ritzkit::dirichlet::fem {
namespace {

/// Multigrid that works takes a few tens of iterations. Past the first number it is given help, and
/// past the second, if there is no more help, the solve has failed.
constexpr int patience = 300, most_iterations = 5000;

/// An estimate needs its error's energy to this fraction.
constexpr double estimate_tolerance = 1e-3;

/// The energy of an error of ten roundings in each node, against that of one.
constexpr double roundings_squared = 100;

/// No nodal error exceeds this share of the largest value. Energy alone would not do: where k or a
/// transfer is huge, one rounding has more of it than a gross error elsewhere.
constexpr double nodal_tolerance = 1e-12;

[[noreturn]] void refuse_indefinite(const PosedProblem& problem) {
  const bool by_reaction = !(problem.reaction.constant().value_or(-1) >= 0);
  throw InputError(by_reaction && problem.reaction.location().source ? problem.reaction.location()
                                                                     : problem.location,
                   no_minimum);
}

}  // namespace

FemSystem::FemSystem(const MeshedProblem& meshed, int degree, Aim aim, std::stop_token stop)
    : problem_(meshed.problem),
      aim_(aim),
      stop_(std::move(stop)),
      stiffness_(std::make_shared<Stiffness>(problem_, meshed.regions,
                                             trial_space(problem_, meshed.grid, degree))),
      preconditioner_(std::make_unique<Preconditioner>(meshed, stiffness_, aim == Aim::estimate)),
      load_(load(problem_, meshed.regions, *space())) {
  space()->sum_over_ranks(load_);
  if (aim == Aim::round_off && stiffness_->has_negative_terms()) require_minimum();
}

double FemSystem::functional(const Vector& coefficients) const {
  return linearise(coefficients).functional;
}

Linearisation FemSystem::linearise(const Vector& coefficients) const {
  const Space& nodes = *space();
  Vector values = coefficients, residual = zero_vector(nodes.size());
  nodes.distribute(values);
  stiffness_->add_all_rows(2, values, residual, Signs::kept);
  const double energy = nodes.ranks.sum(values.dot(residual)) / 2, work = dot(load_, values);
  residual.head(nodes.owned) -= 2 * load_.head(nodes.owned);
  nodes.close(residual);
  return {.functional = energy - 2 * work,
          .residual = std::move(residual),
          .step =
              [this, start = std::move(values)](const Vector& gradient) {
                return solve_for(-gradient / 2, aim_ == Aim::estimate ? estimate_tolerance : 0,
                                 start);
              },
          .magnitude = std::abs(energy) + 2 * std::abs(work)};
}

double FemSystem::round_off(const Vector& coefficients) const {
  constexpr double epsilon = std::numeric_limits<double>::epsilon();
  const Index owned = space()->owned;
  const auto inverse = preconditioner_->inverse_bound().head(owned).array();
  const double energy =
      (inverse > 0).select(coefficients.head(owned).array().square() / inverse, 0).sum();
  return epsilon * epsilon * space()->ranks.sum(energy);
}

Step FemSystem::solve_for(Vector r, double fraction, const Vector& start) const {
  Iterate iterate{start, zero_vector(r.size()), std::move(r)};
  int most = patience;
  while (true) {
    const Outcome outcome = conjugate_gradients(iterate, fraction, most);
    if (outcome == Outcome::broke_down && preconditioner_->damp()) continue;
    if (outcome != Outcome::converged && preconditioner_->solve_more_directly()) continue;
    if (outcome == Outcome::slow && std::exchange(most, most_iterations) == patience) continue;
    return {std::move(iterate.x), iterate.iterations, outcome == Outcome::converged};
  }
}

FemSystem::Outcome FemSystem::conjugate_gradients(Iterate& iterate, double fraction,
                                                  int most) const {
  Vector &x = iterate.x, &r = iterate.residual;
  const Index n = r.size();
  Vector p = zero_vector(n), z = zero_vector(n), q = r;
  double error = 0, enough = 0, noise = 0;  // rᵀz is about the energy of the error.
  for (int iteration = 0;; ++iteration, ++iterate.iterations) {
    if (stop_.stop_requested()) throw Cancelled();
    preconditioner_->apply(q, z);
    const double last_error = std::exchange(error, dot(r, z));
    if (iteration == 0) enough = fraction * error;
    // After two steps the solution has its size, and so has its round-off.
    if (iteration == 2 || error <= 0) noise = roundings_squared * round_off(q = iterate.start + x);
    if (!std::isfinite(error)) return Outcome::broke_down;
    if (error > 0 && error <= enough) return Outcome::converged;
    if (std::abs(error) <= noise && settled(iterate, z)) return Outcome::converged;
    if (error <= 0) return Outcome::broke_down;
    if (iteration == most) return Outcome::slow;

    const double beta = iteration == 0 ? 0 : error / last_error;
    for_segments(n, [&](Index i, Index count) {
      p.segment(i, count) = z.segment(i, count) + beta * p.segment(i, count);
      q.segment(i, count).setZero();
    });
    stiffness_->add(1, p, q, Signs::kept);
    const double curvature = dot(p, q);
    if (!(curvature > 0)) {
      if (stiffness_->has_negative_terms()) refuse_indefinite(problem_);
      return Outcome::broke_down;
    }
    const double alpha = error / curvature;
    for_segments(n, [&](Index i, Index count) {
      x.segment(i, count) += alpha * p.segment(i, count);
      r.segment(i, count) -= alpha * q.segment(i, count);
      q.segment(i, count) = r.segment(i, count);
      z.segment(i, count).setZero();
    });
  }
}

/// Jacobi's step D⁻¹r is asked too, for it shows a rough error that a faulty z would hide.
bool FemSystem::settled(const Iterate& iterate, const Vector& z) const {
  const auto largest = [&](const auto& values) {
    return space()->ranks.max(values.template lpNorm<Eigen::Infinity>());
  };
  const double size = std::max(largest(iterate.start), largest(iterate.x));
  const auto jacobi = preconditioner_->inverse_bound().cwiseProduct(iterate.residual);
  return largest(z) <= nodal_tolerance * size && largest(jacobi) <= nodal_tolerance * size;
}

/// Conjugate gradients cannot converge on a random load without meeting every direction of negative
/// curvature. The problem's own load might miss one by symmetry, and end at a saddle.
void FemSystem::require_minimum() const {
  std::minstd_rand random;
  Vector noise(space()->size());
  for (double& entry : noise) entry = std::generate_canonical<double, 30>(random) - 0.3;
  space()->close(noise);
  std::ignore = solve_for(noise, 1e-12, zero_vector(noise.size()));
}

}  // namespace ritzkit::dirichlet::fem
