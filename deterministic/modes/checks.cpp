#include <ritzkit/common/core/text.hpp>
#include <ritzkit/deterministic/modes/checks.hpp>
#include <ritzkit/deterministic/problem/quotient.hpp>
#include <ritzkit/deterministic/problem/reduction.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace ritzkit::dirichlet {
namespace {

[[noreturn]] void refuse_datum(const Location& location, const std::string& what,
                               const std::string& cure) {
  throw InputError(
      location, fmt::format("an eigenvalue problem has no place for {}: every multiple of a mode "
                            "must be a mode too. {}, or ask for no eigenvalues.",
                            what, cure));
}

void check_homogeneous(const Problem& problem, const PosedProblem& posed) {
  const bool typed = posed.typed || posed.equation;
  const auto at = [&](const std::string& key) {
    if (!typed || problem.places.contains(key)) return place(problem, key);
    return posed.equation ? posed.equation->location : posed.typed->location;
  };
  if (problem.exact) {
    throw InputError(place_of(*problem.exact, posed),
                     "a mode is fixed only up to a factor, so an eigenvalue problem takes no exact "
                     "solution. Remove it: the errors of the eigenvalues are estimated.");
  }
  if (!posed.source.is(0)) refuse_datum(place_of(posed.source, posed), "a source", "Remove it");
  if (!posed.loads.empty() || !posed.point_sources.empty())
    refuse_datum(at("loads.0"), "a point load", "Remove it");
  const std::vector<std::string> names = parts(posed.domain);
  const std::string key = problem.conditions.empty() ? "boundary" : "conditions";
  for (std::size_t part = 0; part < posed.conditions.size(); ++part) {
    const Condition& condition = posed.conditions[part];
    if (condition.value.is(0)) continue;
    refuse_datum(condition.value.location().source ? condition.value.location() : at(key),
                 fmt::format("the {} {} on {}", condition.natural ? "flux" : "value",
                             condition.value.text(), names[part]),
                 "Make it 0");
  }
  for (const Restraint& restraint : posed.restraints) {
    if (restraint.value == 0) continue;
    refuse_datum(at(key), fmt::format("the value {:g} at x = {:g}", restraint.value, restraint.at),
                 "Make it 0");
  }
  if (posed.offset != 0 || (posed.functional && !is_quadratic_form(*posed.functional))) {
    throw InputError(at("functional"),
                     fmt::format("eigenvalues need a functional in which every term is of the "
                                 "second degree in {0}, or a quotient of two such, like "
                                 "integral({0}_x^2) / integral({0}^2). Remove the other terms, or "
                                 "ask for no eigenvalues.",
                                 posed.unknown));
  }
}

/// Whether an ever narrower spike can change a point term at no cost in the rest of F.
bool has_unbounded_point(const Functional& form, int order) {
  return std::ranges::any_of(form.points, [&](const PointValue& point) {
    const int derivatives = jet_order(Formula::variable(form.jet()[point.component]));
    return 2 * (order - derivatives) <= form.dimension;
  });
}

void check_point_terms(const Problem& problem, const PosedProblem& posed) {
  const Functional numerator = as_functional(posed), mass = mass_functional(posed);
  if (has_unbounded_point(numerator, numerator.order) ||
      has_unbounded_point(mass, numerator.order)) {
    throw InputError(posed.typed ? posed.typed->location : posed.location,
                     "an ever narrower spike changes a point term of this quotient at next to no "
                     "cost in the rest, so each basis has other eigenvalues and they mean nothing. "
                     "Spread the mass or the spring over a small region, as an integral.");
  }
  if (!mass.integrals.empty()) return;
  std::set<std::pair<std::vector<double>, int>> masses;
  for (const PointValue& point : mass.points) masses.emplace(point.at, point.component);
  if (posed.eigenproblem->modes <= std::ssize(masses)) return;
  throw InputError(place(problem, "modes"),
                   fmt::format("all the mass is in {}, so there are no more modes than that. Ask "
                               "for at most {}.",
                               counted(masses.size(), "point value"), masses.size()));
}

void check_ritz_for_modes(const PosedProblem& problem, const Ritz& method) {
  constexpr double most_coefficients = 2e7;  // Of all the modes of a row: 160 MB.
  if (method.trial) return;
  if (method.lift && !method.lift->is(0)) refuse_datum(method.location, "a lift", "Remove it");
  const SolverOptions& solver = method.solver;
  if (solver.solver != Solver::newton || solver.iterations || solver.step) {
    throw InputError(method.location,
                     "the eigenvalues of a basis are found directly, so there is no solver to "
                     "steer. Remove solver, iterations and step.");
  }
  if (!method.functions.empty() || (method.degree.empty() && method.terms.empty())) return;
  const int per_axis = method.terms.empty() ? method.degree.back() + 1 : method.terms.back();
  const int modes = problem.eigenproblem->modes, d = dimension(problem.domain);
  if (modes * std::pow(per_axis, d) <= most_coefficients) return;
  throw InputError(method.location,
                   fmt::format("{} modes on {} functions along each axis are too many numbers. The "
                               "largest degree that fits is {}.",
                               modes, per_axis,
                               static_cast<int>(std::pow(most_coefficients / modes, 1.0 / d)) - 1));
}

}  // namespace

void check_eigenproblem(const Problem& problem, const PosedProblem& posed) {
  const int modes = posed.eigenproblem->modes;
  if (modes < 1 || modes > most_modes) {
    throw InputError(place(problem, "modes"),
                     fmt::format("modes is {}, but it counts the lowest eigenvalues. Give a number "
                                 "from 1 to {}.",
                                 modes, most_modes));
  }
  check_homogeneous(problem, posed);
  check_point_terms(problem, posed);
}

void check_density(const PosedProblem& problem, const Samples& samples) {
  if (problem.eigenproblem->mass) return;
  const Formula& density = problem.eigenproblem->density;
  const Array values = finite_values(density, "the density", problem, samples.interior);
  Index row = 0;
  const double least = values.minCoeff(&row);
  if (least >= 0 && values.maxCoeff() > 0) return;
  throw InputError(place_of(density, problem),
                   fmt::format("the density, which multiplies the eigenvalue, is {:g} at {}. It "
                               "must be positive, though a part of the domain may have none. Check "
                               "\"{}\" and its sign.",
                               least, point_text(samples.interior, row), density.text()));
}

void check_for_modes(const PosedProblem& problem, const Method& method) {
  if (const auto* ritz = std::get_if<Ritz>(&method)) check_ritz_for_modes(problem, *ritz);
  const auto* elements = std::get_if<Fem>(&method);
  if (elements && (elements->solver.solver != Solver::newton || elements->solver.step)) {
    throw InputError(elements->location,
                     "the modes of a mesh have an iteration of their own, with no choice of solver "
                     "or step. Remove those keys.");
  }
  if (const auto* trefftz = std::get_if<Trefftz>(&method)) {
    throw InputError(trefftz->location,
                     "Trefftz's method does not find eigenvalues. Use [dirichlet.ritz], whose rows "
                     "have Temple's lower bound where that applies.");
  }
}

}  // namespace ritzkit::dirichlet
