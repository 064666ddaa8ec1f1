#pragma once

#include <ritzkit/deterministic/domain/domain.hpp>

#include <complex>
#include <optional>
#include <vector>

/// The boundary of a plane domain, with points as complex numbers.
namespace ritzkit::dirichlet {

using Complex = std::complex<double>;

[[nodiscard]] inline double dot(Complex a, Complex b) { return (std::conj(a) * b).real(); }
[[nodiscard]] inline double cross(Complex a, Complex b) { return (std::conj(a) * b).imag(); }
[[nodiscard]] Points as_points(const std::vector<Complex>& points);

/// The distance from z to the segment from a to b.
[[nodiscard]] double distance(Complex z, Complex a, Complex b);

/// A straight edge or a whole ellipse, traversed for t from 0 to 1 with the domain on its left.
struct Edge {
  struct Curve {
    Complex center;
    double a = 1, b = 1;  ///< The semi-axes; b is negative for a clockwise curve.
  };

  Complex from, to;
  int part = 0;
  int next = 0;  ///< The index of the edge that starts where this one ends.
  std::optional<Curve> curve;

  [[nodiscard]] Complex point(double t) const;
  [[nodiscard]] Complex velocity(double t) const;
  [[nodiscard]] Points points(const Array& t) const;
};

/// The distance from z to the nearest point of an edge.
[[nodiscard]] double distance(Complex z, const Edge& edge);

/// All edges of a plane domain, loop by loop; none for a mesh or in another dimension.
[[nodiscard]] std::vector<Edge> edges(const Domain& domain);

/// A point of the boundary, as the tip of the wedge that the domain fills there.
struct Wedge {
  Complex tip;
  Complex along;     ///< The unit tangent of the boundary as it leaves the tip.
  double angle = 0;  ///< Counter-clockwise from `along`: above π at a re-entrant corner.

  /// The unit vector that halves the wedge.
  [[nodiscard]] Complex inward() const { return along * std::polar(1.0, angle / 2); }
};

[[nodiscard]] Wedge wedge(Complex tip, Complex arriving, Complex leaving);

/// The wedge at the end of each edge.
[[nodiscard]] std::vector<Wedge> wedges(const std::vector<Edge>& all);

/// How far a ray from a boundary point runs before it meets the boundary again; `most` at most.
[[nodiscard]] double free_path(const std::vector<Edge>& edges, Complex from, Complex direction,
                               double most);

}  // namespace ritzkit::dirichlet
