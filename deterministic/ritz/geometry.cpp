#include <ritzkit/deterministic/ritz/geometry.hpp>
#include <ritzkit/deterministic/ritz/holes.hpp>

#include <algorithm>
#include <numbers>

namespace ritzkit::dirichlet {
namespace {

using std::numbers::pi;
constexpr double blunt = 0.76 * pi;  ///< Just above the angle of a regular octagon.
constexpr double slight = 0.88;      ///< The exponent of a re-entrant corner that turns by 25°.

constexpr std::size_t few_corners = 12;  ///< A polygon with more may stand for a curve.

/// Of a length or an area: more than the round-off in a vertex, and less than anything meant.
constexpr double coincident = 1e-9;

/// ∫ ds / (π r²) along the segment from a to b, which is the angle γ that it subtends over π times
/// the distance from its line. Two segments in line add up to the whole, and the many edges of a
/// polygon that stands for a circle add up to the circle's 2 / (1 − r²).
Formula segment_nearness(Complex a, Complex b) {
  const ComplexFormula u = local(a, b - a);
  const Formula cosine = u.re * (u.re - 1) + u.im * u.im;  // And u.im is sin γ, to one factor.
  const Formula tangent = u.im / cosine;
  constexpr double small_angle = 1e-4;  // Below it, two terms of γ / tan γ are exact to round-off.
  const Formula in_line = less(call("abs", {u.im}), small_angle * cosine);
  return select(in_line, (1 - tangent * tangent / 3) / cosine,
                call("atan2", {u.im, cosine}) / u.im) /
         (pi * std::abs(b - a));
}

/// The point that divides the segment in the ratio of the distances to its ends.
std::vector<Formula> segment_foot(Complex a, Complex b) {
  const Formula from = call("sqrt", {norm(local(a, 1))}), to = call("sqrt", {norm(local(b, 1))});
  const Formula t = from / (from + to);
  return {a.real() + (b - a).real() * t, a.imag() + (b - a).imag() * t};
}

/// The equation of an ellipse or a circle, positive in the domain, and the radial foot.
struct Round {
  Formula level;
  std::vector<Formula> foot;
};

Round round_part(const Domain& domain, int part) {
  Ellipse shape;
  bool hole = false;
  if (dimension(domain) == 3) {
    shape = std::get<Ellipse>(domain);
  } else {
    const std::vector<Edge> all = edges(domain);
    const auto [center, a, b] = *std::ranges::find(all, part, &Edge::part)->curve;
    shape = {{a, std::abs(b)}, {center.real(), center.imag(), 0}};
    hole = b < 0;
  }
  const std::vector<Formula> x = position(domain);
  Formula squared, distance_squared;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const Formula term = pow(x[i] - shape.center[i], 2);
    squared = squared + term / std::pow(shape.semi_axes[i], 2);
    distance_squared = distance_squared + term;
  }
  Round round{1 - squared};
  if (hole || std::holds_alternative<Annulus>(domain)) {
    const double radius_squared = std::pow(shape.semi_axes[0], 2);
    round.level = hole ? distance_squared - radius_squared : radius_squared - distance_squared;
  }
  for (std::size_t i = 0; i < x.size(); ++i) {
    round.foot.push_back(shape.center[i] + (x[i] - shape.center[i]) / call("sqrt", {squared}));
  }
  return round;
}

std::vector<Wall> plane_walls(const PosedProblem& problem, const std::vector<Complex>& cuts) {
  const std::vector<Edge> all = edges(problem.domain);
  const std::vector<Wedge> ends = wedges(all);
  std::vector<double> start_angles(all.size());
  for (std::size_t i = 0; i < all.size(); ++i) start_angles[all[i].next] = ends[i].angle;
  std::vector<Wall> found;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Edge& edge = all[i];
    if (problem.conditions[edge.part].natural) continue;
    if (edge.curve) {
      const Round round = round_part(problem.domain, edge.part);
      found.push_back({1 / round.level, round.foot, edge.part});
      continue;
    }
    // Past a sharp convex corner the wall runs on outside, which makes it smooth there.
    const auto beyond = [&](Complex tip, Complex direction, double angle) {
      return angle > blunt ? tip : tip + direction * free_path(all, tip, direction, 4) / 2.0;
    };
    const Complex span = edge.to - edge.from;
    std::vector<Complex> marks{edge.from};
    for (const Complex cut : cuts) {
      const Complex t = (cut - edge.from) / span;
      if (std::abs(t.imag()) < coincident && t.real() > coincident && t.real() < 1 - coincident)
        marks.push_back(cut);
    }
    marks.push_back(edge.to);
    std::vector<Complex> reach = marks;
    reach.front() = beyond(edge.from, -span, start_angles[i]);
    reach.back() = beyond(edge.to, span, ends[i].angle);
    for (std::size_t k = 1; k < marks.size(); ++k) {
      found.push_back({segment_nearness(reach[k - 1], reach[k]),
                       segment_foot(marks[k - 1], marks[k]), edge.part});
    }
  }
  return found;
}

