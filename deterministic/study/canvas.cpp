#include <ritzkit/common/basis/quadrature.hpp>
#include <ritzkit/deterministic/domain/edges.hpp>
#include <ritzkit/deterministic/study/canvas.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet {
namespace {

/// The rows of `points` that are in the domain. A finite element solution knows that itself.
std::vector<Index> rows_inside(const Domain& domain, const Points& points) {
  constexpr double round_off = 1e-13;  // So that points on the boundary are drawn.
  const std::vector<bool> inside = std::holds_alternative<Mesh>(domain)
                                       ? std::vector(points.rows(), true)
                                       : contains(domain, points, round_off * diameter(domain));
  std::vector<Index> rows;
  for (Index i = 0; i < points.rows(); ++i) {
    if (inside[i]) rows.push_back(i);
  }
  return rows;
}

/// The corners of each cell of the grid, among those that `numbers` does not mark −1.
std::vector<int> grid_cells(const std::vector<int>& numbers, Index n, int d) {
  std::vector<int> cells;
  for (Index first = 0; first < std::ssize(numbers); ++first) {
    if (first % n == n - 1 || first / n % n == n - 1 || first / (n * n) == n - 1) continue;
    std::vector<int> cell;
    for (int c = 0; c < 1 << d; ++c)
      cell.push_back(numbers[first + c % 2 + n * (c / 2 % 2 + c / 4 * n)]);
    if (std::ranges::min(cell) >= 0) cells.insert(cells.end(), cell.begin(), cell.end());
  }
  return cells;
}

}  // namespace

std::array<int, 2> axes_of(const View& view) {
  return {view.normal == 0 ? 1 : 0, view.normal == 2 ? 1 : 2};
}

Points grid(const Domain& domain, int points, int normal) {
  std::vector<Rule> factors;
  for (const auto& [from, to] : bounds(domain).axes) {
    const bool flat = std::ssize(factors) == normal;
    const Array x = flat ? Array(Array::Constant(1, (from + to) / 2))
                         : Array(Array::LinSpaced(points, from, to));
    factors.push_back({x, Array::Ones(x.size())});
  }
  return tensor_product(factors).points;
}

Curve curve(const Domain& domain, std::string label, const Sampler& f, Curve::Style style) {
  const Points x = grid(domain, 241);  // 240 steps meet the nodes of most coarse meshes.
  return {std::move(label), x.col(0), f(x), style};
}

Curve outline(const Domain& domain, const View& view) {
  const auto [across, up] = axes_of(view);
  Domain plane = domain;
  if (const auto* box = std::get_if<Box>(&domain)) plane = Box{{box->axes[across], box->axes[up]}};
  if (const auto* e = std::get_if<Ellipse>(&domain)) {
    plane =
        Ellipse{{e->semi_axes[across], e->semi_axes[up]}, {e->center[across], e->center[up], 0}};
  }
  std::vector<Complex> line;
  const Complex lift_pen(NAN, NAN);
  for (int i = 0; const Edge& edge : edges(plane)) {
    const int steps = edge.curve ? 180 : 1;
    for (int k = 0; k < steps; ++k) line.push_back(edge.point(static_cast<double>(k) / steps));
    if (edge.next <= i++) line.insert(line.end(), {edge.to, lift_pen});
  }
  if (const auto* mesh = std::get_if<Mesh>(&domain); mesh && dimension(domain) == 2) {
    for (const Mesh::Face& face : mesh->boundary) {
      for (const int node : face.nodes)
        line.emplace_back(mesh->nodes(node, 0), mesh->nodes(node, 1));
      line.push_back(lift_pen);
    }
  }
  const Points points = as_points(line);
  return {"", points.col(0), points.col(1), Curve::Style::outline};
}

Panel map(const Domain& domain, std::string title, std::string label, const Sampler& f,
          const View& view) {
  const auto [across, up] = axes_of(view);
  const Box box = bounds(domain);
  const std::vector<std::string> names = coordinates(domain);
  const Points points = grid(domain, view.points, view.normal);
  const std::vector<Index> rows = rows_inside(domain, points);
  const Array found = f(points(rows, Eigen::all));
  Points values = Points::Constant(view.points, view.points, NAN);
  for (Index i = 0; i < found.size(); ++i)
    values(rows[i]) = std::isfinite(found[i]) ? found[i] : NAN;
  if (names.size() == 3) {
    title += fmt::format("{}{} = {:g}", title.empty() ? "" : ", ", names[view.normal],
                         points(0, view.normal));
  }
  return {.title = std::move(title),
          .x = {names[across]},
          .y = {names[up]},
          .curves = {outline(domain, view)},
          .fill = Field{std::move(label),
                        {box.axes[across][0], box.axes[across][1]},
                        {box.axes[up][0], box.axes[up][1]},
                        values},
          .true_shape = true};
}

Vtu sampled(const Domain& domain, const Potential& phi) {
  const int d = dimension(domain), n = std::array{513, 193, 41}[d - 1];
  const Points all = grid(domain, n);
  const std::vector<Index> rows = rows_inside(domain, all);
  const Points points = all(rows, Eigen::all), found = phi.with_gradient(points);
  const Points values = found.isFinite().select(found, 0);
  std::vector<int> numbers(all.rows(), -1);
  for (int i = 0; i < points.rows(); ++i) numbers[rows[i]] = i;
  return {points,
          grid_cells(numbers, n, d),
          false,
          {{"phi", values.col(0)}, {"gradient", values.rightCols(d), true}}};
}

}  // namespace ritzkit::dirichlet
