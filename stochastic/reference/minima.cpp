#include <ritzkit/stochastic/density/normal.hpp>
#include <ritzkit/stochastic/reference/minima.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

/// The energy along one axis through `x`.
Array along_axis(const Energy& energy, const Vector& x, Index axis, const Array& values) {
  Points line = x.transpose().array().replicate(values.size(), 1);
  line.col(axis) = values;
  return energy(line);
}

class Search {
 public:
  Search(const Model& model, const Energy& energy)
      : model_(model), energy_(energy), d_(energy.dimension()) {}

  std::vector<Minimum> run() {
    const Vector origin = Vector::Zero(d_);
    try_from(origin);
    const bool single = model_.one_peak || energy_.is_quadratic();
    if (single && !found_.empty() && found_[0].converged) return found_;

    try_from(by_magnitude(origin));
    if (model_.has_start()) try_from(with_start(model_, origin));
    if (model_.coordinates[0].guess) try_from(guess());
    if (found_.empty() || !single) scatter();
    if (found_.empty()) {
      throw InputError(model_.location,
                       "the density is zero or undefined at every point that was tried. Check that "
                       "each parameter has the bounds that its formulas need, or give a start.");
    }
    if (d_ <= 3 && !single) scan_axes();
    return found_;
  }

 private:
  void try_from(const Vector& start) {
    if (!std::isfinite(energy_.at_point(start))) return;
    const Minimum minimum = descend(model_, energy_, start);
    if (!found_.empty() && !found_[0].converged) found_.resize(minimum.converged ? 0 : 1);
    if (!minimum.converged && !found_.empty()) return;
    if (std::ranges::any_of(found_, [&](const Minimum& m) { return same(m, minimum); })) return;
    // Of equal minima the first stays first, whatever the round-off.
    const double above = minimum.energy + 1e-11 * (1 + std::abs(minimum.energy));
    found_.insert(std::ranges::upper_bound(found_, above, {}, &Minimum::energy), minimum);
  }

  /// Whether two minima have the same height and no ridge between them.
  [[nodiscard]] bool same(const Minimum& a, const Minimum& b) const {
    const double noise = 1e-9 * (1 + std::abs(a.energy));
    return std::abs(a.energy - b.energy) < noise &&
           energy_.at_point(0.618 * a.point + 0.382 * b.point) < a.energy + noise;
  }

  [[nodiscard]] Vector guess() const {
    Vector u = Vector::Zero(d_);
    for (Index j = 0; j < d_; ++j) {
      const Coordinate& c = model_.coordinates[j];
      if (c.guess) u(j) = c.bounds.free(*c.guess);
    }
    return u;
  }

  /// Gives each coordinate in turn its best order of magnitude, since no units can be assumed.
  [[nodiscard]] Vector by_magnitude(Vector x) const {
    const Array exponents = Array::LinSpaced(37, -9, 9) * std::numbers::ln10;
    for (int round = 0; round < (d_ <= 12 ? 2 : 1); ++round) {
      for (Index j = 0; j < d_; ++j) {
        Array values(2 * exponents.size() + 1);
        values << x(j), exponents.exp(), -exponents.exp();
        if (model_.coordinates[j].bounds.any()) values = Array::LinSpaced(37, -18, 18);
        const Array e = along_axis(energy_, x, j, values);
        x(j) = values(std::ranges::min_element(e) - e.begin());
      }
    }
    return x;
  }

  /// The numbers that the model was given, which are where locations tend to lie.
  [[nodiscard]] std::vector<const Array*> columns() const {
    std::vector<const Array*> all;
    for (const auto& [name, variable] : model_.variables) {
      if (variable.is_data()) all.push_back(&variable.values);
    }
    return all;
  }

  void scatter() {
    const double affordable = 2e7 / (energy_.cost() * static_cast<double>(d_));
    const int starts =
        static_cast<int>(std::clamp(affordable, 4.0, d_ <= 12 ? 12.0 * std::min<int>(d_, 4) : 8));
    const Points random = sobol_points(static_cast<int>(d_), starts);
    const std::vector<const Array*> data = columns();
    // Where the first starts all agree, more are unlikely to differ.
    const auto settled = [&](int k) {
      return k >= (d_ <= 3 ? 16 : 6) && found_.size() == 1 && found_[0].converged;
    };
    for (int k = 0; k < starts && !settled(k); ++k) {
      const Vector best =
          found_.empty() || !found_[0].converged ? Vector::Zero(d_) : found_[0].point;
      Vector x = best;
      for (Index j = 0; j < d_; ++j) {
        const double r = random(k, j), symmetric = 2 * r - 1;
        const Array* column = data.empty() ? nullptr : data[(k / 4) % data.size()];
        if (model_.coordinates[j].bounds.any()) {
          x(j) = (k % 4 == 0 ? 0 : best(j)) + 2 * symmetric;
        } else if (k % 4 == 0) {
          x(j) = symmetric * std::pow(4.0, 1 + k / 4 % 4);
        } else if (k % 4 == 1 && column) {
          x(j) = (*column)(static_cast<Index>(r * static_cast<double>(column->size())));
        } else {
          x(j) = 3 * symmetric * best(j) + (best(j) == 0 ? symmetric : 0);
        }
      }
      try_from(x);
    }
    if (found_.empty() || d_ > 8) return;
    // Symmetries: mirror images, and the swapped labels of a mixture.
    const Vector best = found_[0].point;
    try_from(-best);
    for (Index i = 0; i < d_; ++i) {
      for (Index j = 0; j <= i; ++j) {
        if (model_.coordinates[i].bounds.any() != model_.coordinates[j].bounds.any()) continue;
        Vector x = best;
        i == j ? void(x(i) = -x(i)) : std::swap(x(i), x(j));
        try_from(x);
      }
    }
  }

