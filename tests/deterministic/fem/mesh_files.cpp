#include <ritzkit/common/files.hpp>

#include "support.hpp"

#include <fmt/core.h>

namespace ritzkit::dirichlet {
namespace {

using Lines = std::vector<std::string>;

/// A file in format 2.2. An element is "type group nodes…"; group 1 is "left" and 2 has no name.
std::string msh(const Lines& nodes, const Lines& elements, int dimension = 2) {
  std::string text = fmt::format(
      "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n1\n{} 1 \"left\"\n"
      "$EndPhysicalNames\n$Nodes\n{}\n",
      dimension - 1, nodes.size());
  for (int n = 0; const std::string& node : nodes) text += fmt::format("{} {}\n", ++n, node);
  text += fmt::format("$EndNodes\n$Elements\n{}\n", elements.size());
  for (int n = 0; const std::string& element : elements) {
    const std::size_t type = element.find(' '), group = element.find(' ', type + 1);
    text += fmt::format("{} {} 2{} 1{}\n", ++n, element.substr(0, type),
                        element.substr(type, group - type), element.substr(group));
  }
  return text + "$EndElements\n";
}

Mesh read(const std::string& text) {
  const TemporaryFolder folder;
  write_text(folder.path() / "a.msh", text);
  return read_mesh(folder.path() / "a.msh");
}

const Lines bar_nodes{"0 0 0", "1.2 0 0", "2 0 0", "0 1 0", "0.9 1 0", "2 1 0"};

std::string bar(Lines cells) {
  cells.insert(cells.begin(), {"1 1 1 4", "1 2 3 6", "1 3 2 5"});
  return msh(bar_nodes, cells);
}

/// φ = x has F = the volume, and every element holds it.
double volume(const Mesh& mesh, const Fem& method = {.refine = {1}}) {
  return last_row(solved_by(mesh, "x"), method).functional.value();
}

TEST(MeshFile, PartsAreThePhysicalGroupsOnTheBoundary) {
  const Mesh mesh = read(bar({"3 9 1 2 5 4", "3 9 2 3 6 5"}));
  EXPECT_THAT(mesh.parts, testing::ElementsAre("left", "2", "rest"));
  EXPECT_THAT(mesh.part_numbers, testing::ElementsAre(1, 2, 0));
  const Problem problem{.domain = mesh,
                        .boundary = {{"left", {0}}, {"2", {1}}, {"rest", {0, true}}}};
  EXPECT_NEAR(at(last_row(problem, {.refine = {2}}), {1.3, 0.4})(0), 0.65, 1e-12);
}

TEST(MeshFile, CellsMayRunEitherWayStartAnywhereBeRepeatedOrBeMixed) {
  for (const Lines& cells : {Lines{"3 9 4 5 2 1", "3 9 6 5 2 3"},
                             Lines{"2 9 1 2 5", "2 9 1 4 5", "2 9 2 6 3", "2 9 6 5 2"},
                             Lines{"3 9 1 2 5 4", "3 8 1 2 5 4", "3 9 2 3 6 5"},
                             Lines{"3 9 1 2 5 4", "2 9 2 6 3", "2 9 6 5 2"}}) {
    EXPECT_NEAR(volume(read(bar(cells))), 2, 1e-11) << cells[1];
  }
}

TEST(MeshFile, FormatFourAndBinaryFilesAreRead) {
  const Mesh text = read(
      "$MeshFormat\n4.1 0 8\n$EndMeshFormat\n$Nodes\n1 3 1 30\n2 1 0 3\n1\n7\n30\n"
      "0 0 0\n2 0 0\n0 3 0\n$EndNodes\n$Elements\n1 1 1 1\n2 1 2 1\n1 1 7 30\n$EndElements\n");
  EXPECT_NEAR(volume(text), 3, 1e-12);

  const auto bytes = [](auto... values) {
    return (std::string(reinterpret_cast<const char*>(&values), sizeof values) + ...);
  };
  const Mesh binary =
      read("$MeshFormat\n2.2 1 8\n" + bytes(1) + "\n$EndMeshFormat\n$Nodes\n3\n" +
           bytes(1, 0., 0., 0., 2, 2., 0., 0., 3, 0., 3., 0.) + "\n$EndNodes\n$Elements\n1\n" +
           bytes(2, 1, 2, 1, 9, 1, 1, 2, 3) + "\n$EndElements\n");
  EXPECT_NEAR(volume(binary), 3, 1e-12);
}

// A parabola of height 0.3 over an edge of length 1 adds ⅔ · 0.3 to the area.
TEST(MeshFile, SecondOrderCellsKeepTheirCurvesWhenRefined) {
  const Lines nodes{"0 0 0",   "1 0 0",   "1 1 0",   "0 1 0",    "0.5 -0.3 0",
                    "1 0.5 0", "0.5 1 0", "0 0.5 0", "0.5 0.5 0"};
  for (const Lines& cells : {Lines{"10 9 1 2 3 4 5 6 7 8 9"}, Lines{"16 9 2 1 4 3 5 8 7 6"},
                             Lines{"9 9 1 2 3 5 6 9", "9 9 1 4 3 8 7 9"}}) {
    const Mesh mesh = read(msh(nodes, cells));
    EXPECT_NEAR(volume(mesh, {.refine = {2}}), 1.2, 1e-10) << cells[0];
    EXPECT_NEAR(at(last_row(solved_by(mesh, "x + y"), {.refine = {1}}), {0.5, -0.29})(0), 0.21,
                1e-10);
  }
}

TEST(MeshFile, TetrahedraAndHexahedraOfAnyOrientationConverge) {
  const Lines nodes{"0 0 0", "1 0 0", "1 1 0", "0 1 0", "0 0 1", "1 0 1",
                    "1 1 1", "0 1 1", "2 0 0", "2 1 0", "2 1 1", "2 0 1"};
  const Mesh hexahedra =
      read(msh(nodes, {"3 1 1 4 8 5", "5 9 1 2 3 4 5 6 7 8", "5 9 11 7 3 10 12 6 2 9"}, 3));
  const Mesh tetrahedra = read(msh(nodes, {"4 9 1 2 4 5", "4 9 2 5 4 7"}, 3));
  EXPECT_EQ(hexahedra.parts[0], "left");
  EXPECT_NEAR(volume(hexahedra), 2, 1e-12);
  EXPECT_NEAR(volume(tetrahedra), 0.5, 1e-12);
  const char* exact = "sin(x + 2*y) * exp(z)";
  EXPECT_NEAR(last_row(solved_by(hexahedra, exact), {{4}, {1, 2}}).rate.value(), 4, 0.15);
  EXPECT_NEAR(last_row(solved_by(tetrahedra, exact), {{2}, {3, 4}}).rate.value(), 2, 0.15);
}

TEST(MeshFile, ABadMeshIsRefusedWithTheReason) {
  const auto reading = [](std::string text) { return [=] { std::ignore = read(text); }; };
  EXPECT_THAT(reading(bar({"3 9 1 2 4 5"})), refused("folded"));
  EXPECT_THAT(reading(bar({"2 9 1 2 3"})), refused("flat"));
  EXPECT_THAT(reading(bar({"2 9 2 5 1", "2 9 2 5 3", "2 9 2 5 6"})), refused("overlap"));
  EXPECT_THAT(reading(bar({"2 9 1 2 77"})), refused("damaged"));
  EXPECT_THAT(reading(bar({})), refused("no cells"));
  EXPECT_THAT(reading(msh({"0 0 0", "1 0 0", "0 1 1"}, {"2 9 1 2 3"})), refused("plane"));
  EXPECT_THAT(
      reading(msh({"0 0 0", "1 0 0", "0 1 0", "0 0 1", "1 0 1", "0 1 1"}, {"6 9 1 2 3 4 5 6"}, 3)),
      refused("prisms"));
  EXPECT_THAT([] { std::ignore = read_mesh("no such file.msh"); }, refused("no such file.msh"));
}

TEST(MeshFile, AFileCutAnywhereIsRefused) {
  const std::string whole = bar({"3 9 1 2 5 4", "3 9 2 3 6 5"});
  for (std::size_t size = 0; size < whole.rfind("$End"); size += 7) {
    EXPECT_THROW(std::ignore = read(whole.substr(0, size)), InputError) << size << " bytes";
  }
}

TEST(MeshFile, APieceWithOnlyFluxesIsRefused) {
  const Mesh apart = read(msh(bar_nodes, {"1 1 1 4", "2 9 1 2 4", "2 9 3 6 5"}));
  const Problem problem{.domain = apart, .boundary = {{"left", {0}}, {"rest", {0, true}}}};
  EXPECT_THAT([&] { std::ignore = fit(pose(problem), Fem{}); }, refused("separate pieces"));
}

TEST(MeshFile, NeitherItNorAFileBesideItIsRunAsAScript) {
  const TemporaryFolder folder;
  const std::filesystem::path mark = folder.path() / "ran", file = folder.path() / "a.msh";
  const std::string script = fmt::format("Printf(\"ran\") > \"{}\";\n// $End\n", mark.string());
  write_text(file, script);
  EXPECT_THAT([&] { std::ignore = read_mesh(file); }, refused("$MeshFormat"));
  write_text(file, bar({"3 9 1 2 5 4"}));
  write_text(folder.path() / "a.msh.opt", script);
  EXPECT_EQ(read_mesh(file).cells.size(), 1U);
  EXPECT_FALSE(std::filesystem::exists(mark));
}

}  // namespace
}  // namespace ritzkit::dirichlet
