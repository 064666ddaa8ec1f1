#include <ritzkit/stochastic/model/structure.hpp>
#include <ritzkit/stochastic/peaks/dear_search.hpp>
#include <ritzkit/stochastic/peaks/prior_starts.hpp>
#include <ritzkit/stochastic/peaks/scan.hpp>
#include <ritzkit/stochastic/peaks/search.hpp>
#include <ritzkit/stochastic/peaks/valley.hpp>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

constexpr double search_operations = 3e10;  ///< For a whole search: some seconds.
constexpr double stage_operations = 4e8;    ///< For one set of starts, scans or descents.
constexpr std::size_t most_minima = 400;

/// A peak with less than this share of the mass changes no mean by much.
constexpr double telling_share = 1e-3;

/// Gives each coordinate in turn its best order of magnitude, since no units can be assumed.
Vector by_magnitude(const Model& model, const Energy& energy, Vector x) {
  const Array exponents = Array::LinSpaced(37, -9, 9) * std::numbers::ln10;
  for (int round = 0; round < (x.size() <= 12 ? 2 : 1); ++round) {
    for (Index j = 0; j < x.size(); ++j) {
      Array values(2 * exponents.size() + 1);
      values << x(j), exponents.exp(), -exponents.exp();
      if (model.coordinates[j].bounds.any()) values = Array::LinSpaced(37, -18, 18);
      const Array e = along_axis(energy, x, j, values);
      x(j) = values(std::ranges::min_element(e) - e.begin());
    }
  }
  return x;
}

Vector guessed(const Model& model, Vector u) {
  for (Index j = 0; j < u.size(); ++j) {
    const Coordinate& c = model.coordinates[j];
    if (c.guess) u(j) = c.bounds.free(*c.guess);
  }
  return u;
}

void try_bumps(const Model& model, int dimension, Minima& minima) {
  constexpr std::size_t most_bumps = 100;
  for (std::size_t tried = 0; const std::map<int, double>& centre : centres_of_bumps(model)) {
    Vector u = Vector::Zero(dimension);
    for (const auto& [j, value] : centre) {
      const Bounds& bounds = model.coordinates[j].bounds;
      if (j < dimension && bounds.contains(value)) u(j) = bounds.free(value);
    }
    minima.try_from(u);
    if (++tried == most_bumps) break;
  }
}

/// Where a prior and the data disagree, a small scale sides with the data and a large one with
/// the prior. Each dip in the valley of a scale is another peak.
void follow_scales(const Model& model, const Energy& energy, Minima& minima) {
  constexpr double first_step = 0.75, step = 1.25;  // In ln σ.
  constexpr int steps = 11;
  const Minimum from = minima.list()[0];
  for (const int axis : valley_axes(model, energy, [](int) { return false; })) {
    for (const double side : {-1.0, 1.0}) {
      Valley valley(model, energy, from.point, axis, other_logarithms(model, axis));
      Slice last{from.point, from.energy};
      bool falling = false;
      for (int k = 0; k < steps && std::isfinite(last.energy); ++k) {
        Slice slice = valley.move_to(from.point(axis) + side * (first_step + k * step));
        const bool at_open_end = k + 1 == steps && side > 0;
        const bool falls = slice.energy < last.energy;
        if (falling && (!falls || at_open_end)) minima.try_from(last.point);
        falling = falls;
        last = std::move(slice);
      }
    }
  }
}

/// The images of x under the symmetries that models tend to have: one or two changes of sign, and
/// exchanges of one or two pairs, which relabel two components.
Points mirror_images(const Model& model, const Vector& x, const std::vector<int>& axes) {
  constexpr std::size_t most_for_pairs = 10;  // Their number grows as the fourth power.
  std::vector<std::pair<int, int>> moves;     // An axis with itself changes its sign.
  for (const int i : axes) {
    for (const int j : axes) {
      const bool alike = model.coordinates[i].bounds.any() == model.coordinates[j].bounds.any();
      if (j == i || (j < i && alike && axes.size() <= 2 * most_for_pairs)) moves.emplace_back(i, j);
    }
  }
  const auto moved = [&](Vector y, std::size_t move) {
    const auto [i, j] = moves[move];
    if (i == j) {
      y(i) = -y(i);
    } else {
      std::swap(y(i), y(j));
    }
    return y;
  };
  std::vector<Vector> images{-x};
  for (std::size_t a = 0; a < moves.size(); ++a) {
    images.push_back(moved(x, a));
    for (std::size_t b = 0; b < a && axes.size() <= most_for_pairs; ++b)
      images.push_back(moved(moved(x, a), b));
  }
  Points u(images.size(), x.size());
  for (Index i = 0; const Vector& image : images) u.row(i++) = image.transpose();
  return u;
}

