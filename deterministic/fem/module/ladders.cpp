#include <ritzkit/deterministic/fem/mesh/coarse.hpp>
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

}  // namespace

Series FemLadder::climb(const Series& series) {
  Series climbed = ritzkit::climb(*this, series, job_.method.solver, job_.monitor);
  if (job_.ranks.count > 1 && !climbed.failure.empty() && !gave_up_together_) {
    job_.ranks.abort(climbed.label + ": " + climbed.failure, 1);
  }
  return climbed;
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
    grid_ = cells.shape.simplex ? make_simplex_grid(std::move(cells))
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
  admissible_ = measures.meets_boundary && !space_->cells->curved();
  quadrature_error_ =
      std::abs(measures.functional - solution.functional) - 1e-11 * std::abs(measures.functional);
  if (problem.exact && std::isfinite(measures.l2_error))
    row.details.set("l2_error", measures.l2_error);
  if (problem.infinite_energy) {
    row.functional.reset();
    row.history.clear();
  } else if (problem.exact && std::isfinite(measures.gap)) {
    set_gap(row, measures.gap, GapKind::exact);
  } else {
    row.upper_bound = admissible_ && quadrature_error_ <= 0;
  }
  if (follows_jumps_ && series.rows.empty()) {
    series.notes.emplace_back(
        "The mesh is cut where the data jump or a load acts, for a kink "
        "inside a cell would slow the convergence of every degree.");
  }
}

Vector FemLadder::estimate(int higher_degree) const {
  return enrichment(*meshed_, space_, values_, higher_degree, job_.monitor.stop);
}

void FemLadder::set_gap(Row& row, double gap, GapKind kind) const {
  row.gap = std::max(gap, 0.0);
  row.gap_kind = kind;
  row.round_off = gap <= round_off_;
  row.upper_bound = admissible_ && quadrature_error_ <= 0.1 * gap;
}

}  // namespace ritzkit::dirichlet::fem
