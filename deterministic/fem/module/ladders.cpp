#include <ritzkit/deterministic/fem/mesh/coarse.hpp>
#include <ritzkit/deterministic/fem/mesh/fitted.hpp>
#include <ritzkit/deterministic/fem/module/integrals/data.hpp>
#include <ritzkit/deterministic/fem/module/ladders.hpp>
#include <ritzkit/deterministic/fem/module/results/estimate.hpp>
#include <ritzkit/deterministic/fem/module/results/measure.hpp>
#include <ritzkit/deterministic/fem/module/solver/condition.hpp>
#include <ritzkit/deterministic/fem/module/space/side_by_side.hpp>

namespace ritzkit::dirichlet::fem {

namespace {

/// As many as keep the degree of deal.II's cells low enough for it to set up quickly.
int implied_halvings(const Job& job, const Stage& stage) {
  const int most_degree = job.plan.shape.dimension == 3 ? 4 : 8;
  const int degree = std::max({2, stage.degree, std::ranges::max(job.method.degree)});
  if (job.method.adapt || degree * 2 > most_degree) return 0;
  return degree * 4 > most_degree ? 1 : 2;
}

/// The jumps that an adaptive mesh of straight simplices is fitted to.
std::vector<Program> fitted_jumps(const Job& job) {
  std::vector<Program> levels;
  if (!job.method.adapt || job.plan.shape.degree > 1) return levels;
  for (const Formula& level : smooth_branches(interfaces(job.problem))) {
    levels.emplace_back(std::vector{level}, coordinates(job.problem.domain));
  }
  return levels;
}

/// The stage's mesh before any halving, and whether it is cut where the data jump.
std::pair<std::unique_ptr<Grid>, bool> coarse_grid(const Job& job, const Stage& stage) {
  auto [cells, follows_jumps] = coarse_mesh(job.problem, job.method, stage.per_side);
  if (cells.shape.simplex)
    return {make_simplex_grid(std::move(cells), fitted_jumps(job)), follows_jumps};
  return {make_forest(std::move(cells), job.ranks, implied_halvings(job, stage)), follows_jumps};
}

/// A mesh resolves the data if no more of the energy than this lies in features smaller than its
/// cells. That is well below the accuracy that a coarse mesh has anyway.
constexpr double little_hidden = 1e-4;

}  // namespace

Fit FemLadder::climb(const Series& series) {
  Series climbed = ritzkit::climb(*this, series, job_.method.solver, job_.monitor);
  if (job_.ranks.count > 1 && !climbed.failure.empty() && !gave_up_together_) {
    job_.ranks.abort(climbed.label + ": " + climbed.failure, 1);
  }
  audits_.resize(climbed.rows.size());
  return {.series = std::move(climbed), .audits = audits_, .unbounded = ran_away_};
}

void FemLadder::give_up_together(const std::string& reason) {
  gave_up_together_ = true;
  throw SolveError(reason);
}

void FemLadder::move_to(const Stage& stage) {
  const int implied = implied_halvings(job_, stage);
  const bool same_grid = grid_ && stage.per_side == stage_.per_side && implied == implied_;
  if (same_grid && stage.halvings == stage_.halvings) return;
  leave_mesh();
  if (!same_grid || stage.halvings < stage_.halvings) {
    implied_ = implied;
    grid_.reset();
    std::tie(grid_, follows_jumps_) = coarse_grid(job_, stage);
    stage_.halvings = 0;
  }
  grid_->halve(stage.halvings - stage_.halvings);
  stage_ = stage;
}

void FemLadder::lead_up_to(const Stage& stage, const std::vector<Stage>& coarser) {
  const auto solve_coarser = [&] {
    for (const Stage& before : coarser) solve_ahead(before);
  };
  if (coarser.empty() || job_.ranks.count > 1) {
    solve_coarser();
    return move_to(stage);
  }
  std::pair<std::unique_ptr<Grid>, bool> fine;
  side_by_side(solve_coarser, [&] {
    fine = coarse_grid(job_, stage);
    fine.first->halve(stage.halvings);
  });
  leave_mesh();
  std::tie(grid_, follows_jumps_) = std::move(fine);
  implied_ = implied_halvings(job_, stage);
  stage_ = stage;
}

Rung FemLadder::rung(int degree) {
  if (!meshed_) meshed_.emplace(job_.problem, *grid_);
  return discretisation_->rung(*meshed_, degree);
}

void FemLadder::solve_ahead(const Stage& stage) {
  move_to(stage);
  if (!meshed_) meshed_.emplace(job_.problem, *grid_);
  try {
    discretisation_->solve_ahead(*meshed_, stage.degree);
  } catch (const InputError&) {
    // A point of this mesh's rule may fall where sin(r)/r is 0/0, say. The row's own mesh decides.
    if (job_.ranks.count > 1) throw;  // The other ranks may not know.
    discretisation_ = discretisation_for(job_);
  }
}

void FemLadder::describe(const Solution& solution, Row& row, Series& series) {
  const PosedProblem& problem = job_.problem;
  const std::shared_ptr<const NodalSpace> space = discretisation_->space();
  values_ = solution.coefficients;
  space->distribute(values_);
  // Newton's method on the general path leaves the constant to chance.
  if (problem.floating && problem.functional) MeanZero(regions(), space).centre(values_);

  row.free_unknowns = free_count(*space);
  row.details.set("free_unknowns", *row.free_unknowns);
  row.timed_alone = series.rows.empty() || !builds_on_last_row();
  // Most reference solutions are never shown.
  if (solution.converged && !job_.plan.goal)
    row.details.set("condition", discretisation_->condition(*meshed_));

  const Measures measures = discretisation_->measure(*meshed_, solution, values_);
  round_off_ = measures.round_off;
  eigenvalues_ = measures.eigenvalues;
  row.unknowns = static_cast<Index>(job_.ranks.sum(space->owned));
  row.h = meshed_->edges.longest;
  Audit& audit = audits_.emplace_back();
  ran_away_ = solution.functional == -HUGE_VAL;
  if (!std::isfinite(solution.functional)) return;  // There is nothing to show.
  if (!std::isfinite(measures.functional)) {
    row.functional.reset();
    if (!solution.converged) return;
    give_up_together(
        "F is not finite for the solution on this mesh, though it is at the points of the rule. "
        "The unknown leaves the range of an integrand between them. Use a finer mesh, or degree "
        "1.");
  }
  row.trial = discretisation_->collect(values_);
  row.functional = measures.functional;
  magnitudes_ = measures.magnitudes;
  const bool complete = regions().complete() && !lacks_eigenvalues();
  admissible_ =
      complete && measures.meets_boundary && !space->cells->curved() && !space->cells->fitted;

  // Both F are sums over many cells, and the solver's is a difference of large terms.
  constexpr double summing_round_off = 1e-11;
  const double noise =
      summing_round_off * std::abs(measures.functional) + (problem.eigenproblem ? round_off_ : 0);
  audit.doubt = std::max(0.0, std::abs(measures.functional - solution.functional) - noise);
  audit.mismatch = measures.mismatch;
  audit.scale = measures.scale;
  audit.scale.raise_round_off(round_off_);
  const auto resolves = [&](std::optional<Role> role) {
    return job_.ranks.sum(hidden(role).sum()) <= little_hidden;
  };
  if (complete && (measures.meets_boundary || resolves(Role::value))) {
    audit.level = measures.functional - measures.boundary_work;
  }
  if (complete && resolves({})) audit.estimate = Audit::Estimate::needs_regular;

  if (problem.exact && complete && std::isfinite(measures.l2_error))
    row.details.set("l2_error", measures.l2_error);
  if (problem.infinite_energy) {
    row.functional.reset();
    row.history.clear();
  } else if (problem.exact && complete && std::isfinite(measures.gap)) {
    set_gap(row, measures.gap, GapKind::exact);
  } else {
    row.upper_bound = admissible_ && audit.doubt == 0;
  }
  if (follows_jumps_ && series.rows.empty()) {
    series.notes.emplace_back(
        "The mesh is cut where the data jump or a load acts, for a kink "
        "inside a cell would slow the convergence of every degree.");
  }
}

std::optional<Enrichment> FemLadder::estimate(int higher_degree) const {
  return discretisation_->estimate(*meshed_, values_, higher_degree);
}

std::optional<Enrichment> FemLadder::describe_and_estimate(const Solution& solution, Row& row,
                                                           Series& series, int higher_degree) {
  // The loops over a mesh this small are too short to share well, and two systems fit in memory.
  constexpr double few_unknowns = 200'000;
  // The other paths estimate from what they have measured.
  const bool independent =
      !job_.problem.functional && !job_.problem.eigenproblem && job_.ranks.count == 1;
  const NodalSpace& space = *discretisation_->space();
  if (!solution.converged || !independent || space.size() > few_unknowns) {
    describe(solution, row, series);
    if (!solution.converged || lacks_eigenvalues()) return std::nullopt;
    return estimate(higher_degree);
  }
  Vector values = solution.coefficients;
  space.distribute(values);
  std::optional<Enrichment> found;
  side_by_side([&] { describe(solution, row, series); },
               [&] { found = discretisation_->estimate(*meshed_, values, higher_degree); });
  return found;
}

Vector FemLadder::hidden(std::optional<Role> role) const {
  const Cells& cells = *grid_->cells();
  const Features& features = job_.problem.features;
  Vector shares = Vector::Zero(cells.size());
  if (!std::isfinite(features.finest())) return shares;
  const std::vector<Extent> boxes = cells.extents(cells.all());
  const Vector misfit = grid_->misfit();
  std::vector<Extent> at_jumps;  // There the misfit says where to refine.
  for (Index c = 0; c < misfit.size(); ++c) {
    if (misfit[c] > 0) at_jumps.push_back(boxes[c]);
  }
  const Features left = features.with_jumps_found(at_jumps);
  for (Index c = 0; c < shares.size(); ++c) shares[c] = left.hidden_in(boxes[c], role);
  return shares;
}

void FemLadder::set_gap(Row& row, double gap, GapKind kind) const {
  row.gap = std::max(gap, 0.0);
  row.gap_kind = kind;
  row.round_off = gap <= round_off_;
  constexpr double quadrature_share = 0.1;  // Of the gap, by which F may be off and stay above F*.
  row.upper_bound = admissible_ && audits_.back().doubt <= quadrature_share * gap;
}

}  // namespace ritzkit::dirichlet::fem
