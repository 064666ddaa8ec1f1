#include <ritzkit/deterministic/domain/bent.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numbers>
#include <numeric>
#include <set>

namespace ritzkit::dirichlet {
namespace {

constexpr int first_arcs = 8;            ///< Of a whole ellipse.
constexpr double least_jacobian = 0.5;   ///< Below it, an arc is too deep for its triangle.
constexpr std::size_t most_arcs = 4000;  ///< About a second's work.

/// Marks that are nearer than this share of their edge are one but for round-off.
constexpr double same_mark = 1e-9;

/// For each edge, the ascending parameters at which its arcs begin and end.
using Marks = std::vector<std::set<double>>;

Marks first_marks(const std::vector<Edge>& all, const std::vector<std::vector<double>>& given) {
  Marks marks(all.size(), {0, 1});
  for (std::size_t e = 0; e < all.size(); ++e) {
    std::vector<double> wanted;
    if (!given.empty()) wanted = given[e];
    for (int k = 1; all[e].curve && k < first_arcs; ++k) wanted.push_back(1.0 * k / first_arcs);
    for (const double t : wanted) {
      if (*marks[e].lower_bound(t - same_mark) > t + same_mark) marks[e].insert(t);
    }
  }
  return marks;
}

/// The polygon of the chords. Its vertex i, counted through all loops, starts chord i.
struct Chords {
  struct Chord {
    Arc arc;
    int edge = 0;
    int end = 0;  ///< Its second vertex.
  };

  Polygon polygon;
  std::vector<Chord> chords;
  std::vector<int> parts;  ///< The domain's part for each of the polygon's.

