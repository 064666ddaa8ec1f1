#include <ritzkit/deterministic/domain/tiles.hpp>
#include <ritzkit/deterministic/fem/available.hpp>
#include <ritzkit/deterministic/fem/mesh/groups.hpp>
#include <ritzkit/deterministic/study/read_domain.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::dirichlet {
namespace {

using Kind = Entry::Kind;

Vertex read_pair(const Entry& entry, const Scope& scope, std::string_view meaning) {
  if (!entry.is(Kind::list) || entry.children.size() != 2) {
    entry.fail(fmt::format("{} needs two numbers here: {}.", entry.key.value, meaning));
  }
  return {entry.children[0].number(scope), entry.children[1].number(scope)};
}

std::vector<Vertex> read_pairs(const Entry& list, const Scope& scope, std::string_view meaning) {
  std::vector<Vertex> pairs;
  for (const Entry& item : list.items()) pairs.push_back(read_pair(item, scope, meaning));
  return pairs;
}

Hole read_hole(const Entry& hole, const Scope& scope) {
  if (hole.is(Kind::list)) return read_pairs(hole, scope, "[x, y]");
  if (!hole.is(Kind::table)) {
    hole.fail("write a hole as { center = [0, 0], radius = 0.3 }, or as a list of its vertices.");
  }
  hole.allow({"center", "radius"});
  return Circle{read_pair(hole.at("center"), scope, "[x, y]"), hole.at("radius").positive(scope)};
}

/// A single hole needs no list around it.
Domain with_holes(const Domain& outline, const Entry& holes, const Scope& scope) {
  Perforated shape;
  if (const auto* box = std::get_if<Box>(&outline)) shape.outline = *box;
  if (const auto* polygon = std::get_if<Polygon>(&outline)) shape.outline = *polygon;
  if (const auto* ellipse = std::get_if<Ellipse>(&outline)) shape.outline = *ellipse;
  const bool single = !holes.is(Kind::list) || depth(holes) == 2;
  for (const Entry& hole : single ? std::span(&holes, 1) : holes.items())
    shape.holes.push_back(read_hole(hole, scope));
  return shape;
}

std::array<double, 3> read_center(const Entry& table, const Scope& scope, std::size_t dimension) {
  std::array<double, 3> center{};
  const Entry* entry = table.find("center");
  if (!entry || dimension > 3) return center;
  const std::vector<double> numbers = entry->numbers(scope);
  if (numbers.size() != dimension) {
    entry->fail(fmt::format("the center needs {} coordinates, as the domain has.", dimension));
  }
  std::ranges::copy(numbers, center.begin());
  return center;
}

/// The one entry of the domain's table that gives its shape.
const Entry& shape_of(const Entry& table) {
  if (!table.is(Kind::table)) {
    table.fail("the domain needs a shape, as in domain.box = [[0, 1], [0, 1]].");
  }
  table.allow({"box", "polygon", "holes", "ellipse", "annulus", "center", "mesh"});
  const Entry* shape = nullptr;
  for (const Entry& member : table.members()) {
    if (member.key.value == "holes" || member.key.value == "center") continue;
    if (shape) member.fail(fmt::format("the domain is a {} already. Keep one.", shape->key.value));
    shape = &member;
  }
  if (!shape) table.fail("the domain needs one of box, polygon, ellipse, annulus and mesh.");
  const std::string& name = shape->key.value;
  if (const Entry* holes = table.find("holes"); holes && (name == "annulus" || name == "mesh")) {
    holes->fail(
        "only a box, a polygon or an ellipse has holes. Give the outline as one of those, and list "
        "every hole.");
  }
  if (const Entry* center = table.find("center");
      center && name != "ellipse" && name != "annulus") {
    center->fail("only an ellipse or an annulus has a center. Remove it.");
  }
  return *shape;
}

Domain read_shape(const Entry& table, const Scope& scope, MeshFiles& meshes) {
  const Entry& shape = shape_of(table);
  const std::string& name = shape.key.value;
  if (name == "box") {
    if (depth(shape) == 1) return Box{{read_pair(shape, scope, "[from, to]")}};
    return Box{read_pairs(shape, scope, "[from, to]")};
  }
  if (name == "polygon") return Polygon{read_pairs(shape, scope, "[x, y]")};
  if (name == "ellipse") {
    const std::vector<double> axes = shape.numbers(scope);
    return Ellipse{axes, read_center(table, scope, axes.size())};
  }
  if (name == "annulus") {
    const auto [inner, outer] = read_pair(shape, scope, "the inner and the outer radius");
    const auto center = read_center(table, scope, 2);
    return Annulus{inner, outer, {center[0], center[1]}};
  }
  const std::filesystem::path file = shape.file();
  if (!meshes.contains(file)) meshes[file] = read_mesh(file, shape.location);
  return meshes[file];
}

}  // namespace

Domain read_domain(const Entry& table, const Scope& scope, MeshFiles& meshes) {
  Domain outline = checked(read_shape(table, scope, meshes), shape_of(table).location);
  const Entry* holes = table.find("holes");
  if (!holes) return outline;
  return checked(with_holes(outline, *holes, scope), holes->location);
}

Scope with_coordinates(Scope scope, const Domain& domain) {
  for (const std::string& name : coordinates(domain)) {
    scope.declare({name, {}}, Formula::variable(name), "a coordinate");
  }
  return with_field_functions(std::move(scope), domain);
}

Formula read_field(const Entry& entry, const Scope& scope, const Domain& domain) {
  if (!entry.is(Kind::table)) return entry.formula(scope);
  const auto* mesh = std::get_if<Mesh>(&domain);
  if (!mesh) {
    entry.fail(
        "a table gives values by the physical groups of a mesh file. On this domain write one "
        "formula, such as \"if(x < 1, 1, 10)\".");
  }
  std::vector<GroupValue> table;
  for (const Entry& row : entry.members()) table.push_back({row.key, row.formula(scope)});
  return by_group(*mesh, table, entry.location);
}

int depth(const Entry& entry) {
  if (!entry.is(Kind::list)) return 0;
  return 1 + (entry.children.empty() ? 0 : depth(entry.children[0]));
}

}  // namespace ritzkit::dirichlet
