#include <ritzkit/common/machine.hpp>
#include <ritzkit/stochastic/peaks/dear_search.hpp>
#include <ritzkit/stochastic/peaks/prior_starts.hpp>
#include <ritzkit/stochastic/peaks/profile.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

/// ∇E = 0 by the steps of Gauss and Newton. They are cheaper than Newton's, and far from a minimum
/// better, but converge only linearly.
class GaussNewtonSystem : public StationaritySystem {
 public:
  GaussNewtonSystem(const Model& model, const Energy& energy) : model_(model), energy_(energy) {}

  [[nodiscard]] double functional(const Vector& x) const override { return energy_.at_point(x); }

  [[nodiscard]] Linearisation linearise(const Vector& x) const override {
    const Jet jet = energy_.gradient(x.transpose());
    const Linearisation near = with_hessian(jet.value(0), jet.gradient.transpose(), [this, x] {
      return Matrix(energy_.gauss_newton(x)).selfadjointView<Eigen::Lower>().toDenseMatrix();
    });
    return {near.functional, near.residual, [this, step = near.step](const Vector& residual) {
              return Step{within_reach(model_, step(residual).direction)};
            }};
  }

 private:
  const Model& model_;
  const Energy& energy_;
};

/// Near enough to a minimum for a few of Newton's steps to finish.
Vector approach(const Model& model, const Energy& energy, Vector start) {
  constexpr int most_steps = 40;
  constexpr double near_the_top = 1e-5;  // Of the energy's size, in the decrement.
  if (!std::isfinite(energy.at_point(start))) return start;
  return solve(GaussNewtonSystem(model, energy), std::move(start),
               {.iterations = most_steps, .tolerance = near_the_top})
      .coefficients;
}

/// Each vector back to front. For a field on a symmetric domain that is its mirror image, which
/// eigenvalues and symmetric readings cannot tell from it.
Vector reversed(const Model& model, Vector u) {
  for (Index first = 0, end = 0; first < u.size(); first = end) {
    const std::string vector = model.coordinates[first].declared();
    while (end < u.size() && model.coordinates[end].declared() == vector) ++end;
    u.segment(first, end - first).reverseInPlace();
  }
  return u;
}

class DearSearch {
 public:
  DearSearch(const Model& model, const Energy& energy, Minima& minima)
      : model_(model), energy_(energy), minima_(minima), starts_(model, energy) {}

  bool run() {
    descend_from({starts_.best(), draw()}, true);
    while (tried_ < most_starts) {
      if (look_around_a_peak()) continue;
      if (quiet_ >= quiet_starts && (returns_ >= returns_needed || !minima_.has_mode()))
        return true;
      descend_from({draw(), draw()}, true);
    }
    return false;
  }

 private:
  /// If half of the starts lead to another peak, so many miss it once in sixty times.
  static constexpr int quiet_starts = 6;
  static constexpr int returns_needed = 2, most_starts = 64;

  [[nodiscard]] Vector draw() { return starts_.draw(2 * ForwardMap::lanes); }

  [[nodiscard]] bool is_heavy(const Minimum& minimum) const {
    constexpr double telling_share = 1e-3;  // Less of the mass changes no mean by much.
    return minimum.peak.log_mass > minima_.log_mass() + std::log(telling_share);
  }

  /// Only `independent` starts tell whether the search has seen enough.
  void descend_from(std::vector<Vector> points, bool independent) {
    constexpr double new_share = 0.01;
    energy_.report(fmt::format("looking for peaks, from start {}", tried_ + 1));
    for_chunks(std::ssize(points), 1, [&](Index i, Index /*end*/) {
      points[i] = approach(model_, energy_, std::move(points[i]));
    });
    for (const Vector& x : points) {
      const double before = minima_.log_mass();
      std::optional<std::size_t> found = minima_.near(x, energy_.at_point(x));
      if (!found) found = minima_.try_from(x);
      ++tried_;
      if (independent) ++quiet_;
      if (independent && found && is_heavy(minima_.list()[*found])) ++returns_;
      if (minima_.log_mass() - before > new_share) quiet_ = returns_ = 0;
    }
  }

  /// False if there is no heavy one left to look around.
  bool look_around_a_peak() {
    constexpr std::size_t most_dips = 3;
    const auto peak = std::ranges::find_if(minima_.list(), [&](const Minimum& m) {
      return m.converged && is_heavy(m) && std::ranges::count(explored_, m.point) == 0;
    });
    if (peak == minima_.list().end()) return false;
    const Vector x = explored_.emplace_back(peak->point);
    std::vector<Vector> points;
    if (Vector image = reversed(model_, x); image != x) points.push_back(std::move(image));
    const Candidates dips = dips_through(x);
    std::vector<int> rows = dips.lowest_first();
    std::erase_if(rows, [&](int i) {
      return minima_.near(dips.u.row(i).transpose(), dips.energy(i)).has_value();
    });
    rows.resize(std::min(rows.size(), most_dips));
    for (const int i : rows) points.emplace_back(dips.u.row(i).transpose());
    descend_from(std::move(points), false);
    return true;
  }

  /// Along each axis: at quantiles of the prior, and with the other sign.
  [[nodiscard]] Candidates dips_through(const Vector& x) const {
    // A tenth of the mass apart, and closer in the tails, where that would be a long way.
    constexpr std::array levels{1e-3, 0.02, 0.07, 0.15, 0.25, 0.35, 0.45};
    Candidates dips;
    for (Index j = 0; j < x.size(); ++j) {
      std::vector<double> values{x(j), -x(j)};
      for (const double level : levels)
        values.insert(values.end(), {starts_.quantile(j, level), starts_.quantile(j, 1 - level)});
      std::ranges::sort(values);
      const Index n = std::ssize(values);
      const Array e = along_axis(energy_, x, j, Array::Map(values.data(), n));
      for (Index i = 0; i < n; ++i) {
        const bool is_dip = (i == 0 || e(i) < e(i - 1)) && (i + 1 == n || e(i) < e(i + 1));
        if (!is_dip || values[i] == x(j)) continue;
        Points u = x.transpose();
        u(0, j) = values[i];
        dips.append({u, e.segment(i, 1)});
      }
    }
    return dips;
  }

  const Model& model_;
  const Energy& energy_;
  Minima& minima_;
  PriorStarts starts_;
  std::vector<Vector> explored_;
  int tried_ = 0;
  int quiet_ = 0;    ///< Starts since the last that brought new mass,
  int returns_ = 0;  ///< and those of them that led to a heavy peak.
};

}  // namespace

bool is_dear_to_search(const Energy& energy) {
  constexpr int few_axes = 3;  // Scans along so few cost less than the lattice that follows.
  return energy.has_dear_hessian() && (energy.dimension() > few_axes || energy.is_prohibitive());
}

bool search_from_prior(const Model& model, const Energy& energy, Minima& minima) {
  return DearSearch(model, energy, minima).run();
}

}  // namespace ritzkit::bayes
