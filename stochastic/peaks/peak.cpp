#include <ritzkit/stochastic/peaks/peak.hpp>

namespace ritzkit::bayes {
namespace {

/// The longest axis, in units of the widths along the coordinates. Round-off in its direction
/// would make any longer one seem to rise.
constexpr double longest = 1e10;

/// Of curvatures on a unit diagonal: one below the first is what a descent to a curve of minima
/// leaves of zero, and the second is their round-off.
constexpr double singular_curvature = 1e-9, least_curvature = 1e-14;

/// An axis has the right length if the energy at its end has risen by something between these.
constexpr double least_rise = 0.2, most_rise = 2;

/// A peak that reaches this many times further to one side is not centred on its top.
constexpr double lopsided = 16;

/// How much the energy rises from x to x + each column (first column) and x − it (second).
Points rises(const Energy& energy, const Vector& x, double base, const Matrix& axes) {
  const Index n = axes.cols();
  Points ends(2 * n, x.size());
  ends << (axes.colwise() + x).transpose(), ((-axes).colwise() + x).transpose();
  return (energy(ends) - base).reshaped(n, 2);
}

/// How many times `step` it takes the energy to rise; infinite if it never does.
double steps_to_rise(const Energy& energy, const Vector& x, double base, const Vector& step) {
  constexpr int doublings = 100, at_once = 10;  // At a wall, the first step may be tiny.
  for (int first = 0; first < doublings; first += at_once) {
    const Vector steps =
        (Array::LinSpaced(at_once, first, first + at_once - 1) * std::log(2)).exp();
    const Array e = energy(((steps * step.transpose()).rowwise() + x.transpose()).array());
    for (Index i = 0; i < at_once; ++i) {
      if (e(i) - base > least_rise) return steps(i);
    }
  }
  return infinity;
}

}  // namespace

Vector curvature_units(const Matrix& hessian) {
  constexpr double no_curvature = 1e-200;  // The square of a longer unit might overflow.
  const Array diagonal = hessian.diagonal().array().abs();
  return (diagonal > no_curvature).select(diagonal.rsqrt(), 1);
}

Peak peak_at(const Energy& energy, const Vector& x, bool is_top) {
  const Index d = x.size();
  Matrix hessian = energy.hessians(x.transpose());
  if (!hessian.allFinite()) hessian.setZero();
  const Vector unit = curvature_units(hessian);
  const Spectrum curvature = spectrum(unit.asDiagonal() * hessian * unit.asDiagonal());
  const Matrix directions = unit.asDiagonal() * curvature.vectors;

  Peak peak{.singular = curvature.values(0) < singular_curvature};
  const double base = energy.at_point(x);
  Array lengths = curvature.values.array().abs().max(least_curvature).rsqrt();
  Array last_factor = Array::Ones(d);
  Points rise;
  for (int round = 0; round < 400; ++round) {
    rise = rises(energy, x, base, directions * lengths.matrix().asDiagonal());
    Array factor = Array::Ones(d);
    for (Index j = 0; j < d; ++j) {
      const double steeper = rise.row(j).maxCoeff();
      if (steeper > most_rise) factor(j) = 0.5;
      if (steeper < least_rise && lengths(j) < longest && last_factor(j) >= 1) factor(j) = 2;
      if (factor(j) != 1) last_factor(j) = factor(j);
    }
    if ((factor == 1).all()) break;
    peak.regular = false;
    lengths *= factor;
  }
  Index axis = 0;
  if (lengths.maxCoeff(&axis) >= longest) peak.level = peak.open = curvature.vectors.col(axis);

  Vector centre = x;
  for (Index j = 0; j < d && is_top && !peak.level; ++j) {
    if (rise.row(j).minCoeff() > least_rise / 2) continue;
    peak.regular = false;
    const Vector step = lengths(j) * directions.col(j);
    const bool wall = rise.row(j).maxCoeff() < least_rise / 100 &&
                      (energy.may_jump() || !rises(energy, x, base, 2 * step).allFinite());
    peak.walled = peak.walled || wall;
    const double ahead = steps_to_rise(energy, x, base, step);
    const double behind = steps_to_rise(energy, x, base, -step);
    const double steps = std::max(ahead, behind);
    if (steps * lengths(j) > longest || (steps > longest && !wall)) {
      peak.open = curvature.vectors.col(j);
    } else if (steps >= lopsided) {
      lengths(j) *= steps / 2;
      const Vector moved = centre + step * (ahead - behind) / 2;
      if (energy.at_point(moved) < base + most_rise) centre = moved;
    }
  }
  peak.normal = Normal::from_factor(centre, directions * lengths.matrix().asDiagonal());
  peak.log_mass = peak.normal.log_determinant() - base + static_cast<double>(d) * ln_2pi / 2;
  if (std::isnan(peak.log_mass)) peak.log_mass = -infinity;
  return peak;
}

Array along_axis(const Energy& energy, const Vector& x, Index axis, const Array& values) {
  Points line = x.transpose().array().replicate(values.size(), 1);
  line.col(axis) = values;
  return energy(line);
}

}  // namespace ritzkit::bayes
