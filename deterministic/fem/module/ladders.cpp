#include <ritzkit/deterministic/fem/mesh/coarse.hpp>
#include <ritzkit/deterministic/fem/mesh/fitted.hpp>
#include <ritzkit/deterministic/fem/module/integrals/data.hpp>
#include <ritzkit/deterministic/fem/module/ladders.hpp>
#include <ritzkit/deterministic/fem/module/results/estimate.hpp>
#include <ritzkit/deterministic/fem/module/results/measure.hpp>
#include <ritzkit/deterministic/fem/module/results/solution.hpp>

namespace ritzkit::dirichlet::fem {

namespace {

/// As many as keep the degree of deal.II's cells low enough for it to set up quickly.
int implied_halvings(const Job& job) {
  const int most_degree = job.plan.shape.dimension == 3 ? 4 : 8;
  const int degree = std::max(2, std::ranges::max(job.method.degree));
  return job.method.adapt ? 0 : degree * 4 <= most_degree ? 2 : degree * 2 <= most_degree ? 1 : 0;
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
  return {std::move(climbed), audits_};
}

void FemLadder::give_up_together(const std::string& reason) {
  gave_up_together_ = true;
  throw SolveError(reason);
}

void FemLadder::leave_mesh() {
  system_.reset();
  meshed_.reset();
}

void FemLadder::move_to(const Stage& stage) {
  if (grid_ && stage.per_side == stage_.per_side && stage.halvings == stage_.halvings) return;
  leave_mesh();
  if (!grid_ || stage.per_side != stage_.per_side || stage.halvings < stage_.halvings) {
    grid_.reset();
    auto [cells, follows_jumps] = coarse_mesh(job_.problem, job_.method, stage.per_side);
    follows_jumps_ = follows_jumps;
    grid_ = cells.shape.simplex ? make_simplex_grid(std::move(cells), fitted_jumps(job_))
                                : make_forest(std::move(cells), job_.ranks, implied_halvings(job_));
    stage_.halvings = 0;
  }
  grid_->halve(stage.halvings - stage_.halvings);
  stage_ = stage;
}

Rung FemLadder::rung(int degree) {
  if (!meshed_) meshed_.emplace(job_.problem, *grid_);
  system_.emplace(*meshed_, degree, FemSystem::Aim::round_off, job_.monitor.stop);
  space_ = system_->space();
  Vector start = zero_vector(space_->size());
  interpolate_boundary(job_.problem, *space_, start);
  return {&*system_, std::move(start)};
}

void FemLadder::describe(const Solution& solution, Row& row, Series& series) {
  const PosedProblem& problem = job_.problem;
  round_off_ = 1e5 * system_->round_off(solution.coefficients);
  system_.reset();
  values_ = solution.coefficients;
  space_->distribute(values_);

  const Measures measures = fem::measure(*meshed_, *space_, values_);
  row.unknowns = static_cast<Index>(job_.ranks.sum(space_->owned));
  row.h = meshed_->edges.longest;
  row.trial = collect_solution(space_, values_, problem.exact);
  row.functional = measures.functional;
  magnitudes_ = measures.magnitudes;
  const bool complete = regions().complete();
  admissible_ =
      complete && measures.meets_boundary && !space_->cells->curved() && !space_->cells->fitted;

  // Both F are sums over many cells, and the solver's is a difference of large terms.
  const double noise = 1e-11 * std::abs(measures.functional);
  Audit& audit = audits_.emplace_back();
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

std::optional<Vector> FemLadder::estimate(int higher_degree) const {
  return enrichment(*meshed_, space_, values_, higher_degree, job_.monitor.stop);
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
  row.upper_bound = admissible_ && audits_.back().doubt <= 0.1 * gap;
}

}  // namespace ritzkit::dirichlet::fem
