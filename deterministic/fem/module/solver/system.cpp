#include <ritzkit/common/variational/solve.hpp>
#include <ritzkit/deterministic/checks/checks.hpp>
#include <ritzkit/deterministic/fem/module/integrals/data.hpp>
#include <ritzkit/deterministic/fem/module/solver/condition.hpp>
#include <ritzkit/deterministic/fem/module/solver/system.hpp>
#include <ritzkit/deterministic/fem/module/space/side_by_side.hpp>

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

/// A cycle of multigrid that cuts the energy of the error to this share or less works so well that
/// the next will gain about as much without a step of conjugate gradients.
constexpr double steady_gain = 0.05;

/// A start whose error has more than this share of its energy says nothing of the solution's.
constexpr double good_start_share = 1e-2;

[[noreturn]] void refuse_indefinite(const PosedProblem& problem) {
  const bool by_reaction = !(problem.reaction.constant().value_or(-1) >= 0);
  throw InputError(by_reaction && problem.reaction.location().source ? problem.reaction.location()
                                                                     : problem.location,
                   no_minimum);
}

/// The value of an expression in vectors.
Vector on_all_threads(const auto& expression) {
  Vector values(expression.size());
  for_segments(values.size(), [&](Index begin, Index n) {
    values.segment(begin, n) = expression.segment(begin, n);
  });
  return values;
}

/// ε² Σ Dᵢ vᵢ², for a diagonal D that bounds the stiffness matrix.
double energy_of_rounding(const NodalSpace& space, const Vector& inverse_bound,
                          const auto& values) {
  constexpr double epsilon = std::numeric_limits<double>::epsilon();
  const double energy = sum_segments(space.owned, [&](Index begin, Index n) {
    const auto inverse = inverse_bound.segment(begin, n).array();
    return (inverse > 0).select(values.segment(begin, n).array().square() / inverse, 0).sum();
  });
  return epsilon * epsilon * space.ranks.sum(energy);
}

/// K, or with fluxes alone a definite matrix that is near it on the functions of mean zero. Those
/// have at least about ∫ kφ² / diameter² of energy, so the reaction that is added changes little.
std::shared_ptr<const Stiffness> definite(const MeshedProblem& meshed,
                                          const std::shared_ptr<const Stiffness>& stiffness) {
  constexpr double small_share = 1e-3;  // Far above the round-off in K on any mesh.
  if (!meshed.problem.floating) return stiffness;
  Form form = stiffness->form();
  const double length = diameter(meshed.problem.domain);
  form.reaction = {small_share / (length * length) * form.conductivity.formula};
  return std::make_shared<Stiffness>(form, meshed.regions, stiffness->space());
}

/// Whether multigrid ends in the linear elements for K itself, and it pays to make those levels
/// while the nodes of the degree are numbered, which takes one thread.
bool gains_by_linear_levels(const MeshedProblem& meshed, int degree) {
  constexpr int few_cells = 200;  // They are done before a second thread has woken.
  return degree > 1 && !meshed.stretched() && !meshed.problem.floating &&
         meshed.grid.ranks().count == 1 && meshed.grid.cells()->size() > few_cells;
}

}  // namespace

FemSystem::FemSystem(const MeshedProblem& meshed, int degree, Aim aim, std::stop_token stop,
                     Leeway leeway)
    : problem_(meshed.problem), aim_(aim), leeway_(leeway), stop_(std::move(stop)) {
  const auto make_stiffness = [&] {
    stiffness_ = std::make_shared<Stiffness>(problem_, meshed.regions,
                                             trial_space(problem_, meshed.grid, degree));
  };
  LinearLevels linear;
  if (aim == Aim::round_off && gains_by_linear_levels(meshed, degree)) {
    linear.space = trial_space(problem_, meshed.grid, 1);  // deal.II numbers one space at a time.
    side_by_side(make_stiffness, [&] {
      linear.levels =
          multigrid(meshed, std::make_shared<Stiffness>(problem_, meshed.regions, linear.space));
    });
  } else {
    make_stiffness();
  }
  preconditioner_ = std::make_unique<Preconditioner>(meshed, definite(meshed, stiffness_),
                                                     aim == Aim::estimate, std::move(linear));
  load_ = load(problem_, meshed.regions, *space());
  space()->sum_over_ranks(load_);
  if (problem_.floating) {
    mean_zero_.emplace(meshed.regions, space());
    mean_zero_->balance(load_);  // The data balance, but their quadrature need not.
  }
  if (aim == Aim::round_off && stiffness_->has_negative_terms()) {  // F may have no minimum.
    std::ignore = solve_for(random_load(*space()), random_load_fraction * random_load_fraction,
                            {zero_vector(space()->size())});
  }
}

double FemSystem::functional(const Vector& coefficients) const {
  return linearise(coefficients).functional;
}

