#include <ritzkit/stochastic/families/diagnostics.hpp>
#include <ritzkit/stochastic/prediction/predictive.hpp>
#include <ritzkit/stochastic/study/curves.hpp>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

constexpr Index curve_points = 241;
constexpr Index field_points = 101;

/// The density between equally spaced values of θ, from the probability below each.
Curve from_cdf(const std::function<double(double u)>& cdf, const Bounds& bounds, Range view,
               Index bins) {
  const Array edges = Array::LinSpaced(bins + 1, view.from, view.to);
  const Array below = bounds.free(edges).unaryExpr(cdf);
  return {.x = (edges.head(bins) + edges.tail(bins)) / 2,
          .y = (below.tail(bins) - below.head(bins)) / (edges(1) - edges(0))};
}

}  // namespace

const Estimate& estimate_named(const Row& row, const std::string& name) {
  return *std::ranges::find(diagnostics(row).estimates, name, &Estimate::name);
}

Range view_of(const std::string& name, const Bounds& bounds, const std::vector<const Row*>& rows) {
  Range view{infinity, -infinity};
  for (const Row* row : rows) {
    const Estimate& estimate = estimate_named(*row, name);
    const std::vector<double> q =
        density_of(*row) ? estimate.quantiles : std::vector(3, estimate.mean.value_or(0));
    const double low = q[0], middle = q[1], high = q[2];
    // Each tail as far again as it is long, and no shorter than a fair share of the other.
    view.from = std::min(view.from, low - std::max(middle - low, (high - low) / 4) * 1.1);
    view.to = std::max(view.to, high + std::max(high - middle, (high - low) / 4) * 1.1);
  }
  if (!(view.from < view.to)) view = {view.from - 1, view.to + 1};
  constexpr double off_the_bound = 1e-3;  // Of the view: a density may have a pole there.
  const double margin =
      off_the_bound * (std::min(view.to, bounds.upper) - std::max(view.from, bounds.lower));
  return {std::max(view.from, bounds.lower + margin), std::min(view.to, bounds.upper - margin)};
}

Curve marginal_curve(const Row& row, int parameter, Range view) {
  const Density& density = *density_of(row);
  const Model& model = density.model();
  const int j = model.parameters[parameter].quantity;
  const bool is_coordinate = j < model.dimension;
  const Bounds bounds = is_coordinate ? model.coordinates[j].bounds : Bounds();
  const Array x = Array::LinSpaced(curve_points, view.from, view.to);
  if (const auto* gaussian = dynamic_cast<const NormalDensity*>(&density);
      gaussian && is_coordinate) {
    const Normal alone{gaussian->normal().mean.segment(j, 1),
                       gaussian->normal().sd().segment(j, 1)};
    const Array u = bounds.free(x);
    return {.x = x, .y = exp_or_zero(alone.log_density(u) - bounds.log_slope(u))};
  }

  // The values are of the free coordinate, or else of the parameter itself.
  const std::optional<Cloud> margin = is_coordinate ? density.margin(j) : std::nullopt;
  const std::shared_ptr<const Cloud> whole = margin ? nullptr : shared_cloud(row);
  const Cloud& cloud = margin ? *margin : *whole;
  const Array values =
      is_coordinate
          ? Array(cloud.points.col(margin ? 0 : j))
          : quantity_values(model, j, cloud.points, model.free_actions(diagnostics(row).actions));
  if (cloud.next.size() == 0) {
    const auto cdf = [&](double u) { return (values <= u).select(cloud.weights, 0).sum(); };
    Curve histogram = from_cdf(cdf, bounds, view, 40);
    if (dynamic_cast<const Draws*>(&density)) histogram.style = Curve::Style::points;
    return histogram;
  }
  if (model.dimension == 1 && is_coordinate) return {.x = x, .y = density(x)};
  const Marginal marginal(cloud, values);
  return from_cdf([&](double u) { return marginal.cdf(u); }, bounds, view, curve_points / 2);
}

Field field_of(const std::function<Array(const Points&)>& f, Range x, Range y) {
  const auto axis = [](Range r) {
    return Rule{Array::LinSpaced(field_points, r.from, r.to), Array::Ones(field_points)};
  };
  return {"", x, y,
          f(tensor_product({axis(x), axis(y)}).points).reshaped(field_points, field_points)};
}

Contours contours_of(const Model& model, const LogDensity& log_density, Range x, Range y) {
  Contours contours{
      field_of([&](const Points& theta) { return own_density(model, log_density, theta); }, x, y)};
  const Array values = contours.field.values.reshaped();
  contours.levels = point_quantiles(values, values, {0.05, 0.2, 0.5, 0.8});
  return contours;
}

}  // namespace ritzkit::bayes
