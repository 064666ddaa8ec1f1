#include <ritzkit/common/study/method.hpp>
#include <ritzkit/deterministic/fem/team.hpp>
#include <ritzkit/deterministic/ritz/ritz.hpp>
#include <ritzkit/deterministic/study/read.hpp>
#include <ritzkit/deterministic/study/side.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace ritzkit::dirichlet {
namespace {

using Kind = Entry::Kind;

/// The meshes read so far, which a sweep does not read again.
using MeshFiles = std::map<std::filesystem::path, Mesh>;

Scope with_coordinates(Scope scope, const Domain& domain) {
  for (const std::string& name : coordinates(domain)) {
    scope.declare({name, {}}, Formula::variable(name), "a coordinate");
  }
  return scope;
}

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

/// How deep lists are nested at the start of an entry: 0 for a number, 2 for [[0, 1]].
int depth(const Entry& entry) {
  if (!entry.is(Kind::list)) return 0;
  return 1 + (entry.children.empty() ? 0 : depth(entry.children[0]));
}

Polygon read_polygon(const Entry& table, const Scope& scope) {
  Polygon polygon{read_pairs(table.at("polygon"), scope, "[x, y]")};
  if (const Entry* holes = table.find("holes")) {
    for (const Entry& hole : depth(*holes) == 2 ? std::span(holes, 1) : holes->items()) {
      polygon.holes.push_back(read_pairs(hole, scope, "[x, y]"));
    }
  }
  return polygon;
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
  if (const Entry* holes = table.find("holes"); holes && name != "polygon") {
    holes->fail("only a polygon has holes. Give the outline as domain.polygon.");
  }
  if (const Entry* center = table.find("center");
      center && name != "ellipse" && name != "annulus") {
    center->fail("only an ellipse or an annulus has a center. Remove it.");
  }
  return *shape;
}

Domain read_domain(const Entry& table, const Scope& scope, MeshFiles& meshes) {
  const Entry& shape = shape_of(table);
  const std::string& name = shape.key.value;
  if (name == "box") {
    if (depth(shape) == 1) return Box{{read_pair(shape, scope, "[from, to]")}};
    return Box{read_pairs(shape, scope, "[from, to]")};
  }
  if (name == "polygon") return read_polygon(table, scope);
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

Condition read_condition(const Entry& entry, Scope scope, const Problem& problem) {
  if (entry.is(Kind::text) && !scope.has(entry.string)) {
    if (entry.string == "free") return {.natural = true};
    if (entry.string == "clamped" || entry.string == "supported") {
      entry.fail(
          "that is a condition of a beam or a plate, and this problem is of second order. Give the "
          "value, such as 0, or \"free\".");
    }
  }
  if (!entry.is(Kind::table)) return {entry.formula(scope)};
  entry.allow({"flux", "transfer", "slope"});
  if (entry.children.empty()) entry.fail("this part needs a condition, such as { flux = 0 }.");
  if (const Entry* slope = entry.find("slope")) {
    if (dimension(problem.domain) != 1 || entry.children.size() > 1) {
      slope->fail("a slope stands alone, and only in one dimension. Give the flux k ∂φ/∂n.");
    }
    return {problem.conductivity * slope->formula(scope) * Formula::variable("nx"), true};
  }
  for (const std::string& axis : coordinates(problem.domain)) {
    const std::string name = "n" + axis;
    if (!scope.has(name)) scope.declare({name, {}}, Formula::variable(name), "the normal");
  }
  Condition condition{.natural = true};
  if (const Entry* flux = entry.find("flux")) condition.value = flux->formula(scope);
  if (const Entry* transfer = entry.find("transfer")) condition.transfer = transfer->formula(scope);
  return condition;
}

void read_boundary(const Entry& entry, const Scope& scope, Problem& problem) {
  const std::vector<std::string> names = parts(problem.domain);
  const auto names_a_condition = [&](const Entry& member) {
    const std::string& key = member.key.value;
    return (key == "flux" || key == "transfer" || key == "slope") &&
           std::ranges::find(names, key) == names.end();
  };
  if (!entry.is(Kind::table) || std::ranges::any_of(entry.children, names_a_condition)) {
    problem.boundary["rest"] = read_condition(entry, scope, problem);
    return;
  }
  for (const Entry& part : entry.members()) {
    problem.boundary[part.key.value] = read_condition(part, scope, problem);
    problem.places["boundary." + part.key.value] = part.key.location;
  }
}

void read_points(const Entry& table, const Scope& scope, Problem& problem) {
  if (const Entry* loads = table.find("loads")) {
    for (const Entry& load : loads->one_or_more()) {
      if (!load.is(Kind::table)) load.fail("write a load as { at = 0.3, value = 1 }.");
      load.allow({"at", "value"});
      problem.places[fmt::format("loads.{}", problem.loads.size())] = load.location;
      problem.loads.push_back({load.at("at").number(scope), load.at("value").number(scope)});
    }
  }
  if (const Entry* probes = table.find("probes")) {
    const bool single =
        dimension(problem.domain) > 1 && depth(*probes) == 1 && !probes->children.empty();
    for (const Entry& probe : single ? std::span(probes, 1) : probes->one_or_more()) {
      problem.places[fmt::format("probes.{}", problem.probes.size())] = probe.location;
      problem.probes.push_back(probe.numbers(scope));
    }
  }
}

void read_statement(const Entry& table, const Scope& scope, Problem& problem) {
  problem.definitions = scope;
  if (const Entry* e = table.find("functional")) problem.functional = e->text();
  if (const Entry* e = table.find("unknown")) problem.unknown = e->text().value;
  const Entry* conditions = table.find("conditions");
  if (!conditions) return;
  for (const Entry& each :
       conditions->is(Kind::list) ? conditions->items() : std::span(conditions, 1)) {
    problem.conditions.push_back(each.text());
  }
  if (problem.conditions.empty() && problem.boundary.empty())
    problem.boundary["rest"] = {.natural = true};
}

/// Keys that a user may well try, for kinds of problem that are not solved.
void refuse_other_kinds(const Entry& table) {
  if (const Entry* e = table.find("equation")) {
    e->fail(
        "a problem cannot be given by its equation. Give its functional, or conductivity, reaction "
        "and source.");
  }
  for (const char* key : {"modes", "eigenvalue", "density"}) {
    if (const Entry* e = table.find(key)) {
      e->fail(
          "eigenvalue problems are not solved. For a bound on the lowest eigenvalue, give "
          "Rayleigh's quotient as the functional, and a trial formula under [dirichlet.ritz].");
    }
  }
  if (const Entry* e = table.find("outputs")) {
    e->fail("outputs are not computed. Values and gradients at points come from probes.");
  }
}

void read_trial(const Entry& table, Scope scope, Ritz& ritz) {
  const Entry* start = table.find("start");
  if (start && !start->is(Kind::table))
    start->fail("start names the coefficients, as in start = { a = 1 }.");
  if (start) {
    for (const Entry& each : start->members())
      ritz.start.emplace_back(each.key.value, each.number(scope));
    for (const Entry& each : start->members())
      scope.declare(each.key, Formula::variable(each.key.value), "a coefficient");
  }
  const Entry* trial = table.find("trial");
  if (!trial) return;
  if (!start)
    trial->fail(
        "say which names in it are the coefficients, and where they start, as in start = { a = 1 "
        "}.");
  if (table.find("basis")) trial->fail("a trial formula replaces the basis. Keep one of the two.");
  ritz.trial = trial->formula(scope);
}

Ritz read_ritz(const Entry& table, const Scope& scope) {
  table.allow({"degree", "terms", "basis", "corners", "functions", "lift", "trial", "start",
               "label", "solver", "iterations", "step"});
  Ritz ritz;
  if (const Entry* e = table.find("degree")) ritz.degree = e->sizes(scope, 0, most_degree);
  if (const Entry* e = table.find("terms")) ritz.terms = e->sizes(scope, 1, most_functions);
  if (const Entry* e = table.find("basis")) ritz.basis = e->choice(basis_names());
  if (const Entry* e = table.find("corners")) ritz.corners = e->boolean();
  if (const Entry* e = table.find("lift")) ritz.lift = e->formula(scope);
  if (const Entry* e = table.find("functions")) {
    if (table.find("basis")) e->fail("your own functions replace the basis. Keep one of the two.");
    ritz.functions = read_functions(*e, scope, ritz.terms);
  }
  read_trial(table, scope, ritz);
  return ritz;
}

Fem read_fem(const Entry& table, const Scope& scope) {
  table.allow({"degree", "refine", "cells", "nodes", "shape", "adapt", "label", "solver",
               "iterations", "step"});
  Fem fem;
  // The method has the tighter bounds, and can say what would fit.
  if (const Entry* e = table.find("degree")) fem.degree = e->sizes(scope, 1, 8);
  if (const Entry* e = table.find("refine")) fem.refine = e->sizes(scope, 0, 100);
  if (const Entry* e = table.find("cells")) fem.cells = e->sizes(scope, 1, 1'000'000'000);
  if (const Entry* e = table.find("nodes")) fem.nodes = e->numbers(scope);
  if (const Entry* e = table.find("adapt")) fem.adapt = e->positive(scope);
  if (const Entry* e = table.find("shape");
      e && e->choice({"quadrilateral", "triangle"}) == "triangle") {
    fem.shape = CellShape::triangle;
  }
  return fem;
}

Trefftz read_trefftz(const Entry& table, const Scope& scope) {
  table.allow({"degree", "corners", "label", "solver", "iterations", "step"});
  Trefftz trefftz;
  if (const Entry* e = table.find("degree")) trefftz.degree = e->sizes(scope, 0, most_degree);
  if (const Entry* e = table.find("corners")) trefftz.corners = e->boolean();
  return trefftz;
}

Problem read_problem(const Entry& table, const Scope& scope, MeshFiles& meshes) {
  refuse_other_kinds(table);
  table.allow({"domain", "functional", "unknown", "conditions", "conductivity", "reaction",
               "source", "loads", "boundary", "exact", "manufactured", "probes", "reference",
               "ritz", "fem", "trefftz"});
  if (!table.find("domain")) {
    table.fail("the problem needs a domain, such as domain.box = [[0, 1], [0, 1]].");
  }
  const Entry& domain = table.at("domain");
  Problem problem{.domain = checked(read_domain(domain, scope, meshes), shape_of(domain).location),
                  .location = table.location};
  for (const Entry& member : table.members()) problem.places[member.key.value] = member.location;
  const Scope space = with_coordinates(scope, problem.domain);
  if (const Entry* e = table.find("conductivity")) problem.conductivity = e->formula(space);
  if (const Entry* e = table.find("reaction")) problem.reaction = e->formula(space);
  if (const Entry* e = table.find("source")) problem.source = e->formula(space);
  if (const Entry* e = table.find("exact")) problem.exact = e->formula(space);
  if (const Entry* e = table.find("manufactured")) problem.manufactured = e->boolean();
  if (const Entry* e = table.find("reference")) problem.reference = e->boolean();
  if (const Entry* e = table.find("boundary")) read_boundary(*e, space, problem);
  read_statement(table, space, problem);
  read_points(table, scope, problem);
  return problem;
}

std::vector<Method> read_methods(const Entry& table, const Scope& scope, const Domain& domain) {
  const Scope space = with_coordinates(scope, domain);
  std::vector<Method> methods;
  for (const Entry* entry : method_tables(table, {"ritz", "fem", "trefftz"})) {
    const auto add = [&](auto method) {
      methods.emplace_back(with_common_keys(method, *entry, scope));
    };
    if (entry->key.value == "ritz") add(read_ritz(*entry, space));
    if (entry->key.value == "fem") add(read_fem(*entry, space));
    if (entry->key.value == "trefftz") add(read_trefftz(*entry, space));
  }
  return methods;
}

}  // namespace

ProblemKind kind() {
  return {.key = "dirichlet",
          .side =
              [](const Reader& read) {
                return side([read, meshes = MeshFiles()](double at) mutable -> Setup {
                  const auto [table, scope] = read(at);
                  Problem problem = read_problem(table, scope, meshes);
                  std::vector<Method> methods = read_methods(table, scope, problem.domain);
                  return {std::move(problem), std::move(methods)};
                });
              },
          .join_team = join_team};
}

}  // namespace ritzkit::dirichlet
