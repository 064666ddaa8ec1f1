#include <ritzkit/stochastic/peaks/funnel.hpp>
#include <ritzkit/stochastic/peaks/search.hpp>
#include <ritzkit/stochastic/peaks/survey.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cfloat>

namespace ritzkit::bayes {
namespace {

/// The parameters that a direction moves, as a list in words.
std::string moved(const Model& model, const Array& direction) {
  constexpr double worth_naming = 0.05;  // Of the largest component.
  std::vector<std::string> names;
  for (Index j = 0; j < direction.size() && names.size() < 6; ++j) {
    if (std::abs(direction(j)) > worth_naming * direction.abs().maxCoeff()) {
      names.push_back(model.coordinates[j].name);
    }
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

/// Whether every parameter that a direction moves has a prior, which then ends the mass however
/// far out. Priors that are given each other show as a level direction.
bool has_priors(const Model& model, const Array& direction) {
  for (Index j = 0; j < direction.size(); ++j) {
    if (direction(j) != 0 && !model.coordinates[j].has_prior) return false;
  }
  return true;
}

/// Follows rays from the peak to very far out. Where the mass per doubling of the distance has
/// not begun to fall there, the integral diverges.
void follow_rays(const Model& model, const Energy& energy, Survey& found) {
  const Normal& normal = found.peaks[0].normal;
  const Index d = normal.dimension();
  const Array unit = normal.conditional_sd();
  Matrix rays(d, 4 * d + 1);
  rays << normal.root, -normal.root, Matrix(unit.matrix().asDiagonal()),
      -Matrix(unit.matrix().asDiagonal()),
      normal.mean / std::max(DBL_MIN, normal.whiten(Points::Zero(1, d)).matrix().norm());

  const double base = energy.at_point(normal.mean);
  // Ten million widths out, but no further than this in ln σ or logit p.
  const auto reach = [&](double most) {
    Array widths = Array::Constant(rays.cols(), 1e7);
    for (Index j = 0; j < d; ++j) {
      if (model.coordinates[j].bounds.any())
        widths = widths.min(most / rays.row(j).transpose().array().abs());
    }
    return widths;
  };
  const auto log_mass = [&](const Array& widths) -> Array {
    return widths.log() + base -
           energy(((rays * widths.matrix().asDiagonal()).colwise() + normal.mean).transpose());
  };
  const Array last = log_mass(reach(200)), before = log_mass(reach(200) / 2),
              within = log_mass(reach(16));

  for (Index k = 0; k < rays.cols(); ++k) {
    // A ray may also climb out of a deep valley; that proves nothing.
    const bool diverges =
        last(k) > before(k) - same_height && last(k) < before(k) + 250 && std::isfinite(before(k));
    if (!diverges || rays.col(k).isZero(0) || has_priors(model, rays.col(k).array() / unit))
      continue;
    const std::string why = too_slow_along(moved(model, rays.col(k).array() / unit));
    if (within(k) > -10) found.improper = why;
    if (k >= 2 * d && k < 4 * d) found.plateau = why;
  }
}

/// Whether the step from the lowest minimum to another can be taken again and again, as that of an
/// angle by 2π can.
void find_period(const Model& model, const Energy& energy, Survey& found) {
  constexpr std::size_t most_tried = 16;
  constexpr double drift = 1e-3;  // The error of the step, taken a hundred times, costs this much.
  const Minimum& first = found.minima[0];
  for (std::size_t k = 1; k < std::min(found.minima.size(), most_tried); ++k) {
    if (found.minima[k].energy > first.energy + same_height) break;
    const Vector step = found.minima[k].point - first.point;
    const auto repeats = [&](double times) {
      return std::abs(energy.at_point(first.point + times * step) - first.energy) < drift;
    };
    if (!repeats(7) || !repeats(-100)) continue;
    found.improper = fmt::format("the density repeats itself without end along {}",
                                 moved(model, step.array() / first.peak.normal.conditional_sd()));
    return;
  }
}

/// Whether the lowest minima are points of a whole curve of them.
bool is_ring(const std::vector<Minimum>& minima) {
  const auto on_it = [&](const Minimum& m) {
    return m.peak.singular && m.energy < minima[0].energy + equal_minima;
  };
  return std::ranges::count_if(minima, on_it) > 4;
}

void judge(const Model& model, const Energy& energy, Survey& found) {
  const Peak& peak = found.peaks[0];
  if (peak.level) {
    found.improper = fmt::format("the density does not change along a combination of {}",
                                 moved(model, *peak.level));
    return;
  }
  if (!found.has_mode) return;
  if (peak.open && model.has_flat_location()) {
    found.improper = too_slow_along(moved(model, *peak.open));
    return;
  }
  const bool confined =
      std::all_of(model.coordinates.begin(), model.coordinates.begin() + model.dimension,
                  std::mem_fn(&Coordinate::confined));
  // A physical energy may well have a ring of minima.
  if (is_ring(found.minima) && !confined && !model.statements.empty()) {
    const Vector apart = found.minima[1].point - found.minima[0].point;
    found.improper = fmt::format("the density does not change along a curve in {}",
                                 moved(model, apart.array() / peak.normal.conditional_sd()));
    return;
  }
  if (!peak.walled) follow_rays(model, energy, found);
  find_period(model, energy, found);
}

}  // namespace

std::string too_slow_along(const std::string& names) {
  return "the density does not fall off fast enough along " + names;
}

Array Survey::shares() const {
  if (peaks.empty()) return Array::Ones(1);
  Array log_masses(peaks.size());
  std::ranges::transform(peaks, log_masses.begin(), &Peak::log_mass);
  return exp_or_zero(log_masses - log_sum_exp(log_masses));
}

Normal Survey::envelope() const {
  std::vector<Normal> normals;
  for (const Peak& peak : peaks) normals.push_back(peak.normal);
  return bayes::envelope(normals, shares());
}

Survey survey(const Model& model, const Energy& energy) {
  const Minima minima = find_minima(model, energy);
  Survey found{.minima = minima.list(), .settled = minima.settled};
  found.has_mode = minima.has_mode();
  for (const Minimum& minimum : found.minima) {
    if (minima.may_matter(minimum.energy) && !minima.is_plateau(minimum))
      found.peaks.push_back(minimum.peak);
    if (minimum.converged && minimum.peak.open && minima.is_plateau(minimum))
      found.plateau = too_slow_along(moved(model, *minimum.peak.open));
  }
  if (!found.has_mode && found.peaks.size() == 1) {
    const std::optional<Peak> funnel = peak_of_funnel(model, energy, found.peaks[0].normal.mean);
    found.is_funnel = funnel.has_value();
    if (funnel) found.peaks = {*funnel};
  }
  // Masses that differ by round-off alone keep their order.
  std::ranges::stable_sort(found.peaks, {},
                           [](const Peak& p) { return -std::round(p.log_mass * 1e6); });
  const double least = found.peaks[0].log_mass - 36;
  std::erase_if(found.peaks, [&](const Peak& peak) { return peak.log_mass < least; });
  if (is_ring(found.minima)) {  // Any one of them will do, and some have odd shapes.
    const double top = found.peaks[0].log_mass;
    std::erase_if(found.peaks,
                  [&](const Peak& peak) { return peak.singular && peak.log_mass < top - 1; });
  }
  if (!model.surely_proper) judge(model, energy, found);
  if (!found.improper.empty() || found.peaks[0].walled) return found;

  const Tails tails = follow_tails(model, energy, found.peaks[0]);
  found.moments = tails.moments;
  found.too_deep = tails.too_deep;
  found.long_neck = tails.long_neck;
  if (tails.too_deep) found.settled = false;
  if (tails.improper) found.improper = too_slow_along(model.coordinates[*tails.improper].name);
  if (tails.plateau) found.plateau = too_slow_along(model.coordinates[*tails.plateau].name);
  return found;
}

}  // namespace ritzkit::bayes
