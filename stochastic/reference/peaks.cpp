#include <ritzkit/stochastic/reference/peaks.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

/// The longest axis, in units of the widths along the coordinates. Round-off in its direction
/// would make any longer one seem to rise.
constexpr double longest = 1e10;

/// How much the energy rises from x to x ± each column, on the steeper side.
Array rises(const Energy& energy, const Vector& x, double base, const Matrix& axes) {
  const Index n = axes.cols();
  Points ends(2 * n, x.size());
  ends << (axes.colwise() + x).transpose(), ((-axes).colwise() + x).transpose();
  const Array e = energy(ends);
  return e.head(n).max(e.tail(n)) - base;
}

/// The parameters that a direction moves, as a list in words.
std::string moved(const Model& model, const Array& direction) {
  std::vector<std::string> names;
  for (Index j = 0; j < direction.size() && names.size() < 6; ++j) {
    if (std::abs(direction(j)) > 0.05 * direction.abs().maxCoeff()) {
      names.push_back(model.coordinates[j].name);
    }
  }
  return fmt::format("{}", fmt::join(names, ", "));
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
      normal.mean / std::max(1e-300, normal.whiten(Points::Zero(1, d)).matrix().norm());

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
        last(k) > before(k) - 1e-6 && last(k) < before(k) + 250 && std::isfinite(before(k));
    if (!diverges || rays.col(k).isZero(0)) continue;
    const std::string why = fmt::format("the density does not fall off fast enough along {}",
                                        moved(model, rays.col(k).array() / unit));
    if (within(k) > -10) found.improper = why;
    if (k >= 2 * d && k < 4 * d) found.plateau = why;
  }
}

void judge(const Model& model, const Energy& energy, Survey& found) {
  const Peak& peak = found.peaks[0];
  if (peak.level) {
    found.improper = fmt::format("the density does not change along a combination of {}",
                                 moved(model, *peak.level));
    return;
  }
  if (!found.has_mode) return;
  const auto as_low = [&](const Minimum& m) { return m.energy < found.minima[0].energy + 1e-8; };
  const bool confined =
      std::all_of(model.coordinates.begin(), model.coordinates.begin() + model.dimension,
                  [](const Coordinate& c) {
                    return c.has_prior || std::isfinite(c.bounds.upper - c.bounds.lower);
                  });
  // A physical energy may well have a ring of minima.
  if (peak.singular && !confined && !model.statements.empty() &&
      std::ranges::count_if(found.minima, as_low) > 4) {
    const Vector apart = found.minima[1].point - found.minima[0].point;
    found.improper = fmt::format("the density does not change along a curve in {}",
                                 moved(model, apart.array() / peak.normal.conditional_sd()));
    return;
  }
  follow_rays(model, energy, found);
}

}  // namespace

Peak peak_at(const Energy& energy, const Vector& x) {
  const Index d = x.size();
  Matrix hessian = energy.hessians(x.transpose());
  if (!hessian.allFinite()) hessian.setZero();
  const Array diagonal = hessian.diagonal().array().abs();
  const Vector unit = (diagonal > 1e-200).select(diagonal.rsqrt(), 1);
  const Spectrum curvature = spectrum(unit.asDiagonal() * hessian * unit.asDiagonal());
  const Matrix directions = unit.asDiagonal() * curvature.vectors;

  const double base = energy.at_point(x);
  Array lengths = curvature.values.array().abs().max(1e-14).rsqrt();
  Array last_factor = Array::Ones(d);
  for (int round = 0; round < 400; ++round) {
    const Array rise = rises(energy, x, base, directions * lengths.matrix().asDiagonal());
    Array factor = Array::Ones(d);
    for (Index j = 0; j < d; ++j) {
      if (rise(j) > 2) factor(j) = 0.5;
      if (rise(j) < 0.2 && lengths(j) < longest && last_factor(j) >= 1) factor(j) = 2;
      if (factor(j) != 1) last_factor(j) = factor(j);
    }
    if ((factor == 1).all()) break;
    lengths *= factor;
  }

  Peak peak{Normal::from_factor(x, directions * lengths.matrix().asDiagonal())};
  peak.log_mass = peak.normal.log_determinant() - base + static_cast<double>(d) * ln_2pi / 2;
  peak.singular = curvature.values(0) < 1e-9;
  Index axis = 0;
  if (lengths.maxCoeff(&axis) >= longest) peak.level = curvature.vectors.col(axis);
  return peak;
}

Array Survey::shares() const {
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
  Survey found{find_minima(model, energy)};
  found.has_mode = found.minima[0].converged;
  for (const Minimum& minimum : found.minima) {
    if (minimum.energy > found.minima[0].energy + 100) break;
    found.peaks.push_back(peak_at(energy, found.has_mode ? minimum.point : minimum.start));
  }
  // Masses that differ by round-off alone keep their order.
  std::ranges::stable_sort(found.peaks, {},
                           [](const Peak& p) { return -std::round(p.log_mass * 1e6); });
  const double least = found.peaks[0].log_mass - 36;
  std::erase_if(found.peaks, [&](const Peak& peak) { return peak.log_mass < least; });
  if (!model.surely_proper) judge(model, energy, found);
  return found;
}

}  // namespace ritzkit::bayes