class Search {
 public:
  Search(const Model& model, const Energy& energy, Minima& minima)
      : model_(model),
        d_(energy.dimension()),
        minima_(minima),
        starts_(model, d_),
        profile_(model, energy),
        axes_(all_but(profile_.linear().empty() ? std::vector<int>() : gaussian_parameters(model),
                      d_)),
        sample_(affordable(profile_.point_cost() * 4, 16, 128 * std::min(d_, 8))),
        population_(affordable(profile_.step_cost() * 25, 3, 16)) {
    if (axes_.empty()) axes_ = all_but({}, d_);
  }

  /// Whether the search is settled.
  bool run() {
    constexpr int most_rounds = 40, quiet_rounds = 4, returns_needed = 2;
    if (d_ == 1) return run_on_line();
    int quiet = 0, returns = 0;  // Rounds since the last new mass, and those that came back to it.
    for (int round = 0; round < most_rounds; ++round) {
      const double before = minima_.log_mass();
      returned_ = false;
      run_round();
      const bool new_mass = minima_.log_mass() - before > 10 * telling_share;
      quiet = new_mass ? 0 : quiet + 1;
      if (returned_) ++returns;
      if (new_mass) returns = 0;
      if (quiet > 0 && returns > 0 && minima_.list().size() == 1 && !scattered_) return resolved_;
      if (quiet >= quiet_rounds && (returns >= returns_needed || !minima_.has_mode())) break;
      if (is_full() || (round > 0 && profile_.spent() > search_operations)) break;
    }
    if (!minima_.has_mode()) return resolved_ && quiet > 0;
    return resolved_ && quiet > 0 && (returns > 0 || minima_.list().size() == 1);
  }

 private:
  [[nodiscard]] static Index affordable(double cost, double least, double most) {
    return static_cast<Index>(std::clamp(stage_operations / cost, least, most));
  }

  [[nodiscard]] bool is_full() const { return minima_.list().size() >= most_minima; }

  /// One scan covers a single coordinate.
  bool run_on_line() {
    const Vector x = minima_.list().empty() ? Vector::Zero(1) : minima_.list()[0].point;
    descend_from_dips(dips_through(x));
    return resolved_;
  }

  void run_round() {
    constexpr int most_moves = 8;
    constexpr double gain = 0.1;  // In the energy; less is not worth another look around.
    Candidates leader = descend_from(some_of(profile_.with_scales(starts_.points(sample_))));
    for (int move = 0; move < most_moves && leader.size() > 0; ++move) {
      const Vector x = leader.u.row(0).transpose();
      const std::optional<std::size_t> known = minima_.near(x, leader.energy(0));
      if (known && !is_new(minima_.list()[*known].point, explored_)) break;
      Candidates around = descend_from_dips(dips_through(x));
      around.append(descend_from(some_of(profile_.with_scales(redrawn(x)))));
      if (around.size() == 0 || around.energy.minCoeff() > leader.energy(0) - gain) break;
      leader = around.pick({around.lowest_first()[0]});
    }
    // The images of a peak say nothing on whether a round can find it.
    const bool returned = returned_;
    while (mirror_a_peak() && profile_.spent() < search_operations) {
    }
    returned_ = returned;
  }

  static bool is_new(const Vector& x, std::vector<Vector>& seen) {
    if (std::ranges::count(seen, x) > 0) return false;
    seen.push_back(x);
    return true;
  }

  /// Tries the images of one heavy peak. False if none is left.
  bool mirror_a_peak() {
    for (const Minimum& minimum : minima_.list()) {
      if (!is_heavy(minimum) || minimum.peak.singular || !is_new(minimum.point, mirrored_))
        continue;
      const Candidates images = profile_(mirror_images(model_, minimum.point, axes_));
      std::vector<int> rows = images.lowest_first();
      std::erase_if(rows, [&](int i) {
        return minima_.near(images.u.row(i).transpose(), images.energy(i)).has_value();
      });
      rows.resize(std::min<std::size_t>(rows.size(), population_ / 2));
      descend_from(images.pick(rows));
      return !is_full();
    }
    return false;
  }

  [[nodiscard]] bool is_heavy(const Minimum& minimum) const {
    return minimum.peak.log_mass > minima_.log_mass() + std::log(telling_share);
  }

  /// Copies of x with up to three coordinates drawn afresh.
  [[nodiscard]] Points redrawn(const Vector& x) {
    Points u = x.transpose().array().replicate(sample_, 1);
    for (Index i = 0; i < sample_; ++i) {
      for (Index k = 0; k <= i % 2 + 1; ++k) {
        const int j = axes_[starts_.below(std::ssize(axes_))];
        u(i, j) = starts_.value(j);
      }
    }
    return u;
  }

  /// A population: the lowest points, and as many from anywhere in the better half.
  [[nodiscard]] Candidates some_of(const Candidates& points) {
    std::vector<int> rows = points.lowest_first();
    const Index kept = std::min(population_, std::ssize(rows)), pool = std::ssize(rows) / 2;
    for (Index i = (kept + 1) / 2; i < std::min(kept, pool); ++i)
      std::swap(rows[i], rows[i + starts_.below(pool - i)]);
    rows.resize(kept);
    return points.pick(rows);
  }

