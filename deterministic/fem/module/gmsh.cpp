#include <ritzkit/deterministic/fem/mesh/connect.hpp>
#include <ritzkit/deterministic/fem/mesh/imported.hpp>
#include <ritzkit/deterministic/fem/module/contacts.hpp>
#include <ritzkit/deterministic/fem/module/gmsh.hpp>
#include <ritzkit/deterministic/fem/module/results/locator.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

namespace ritzkit::dirichlet::fem {
namespace {

using Elements = std::vector<std::vector<int>>;

/// The rows of the nodes, by their tags.
class NodeRows {
 public:
  explicit NodeRows(const std::vector<std::size_t>& tags) : rows_(tags.size()) {
    for (int row = 0; const std::size_t tag : tags) rows_[tag] = row++;
  }

  /// The first `kept` of the `count` nodes of each element; −1 for a node that the file lacks.
  [[nodiscard]] Elements operator()(const std::vector<std::size_t>& tags, int count,
                                    int kept) const {
    Elements elements(tags.size() / count, std::vector<int>(kept));
    for (std::size_t e = 0; e < elements.size(); ++e) {
      for (int i = 0; i < kept; ++i) {
        const auto found = rows_.find(tags[e * count + i]);
        elements[e][i] = found == rows_.end() ? -1 : found->second;
      }
    }
    return elements;
  }