/// The product of the equations of the walls' lines, as one writes it by hand, if those lines are
/// few and touch the domain nowhere else.
std::optional<Weight> product_weight(const PosedProblem& problem) {
  const std::vector<Edge> all = edges(problem.domain);
  const std::vector<Formula> x = position(problem.domain);
  constexpr double on_line =
      1e-10;  // Of the domain. So small a miss leaves F a bound to round-off.
  const double tolerance = on_line * diameter(problem.domain);
  Weight product{1};
  for (const Edge& edge : all) {
    if (problem.conditions[edge.part].natural) continue;
    Complex normal = (edge.to - edge.from) * Complex(0, 1);
    normal /= std::max(std::abs(normal.real()), std::abs(normal.imag()));
    bool repeated = false;
    for (const Edge& other : all) {
      const double from = dot(normal, other.from - edge.from),
                   to = dot(normal, other.to - edge.from);
      const bool in_line = std::max(from, to) < tolerance;
      if (from < -tolerance || (in_line && problem.conditions[other.part].natural)) return {};
      repeated = repeated || (in_line && &other < &edge);
    }
    if (repeated) continue;
    if (++product.degree > 8) return {};
    product.function =
        product.function * (-dot(normal, edge.from) + normal.real() * x[0] + normal.imag() * x[1]);
  }
  return product;
}

}  // namespace

std::vector<Formula> position(const Domain& domain) {
  std::vector<Formula> x;
  for (const std::string& name : coordinates(domain)) x.push_back(Formula::variable(name));
  return x;
}

std::vector<Formula> unit_coordinates(const Domain& domain) {
  if (std::holds_alternative<Perforated>(domain)) return unit_coordinates(outline_of(domain));
  std::vector<Formula> x = position(domain);
  Box box = bounds(domain);
  if (const auto* polygon = std::get_if<Polygon>(&domain)) {
    const auto area = [](const Box& b) {
      return (b.axes[0][1] - b.axes[0][0]) * (b.axes[1][1] - b.axes[1][0]);
    };
    double least = 0.7 * area(box);
    for (const Edge& edge : edges(domain)) {
      const Complex unit = edge.velocity(0) / std::abs(edge.velocity(0));
      Polygon turned;
      for (const auto& [a, b] : polygon->vertices) {
        turned.vertices.push_back({dot(unit, {a, b}), cross(unit, {a, b})});
      }
      const Box candidate = bounds(turned);
      if (area(candidate) >= least * (1 - coincident)) continue;
      box = candidate;
      least = area(box);
      x = {local(0, unit).re, local(0, unit).im};
    }
  }
  for (std::size_t i = 0; i < x.size(); ++i) {
    const auto [from, to] = box.axes[i];
    x[i] = 2 / (to - from) * x[i] - (to + from) / (to - from);
  }
  return x;
}

