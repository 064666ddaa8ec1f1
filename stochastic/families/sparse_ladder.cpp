#include <ritzkit/stochastic/families/assess.hpp>
#include <ritzkit/stochastic/families/map_ladder.hpp>
#include <ritzkit/stochastic/families/sparse_ladder.hpp>
#include <ritzkit/stochastic/maps/draws.hpp>
#include <ritzkit/stochastic/maps/sparse_density.hpp>
#include <ritzkit/stochastic/maps/sparse_system.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace ritzkit::bayes {
namespace {

/// A cubic in four has 30 terms, which every other coordinate must carry.
constexpr int most_globals = 4;

/// Draws times links: the operations of one pass through a map. The first takes about a twentieth
/// of a second, and the second a second.
constexpr double quick_pass = 1e8, longest_pass = 2.1e9;

/// With no more parents than this, a Gaussian of lower rank saves nothing worth a row.
constexpr int few_parents = 16;

constexpr Index more_draws = 4;  ///< Times as many halve the noise of a fit.

double pass_cost(const Parents& parents) {
  return static_cast<double>(draws_per_regressor * parents.most() * parents.links());
}

/// How many of the first places are the logarithms of global scales.
int leading_scales(const Posterior& posterior, const Parents& parents) {
  const auto is_global_scale = [&](int j) {
    return posterior.model().coordinates[j].is_logarithm() &&
           std::ranges::binary_search(posterior.sparsity().global, j);
  };
  int count = 0;
  while (count < std::min(most_globals, parents.size()) &&
         is_global_scale(parents.coordinate(count)))
    ++count;
  return count;
}

/// A larger error than this comes from a few draws with absurd energies, and says nothing of what
/// more draws would find.
bool is_known(const FreeEnergy& f, int dimension) {
  constexpr double overall = 1, per_coordinate = 0.01;
  return std::isfinite(f.value) && f.error < overall + per_coordinate * dimension;
}

/// A Gaussian in few dimensions goes on as a dense one, which more of the report can draw.
void finish_sparse(const Posterior& posterior, const std::shared_ptr<const SparseDensity>& density,
                   const FreeEnergy& f, Row& row) {
  row.functional.reset();
  if (is_known(f, posterior.dimension())) {
    row.functional = f.value;
    row.upper_bound = f.exact;
    row.details.set("functional_error", f.error);
  }
  if (posterior.is_large() || density->map().degree() > 1)
    return assess(posterior, density, f.error, row);
  const SparseNormal normal = density->map().normal(density->coefficients());
  const int d = normal.dimension();
  const Matrix root = normal.deviations(Matrix::Identity(d, d).array()).transpose();
  assess(posterior,
         std::make_shared<NormalDensity>(posterior.shared_model(),
                                         Normal::from_factor(normal.mean, root)),
         f.error, row);
}

class SparseLadder : public Ladder {
 public:
  SparseLadder(const Posterior& posterior, const Sizes& degrees, bool growing_rank)
      : posterior_(posterior),
        energy_(posterior.energy()),
        frame_(frame_of(posterior)),
        all_(std::make_shared<const Parents>(frame_)),
        globals_(leading_scales(posterior, *all_)) {
    if (degrees.front() == 0) stages_.push_back({0, among_first(0)});
    if (degrees.back() == 0) return;
    const std::vector<SharedParents> linear = growing_rank ? ranks() : std::vector{all_};
    if (pass_cost(*linear.back()) > longest_pass) {
      throw SolveError(fmt::format(
          "some {} parameters all depend on each other, which is too many to fit their covariance. "
          "Use laplace, or transport for a covariance of low rank.",
          all_->most()));
    }
    for (const int degree : degrees) {
      if (degree > 1) stages_.push_back({degree, linear.back()});
      for (std::size_t i = 0; degree == 1 && i < linear.size(); ++i)
        stages_.push_back({1, linear[i]});
    }
  }

