#include <ritzkit/deterministic/fem/module/ladders.hpp>
#include <ritzkit/deterministic/fem/module/results/estimate.hpp>

#include <fmt/core.h>

namespace ritzkit::dirichlet::fem {
namespace {

/// The first solve waits until no more of the energy than this lies in features that are smaller
/// than their cells. It then has the right size, and can weigh the rest.
constexpr double first_hidden = 1e-2;

/// Errors in the data have no sign, so they blur the gap. They are refined away this much sooner.
constexpr double data_priority = 5;

/// Measures what share of the gap one more degree finds. Refining in h lowers F by as much as it
/// lowers the gap, so the fall in F against the fall in the estimate is a check by other means.
/// The factor is near 1 for a smooth solution, and large at a strong singularity.
class Calibration {
 public:
  void add(const Audit& audit, double estimate) {
    if (!audit.level) return;
    Cycle now{*audit.level, estimate, audit.level_doubt(estimate) + 100 * audit.scale.round_off(),
              audit.doubt <= estimate};
    const auto earlier = std::ranges::find_if(
        cycles_.rbegin(), cycles_.rend(),
        [&](const Cycle& cycle) { return cycle.estimate >= clear_fall * estimate; });
    if (earlier != cycles_.rend()) {
      const double fall = earlier->level - now.level, doubt = earlier->doubt + now.doubt;
      const double expected = earlier->estimate - estimate;
      // Where the fall is lost in other errors, it is small, and the last factor stands.
      if (fall > 2 * doubt && earlier->data_resolved) factor_ = std::max(1.0, fall / expected);
      compared_ = true;
      measured_ = measured_ || earlier->data_resolved;
      steady_ = factor_ <= steady_growth * earlier->factor;
    }
    now.factor = factor_;
    cycles_.push_back(now);
  }

  [[nodiscard]] double factor() const { return factor_; }

  /// Whether the estimate has fallen far enough to be compared with F, and whether it has done so
  /// from a mesh that followed the data. Until then the factor is only a guess.
  [[nodiscard]] bool compared() const { return compared_; }
  [[nodiscard]] bool measured() const { return measured_; }

  /// A factor that keeps growing is the sign of a gap that falls like 1/ln h, and is too low.
  [[nodiscard]] bool steady() const { return steady_; }

 private:
  /// By this factor the estimate falls between the cycles that are compared.
  static constexpr double clear_fall = 3;
  static constexpr double steady_growth = 1.25;

  struct Cycle {
    double level, estimate, doubt;
    bool data_resolved;  ///< If not, F falls as the mesh finds the data, and not for its degree.
    double factor = 1;
  };
  std::vector<Cycle> cycles_;
  double factor_ = 1;
  bool compared_ = false, measured_ = false, steady_ = false;
};

class AdaptiveLadder : public FemLadder {
 public:
  AdaptiveLadder(const Job& job, const Stage& start) : FemLadder(job), start_(start) {}

  std::optional<Rung> next(const Solution* last) override {
    if (!last) {
      move_to(start_);
      resolve_features();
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
    describe(solution, row, series);
    row.size = static_cast<double>(series.rows.size());
    if (!solution.converged) return;
    Audit& audit = audits_.back();
    std::optional<Vector> enriched = estimate(start_.degree + degrees_more());
    if (!enriched)
      give_up_together("the solve of higher degree, which estimates the error, did not converge.");
    Vector& found = *enriched;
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
    if (audit.level) minimum = minimum_from(audit, row);
  }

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
    const double most_unknowns = job_.plan.goal ? job_.plan.goal->most_unknowns : HUGE_VAL;
    for (Vector shares = hidden(); job_.ranks.sum(shares.sum()) > first_hidden; shares = hidden()) {
      const std::vector<int> marked = worst_cells(shares, job_.ranks);
      const double cells = cells_after(job_.ranks.sum(static_cast<double>(marked.size())));
      if (job_.plan.unknowns(cells, start_.degree) > most_unknowns ||
          !fits_on_all_ranks(cells, start_.degree + 1))
        return;
      grid_->refine(marked);
    }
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
    constexpr double regular_factor = 2, most_doubt = 10;
    const bool checked = calibration_.measured() || at_round_off();
    const double factor = checked ? calibration_.factor() : HUGE_VAL;
    const bool reliable = factor <= regular_factor || (checked && calibration_.steady());
    const double of_gap = reliable ? 0.5 : std::min(factor / regular_factor, most_doubt);
    const double doubt = of_gap * gap_ + data_priority * unseen_ + audit.level_doubt(gap_);
    // In a cell that is as large as a feature, one more degree finds only a part of the error.
    const bool regular = factor <= regular_factor && 2 * data_priority * unseen_ <= gap_;
    return {*audit.level - gap_, doubt, audit.scale, regular, row.trial};
  }

  [[nodiscard]] bool done() const {
    if (!job_.plan.goal) return std::sqrt(squared_error_) < *job_.method.adapt;
    const Goal& goal = *job_.plan.goal;
    if (at_round_off() || unknowns_ > goal.most_unknowns) return true;
    const Audit& audit = audits_.back();
    // With the features resolved, data that the rules still miss are beyond them.
    if (!audit.level)
      return unknowns_ > goal.ample_unknowns && unseen_ <= goal.finest_share * audit.scale.energy;
    if (!calibration_.compared() && !job_.problem.infinite_energy) return false;
    const double size = audit.scale.beside(*audit.level);
    const double error = minimum ? gap_ + minimum->doubt : squared_error_;
    if (unknowns_ > goal.ample_unknowns) return error <= goal.least_share * size;
    return error <= std::max(goal.finest_share * size, std::min(goal.gap, goal.share * size));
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
};

}  // namespace

Fit climb_adaptively(const Job& job, const SeriesPlan& series_plan) {
  AdaptiveLadder ladder(job, series_plan.stages[0]);
  Fit fit = ladder.climb(series_plan.series);
  if (job.plan.goal) fit.minimum = ladder.minimum;
  return fit;
}

}  // namespace ritzkit::dirichlet::fem
