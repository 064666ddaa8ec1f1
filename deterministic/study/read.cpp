#include <ritzkit/common/core/text.hpp>
#include <ritzkit/common/formula/vocabulary.hpp>
#include <ritzkit/deterministic/fem/team.hpp>
#include <ritzkit/deterministic/problem/parameters.hpp>
#include <ritzkit/deterministic/study/inverse.hpp>
#include <ritzkit/deterministic/study/read.hpp>
#include <ritzkit/deterministic/study/read_domain.hpp>
#include <ritzkit/deterministic/study/read_methods.hpp>
#include <ritzkit/deterministic/study/side.hpp>
#include <ritzkit/deterministic/study/statement.hpp>
#include <ritzkit/deterministic/typed/read.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::dirichlet {
namespace {

using Kind = Entry::Kind;

Condition read_condition(const Entry& entry, Scope scope, const Problem& problem) {
  if (entry.is(Kind::text) && !scope.has(entry.string)) {
    if (entry.string == "free") return {.natural = true};
    if (entry.string == "periodic") return {.natural = true, .periodic = true};
    if (entry.string == "supported") return {.supported = true};
    if (entry.string == "clamped") return {.clamped = true};
  }
  if (!entry.is(Kind::table)) return {entry.formula(scope)};
  entry.allow({"flux", "transfer", "slope"});
  if (entry.children.empty()) entry.fail("this part needs a condition, such as { flux = 0 }.");
  if (const Entry* slope = entry.find("slope")) {
    if (dimension(problem.domain) != 1 || entry.children.size() > 1) {
      slope->fail("a slope stands alone, and only in one dimension. Give the flux k ∂φ/∂n.");
    }
    if (problem.places.contains("equation"))
      slope->fail("beside an equation, give a slope under conditions, as in \"u'(1) = 2\".");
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

Formula number_or_parameter(const Entry& entry, const Scope& scope) {
  const Formula f = entry.formula(scope);
  return f.constant() ? Formula(entry.number(scope)) : f;
}

void read_loads(const Entry& loads, const Scope& scope, Problem& problem) {
  for (int i = 0; const Entry& load : loads.one_or_more()) {
    if (!load.is(Kind::table)) load.fail("write a load as { at = 0.3, value = 1 }.");
    load.allow({"at", "value"});
    problem.places[fmt::format("loads.{}", i++)] = load.location;
    VariableLoad found{.value = number_or_parameter(load.at("value"), scope)};
    for (const Entry& x : load.at("at").one_or_more())
      found.at.push_back(number_or_parameter(x, scope));
    if (std::ssize(found.at) != dimension(problem.domain)) {
      load.at("at").fail(fmt::format("a point of this domain has {}, not {}.",
                                     counted(dimension(problem.domain), "coordinate"),
                                     found.at.size()));
    }
    std::vector<double> at;
    for (const Formula& x : found.at) {
      if (x.constant()) at.push_back(*x.constant());
    }
    if (at.size() < found.at.size() || !found.value.constant()) {
      problem.variable_loads.push_back(std::move(found));
    } else if (at.size() == 1) {
      problem.loads.push_back({at[0], *found.value.constant()});
    } else {
      problem.point_sources.push_back({at, *found.value.constant()});
    }
  }
}

/// What is to be reported of the solution.
void read_questions(const Entry& table, const Scope& scope, Problem& problem) {
  if (const Entry* outputs = table.find("outputs")) {
    if (!outputs->is(Kind::table)) {
      outputs->fail("give each output a name, as in outputs = { J = \"integral(2*phi)\" }.");
    }
    for (const Entry& each : outputs->members())
      problem.outputs.push_back({each.key.value, each.text()});
  }
  if (const Entry* cuts = table.find("cuts")) {
    for (const Entry& cut : cuts->one_or_more()) {
      if (!cut.is(Kind::table)) cut.fail("write a cut as { from = [0, 0], to = [1, 1] }.");
      cut.allow({"from", "to"});
      problem.places[fmt::format("cuts.{}", problem.cuts.size())] = cut.location;
      problem.cuts.push_back({cut.at("from").numbers(scope), cut.at("to").numbers(scope)});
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
  if (const Entry* e = table.find("functional")) problem.functional = e->text();
  if (const Entry* e = table.find("equation")) problem.equation = e->text();
  if (const Entry* e = table.find("eigenvalue")) problem.eigenvalue = e->text().value;
  if (const Entry* e = table.find("modes")) problem.modes = e->integer(scope, 1, most_modes);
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

/// The basis and its tables are made once, for one shape.
void refuse_parameters_in_shape(const Entry& entry, const Scope& definitions,
                                const std::vector<std::string>& parameters) {
  if (parameters.empty() || entry.key.value == "mesh") return;
  for (const Entry& child : entry.children)
    refuse_parameters_in_shape(child, definitions, parameters);
  if (!entry.is(Kind::text)) return;
  const std::vector<std::string> found = parameters_in({entry.syntax()}, definitions, parameters);
  if (found.empty()) return;
  entry.fail(fmt::format(
      "the shape of the domain depends on the parameter {}. The basis and the mesh are made once, "
      "for one shape, so the shape cannot be inferred. Scale the coordinates instead: on a rod of "
      "length L, x = L*s has s from 0 to 1, and the conductivity k/L^2.",
      found[0]));
}

/// The domain alone.
Problem read_shape_of(const Entry& table, const Scope& scope, MeshFiles& meshes,
                      const std::vector<std::string>& parameters) {
  table.allow({"domain",       "equation",   "functional", "unknown",     "conditions",
               "conductivity", "reaction",   "source",     "loads",       "boundary",
               "modes",        "eigenvalue", "density",    "exact",       "manufactured",
               "probes",       "outputs",    "cuts",       "reference",   "ritz",
               "fem",          "trefftz",    "galerkin",   "collocation", "least_squares",
               "subdomain"});
  if (!table.find("domain")) {
    table.fail("the problem needs a domain, such as domain.box = [[0, 1], [0, 1]].");
  }
  refuse_parameters_in_shape(table.at("domain"), scope, parameters);
  return {.domain = read_domain(table.at("domain"), scope, meshes), .location = table.location};
}

void read_data(const Entry& table, const Scope& scope, Problem& problem) {
  for (const Entry& member : table.members()) problem.places[member.key.value] = member.location;
  const Scope space = with_coordinates(scope, problem.domain);
  const auto field = [&](const Entry& entry) { return read_field(entry, space, problem.domain); };
  if (const Entry* e = table.find("conductivity")) problem.conductivity = field(*e);
  if (const Entry* e = table.find("reaction")) problem.reaction = field(*e);
  if (const Entry* e = table.find("source")) problem.source = field(*e);
  if (const Entry* e = table.find("density")) problem.density = field(*e);
  if (const Entry* e = table.find("loads")) read_loads(*e, scope, problem);
  if (const Entry* e = table.find("exact")) problem.exact = e->formula(space);
  if (const Entry* e = table.find("manufactured")) problem.manufactured = e->boolean();
  if (const Entry* e = table.find("reference")) problem.reference = e->boolean();
  if (const Entry* e = table.find("boundary")) read_boundary(*e, space, problem);
  read_statement(table, space, problem);
  read_questions(table, scope, problem);
}

/// The parameters of an inverse problem stay names in the statement, like a swept one.
Symbols with_inferred(Symbols symbols, const std::vector<std::string>& parameters) {
  if (parameters.empty()) return symbols;
  for (const std::string& name : parameters)
    symbols.meanings[name.substr(0, name.find('['))] = "inferred from the data";
  symbols.where += symbols.where.empty() ? "the posterior mean" : " and the posterior mean";
  return symbols;
}

/// The formulas may have these `parameters`, such as "b" and "u[3]". A coordinate hides one of its
/// name.
Setup read_setup(const Reading& reading, MeshFiles& meshes,
                 const std::vector<std::string>& parameters = {}) {
  const Entry& table = reading.table;
  const Scope& definitions = reading.scope;
  Problem problem = read_shape_of(table, definitions, meshes, parameters);
  problem.definitions = with_coordinates(definitions, problem.domain);
  const std::vector<std::string> visible = visible_parameters(parameters, problem.domain);
  std::vector<Formula> variables;
  for (const std::string& name : visible) variables.push_back(Formula::variable(name));
  const Scope scope = with_parameters(definitions, visible, variables);
  read_data(table, scope, problem);
  std::vector<Method> methods = read_methods(table, scope, problem.domain);
  return {std::move(problem), std::move(methods),
          AsTyped(table, definitions, with_inferred(reading.symbols, visible), stated_keys)};
}

void add_undefined(const Syntax& node, const Scope& definitions, std::vector<Text>& found) {
  const bool has_meaning = definitions.has(node.text) || named_constant(node.text) ||
                           std::ranges::count(position_variables(3), node.text) > 0;
  if (node.kind == Syntax::Kind::name && !has_meaning) found.push_back({node.text, node.location});
  if (node.kind == Syntax::Kind::call && node.text == "sum") return;  // Its index is its own.
  for (const Syntax& argument : node.arguments) add_undefined(argument, definitions, found);
}

/// From the statement alone, since the formulas' names may not have a meaning yet.
SolutionNames solution_names(const Reading& reading) {
  const Entry& table = reading.table;
  const Scope& definitions = reading.scope;
  Problem problem{.definitions = definitions, .location = table.location};
  for (const Entry& member : table.members()) problem.places[member.key.value] = member.location;
  read_statement(table, definitions, problem);
  SolutionNames names{unknown_name(problem)};
  if (problem.modes || problem.functional || !problem.eigenvalue.empty() || table.find("density"))
    names.numbers.emplace_back("eigenvalues");
  if (const Entry* outputs = table.find("outputs"); outputs && outputs->is(Kind::table)) {
    for (const Entry& each : outputs->members()) names.numbers.push_back(each.key.value);
  }
  for (const char* key : {"conductivity", "reaction", "source", "density"}) {
    const Entry* entry = table.find(key);
    if (entry && entry->is(Kind::text))
      add_undefined(entry->syntax(), definitions, names.undefined);
  }
  return names;
}

}  // namespace

ProblemKind kind() {
  return {.key = "dirichlet",
          .side =
              [](const Reader& read) {
                return side([read, meshes = MeshFiles()](double at) mutable -> Setup {
                  return read_setup(read(at), meshes);
                });
              },
          .join_team = join_team,
          .solution_names = solution_names,
          .forward =
              [](const Reader& read) {
                return forward_side([read, meshes = MeshFiles()](
                                        double at, const std::vector<std::string>& names) mutable {
                  return read_setup(read(at), meshes, names);
                });
              }};
}

}  // namespace ritzkit::dirichlet
