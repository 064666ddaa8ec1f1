#include <ritzkit/common/core/text.hpp>
#include <ritzkit/deterministic/fem/module/ladders.hpp>
#include <ritzkit/deterministic/fem/module/results/calibration.hpp>
#include <ritzkit/deterministic/fem/module/results/estimate.hpp>
#include <ritzkit/deterministic/problem/waves.hpp>

#include <fmt/format.h>

namespace ritzkit::dirichlet::fem {
namespace {

/// The first solve waits until no more of the energy than this lies in features that are smaller
/// than their cells. It then has the right size, and can weigh the rest.
constexpr double first_hidden = 1e-2;

/// Errors in the data have no sign, so they blur the gap. They are refined away this much sooner.
constexpr double data_priority = 5;

class AdaptiveLadder : public FemLadder {
 public:
  AdaptiveLadder(const Job& job, const Stage& start) : FemLadder(job), start_(start) {}

  std::optional<Rung> next(const Solution* last) override {
    if (!last) {
      move_to(start_);
      resolve_features();
    } else if (last->converged && lacks_eigenvalues()) {
      make_room_for_modes();
    } else if (last->converged && may_hide_a_mode_ && has_room_for(hiding_)) {
      leave_mesh();
      grid_->refine(hiding_);
    } else if (!last->converged || done()) {
      return std::nullopt;
    } else {
      const std::vector<int> marked = worst_cells(shares_, job_.ranks);
      require_hope(job_.ranks.sum(static_cast<double>(marked.size())));
      leave_mesh();
      grid_->refine(marked);
    }
    return rung(start_.degree);
  }

  void measure(const Solution& solution, Row& row, Series& series) override {
    std::optional<Enrichment> enriched =
        describe_and_estimate(solution, row, series, start_.degree + degrees_more());
    row.size = static_cast<double>(series.rows.size());
    keeps_row_ = !solution.converged || !lacks_eigenvalues();
    if (!keeps_row_) audits_.pop_back();
    if (!solution.converged || !keeps_row_) return;
    Audit& audit = audits_.back();
    if (!enriched)
      give_up_together("the solve of higher degree, which estimates the error, did not converge.");
    Vector& found = enriched->shares;
    if (job_.problem.infinite_energy) found.array() *= relative_sizes();
    const Vector unseen = hidden() * audit.scale.energy;
    const Vector misfit = grid_->misfit().cwiseProduct(magnitudes_);
    const Vector rough = quadrature_shares(audit.doubt);
    audit.doubt += job_.ranks.sum(misfit.sum());
    if (!job_.problem.infinite_energy) calibration_.add(audit, job_.ranks.sum(found.sum()));

    found *= calibration_.factor();
    shares_ = found + data_priority * (unseen + misfit + rough);
    gap_ = job_.ranks.sum(found.sum());
    unseen_ = job_.ranks.sum(unseen.sum());
    squared_error_ = gap_ + unseen_ + job_.ranks.sum(misfit.sum() + rough.sum());
    unknowns_ = static_cast<double>(row.unknowns);
    if (job_.problem.infinite_energy) return;
    row.details.set("estimate", std::sqrt(squared_error_));
    if (!row.gap) set_gap(row, gap_, GapKind::estimate);
    if (!audit.level) return;
    minimum = minimum_from(audit, row);
    if (job_.problem.eigenproblem) {
      add_eigenvalues(*enriched, job_.ranks.sum(misfit.sum()), audit);
      find_hiding_cells();
    }
  }

  [[nodiscard]] bool keeps_row() const override { return keeps_row_; }

  std::optional<Minimum> minimum;  ///< By the last row.

 private:
  /// On a cell about which the data are symmetric, every other degree gains nothing. That is likely
  /// on the first few cells, and across a layer, and a reference must not depend on it.
  [[nodiscard]] int degrees_more() const {
    const double quick_unknowns = 4e5 / job_.plan.cost_of_unknown();
    if (cell_count() <= 4) return 2;
    const bool wary = job_.plan.goal || std::isfinite(job_.problem.features.finest());
    const bool quick = job_.plan.unknowns(cell_count(), start_.degree + 2) <= quick_unknowns;
    return wary && quick && !job_.plan.shape.simplex ? 2 : 1;
  }

