#include <ritzkit/common/core/files.hpp>

#include "support.hpp"

#include <Eigen/LU>

#include <fstream>

namespace ritzkit::dirichlet {
namespace {

/// The next of a VTU file's raw arrays, each of which follows its length in bytes.
template <class T>
std::vector<T> next_array(std::istream& in) {
  std::uint64_t bytes = 0;
  in.read(reinterpret_cast<char*>(&bytes), sizeof bytes);
  std::vector<T> values(bytes / sizeof(T));
  in.read(reinterpret_cast<char*>(values.data()), static_cast<std::streamsize>(bytes));
  return values;
}

/// The sum over the cells of the signed volume that the edges at the first corner span. `ends` are
/// those edges' other corners, in VTK's order.
double spanned(const Row& row, int corners, const std::vector<int>& ends) {
  const TemporaryFolder folder;
  elements(row).write_vtu(folder.path() / "a.vtu");
  std::ifstream in(folder.path() / "a.vtu", std::ios::binary);
  for (std::string line; std::getline(in, line) && !line.starts_with("<AppendedData");) continue;
  in.get();
  const auto points = next_array<std::array<double, 3>>(in);
  const auto cells = next_array<int>(in);
  double sum = 0;
  for (std::size_t first = 0; first < cells.size(); first += corners) {
    Eigen::Matrix3d edges = Eigen::Matrix3d::Identity();
    for (int a = 0; a < std::ssize(ends); ++a) {
      for (int i = 0; i < 3; ++i)
        edges(i, a) = points[cells[first + ends[a]]][i] - points[cells[first]][i];
    }
    sum += edges.determinant();
  }
  return sum;
}

TEST(Fields, TheSignedVolumesOfTheCellsAddUpToTheDomain) {
  const auto solved = [](const Box& box, CellShape shape) {
    return last_row({.domain = box, .source = 1}, {.refine = {1}, .shape = shape});
  };
  EXPECT_NEAR(spanned(solved(square, CellShape::triangle), 3, {1, 2}) / 2, 1, 1e-13);
  EXPECT_NEAR(spanned(solved(cube, CellShape::triangle), 4, {1, 2, 3}) / 6, 1, 1e-13);
  EXPECT_NEAR(spanned(solved(square, Fem{}.shape), 4, {1, 3}), 1, 1e-13);
  EXPECT_NEAR(spanned(solved(cube, Fem{}.shape), 8, {1, 3, 4}), 1, 1e-13);
}

}  // namespace
}  // namespace ritzkit::dirichlet
