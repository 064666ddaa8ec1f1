#include <ritzkit/common/formula/program.hpp>
#include <ritzkit/stochastic/model/change.hpp>
#include <ritzkit/stochastic/peaks/valley.hpp>
#include <ritzkit/stochastic/ridge/straighten.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <deque>

namespace ritzkit::bayes {
namespace {

/// So many widths are far across a ridge. A lattice copes with one that is shorter than this, or
/// keeps this close to a straight line.
constexpr double many_widths = 10;

/// A model and the peaks of its posterior, the highest first.
struct Landscape {
  Model model;
  std::vector<Normal> peaks;
};

bool is_scalar(const Coordinate& c) { return c.declared() == c.name && !c.auxiliary; }

Formula free_coordinate(Model& model, int j) {
  const Coordinate& c = model.coordinates[j];
  return c.bounds.free(add_variable(model, c.name, {c.name, {}, {j}}));
}

/// Puts a new coordinate z in the place of j, whose free coordinate becomes origin + unit · z.
void measure_from(Model& model, int j, const Formula& origin, double unit, const char* how) {
  const Coordinate old = model.coordinates[j];
  const std::string name = fmt::format("{} ({})", old.name, how);  // No user can have typed it.
  const Formula free = origin + unit * Formula::variable(name);
  change_coordinates(model, {.parameter = old.name,
                             .coordinates = {{.name = name, .has_prior = true}},
                             .value = old.bounds.own(free),
                             .log_jacobian = {std::log(unit) + old.bounds.log_slope(free), 1}});
}

/// Replaces u by t = u + λ v, where v is the coordinate most tied to it and moves t as much as u
/// does. Then t goes on rising along a ridge that turns parallel to either axis, as that of a
/// known sum of two positive parameters does in their logarithms.
Landscape tilted(Landscape landscape, int axis) {
  const Matrix& root = landscape.peaks[0].root;
  const Vector spreads = root.rowwise().norm();
  Vector ties = (root * root.row(axis).transpose()).cwiseQuotient(spreads);
  ties(axis) = 0;
  int other = 0;
  ties.cwiseAbs().maxCoeff(&other);
  const double lambda = ties(other) / spreads(other);
  measure_from(landscape.model, axis, -lambda * free_coordinate(landscape.model, other), 1,
               "along the ridge");
  for (Normal& peak : landscape.peaks) {
    peak.mean(axis) += lambda * peak.mean(other);
    peak.root.row(axis) += lambda * peak.root.row(other);
    peak = Normal::from_factor(peak.mean, peak.root);
  }
  return landscape;
}

/// Points of a crest at equal steps along one axis.
struct Crest {
  Points points;
  Array rise;  ///< Of the energy, above the peak's.
};

/// From the peak down to no mass on both sides. Nothing if that takes too many steps, or if the
/// energy leaps, as it does where the ridge turns back.
std::optional<Crest> walk_crest(const Model& model, const Energy& energy, const Vector& top,
                                int axis, double step) {
  constexpr double depth = 30;     // A lattice ends about there.
  constexpr int most_steps = 100;  // On each side; they bound the length of the formula for g.
  const Slice peak{top, energy.at_point(top)};
  std::deque<Slice> slices{peak};
  for (const int side : {-1, 1}) {
    Valley valley(model, energy, top, axis);
    for (int k = 1;; ++k) {
      if (k > most_steps) return std::nullopt;
      const Slice slice = valley.move_to(top(axis) + side * k * step);
      if (!slice.axes) break;
      const Slice& last = side < 0 ? slices.front() : slices.back();
      if (slice.energy > last.energy + depth) return std::nullopt;
      slices.insert(side < 0 ? slices.begin() : slices.end(), slice);
      if (slice.energy > peak.energy + depth) break;
    }
  }
  Crest crest{Points(std::ssize(slices), peak.point.size()), Array(std::ssize(slices))};
  for (Index i = 0; const Slice& slice : slices) {
    crest.points.row(i) = slice.point.transpose().array();
    crest.rise(i++) = slice.energy - peak.energy;
  }
  return crest;
}

/// A ridge may be far longer than its peak suggests, and then takes longer steps.
std::optional<Crest> follow_crest(const Model& model, const Normal& peak, int axis) {
  constexpr std::array steps{0.4, 0.8, 1.6, 3.2};  // In sd. The first resolves a Gaussian.
  const Energy energy(model);
  for (const double spreads_a_step : steps) {
    const double step = spreads_a_step * peak.root.row(axis).norm();
    if (auto crest = walk_crest(model, energy, peak.mean, axis, step)) return crest;
  }
  return std::nullopt;
}

/// How far coordinate j strays from the best straight line, where the crest has its mass.
double bend_of(const Crest& crest, int axis, int j) {
  constexpr double bulk = 4.5;  // Three standard deviations of a Gaussian.
  const Array counts = (crest.rise < bulk).cast<double>();
  Matrix line(counts.size(), 2);
  line << counts.matrix(), (counts * crest.points.col(axis)).matrix();
  const Vector values = counts * crest.points.col(j);
  const Vector coefficients = least_squares(line, values);
  return (values - line * coefficients).cwiseAbs().maxCoeff();
}

/// The least-squares fit to values at equally spaced places, as a formula in u. Multiquadrics
/// √(1 + t²) are smooth, and beyond the last place their sum goes on straight.
Formula fitted_curve(const Array& places, const Array& values, const Formula& u) {
  constexpr Index outside = 2;  // Centres beyond each end, which keep the fit accurate up to it.
  const Index count = (places.size() + 1) / 2 + 2 * outside;
  const double spacing = 2 * (places(1) - places(0)), width = 2 * spacing;
  Matrix table(places.size(), count);
  std::vector<Formula> functions;
  for (Index k = 0; k < count; ++k) {
    const double centre = places(0) + static_cast<double>(k - outside) * spacing;
    table.col(k) = (1 + ((places - centre) / width).square()).sqrt();
    functions.push_back(Formula::apply(Op::sqrt, {1 + pow((u - centre) / width, 2)}));
  }
  const Vector coefficients = least_squares(table, Vector(values));
  Formula sum = 0;
  for (Index k = 0; k < count; ++k) sum = sum + coefficients(k) * functions[k];
  return sum;
}

/// Whether coordinate j is a smooth function of the axis on the crest, with every peak on it. It is
/// not where the ridge turns back, and a peak elsewhere would be hard to find from the crest.
bool is_one_curve(const std::vector<Normal>& peaks, const Crest& crest, int axis, int j,
                  double width) {
  const Formula curve =
      fitted_curve(crest.points.col(axis), crest.points.col(j), Formula::variable("u"));
  const Program on_curve(std::vector{curve}, {"u"});
  const auto are_near = [&](const Points& u) {
    return ((on_curve(Points(u.col(axis))).col(0) - u.col(j)).abs() < many_widths * width).all();
  };
  return are_near(crest.points) && std::ranges::all_of(peaks, [&](const Normal& peak) {
           return are_near(peak.mean.transpose());
         });
}

/// The coordinate along which a thin ridge through the peak most nearly runs, if there is one.
std::optional<int> ridge_axis(const Normal& peak) {
  const Vector spreads = peak.root.rowwise().norm(), widths = peak.conditional_sd();
  std::optional<int> axis;
  for (int j = 0; j < spreads.size(); ++j) {
    const bool is_thin = spreads(j) > many_widths * widths(j);
    if (is_thin && (!axis || spreads(j) > spreads(*axis))) axis = j;
  }
  return axis;
}

/// Measures each coordinate that bends from the crest, as a function of the axis.
std::optional<Straightened> straighten_along(Landscape landscape, int axis,
                                             const std::string& axis_name) {
  constexpr Index fewest_points = 12;  // More than the curve through them has coefficients.
  auto& [model, peaks] = landscape;
  const std::optional<Crest> crest = follow_crest(model, peaks[0], axis);
  if (!crest || crest->rise.size() < fewest_points) return std::nullopt;

  const Vector widths = peaks[0].conditional_sd();
  std::vector<std::string> names;
  for (int j = 0; j < model.dimension; ++j) {
    const Coordinate& c = model.coordinates[j];
    if (j == axis || !is_scalar(c) || bend_of(*crest, axis, j) < many_widths * widths(j)) continue;
    if (!is_one_curve(peaks, *crest, axis, j, widths(j))) return std::nullopt;
    names.push_back(c.name);
    const Formula curve =
        fitted_curve(crest->points.col(axis), crest->points.col(j), free_coordinate(model, axis));
    measure_from(model, j, curve, widths(j), "across the ridge");
  }
  if (names.empty()) return std::nullopt;
  return Straightened{
      std::move(model),
      fmt::format("The posterior lies on a thin curved ridge: the data tie {} to {}. Quadrature, "
                  "chains and the methods that you did not name work along and across the ridge. "
                  "The results are for the parameters themselves.",
                  fmt::join(names, " and "), axis_name)};
}

/// Laplace's Gaussian. That of a `Peak` is shorter, since its straight axes leave a curved ridge.
std::optional<Normal> laplace_normal(const Model& model, const Vector& mode) {
  const std::optional<Matrix> factor = cholesky(Energy(model).hessians(mode.transpose()));
  if (!factor) return std::nullopt;
  return Normal::from_precision_factor(mode, *factor);
}

}  // namespace

std::optional<Straightened> straighten(const Model& model, const Survey& survey) {
  // What the survey has found amiss belongs to the user's coordinates, and would be lost with them.
  const bool is_plain = survey.has_mode && survey.settled && survey.improper.empty() &&
                        survey.plateau.empty() && survey.moments.empty();
  if (!is_plain) return std::nullopt;
  const std::optional<Normal> top = laplace_normal(model, survey.minima[0].point);
  const std::optional<int> axis = top ? ridge_axis(*top) : std::nullopt;
  if (!axis) return std::nullopt;

  Landscape upright{model, {*top}};
  for (const Peak& peak : survey.peaks) upright.peaks.push_back(peak.normal);
  const Coordinate& along = model.coordinates[*axis];
  if (is_scalar(along)) {
    if (auto found = straighten_along(tilted(upright, *axis), *axis, along.name)) return found;
  }
  return straighten_along(std::move(upright), *axis, along.name);
}

}  // namespace ritzkit::bayes
