#pragma once

#include <ritzkit/common/algebra/linear_algebra.hpp>

#include <filesystem>
#include <string>
#include <vector>

namespace ritzkit::dirichlet {

/// Values at the nodes of straight cells of one kind, for ParaView.
struct Vtu {
  struct Field {
    std::string name;
    Points values;  ///< One column, or a vector.
    bool vectors = false;
  };

  Points nodes;
  std::vector<int> corners;  ///< Of each cell in turn; those of a cube with x fastest.
  bool simplices = false;
  std::vector<Field> fields;  ///< The first is shown at once.
};

/// VTK's XML format for unstructured grids, with the arrays as raw bytes after the XML.
void write(Vtu grid, const std::filesystem::path& file);

}  // namespace ritzkit::dirichlet
