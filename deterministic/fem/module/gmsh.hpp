#pragma once

#include <ritzkit/deterministic/domain/domain.hpp>

#include <filesystem>

namespace ritzkit::dirichlet::fem {

/// What a Gmsh file holds, in flat lists.
struct GmshFile {
  /// Elements of one type. Those in group 0 are all the cells. Cells and faces are also listed for
  /// each physical group that they are in.
  struct Block {
    int dimension = 0, order = 0, nodes = 0, corners = 0;
    int group = 0;
  };

  std::vector<std::size_t> node_tags;
  std::vector<double> coordinates;  ///< x, y, z of each node.
  std::vector<Block> blocks;
  std::vector<std::vector<std::size_t>> elements;  ///< The node tags of each block.
  std::vector<std::string> names;                  ///< Of each block's group.
  std::vector<std::size_t> periodic;  ///< The tags of the nodes that are paired with others.
  std::string fault;  ///< Why the lists are not the mesh that was meant, if they are not.
};

/// Reads a file with Gmsh's library. Throws InputError.
[[nodiscard]] GmshFile read_gmsh_file(const std::filesystem::path& file, const Location& named_at);

/// Checks the mesh in a Gmsh file and makes its physical groups of faces into parts, and keeps
/// those of cells. Throws InputError.
[[nodiscard]] Mesh read_gmsh(const std::filesystem::path& file, const Location& named_at);

}  // namespace ritzkit::dirichlet::fem
