#include <ritzkit/common/variational/language.hpp>
#include <ritzkit/deterministic/domain/tiles.hpp>
#include <ritzkit/deterministic/fem/mesh/groups.hpp>
#include <ritzkit/deterministic/problem/data.hpp>
#include <ritzkit/deterministic/typed/conditions.hpp>
#include <ritzkit/deterministic/typed/read.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace ritzkit::dirichlet {
namespace {

bool involves(const Functional& functional, const std::vector<std::string>& components) {
  const std::vector<std::string> jet = functional.jet();
  return std::ranges::any_of(
             functional.integrals,
             [&](const Integral& each) { return depends_on(each.integrand, components); }) ||
         std::ranges::any_of(functional.points, [&](const PointValue& each) {
           return std::ranges::count(components, jet[each.component]) > 0;
         });
}

void check_data(const PosedProblem& problem, const Samples& samples) {
  for (const Integral& integral : problem.functional->integrals) {
    // Under an "if", a part of an integrand need not be finite everywhere.
    if (!switches(integral.integrand).empty()) continue;
    for (const Formula& found : data_in(integral.integrand, *problem.functional)) {
      const Formula datum = found.typed_as(found.syntax(), integral.integrand.location());
      if (!integral.part)
        (void)finite_values(datum, "a part of this integrand", problem, samples.interior);
      for (const Piece& piece : samples.boundary) {
        if (piece.part != integral.part || piece.normals.size() == 0) continue;
        (void)finite_values(datum, "a part of this integrand", problem, with_normals(piece));
      }
    }
  }
}

}  // namespace

std::vector<int> named_parts(const Domain& domain, const Text& name) {
  std::vector<std::string> names = parts(domain);
  if (const std::optional<int> part = find_part(domain, name.value)) return {*part};
  if (name.value == "boundary") {
    std::vector<int> all(names.size());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }
  if (std::ranges::count(names, "boundary") == 0) names.emplace_back("boundary");
  throw InputError(name.location, fmt::format("the boundary has no part \"{}\".{}", name.value,
                                              suggestion(name.value, names)));
}

void place_points(Functional& functional, const Domain& domain, const Location& location) {
  const double margin = hair(domain);
  for (PointValue& point : functional.points) {
    const Points at = Points::Map(point.at.data(), 1, functional.dimension);
    if (!contains(domain, at, margin)[0]) {
      throw InputError(location,
                       fmt::format("the functional has a point value at {}, which is outside the "
                                   "domain. Move it inside or onto the boundary.",
                                   point_text(at)));
    }
    if (functional.dimension > 1) continue;
    const std::array<double, 2> ends = bounds(domain).axes[0];
    for (const double end : ends) {
      if (std::abs(point.at[0] - end) <= margin) point.at[0] = end;
    }
  }
}

void check_statement(const Problem& problem, const Domain& domain) {
  const auto refuse = [&](const std::string& key, const std::string& message) {
    throw InputError(place(problem, key), message);
  };
  if (!problem.conditions.empty() && dimension(domain) > 1) {
    refuse("conditions",
           "conditions are for one dimension. Here give boundary, as in boundary = { xmax = "
           "\"free\", rest = 0 }.");
  }
  if (!problem.conditions.empty() && !problem.boundary.empty()) {
    refuse("conditions", "conditions and boundary both say what holds at the ends. Keep one.");
  }
  if (problem.functional && problem.equation) {
    refuse("equation", "the equation and the functional each state the whole problem. Keep one.");
  }
  if (!problem.eigenvalue.empty() && !(problem.equation && is_name(problem.eigenvalue))) {
    refuse("eigenvalue",
           "eigenvalue is the name that stands for it in an equation, as in equation = \"-u'' = "
           "lambda*u\" with eigenvalue = \"lambda\". Without an equation, give only modes.");
  }
  if (problem.equation && problem.modes && problem.eigenvalue.empty()) {
    refuse("modes",
           "say which name in the equation is the eigenvalue, as in eigenvalue = \"lambda\".");
  }
  if (!problem.functional && !problem.equation) return;
  const auto refuse_key = [&](bool given, const std::string& key) {
    if (given)
      refuse(key, fmt::format("the {1} states the whole problem, so there is no place for {0} "
                              "beside it. Write that into the {1}; a name for it goes under "
                              "[define].",
                              key, problem.equation ? "equation" : "functional"));
  };
  refuse_key(!problem.conductivity.is(1), "conductivity");
  refuse_key(!problem.reaction.is(0), "reaction");
  refuse_key(problem.source.has_value(), "source");
  refuse_key(problem.equation && problem.density, "density");
  if (problem.equation) return;
  refuse_key(
      !problem.loads.empty() || !problem.point_sources.empty() || !problem.variable_loads.empty(),
      "loads");
  for (const auto& [name, condition] : problem.boundary) {
    if (!condition.natural || (condition.value.is(0) && condition.transfer.is(0))) continue;
    refuse(problem.places.contains("boundary." + name) ? "boundary." + name : "boundary",
           "the functional is F itself, so a flux or a transfer must be a term of it. Call this "
           "part \"free\", and add a term such as integral(a*phi^2 - 2*h*phi, part).");
  }
}