  std::optional<Rung> next(const Solution* /*last*/) override {
    if (done_ == stages_.size()) return std::nullopt;
    const auto& [degree, parents] = stages_[done_];
    system_.reset();
    map_.emplace(parents, globals_, std::max(degree, 1));
    // From a Gaussian that lacks links, the frame is the shorter way to one that has them all.
    const bool completes =
        parents == all_ && (!below_ || below_->map().parents().links() < all_->links());
    starts_below_ = below_ && !completes;
    Vector start =
        starts_below_ ? map_->embed(below_->map(), below_->coefficients()) : from_frame(parents);
    draws_ = again_ ? more_draws * draws_ : draws();
    Points z = matched_draws(*map_, start, *all_, draws_);
    system_.emplace(energy_, *map_, std::move(z), frame_);
    if (!starts_below_) narrow(start);
    return Rung{&*system_, std::move(start)};
  }

  void measure(const Solution& solution, Row& row, Series& series) override {
    auto density = std::make_shared<const SparseDensity>(posterior_.shared_model(), *map_,
                                                         solution.coefficients);
    FreeEnergy f = free_energy(*density, energy_, frame_);
    again_ = fits_noise(solution, f) && can_afford(more_draws * draws_);
    if (again_) return;
    if (below_ && !(f.value <= below_f_.value)) {
      // The draws cannot tell the new coefficients from noise. The last map is in this family too.
      density = std::make_shared<const SparseDensity>(
          posterior_.shared_model(), *map_, map_->embed(below_->map(), below_->coefficients()));
      f = below_f_;
    }
    if (!std::isfinite(f.value)) throw SolveError(gaussian_where_posterior_has_none);
    if (!is_known(f, map_->dimension())) {
      row.converged = false;
      series.notes.push_back(fmt::format(
          "The fit with {} unknowns has not found the least F: the energy soars in tails that its "
          "draws barely reach. Narrow the priors, or use mean_field or mcmc.",
          row.unknowns));
    }
    const auto& [degree, parents] = stages_[done_++];
    if (is_of<Transport>(series)) {
      row.size = degree;
      row.details.set("parents", parents->most());
    }
    add_coefficient_iterates(solution, row);
    finish_sparse(posterior_, density, f, row);
    if (degree == 1 && parents == all_) frame_ = map_->normal(density->coefficients());
    below_ = std::move(density);
    below_f_ = f;
  }

  [[nodiscard]] bool keeps_row() const override { return !again_; }

 private:
  using SharedParents = std::shared_ptr<const Parents>;
  struct Stage {
    int degree;
    SharedParents parents;
  };

  /// Where a small model may have several peaks, the survey knows the heaviest.
  static SparseNormal frame_of(const Posterior& posterior) {
    if (posterior.is_large() || posterior.model().one_peak || posterior.model().has_start())
      return posterior.centre().normal;
    return find_centre(posterior.model(), posterior.smooth_energy(), posterior.sparsity(),
                       posterior.survey().peaks[0].normal.mean)
        .normal;
  }

  /// Whether the independent draws deny a good part of the fall that the solve saw on its own.
  [[nodiscard]] bool fits_noise(const Solution& solution, const FreeEnergy& f) const {
    constexpr double errors = 4, share = 0.3;
    constexpr double slight = 0.1;  // A fall that is not worth another solve.
    const double fall = solution.history.front() - solution.functional;
    const double before = starts_below_ ? below_f_.value : solution.history.front();
    const double denied = fall - (before - f.value);
    return fall > slight && !(denied < slight + share * fall + errors * f.error);
  }

  [[nodiscard]] bool can_afford(Index draws) const {
    constexpr Index most = 8192;
    return draws <= most && static_cast<double>(draws) * cost() < quick_pass;
  }

  /// Of one draw.
  [[nodiscard]] double cost() const { return energy_.cost() + SparseMap::cost(map_->parents()); }

  [[nodiscard]] SharedParents among_first(int rank) const {
    return std::make_shared<const Parents>(all_->among_first(rank));
  }

  [[nodiscard]] std::vector<SharedParents> ranks() const {
    constexpr int growth = 4;
    std::vector<SharedParents> list;
    for (int rank = growth; all_->most() > few_parents && 2 * rank <= all_->most();
         rank *= growth) {
      SharedParents parents = among_first(rank);
      if (!list.empty() && pass_cost(*parents) > quick_pass) break;
      list.push_back(std::move(parents));
    }
    if (list.empty() || pass_cost(*all_) <= quick_pass) list.push_back(all_);
    return list;
  }