std::vector<Wall> walls(const PosedProblem& problem, const std::vector<Complex>& cuts) {
  if (dimension(problem.domain) == 2) return plane_walls(problem, cuts);
  if (problem.conditions[0].natural) return {};
  const Round round = round_part(problem.domain, 0);
  return {{1 / round.level, round.foot, 0}};
}

Formula blend(const std::vector<Wall>& walls, const std::function<Formula(int part)>& values) {
  Formula sum, total;
  for (const Wall& wall : walls) {
    std::map<std::string, Formula> foot;
    for (std::size_t a = 0; a < wall.foot.size(); ++a)
      foot[std::string(1, "xyz"[a])] = wall.foot[a];
    const Formula value = substitute(values(wall.part), foot);
    if (walls.size() == 1) return value;
    sum = sum + wall.nearness * value;
    total = total + wall.nearness;
  }
  return sum / total;
}

Weight weight(const PosedProblem& problem) {
  if (std::holds_alternative<Perforated>(problem.domain)) return perforated_weight(problem);
  if (std::holds_alternative<Ellipse>(problem.domain) ||
      std::holds_alternative<Annulus>(problem.domain)) {
    Weight product{1};
    for (int part = 0; part < std::ssize(problem.conditions); ++part) {
      if (problem.conditions[part].natural) continue;
      product = {product.function * round_part(problem.domain, part).level, product.degree + 2};
    }
    return product;
  }
  if (const auto product = product_weight(problem)) return *product;
  Formula sum;
  for (const Wall& wall : walls(problem)) sum = sum + wall.nearness;
  return {1 / sum};
}

std::vector<Singularity> vertex_cones(const Domain& domain) {
  std::vector<Singularity> cones;
  if (std::holds_alternative<Box>(domain)) return cones;
  for (const Edge& edge : edges(domain)) {
    if (!edge.curve) cones.push_back({edge.to, false});
  }
  return cones;
}

std::vector<Corner> singular_corners(const PosedProblem& problem) {
  const std::vector<Corner> all = corners_between(problem, 0, 1 - whole_exponent);
  return all.size() <= few_corners ? all : corners_between(problem, 0, slight);
}

std::vector<Corner> blunt_corners(const PosedProblem& problem) {
  const bool many = corners_between(problem, 0, 1 - whole_exponent).size() > few_corners;
  std::vector<Corner> all = corners_between(problem, many ? slight : 1, pi / blunt);
  std::erase_if(
      all, [](const Corner& corner) { return std::abs(corner.exponent - 1) < whole_exponent; });
  return all;
}

ComplexFormula operator*(const ComplexFormula& a, const ComplexFormula& b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

Formula norm(const ComplexFormula& z) { return pow(z.re, 2) + pow(z.im, 2); }

ComplexFormula local(Complex origin, Complex unit) {
  const Complex factor = 1.0 / unit;
  return ComplexFormula{Formula::variable("x") - origin.real(),
                        Formula::variable("y") - origin.imag()} *
         ComplexFormula{factor.real(), factor.imag()};
}

ComplexFormula wedge_logarithm(const Domain& domain, const Wedge& wedge) {
  const double size = diameter(domain);
  const double clear = free_path(edges(domain), wedge.tip, -wedge.inward(), size);
  if (clear == size) {
    const ComplexFormula u = local(wedge.tip, size * wedge.inward());
    return {call("log", {norm(u)}) / 2, call("atan2", {u.im, u.re})};
  }
  // The cut would run back into the domain, so it ends halfway there: ln(u / (u + 1)).
  const ComplexFormula u = local(wedge.tip, clear / 2 * wedge.inward());
  return {call("log", {norm(u) / norm({u.re + 1, u.im})}) / 2,
          call("atan2", {u.im, norm(u) + u.re})};
}

}  // namespace ritzkit::dirichlet
