#include <ritzkit/stochastic/peaks/minima.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

namespace ritzkit::bayes {
PointSystem::PointSystem(const Model& model, Energy energy, bool free, std::vector<int> held)
    : model_(model), energy_(std::move(energy)), free_(free), held_(std::move(held)) {}

double PointSystem::functional(const Vector& x) const {
  for (Index j = 0; j < x.size() && !free_; ++j) {
    if (!model_.coordinates[j].bounds.contains(x(j))) return infinity;
  }
  return energy_.at_point(x);
}

Linearisation PointSystem::linearise(const Vector& x) const {
  Jet jet = energy_.gradient(x.transpose());
  hessian_ = energy_.hessians(x.transpose());
  for (const int j : held_) {
    jet.gradient(0, j) = 0;
    hessian_.row(j).setZero();
    hessian_.col(j) = Vector::Unit(x.size(), j);
  }
  const Matrix hessian = hessian_;
  Linearisation near = with_hessian(free_ ? jet.value(0) : functional(x), jet.gradient.transpose(),
                                    [hessian] { return hessian; });
  // A parameter many widths from zero is rounded by that much more.
  const double widths = x.cwiseAbs().dot(hessian.diagonal().cwiseAbs().cwiseSqrt());
  near.magnitude = 1 + (widths < 1e12 ? widths / 100 : 0);
  near.step = [this, newton = std::move(near.step)](const Vector& residual) {
    Step step = newton(residual);
    if (free_) step.direction = within_reach(model_, std::move(step.direction));
    return step;
  };
  return near;
}

Vector within_reach(const Model& model, Vector step) {
  constexpr double most = 4;
  double longest = most;
  for (Index j = 0; j < step.size(); ++j) {
    if (model.coordinates[j].bounds.any()) longest = std::max(longest, std::abs(step(j)));
  }
  step *= most / longest;
  return step;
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
  constexpr double great_fall = 1e13;
  if (solution.converged && solution.history[0] - solution.functional >
                                great_fall * (1 + std::abs(solution.functional))) {
    return descend(model, energy, solution.coefficients);
  }
  return {start, solution.coefficients, solution.functional,
          solution.converged && is_plausible(model, solution.coefficients)};
}

/// Whether two minima have the same height and no ridge between them.
bool Minima::same(const Minimum& a, const Minimum& b) const {
  const double noise = energy_round_off * (1 + std::abs(a.energy));
  return std::abs(a.energy - b.energy) < noise &&
         energy_.at_point(0.618 * a.point + 0.382 * b.point) < a.energy + noise;
}

std::optional<std::size_t> Minima::near(const Vector& x, double energy) const {
  constexpr double top = 0.05;             // The energy's rise at a third of a peak's width.
  constexpr double undercut = 1e-3 * top;  // A point lower by more belongs to a better minimum.
  for (std::size_t i = 0; i < list_.size(); ++i) {
    const Minimum& known = list_[i];
    const double rise = energy - known.energy;
    if (!(rise > -undercut && rise < top)) continue;
    Points both(2, x.size());
    both << x.transpose(), known.point.transpose();
    const Points z = known.peak.normal.whiten(both);
    if ((z.row(0) - z.row(1)).square().sum() < 4 * top) return i;
  }
  return std::nullopt;
}

bool Minima::may_matter(double energy) const {
  // A vague prior may be e¹⁵ times as wide as a peak. What is flat has no width to speak of.
  const bool has_widths = !model_->has_flat_location() || model_->one_peak;
  return energy < lowest_ + (has_widths ? 50 + 15 * energy_.dimension() : 100);
}

bool Minima::is_plateau(const Minimum& minimum) const {
  const bool endless = minimum.peak.open || minimum.peak.singular || !minimum.converged;
  return model_->has_flat_location() && (endless || levels_off_) &&
         minimum.energy > lowest_ + low_plateau;
}

/// Whether the energy there has no digits left, as where huge terms cancel. Noise has many minima.
bool Minima::is_round_off(const Vector& x) const {
  if (energy_.may_jump()) return false;
  constexpr double last_digits = 1e-14;  // A relative step that changes a smooth energy by nothing.
  constexpr double noisy = 0.01;         // The density then changes by 1%.
  const Array factors = 1 + last_digits * Array::LinSpaced(8, -4, 3);
  const Array e = energy_((factors.matrix() * x.transpose()).array());
  return e.allFinite() &&
         e.maxCoeff() - e.minCoeff() > noisy + energy_round_off * e.abs().maxCoeff();
}

/// In the neck of a funnel the energy falls without end and there is no mass, so the start says
/// more than the end.
std::optional<Peak> Minima::peak_of_stray(const Minimum& stray) const {
  constexpr double neck = 20;  // In ln σ.
  bool in_neck = false;
  for (Index j = 0; j < stray.point.size(); ++j) {
    if (model_->coordinates[j].is_logarithm() && std::abs(stray.point(j)) > neck) in_neck = true;
  }
  if (model_->one_peak || in_neck || !std::isfinite(stray.energy)) {
    if (!list_.empty()) return std::nullopt;
    return peak_at(energy_, stray.start, false);
  }
  const Peak peak = peak_at(energy_, stray.point);
  const auto accounts_for_it = [&](const Minimum& known) {
    const double distance = known.peak.normal.whiten(peak.normal.mean.transpose()).matrix().norm();
    return known.peak.log_mass > peak.log_mass - 1 && (distance < 3 || !known.converged);
  };
  if (std::ranges::any_of(list_, accounts_for_it)) return std::nullopt;
  return peak;
}

std::optional<std::size_t> Minima::try_from(const Vector& start) {
  if (!std::isfinite(energy_.at_point(start))) return std::nullopt;
  Minimum minimum = descend(*model_, energy_, start);
  if (!list_.empty() && is_round_off(minimum.point)) return std::nullopt;
  const auto find = [&](const auto& test) -> std::optional<std::size_t> {
    const auto found = std::ranges::find_if(list_, test);
    if (found == list_.end()) return std::nullopt;
    return found - list_.begin();
  };
  if (minimum.converged) {
    const auto known = find([&](const Minimum& m) { return m.converged && same(m, minimum); });
    if (known) return known;
    minimum.peak = peak_at(energy_, minimum.point);
    if (minimum.peak.open && !model_->one_peak) levels_off_ = true;
  } else if (const std::optional<Peak> peak = peak_of_stray(minimum)) {
    minimum.peak = *peak;
    minimum.energy = energy_.at_point(peak->normal.mean);
  } else {
    return std::nullopt;
  }
  // Of equal minima the first stays first, whatever the round-off.
  constexpr double tie = 1e-11;
  const double above = minimum.energy + tie * (1 + std::abs(minimum.energy));
  const auto higher = [&](const Minimum& m) { return m.converged && m.energy > above; };
  list_.insert(std::ranges::find_if(list_, higher), minimum);
  tidy();
  return find([&](const Minimum& m) { return m.point == minimum.point; });
}

void Minima::tidy() {
  constexpr double light = 7;  // In the logarithm of the mass.
  lowest_ = std::ranges::min(list_, {}, &Minimum::energy).energy;
  const auto counts = [&](const Minimum& m) { return may_matter(m.energy) && !is_plateau(m); };
  double heaviest = -infinity, heaviest_mode = -infinity, lowest_mode = infinity;
  for (const Minimum& m : list_) {
    if (!counts(m)) continue;
    heaviest = std::max(heaviest, m.peak.log_mass);
    if (!m.converged) continue;
    heaviest_mode = std::max(heaviest_mode, m.peak.log_mass);
    lowest_mode = std::min(lowest_mode, m.energy);
  }
  std::erase_if(list_, [&](const Minimum& m) {
    if (m.converged) return false;
    const double rival = lowest_mode < infinity ? heaviest - light : heaviest;
    return !counts(m) || m.peak.log_mass < rival || (model_->one_peak && lowest_mode < infinity);
  });
  const auto leads = [&](const Minimum& m) {
    return !m.converged && m.peak.log_mass > heaviest_mode + light && m.energy < lowest_mode;
  };
  std::ranges::stable_sort(list_, {},
                           [&](const Minimum& m) { return std::pair(!leads(m), !m.converged); });
  lowest_ = std::ranges::min(list_, {}, &Minimum::energy).energy;

  std::vector<double> masses;
  double ring = infinity;  // The height of the last singular minimum.
  for (const Minimum& m : list_) {
    if (m.peak.singular && std::abs(m.energy - std::exchange(ring, m.energy)) < same_height)
      continue;
    if (counts(m)) masses.push_back(m.peak.log_mass);
  }
  log_mass_ =
      masses.empty() ? -infinity : log_sum_exp(Array::Map(masses.data(), std::ssize(masses)));
}

std::string other_minima(const Model& model, std::vector<Minimum> minima) {
  std::erase_if(minima, [](const Minimum& m) { return !m.converged; });
  if (minima.size() < 2) return "";
  const Points own = parameter_values(model, model.own(minima[1].point.transpose()));
  std::vector<std::string> place;
  for (Index j = 0; j < std::min<Index>(own.cols(), 4); ++j) {
    place.push_back(fmt::format("{} = {:.4g}", model.label(model.parameters[j].name), own(0, j)));
  }
  const double higher = minima[1].energy - minima[0].energy;
  return fmt::format(
      "The energy has other minima: the search found {} in all. The next, at {}{}, is {}.",
      minima.size(), fmt::join(place, ", "), own.cols() > 4 ? ", …" : "",
      higher < equal_minima ? "as low" : fmt::format("higher by {:.3g}", higher));
}

void refuse_zero_density(const Model& model) {
  throw InputError(
      model.location,
      fmt::format("the density is zero or undefined at every point that was tried{}. Check that "
                  "each parameter has the bounds that its formulas need, or give a start.",
                  model.forward ? ", as it is where the forward problem has no solution" : ""));
}

Vector with_start(const Model& model, Vector others) {
  for (Index j = 0; j < others.size(); ++j) {
    const Coordinate& c = model.coordinates[j];
    if (c.start) others(j) = c.bounds.free(*c.start);
  }
  return others;
}

}  // namespace ritzkit::bayes
