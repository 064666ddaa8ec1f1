#include <ritzkit/common/core/error.hpp>
#include <ritzkit/stochastic/density/lattice.hpp>
#include <ritzkit/stochastic/density/line_cloud.hpp>
#include <ritzkit/stochastic/factors/factor.hpp>
#include <ritzkit/stochastic/model/bounds.hpp>

#include <algorithm>
#include <numeric>

namespace ritzkit::bayes {
namespace {

constexpr double no_mass = -1e30;  ///< A logarithm that stays finite, so that q ln q is 0.

/// A straight logarithm on so many parts is within a divergence of 10⁻⁷ of a coarse grid's cubics.
constexpr Index parts_of_cell = 8;

/// The places at which cells of width 1 around 0, 1, … have gathered these shares of their mass.
Array places_at(const Array& masses, const Array& shares) {
  std::vector<double> sums(masses.size());
  std::partial_sum(masses.begin(), masses.end(), sums.begin());
  return shares.unaryExpr([&](double share) {
    const double wanted = std::max(share * sums.back(), std::numeric_limits<double>::min());
    const Index i = std::ranges::lower_bound(sums, wanted) - sums.begin();
    return static_cast<double>(i) + 0.5 - (sums[i] - wanted) / masses(i);
  });
}

/// Golub and Welsch: the nodes are the eigenvalues of the three-term recurrence of the measure's
/// orthonormal polynomials, which Lanczos' method finds. If it has too few points, the rule is
/// filled up with weightless ones.
Rule gauss_rule_of(const Rule& measure, double mean, double sd, int n) {
  Rule rule{Points::Constant(n, 1, mean), Array::Zero(n)};
  rule.weights(0) = 1;
  if (n == 1 || sd == 0) return rule;
  const Array x = (measure.points.col(0) - mean) / sd;
  Matrix polynomials(x.size(), n), recurrence = Matrix::Zero(n, n);
  polynomials.col(0) = measure.weights.sqrt();
  Index size = 0;
  while (true) {
    Vector next = x * polynomials.col(size).array();
    recurrence(size, size) = next.dot(polynomials.col(size));
    if (++size == n) break;
    for (Index k = size - 1; k >= 0; --k) next -= next.dot(polynomials.col(k)) * polynomials.col(k);
    constexpr double exhausted = 1e-7;  // What is left is round-off.
    if (next.norm() < exhausted) break;
    recurrence(size, size - 1) = recurrence(size - 1, size) = next.norm();
    polynomials.col(size) = next.normalized();
  }
  const Spectrum modes = spectrum(recurrence.topLeftCorner(size, size));
  rule.points.topRows(size) = mean + sd * modes.values.array();
  rule.weights.head(size) = modes.vectors.row(0).array().square().transpose();
  return rule;
}

}  // namespace

Factor::Grid Factor::Grid::around(double centre, double width, const Fineness& fineness) {
  constexpr double room = 1.1;  // Beyond where a Gaussian of this width reaches the depth.
  const double reach = Chart::c * std::asinh(room * std::sqrt(2 * fineness.depth) / Chart::c);
  const auto side = static_cast<Index>(std::ceil(reach / fineness.widest_spacing));
  return {centre, width, fineness.widest_spacing, side, side};
}

Array Factor::Grid::places() const {
  return Array::LinSpaced(size(), 0, static_cast<double>(size() - 1));
}

Array Factor::Grid::points(const Array& places) const {
  const Array growth = ((places - static_cast<double>(below)) * (spacing / Chart::c)).exp();
  return centre + width * Chart::c / 2 * (growth - 1 / growth);
}

Array Factor::Grid::log_volume(const Array& places) const {
  const Array growth = ((places - static_cast<double>(below)) * (spacing / Chart::c)).exp();
  return (width * spacing / 2 * (growth + 1 / growth)).log();
}

Array Factor::Grid::places_of(const Array& u) const {
  return static_cast<double>(below) +
         Chart::c / spacing * ((u - centre) / (width * Chart::c)).asinh();
}

Factor::Factor(const Grid& grid, Array log_mass) : grid_(grid), log_mass_(std::move(log_mass)) {
  log_mass_ -= log_mass_.maxCoeff();
  log_mass_ = (log_mass_ - log_sum_exp(log_mass_)).max(no_mass);
  const Array u = grid_.points(grid_.places()), weights = exp_or_zero(log_mass_);
  std::vector<Index> used;
  for (Index i = 0; i < u.size(); ++i) {
    if (weights(i) > 0) used.push_back(i);
  }
  masses_ = {u(used), weights(used)};
  mean_ = grid_.centre + (weights * (u - grid_.centre)).sum();
  sd_ = std::sqrt((weights * (u - mean_).square()).sum());
}

Factor Factor::normal(double mean, double sd, const Fineness& fineness) {
  const Grid grid = Grid::around(mean, sd, fineness);
  const Array z = (grid.points(grid.places()) - mean) / sd;
  return {grid, grid.log_volume(grid.places()) - z.square() / 2};
}

Factor Factor::point(double u) { return {{.centre = u}, Array::Zero(1)}; }

Factor Factor::refitted(const Function& energy, const Fineness& fineness) const {
  constexpr int most_grids = 200;  // Enough to walk, shrink or grow by a factor of 10³⁰.
  Grid grid = grid_;
  for (int i = 0; i < most_grids; ++i) {
    const Array places = grid.places(), values = energy(grid.points(places));
    if (!values.isFinite().any()) throw SolveError(mass_where_posterior_has_none);
    const Array above_least = values - values.isFinite().select(values, infinity).minCoeff();
    Factor factor(grid, values.isFinite().select(grid.log_volume(places) - above_least, no_mass));
    const std::optional<Grid> better = factor.better_grid(fineness);
    if (!better) return factor;
    grid = *better;
    constexpr double endless = 250;  // In t. It is 10³⁶ widths.
    if (static_cast<double>(grid.size()) * grid.spacing > 2 * endless) break;
  }
  throw SolveError(
      "a factor has no finite integral given the others, or is narrower than round-off. Give the "
      "parameters proper priors.");
}

/// First the bulk is found, then the tails, and then the detail.
std::optional<Factor::Grid> Factor::better_grid(const Fineness& fineness) const {
  Index top = 0;
  const double greatest = log_mass_.maxCoeff(&top);
  if (top == 0 || top == grid_.size() - 1) {
    constexpr double stride = 4;
    return Grid::around(grid_.points(grid_.places())(top), stride * grid_.width, fineness);
  }
  Grid grid = grid_;
  const auto lengthen = [&](Index& side, double log_mass_at_end) {
    if (log_mass_at_end > greatest - fineness.depth) side += side / 4 + 1;
  };
  lengthen(grid.below, log_mass_(0));
  lengthen(grid.above, log_mass_(grid_.size() - 1));

  // Quantiles, since a heavy tail may leave no moments. These are a Gaussian's mean ± sd.
  const Array bulk = grid_.points(places_at(exp_or_zero(log_mass_), Array{{0.16, 0.5, 0.84}}));
  const double width = (bulk(2) - bulk(0)) / 2;
  constexpr double slack = 1.5;  // A grid that is nearly right stays, so that the sweeps settle.
  if (slack * width < grid_.width || width > slack * grid_.width ||
      std::abs(bulk(1) - grid_.centre) > grid_.width)
    return Grid::around(bulk(1), width, fineness);
  if (grid.size() > grid_.size()) return grid;
  if (roughness() <= fineness.roughness || grid.spacing <= fineness.finest_spacing)
    return std::nullopt;
  return Grid{grid.centre, grid.width, grid.spacing / 2, 2 * grid.below, 2 * grid.above};
}

Factor Factor::moved(double shift, double stretch) const {
  Grid grid = grid_;
  grid.centre = mean_ + shift + stretch * (grid.centre - mean_);
  grid.width *= stretch;
  return {grid, log_mass_};
}

double Factor::entropy() const {
  return (exp_or_zero(log_mass_) * (grid_.log_volume(grid_.places()) - log_mass_)).sum();
}

double Factor::roughness() const {
  return std::abs(2 * exp_or_zero(log_mass_(Eigen::seq(0, Eigen::last, 2))).sum() - 1);
}

const Rule& Factor::gauss(int level) const {
  gauss_.resize(gauss_sizes.size());
  if (gauss_[level].size() == 0)
    gauss_[level] = gauss_rule_of(masses_, mean_, sd_, gauss_sizes[level]);
  return gauss_[level];
}

Cloud Factor::cloud() const {
  return line_cloud(grid_.points(grid_.places()), exp_or_zero(log_mass_));
}

/// Cubics through the grid give the logarithm at the ends of the parts.
Factor::FineTable Factor::fine_table() const {
  constexpr double most_bend = 8;  // Of a logarithm; more is a wall, or holds no mass.
  const Index cells = grid_.size() - 1, parts = parts_of_cell * cells;
  const auto at = [&](Index i) { return i < 0 || i > cells ? no_mass : log_mass_(i); };
  Array logs = Array::Constant(parts + 1, at(cells));
  for (Index i = 0; i < cells; ++i) {
    const Cubic cubic(at(i - 1), at(i), at(i + 1), at(i + 2), most_bend);
    for (Index k = 0; k < parts_of_cell; ++k)
      logs(i * parts_of_cell + k) = cubic(static_cast<double>(k) / parts_of_cell);
  }
  constexpr double deepest = -200;    // No draw gets there, and exponentials stay in range.
  constexpr double slightest = 1e-9;  // A rise that changes nothing, and can be divided by.
  logs = logs.max(deepest);
  Array rises = logs.tail(parts) - logs.head(parts);
  rises = (rises.abs() < slightest).select(slightest, rises);
  const Array masses = logs.head(parts).exp() * rises.expm1() / rises;
  return {logs.head(parts) - std::log(masses.sum() / parts_of_cell), rises, masses};
}

Array Factor::log_density(const Array& u) const {
  const FineTable table = fine_table();
  const Array places = grid_.places_of(u);
  const Array log_mass = (parts_of_cell * places).unaryExpr([&](double x) {
    if (!(x >= 0 && x < static_cast<double>(table.masses.size()))) return -infinity;
    const auto part = static_cast<Index>(x);
    return table.log_start(part) + (x - std::floor(x)) * table.rises(part);
  });
  return log_mass - grid_.log_volume(places);
}

Array Factor::quantiles(const Array& probabilities) const {
  const FineTable table = fine_table();
  const Array places = (places_at(table.masses, probabilities) + 0.5).unaryExpr([&](double x) {
    const Index part = std::clamp<Index>(static_cast<Index>(x), 0, table.masses.size() - 1);
    const double share = x - static_cast<double>(part), rise = table.rises(part);
    return static_cast<double>(part) + std::log1p(share * std::expm1(rise)) / rise;
  });
  return grid_.points(places / parts_of_cell);
}

}  // namespace ritzkit::bayes
