// The two approximations that need only a mode. They find it together with the actions.

#include <ritzkit/stochastic/density/statistics.hpp>
#include <ritzkit/stochastic/families/assess.hpp>
#include <ritzkit/stochastic/families/family.hpp>
#include <ritzkit/stochastic/families/normal_rules.hpp>
#include <ritzkit/stochastic/families/sparse_ladder.hpp>
#include <ritzkit/stochastic/maps/sparse_density.hpp>
#include <ritzkit/stochastic/peaks/search.hpp>
#include <ritzkit/stochastic/sparse/newton.hpp>

#include <fmt/format.h>

namespace ritzkit::bayes {
namespace {

void require_plausible(const Model& model, const Vector& u) {
  if (is_plausible(model, u)) return;
  throw SolveError(
      "the density rises without limit towards a bound, so it has no mode. Use gaussian or mcmc, "
      "which need none.");
}

/// Gives up in the neck of a funnel, before the curvature overflows.
class LargePointSystem : public SparsePointSystem {
 public:
  LargePointSystem(const Posterior& posterior, Energy energy)
      : SparsePointSystem(posterior.model(), std::move(energy), posterior.sparsity()),
        model_(posterior.model()) {}

  [[nodiscard]] Linearisation linearise(const Vector& x) const override {
    require_plausible(model_, x);
    return SparsePointSystem::linearise(x);
  }

 private:
  const Model& model_;
};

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
        own_(fixed_steps && !jacobian && !posterior.is_large()),
        energy_(jacobian || !model_.bounded()
                    ? posterior.joint_energy()
                    : Energy(model_, form_, stop_, posterior.monitor().on_progress)),
        finish_(std::move(finish)) {}

