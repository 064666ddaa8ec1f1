#include <ritzkit/stochastic/reference/evidence.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <numbers>
#include <utility>

namespace ritzkit::bayes {
namespace {

struct Effort {
  double spacing;    ///< To begin with.
  double roughness;  ///< To end with.
  double depth;
  double most_points;
};
constexpr std::array<Effort, most_on_lattice> efforts{
    {{0.16, 1e-9, 42, 3e5}, {0.3, 1e-5, 38, 3e5}, {0.55, 1e-3, 28, 6e5}}};

constexpr double most_operations = 2e10;

/// A lattice rougher than this has no digit to rely on, and is refined whatever its size.
constexpr double too_rough = 0.01;

/// The error of a smooth density is its roughness to this power. It is 2 for an error like
/// exp(−c/h), and √2 for exp(−c/√h), as on a ridge that narrows towards its end.
constexpr double smooth_power = std::numbers::sqrt2;

/// Of a peak, along each axis of the chart.
Array widths_in(const Chart& chart, const Normal& peak) {
  const Array t = chart.coordinates(peak.mean.transpose()).row(0);
  const Array width =
      solve_lower(peak.root, chart.frame.root).colwise().norm().cwiseInverse().transpose();
  return width / (t / Chart::c).cosh();
}

Points heavy_points(const Lattice& lattice) {
  const double least = lattice.log_mass.maxCoeff() - 20;
  std::vector<int> rows;
  for (int i = 0; i < lattice.size(); ++i) {
    if (lattice.log_mass(i) > least) rows.push_back(i);
  }
  return lattice.points(rows, Eigen::all);
}

/// The share of the mass that lies where the lattice or the arithmetic ends, and along which axis.
std::pair<double, Index> mass_at_the_end(const Model& model, const Lattice& lattice) {
  const Array weights = lattice.cloud(lattice.log_mass).weights;
  // With more than one axis, round-off in the frame loses a ridge long before the lattice ends.
  constexpr double end_of_line = 1e-3 * Reach::farthest, end_of_ridge = 1e10;
  const double end = lattice.t.cols() == 1 ? end_of_line : end_of_ridge;
  const double far = Chart::c * std::asinh(end / Chart::c);
  std::pair<double, Index> most;
  for (Index j = 0; j < lattice.t.cols(); ++j) {
    const double overflow = model.coordinates[j].bounds.any() ? 300 : infinity;
    const auto beyond = lattice.t.col(j).abs() > far || lattice.points.col(j).abs() > overflow;
    most = std::max(most, {beyond.select(weights, 0).sum(), j});
  }
  return most;
}

}  // namespace

double share_between_points(const Survey& survey, const Lattice& lattice) {
  const Array shares = survey.shares();
  double share = 0;
  for (Index k = 0; k < shares.size() && shares.size() > 1; ++k) {
    const Normal& peak = survey.peaks[k].normal;
    const bool seen = lattice.contains(peak.mean.transpose())(0) &&
                      (lattice.spacing < 2 * widths_in(lattice.chart, peak)).all();
    if (!seen) share += shares(k);
  }
  return share;
}

Array spacing_for(const Survey& survey, const Chart& chart, double spacing) {
  Array result = Array::Constant(chart.frame.dimension(), spacing);
  for (const Peak& peak : survey.peaks) {
    if (survey.peaks.size() == 1 || peak.log_mass < survey.peaks[0].log_mass - 25) break;
    result = result.min(widths_in(chart, peak.normal));
  }
  return result;
}

Quadrature integrate(const Model& model, const Energy& energy, const Survey& survey,
                     const Normal& gaussian_fit, const Resolution& resolution) {
  const int d = energy.dimension();
  const bool sparing = energy.cost() > 1e5 || (energy.solves() && d > 1);
  const Effort& effort = sparing ? efforts.back() : efforts.at(d - 1);
  const bool several = survey.shares()(0) < 0.99;
  // On an improper posterior the fit may drift far from the peak, and would not resolve it.
  const bool adrift = !model.surely_proper && survey.has_mode &&
                      energy.at_point(gaussian_fit.mean) > survey.minima[0].energy + 6;
  const Chart chart{several || adrift ? survey.envelope() : gaussian_fit};
  const Reach reach{
      .depth = resolution.depth.value_or(effort.depth),
      // A basis that holds the Gaussian fit needs points wherever that has mass.
      .radius = resolution.points_per_axis > 0 && !several ? std::sqrt(2 * effort.depth - 16) : 0,
      .most_points =
          static_cast<Index>(std::clamp(most_operations / energy.cost(), 2e4, effort.most_points))};
  // A basis is tabulated at every point, so its lattice is refined less far.
  const double enough_for_basis = d == 1 ? 5e3 : 3e4;
  const double enough =
      resolution.points_per_axis == 0 ? static_cast<double>(reach.most_points) : enough_for_basis;
  const LogDensity log_density = [&](const Points& u) -> Array { return -energy(u); };

  Points centres(survey.peaks.size() + 1, d);
  for (Index k = 0; const Peak& peak : survey.peaks)
    centres.row(k++) = peak.normal.mean.transpose();
  centres.bottomRows(1) = gaussian_fit.mean.transpose();

  const auto flood_from = [&](const Points& seeds, const Array& spacing) {
    std::optional<Lattice> found = flood(log_density, chart, spacing, seeds, reach);
    if (found && (!model.one_peak || !survey.peaks[0].regular))
      fit_cells_to_walls(log_density, *found);
    return found;
  };
  Array spacing = spacing_for(survey, chart, effort.spacing);
  std::optional<Lattice> lattice = flood_from(centres, spacing);
  for (int tries = 0; !lattice; ++tries) {
    if (tries == 3) {
      throw SolveError(
          "the posterior is spread too widely for a lattice, or is too thin in places.");
    }
    spacing *= 2;
    lattice = flood_from(centres, spacing);
  }

  Quadrature result{.log_evidence = log_sum_exp(lattice->log_mass)};
  double change = infinity;  // Of ln Z in the last refinement.
  while (true) {
    const Array roughness = lattice->roughness();
    const double rough = roughness.maxCoeff();
    const bool smooth = !energy.has_kinks() && rough <= effort.roughness;
    result.error =
        smooth ? std::pow(rough, smooth_power) : std::min(rough, std::max(change, rough / 10));
    const double unresolved = model.one_peak ? 0 : lattice->share_on_thin_ridges();
    result.error = std::max(result.error, unresolved);

    const Array extent =
        (lattice->t.colwise().maxCoeff() - lattice->t.colwise().minCoeff()).transpose();
    const Array wanted = extent / std::max(1, resolution.points_per_axis);
    // The roughness is small by luck while a ridge slips between the points.
    const bool is_lucky = rough <= effort.roughness && unresolved >= lattice_tolerance;
    const Array divided = spacing / (d == 1 ? 2 : 1.5);
    const Array finer_spacing =
        is_lucky ? divided : Array((roughness > effort.roughness).select(divided, spacing));
    const double finer_size =
        (spacing / finer_spacing).prod() * static_cast<double>(lattice->size());
    const bool slow_gain = rough < 100 * effort.roughness && finer_size > 3e4 && d == 1;
    if ((finer_size < enough && !slow_gain) || rough > too_rough) spacing = finer_spacing;
    spacing = (spacing > 1.1 * wanted && wanted > 0).select(wanted, spacing);
    const double growth = (lattice->spacing / spacing).prod();
    if (growth == 1 ||
        growth * static_cast<double>(lattice->size()) > static_cast<double>(reach.most_points))
      break;

    const Points heavy = heavy_points(*lattice);
    Points seeds(centres.rows() + heavy.rows(), d);
    seeds << centres, heavy;
    std::optional<Lattice> finer = flood_from(seeds, spacing);
    if (!finer) break;
    lattice = std::move(finer);
    const double before = std::exchange(result.log_evidence, log_sum_exp(lattice->log_mass));
    change = std::abs(result.log_evidence - before);
  }

  const auto [lost, axis] = mass_at_the_end(model, *lattice);
  result.error += lost + share_between_points(survey, *lattice);
  if (lost > lattice_tolerance && !model.surely_proper) {
    result.improper = fmt::format("the density does not fall off fast enough along {}",
                                  model.coordinates[axis].name);
  }
  result.lattice = std::make_shared<const Lattice>(std::move(*lattice));
  return result;
}

}  // namespace ritzkit::bayes
