// VTK's XML format for unstructured grids, with the arrays as raw bytes after the XML.

#include <ritzkit/common/files.hpp>
#include <ritzkit/deterministic/fem/module/integrals/integral.hpp>
#include <ritzkit/deterministic/fem/module/results/solution.hpp>

#include <fmt/core.h>

#include <bit>
#include <cstdint>

namespace ritzkit::dirichlet::fem {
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

  std::string bytes;
};

/// The straight cells between the nodes, so that any viewer shows every value.
std::string add_cells(const Space& space, Arrays& arrays) {
  const Element& element = space.element;
  const int corners = element.of_degree(1).size();
  std::vector<int> pieces = element.pieces();
  for (std::size_t i = 0; !element.simplex && corners > 2 && i < pieces.size(); i += 4) {
    std::swap(pieces[i + 2], pieces[i + 3]);  // VTK goes round each square.
  }
  const std::vector<int> connectivity = pick(space.nodes.indices, element.size(), pieces);
  std::vector<std::int64_t> ends(connectivity.size() / corners);
  for (std::int64_t end = 0; std::int64_t& entry : ends) entry = end += corners;
  constexpr std::uint8_t line = 3, triangle = 5, quadrilateral = 9, tetrahedron = 10,
                         hexahedron = 12;
  const std::uint8_t type = element.dimension == 1   ? line
                            : element.dimension == 2 ? (element.simplex ? triangle : quadrilateral)
                                                     : (element.simplex ? tetrahedron : hexahedron);
  std::string xml = arrays.add("connectivity", "Int32", connectivity);
  xml += arrays.add("offsets", "Int64", ends);
  return xml + arrays.add("types", "UInt8", std::vector(ends.size(), type));
}

}  // namespace

void FemSolution::write_vtu(const std::filesystem::path& file) const {
  const Cells& mesh = *space_->cells;
  const Points positions =
      mesh.warped(node_positions(mesh, space_->element.nodes(), space_->nodes));
  Points in_space = Points::Zero(3, positions.rows());
  in_space.topRows(mesh.dimension()) = positions.transpose();

  Arrays arrays;
  const std::string points = arrays.add("position", "Float64", in_space, 3);
  const std::string cells = add_cells(*space_, arrays);
  std::string fields = arrays.add("phi", "Float64", values_);
  if (exact_) {
    std::vector<std::string> names = point_names(mesh.dimension());
    names.resize(mesh.dimension());
    fields += arrays.add("error", "Float64",
                         Array(values_.array() - Program({*exact_}, names)(positions).col(0)));
  }
  const double pieces = mesh.size() * std::pow(space_->element.degree, mesh.dimension());
  arrays.bytes.insert(
      0, fmt::format("<?xml version=\"1.0\"?>\n"
                     "<VTKFile type=\"UnstructuredGrid\" version=\"1.0\" byte_order=\"{}\" "
                     "header_type=\"UInt64\">\n"
                     "<UnstructuredGrid>\n<Piece NumberOfPoints=\"{}\" NumberOfCells=\"{:.0f}\">\n"
                     "<Points>\n{}</Points>\n<Cells>\n{}</Cells>\n<PointData "
                     "Scalars=\"phi\">\n{}</PointData>\n"
                     "</Piece>\n</UnstructuredGrid>\n<AppendedData encoding=\"raw\">\n_",
                     std::endian::native == std::endian::little ? "LittleEndian" : "BigEndian",
                     positions.rows(), pieces, points, cells, fields));
  write_text(file, arrays.bytes += "\n</AppendedData>\n</VTKFile>\n");
}

}  // namespace ritzkit::dirichlet::fem
