#pragma once

#include <ritzkit/deterministic/fem/module/discretisation.hpp>
#include <ritzkit/deterministic/fem/plan.hpp>

namespace ritzkit::dirichlet::fem {

/// What all finite element ladders share: a rung is a degree on the current mesh.
class FemLadder : public Ladder {
 public:
  explicit FemLadder(const Job& job) : job_(job) {}

  /// A failure that the other ranks may not share ends them all.
  [[nodiscard]] Fit climb(const Series& series);

 protected:
  /// Throws the SolveError that all ranks throw at this point.
  [[noreturn]] void give_up_together(const std::string& reason);

  /// Refines the mesh if the stage's is a halving of it, and otherwise starts afresh.
  void move_to(const Stage& stage);

  /// Lets go of what was built on the mesh, before that changes.
  void leave_mesh() { meshed_.reset(); }

  [[nodiscard]] Rung rung(int degree);

  /// An adaptive mesh comes from the row before, and so does the start of modes or Newton's method.
  [[nodiscard]] bool builds_on_last_row() const {
    return job_.method.adapt || job_.problem.eigenproblem || job_.problem.functional;
  }

  /// Moves to the stage by way of coarser ones, which are solved while its mesh is made.
  void lead_up_to(const Stage& stage, const std::vector<Stage>& coarser);

  /// Fills in all of a row but its size and an estimated gap, and frees the rung's system.
  void describe(const Solution& solution, Row& row, Series& series);

  /// The estimated gap of the row just described.
  [[nodiscard]] std::optional<Enrichment> estimate(int higher_degree) const;

  /// Both of those. There is no estimate if the solve has not converged, or lacks eigenvalues.
  [[nodiscard]] std::optional<Enrichment> describe_and_estimate(const Solution& solution, Row& row,
                                                                Series& series, int higher_degree);

  /// Whether that row has fewer eigenvalues than the problem asks for.
  [[nodiscard]] bool lacks_eigenvalues() const {
    return job_.problem.eigenproblem && std::ssize(eigenvalues_) < job_.problem.eigenproblem->modes;
  }

  /// Whether that row is a bound or not according to how its gap compares with its quadrature.
  [[nodiscard]] bool bound_rests_on_gap() const { return admissible_ && audits_.back().doubt > 0; }

  /// Gives the row just described its gap, and with that its flags.
  void set_gap(Row& row, double gap, GapKind kind) const;

  /// For each cell, the share of the energy in features that it is too large to show.
  [[nodiscard]] Vector hidden(std::optional<Role> role = {}) const;

  [[nodiscard]] const Regions& regions() const { return meshed_->regions; }
  [[nodiscard]] bool fits_on_all_ranks(double cells, int degree) const {
    return job_.ranks.all(job_.plan.fits(cells, degree));
  }
  [[nodiscard]] double cell_count() const { return job_.ranks.sum(grid_->cells()->size()); }

  const Job& job_;
  std::unique_ptr<Grid> grid_;
  double round_off_ = 0;  ///< The gap below which the last row's is noise.
  std::vector<Audit> audits_;
  Vector magnitudes_;               ///< Each cell's share of the terms of the last row's F.
  std::vector<Audit> eigenvalues_;  ///< Of the last row, as in Measures.

 private:
  /// Solves a stage that gets no row, so that the next rung can start from it.
  void solve_ahead(const Stage& stage);

  Stage stage_;
  int implied_ = 0;  ///< The halvings that the grid may leave undone.
  bool follows_jumps_ = false, gave_up_together_ = false;
  bool ran_away_ = false;  ///< Whether F fell without limit on the last rung.
  std::optional<MeshedProblem> meshed_;
  std::unique_ptr<Discretisation> discretisation_ = discretisation_for(job_);
  Vector values_;
  bool admissible_ = false;  ///< Whether the last row's φ is a trial function of the problem.
};

/// Given meshes or degrees in turn.
[[nodiscard]] Fit climb_stages(const Job& job, const SeriesPlan& series_plan);

/// Solve, estimate, mark, refine, until the estimate is below the tolerance.
[[nodiscard]] Fit climb_adaptively(const Job& job, const SeriesPlan& series_plan);

}  // namespace ritzkit::dirichlet::fem
