#include <ritzkit/stochastic/sampler/softened.hpp>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

/// u = ln ln(1 + eᵗ) and its derivatives.
struct Softening {
  Array softplus, logistic;
  Array slope;     ///< u′
  Array log_rate;  ///< (ln u′)′

  explicit Softening(const Array& t)
      : softplus(t.max(0) + (-t.abs()).exp().log1p()),
        logistic(1 / (1 + (-t).exp())),
        slope(logistic / softplus),
        log_rate(1 - logistic - slope) {}
};

double sd_of(const Array& x) { return std::sqrt((x - x.mean()).square().mean()); }

}  // namespace

SoftenedScales::SoftenedScales(const Points& u, const std::vector<int>& logarithms) {
  constexpr double wide = 0.25;  // Below this sd, a scale and its logarithm have one shape.
  for (const int j : logarithms) {
    const Array relative = (u.col(j) - u.col(j).mean()).exp();
    const double spread = sd_of(u.col(j));
    // A log-normal's relative spread exceeds that of its logarithm.
    if (spread > wide && sd_of(relative) < spread * relative.mean())
      axes_.push_back({j, u.col(j).mean() + std::log(sd_of(relative) / 2)});
  }
}

bool SoftenedScales::has(int coordinate) const {
  return std::ranges::count(axes_, coordinate, &Axis::column) > 0;
}

Points SoftenedScales::expand(Points t) const {
  for (const auto& [j, log_unit] : axes_) t.col(j) = log_unit + Softening(t.col(j)).softplus.log();
  return t;
}

Points SoftenedScales::compress(Points u) const {
  for (const auto& [j, log_unit] : axes_) {
    const Array s = (u.col(j) - log_unit).exp();
    u.col(j) = s + (-(-s).expm1()).log();
  }
  return u;
}

Array SoftenedScales::log_jacobian(const Points& t) const {
  Array sum = Array::Zero(t.rows());
  for (const Axis& axis : axes_) sum += Softening(t.col(axis.column)).slope.log();
  return sum;
}

Points SoftenedScales::pull_back(const Points& t, Points gradient) const {
  for (const auto& [j, log_unit] : axes_) {
    const Softening at(t.col(j));
    gradient.col(j) = gradient.col(j) * at.slope - at.log_rate;
  }
  return gradient;
}

SparseMatrix SoftenedScales::mean_hessian(const Energy& energy, const Points& t) const {
  const Points u = expand(t);
  if (axes_.empty()) return energy.mean_hessian(u);
  Points slopes = Points::Ones(t.rows(), t.cols());
  const Points gradient = energy.gradient_alone(u);
  Vector added = Vector::Zero(t.cols());
  for (const auto& [j, log_unit] : axes_) {
    const Softening at(t.col(j));
    slopes.col(j) = at.slope;
    added(j) =
        ((gradient.col(j) + 1) * at.slope * at.log_rate + at.logistic * (1 - at.logistic)).mean();
  }
  SparseMatrix sum(t.cols(), t.cols());
  for (Index i = 0; i < t.rows(); ++i) {
    const Vector slope = slopes.row(i).transpose();
    sum += slope.asDiagonal() * energy.gauss_newton(u.row(i).transpose()) * slope.asDiagonal();
  }
  sum /= static_cast<double>(t.rows());
  sum.diagonal() += added;
  return sum;
}

}  // namespace ritzkit::bayes