  void resolve_features() {
    for (Vector shares = hidden(); job_.ranks.sum(shares.sum()) > first_hidden; shares = hidden()) {
      const std::vector<int> marked = worst_cells(shares, job_.ranks);
      if (!has_room_for(marked)) return;
      grid_->refine(marked);
    }
  }

  /// Halves every cell of a mesh that has too few eigenvalues, as long as that gives more.
  void make_room_for_modes() {
    constexpr int most_fruitless = 2;  // A coarse mesh may not even see where the mass is.
    const Index found = std::ssize(eigenvalues_);
    fruitless_ = found > std::exchange(eigenvalues_found_, found) ? 0 : fruitless_ + 1;
    if (fruitless_ > most_fruitless ||
        !fits_on_all_ranks(cells_after(cell_count()), start_.degree + 1)) {
      give_up_together(
          fmt::format("the problem seems to have only {}, as point masses have one "
                      "each. Ask for fewer modes.",
                      counted(found, "eigenvalue")));
    }
    leave_mesh();
    grid_->refine(grid_->cells()->all());
  }

  /// At a jump in the boundary values each halving leaves as much energy as before. Weighted by the
  /// size of the cell it falls, as the error of φ does.
  [[nodiscard]] Array relative_sizes() const {
    const Cells& cells = *grid_->cells();
    Array sizes(cells.size());
    for (Index c = 0; const Extent& box : cells.extents(cells.all()))
      sizes[c++] = box.size().maxCoeff();
    return sizes / diameter(job_.problem.domain);
  }

  /// The error of quadrature comes from the cells that a jump cuts, if there are any.
  [[nodiscard]] Vector quadrature_shares(double error) const {
    Vector shares = Vector::Zero(magnitudes_.size());
    for (const int cell : regions().cut_cells()) shares[cell] = magnitudes_[cell];
    const double total = job_.ranks.sum(shares.sum());
    if (total > 0) shares *= error / total;
    return shares;
  }

  [[nodiscard]] bool at_round_off() const {
    return squared_error_ <= std::max(round_off_, audits_.back().scale.round_off());
  }

  [[nodiscard]] Minimum minimum_from(const Audit& audit, const Row& row) const {
    const double of_gap = calibration_.doubt_share(at_round_off());
    const double doubt = of_gap * gap_ + data_priority * unseen_ + audit.level_doubt(gap_);
    // In a cell that is as large as a feature, one more degree finds only a part of the error.
    const bool regular =
        calibration_.regular(at_round_off()) && 2 * data_priority * unseen_ <= gap_;
    return {*audit.level - gap_, doubt, audit.scale, regular, row.trial};
  }

  /// Each eigenvalue is calibrated on its own: only some of the modes may be singular, and a low
  /// one hardly shows in the sum. What the mesh misses of the data is shared out by their sizes.
  void add_eigenvalues(const Enrichment& enriched, double misfit, Audit& row_audit) {
    const Vector& estimates = enriched.eigenvalue_gaps;
    undercut_ = enriched.undercuts.sum();
    minimum->doubt += undercut_;
    const Index count = estimates.size();
    calibrations_.resize(count);
    row_audit.eigenvalue_gaps = minimum->eigenvalues = minimum->eigenvalue_doubts = Vector(count);
    worst_share_ = 0;
    for (Index i = 0; i < count; ++i) {
      Audit audit = eigenvalues_[i];
      const double size = audit.scale.energy, round_off = audit.scale.round_off();
      const double share = size / row_audit.scale.energy;
      audit.doubt = std::max(0.0, audit.doubt - round_off) + share * misfit;
      Calibration& calibration = calibrations_[i];
      calibration.add(audit, estimates(i));
      const double gap = estimates(i) > round_off ? calibration.factor() * estimates(i) : 0;
      const double undercut = std::max(0.0, enriched.undercuts(i) - 3 * round_off);
      const double doubt = calibration.doubt_share(gap == 0) * gap + audit.doubt +
                           share * data_priority * unseen_ + undercut;
      row_audit.eigenvalue_gaps(i) = gap;
      minimum->eigenvalues(i) = *audit.level - gap;
      minimum->eigenvalue_doubts(i) = doubt + 2 * round_off;
      worst_share_ = std::max(worst_share_, (gap + doubt) / size);
    }
  }

