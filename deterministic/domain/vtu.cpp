#include <ritzkit/common/core/files.hpp>
#include <ritzkit/deterministic/domain/vtu.hpp>

#include <Eigen/LU>
#include <fmt/format.h>

#include <array>
#include <bit>
#include <cstdint>
#include <span>

namespace ritzkit::dirichlet {
namespace {

class Arrays {
 public:
  /// Keeps the values, and returns the XML element that refers to them.
  template <class Range>
  std::string add(std::string_view name, std::string_view type, const Range& values,
                  int components = 1) {
    const std::size_t offset = bytes.size();
    const std::uint64_t size = values.size() * sizeof(*values.data());
    bytes.append(reinterpret_cast<const char*>(&size), sizeof size);
    bytes.append(reinterpret_cast<const char*>(values.data()), size);
    return fmt::format(
        "<DataArray Name=\"{}\" type=\"{}\" NumberOfComponents=\"{}\" "
        "format=\"appended\" offset=\"{}\"/>\n",
        name, type, components, offset);
  }

  /// VTK's vectors have three components.
  std::string add(std::string_view name, const Points& values, bool vectors) {
    Points padded = Points::Zero(vectors ? 3 : 1, values.rows());
    padded.topRows(values.cols()) = values.transpose();
    return add(name, "Float64", padded, static_cast<int>(padded.rows()));
  }

  std::string bytes;
};

/// The determinant of a cell's Jacobian at its centre, but for a positive factor.
double signed_volume(const Vtu& grid, std::span<const int> cell) {
  const int d = static_cast<int>(grid.nodes.cols());
  Eigen::Matrix3d edges = Eigen::Matrix3d::Identity();
  edges.topLeftCorner(d, d).setZero();
  for (int axis = 0; axis < d; ++axis) {
    const auto add_edge = [&](int from, int to) {
      for (int i = 0; i < d; ++i) edges(i, axis) += grid.nodes(to, i) - grid.nodes(from, i);
    };
    if (grid.simplices) {
      add_edge(cell[0], cell[axis + 1]);
      continue;
    }
    const std::size_t step = std::size_t{1} << axis;
    for (std::size_t corner = 0; corner < cell.size(); ++corner) {
      if ((corner & step) == 0) add_edge(cell[corner], cell[corner + step]);
    }
  }
  return edges.determinant();
}

/// VTK's volumes have a sign, so a cell that is inside out is mirrored along its first axis.
void turn_right_side_out(Vtu& grid, std::size_t corners) {
  for (std::size_t first = 0; first < grid.corners.size(); first += corners) {
    const std::span<int> cell(&grid.corners[first], corners);
    if (signed_volume(grid, cell) >= 0) continue;
    const std::size_t swapped = grid.simplices ? 2 : corners;
    for (std::size_t i = 0; i < swapped; i += 2) std::swap(cell[i], cell[i + 1]);
  }
}

}  // namespace

void write(Vtu grid, const std::filesystem::path& file) {
  constexpr std::uint8_t line = 3, triangle = 5, quadrilateral = 9, tetrahedron = 10,
                         hexahedron = 12;
  const int d = static_cast<int>(grid.nodes.cols()), each = grid.simplices ? d + 1 : 1 << d;
  constexpr std::array simplex_types{line, triangle, tetrahedron};
  constexpr std::array box_types{line, quadrilateral, hexahedron};
  const std::uint8_t type = (grid.simplices ? simplex_types : box_types).at(d - 1);
  turn_right_side_out(grid, each);
  for (std::size_t i = 0; !grid.simplices && d > 1 && i < grid.corners.size(); i += 4) {
    std::swap(grid.corners[i + 2], grid.corners[i + 3]);  // VTK goes round each square.
  }
  std::vector<std::int64_t> ends(grid.corners.size() / each);
  for (std::int64_t end = 0; std::int64_t& entry : ends) entry = end += each;

  Arrays arrays;
  const std::string points = arrays.add("position", grid.nodes, true);
  std::string cells = arrays.add("connectivity", "Int32", grid.corners), fields;
  cells += arrays.add("offsets", "Int64", ends);
  cells += arrays.add("types", "UInt8", std::vector(ends.size(), type));
  for (const auto& [name, values, vectors] : grid.fields)
    fields += arrays.add(name, values, vectors);
  arrays.bytes.insert(
      0,
      fmt::format("<?xml version=\"1.0\"?>\n"
                  "<VTKFile type=\"UnstructuredGrid\" version=\"1.0\" byte_order=\"{}\" "
                  "header_type=\"UInt64\">\n"
                  "<UnstructuredGrid>\n<Piece NumberOfPoints=\"{}\" NumberOfCells=\"{}\">\n"
                  "<Points>\n{}</Points>\n<Cells>\n{}</Cells>\n"
                  "<PointData Scalars=\"{}\">\n{}</PointData>\n"
                  "</Piece>\n</UnstructuredGrid>\n<AppendedData encoding=\"raw\">\n_",
                  std::endian::native == std::endian::little ? "LittleEndian" : "BigEndian",
                  grid.nodes.rows(), ends.size(), points, cells, grid.fields.at(0).name, fields));
  write_text(file, arrays.bytes += "\n</AppendedData>\n</VTKFile>\n");
}

}  // namespace ritzkit::dirichlet