Linearisation FemSystem::linearise(const Vector& coefficients) const {
  const NodalSpace& nodes = *space();
  Vector values, residual = zero_vector(nodes.size());
  copy(coefficients, values);
  nodes.distribute(values);
  stiffness_->add_all_rows(2, values, residual, Signs::kept);
  // Each rank has the rows of its own cells, at the nodes of other ranks too.
  const double energy = nodes.ranks.sum(sum_segments(nodes.size(), [&](Index begin, Index n) {
    return values.segment(begin, n).dot(residual.segment(begin, n)) / 2;
  }));
  const double work = dot(load_, values);
  for_segments(nodes.owned, [&](Index begin, Index n) {
    residual.segment(begin, n) -= 2 * load_.segment(begin, n);
  });
  nodes.close(residual);
  return {.functional = energy - 2 * work,
          .residual = std::move(residual),
          .step =
              [this, start = Start{std::move(values), energy}](const Vector& gradient) {
                return solve_for(on_all_threads(-gradient / 2),
                                 aim_ == Aim::estimate ? estimate_tolerance : 0, start);
              },
          .magnitude = std::abs(energy) + 2 * std::abs(work)};
}

double FemSystem::round_off(const Vector& coefficients) const {
  return energy_of_rounding(*space(), preconditioner_->inverse_bound(), coefficients);
}

std::optional<double> FemSystem::condition() const {
  if (mean_zero_) return std::nullopt;
  return condition_number(
      *space(), [&](Vector& x, Vector& y) { stiffness_->add(1, x, y, Signs::kept); },
      [&](Vector& r, Vector& z) { precondition(r, z); });
}

void FemSystem::precondition(Vector& r, Vector& z) const {
  if (mean_zero_) mean_zero_->balance_closed(r);
  preconditioner_->apply(r, z);
  if (mean_zero_) mean_zero_->centre(z);
}

Step FemSystem::solve_for(Vector r, double fraction, const Start& start) const {
  ConjugateGradients solver(
      {.times = [&](Vector& x, Vector& y) { stiffness_->add(1, x, y, Signs::kept); },
       .precondition = [&](Vector& from, Vector& to) { precondition(from, to); },
       .dot = [&](const Vector& a, const Vector& b) { return dot(a, b); }},
      std::move(r));
  for (int most = patience;; solver.restart()) {
    const Outcome outcome = iterate(solver, start, fraction, most);
    if (outcome == Outcome::one_cycle_short)
      return {on_all_threads(solver.solution() + solver.correction()), solver.iterations() + 1};
    if (outcome == Outcome::broke_down && preconditioner_->damp()) continue;
    if (outcome != Outcome::converged && preconditioner_->solve_more_directly()) continue;
    if (outcome == Outcome::slow && std::exchange(most, most_iterations) == patience) continue;
    const int iterations = solver.iterations();
    return {std::move(solver).solution(), iterations, outcome == Outcome::converged};
  }
}

FemSystem::Outcome FemSystem::iterate(ConjugateGradients& solver, const Start& start,
                                      double fraction, int most) const {
  const double enough = fraction * solver.error();
  const bool good_start = solver.error() <= good_start_share * start.energy;
  const double tolerable = std::min(leeway_.share * leeway_.share * solver.error(),
                                    leeway_.error * leeway_.error * start.energy);
  double noise = 0, last_error = 0;
  for (int iteration = 0;; ++iteration) {
    if (stop_.stop_requested()) throw Cancelled();
    const double error = solver.error();
    // After two steps the solution has its size, and so has its round-off. A good start has too.
    if (iteration == 0 || iteration == 2 || error <= 0) {
      noise = roundings_squared * energy_of_rounding(*space(), preconditioner_->inverse_bound(),
                                                     start.values + solver.solution());
    }
    if (!std::isfinite(error)) return Outcome::broke_down;
    if (error > 0 && error <= enough) return Outcome::converged;
    if (std::abs(error) <= noise && settled(solver, start.values, nodal_tolerance))
      return Outcome::converged;
    if (good_start && tolerable > 0 && error > 0 && iteration > 0) {
      // The cycle that measured the error has also found most of it.
      const double gain = error <= steady_gain * last_error ? error / last_error : 1;
      if (gain * error <= std::max(tolerable, noise) &&
          settled(solver, start.values, leeway_.error / std::sqrt(gain))) {
        error_left_ = gain * error;
        return gain < 1 ? Outcome::one_cycle_short : Outcome::converged;
      }
    }
    last_error = error;
    if (error <= 0) return Outcome::broke_down;
    if (iteration == most) return Outcome::slow;
    if (solver.step()) continue;
    if (stiffness_->has_negative_terms()) refuse_indefinite(problem_);
    return Outcome::broke_down;
  }
}

/// Jacobi's step D⁻¹r is asked too, for it shows a rough error that a faulty preconditioner hides.
bool FemSystem::settled(const ConjugateGradients& solver, const Vector& start,
                        double tolerance) const {
  const NodalSpace& nodes = *space();
  const double allowed =
      tolerance * std::max(nodes.largest(start), nodes.largest(solver.solution()));
  const auto jacobi = preconditioner_->inverse_bound().cwiseProduct(solver.residual());
  return nodes.largest(solver.correction()) <= allowed && nodes.largest(jacobi) <= allowed;
}

Vector random_load(const NodalSpace& space) {
  constexpr double mean = 0.2;  // So that the smoothest mode has a fair share of it.
  std::minstd_rand random;
  Vector load(space.size());
  for (double& entry : load) entry = std::generate_canonical<double, 30>(random) - 0.5 + mean;
  space.close(load);
  return load;
}

}  // namespace ritzkit::dirichlet::fem
