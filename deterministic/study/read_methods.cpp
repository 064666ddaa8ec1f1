#include <ritzkit/common/study/method.hpp>
#include <ritzkit/deterministic/ritz/ritz.hpp>
#include <ritzkit/deterministic/study/read_domain.hpp>
#include <ritzkit/deterministic/study/read_methods.hpp>

#include <map>

namespace ritzkit::dirichlet {
namespace {

const std::map<std::string, Weighting> weightings{{"galerkin", Weighting::galerkin},
                                                  {"collocation", Weighting::collocation},
                                                  {"least_squares", Weighting::least_squares},
                                                  {"subdomain", Weighting::subdomain}};

void read_trial(const Entry& table, Scope scope, Ritz& ritz) {
  const Entry* start = table.find("start");
  if (start && !start->is(Entry::Kind::table))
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

Ritz read_basis(const Entry& table, const Scope& scope) {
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
  return ritz;
}

Ritz read_ritz(const Entry& table, const Scope& scope) {
  table.allow({"degree", "terms", "basis", "corners", "functions", "lift", "trial", "start",
               "label", "solver", "iterations", "step"});
  Ritz ritz = read_basis(table, scope);
  read_trial(table, scope, ritz);
  return ritz;
}

WeightedResidual read_weighted(const Entry& table, const Scope& scope, Weighting weighting) {
  table.allow({"degree", "terms", "basis", "corners", "functions", "lift", "points", "label",
               "solver", "iterations", "step"});
  WeightedResidual method{.weighting = weighting, .basis = read_basis(table, scope)};
  method.basis.location = table.location;
  const Entry* points = table.find("points");
  if (!points) return method;
  if (weighting != Weighting::collocation)
    points->fail("only collocation has points. Remove them.");
  for (const Entry& point : points->one_or_more()) method.points.push_back(point.numbers(scope));
  return method;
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

}  // namespace

std::vector<Method> read_methods(const Entry& table, const Scope& scope, const Domain& domain) {
  const Scope space = with_coordinates(scope, domain);
  std::vector<Method> methods;
  for (const Entry* entry : method_tables(table, {"ritz", "fem", "trefftz", "galerkin",
                                                  "collocation", "least_squares", "subdomain"})) {
    const auto add = [&](auto method) {
      methods.emplace_back(with_common_keys(method, *entry, scope));
    };
    if (entry->key.value == "ritz") add(read_ritz(*entry, space));
    if (entry->key.value == "fem") add(read_fem(*entry, space));
    if (entry->key.value == "trefftz") add(read_trefftz(*entry, space));
    if (const auto found = weightings.find(entry->key.value); found != weightings.end()) {
      add(read_weighted(*entry, space, found->second));
    }
  }
  return methods;
}

}  // namespace ritzkit::dirichlet
