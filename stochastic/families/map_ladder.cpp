#include <ritzkit/stochastic/families/assess.hpp>
#include <ritzkit/stochastic/families/map_ladder.hpp>

namespace ritzkit::bayes {
namespace {

constexpr int most_for_moments = 12;  ///< Parameters, for fixed steps in the mean and covariance.

class MapLadder : public Ladder {
 public:
  MapLadder(const Posterior& posterior, const MapFamily& family, bool fixed_steps,
            const Finish& finish)
      : posterior_(posterior),
        family_(family),
        finish_(finish),
        by_moments_(fixed_steps && family.degrees.back() == 1 &&
                    posterior.dimension() <= most_for_moments),
        map_(family.diagonal ? TriangularMap::diagonal(family.frame)
                             : TriangularMap(family.frame, 1)),
        rules_(posterior.energy(), 1),
        start_(map_.coefficients(family.start)) {}

  std::optional<Rung> next(const Solution* /*last*/) override {
    if (!again_) {
      if (done_ == family_.degrees.size()) return std::nullopt;
      enlarge(family_.degrees[done_]);
    }
    const Energy& energy = posterior_.smooth_energy();
    if (by_moments_) {
      moments_.emplace(energy, rules_[level_], family_.diagonal);
      return Rung{&*moments_, moments_->coefficients(map_.normal(start_))};
    }
    system_.emplace(energy, map_, rules_[level_], posterior_.model().one_peak,
                    family_.rough ? 10 : 100);
    return Rung{&*system_, start_};
  }

  void measure(const Solution& solution, Row& row, Series& series) override {
    if (!std::isfinite(solution.functional)) {
      throw SolveError(solution.iterations == 0 ? gaussian_where_posterior_has_none
                                                : solution.reason);
    }
    Vector coefficients = in_map(solution.coefficients);
    auto density = density_of(coefficients);
    double error = 0;
    if (!family_.rough) {
      const NormalRules::Confirmation check = rules_.confirm(*density, level_);
      row.functional = check.functional;
      error = check.error;
      row.upper_bound = check.agrees && rules_.gauss();
      again_ = !check.agrees && check.can_refine && solution.converged;
    }
    if (again_) {
      ++level_;
      if (!family_.from_start) start_ = coefficients;
      return;
    }
    if (done_ > 0 && !(*row.functional <= *series.rows.back().functional)) {
      // The rule cannot tell the new coefficients from noise. The last map is in this family too.
      coefficients = below_;
      density = density_of(coefficients);
      row.functional = series.rows.back().functional;
    }
    if (!std::isfinite(*row.functional)) throw SolveError(gaussian_where_posterior_has_none);
    if (!family_.rough && posterior_.energy().may_jump() && feels_a_jump(*density)) {
      throw SolveError(jump_unseen);
    }
    start_ = coefficients;
    ++done_;
    row.size = map_.degree();
    add_iterates_to(row, solution);
    finish_(density, error, row);
  }

  [[nodiscard]] bool keeps_row() const override { return !again_; }

 private:
  /// At a minimum ln q + E is uncorrelated with z and z², which can be checked without derivatives.
  [[nodiscard]] bool feels_a_jump(const MappedDensity& density) const {
    constexpr double most_covariance = 0.02;  // It moves a mean by about as many sd.
    const Rule& rule = rules_[level_ + 1];
    const auto [points, log_q] = density.image(rule.points);
    const Array excess = log_q + posterior_.energy()(points);
    const Array centred = rule.weights * (excess - excess.mean());
    const auto covariance = [&](const Points& f) {
      return inner(f.matrix(), centred.matrix()).cwiseAbs().maxCoeff();
    };
    return std::max(covariance(rule.points), covariance(rule.points.square()) / 2) >
           most_covariance;
  }

  void enlarge(int degree) {
    if (degree > 1) {
      map_ = TriangularMap(family_.frame, degree);
      rules_ = NormalRules(posterior_.energy(), degree);
      start_.conservativeResizeLike(Vector::Zero(map_.size()));
    }
    below_ = start_;
    const bool sparing = posterior_.energy().cost() > costly ||
                         (family_.rough && (!rules_.gauss() || posterior_.dimension() > 2));
    const bool exact = rules_.gauss() && degree == 1 && posterior_.energy().is_quadratic();
    level_ = sparing || exact ? 0 : rules_.adequate(*density_of(start_));
  }

  [[nodiscard]] std::shared_ptr<const MappedDensity> density_of(const Vector& coefficients) const {
    return map_.density(posterior_.shared_model(), coefficients);
  }

  [[nodiscard]] Vector in_map(const Vector& coefficients) const {
    return by_moments_ ? map_.coefficients(moments_->normal(coefficients).value()) : coefficients;
  }

  void add_iterates_to(Row& row, const Solution& solution) const {
    if (solution.iterates.empty()) return;
    if (map_.degree() > 1) return add_coefficient_iterates(solution, row);
    const int d = posterior_.dimension();
    std::vector<std::string> headings(2 * static_cast<std::size_t>(d));
    for (int j = 0; j < d; ++j) {
      const Coordinate& c = posterior_.model().coordinates[j];
      headings[j] = "mean of " + c.bounds.free_name(c.name);
      headings[d + j] = "variance of " + c.bounds.free_name(c.name);
    }
    const auto moments = [&](const Vector& coefficients) {
      const Normal q = map_.normal(in_map(coefficients));
      return (Vector(2 * d) << q.mean, q.sd().square().matrix()).finished();
    };
    add_iterates(solution, headings, moments, row);
  }

  const Posterior& posterior_;
  const MapFamily& family_;
  const Finish& finish_;
  bool by_moments_;
  TriangularMap map_;
  NormalRules rules_;
  Vector start_;
  Vector below_;  ///< The solution of the degree before.
  int level_ = 0;
  std::size_t done_ = 0;
  bool again_ = false;
  std::optional<MapSystem> system_;
  std::optional<MomentSystem> moments_;
};

/// The least Newton decrement that is worth solving for; 0 for all that round-off allows.
double least_decrement(const Energy& energy, const MapFamily& family) {
  // Sobol points give F to a few digits, and there is no use in solving for many more.
  constexpr double on_sobol_points = 1e-7;
  constexpr double where_steps_are_dear = 1e-11;  // Still beyond the printed digits of F.
  // A rough fit only whitens or starts another.
  constexpr double rough_on_gauss_points = 1e-8, rough_on_sobol_points = 3e-3;
  const bool gauss = NormalRules(energy, 1).gauss();
  if (family.rough) return gauss ? rough_on_gauss_points : rough_on_sobol_points;
  if (!gauss) return on_sobol_points;
  return family.degrees.back() > 1 || energy.cost() > costly ? where_steps_are_dear : 0;
}

}  // namespace

Series climb_maps(const Posterior& posterior, const MapFamily& family, Series series,
                  const SolverOptions& options, const Finish& finish) {
  const double least = least_decrement(posterior.energy(), family);
  const double size = least == 0 ? 1 : posterior.energy().at_point(family.frame.mean);
  // A fit that only serves another method is of no kind, and is not shown.
  const Monitor monitor =
      series.kind.has_value() ? posterior.monitor() : Monitor{posterior.monitor().stop};
  MapLadder ladder(posterior, family, options.step.has_value(), finish);
  return climb(ladder, std::move(series), no_finer_than(least, size, options), monitor);
}

}  // namespace ritzkit::bayes