 private:
  std::unordered_map<std::size_t, int> rows_;
};

Points coordinates_of(const GmshFile& file, int dimension) {
  const Points all =
      Eigen::Map<const Points>(file.coordinates.data(), 3, std::ssize(file.node_tags)).transpose();
  const Points extent = all.colwise().maxCoeff() - all.colwise().minCoeff();
  constexpr double flat = 1e-9;  // What a text file may lose of a coordinate.
  if (dimension == 2 && extent(2) > flat * extent.maxCoeff()) {
    throw InputError({},
                     "the mesh is a surface that does not lie in a plane z = const. For a solid, "
                     "mesh it with gmsh -3, and put the volume in a physical group.");
  }
  return all.leftCols(dimension);
}

/// Where Gmsh has left some triangles among quadrilaterals, all become triangles.
void cut_quadrilaterals(Mesh& mesh) {
  Elements triangles;
  Index next = mesh.nodes.rows();
  mesh.nodes.conservativeResize(next + std::ssize(mesh.cells), 2);
  mesh.nodes.bottomRows(std::ssize(mesh.cells)).rowwise() = mesh.nodes.row(0).eval();
  for (std::vector<int>& n : mesh.cells) {
    if (n.size() == 8 && std::ranges::min(n) >= 0) {  // Its centre is a blend of the others.
      mesh.nodes.row(next).setZero();
      for (int i = 0; i < 8; ++i)
        mesh.nodes.row(next) += (i < 4 ? -0.25 : 0.5) * mesh.nodes.row(n[i]);
      n.push_back(static_cast<int>(next++));
    }
    if (n.size() == 4) {
      triangles.insert(triangles.end(), {{n[0], n[1], n[2]}, {n[0], n[2], n[3]}});
    } else if (n.size() == 9) {
      triangles.insert(triangles.end(), {{n[0], n[1], n[2], n[4], n[5], n[8]},
                                         {n[0], n[2], n[3], n[8], n[6], n[7]}});
    } else {
      triangles.push_back(std::move(n));
    }
  }
  mesh.cells = std::move(triangles);
}

/// Corners that tell a cell from all others, however it is turned. Of a hexahedron they are the
/// ends of one diagonal.
VertexSets::Set signature(const std::vector<int>& cell, int corners) {
  constexpr std::array opposite{6, 7, 4, 5, 2, 3, 0, 1};
  if (corners < 8) return {cell[0], cell[1], cell[2], corners == 4 ? cell[3] : -1};
  const auto least = std::min_element(cell.begin(), cell.begin() + corners) - cell.begin();
  return {cell[least], cell[opposite[least]], -1, -1};
}

/// Format 2 repeats a cell for each physical group that it is in.
void drop_repeats(Elements& cells, int corners, Index nodes) {
  VertexSets seen(nodes);
  std::erase_if(cells, [&](const std::vector<int>& cell) {
    if (std::ranges::min(cell) < 0) return false;
    const int before = seen.size();
    return seen.number(signature(cell, corners)) < before;
  });
}

Mesh cells_and_faces(const GmshFile& file) {
  if (file.blocks.empty() || file.blocks[0].dimension < 2 || file.node_tags.empty()) {
    throw InputError({},
                     "the file has no cells in two or three dimensions. Mesh it with gmsh -2 or "
                     "-3; if it has physical groups, the surface or volume must be in one too.");
  }
  const int dimension = file.blocks[0].dimension;
  Mesh mesh{.nodes = coordinates_of(file, dimension)};
  const NodeRows rows(file.node_tags);
  std::map<int, Elements> groups;
  for (std::size_t b = 0; const GmshFile::Block& block : file.blocks) {
    const bool cells = block.dimension == dimension;
    if (cells && block.group > 0) {  // See `cell_groups`.
      ++b;
      continue;
    }
    if (block.order > 2 || block.order < 1 || block.corners == 5 || block.corners == 6) {
      throw InputError({}, block.order > 2
                               ? "the mesh is of third or higher order. Use first or second."
                               : "the mesh has prisms, pyramids or polygons. Use tetrahedra alone, "
                                 "or hexahedra alone.");
    }
    Elements elements = rows(file.elements[b++], block.nodes, cells ? block.nodes : block.corners);
    if (cells) drop_repeats(elements, block.corners, mesh.nodes.rows());
    std::ranges::move(elements, std::back_inserter(cells ? mesh.cells : groups[block.group]));
  }
  if (dimension == 2 && mesh.cells[0].size() != mesh.cells.back().size()) cut_quadrilaterals(mesh);
  for (auto& [group, faces] : groups) {
    for (std::vector<int>& face : faces) mesh.boundary.push_back({std::move(face), group});
  }
  for (const std::vector<int>& node : rows(file.periodic, 1, 1)) {
    if (node[0] >= 0) mesh.periodic.push_back(node[0]);
  }
  return mesh;
}

/// The faces of the groups, but for those that lie outside the cells, as around a region that was
/// not saved.
std::vector<Mesh::Face> faces_within(const Cells& cells, const Mesh& mesh) {
  const std::vector<std::vector<Face>> sides = sides_at(cells, listed_faces(mesh));
  if (std::ranges::none_of(sides, &std::vector<Face>::empty)) return mesh.boundary;
  const Locator locator(cells);
  std::vector<Mesh::Face> faces;
  for (int i = 0; const Mesh::Face& face : mesh.boundary) {
    if (!sides[i++].empty() || !locator(centre_of(mesh, face)).cells.empty()) faces.push_back(face);
  }
  return faces;
}

/// The file's groups of cells, in a mesh whose nodes still have the file's order. Those with one
/// name are one group.
std::vector<Mesh::Group> cell_groups(const GmshFile& file, const Mesh& mesh) {
  const Element shape = shape_of(mesh, {});
  const int corners = shape.of_degree(1).size();
  VertexSets numbers(mesh.nodes.rows());
  for (const std::vector<int>& cell : mesh.cells)
    std::ignore = numbers.number(signature(cell, corners));

  const NodeRows rows(file.node_tags);
  std::vector<Mesh::Group> groups;
  for (std::size_t b = 0; b < file.blocks.size(); ++b) {
    const GmshFile::Block& block = file.blocks[b];
    if (block.dimension != shape.dimension || block.group == 0) continue;
    const std::string name = file.names[b].empty() ? std::to_string(block.group) : file.names[b];
    auto group = std::ranges::find(groups, name, &Mesh::Group::name);
    if (group == groups.end()) group = groups.insert(groups.end(), {name, block.group});
    Mesh listed{.nodes = Points::Zero(1, 2),
                .cells = rows(file.elements[b], block.nodes, block.corners)};
    if (block.corners != corners) cut_quadrilaterals(listed);
    for (const std::vector<int>& cell : listed.cells)
      group->cells.push_back(numbers.number(signature(cell, corners)));
  }
  for (Mesh::Group& group : groups) {
    std::ranges::sort(group.cells);
    group.cells.erase(std::unique(group.cells.begin(), group.cells.end()), group.cells.end());
  }
  return groups;
}

void drop_unused_nodes(Mesh& mesh) {
  std::vector<int> renamed(mesh.nodes.rows(), -1), kept;
  const auto rename = [&](std::vector<int>& nodes) {
    for (int& node : nodes) {
      if (renamed[node] < 0) {
        renamed[node] = static_cast<int>(kept.size());
        kept.push_back(node);
      }
      node = renamed[node];
    }
  };
  for (std::vector<int>& cell : mesh.cells) rename(cell);
  for (Mesh::Face& face : mesh.boundary) rename(face.nodes);
  std::erase_if(mesh.periodic, [&](int node) { return renamed[node] < 0; });
  rename(mesh.periodic);
  mesh.nodes = Points(mesh.nodes(kept, Eigen::all));
}

/// The mesh with its cells in order, and with the boundary faces that are in no group as group −1.
Mesh tidied(const Mesh& raw) {
  Cells cells = bare_cells(raw, {});
  const std::vector<Mesh::Face> grouped = faces_within(cells, raw);
  std::set<std::pair<int, int>> in_groups;  // By cell and side.
  for (const std::vector<Face>& sides : sides_at(cells, listed_faces(raw))) {
    if (sides.size() == 1) in_groups.insert({sides[0].cell, sides[0].side});
  }
  const auto in_group = [&](const Face& face) {
    return in_groups.contains({face.cell, face.side});
  };
  require_shared_nodes(cells, in_group, {});
  std::erase_if(cells.boundary, in_group);

  Mesh mesh = mesh_of(cells);
  mesh.boundary.insert(mesh.boundary.begin(), grouped.begin(), grouped.end());
  mesh.periodic = raw.periodic;
  return mesh;
}

/// Turns the physical numbers on the faces into parts.
void name_parts(const GmshFile& file, Mesh& mesh) {
  std::map<int, std::string> names;
  for (std::size_t b = 0; b < file.blocks.size(); ++b) {
    if (file.blocks[b].dimension < mesh.nodes.cols()) names[file.blocks[b].group] = file.names[b];
  }
  std::map<unsigned, int> part_of;  // Unsigned, so that −1, for no group, comes last.
  for (const Mesh::Face& face : mesh.boundary) part_of[face.part];
  for (auto& [key, part] : part_of) {
    const int group = static_cast<int>(key);
    std::string name = group < 0 ? "rest" : names[group];
    if (name.empty()) name = std::to_string(group);
    part = static_cast<int>(std::ranges::find(mesh.parts, name) - mesh.parts.begin());
    if (part < std::ssize(mesh.parts)) continue;
    mesh.parts.push_back(name);
    mesh.part_numbers.push_back(std::max(group, 0));
  }
  for (Mesh::Face& face : mesh.boundary) face.part = part_of[face.part];
}

}  // namespace

Mesh read_gmsh(const std::filesystem::path& file, const Location& named_at) {
  const GmshFile contents = read_gmsh_file(file, named_at);
  try {
    Mesh mesh = tidied(cells_and_faces(contents));
    mesh.groups = cell_groups(contents, mesh);
    drop_unused_nodes(mesh);
    name_parts(contents, mesh);
    return mesh;
  } catch (const InputError& error) {
    throw InputError(named_at, fmt::format("in \"{}\", {}", file.string(), error.message()));
  }
}

}  // namespace ritzkit::dirichlet::fem