  /// Along each axis: at many scales around x, and wherever a start might be. Best first.
  [[nodiscard]] Candidates dips_through(const Vector& x) {
    constexpr double unresolved_share = 0.02;
    const double cost = profile_.point_cost() * static_cast<double>(axes_.size());
    const Index count = affordable(2 * cost, 16, d_ == 1 ? 400 : 200);
    const Array distances = Array::LinSpaced(count / 2, -9, 9).exp();
    Candidates dips, ranks;
    for (const int j : axes_) {
      const double unit = minima_.list().empty() ? 1 : minima_.list()[0].peak.normal.sd()(j) * 100;
      std::vector<double> values{x(j)};
      for (const double r : distances)
        values.insert(values.end(), {x(j) - unit * r, x(j) + unit * r});
      for (Index i = 0; i < count; ++i) values.push_back(starts_.value(j));

      const bool waves = oscillates(model_, j);
      // Without a prior there is no end to the waves.
      const double ample = model_.coordinates[j].confined() ? 2e5 : 3e4;
      const Index most = waves ? affordable(profile_.point_cost() / 4, 2e3, ample) : 3 * count;
      const Scan scan = scan_axis(profile_, starts_, x, j, std::move(values), most);
      if (waves && scan.unresolved > unresolved_share) resolved_ = false;
      dips.append(scan.dips);
      ranks.append({scan.dips.u, scan.ranks});
    }
    return dips.pick(ranks.lowest_first());
  }

  /// In their order, for as long as they bring new mass. Returns the best of each population.
  Candidates descend_from_dips(const Candidates& dips) {
    const std::vector<int> rows = all_but({}, static_cast<int>(dips.size()));
    const auto batch = static_cast<std::size_t>(d_ == 1 ? 64 : population_);
    Candidates best;
    for (std::size_t first = 0; first < rows.size(); first += batch) {
      const double before = minima_.log_mass();
      const std::span part = std::span(rows).subspan(first, std::min(batch, rows.size() - first));
      best.append(descend_from(dips.pick({part.begin(), part.end()})));
      if (first > 0 && !(minima_.log_mass() - before > telling_share)) break;
      if (is_full()) {
        resolved_ = false;
        break;
      }
    }
    return best;
  }

  /// Records the minima that the points lead to, and returns the lowest point that was reached.
  Candidates descend_from(Candidates points) {
    constexpr int most_failures = 2;  // A descent that does not converge takes long.
    if (d_ > 1) points = profile_.descend(std::move(points));
    const std::vector<int> rows = points.lowest_first();
    if (rows.empty()) return {};
    int failures = 0;
    for (const int i : rows) {
      const Vector x = points.u.row(i).transpose();
      std::optional<std::size_t> found = minima_.near(x, points.energy(i));
      const bool worth_it =
          d_ == 1 || (minima_.may_matter(points.energy(i)) && failures < most_failures);
      if (!found && worth_it) {
        found = minima_.try_from(x);
        if (!found || !minima_.list()[*found].converged) ++failures;
      }
      if (found && is_heavy(minima_.list()[*found])) {
        returned_ = true;
      } else {
        scattered_ = true;
      }
    }
    return points.pick({rows[0]});
  }

  const Model& model_;
  int d_;
  Minima& minima_;
  Starts starts_;
  Profile profile_;
  std::vector<int> axes_;  ///< The coordinates that the profile does not settle.
  Index sample_, population_;
  std::vector<Vector> explored_, mirrored_;
  bool returned_ = false;   ///< Whether this round has reached a heavy peak.
  bool scattered_ = false;  ///< Whether any descent has ended elsewhere.
  bool resolved_ = true;    ///< Whether every scan could follow its waves and take its dips.
};

/// Returns whether the search is settled.
bool search_thoroughly(const Model& model, const Energy& energy, bool linear, Minima& minima) {
  const Vector origin = Vector::Zero(energy.dimension());
  if (energy.solves()) minima.try_from(PriorStarts(model, energy).best());
  if (!linear || !minima.has_mode()) minima.try_from(origin);
  if (!linear || !minima.has_mode()) {
    minima.try_from(by_magnitude(model, energy, origin));
    if (model.has_start()) minima.try_from(with_start(model, origin));
    if (model.coordinates[0].guess) minima.try_from(guessed(model, origin));
  }
  if (!linear || minima.list().empty()) {
    try_bumps(model, energy.dimension(), minima);
    return Search(model, energy, minima).run();
  }
  if (minima.has_mode() && !model.prior.empty()) follow_scales(model, energy, minima);
  return true;
}

}  // namespace

Minima find_minima(const Model& model, const Energy& energy) {
  Minima minima(model, energy);
  const bool linear = model.one_peak || energy.is_quadratic();
  minima.settled = !linear && is_dear_to_search(energy)
                       ? search_from_prior(model, energy, minima)
                       : search_thoroughly(model, energy, linear, minima);
  if (minima.list().empty()) {
    refuse_zero_density(model);
  }
  return minima;
}

}  // namespace ritzkit::bayes
