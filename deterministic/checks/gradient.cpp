#include <ritzkit/deterministic/checks/checks.hpp>
#include <ritzkit/deterministic/domain/groups.hpp>
#include <ritzkit/deterministic/problem/data.hpp>
#include <ritzkit/deterministic/problem/reduction.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace ritzkit::dirichlet {
namespace {

/// A probe this near a corner or a jump, as a fraction of the domain, is meant to be on it.
constexpr double same_place = 1e-9;

/// Near a corner the gradient goes as r^(λ − 1). On a mesh, a corner with λ above this turns by
/// less than 25°, and stands for a curve.
constexpr double curve_exponent = 0.88;

/// Points spread evenly over the sphere of this radius about a point, by the golden angle in space.
Points sphere_about(const Points& centre, double radius) {
  constexpr Index count = 120;
  const Array steps = Array::LinSpaced(count, 0.5, count - 0.5);
  Points unit(count, centre.cols());
  if (centre.cols() == 1) unit.col(0) = (steps - count / 2.0).sign();
  if (centre.cols() == 2) {
    const Array angle = 2 * std::numbers::pi / count * steps;
    unit << angle.cos(), angle.sin();
  }
  if (centre.cols() == 3) {
    const Array z = 2 * steps / count - 1, r = (1 - z.square()).sqrt();
    const Array angle = 2 * std::numbers::pi / std::numbers::phi * steps;
    unit << r * angle.cos(), r * angle.sin(), z;
  }
  return (radius * unit).rowwise() + centre.row(0);
}

Points inside_of(const Domain& domain, const Points& points) {
  std::vector<Index> rows;
  for (Index i = 0; const bool inside : contains(domain, points)) {
    if (inside) rows.push_back(i);
    ++i;
  }
  return points(rows, Eigen::all);
}

/// Whether f varies as much on a tiny sphere about the point as on one a hundred times as large.
bool jumps_at(const Formula& f, const Domain& domain, const Points& point) {
  if (switches(f).empty() && !has_groups(f)) return false;
  const auto variation = [&](double radius) {
    const Points around = inside_of(domain, sphere_about(point, radius * diameter(domain)));
    if (around.rows() == 0) return 0.0;
    const Array values = evaluate(f, domain, around);
    return values.maxCoeff() - values.minCoeff();
  };
  return variation(same_place) > 0.5 * variation(100 * same_place);
}

/// The exponent λ at a point on the faces of a mesh or a box: π/α between like conditions and π/2α
/// between unlike ones. The angle α is measured by how much of a tiny sphere lies inside.
double exponent_at(const PosedProblem& problem, const Mesh& mesh, const Points& point) {
  const double near = same_place * diameter(problem.domain);
  const Eigen::Array3d x = Extent::of(point).from;
  constexpr double round_off = 1e-15;  // Of a sum of two lengths.
  bool essential = false, natural = false;
  for (const Mesh::Face& face : mesh.boundary) {
    // In the plane only a node can be a corner; in space, any point of an edge.
    const auto between = [&](int a, int b) {
      const auto length = [](const auto& span) { return span.matrix().norm(); };
      const Eigen::Array3d p = Extent::of(mesh.nodes.row(a)).from,
                           q = Extent::of(mesh.nodes.row(b)).from;
      return length(x - p) + length(q - x) <=
                 length(q - p) + near * same_place + round_off * length(q - p) ||
             length(x - p) <= near;
    };
    bool on_it = false;
    for (std::size_t i = 0; i < face.nodes.size(); ++i) {
      on_it = on_it || between(face.nodes[i], face.nodes[(i + 1) % face.nodes.size()]);
    }
    if (on_it) (problem.conditions[face.part].natural ? natural : essential) = true;
  }
  if (!essential && !natural) return HUGE_VAL;
  const Points around = sphere_about(point, 1000 * near);
  const double share = 1.0 * inside_of(problem.domain, around).rows() / around.rows();
  return (essential && natural ? 0.25 : 0.5) / share;
}

/// The corners of a plane domain with λ < 1, and where its boundary values jump or kink.
std::vector<Complex> singular_points(const PosedProblem& problem, const Samples& samples) {
  std::vector<Complex> points;
  for (const Corner& corner : corners_between(problem, 0, 1 - whole_exponent))
    points.push_back(corner.wedge.tip);
  for (const Break& each : boundary_breaks(problem, samples)) points.push_back(each.wedge.tip);
  return points;
}

/// Whether the prescribed values jump at a point of a box in space, or within any part.
bool values_jump_at(const PosedProblem& problem, const Points& point) {
  const auto* box = std::get_if<Box>(&problem.domain);
  std::vector<double> values;
  for (std::size_t part = 0; part < problem.conditions.size(); ++part) {
    const Condition& condition = problem.conditions[part];
    if (condition.natural) continue;
    if (box && point(static_cast<Index>(part / 2)) != box->axes[part / 2][part % 2]) continue;
    if (box) values.push_back(evaluate(condition.value, problem.domain, point)[0]);
    if (jumps_at(condition.value, problem.domain, point)) return true;
  }
  if (values.empty()) return false;
  const auto [least, most] = std::ranges::minmax(values);
  return most - least > same_place * std::max(-least, most);
}

}  // namespace

