// The two approximations that need only a mode. They find it together with the actions.

#include <ritzkit/stochastic/density/statistics.hpp>
#include <ritzkit/stochastic/families/assess.hpp>
#include <ritzkit/stochastic/families/family.hpp>
#include <ritzkit/stochastic/families/normal_rules.hpp>
#include <ritzkit/stochastic/peaks/search.hpp>

#include <fmt/format.h>

namespace ritzkit::bayes {
namespace {

/// The one rung of a point mass: the minimum of an energy over the parameters and the actions.
class ModeLadder : public Ladder {
 public:
  using Finish = std::function<void(const Vector& mode, Row& row, Series& series)>;

  ModeLadder(const Posterior& posterior, bool jacobian, bool fixed_steps, Finish finish)
      : posterior_(posterior),
        model_(posterior.model()),
        stop_(posterior.monitor().stop),
        form_{.jacobian = jacobian},
        // Fixed steps are the paper's, in the coordinates of the density.
        own_(fixed_steps && !jacobian),
        energy_(jacobian || !model_.bounded() ? posterior.joint_energy()
                                              : Energy(model_, form_, stop_)),
        finish_(std::move(finish)) {}

  std::optional<Rung> next(const Solution* last) override {
    if (last) return std::nullopt;
    const bool kinks = energy_.has_kinks();
    Vector start = choose_start(kinks ? rounded(0.1) : energy_);
    // Newton's method needs curvature, so a kink is approached through ever sharper roundings.
    constexpr double sharpest = 1e-9;
    for (double radius = 0.1; kinks && !own_ && radius > 2 * sharpest; radius /= 10) {
      start = descend(model_, rounded(radius), start).point;
    }
    if (own_) {
      system_.emplace(model_, Energy(model_, {.free = false}, stop_), false);
      return Rung{&*system_, model_.own(start.transpose()).transpose()};
    }
    system_.emplace(model_, kinks ? rounded(sharpest) : energy_);
    return Rung{&*system_, start};
  }

  void measure(const Solution& solution, Row& row, Series& series) override {
    const Vector mode = own_ ? Vector(model_.free(solution.coefficients.transpose()).transpose())
                             : solution.coefficients;
    row.functional = energy_.at_point(mode);
    if (!std::isfinite(*row.functional)) {
      throw SolveError("the density is zero or has a pole where the iteration ended. " +
                       solution.reason);
    }
    if (!own_ && !is_plausible(model_, mode)) {
      throw SolveError(
          "the density rises without limit towards a bound, so it has no mode. Use "
          "gaussian or mcmc, which need none.");
    }
    if (!others_.empty()) series.notes.push_back(others_);
    std::vector<std::string> names;
    for (const Coordinate& c : model_.coordinates) names.push_back(c.name);
    finish_(mode, row, series);
    const auto own = [&](const Vector& x) -> Vector {
      return own_ ? x : Vector(model_.own(x.transpose()).transpose());
    };
    add_iterates(solution, names, own, row);
  }

 private:
  [[nodiscard]] Energy rounded(double radius) const {
    return Energy(model_, {.jacobian = form_.jacobian, .rounding = radius}, stop_);
  }

  Vector choose_start(const Energy& energy) {
    const auto started = [](const Coordinate& c) { return c.start.has_value(); };
    if (std::ranges::all_of(model_.coordinates, started)) {
      return with_start(model_, Vector(energy.dimension()));
    }
    const bool surveyed =
        model_.actions() == 0 && !energy_.has_kinks() && (form_.jacobian || !model_.bounded());
    const std::vector<Minimum> minima =
        surveyed ? posterior_.survey().minima : find_minima(model_, energy).list();
    if (!model_.has_start()) others_ = other_minima(model_, minima);
    return with_start(model_, minima[0].start);
  }