  /// The frame if the map can hold it, and otherwise its mean field.
  [[nodiscard]] Vector from_frame(const SharedParents& parents) const {
    if (parents == all_) {
      const SparseMap linear(all_, globals_, 1);
      return map_->embed(linear, linear.coefficients(frame_));
    }
    const Array sd = conditional_sd(frame_);
    Vector start = Vector::Zero(map_->size());
    start.head(frame_.dimension()) = frame_.mean;
    for (int k = 0; k < frame_.dimension(); ++k)
      start(map_->block(k).first_spread()) = std::log(sd(all_->coordinate(k)));
    return start;
  }

  /// A curvature can make the frame far too wide, where the energy grows like an exponential.
  void narrow(Vector& start) const {
    constexpr int most_halvings = 40;
    // What F exceeds the energy at the mean by is d/2 less the entropy, for a quadratic energy.
    const double most = energy_.at_point(frame_.mean) + frame_.dimension();
    for (int i = 0; i < most_halvings; ++i) {
      const double entropy =
          map_->normal(start).log_determinant() + frame_.dimension() * (1 + ln_2pi) / 2;
      if (system_->functional(start) + entropy < most) return;
      for (int k = 0; k < frame_.dimension(); ++k)
        start(map_->block(k).first_spread()) -= std::numbers::ln2;
    }
  }

  /// Enough for each place's regressors, and more as far as they are cheap. A polynomial of high
  /// degree needs many for each of its terms, or else it bends to fit the few outermost draws.
  [[nodiscard]] Index draws() const {
    constexpr std::array<Index, 3> fewest{32, 128, 1024}, per_term{0, 16, 64};  // By degree.
    constexpr double affordable = 4e6;  // Operations in one F.
    constexpr Index most_for_neighbours = 512, most_cheap = 2048;
    const SparseMap::Block& last = map_->block(map_->dimension() - 1);
    const Index needed = draws_per_regressor * map_->parents().most() +
                         per_term.at(map_->degree() - 1) * (last.shifts + last.spreads);
    const Index matched = std::min(draws_per_regressor * all_->most(), most_for_neighbours);
    const auto cheap = std::min(static_cast<Index>(affordable / cost()), most_cheap);
    const Index wanted = std::max({needed, matched, cheap, fewest.at(map_->degree() - 1),
                                   energy_.has_kinks() ? fewest[1] : 0});
    return (wanted + fewest[0] - 1) / fewest[0] * fewest[0];
  }

  const Posterior& posterior_;
  const Energy& energy_;
  SparseNormal frame_;
  SharedParents all_;
  int globals_;
  std::vector<Stage> stages_;
  std::size_t done_ = 0;
  Index draws_ = 0;
  bool starts_below_ = false;
  bool again_ = false;  ///< Whether the stage is solved once more, on more draws.
  std::optional<SparseMap> map_;
  std::optional<SparseMapSystem> system_;
  std::shared_ptr<const SparseDensity> below_;  ///< The solution of the stage before.
  FreeEnergy below_f_;
};

}  // namespace

bool needs_sparse_fit(const Posterior& posterior) {
  return posterior.is_large() || posterior.is_dear_to_fit() ||
         (posterior.dimension() > 2 && posterior.model().actions() == 0 &&
          posterior.is_very_costly());
}

Series climb_sparse_maps(const Posterior& posterior, const Sizes& degrees, bool growing_rank,
                         Series series, const SolverOptions& options) {
  if (posterior.energy().may_jump()) throw SolveError(jump_unseen);
  SparseLadder ladder(posterior, degrees, growing_rank);
  SolverOptions on_draws = options;
  on_draws.tolerance = std::max(options.tolerance, SparseMapSystem::tolerance);
  if (options.solver == Solver::newton) on_draws.iterations = options.iterations.value_or(300);
  return climb(ladder, std::move(series), on_draws, posterior.monitor());
}

void assess_sparse(const Posterior& posterior, const SparseNormal& normal, Row& row) {
  const auto density = sparse_density(posterior.shared_model(), normal);
  finish_sparse(posterior, density, free_energy(*density, posterior.energy(), normal), row);
}

}  // namespace ritzkit::bayes
