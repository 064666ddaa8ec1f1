#include <ritzkit/deterministic/checks/checks.hpp>
#include <ritzkit/deterministic/domain/crossings.hpp>
#include <ritzkit/deterministic/problem/periodic.hpp>

#include <cmath>
#include <map>
#include <numbers>

namespace ritzkit::dirichlet {
namespace {

constexpr double farther = 1000;

/// A difference across a point is a jump if it does not shrink on the way in, as that of √x does.
bool is_jump(double near, double far, double scale) {
  constexpr double least_jump = 1e-9;  // Of the data: a thousand times their change over a hair.
  constexpr double kept = 0.9;
  return std::abs(near) > least_jump * scale && std::abs(near) > kept * std::abs(far);
}

/// The prescribed value and its slope along an edge, a hair from t and then `farther` hairs.
Points approach(const PosedProblem& problem, const Edge& edge, double t, double direction) {
  const Complex velocity = edge.velocity(t);
  const double step = direction * hair(problem.domain) / std::abs(velocity);
  const Program data(with_gradient(problem.conditions[edge.part].value, problem.domain),
                     {"x", "y"});
  Points found = data(as_points({edge.point(t + step), edge.point(t + farther * step)}));
  found.col(1) =
      (found.col(1) * velocity.real() + found.col(2) * velocity.imag()) / std::abs(velocity);
  return found;
}

/// Compares the data of two faces of a three-dimensional box along their common edge.
std::optional<Points> jump_between_faces(const PosedProblem& problem, const Box& box, int first,
                                         int second, double scale) {
  const Rule along = gauss_legendre(12, 0, 1);
  Points edge(along.size(), 3);
  for (int axis = 0; axis < 3; ++axis) {
    const auto [from, to] = box.axes[axis];
    edge.col(axis) = from + (to - from) * along.points;
  }
  for (const int face : {first, second}) edge.col(face / 2) = box.axes[face / 2][face % 2];
  const auto value = [&](int face, int other, double hairs) {
    Points points = edge;
    points.col(other / 2) += (other % 2 == 0 ? hairs : -hairs) * hair(box);
    return evaluate(problem.conditions[face].value, box, points);
  };
  const Array near = value(first, second, 1) - value(second, first, 1);
  const Array far = value(first, second, farther) - value(second, first, farther);
  for (Index i = 0; i < near.size(); ++i) {
    if (is_jump(near[i], far[i], scale)) return edge.row(i);
  }
  return std::nullopt;
}

/// A node of a mesh at which two parts prescribe different values.
std::optional<Points> jump_at_node(const PosedProblem& problem, const Samples& samples,
                                   double scale) {
  constexpr double least_jump = 1e-6;  // A file may give its nodes to few digits.
  std::map<std::vector<double>, double> seen;
  for (const Piece& piece : samples.boundary) {
    const Condition& condition = problem.conditions[piece.part];
    if (condition.natural) continue;
    const Array g = evaluate(condition.value, problem.domain, piece.rule.points);
    for (Index i = 0; i < g.size(); ++i) {
      const auto x = piece.rule.points.row(i);
      const double other = seen.try_emplace({x.begin(), x.end()}, g[i]).first->second;
      if (std::abs(other - g[i]) > least_jump * scale) return x;
    }
  }
  return std::nullopt;
}

}  // namespace

double boundary_scale(const PosedProblem& problem, const Samples& samples) {
  double scale = 0;
  for (const Piece& piece : samples.boundary) {
    const Condition& condition = problem.conditions[piece.part];
    if (condition.natural) continue;
    const Array g = evaluate(condition.value, problem.domain, piece.rule.points);
    scale = std::max(scale, g.abs().maxCoeff());
  }
  // Data such as sin(πx) on x = 1 are round-off, which only the inside shows.
  double inside = 0;
  for (const Condition& condition : problem.conditions) {
    if (condition.natural || condition.value.constant() || inside > 0) continue;
    const Array g = evaluate(condition.value, problem.domain, samples.interior).abs();
    inside = g.isFinite().select(g, 0).mean();
  }
  constexpr double round_off = 1e-10;
  return scale < round_off * inside ? inside : scale;
}

std::vector<Break> boundary_breaks(const PosedProblem& problem, const Samples& samples) {
  constexpr double same_place = 1e-9;  // Of an edge, or in radians; far above round-off.
  std::vector<Break> breaks;
  const double scale = boundary_scale(problem, samples);
  if (scale == 0) return breaks;
  const std::vector<Edge> all = edges(problem.domain);
  const auto compare = [&](const Edge& arriving, double end, int leaving, double start) {
    const Points before = approach(problem, arriving, end, -1);
    const Points after = approach(problem, all[leaving], start, 1);
    const Points change = after - before;
    Break found{
        wedge(all[leaving].point(start), arriving.velocity(end), all[leaving].velocity(start)),
        leaving, start};
    if (is_jump(change(0, 0), change(1, 0), scale)) found.jump = -change(0, 0);
    const bool smooth = std::abs(found.wedge.angle - std::numbers::pi) < same_place;
    if (smooth && is_jump(change(0, 1), change(1, 1), 100 * scale / diameter(problem.domain)) &&
        std::abs(change(0, 1)) < 1.1 * std::abs(change(1, 1))) {
      found.kink = change(0, 1);
    }
    if (found.jump != 0 || found.kink != 0) breaks.push_back(found);
  };
  for (int i = 0; i < std::ssize(all); ++i) {
    const Edge& edge = all[i];
    const Condition& condition = problem.conditions[edge.part];
    if (condition.natural) continue;
    if (const std::vector<Formula> levels = seams({condition.value}); !levels.empty()) {
      double last = 0;
      const Path path = [&](const Array& t) { return edge.points(t); };
      for (const Crossing& crossing : crossings(Program(levels, {"x", "y"}), path)) {
        if (crossing.t - last > same_place) compare(edge, crossing.t, i, crossing.t);
        last = crossing.t;
      }
    }
    if (!problem.conditions[all[edge.next].part].natural) compare(edge, 1, edge.next, 0);
    if (problem.conditions[all[edge.next].part].periodic) {  // It runs on into its own start.
      const std::size_t count = breaks.size();
      compare(edge, 1, i, 0);
      if (breaks.size() > count) breaks.emplace_back(Break(breaks.back())).wedge.tip = edge.to;
    }
  }
  return breaks;
}

std::optional<Points> jump_within_part(const PosedProblem& problem, const Samples& samples) {
  const double scale = boundary_scale(problem, samples), step = hair(problem.domain);
  for (const Piece& piece : samples.boundary) {
    const Condition& condition = problem.conditions[piece.part];
    if (condition.natural) continue;
    for (const int axis : periodic_axes(problem)) {
      if (piece.part >= 2 * dimension(problem.domain)) break;  // A hole.
      const Points edge = on_opposite_side(piece.rule.points, problem.domain, 2 * axis);
      const Array rise =
          evaluate(rise_across(condition.value, problem.domain, axis), problem.domain, edge);
      for (Index i = 0; i < rise.size(); ++i) {
        if (is_jump(rise[i], 0, scale)) return edge.row(i);
      }
    }
    for (const Formula& level : seams({condition.value})) {
      const Seam seam = find_seam(level, problem.domain, piece.rule.points);
      const auto change = [&](double length) -> Array {
        return evaluate(condition.value, problem.domain, seam.points + length * seam.normals) -
               evaluate(condition.value, problem.domain, seam.points - length * seam.normals);
      };
      const Array near = change(step), far = change(farther * step);
      for (Index i = 0; i < near.size(); ++i) {
        if (is_jump(near[i], far[i], scale)) return seam.points.row(i);
      }
    }
  }
  return std::nullopt;
}

std::optional<Points> boundary_jump(const PosedProblem& problem, const Samples& samples) {
  const int d = dimension(problem.domain);
  const double scale = boundary_scale(problem, samples);
  if (d == 1 || scale == 0) return std::nullopt;
  if (std::holds_alternative<Mesh>(problem.domain)) {
    if (auto node = jump_at_node(problem, samples, scale)) return node;
    // Where the manufactured solution is the data, its seams were checked inside the domain.
    if (problem.exact) return std::nullopt;
  } else if (d == 2) {
    for (const Break& each : boundary_breaks(problem, samples)) {
      if (each.jump != 0) return as_points({each.wedge.tip});
    }
    return std::nullopt;
  } else if (const auto* box = std::get_if<Box>(&problem.domain)) {
    for (int first = 0; first < 6; ++first) {
      for (int second = first / 2 * 2 + 2; second < 6; ++second) {
        if (problem.conditions[first].natural || problem.conditions[second].natural) continue;
        if (auto point = jump_between_faces(problem, *box, first, second, scale)) return point;
      }
    }
  }
  return jump_within_part(problem, samples);
}

}  // namespace ritzkit::dirichlet