  /// No estimate sees a narrow well in which the modes vanish, though it may hold a lower one.
  void find_hiding_cells() {
    const LocalWaves waves(job_.problem, *eigenvalues_.back().level);
    const Cells& cells = *grid_->cells();
    hiding_.clear();
    for (int c = 0; const Extent& box : cells.extents(cells.all())) {
      if (!waves.followed_on(box, start_.degree)) hiding_.push_back(c);
      ++c;
    }
    may_hide_a_mode_ = job_.ranks.sum(static_cast<double>(hiding_.size())) > 0;
    if (may_hide_a_mode_) minimum->doubt = HUGE_VAL;
  }

  [[nodiscard]] bool has_room_for(const std::vector<int>& marked) {
    const double cells = cells_after(job_.ranks.sum(static_cast<double>(marked.size())));
    const double most_unknowns = job_.plan.goal ? job_.plan.goal->most_unknowns : HUGE_VAL;
    return job_.plan.unknowns(cells, start_.degree) <= most_unknowns &&
           fits_on_all_ranks(cells, start_.degree + 1);
  }

  [[nodiscard]] bool done() const {
    if (!job_.plan.goal) return std::sqrt(squared_error_ + undercut_) < *job_.method.adapt;
    const Goal& goal = *job_.plan.goal;
    if (at_round_off() || unknowns_ > goal.most_unknowns) return true;
    const Audit& audit = audits_.back();
    // With the features resolved, data that the rules still miss are beyond them.
    if (!audit.level)
      return unknowns_ > goal.ample_unknowns && unseen_ <= goal.finest_share * audit.scale.energy;
    if (!calibration_.compared() && !job_.problem.infinite_energy) return false;
    const double size = audit.scale.beside(*audit.level);
    const double error = minimum ? gap_ + minimum->doubt : squared_error_;
    const auto within = [&](double share) {
      return error <= share * size && worst_share_ <= share;
    };
    if (unknowns_ > goal.ample_unknowns) return within(goal.least_share);
    return within(goal.finest_share) || (within(goal.share) && error <= goal.gap);
  }

  [[nodiscard]] double cells_after(double marked) const {
    return cell_count() + marked * ((1 << job_.plan.shape.dimension) - 1);
  }

  /// Gives up as soon as it is clear that the tolerance is out of reach.
  void require_hope(double marked) {
    const double tolerance = *job_.method.adapt, cells = cell_count(),
                 error = std::sqrt(squared_error_);
    const int degree = start_.degree, dimension = job_.plan.shape.dimension;
    const auto give_up = [&](std::string_view reason) {
      give_up_together(fmt::format("the estimated energy error is {:.2g}, and adapt = {:g} {}.",
                                   error, tolerance, reason));
    };
    if (squared_error_ <= round_off_) give_up("is below round-off. Raise it");
    // On many cells the error falls like cells^(−p/d) at best.
    const bool foreseeable = cells >= 20'000 && !job_.plan.goal;
    const double last =
        foreseeable ? cells * std::pow(error / tolerance, 1.0 * dimension / degree) / 4 : 0;
    if (!fits_on_all_ranks(std::max(cells_after(marked), last), degree + 1)) {
      give_up("would need more unknowns than fit in memory. Raise it, or the degree");
    }
  }

  Stage start_;
  Calibration calibration_;
  Vector shares_;
  double gap_ = 0;            ///< As estimated from one more degree.
  double unseen_ = 0;         ///< The energy of the features that are smaller than their cells.
  double squared_error_ = 0;  ///< Those, and what the mesh and the rule miss of the data.
  double unknowns_ = 0;
  bool keeps_row_ = true;

  // In an eigenvalue problem.
  std::vector<Calibration> calibrations_;  ///< One for each eigenvalue.
  double worst_share_ = 0;                 ///< The largest error of one, against its size.
  double undercut_ = 0;      ///< What a mode that is not among them may yet take off their sum.
  std::vector<int> hiding_;  ///< This rank's cells that are too large for the local waves.
  bool may_hide_a_mode_ = false;
  Index eigenvalues_found_ = 0;
  int fruitless_ = 0;  ///< Halvings in a row that gave no more of them.
};

}  // namespace

Fit climb_adaptively(const Job& job, const SeriesPlan& series_plan) {
  AdaptiveLadder ladder(job, series_plan.stages[0]);
  Fit fit = ladder.climb(series_plan.series);
  if (job.plan.goal) fit.minimum = ladder.minimum;
  return fit;
}

}  // namespace ritzkit::dirichlet::fem