  std::optional<Rung> next(const Solution* last) override {
    if (last) return std::nullopt;
    const bool kinks = energy_.has_kinks();
    Vector start = choose_start(kinks ? rounded(0.1) : energy_);
    // Newton's method needs curvature, so a kink is approached through ever sharper roundings.
    constexpr double sharpest = 1e-9;
    for (double radius = 0.1; kinks && !own_ && radius > 2 * sharpest; radius /= 10) {
      start = solve(*free_system(rounded(radius)), start, {}, stop_).coefficients;
    }
    if (own_) {
      system_ =
          std::make_unique<PointSystem>(model_, Energy(model_, {.free = false}, stop_), false);
      return Rung{&*system_, model_.own(start.transpose()).transpose()};
    }
    system_ = free_system(kinks ? rounded(sharpest) : energy_);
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
    if (!own_) require_plausible(model_, mode);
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

  [[nodiscard]] std::unique_ptr<StationaritySystem> free_system(const Energy& energy) const {
    if (posterior_.is_large()) return std::make_unique<LargePointSystem>(posterior_, energy);
    return std::make_unique<PointSystem>(model_, energy);
  }

  Vector choose_start(const Energy& energy) {
    const auto started = [](const Coordinate& c) { return c.start.has_value(); };
    if (std::ranges::all_of(model_.coordinates, started)) {
      return with_start(model_, Vector(energy.dimension()));
    }
    if (posterior_.is_large()) return with_start(model_, posterior_.centre().normal.mean);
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
  std::unique_ptr<StationaritySystem> system_;
  std::string others_;
};

/// Says which coordinates of a mode have run onto their bounds.
void note_bounds(const Model& model, const Energy& energy, const Vector& mode, Series& series) {
  for (Index j = 0; j < mode.size(); ++j) {
    constexpr double level = 1e-9;  // A rise in the energy that is round-off.
    const Coordinate& c = model.coordinates[j];
    constexpr double far_out = 5;  // An iteration that ran onto a bound has gone much further.
    if (!c.bounds.any() || std::abs(mode(j)) < far_out) continue;
    const Vector beyond = mode + std::copysign(10, mode(j)) * Vector::Unit(mode.size(), j);
    if (energy.at_point(beyond) < energy.at_point(mode) + level) {
      series.notes.push_back(fmt::format("The mode of {} lies at the end of its range, {}.", c.name,
                                         c.bounds.declaration(c.name)));
    }
  }
}

[[noreturn]] void refuse_flat_mode() {
  throw SolveError(
      "the curvature at the mode vanishes, so it defines no Gaussian. Use gaussian, "
      "which does not rely on it.");
}

Normal from_curvature(const Energy& energy, const Vector& mode) {
  const std::optional<Matrix> factor = cholesky(energy.hessians(mode.transpose()).matrix());
  const Peak peak = peak_at(energy, mode);
  const Index d = mode.size();
  if (factor && !peak.singular) {
    const Normal normal = Normal::from_precision_factor(mode, *factor);
    if (normal.log_determinant() < peak.normal.log_determinant() + 5.0 * static_cast<double>(d))
      return normal;
  }
  refuse_flat_mode();
}

/// A mode in the user's coordinates. The Gaussian there has the same curvature as that in u, since
/// the gradient is zero.
struct OwnMode {
  std::shared_ptr<const Model> unbounded;
  Vector place;
  Vector slopes;  ///< dθ/du
};

OwnMode in_own_coordinates(const Model& model, const Vector& mode) {
  auto unbounded = std::make_shared<Model>(model);
  OwnMode own{unbounded, mode, mode};
  for (int j = 0; j < model.dimension; ++j) {
    const Bounds bounds = std::exchange(unbounded->coordinates[j].bounds, {});
    own.slopes(j) = std::exp(bounds.log_slope(mode(j)));
    own.place(j) = bounds.own(mode(j));
  }
  return own;
}

/// These two give a row Laplace's Gaussian, and return ln det of the root of its covariance.
double add_dense_laplace(const Posterior& posterior, const Energy& energy, const Vector& mode,
                         bool own, Row& row) {
  Normal normal = from_curvature(energy, mode);
  const int d = normal.dimension();
  row.unknowns += d * (d + 1) / 2;
  if (own) {
    const auto [unbounded, place, slopes] = in_own_coordinates(posterior.model(), mode);
    normal = {place, slopes.asDiagonal() * normal.root};
    describe(posterior, std::make_shared<NormalDensity>(unbounded, normal), row);
    return normal.log_determinant();
  }
  const auto density = std::make_shared<NormalDensity>(posterior.shared_model(), normal);
  const NormalRules rules(energy, 1);
  const NormalRules::Confirmation check = rules.confirm(*density, rules.adequate(*density));
  if (std::isfinite(check.functional)) row.functional = check.functional;
  row.upper_bound = check.agrees && rules.gauss();
  assess(posterior, density, check.error, row);
  return normal.log_determinant();
}

double add_sparse_laplace(const Posterior& posterior, const Energy& energy, const Vector& mode,
                          bool own, Row& row) {
  energy.report("the Hessian at the mode");
  std::optional<SparseNormal> normal =
      SparseNormal::from_precision(mode, energy.sparse_hessian(mode), posterior.sparsity().order);
  if (!normal) refuse_flat_mode();
  row.unknowns += normal->factor.nonZeros();
  if (own) {
    const auto [unbounded, place, slopes] = in_own_coordinates(posterior.model(), mode);
    normal->mean = place;
    normal->factor = Vector(slopes(normal->order)).cwiseInverse().asDiagonal() * normal->factor;
    describe(posterior, sparse_density(unbounded, *normal), row);
  } else {
    assess_sparse(posterior, *normal, row);
  }
  return normal->log_determinant();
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
        own ? Energy(model, {.jacobian = false}, posterior.monitor().stop).at(here.actions())
            : here.energy();
    if (energy.has_kinks()) {
      throw SolveError(
          "the energy has kinks, so its curvature at the mode says nothing of its "
          "width. Use gaussian, which does not rely on it.");
    }
    const double least_energy = std::exchange(row.functional, std::nullopt).value();
    const auto add_laplace = needs_sparse_fit(here) ? add_sparse_laplace : add_dense_laplace;
    const double log_determinant = add_laplace(here, energy, mode.head(d), own, row);
    row.details.set("log_evidence", log_determinant + d * ln_2pi / 2 - least_energy);
    if (own) {
      so_far.notes.emplace_back(
          "In the user's coordinates the Gaussian has mass beyond the bounds, so its F is "
          "infinite.");
    }
  };
  ModeLadder ladder(posterior, !method.own_coordinates, method.solver.step.has_value(), finish);
  return climb(ladder, std::move(series), method.solver, posterior.monitor());
}

template <class Options>
void plan_mode(Options& method, const Limits& limits) {
  if (method.solver.step && limits.model.bounded() && limits.model.dimension > most_dense) {
    limits.fail(
        fmt::format("takes a fixed step with bounds for at most {} parameters. Leave out "
                    "the step.",
                    most_dense));
  }
}

}  // namespace

const Family<Delta> Delta::family{"delta", fit, plan_mode};
const Family<Laplace> Laplace::family{"laplace", fit, plan_mode};

}  // namespace ritzkit::bayes
