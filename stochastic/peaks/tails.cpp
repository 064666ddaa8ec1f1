#include <ritzkit/stochastic/model/light_prior.hpp>
#include <ritzkit/stochastic/peaks/dear_search.hpp>
#include <ritzkit/stochastic/peaks/tails.hpp>
#include <ritzkit/stochastic/peaks/valley.hpp>

#include <algorithm>
#include <utility>

namespace ritzkit::bayes {
namespace {

/// A part of an integral that has fallen by this in its logarithm no longer counts.
constexpr double negligible = 25;

/// Slopes are of logarithms, against ln |θ|. A tail that falls more slowly than the first has no
/// integral that could be computed. A prior such as gamma(0.001, 0.001) has one all the same, and
/// only the second tells it from a density that has none.
constexpr double level_slope = -0.02, level_under_prior = -2e-4;

constexpr double furthest_logarithm = 40;  ///< No prior is vaguer than this.

/// One step out along a valley.
struct Station {
  double position;  ///< ln of the distance; the free coordinate itself if that is a logarithm.
  double log_mass;  ///< For each unit of the position.
  Array log_sizes;  ///< Of each quantity: the furthest that it has strayed from the peak.
};

/// The terms of ∫ p |g|ᵏ along a valley.
class Integral {
 public:
  Integral(const std::vector<Station>& stations, Index quantity, int power)
      : stations_(stations), terms_(stations.size()) {
    for (Index i = 0; const Station& station : stations)
      terms_(i++) = station.log_mass + (power == 0 ? 0 : power * station.log_sizes(quantity));
  }

  /// From the greatest term to the last.
  [[nodiscard]] double fall() const {
    const double last = terms_(terms_.size() - 1);
    if (last == -infinity) return infinity;
    return last == infinity ? 0 : terms_.maxCoeff() - last;
  }

  /// From any term to a later one.
  [[nodiscard]] double deepest_dip() const {
    double top = -infinity, deepest = 0;
    for (const double term : terms_) {
      top = std::max(top, term);
      deepest = std::max(deepest, top - term);
    }
    return deepest;
  }

  /// Whether neither of the last two steps falls faster than this.
  [[nodiscard]] bool levels_off(double slope) const {
    const auto level = [&](Index i) {
      const double run = stations_[i].position - stations_[i - 1].position;
      return terms_(i) > -infinity && terms_(i) >= terms_(i - 1) + slope * run;
    };
    return level(terms_.size() - 1) && level(terms_.size() - 2);
  }

 private:
  const std::vector<Station>& stations_;
  Array terms_;
};

class TailSurvey {
 public:
  TailSurvey(const Model& model, const Energy& energy, const Normal& peak)
      : model_(model), energy_(energy), peak_(peak) {
    std::vector<Formula> formulas;
    for (int j = 0; j < model.dimension; ++j) names_.push_back(model.coordinates[j].name);
    for (const Derived& derived : model.derived) {
      if (model.actions() > 0) break;
      names_.push_back(derived.name);
      formulas.push_back(derived.formula);
    }
    if (!formulas.empty()) derived_.emplace(model, formulas);
    centre_ = quantities(peak.mean.transpose()).row(0);
  }

  void follow(int axis, double side, Tails& tails) const {
    // Left free, another scale may run into the neck of its funnel.
    std::optional<std::vector<Station>> stations = walk(axis, side, {});
    const std::vector<int> others = other_logarithms(model_, axis);
    if (!stations && !others.empty()) stations = walk(axis, side, others);
    if (stations && !stations->empty()) conclude(axis, side, *stations, tails);
  }

 private:
  [[nodiscard]] Points quantities(const Points& u) const {
    Points own = model_.own(u);
    if (!derived_) return own;
    Points all(u.rows(), std::ssize(names_));
    all << own, (*derived_)(own);
    return all;
  }

  /// Over the slice's point and the ends of its axes.
  [[nodiscard]] Array log_sizes(const Slice& slice) const {
    const Matrix axes = slice.axes.value_or(Matrix(slice.point.size(), 0));
    Matrix offsets(axes.rows(), 2 * axes.cols() + 1);
    offsets << axes, -axes, Vector::Zero(axes.rows());
    const Points strays =
        (quantities((offsets.colwise() + slice.point).transpose()).rowwise() - centre_.transpose())
            .abs();
    const Array sizes = strays.isNaN().select(0, strays).colwise().maxCoeff();
    return sizes.unaryExpr([](double size) { return std::log(size); });
  }

  [[nodiscard]] bool is_spent(const std::vector<Station>& stations) const {
    for (Index q = 0; q < centre_.size(); ++q) {
      if (Integral(stations, q, 2).fall() < negligible) return false;
    }
    return Integral(stations, 0, 0).fall() > negligible;
  }

  [[nodiscard]] bool looks_heavy(const std::vector<Station>& stations) const {
    for (Index q = 0; q < centre_.size(); ++q) {
      if (Integral(stations, q, 2).levels_off(level_slope)) return true;
    }
    return false;
  }