std::vector<Corner> corners_between(const PosedProblem& problem, double least, double most) {
  std::vector<Corner> corners;
  if (std::holds_alternative<Box>(problem.domain)) return corners;
  const std::vector<Edge> all = edges(problem.domain);
  const std::vector<Wedge> ends = wedges(all);
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (all[i].curve) continue;
    const bool before = problem.conditions[all[i].part].natural;
    const bool after = problem.conditions[all[all[i].next].part].natural;
    const double exponent = (before == after ? 1 : 0.5) * std::numbers::pi / ends[i].angle;
    if (exponent >= least && exponent < most)
      corners.push_back({ends[i], exponent, !before || !after});
  }
  return corners;
}

std::vector<bool> has_gradient(const PosedProblem& problem) {
  const Domain& domain = problem.domain;
  const double near = same_place * diameter(domain);
  std::vector<Complex> singular;
  if (problem.probes.rows() > 0 && !edges(domain).empty())
    singular = singular_points(problem, Samples(problem));

  const auto is_singular = [&](const Points& point) {
    if (const auto* mesh = std::get_if<Mesh>(&domain)) {
      return exponent_at(problem, *mesh, point) < curve_exponent;
    }
    if (point.cols() == 3) {
      const Points around = sphere_about(point, near);
      const bool on_boundary = inside_of(domain, around).rows() < around.rows();
      return problem.infinite_energy && on_boundary && values_jump_at(problem, point);
    }
    return std::ranges::any_of(
        singular, [&](Complex z) { return std::abs(z - Complex(point(0), point(1))) <= near; });
  };
  // A known solution may be smooth where others would not be.
  const auto known_smooth = [&](const Points& point) {
    return problem.exact &&
           Program(with_gradient(*problem.exact, domain), coordinates(domain))(point).allFinite();
  };
  const std::vector<PointValue> point_terms = as_functional(problem).points;
  const auto loaded = [&](const Points& point) {
    const auto [from, to] = bounds(domain).axes[0];
    if (point.cols() == 1 && (point(0) <= from || point(0) >= to)) return false;
    return std::ranges::any_of(point_terms, [&](const PointValue& term) {
      return (point - Points::Map(term.at.data(), 1, point.cols())).abs().maxCoeff() <= near;
    });
  };
  std::vector<bool> found;
  for (const auto& row : problem.probes.rowwise()) {
    const Points point = row;
    const bool kinked = loaded(point) || jumps_at(flux_coefficient(problem), domain, point);
    found.push_back(!kinked && (!is_singular(point) || known_smooth(point)));
  }
  return found;
}

}  // namespace ritzkit::dirichlet