  const Posterior& posterior_;
  const Model& model_;
  std::stop_token stop_;
  EnergyForm form_;
  bool own_;
  Energy energy_;
  Finish finish_;
  std::optional<PointSystem> system_;
  std::string others_;
};

/// Says which coordinates of a mode have run onto their bounds.
void note_bounds(const Model& model, const Energy& energy, const Vector& mode, Series& series) {
  for (Index j = 0; j < mode.size(); ++j) {
    constexpr double level = 1e-9;  // A rise in the energy that is round-off.
    const Coordinate& c = model.coordinates[j];
    const Vector beyond = mode + std::copysign(10, mode(j)) * Vector::Unit(mode.size(), j);
    if (c.bounds.any() && energy.at_point(beyond) < energy.at_point(mode) + level) {
      series.notes.push_back(fmt::format("The mode of {} lies at the end of its range, {}.", c.name,
                                         c.bounds.declaration(c.name)));
    }
  }
}

Normal from_curvature(const Energy& energy, const Vector& mode) {
  const std::optional<Matrix> factor = cholesky(energy.hessians(mode.transpose()).matrix());
  const Peak peak = peak_at(energy, mode);
  const Index d = mode.size();
  if (factor && !peak.singular) {
    const Normal normal =
        Normal::from_factor(mode, solve_lower(*factor, Matrix::Identity(d, d)).transpose());
    if (normal.log_determinant() < peak.normal.log_determinant() + 5.0 * static_cast<double>(d))
      return normal;
  }
  throw SolveError(
      "the curvature at the mode vanishes, so it defines no Gaussian. Use gaussian, "
      "which does not rely on it.");
}

/// The Gaussian in θ with the same curvature, since the gradient is zero at the mode.
std::shared_ptr<NormalDensity> in_own_coordinates(const Model& model, Normal normal) {
  auto unbounded = std::make_shared<Model>(model);
  for (int j = 0; j < model.dimension; ++j) {
    const Bounds bounds = std::exchange(unbounded->coordinates[j].bounds, {});
    normal.root.row(j) *= std::exp(bounds.log_slope(normal.mean(j)));
    normal.mean(j) = bounds.own(normal.mean(j));
  }
  return std::make_shared<NormalDensity>(unbounded, normal);
}

Series fit(const Posterior& posterior, const Delta& method, Series series) {
  const Model& model = posterior.model();
  const auto finish = [&](const Vector& mode, Row& row, Series& so_far) {
    set_estimates(estimates_at(model, mode.head(model.dimension), mode.tail(model.actions())), row);
    add_actions(model, mode.tail(model.actions()), row);
    row.details.set("log_evidence", {});
    row.details.set("khat", {});
    if (model.bounded()) note_bounds(model, Energy(model, {.jacobian = false}), mode, so_far);
  };
  ModeLadder ladder(posterior, false, method.solver.step.has_value(), finish);
  return climb(ladder, std::move(series), method.solver, posterior.monitor());
}

Series fit(const Posterior& posterior, const Laplace& method, Series series) {
  const Model& model = posterior.model();
  posterior.require_proper();
  const bool own = method.own_coordinates && model.bounded();
  const auto finish = [&](const Vector& mode, Row& row, Series& so_far) {
    const int d = model.dimension;
    std::optional<Posterior> moved;
    const Posterior& here =
        model.actions() > 0 ? moved.emplace(posterior.at(mode.tail(model.actions()))) : posterior;
    const Energy energy =
        own ? Energy(model, {.jacobian = false}).at(here.actions()) : here.energy();
    if (energy.has_kinks()) {
      throw SolveError(
          "the energy has kinks, so its curvature at the mode says nothing of its "
          "width. Use gaussian, which does not rely on it.");
    }
    const Normal normal = from_curvature(energy, mode.head(d));
    const auto density = own ? in_own_coordinates(model, normal)
                             : std::make_shared<NormalDensity>(here.shared_model(), normal);
    const double log_evidence =
        density->normal().log_determinant() + d * ln_2pi / 2 - *row.functional;
    row.functional.reset();
    row.unknowns += d * (d + 1) / 2;
    if (own) {
      so_far.notes.emplace_back(
          "In the user's coordinates the Gaussian has mass beyond the bounds, so its F is "
          "infinite.");
      describe(here, density, row);
    } else {
      const NormalRules rules(energy, 1);
      const NormalRules::Confirmation check = rules.confirm(*density, rules.adequate(*density));
      if (std::isfinite(check.functional)) row.functional = check.functional;
      row.upper_bound = check.agrees && rules.gauss();
      assess(here, density, check.error, row);
    }
    row.details.set("log_evidence", log_evidence);
  };
  ModeLadder ladder(posterior, !method.own_coordinates, method.solver.step.has_value(), finish);
  return climb(ladder, std::move(series), method.solver, posterior.monitor());
}

}  // namespace

const Family<Delta> Delta::family{"delta", fit};
const Family<Laplace> Laplace::family{"laplace", fit};

}  // namespace ritzkit::bayes