  /// In a linear model no height excuses a divergence, so a scale without a prior is followed on.
  [[nodiscard]] bool is_strict(int axis) const {
    const Coordinate& c = model_.coordinates[axis];
    return ((model_.one_peak && c.bounds.any()) || c.is_log_scale) && !c.has_prior;
  }

  /// The stations out to the far end; none if the tail is light, and nothing if the valley is lost.
  [[nodiscard]] std::optional<std::vector<Station>> walk(int axis, double side,
                                                         const std::vector<int>& held) const {
    // A logarithm moves by 2 at most, and ends where a variance has lost twelve digits.
    const bool logarithm = model_.coordinates[axis].is_logarithm();
    // A peak that is level in some direction has widths that mean nothing.
    const double size = std::max(peak_.conditional_sd()(axis), std::abs(peak_.mean(axis)));
    const double width = std::min(peak_.sd()(axis), logarithm ? 1 : size);
    const double end = logarithm ? 14 : 1e9 * width, far_enough = logarithm ? 6 : 1e3 * width;
    const double last_end = logarithm ? furthest_logarithm : 1e17 * width;
    const auto further = [&](double r) { return std::min(3 * r, logarithm ? r + 2 : infinity); };

    Valley valley(model_, energy_, peak_.mean, axis, held);
    std::vector<Station> stations;
    Slice last;
    double reached = 0, first_energy = 0;
    // A vague prior may yet end a tail that looks heavy.
    const auto goes_on = [&](double r) {
      return r < end ||
             (model_.coordinates[axis].confined() && r < last_end && looks_heavy(stations));
    };
    for (double r = width; goes_on(reached); reached = std::exchange(r, further(r))) {
      Slice slice = valley.move_to(peak_.mean(axis) + side * r);
      if (stations.empty()) first_energy = slice.energy;
      // On level ground there is no strict minimum, and the valley is taken to keep its width.
      const bool level = !logarithm && slice.energy < first_energy + 1 && !stations.empty();
      if (!slice.axes && !level) break;
      if (!slice.axes) slice.log_volume = last.log_volume;

      Station station{logarithm ? r : std::log(r), 0, log_sizes(slice)};
      if (!stations.empty()) {
        // A curvature that merely underflows must not pass for a volume that grows.
        const double fastest = 2 * model_.dimension * (station.position - stations.back().position);
        slice.log_volume = std::min(slice.log_volume, last.log_volume + fastest);
        station.log_sizes = station.log_sizes.max(stations.back().log_sizes);
      }
      station.log_mass = slice.log_volume - slice.energy + (logarithm ? 0 : station.position);
      stations.push_back(std::move(station));
      last = std::move(slice);
      if (is_spent(stations) &&
          (!is_strict(axis) || stations.back().log_mass < -1e6 - first_energy))
        return std::vector<Station>();
    }
    if (reached < far_enough || stations.size() < 3) return std::nullopt;
    return stations;
  }

  void conclude(int axis, double side, const std::vector<Station>& stations, Tails& tails) const {
    const Coordinate& c = model_.coordinates[axis];
    const Integral mass(stations, 0, 0);
    if (mass.levels_off(level_slope)) {
      // A prior ends its tail, however far out. Only at a bound can a likelihood outgrow it.
      const bool to_bound = std::isfinite(side < 0 ? c.bounds.lower : c.bounds.upper);
      if (c.has_prior && !(to_bound && mass.levels_off(level_under_prior))) {
        const bool lost = c.is_logarithm() && stations.back().position < furthest_logarithm;
        if (lost && to_bound && mass.fall() < low_plateau) tails.too_deep = axis;
        if (c.is_logarithm() && to_bound && mass.fall() < low_plateau) tails.long_neck = axis;
        return;
      }
      const bool low = mass.deepest_dip() > low_plateau && !is_strict(axis);
      (low ? tails.plateau : tails.improper) = axis;
      return;
    }
    for (Index q = 0; q < centre_.size(); ++q) {
      for (const int power : {2, 1}) {
        const Integral moment(stations, q, power);
        if (moment.fall() > negligible || !moment.levels_off(level_slope)) break;
        int& existing = tails.moments.try_emplace(names_[q], 2).first->second;
        existing = std::min(existing, power - 1);
      }
    }
  }

  const Model& model_;
  const Energy& energy_;
  const Normal& peak_;
  std::vector<std::string> names_;
  std::optional<Quantities> derived_;
  Array centre_;
};

}  // namespace

Tails follow_tails(const Model& model, const Energy& energy, const Peak& peak) {
  // Given its scales, a generalised linear model is log-concave. If it has a true peak, it then
  // falls exponentially in all its other parameters.
  const std::vector<int> axes = valley_axes(model, energy, [&](int j) {
    if (is_dear_to_search(energy) && has_light_prior(model, j)) return false;
    return !model.one_peak || (!peak.regular && !model.coordinates[j].has_prior);
  });
  Tails tails;
  if (axes.empty() || energy.is_quadratic()) return tails;
  const TailSurvey survey(model, energy, peak.normal);
  for (const int axis : axes) {
    for (const double side : {-1.0, 1.0}) survey.follow(axis, side, tails);
    if (tails.improper) break;
  }
  return tails;
}

}  // namespace ritzkit::bayes
