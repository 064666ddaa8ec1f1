#include <ritzkit/common/variational/solve.hpp>
#include <ritzkit/deterministic/checks/checks.hpp>
#include <ritzkit/deterministic/fem/module/integrals/data.hpp>
#include <ritzkit/deterministic/fem/module/solver/system.hpp>

#include <limits>
#include <random>

namespace ritzkit::dirichlet::fem {
namespace {

constexpr int most_iterations = 2000;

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
      preconditioner_(aim == Aim::estimate && !meshed.stretched() ? smoother(stiffness_)
                                                                  : multigrid(meshed, stiffness_)),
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
                return conjugate_gradients(-gradient / 2, aim_ == Aim::estimate ? 1e-3 : 0, start);
              },
          .magnitude = std::abs(energy) + 2 * std::abs(work)};
}

double FemSystem::round_off(const Vector& coefficients) const {
  constexpr double epsilon = std::numeric_limits<double>::epsilon();
  const Index owned = space()->owned;
  const auto inverse = preconditioner_->inverse_bound.head(owned).array();
  const double energy =
      (inverse > 0).select(coefficients.head(owned).array().square() / inverse, 0).sum();
  return epsilon * epsilon * space()->ranks.sum(energy);
}

Step FemSystem::conjugate_gradients(Vector r, double fraction, const Vector& start) const {
  const Index n = r.size();
  Vector x = zero_vector(n), p = zero_vector(n), z = zero_vector(n), q = r;
  double error = 0, enough = 0;  // rᵀz is about the energy of the error.
  for (int iteration = 0;; ++iteration) {
    if (stop_.stop_requested()) throw Cancelled();
    preconditioner_->cycle(q, z);
    const double last_error = std::exchange(error, dot(r, z));
    if (iteration == 0) enough = fraction * error;
    if (iteration == 2) enough = std::max(enough, 100 * round_off(q = start + x));
    if (!(error > enough) || iteration == most_iterations) {
      return {std::move(x), iteration, std::abs(error) <= enough};
    }

    const double beta = iteration == 0 ? 0 : error / last_error;
    for_segments(n, [&](Index i, Index count) {
      p.segment(i, count) = z.segment(i, count) + beta * p.segment(i, count);
      q.segment(i, count).setZero();
    });
    stiffness_->add(1, p, q, Signs::kept);
    const double curvature = dot(p, q);
    if (!(curvature > 0)) {
      if (stiffness_->has_negative_terms()) refuse_indefinite(problem_);
      return {std::move(x), iteration, false};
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

/// Conjugate gradients cannot converge on a random load without meeting every direction of negative
/// curvature. The problem's own load might miss one by symmetry, and end at a saddle.
void FemSystem::require_minimum() const {
  std::minstd_rand random;
  Vector noise(space()->size());
  for (double& entry : noise) entry = std::generate_canonical<double, 30>(random) - 0.3;
  space()->close(noise);
  std::ignore = conjugate_gradients(noise, 1e-12, zero_vector(noise.size()));
}

}  // namespace ritzkit::dirichlet::fem
