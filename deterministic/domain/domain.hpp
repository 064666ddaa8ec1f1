#pragma once

#include <ritzkit/common/algebra/linear_algebra.hpp>
#include <ritzkit/common/core/error.hpp>

#include <array>
#include <string>
#include <variant>
#include <vector>

namespace ritzkit::dirichlet {

using Vertex = std::array<double, 2>;

/// Parts: xmin, xmax, ymin, ymax, zmin, zmax.
struct Box {
  std::vector<std::array<double, 2>> axes;  ///< {from, to} for each of one to three axes.
};

/// Vertices run in either direction. Parts: edge1 (vertex 1 to 2) …, then hole1 ….
struct Polygon {
  std::vector<Vertex> vertices;
  std::vector<std::vector<Vertex>> holes;
};

/// A disk, ellipse, ball or ellipsoid. It has one part, "boundary".
struct Ellipse {
  std::vector<double> semi_axes;
  std::array<double, 3> center{};
};

/// Parts: inner, outer.
struct Annulus {
  double inner = 1;
  double outer = 2;
  Vertex center{};
};

struct Circle {
  Vertex center{};
  double radius = 1;
};

using Hole = std::variant<Circle, std::vector<Vertex>>;

/// A plane shape less some holes, round or polygonal. Parts: the outline's, then hole1 ….
struct Perforated {
  std::variant<Box, Polygon, Ellipse> outline;
  std::vector<Hole> holes;
};

/// Triangles or quadrilaterals, tetrahedra or hexahedra, with nodes in Gmsh's order: the corners
/// first, counter-clockwise, then those of a second-order cell.
///
/// Parts may overlap, and may have faces inside the domain. `pose` gives each face to one part, and
/// keeps an inner face only where φ is prescribed on it, or the functional integrates over it.
struct Mesh {
  struct Face {
    std::vector<int> nodes;  ///< Its corners.
    int part = 0;
  };

  /// A physical group of cells, such as a material. Groups may overlap.
  struct Group {
    std::string name;  ///< Or else its number.
    int number = 0;
    std::vector<int> cells;
  };

  Points nodes;  ///< n × dimension
  std::vector<std::vector<int>> cells;
  std::vector<Face> boundary;      ///< The faces of each part; none on the boundary is left out.
  std::vector<std::string> parts;  ///< Physical names, or else numbers; "rest" for faces in none.
  std::vector<int> part_numbers;   ///< The physical number of each part; 0 for "rest".
  std::vector<int> periodic;       ///< The nodes that a file pairs with others.
  std::vector<Group> groups;
};

using Domain = std::variant<Box, Polygon, Ellipse, Annulus, Mesh, Perforated>;

[[nodiscard]] int dimension(const Domain& domain);

/// {"x"}, {"x", "y"} or {"x", "y", "z"}.
[[nodiscard]] std::vector<std::string> coordinates(const Domain& domain);

/// The names of the boundary's parts. Elsewhere a part is known by its index in this list.
[[nodiscard]] std::vector<std::string> parts(const Domain& domain);

/// The outline of a perforated domain. Any other is its own.
[[nodiscard]] Domain outline_of(const Domain& domain);

/// The least box that holds the domain.
[[nodiscard]] Box bounds(const Domain& domain);

/// The length of that box's diagonal. Every tolerance in space is a fraction of it.
[[nodiscard]] double diameter(const Domain& domain);

/// For each row of `points`, whether it is in the domain or within `margin` of it. A mesh counts
/// as its straight-sided cells, with room for a second-order cell to bulge.
[[nodiscard]] std::vector<bool> contains(const Domain& domain, const Points& points,
                                         double margin = 0);

/// Whether a point that the user gives is in the domain, or on its boundary to ten digits.
[[nodiscard]] bool contains_typed_point(const Domain& domain, const Points& point);

/// The domain without a polygon's repeated last vertex, and as a plain shape if it is one. Throws
/// InputError if it is malformed.
[[nodiscard]] Domain checked(Domain domain, const Location& location = {});

/// Throws InputError unless the cells are of one kind, and they and the faces name nodes that
/// exist.
void check_cells(const Mesh& mesh, const Location& location);

/// "x = 0.5" or "(x, y) = (0.5, 1)", for messages.
[[nodiscard]] std::string point_text(const Points& points, Index row = 0);

/// The constrained Delaunay triangulation of a polygon, on its own vertices. Cells run
/// counter-clockwise, and each boundary face has the domain on its left.
[[nodiscard]] Mesh triangulate(const Polygon& polygon);

/// The same with the vertices added that it takes to have no angle below 20°, the polygon's own
/// apart. Those of the polygon come first. Throws InputError if it is too thin for that.
[[nodiscard]] Mesh triangulate_well(const Polygon& polygon, const Location& location = {});

}  // namespace ritzkit::dirichlet
