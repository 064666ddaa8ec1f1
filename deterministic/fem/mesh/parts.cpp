#include <ritzkit/deterministic/fem/mesh/connect.hpp>
#include <ritzkit/deterministic/fem/mesh/imported.hpp>
#include <ritzkit/deterministic/fem/mesh/parts.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

namespace ritzkit::dirichlet::fem {
namespace {

using Given = std::vector<std::optional<Condition>>;

/// A face with all the parts that list it.
struct Claimed {
  Mesh::Face face;
  std::size_t cells = 0;  ///< That have it as a side.
  std::set<int> parts;
};

std::vector<Claimed> claims(const Mesh& mesh, const Location& location) {
  const std::vector<VertexSets::Set> listed = listed_faces(mesh);
  const std::vector<std::vector<Face>> sides = sides_at(bare_cells(mesh, location), listed);
  VertexSets sets(mesh.nodes.rows());
  std::vector<Claimed> faces;
  for (std::size_t i = 0; i < listed.size(); ++i) {
    const int number = sets.number(listed[i]);
    if (number == std::ssize(faces)) faces.push_back({mesh.boundary[i], sides[i].size()});
    faces[number].parts.insert(mesh.boundary[i].part);
  }
  return faces;
}

bool alike(const Condition& a, const Condition& b) {
  return a.natural == b.natural && a.value.text() == b.value.text() &&
         a.transfer.text() == b.transfer.text();
}

void require_possible(const Mesh& mesh, const Claimed& claimed, const Condition& condition,
                      const std::vector<Integral>& integrated, const Location& location) {
  const auto refusal = [&](std::string_view reason) {
    return InputError(
        location, fmt::format("the group \"{}\" has a face at {} {}", mesh.parts[claimed.face.part],
                              point_text(centre_of(mesh, claimed.face)), reason));
  };
  if (claimed.cells == 0) {
    throw refusal(
        "that is no side of a cell, so its condition cannot hold. Embed it before meshing "
        "(Curve{…} In Surface{…}, or BooleanFragments in Gmsh).");
  }
  if (claimed.cells == 1) return;
  const auto is_here = [&](const Integral& integral) { return integral.part == claimed.face.part; };
  const int dimension = static_cast<int>(mesh.nodes.cols());
  std::set<std::string> continuous{jet_variables(dimension)[0]};
  for (const std::string& axis : position_variables(dimension)) continuous.insert(axis);
  for (const Integral& integral : integrated | std::views::filter(is_here)) {
    if (condition.natural && std::ranges::includes(continuous, variables(integral.integrand)))
      continue;
    throw refusal(
        "inside the domain. An integral over such faces may hold the unknown, which must be free "
        "there, but no derivative or normal, for those differ on the two sides.");
  }
  if (condition.natural && std::ranges::none_of(integrated, is_here)) {
    throw refusal(
        "inside the domain, where φ can be prescribed but a flux has no outward side. Take such "
        "faces out of the group, or for a wall, cut a slit there (Plugin(Crack) in Gmsh).");
  }
}

/// Says which part gives way to which where their conditions differ. Parts of one size are refused.
void report_overlaps(const Mesh& mesh, const std::set<std::pair<int, int>>& overlaps,
                     const std::vector<int>& sizes, const Given& given, const Location& location,
                     std::vector<std::string>& notes) {
  for (const auto& [holds, yields] : overlaps) {
    if (alike(*given[holds], *given[yields])) continue;
    const std::string both =
        fmt::format("groups \"{}\" and \"{}\" share faces and differ in their conditions",
                    mesh.parts[holds], mesh.parts[yields]);
    if (sizes[holds] == sizes[yields]) {
      throw InputError(location, "the " + both + ". Name only one of them, or part them in Gmsh.");
    }
    notes.push_back(
        fmt::format("The {}. That of the smaller, \"{}\", holds there.", both, mesh.parts[holds]));
  }
}

/// Periodic faces that are left to a flux on the `rest` may well be thought periodic still.
void report_periodic(const Mesh& mesh, const Given& given, const std::optional<Condition>& rest,
                     const Location& location, std::vector<std::string>& notes) {
  if (mesh.periodic.empty()) return;
  const std::set<int> periodic(mesh.periodic.begin(), mesh.periodic.end());
  for (const Mesh::Face& face : mesh.boundary) {
    if (given[face.part] || !rest || !rest->natural) continue;
    if (!std::ranges::all_of(face.nodes, [&](int node) { return periodic.contains(node); }))
      continue;
    throw InputError(location,
                     fmt::format("the mesh is periodic at {}, but only a box has periodic sides: "
                                 "the flux of rest would hold there. If that is meant, put those "
                                 "faces in a physical group and give it its condition by name.",
                                 point_text(centre_of(mesh, face))));
  }
  notes.emplace_back(
      "The mesh pairs some nodes as periodic, but φ is not made periodic: each face has the "
      "condition that the study gives it.");
}

void drop_empty_parts(Mesh& mesh, Given& given) {
  std::map<int, int> renamed;
  for (const Mesh::Face& face : mesh.boundary) renamed[face.part];
  for (int next = 0; auto& [part, name] : renamed) name = next++;
  for (Mesh::Face& face : mesh.boundary) face.part = renamed[face.part];
  const auto thin_out = [&](auto& list) {
    for (int part = static_cast<int>(list.size()) - 1; part >= 0; --part) {
      if (!renamed.contains(part)) list.erase(list.begin() + part);
    }
  };
  thin_out(mesh.parts);
  thin_out(mesh.part_numbers);
  thin_out(given);
}

}  // namespace

void settle_parts(Mesh& mesh, Given& given, const std::optional<Condition>& rest,
                  const std::vector<Integral>& integrated, const Location& location,
                  std::vector<std::string>& notes) {
  std::vector<Claimed> faces = claims(mesh, location);
  for (const Integral& integral : integrated) {
    if (!integral.part || given[*integral.part]) continue;
    const bool inside = std::ranges::any_of(faces, [&](const Claimed& claimed) {
      return claimed.cells == 2 && claimed.parts.contains(*integral.part);
    });
    given[*integral.part] = inside ? Condition{.natural = true} : rest;
  }
  std::vector<int> sizes(mesh.parts.size());
  for (const Claimed& claimed : faces) {
    for (const int part : claimed.parts) ++sizes[part];
  }
  const auto precedence = [&](int part) { return std::pair(!given[part], sizes[part]); };

  std::set<std::pair<int, int>> overlaps;
  mesh.boundary.clear();
  for (Claimed& claimed : faces) {
    const int part = claimed.face.part = std::ranges::min(claimed.parts, {}, precedence);
    if (given[part]) require_possible(mesh, claimed, *given[part], integrated, location);
    if (given[part] || claimed.cells == 1) mesh.boundary.push_back(claimed.face);
    for (const int other : claimed.parts) {
      if (other != part && given[other]) overlaps.insert({part, other});
    }
  }
  report_overlaps(mesh, overlaps, sizes, given, location, notes);
  report_periodic(mesh, given, rest, location, notes);
  drop_empty_parts(mesh, given);
}

}  // namespace ritzkit::dirichlet::fem