std::string unknown_name(const Problem& problem) {
  if (problem.definitions.has(problem.unknown)) {
    throw InputError(
        place(problem, "unknown"),
        fmt::format("\"{}\" is a coordinate or is defined already. Give the unknown another name.",
                    problem.unknown));
  }
  if (!problem.unknown.empty()) {
    if (is_name(problem.unknown)) return problem.unknown;
    throw InputError(place(problem, "unknown"), "the unknown needs a plain name, such as \"u\".");
  }
  std::vector<Syntax> formulas = condition_sides(problem);
  if (problem.functional) formulas.push_back(parse(*problem.functional));
  if (problem.equation) {
    const std::vector<Syntax> sides = equation_sides(problem);
    formulas.insert(formulas.begin(), sides.begin(), sides.end());
  }
  const std::string name = find_unknown(formulas, problem.definitions).value_or("phi");
  if (!formulas.empty() && problem.definitions.has(name)) {
    throw InputError(problem.location,
                     "nothing shows which name is the unknown. Give it, as in unknown = \"u\".");
  }
  return name;
}

TypedFunctional read_typed(const Problem& problem, const PosedProblem& posed) {
  const Location& location = problem.functional->location;
  const Domain& domain = posed.domain;
  TypedFunctional typed{.syntax = parse(*problem.functional), .location = location};
  const FunctionalNames names{.unknown = posed.unknown,
                              .dimension = dimension(domain),
                              .scope = with_field_functions(problem.definitions, domain),
                              .parts = [&](const Text& name) { return named_parts(domain, name); },
                              .region =
                                  [&](const std::string& name) {
                                    return find_part(domain, name) ? std::nullopt
                                                                   : in_group(domain, name);
                                  }};
  typed.functional = read_functional(typed.syntax, names);
  place_points(typed.functional, domain, location);
  if (!involves(typed.functional, typed.functional.jet())) {
    throw InputError(
        location,
        fmt::format("the functional does not depend on the unknown, {}, so there is nothing to "
                    "minimise. If that has another name, give it as unknown = \"…\".",
                    posed.unknown));
  }
  return typed;
}

void renumber_parts(TypedFunctional& typed, const Mesh& before, const Mesh& after) {
  const auto faces = [](const Mesh& mesh, Index part) {
    return std::ranges::count(mesh.boundary, part, &Mesh::Face::part);
  };
  Functional& functional = typed.functional;
  for (Integral& integral : functional.integrals) {
    if (!integral.part) continue;
    const std::string& name = before.parts[*integral.part];
    const Index part = std::ranges::find(after.parts, name) - after.parts.begin();
    if (faces(after, part) < faces(before, *integral.part) || part == std::ssize(after.parts)) {
      throw InputError(
          integral.integrand.location(),
          fmt::format("the group \"{}\" has no faces, or shares some with a smaller group that the "
                      "study also names. Integrate over groups that do not overlap.",
                      name));
    }
    integral.part = static_cast<int>(part);
  }
}

void check_functional(PosedProblem& problem, const Samples& samples) {
  const Functional& functional = *problem.functional;
  check_data(problem, samples);
  bool anchored = involves(functional, {functional.jet()[0]});
  for (const Piece& piece : samples.boundary) {
    const Condition& condition = problem.conditions[piece.part];
    if (condition.natural) continue;
    (void)finite_values(condition.value,
                        "the boundary value on " + parts(problem.domain)[piece.part], problem,
                        piece.rule.points);
    anchored = true;
  }
  if (problem.exact)
    (void)finite_values(*problem.exact, "the exact solution", problem, samples.interior);
  if (problem.eigenproblem || problem.fourth_order()) return;
  if (!anchored) {
    throw InputError(
        problem.typed->location,
        fmt::format(
            "the functional has no unique minimum: it has only derivatives of {0} and the whole "
            "boundary is free, so any constant may be added. Prescribe {0} on one part.",
            problem.unknown));
  }
  const auto is_unbounded = [&](const PointValue& point) {
    return functional.dimension > 1 || point.component > 0;
  };
  if (std::ranges::any_of(functional.points, is_unbounded)) {
    problem.notes.emplace_back(
        "The functional has a slope at a point, or a value at a point in more than one dimension. "
        "An ever narrower spike can change that at next to no cost in ∫|∇φ|², so F may have no "
        "minimum, though each basis has one. An integral over a small region is safe.");
  }
}

}  // namespace ritzkit::dirichlet
