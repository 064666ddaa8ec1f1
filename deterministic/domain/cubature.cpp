#include <ritzkit/common/machine.hpp>
#include <ritzkit/deterministic/domain/bent.hpp>
#include <ritzkit/deterministic/domain/crossings.hpp>
#include <ritzkit/deterministic/domain/cubature.hpp>
#include <ritzkit/deterministic/domain/patch.hpp>

#include <algorithm>
#include <numbers>

namespace ritzkit::dirichlet {
namespace {

using std::numbers::pi;

// Shares of the domain's diameter, or of an edge.
constexpr double at_corner =
    1e-10;  ///< A singularity this near a corner is there but for round-off.
constexpr double on_edge =
    1e-9;  ///< Likewise; so none that is at a corner counts as within an edge.
constexpr double least_side = 1e-6;   ///< A smaller triangle holds too little to be worth halving.
constexpr double least_area = 1e-14;  ///< Times a side; less is three points in a line.

/// Gauss's rule converges quickly if a singularity is this many sides away from a triangle's side.
constexpr double clear_of_power = 0.3, clear_of_angle = 0.1;

constexpr double roundings = 4e-15;  ///< Some twenty, in the position of a point.

Rule rule_on(const Patch& patch, const Domain& domain, const Resolution& resolution) {
  if (resolution.switches.empty()) return patch_rule(patch);
  return patch_rule(patch, Program(resolution.switches, coordinates(domain)));
}

Piece piece_on(Patch patch, const Domain& domain, const Resolution& resolution) {
  const bool complete = follow_features(patch, resolution.features, resolution.most_pieces);
  return {.rule = rule_on(patch, domain, resolution), .complete = complete};
}

/// The points that a piece needs if it spans this fraction of the domain.
int share_of(int points, double fraction) {
  return std::min(points, static_cast<int>(points * std::sqrt(fraction)) + 2 + points / 8);
}

// Boxes.

Direction box_direction(const Box& box, int axis, const Resolution& resolution) {
  const auto [from, to] = box.axes[axis];
  std::vector<double> breaks = zeros(resolution.switches, from, to, coordinates(box)[axis]);
  for (const Singularity& each : resolution.singularities) {
    breaks.push_back(axis == 0 ? each.at.real() : each.at.imag());
  }
  for (double& x : breaks) x = (x - from) / (to - from);
  return {resolution.points, breaks, resolution.graded || !resolution.singularities.empty()};
}

/// The rule on a box, which is flat along an axis whose ends coincide.
Piece box_piece(const Box& box, const Resolution& resolution) {
  const int d = dimension(box);
  std::vector<int> free;
  Patch patch;
  for (int axis = 0; axis < d; ++axis) {
    if (box.axes[axis][0] == box.axes[axis][1]) continue;
    free.push_back(axis);
    patch.directions.push_back(box_direction(box, axis, resolution));
  }
  patch.map = [&](const Rule& unit) {
    Rule rule{Points(unit.size(), d), unit.weights};
    for (int axis = 0; axis < d; ++axis) rule.points.col(axis) = box.axes[axis][0];
    for (Index i = 0; i < std::ssize(free); ++i) {
      const double length = box.axes[free[i]][1] - box.axes[free[i]][0];
      rule.points.col(free[i]) += length * unit.points.col(i);
      rule.weights *= length;
    }
    return rule;
  };
  const auto aligned = [](const Formula& level) { return variables(level).size() <= 1; };
  if (!free.empty() && !std::ranges::all_of(resolution.switches, aligned)) {
    return piece_on(patch, box, resolution);
  }
  Piece piece;
  piece.complete =
      free.empty() || follow_features(patch, resolution.features, resolution.most_pieces);
  for (const auto& [from, to] : box.axes) {
    piece.axes.push_back({Points::Constant(1, 1, from), Array::Ones(1)});
  }
  for (std::size_t i = 0; i < free.size(); ++i) {
    const auto [from, to] = box.axes[free[i]];
    const Rule unit = unit_rule(patch.directions[i]);
    piece.axes[free[i]] = {from + (to - from) * unit.points, (to - from) * unit.weights};
  }
  piece.rule = tensor_product(piece.axes);
  return piece;
}

Piece box_face(Box box, int part, const Resolution& resolution) {
  const int axis = part / 2, side = part % 2;
  box.axes[axis][1 - side] = box.axes[axis][side];
  Piece piece = box_piece(box, resolution);
  piece.part = part;
  piece.normals = Points::Zero(piece.rule.size(), dimension(box));
  piece.normals.col(axis) = side == 0 ? -1 : 1;
  return piece;
}

// Polygons.

/// Duffy's map collapses one side of the square into the apex, which makes functions of r and θ
/// smooth. With r = t³ it also tames fractional powers of r.
Patch triangle_patch(Complex apex, Complex b, Complex c, int points, bool power, bool graded) {
  // No point may round onto a side, where the basis can be 0/0.
  const double longest = std::max({std::abs(b - apex), std::abs(c - apex), std::abs(c - b)});
  const double margin =
      roundings * (std::abs(apex) + longest) * longest / std::abs(cross(b - apex, c - apex));
  const auto map = [=](Rule rule) {
    const Array t = rule.points.col(0);
    const Array r = (power ? Array(t.cube()) : t).max(2 * margin).min(1 - margin);
    const Array v = rule.points.col(1).max(margin / r).min(1 - margin / r);
    rule.points.col(0) = apex.real() + r * ((b - apex).real() + v * (c - b).real());
    rule.points.col(1) = apex.imag() + r * ((b - apex).imag() + v * (c - b).imag());
    rule.weights *= std::abs(cross(b - apex, c - apex)) * r;
    if (power) rule.weights *= 3 * t.square();
    return rule;
  };
  return {{{.points = power ? 3 * points / 2 : points, .graded = graded},
           {.points = points, .graded = graded}},
          map};
}

/// Halves a triangle until every singularity is either its apex or well away from it. Each gets its
/// share of the points, as if it spanned at least `least_span` of the domain.
void add_triangle(std::vector<Patch>& patches, std::array<Complex, 3> corners, double size,
                  double least_span, const Resolution& resolution) {
  const auto side = [&](int i) { return std::abs(corners[(i + 1) % 3] - corners[(i + 2) % 3]); };
  int longest = 0;
  for (const int i : {1, 2}) longest = side(i) > side(longest) ? i : longest;
  int apex = 0;
  bool power = false, crowded = false;
  for (const Singularity& each : resolution.singularities) {
    const auto clearance = [&](int i) {
      return distance(each.at, corners[(i + 1) % 3], corners[(i + 2) % 3]) / side(i);
    };
    int at = 0;
    while (at < 3 && std::abs(corners[at] - each.at) > at_corner * size) ++at;
    if (at < 3 && !power) {
      apex = at;
      power = each.power;
    }
    const double clear =
        at < 3 ? clearance(at) : std::min({clearance(0), clearance(1), clearance(2)});
    if (clear < (each.power ? clear_of_power : clear_of_angle)) crowded = true;
  }
  const auto singular = [&](Complex corner) {
    return std::ranges::any_of(resolution.singularities, [&](const Singularity& each) {
      return std::abs(corner - each.at) <= at_corner * size;
    });
  };
  if (std::ranges::count_if(corners, singular) > 1) crowded = true;
  if (!crowded || side(longest) < least_side * size) {
    const int points = share_of(resolution.points, std::max(least_span, side(longest) / size));
    patches.push_back(triangle_patch(corners[apex], corners[(apex + 1) % 3],
                                     corners[(apex + 2) % 3], points, power, resolution.graded));
    return;
  }
  const Complex a = corners[longest], b = corners[(longest + 1) % 3],
                c = corners[(longest + 2) % 3];
  add_triangle(patches, {a, b, (b + c) / 2.0}, size, least_span, resolution);
  add_triangle(patches, {a, (b + c) / 2.0, c}, size, least_span, resolution);
}

/// The t strictly between 0 and 1 at which singularities lie on an edge.
std::vector<double> marks_on(const Edge& edge, const Resolution& resolution) {
  std::vector<double> marks;
  for (const Singularity& each : resolution.singularities) {
    double t = dot(each.at - edge.from, edge.to - edge.from) / std::norm(edge.to - edge.from);
    if (edge.curve) {
      const Complex z = each.at - edge.curve->center;
      t = std::atan2(-z.imag() / edge.curve->b, -z.real() / edge.curve->a) / (2 * pi) + 0.5;
    }
    const bool on = std::abs(edge.point(t) - each.at) < on_edge * std::abs(edge.velocity(t));
    if (on && t > on_edge && t < 1 - on_edge) marks.push_back(t);
  }
  std::ranges::sort(marks);
  return marks;
}

std::vector<Patch> mesh_patches(const Mesh& mesh, double least_span, const Resolution& resolution) {
  const double size = diameter(mesh);
  std::vector<Patch> patches;
  for (const std::vector<int>& cell : mesh.cells) {
    const auto at = [&](int i) { return Complex(mesh.nodes(cell[i], 0), mesh.nodes(cell[i], 1)); };
    if (cross(at(1) - at(0), at(2) - at(0)) < least_area * size * std::abs(at(1) - at(0))) continue;
    add_triangle(patches, {at(0), at(1), at(2)}, size, least_span, resolution);
  }
  return patches;
}

std::vector<Patch> polygon_patches(const Polygon& polygon, const Resolution& resolution) {
  // A singularity within an edge becomes a vertex.
  std::vector<std::vector<Vertex>> loops(1);
  const std::vector<Edge> all = edges(polygon);
  for (int i = 0; i < std::ssize(all); ++i) {
    loops.back().push_back({all[i].from.real(), all[i].from.imag()});
    for (const double t : marks_on(all[i], resolution)) {
      loops.back().push_back({all[i].point(t).real(), all[i].point(t).imag()});
    }
    if (all[i].next < i) loops.emplace_back();
  }
  const Polygon marked{loops[0], {loops.begin() + 1, loops.end() - 1}};
  if (resolution.singularities.empty()) return mesh_patches(triangulate(marked), 1, resolution);
  return mesh_patches(triangulate_well(marked), 0, resolution);
}

/// The triangles are graded towards each hole, where ln r and the multipoles vary on their scale.
std::vector<Patch> bent_patches(const Domain& domain, const Resolution& resolution) {
  constexpr double least_span = 0.04;  // So even the smallest gets a third of the points.
  BentMesh::Options options;
  for (const Edge& edge : edges(domain)) options.marks.push_back(marks_on(edge, resolution));
  const auto mesh = std::make_shared<const BentMesh>(domain, options);
  std::vector<Patch> patches = mesh_patches(mesh->straight(), least_span, resolution);
  for (Patch& patch : patches) {
    patch.map = [mesh, onto_triangle = patch.map](Rule unit) {
      const Rule rule = onto_triangle(std::move(unit));
      const Points bent = mesh->forward(rule.points);
      return Rule{bent.leftCols(2),
                  rule.weights * (bent.col(2) * bent.col(5) - bent.col(3) * bent.col(4))};
    };
  }
  return patches;
}

Piece edge_piece(const Domain& domain, const Edge& edge, const Resolution& resolution) {
  const Direction direction{resolution.points, marks_on(edge, resolution),
                            resolution.graded || !resolution.singularities.empty(),
                            edge.curve.has_value()};
  const auto map = [&](Rule rule) {
    for (Index i = 0; i < rule.size(); ++i) {
      rule.weights[i] *= std::abs(edge.velocity(rule.points(i)));
    }
    return Rule{edge.points(rule.points.col(0)), rule.weights};
  };
  Piece piece = piece_on({{direction}, map}, domain, resolution);
  piece.part = edge.part;
  std::vector<Complex> normals;
  for (const auto& x : piece.rule.points.rowwise()) {
    Complex normal = (edge.to - edge.from) * Complex(0, -1);
    if (const auto& curve = edge.curve) {
      const Complex z = Complex(x[0], x[1]) - curve->center;
      normal = Complex(z.real() * curve->b / curve->a, z.imag() * curve->a / curve->b);
    }
    normals.push_back(normal / std::abs(normal));
  }
  piece.normals = as_points(normals);
  return piece;
}

// Round domains.

/// Polar coordinates on an ellipse or an annulus.
Patch polar_patch(const Domain& domain, const Resolution& resolution) {
  const std::vector<Edge> all = edges(domain);
  const Edge::Curve outer = *all.back().curve;
  const double hole = all.size() == 2 ? all[0].curve->a / outer.a : 0;
  const bool graded = resolution.graded || !resolution.singularities.empty();
  Direction angle{.points = resolution.points, .graded = graded, .periodic = true};
  for (const Singularity& each : resolution.singularities) {
    const Complex z = each.at - outer.center;
    angle.breaks.push_back(std::atan2(-z.imag() / outer.b, -z.real() / outer.a) / (2 * pi) + 0.5);
  }
  const auto map = [=](Rule rule) {
    // On an annulus the radii are in geometric progression, which suits ln r and powers of r.
    const Array t = rule.points.col(0), theta = 2 * pi * rule.points.col(1);
    const Array r = hole > 0 ? Array((std::log(hole) * (1 - t)).exp()) : t;
    if (hole > 0) rule.weights *= -std::log(hole) * r;
    rule.points.col(0) = outer.center.real() + outer.a * r * theta.cos();
    rule.points.col(1) = outer.center.imag() + outer.b * r * theta.sin();
    rule.weights *= 2 * pi * outer.a * outer.b * r;
    return rule;
  };
  return {{{.points = resolution.points, .graded = graded}, angle}, map};
}

/// The point of the unit sphere at height 2u − 1 and longitude 2πv; it keeps areas.
Points on_sphere(const Array& u, const Array& v) {
  const Array z = 2 * u - 1, r = (1 - z.square()).sqrt();
  Points points(u.size(), 3);
  points << r * (2 * pi * v).cos(), r * (2 * pi * v).sin(), z;
  return points;
}

Piece ellipsoid_piece(const Ellipse& shape, Resolution resolution, bool surface) {
  // A piece of a solid has ten times the points, and no product structure to spare their cost.
  constexpr double most_solid_pieces = 128;
  if (!surface) resolution.most_pieces = std::min(resolution.most_pieces, most_solid_pieces);
  const Eigen::Map<const Eigen::Array<double, 1, 3>> axes(shape.semi_axes.data());
  const Eigen::Map<const Eigen::Array<double, 1, 3>> center(shape.center.data());
  Patch patch{{{.points = resolution.points}, {.points = resolution.points, .periodic = true}}};
  if (!surface) {
    patch.directions.insert(patch.directions.begin(),
                            {.points = resolution.points, .graded = resolution.graded});
  }
  patch.map = [&](Rule rule) {
    const auto angles = rule.points.rightCols(2);
    const Points unit = on_sphere(angles.col(0), angles.col(1));
    const Array r = surface ? Array(Array::Ones(rule.size())) : Array(rule.points.col(0));
    rule.weights *= 4 * pi * axes.prod() * r.square();
    if (surface) rule.weights *= (unit.rowwise() / axes).square().rowwise().sum().sqrt();
    rule.points = ((unit.rowwise() * axes).colwise() * r).rowwise() + center;
    return rule;
  };
  Piece piece = piece_on(patch, shape, resolution);
  if (surface) {
    const Points outward = (piece.rule.points.rowwise() - center).rowwise() / axes.square();
    piece.normals = outward.colwise() / outward.square().rowwise().sum().sqrt().eval();
  }
  return piece;
}

std::vector<Patch> plane_patches(const Domain& domain, const Resolution& resolution) {
  if (const auto* polygon = std::get_if<Polygon>(&domain))
    return polygon_patches(*polygon, resolution);
  if (std::holds_alternative<Perforated>(domain)) return bent_patches(domain, resolution);
  return {polar_patch(domain, resolution)};
}

}  // namespace

std::vector<Piece> interior_rule(const Domain& domain, const Resolution& resolution) {
  if (const auto* box = std::get_if<Box>(&domain)) return {box_piece(*box, resolution)};
  if (dimension(domain) == 3) {
    return {ellipsoid_piece(std::get<Ellipse>(domain), resolution, false)};
  }
  std::vector<Patch> patches = plane_patches(domain, resolution);
  bool complete = true;
  for (Patch& patch : patches) {
    const double share = resolution.most_pieces / std::sqrt(patches.size());
    if (!follow_features(patch, resolution.features, share)) complete = false;
  }
  std::vector<Rule> rules(patches.size());
  for_chunks(std::ssize(patches), resolution.switches.empty() ? 1000 : 1, [&](Index i, Index end) {
    for (; i < end; ++i) rules[i] = rule_on(patches[i], domain, resolution);
  });
  return {{.rule = join(rules), .complete = complete}};
}

std::vector<Piece> boundary_rule(const Domain& domain, const Resolution& resolution) {
  std::vector<Piece> pieces;
  if (const auto* box = std::get_if<Box>(&domain)) {
    for (int part = 0; part < 2 * dimension(domain); ++part) {
      pieces.push_back(box_face(*box, part, resolution));
    }
  } else if (dimension(domain) == 3) {
    pieces.push_back(ellipsoid_piece(std::get<Ellipse>(domain), resolution, true));
  } else {
    for (const Edge& edge : edges(domain)) pieces.push_back(edge_piece(domain, edge, resolution));
  }
  return pieces;
}

}  // namespace ritzkit::dirichlet
