// Round domains are cubes about the origin, warped along the rays from it.

#include <ritzkit/deterministic/fem/mesh/coarse.hpp>
#include <ritzkit/deterministic/fem/mesh/connect.hpp>

#include <algorithm>
#include <numbers>

namespace ritzkit::dirichlet::fem {
namespace {

using Formulas = std::vector<Formula>;

/// The factor by which a map stretches a point, given its norms |·|∞ and |·|₂.
using Stretch = std::function<Formula(const Formula& cubic, const Formula& round)>;

Formulas along_rays(Formulas point, const Stretch& stretch) {
  Formula cubic = 0, squares = 0;
  for (const Formula& x : point) {
    cubic = cubic.is(0) ? call("abs", {x}) : call("max", {cubic, call("abs", {x})});
    squares = squares + x * x;
  }
  const Formula factor = stretch(cubic, call("sqrt", {squares}));
  for (Formula& x : point) x = x * factor;
  return point;
}

/// s → centre + scale · (s stretched), and back.
Warp radial_warp(const Stretch& forward, const Stretch& inverse, std::span<const double> centre,
                 const std::vector<double>& scale) {
  std::vector<std::string> names{"x", "y", "z"};
  names.resize(scale.size());
  Formulas straight, scaled;
  for (std::size_t a = 0; a < names.size(); ++a) {
    straight.push_back(Formula::variable(names[a]));
    scaled.push_back((straight[a] - centre[a]) / scale[a]);
  }
  Formulas outputs = along_rays(straight, forward);
  for (std::size_t a = 0; a < names.size(); ++a) {
    outputs[a] = centre[a] + scale[a] * outputs[a];
    std::ranges::copy(gradient(outputs[a], names), std::back_inserter(outputs));
  }
  return {Program(outputs, names), Program(along_rays(scaled, inverse), names)};
}

}  // namespace

Cells round_mesh(const Ellipse& ellipse) {
  const Element shape{static_cast<int>(ellipse.semi_axes.size())};
  const double core = shape.dimension == 2 ? 0.4 : 0.35;  // Half the side of the inner cube.
  std::vector<std::vector<double>> lines;
  for (const double axis : ellipse.semi_axes) {
    const double count =
        std::min(axis / std::ranges::min(ellipse.semi_axes), 4.0) * (shape.dimension == 2 ? 2 : 1);
    const Array ticks = Array::LinSpaced(std::lround(count) + 1, -core, core);
    lines.emplace_back(ticks.begin(), ticks.end());
  }
  const Cells inner = rectangles(lines);
  const int count = static_cast<int>(inner.vertices.rows());
  Points vertices(2 * count, shape.dimension);
  vertices << inner.vertices, inner.vertices / core;
  std::vector<int> indices = inner.indices;
  for (const Face& face : inner.boundary) {
    for (const int layer : {0, count}) {
      for (const int corner : corners_of(inner, face)) indices.push_back(layer + corner);
    }
  }
  Cells cells = connect(shape, std::move(vertices), std::move(indices));
  drop_unused_vertices(cells);

  // The core stays as it is. In the shell a ray runs evenly, t = 0 … 1, from it to the sphere.
  const auto forward = [&](const Formula& cubic, const Formula& round) {
    const Formula t = (cubic - core) / (1 - core);
    return select(less(cubic, core), 1, (1 - t) * core / cubic + t / round);
  };
  const auto inverse = [&](const Formula& cubic, const Formula& round) {
    const Formula start = core * round / cubic, t = (round - start) / (1 - start);
    return select(less(cubic, core), 1, (core + t * (1 - core)) / cubic);
  };
  cells.warp = radial_warp(forward, inverse, ellipse.center, ellipse.semi_axes);
  cells.affine = false;
  return cells;
}

Cells round_mesh(const Annulus& annulus) {
  constexpr double eighth = std::numbers::pi / 4;
  const double width = std::log(annulus.outer / annulus.inner);
  const int rings = std::max(1, static_cast<int>(std::lround(width / eighth)));
  const int sectors =
      8 * static_cast<int>(std::clamp(std::round(eighth * rings / width), 1.0, 8.0));
  Points vertices((rings + 1) * sectors, 2);
  std::vector<int> indices;
  for (int v = 0; v < vertices.rows(); ++v) {
    const int ring = v / sectors, next = ring * sectors + (v + 1) % sectors;
    const double angle = 8 * eighth * (v % sectors) / sectors;
    vertices.row(v) << std::cos(angle), std::sin(angle);
    vertices.row(v) *= std::exp(width * ring / rings) / vertices.row(v).abs().maxCoeff();
    if (ring < rings) indices.insert(indices.end(), {v, v + sectors, next, next + sectors});
  }
  Cells cells = connect(Element{2}, std::move(vertices), std::move(indices));
  for (Face& face : cells.boundary) face.part = corners_of(cells, face)[0] < sectors ? 0 : 1;

  cells.warp = radial_warp([](const Formula& cubic, const Formula& round) { return cubic / round; },
                           [](const Formula& cubic, const Formula& round) { return round / cubic; },
                           annulus.center, {annulus.inner, annulus.inner});
  cells.affine = false;
  return cells;
}

}  // namespace ritzkit::dirichlet::fem