  Chords(const std::vector<Edge>& all, const Marks& marks) {
    std::vector<std::vector<Vertex>> loops(1);
    for (int e = 0; e < std::ssize(all); ++e) {
      for (auto t = marks[e].begin(); *t < 1; ++t) {
        const Complex z = all[e].point(*t);
        if (loops.size() == 1 || loops.back().empty()) parts.push_back(all[e].part);
        loops.back().push_back({z.real(), z.imag()});
        chords.push_back({{all[e], *t, *std::next(t)}, e, static_cast<int>(chords.size()) + 1});
      }
      if (all[e].next > e) continue;
      chords.back().end -= static_cast<int>(loops.back().size());
      loops.emplace_back();
    }
    polygon = {loops[0], {loops.begin() + 1, loops.end() - 1}};
  }
};

/// The chords of an outer curve that do not pass well outside the vertices of all holes.
std::set<int> chords_near_holes(const Chords& outline) {
  std::set<int> found;
  for (int i = 0; i < std::ssize(outline.polygon.vertices); ++i) {
    const auto& [edge, from, to] = outline.chords[i].arc;
    if (!edge.curve) continue;
    const Complex start = edge.point(from), span = edge.point(to) - start;
    const double bulge = cross(edge.point((from + to) / 2) - start, span);
    const auto is_near = [&](const Vertex& v) {
      return cross(span, Complex(v[0], v[1]) - start) < bulge;
    };
    for (const std::vector<Vertex>& hole : outline.polygon.holes) {
      if (std::ranges::any_of(hole, is_near)) found.insert(i);
    }
  }
  return found;
}

/// The bent triangles of a mesh of the chords, and the chords that have to be halved first.
struct Bending {
  std::vector<BentTriangle> triangles;
  std::set<int> too_long;
};

/// A chord must be one side of a triangle if it stands for an arc, or has to match another.
Bending bend(const Mesh& mesh, const Chords& outline, const std::vector<int>& matched_axes) {
  Bending bending;
  for (int i = 0; const Chords::Chord& chord : outline.chords) {
    const Edge& edge = chord.arc.edge;
    if (edge.curve || std::ranges::count(matched_axes, edge.part / 2) > 0)
      bending.too_long.insert(i);
    ++i;
  }
  for (const std::vector<int>& cell : mesh.cells) {
    std::array<Complex, 3> corners;
    std::array<std::optional<Arc>, 3> arcs;
    std::vector<int> curved;
    for (int i = 0; i < 3; ++i) {
      const int start = cell[i];
      corners[i] = {mesh.nodes(start, 0), mesh.nodes(start, 1)};
      if (start >= std::ssize(outline.chords) || outline.chords[start].end != cell[(i + 1) % 3])
        continue;
      bending.too_long.erase(start);
      if (!outline.chords[start].arc.edge.curve) continue;
      arcs[i] = outline.chords[start].arc;
      curved.push_back(start);
    }
    if (curved.empty()) continue;
    if (bending.triangles.emplace_back(corners, arcs).least_jacobian() < least_jacobian)
      bending.too_long.insert(curved.begin(), curved.end());
  }
  return bending;
}

/// Opposite sides of a box run in opposite directions, and are two edges apart.
void halve(const Chords::Chord& chord, const std::vector<int>& matched_axes, Marks& marks) {
  const double middle = (chord.arc.from + chord.arc.to) / 2;
  marks[chord.edge].insert(middle);
  if (std::ranges::count(matched_axes, chord.arc.edge.part / 2) > 0)
    marks[(chord.edge + 2) % 4].insert(1 - middle);
}

}  // namespace

BentTriangle::BentTriangle(const std::array<Complex, 3>& corners,
                           const std::array<std::optional<Arc>, 3>& arcs)
    : corners_(corners) {
  const double twice_area = cross(corners[1] - corners[0], corners[2] - corners[0]);
  for (int i = 0; i < 3; ++i) {
    gradients_[i] = Complex(0, 1) * (corners[(i + 2) % 3] - corners[(i + 1) % 3]) / twice_area;
  }
  for (int i = 0; i < 3; ++i) {
    if (!arcs[i]) continue;
    // On the unit circle, arc − chord = e^(iθ) Σ (ih)ⁿ (sⁿ − s^(n mod 2)) / n! for −1 ≤ s ≤ 1,
    // where θ is the arc's middle and h half its angle. And there λᵢλⱼ = (1 − s²) / 4.
    const auto& [edge, from, to] = *arcs[i];
    const Complex ih(0, std::numbers::pi * (to - from));
    Bend bend{i, (i + 1) % 3};
    Complex term = std::polar(1.0, std::numbers::pi * (from + to)) * ih;
    for (int n = 2; n < terms + 2; ++n) {
      term *= ih / static_cast<double>(n);
      const Complex stretched(edge.curve->a * term.real(), edge.curve->b * term.imag());
      for (int power = n - 2; power >= 0; power -= 2) bend.psi[power] -= 4.0 * stretched;
    }
    const double sagitta = std::abs(bend.psi[0]) / 4;
    const int opposite = (i + 2) % 3;
    margins_[opposite] = 2 * std::abs(dot(bend.psi[0] / 4.0, gradients_[opposite]));
    sagitta_ = std::max(sagitta_, sagitta);
    bends_.push_back(bend);
  }
}

double BentTriangle::barycentric(int corner, Complex straight) const {
  const Complex offset = straight - corners_[(corner + 1) % 3];
  return gradients_[corner].real() * offset.real() + gradients_[corner].imag() * offset.imag();
}

BentTriangle::Image BentTriangle::operator()(Complex straight) const {
  Image image{straight};
  for (const auto& [from, to, coefficients] : bends_) {
    const double first = barycentric(from, straight), second = barycentric(to, straight);
    Complex psi = 0, slope = 0;
    for (int power = terms - 1; power >= 0; --power) {  // Horner's rule.
      slope = slope * (second - first) + psi;
      psi = psi * (second - first) + coefficients[power];
    }
    const Complex by_first = second * (psi - first * slope);
    const Complex by_second = first * (psi + second * slope);
    image.point += first * second * psi;
    image.by_x += by_first * gradients_[from].real() + by_second * gradients_[to].real();
    image.by_y += by_first * gradients_[from].imag() + by_second * gradients_[to].imag();
  }
  return image;
}

std::optional<Complex> BentTriangle::preimage(Complex point) const {
  // Newton's method converges quadratically, so after a step of this share of the sagitta the
  // position is exact. A point that takes more steps is far outside.
  constexpr double last_step = 1e-7;
  constexpr int most_steps = 12;
  Complex straight = point;
  for (int k = 0; k < most_steps; ++k) {
    const Image image = (*this)(straight);
    const Complex miss = point - image.point;
    const Complex step =
        Complex(cross(miss, image.by_y), cross(image.by_x, miss)) / image.jacobian();
    straight += step;
    constexpr double rounding = 1e-15;  // Of a position, which may be far from the origin.
    const double negligible = last_step * sagitta_ + rounding * std::abs(point);
    if (std::norm(step) > negligible * negligible) continue;
    if (holds(straight)) return straight;
    break;
  }
  return std::nullopt;
}

bool BentTriangle::holds(Complex straight) const {
  return barycentric(0, straight) >= -margins_[0] && barycentric(1, straight) >= -margins_[1] &&
         barycentric(2, straight) >= -margins_[2];
}

double BentTriangle::depth(Complex straight) const {
  return std::min({barycentric(0, straight), barycentric(1, straight), barycentric(2, straight)});
}

Extent BentTriangle::extent() const {
  Extent box = Extent::of(as_points({corners_.begin(), corners_.end()}));
  const Eigen::Array3d room(3 * sagitta_, 3 * sagitta_, 0);
  return {box.from - room, box.to + room};
}

double BentTriangle::least_jacobian() const {
  constexpr int steps = 4;
  double least = HUGE_VAL;
  for (int i = 0; i <= steps; ++i) {
    for (int j = 0; i + j <= steps; ++j) {
      const Complex offset =
          1.0 * i * (corners_[1] - corners_[0]) + 1.0 * j * (corners_[2] - corners_[0]);
      least = std::min(least, (*this)(corners_[0] + offset / (1.0 * steps)).jacobian());
    }
  }
  return least;
}

BentMesh::BentMesh(const Domain& domain, const Options& options) {
  const std::vector<Edge> all = edges(domain);
  for (Marks marks = first_marks(all, options.marks);;) {
    const Chords outline(all, marks);
    if (outline.chords.size() > most_arcs) {
      throw InputError(options.location,
                       fmt::format("the domain is too thin: cells of good shape would need more "
                                   "than {} vertices on its boundary. Widen its narrowest part. A "
                                   "thin concentric ring is a domain.annulus.",
                                   most_arcs));
    }
    Bending bending{.too_long = chords_near_holes(outline)};
    if (bending.too_long.empty()) {
      straight_ = triangulate_well(outline.polygon, options.location);
      bending = bend(straight_, outline, options.matched_axes);
    }
    for (const int i : bending.too_long) halve(outline.chords[i], options.matched_axes, marks);
    if (!bending.too_long.empty()) continue;
    for (Mesh::Face& face : straight_.boundary) face.part = outline.parts[face.part];
    bent_ = std::move(bending.triangles);
    break;
  }
  straight_.parts = parts(domain);
  straight_.part_numbers.clear();

  std::vector<Extent> boxes;
  for (const BentTriangle& triangle : bent_) boxes.push_back(triangle.extent());
  std::vector<int> labels(boxes.size());
  std::iota(labels.begin(), labels.end(), 0);
  tree_ = BoxTree(boxes, labels);
}

Points BentMesh::forward(const Points& points) const {
  Points images(points.rows(), 6);
  for (Index i = 0; i < points.rows(); ++i) {
    // Beyond its chord, a triangle may reach into its neighbour.
    const Complex straight(points(i, 0), points(i, 1));
    const BentTriangle* deepest = nullptr;
    for (const int k : tree_.near({points(i, 0), points(i, 1), 0})) {
      if (!bent_[k].holds(straight)) continue;
      if (!deepest || bent_[k].depth(straight) > deepest->depth(straight)) deepest = &bent_[k];
    }
    const auto [point, by_x, by_y] = deepest ? (*deepest)(straight) : BentTriangle::Image{straight};
    images.row(i) << point.real(), point.imag(), by_x.real(), by_y.real(), by_x.imag(), by_y.imag();
  }
  return images;
}

Points BentMesh::inverse(const Points& points) const {
  Points straight = points;
  for (Index i = 0; i < points.rows(); ++i) {
    for (const int k : tree_.near({points(i, 0), points(i, 1), 0})) {
      const std::optional<Complex> found = bent_[k].preimage({points(i, 0), points(i, 1)});
      if (!found) continue;
      straight.row(i) << found->real(), found->imag();
      break;
    }
  }
  return straight;
}

}  // namespace ritzkit::dirichlet
