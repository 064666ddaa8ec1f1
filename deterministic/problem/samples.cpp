#include <ritzkit/common/basis/space.hpp>
#include <ritzkit/deterministic/domain/crossings.hpp>
#include <ritzkit/deterministic/problem/samples.hpp>

#include <fmt/format.h>

#include <cmath>
#include <set>

namespace ritzkit::dirichlet {
namespace {

void sample_mesh(const Mesh& mesh, Samples& samples) {
  const Index stride = std::ssize(mesh.cells) / 20'000 + 1;
  std::vector<Index> chosen;
  for (Index c = 0; c < std::ssize(mesh.cells); c += stride) chosen.push_back(c);
  for (const Mesh::Group& group : mesh.groups) {
    if (stride > 1 && !group.cells.empty()) chosen.push_back(group.cells[0]);
  }
  samples.interior = Points::Zero(std::ssize(chosen), mesh.nodes.cols());
  for (Index i = 0; i < samples.interior.rows(); ++i) {
    const std::vector<int>& cell = mesh.cells[chosen[i]];
    for (const int node : cell) samples.interior.row(i) += mesh.nodes.row(node);
    samples.interior.row(i) /= static_cast<double>(cell.size());
  }
  std::vector<std::set<int>> nodes(mesh.parts.size());
  for (const Mesh::Face& face : mesh.boundary) {
    nodes[face.part].insert(face.nodes.begin(), face.nodes.end());
  }
  for (int part = 0; part < std::ssize(nodes); ++part) {
    if (nodes[part].empty()) continue;
    Points points(nodes[part].size(), mesh.nodes.cols());
    for (Index row = 0; const int node : nodes[part]) points.row(row++) = mesh.nodes.row(node);
    samples.boundary.push_back({.rule = {points, Array::Ones(points.rows())}, .part = part});
  }
}

}  // namespace

Samples::Samples(const PosedProblem& problem) {
  if (const auto* mesh = std::get_if<Mesh>(&problem.domain)) {
    sample_mesh(*mesh, *this);
    return;
  }
  const int d = dimension(problem.domain);
  Resolution resolution{.points = std::array{64, 24, 12}[d - 1]};
  resolution.features = problem.features;
  resolution.most_pieces /= 8;
  if (parts(problem.domain).size() > 40) resolution.points = 6;
  if (std::holds_alternative<Box>(problem.domain)) {  // A thin layer gets points of its own.
    for (const Formula& level : interfaces(problem)) {
      if (variables(level).size() == 1) resolution.switches.push_back(level);
    }
  }
  interior = interior_rule(problem.domain, resolution)[0].rule.points;
  for (const Condition& condition : problem.conditions) {  // So does a short stretch of an edge.
    if (d == 2 && !condition.natural)
      std::ranges::copy(switches(condition.value), std::back_inserter(resolution.switches));
  }
  boundary = boundary_rule(problem.domain, resolution);
}

Points with_normals(const Piece& piece) {
  const Index d = piece.rule.points.cols();
  Points both = Points::Zero(piece.rule.size(), 2 * d);
  both.leftCols(d) = piece.rule.points;
  if (piece.normals.size() > 0) both.rightCols(d) = piece.normals;
  return both;
}

std::vector<Formula> with_gradient(const Formula& f, const Domain& domain) {
  return with_gradients({f}, coordinates(domain));
}

Array evaluate(const Formula& f, const Domain& domain, const Points& points) {
  if (const auto value = f.constant()) return Array::Constant(points.rows(), *value);
  const bool inside = points.cols() == dimension(domain);
  return Program({f}, inside ? coordinates(domain) : boundary_variables(domain))(points).col(0);
}

Array finite_values(const Formula& f, const std::string& what, const PosedProblem& problem,
                    const Points& points) {
  Array values = evaluate(f, problem.domain, points);
  for (Index i = 0; i < values.size(); ++i) {
    if (std::isfinite(values[i])) continue;
    throw InputError(place_of(f, problem),
                     fmt::format("{} is {} at {}. It must be a finite number there: look in \"{}\" "
                                 "for a root or logarithm of a negative number, or a division by "
                                 "zero.",
                                 what, std::isnan(values[i]) ? "not a number" : "infinite",
                                 point_text(points.leftCols(dimension(problem.domain)), i),
                                 f.text().substr(0, 200)));
  }
  return values;
}

Location place_of(const Formula& f, const PosedProblem& problem) {
  if (f.location().source) return f.location();
  if (problem.equation) return problem.equation->location;
  return problem.typed ? problem.typed->location : problem.location;
}

Seam find_seam(const Formula& level, const Domain& domain, const Points& samples) {
  constexpr Index most = 16;
  const Index d = samples.cols();
  const Program program({level}, coordinates(domain));
  const Array s = program(samples).col(0);
  std::vector<Index> changes;
  for (Index i = 1; i < s.size(); ++i) {
    if (s[i - 1] * s[i] < 0) changes.push_back(i);
  }
  const Program slope(gradient(level, coordinates(domain)), coordinates(domain));
  Seam seam{Points(most, d), Points(most, d)};
  Index count = 0;
  for (Index k = 0; k < std::ssize(changes); k += std::ssize(changes) / most + 1) {
    const Points from = samples.row(changes[k] - 1), span = samples.row(changes[k]) - from;
    const Path segment = [&](const Array& t) -> Points {
      return from.replicate(t.size(), 1) + span.replicate(t.size(), 1).colwise() * t;
    };
    const std::vector<Crossing> found = crossings(program, segment);
    if (found.empty()) continue;
    const Points point = from + found[0].t * span;
    const Points normal = slope(point);
    const double length = std::sqrt(normal.square().sum());
    if (!(length > 0) || !std::isfinite(length)) continue;
    seam.points.row(count) = point;
    seam.normals.row(count++) = normal / length;
  }
  return {seam.points.topRows(count), seam.normals.topRows(count)};
}

double hair(const Domain& domain) {
  double farthest = 0;
  for (const auto& [from, to] : bounds(domain).axes) farthest = std::max({farthest, -from, to});
  constexpr double negligible = 1e-12;  // Of the domain.
  constexpr double rounding = 4e-15;    // Some twenty units in the last place of a coordinate.
  return negligible * diameter(domain) + rounding * farthest;
}

}  // namespace ritzkit::dirichlet