  /// Looks for dips along each axis through the best minimum, finely near it and coarsely far off.
  void scan_axes() {
    const Vector best = found_[0].point;
    const Points hessian = energy_.hessians(best.transpose());
    const Index n = energy_.cost() < 1e4 ? 2001 : 201;
    const Array t = Array::LinSpaced(n, -12, 12);
    for (Index j = 0; j < d_; ++j) {
      const double width = hessian(j, j) > 1e-12 ? 4 / std::sqrt(hessian(j, j)) : 1;
      const Array values = best(j) + width * (t.exp() - (-t).exp()) / 2;
      const Array e = along_axis(energy_, best, j, values);
      std::vector<Index> dips;
      for (Index i = 1; i + 1 < n; ++i) {
        if (e(i) < e(i - 1) - 1e-9 && e(i) <= e(i + 1) && i != n / 2) dips.push_back(i);
      }
      std::ranges::sort(dips, {}, [&](Index i) { return std::pair(e(i), i); });
      dips.resize(std::min<std::size_t>(dips.size(), d_ == 1 ? 64 : 16));
      for (const Index i : dips) {
        Vector x = best;
        x(j) = values(i);
        try_from(x);
      }
    }
  }

  const Model& model_;
  const Energy& energy_;
  Index d_;
  std::vector<Minimum> found_;
};

}  // namespace

PointSystem::PointSystem(const Model& model, Energy energy, bool free)
    : model_(model), energy_(std::move(energy)), free_(free) {}

double PointSystem::functional(const Vector& x) const {
  for (Index j = 0; j < x.size() && !free_; ++j) {
    if (!model_.coordinates[j].bounds.contains(x(j))) return infinity;
  }
  return energy_.at_point(x);
}

Linearisation PointSystem::linearise(const Vector& x) const {
  const Jet jet = energy_.gradient(x.transpose());
  const Matrix hessian = energy_.hessians(x.transpose());
  Linearisation near = with_hessian(free_ ? jet.value(0) : functional(x), jet.gradient.transpose(),
                                    [hessian] { return hessian; });
  // A parameter many widths from zero is rounded by that much more.
  const double widths = x.cwiseAbs().dot(hessian.diagonal().cwiseAbs().cwiseSqrt());
  near.magnitude = 1 + (widths < 1e12 ? widths / 100 : 0);
  near.step = [this, newton = std::move(near.step)](const Vector& residual) {
    constexpr double most = 4;
    Step step = newton(residual);
    double longest = most;
    for (Index j = 0; j < residual.size() && free_; ++j) {
      if (model_.coordinates[j].bounds.any())
        longest = std::max(longest, std::abs(step.direction(j)));
    }
    step.direction *= most / longest;
    return step;
  };
  return near;
}

bool is_plausible(const Model& model, const Vector& u) {
  for (Index j = 0; j < u.size(); ++j) {
    if (model.coordinates[j].bounds.any() && std::abs(u(j)) > 150) return false;
  }
  return true;
}

Minimum descend(const Model& model, const Energy& energy, const Vector& start) {
  const Solution solution = solve(PointSystem(model, energy), start);
  // After so great a fall the solver takes much for round-off that is not.
  if (solution.converged &&
      solution.history[0] - solution.functional > 1e13 * (1 + std::abs(solution.functional))) {
    return descend(model, energy, solution.coefficients);
  }
  return {start, solution.coefficients, solution.functional,
          solution.converged && is_plausible(model, solution.coefficients)};
}

std::vector<Minimum> find_minima(const Model& model, const Energy& energy) {
  return Search(model, energy).run();
}

std::string other_minima(const Model& model, const std::vector<Minimum>& minima) {
  if (minima.size() < 2) return "";
  const Points own = model.own(minima[1].point.transpose());
  std::vector<std::string> place;
  for (Index j = 0; j < std::min<Index>(own.cols(), 4); ++j) {
    place.push_back(fmt::format("{} = {:.4g}", model.coordinates[j].name, own(0, j)));
  }
  const double higher = minima[1].energy - minima[0].energy;
  return fmt::format(
      "The energy has other minima: the search found {} in all. The next, at {}{}, is {}.",
      minima.size(), fmt::join(place, ", "), own.cols() > 4 ? ", …" : "",
      higher < 1e-8 ? "as low" : fmt::format("higher by {:.3g}", higher));
}

Vector with_start(const Model& model, Vector others) {
  for (Index j = 0; j < others.size(); ++j) {
    const Coordinate& c = model.coordinates[j];
    if (c.start) others(j) = c.bounds.free(*c.start);
  }
  return others;
}

}  // namespace ritzkit::bayes
