#include <ritzkit/deterministic/fem/module/ladders.hpp>
#include <ritzkit/deterministic/fem/module/results/estimate.hpp>

#include <fmt/core.h>

namespace ritzkit::dirichlet::fem {
namespace {

class AdaptiveLadder : public FemLadder {
 public:
  AdaptiveLadder(const Job& job, const Stage& start) : FemLadder(job), start_(start) {}

  std::optional<Rung> next(const Solution* last) override {
    if (!last) {
      move_to(start_);
    } else if (error_ < *job_.method.adapt || !last->converged) {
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
    shares_ = estimate(start_.degree + (cell_count() <= 4 ? 2 : 1));
    error_ = std::sqrt(job_.ranks.sum(shares_.sum()));
    row.size = static_cast<double>(series.rows.size());
    row.details.set("estimate", error_);
    if (!row.gap) set_gap(row, error_ * error_, GapKind::estimate);
  }

 private:
  /// Gives up as soon as it is clear that the tolerance is out of reach.
  void require_hope(double marked) {
    const double tolerance = *job_.method.adapt, cells = cell_count();
    const int degree = start_.degree, dimension = job_.plan.shape.dimension;
    const auto give_up = [&](std::string_view reason) {
      give_up_together(fmt::format("the estimated energy error is {:.2g}, and adapt = {:g} {}.",
                                   error_, tolerance, reason));
    };
    if (error_ * error_ <= round_off_) give_up("is below round-off. Raise it");
    // On many cells the error falls like cells^(−p/d) at best.
    const double next = cells + marked * ((1 << dimension) - 1);
    const double last =
        cells < 20'000 ? 0 : cells * std::pow(error_ / tolerance, 1.0 * dimension / degree) / 4;
    if (job_.ranks.max(!job_.plan.fits(std::max(next, last), degree + 1)) > 0) {
      give_up("would need more unknowns than fit in memory. Raise it, or the degree");
    }
  }

  Stage start_;
  Vector shares_;
  double error_ = 0;
};

}  // namespace

Series climb_adaptively(const Job& job, const Course& course) {
  return AdaptiveLadder(job, course.stages[0]).climb(course.series);
}

}  // namespace ritzkit::dirichlet::fem
