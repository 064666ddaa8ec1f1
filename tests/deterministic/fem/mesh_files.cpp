#include <ritzkit/common/core/files.hpp>
#include <ritzkit/deterministic/plan.hpp>

#include "support.hpp"

#include <fmt/format.h>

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

TEST(MeshFile, PartsAreThePhysicalGroupsOfFaces) {
  const Mesh mesh = read(bar({"3 9 1 2 5 4", "3 9 2 3 6 5"}));
  EXPECT_THAT(mesh.parts, testing::ElementsAre("left", "2", "3", "rest"));
  EXPECT_THAT(mesh.part_numbers, testing::ElementsAre(1, 2, 3, 0));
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

TEST(MeshFile, AConditionThatCannotHoldOnAllItsFacesIsRefused) {
  const Mesh mesh = read(bar({"1 4 1 6", "1 5 1 4", "3 9 1 2 5 4", "3 9 2 3 6 5"}));
  const auto with = [&](const std::string& part, const Condition& condition) {
    return [=] {
      std::ignore =
          pose({.domain = mesh, .boundary = {{part, condition}, {"left", {0}}, {"rest", {0}}}});
    };
  };
  EXPECT_THAT(with("3", {0, true}), refused("inside the domain"));
  EXPECT_THAT(with("4", {1}), refused("no side of a cell"));
  EXPECT_THAT(with("5", {1}), refused("share faces"));
  EXPECT_NO_THROW(with("5", {0})());
}

// Group 7 is the whole boundary.
TEST(MeshFile, AGroupHoldsOnAllItsFacesUnlessASmallerOneIsNamed) {
  const Mesh mesh = read(bar({"1 7 1 2", "1 7 2 3", "1 7 3 6", "1 7 6 5", "1 7 5 4", "1 7 4 1",
                              "3 9 1 2 5 4", "3 9 2 3 6 5"}));
  Problem problem{.domain = mesh, .source = 1, .boundary = {{"7", {0}}}};
  EXPECT_NEAR(at(last_row(problem, {.refine = {1}}), {0, 0.5})(0), 0, 1e-14);
  problem.boundary["rest"] = {0, true};
  EXPECT_NEAR(at(last_row(problem, {.refine = {1}}), {0, 0.5})(0), 0, 1e-14);
  problem.boundary["left"] = {"y * (1 - y)"};
  EXPECT_NEAR(at(last_row(problem, {.refine = {1}}), {0, 0.5})(0), 0.25, 1e-14);
  EXPECT_THAT(pose(problem).notes, testing::Contains(HasSubstr("the smaller, \"left\"")));
}

TEST(MeshFile, PiecesThatTouchWithoutSharingNodesAreRefused) {
  const auto beside_square = [](Lines nodes) {
    nodes.insert(nodes.begin(), {"0 0 0", "1 0 0", "1 1 0", "0 1 0"});
    return [=] { std::ignore = read(msh(nodes, {"3 9 1 2 3 4", "3 9 5 6 7 8"})); };
  };
  EXPECT_THAT(beside_square({"1 0 0", "2 0 0", "2 1 0", "1 1 0"}), refused("touch"));
  EXPECT_THAT(beside_square({"1 .6 0", "2 .6 0", "2 .8 0", "1 .8 0"}), refused("touch"));
  EXPECT_THAT(beside_square({".2 .2 0", ".4 .2 0", ".4 .4 0", ".2 .4 0"}), refused("overlap"));
  EXPECT_NO_THROW(beside_square({"1.001 0 0", "2 0 0", "2 1 0", "1.001 1 0"})());

  const Lines stacked{"0 0 0", "1 0 0", "0 1 0", "0 0 1", "0 0 0", "1 0 0", "0 1 0", "0 0 -1"};
  EXPECT_THAT([&] { std::ignore = read(msh(stacked, {"4 9 1 2 3 4", "4 9 5 6 7 8"}, 3)); },
              refused("touch"));
}

// Four triangles about the origin, with two nodes at (1, 0).
TEST(MeshFile, ASlitMustBeInAGroup) {
  const Lines nodes{"0 0 0", "1 0 0", "0 1 0", "-1 0 0", "0 -1 0", "1 0 0"};
  Lines elements{"2 9 1 2 3", "2 9 1 3 4", "2 9 1 4 5", "2 9 1 5 6"};
  EXPECT_THAT([&] { std::ignore = read(msh(nodes, elements)); }, refused("slit"));
  elements.emplace_back("1 1 1 2");
  EXPECT_NEAR(volume(read(msh(nodes, elements))), 2, 1e-12);
}

/// Gmsh wrote these: the unit square or cube, with group 1 at y = ½ and y = 1, group 2 at y = 0 and
/// group 3 at the sides. The cells are in a group 1 too.
Problem capacitor(const std::string& file) {
  return {
      .domain = read_mesh(RITZKIT_SOURCE_DIR "/tests/deterministic/fem/meshes/" + file + ".msh"),
      .boundary = {{"1", {0}}, {"2", {1}}, {"3", {0, true}}}};
}

// φ falls from 1 to 0 over a length of ½, so F = 2² · ½.
TEST(MeshFile, AnInnerElectrodeHoldsInEveryFormatAndShape) {
  for (const char* file :
       {"format_1", "format_3", "format_40", "comments_binary", "partitions_22",
        "partitions_22_renumbered", "partitions_41", "quadrilaterals", "tetrahedra", "hexahedra"}) {
    for (const Row& row : rows(capacitor(file), {.refine = {0, 2}})) {
      EXPECT_NEAR(row.functional.value(), 2, 1e-11) << file;
    }
  }
}

// The electrode shields the upper half from a source below it, across hanging nodes too.
TEST(MeshFile, AnInnerElectrodeHoldsUnderAdaptivity) {
  for (const char* file : {"quadrilaterals", "hexahedra"}) {
    Problem problem = capacitor(file);
    problem.source = "if(y < 0.5, 50 * exp(-30 * ((x - 0.3)^2 + (y - 0.45)^2)), 0)";
    const std::vector<Row> cycles = rows(problem, {.adapt = 2e-2});
    std::vector<double> above(dimension(problem.domain), 0.3);
    above[1] = 0.52;
    EXPECT_GT(cycles.size(), 1U) << file;
    EXPECT_NEAR(at(cycles.back(), above)(0), 0, 1e-12) << file;
  }
}

TEST(MeshFile, PartitionsThatAreMissingOrUnmarkedAreRefused) {
  EXPECT_THAT([] { capacitor("one_partition"); }, refused("lacks partition 2"));
  EXPECT_THAT([] { capacitor("partitions_3"); }, refused("format 4.1"));
}

TEST(MeshFile, PeriodicFacesNeedAConditionByName) {
  for (const char* file : {"periodic_22", "periodic_41"}) {
    Problem problem = capacitor(file);
    EXPECT_THAT(pose(problem).notes, testing::Contains(HasSubstr("periodic"))) << file;
    problem.boundary["rest"] = problem.boundary.extract("3").mapped();
    EXPECT_THAT([&] { std::ignore = pose(problem); }, refused("periodic")) << file;
  }
}

TEST(MeshFile, NeitherItNorAFileBesideItIsRunAsAScript) {
  const TemporaryFolder folder;
  const std::filesystem::path mark = folder.path() / "ran", file = folder.path() / "a.msh";
  const std::string script = fmt::format("Printf(\"ran\") > \"{}\";\n// $End\n", mark.string());
  write_text(file, script);
  EXPECT_THAT([&] { std::ignore = read_mesh(file); }, refused("$MeshFormat"));
  write_text(file, "$Comments\n" + script + "$EndComments\n" + script);
  EXPECT_THAT([&] { std::ignore = read_mesh(file); }, refused("$MeshFormat"));
  write_text(file, "$Comments\n" + script + "$EndComments\n" + bar({"3 9 1 2 5 4"}));
  write_text(folder.path() / "a.msh.opt", script);
  EXPECT_EQ(read_mesh(file).cells.size(), 1U);
  EXPECT_FALSE(std::filesystem::exists(mark));
}

}  // namespace
}  // namespace ritzkit::dirichlet
