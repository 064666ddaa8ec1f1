#pragma once

#include <ritzkit/deterministic/domain/box_tree.hpp>
#include <ritzkit/deterministic/domain/edges.hpp>

#include <array>
#include <optional>
#include <vector>

/// A plane domain with curved edges, as straight triangles and a map that bends them onto it.
namespace ritzkit::dirichlet {

/// The piece of an edge between two of its parameters.
struct Arc {
  Edge edge;
  double from = 0, to = 1;
};

/// A triangle whose sides may be arcs of ellipses, by Szabó and Babuška's blending. With λ for the
/// barycentric coordinates, the arc from corner i to corner j moves a point by λᵢλⱼ ψ(λⱼ − λᵢ).
/// That is analytic, is 0 on the other two sides, and takes the chord onto the arc.
class BentTriangle {
 public:
  /// A point, and its derivatives by x and by y of the straight triangle.
  struct Image {
    Complex point, by_x{1, 0}, by_y{0, 1};

    [[nodiscard]] double jacobian() const { return cross(by_x, by_y); }
  };

  /// The corners run counter-clockwise, and arc i, of at most 45°, from corner i to the next.
  BentTriangle(const std::array<Complex, 3>& corners,
               const std::array<std::optional<Arc>, 3>& arcs);

  [[nodiscard]] Image operator()(Complex straight) const;
  [[nodiscard]] std::optional<Complex> preimage(Complex point) const;  ///< If it `holds` it.

  /// Whether a point is in the straight triangle, or a little beyond one of its chords.
  [[nodiscard]] bool holds(Complex straight) const;
  [[nodiscard]] double depth(Complex straight) const;  ///< The least λ.

  [[nodiscard]] Extent extent() const;  ///< Of all those points, and of their images.
  [[nodiscard]] double least_jacobian() const;

 private:
  /// The series of ψ in an arc of 45° is exact to round-off with so many terms.
  static constexpr int terms = 14;

  struct Bend {
    int from = 0, to = 0;
    std::array<Complex, terms> psi{};  ///< The coefficients of 1, s, s², …
  };

  [[nodiscard]] double barycentric(int corner, Complex straight) const;

  std::array<Complex, 3> corners_;
  std::array<Complex, 3> gradients_;  ///< Of λ.
  std::array<double, 3> margins_{};   ///< How far each λ may be below 0.
  double sagitta_ = 0;                ///< The largest distance between a chord and its arc.
  std::vector<Bend> bends_;
};

class BentMesh {
 public:
  struct Options {
    std::vector<std::vector<double>> marks;  ///< For each edge, if any, the t that get a vertex.
    std::vector<int> matched_axes;  ///< The two sides of a box across these get the same vertices.
    Location location;
  };

  /// The triangles have no small angles, and bending shrinks no part of one by more than half.
  /// Throws InputError if the domain is too thin for that.
  BentMesh(const Domain& domain, const Options& options);

  [[nodiscard]] const Mesh& straight() const { return straight_; }

  /// n × 6: the images x of points s of the straight mesh, then ∂xᵢ/∂sⱼ row by row.
  [[nodiscard]] Points forward(const Points& points) const;

  /// n × 2. A point outside the domain goes to one outside the straight mesh.
  [[nodiscard]] Points inverse(const Points& points) const;

 private:
  Mesh straight_;
  std::vector<BentTriangle> bent_;
  BoxTree tree_;  ///< Of those.
};

}  // namespace ritzkit::dirichlet
