#include <ritzkit/common/core/text.hpp>
#include <ritzkit/common/machine.hpp>
#include <ritzkit/deterministic/checks/checks.hpp>
#include <ritzkit/deterministic/domain/crossings.hpp>
#include <ritzkit/deterministic/problem/periodic.hpp>
#include <ritzkit/deterministic/ritz/formula_trial.hpp>
#include <ritzkit/deterministic/ritz/geometry.hpp>
#include <ritzkit/deterministic/ritz/ritz.hpp>
#include <ritzkit/deterministic/ritz/suitability.hpp>
#include <ritzkit/deterministic/ritz/system.hpp>

#include <fmt/format.h>

#include <algorithm>

/// Whether a method on a global basis suits a problem.
namespace ritzkit::dirichlet {
namespace {

constexpr std::size_t most_edges = 256, most_corners = 48, most_round_holes = 16;
constexpr std::size_t most_coefficients =
    30;  ///< Of a trial formula, whose second derivatives are all compiled.

/// Of a function's size. It allows for the round-off in a typed zero, such as sin(100*pi).
constexpr double vanishing = 1e-9;

void check_shape(const PosedProblem& problem, bool corners, const Location& location) {
  require(!std::holds_alternative<Mesh>(problem.domain), location,
          "a global basis needs the shape of the domain, and a mesh gives only cells. Use "
          "[dirichlet.fem], or give the outline as domain.polygon.");
  const std::size_t count = edges(problem.domain).size();
  require(count <= most_edges, location,
          fmt::format("the polygon has {} edges, and a global basis takes at most {}. Use "
                      "[dirichlet.fem].",
                      count, most_edges));
  const auto* shape = std::get_if<Perforated>(&problem.domain);
  require(
      !shape || shape->holes.size() <= most_round_holes, location,
      fmt::format("a global basis takes at most {} holes. Use [dirichlet.fem].", most_round_holes));
  require(!corners || singular_corners(problem).size() <= most_corners, location,
          fmt::format("the polygon has more than {} singular corners. Use [dirichlet.fem], or set "
                      "corners = false.",
                      most_corners));
}

/// A function of the user's has to be continuous. A `lift` has to take the prescribed values, and
/// any other to vanish there.
void check_function(const PosedProblem& problem, const Samples& samples, const Formula& f,
                    const std::string& noun, bool lift) {
  constexpr double no_jump = 1e-6;  // Far more than a smooth function changes over twenty hairs.
  const Domain& domain = problem.domain;
  const std::string name = fmt::format("the {} \"{}\"", noun, f.text());
  const Location location = place_of(f, problem);
  double scale = finite_values(f, name, problem, samples.interior).abs().maxCoeff();
  require(lift || scale > 0, location, name + " is zero everywhere. Leave it out.");
  if (lift) scale = std::max(scale, boundary_scale(problem, samples));
  for (const Piece& piece : samples.boundary) {
    const Condition& condition = problem.conditions[piece.part];
    if (condition.periodic) {
      const Array rise =
          evaluate(rise_across(f, domain, piece.part / 2), domain, piece.rule.points);
      require(
          !(rise.abs() > vanishing * scale).any(), location,
          fmt::format("{} differs by {:g} between {} and the opposite side, which are periodic. "
                      "Make it take the same values on both.",
                      name, rise.abs().maxCoeff(), parts(domain)[piece.part]));
    }
    if (condition.natural) continue;
    const Array found = evaluate(f, domain, piece.rule.points);
    const Array wanted = evaluate(lift ? condition.value : 0, domain, piece.rule.points);
    for (Index i = 0; i < found.size(); ++i) {
      if (!(std::abs(found[i] - wanted[i]) > vanishing * scale)) continue;
      throw InputError(
          location,
          fmt::format("{} is {:g} at {}, on the boundary part {}. {}", name, found[i],
                      point_text(piece.rule.points, i), parts(domain)[piece.part],
                      lift ? fmt::format("It must take the prescribed value, {:g}.", wanted[i])
                           : "Every function must vanish where φ is prescribed, since the lift "
                             "carries those values. Multiply it by a factor that does."));
    }
  }
  for (const Formula& level : seams({f})) {
    const Seam seam = find_seam(level, domain, samples.interior);
    const Points step = 10 * hair(domain) * seam.normals;
    const Array jump =
        evaluate(f, domain, seam.points + step) - evaluate(f, domain, seam.points - step);
    const std::vector<bool> inside = contains(domain, seam.points);
    for (Index i = 0; i < jump.size(); ++i) {
      require(!inside[i] || !(std::abs(jump[i]) > no_jump * scale), location,
              fmt::format("{} jumps at {}, so its energy is infinite. Make its pieces meet.", name,
                          point_text(seam.points, i)));
    }
  }
}

void check_function_count(const Ritz& method) {
  require(method.degree.empty(), method.location,
          "your own functions have no degree. Count them with terms, as in terms = \"1..3\".");
  const int given = static_cast<int>(method.functions.size());
  require(given <= most_functions, method.location,
          fmt::format("there are {} functions, and the limit is {}.", given, most_functions));
  const int used = method.terms.empty() ? given : method.terms.back();
  require(used <= given, method.location,
          fmt::format("terms goes up to {}, but the list has only {}. List more, or write "
                      "one formula in i.",
                      used, counted(given, "function")));
  check_sizes(method.terms, 1, given, "terms", method.location);
}

void check_functions(const PosedProblem& problem, const Samples& samples, const Ritz& method) {
  const Index used = method.terms.empty() ? std::ssize(method.functions) : method.terms.back();
  const std::vector<Formula> functions(method.functions.begin(), method.functions.begin() + used);
  for (const Formula& f : functions) check_function(problem, samples, f, "function", false);

  const Program all(functions, coordinates(problem.domain));
  const Points size = all(samples.interior).abs().colwise().maxCoeff();
  for (const Piece& piece : samples.boundary) {
    if (!problem.conditions[piece.part].natural) continue;
    const Points there = all(piece.rule.points).abs().colwise().maxCoeff();
    require(!(there <= vanishing * size).all(), place_of(functions[0], problem),
            fmt::format("every function vanishes on {}, where φ is free, so they would solve "
                        "another problem: the one with φ fixed there. Add a function that does not "
                        "vanish on it.",
                        parts(problem.domain)[piece.part]));
  }
}

void check_trial(const PosedProblem& problem, const Ritz& method) {
  const Location& location = method.location;
  require(method.degree.empty() && method.terms.empty() && method.functions.empty() && !method.lift,
          location,
          "trial is the whole trial function, so it takes no degree, terms, functions or lift. "
          "Remove those.");
  require(!method.start.empty(), location,
          "say which names in the trial formula are its coefficients, and where they start, as in "
          "start = { a = 1 }.");
  require(method.start.size() <= most_coefficients, location,
          fmt::format("a trial formula may have at most {} coefficients.", most_coefficients));
  require(!problem.infinite_energy, location,
          "the boundary values jump, so F is infinite for every trial formula. Use a basis.");
  std::set<std::string> names = variables(*method.trial);
  for (const auto& [name, value] : method.start) {
    require(
        names.erase(name) > 0, location,
        fmt::format("start names \"{}\", which the trial formula does not depend on. Remove it.",
                    name));
  }
  for (const std::string& x : coordinates(problem.domain)) names.erase(x);
  if (!names.empty()) {
    throw InputError(
        location,
        fmt::format("the trial formula has the name \"{}\", but start gives it no value. Add one.",
                    *names.begin()));
  }
}

/// The highest degree of a basis, whatever the memory.
int degree_limit(const PosedProblem& problem, bool separated) {
  const int d = dimension(problem.domain);
  const bool box = std::holds_alternative<Box>(problem.domain);
  if (d == 1) return most_degree;
  if (separated) return d == 2 ? most_degree : 99;
  if (problem.functional && box) return d == 2 ? 47 : 11;
  if (problem.functional) return d == 2 ? 40 : 16;
  if (box) return d == 2 ? 79 : 17;
  return d == 2 ? 80 : 25;
}

}  // namespace

int highest_degree(const PosedProblem& problem, bool separated) {
  const int d = dimension(problem.domain);
  const bool box = std::holds_alternative<Box>(problem.domain);
  separated = separated && has_separable_coefficients(problem);
  int degree = degree_limit(problem, separated);
  const int products_per_function = box ? 1 : std::array{1, 2, 5}[d - 1];  // Of a total degree.
  // Some twenty numbers at each point of the finer rule, or else four copies of K.
  const auto bytes = [&] {
    const double unknowns = std::pow(degree + 1, d) / products_per_function;
    return separated ? 160 * std::pow(1.6 * degree + 15, d) : 32 * unknowns * unknowns;
  };
  for (const double memory = available_memory(); degree > 0 && bytes() > memory;) --degree;
  return degree;
}

void require(bool holds, const Location& location, const std::string& message) {
  if (!holds) throw InputError(location, message);
}

void check_sizes(const std::vector<int>& sizes, int least, int most, const std::string& name,
                 const Location& location) {
  if (sizes.empty()) return;
  require(
      sizes[0] >= least && std::ranges::adjacent_find(sizes, std::greater_equal()) == sizes.end(),
      location, fmt::format("the {} must ascend from {} or more, without repeats.", name, least));
  require(
      sizes.back() <= most, location,
      fmt::format("{} {} gives too many unknowns for this problem. The largest that fits is {}.",
                  name, sizes.back(), most));
}

void check_options(const PosedProblem& problem, const Ritz& method, int most) {
  const Location& location = method.location;
  if (method.trial) return check_trial(problem, method);
  require(
      method.start.empty(), location,
      "start gives the coefficients of a trial formula, but there is none. Give trial = \"…\".");
  if (!method.functions.empty()) return check_function_count(method);
  const bool box = std::holds_alternative<Box>(problem.domain);
  const std::vector<std::string> names = basis_names();
  require(
      std::ranges::find(names, method.basis) != names.end(), location,
      fmt::format("there is no basis \"{}\".{}", method.basis, suggestion(method.basis, names)));
  require(
      box || suits_any_shape(method.basis), location,
      fmt::format(
          "the {} basis needs a box. On this domain use legendre, monomial or your own functions.",
          method.basis));
  require(method.degree.empty() || method.terms.empty(), location,
          "degree and terms both give the size of the basis. Keep one.");
  require(box || method.terms.empty(), location,
          "terms counts the functions per axis of a box. On this domain give a degree.");
  check_sizes(method.degree, 0, most, "degree", location);
  check_sizes(method.terms, 1, most + 1, "terms", location);
}

void check(const PosedProblem& problem, const Ritz& method) {
  const Location& location = method.location;
  check_shape(problem, method.corners && method.functions.empty() && !method.trial, location);
  check_options(problem, method,
                highest_degree(
                    problem, method.basis != "monomial" || method.solver.solver == Solver::newton));
  if (method.trial) {
    check_function(problem, Samples(problem), trial_at(method, start_of(method)), "trial function",
                   true);
    return;
  }
  if (method.lift || !method.functions.empty() || problem.infinite_energy) {
    const Samples samples(problem);
    if (method.lift) check_function(problem, samples, *method.lift, "lift", true);
    require(method.lift || dimension(problem.domain) < 3 || !jump_within_part(problem, samples),
            location,
            "in three dimensions Ritz's method has no lift for values that jump within a face. Use "
            "[dirichlet.fem].");
    if (!method.functions.empty()) check_functions(problem, samples, method);
  }
}

void check(const PosedProblem& problem, const Trefftz& method) {
  check_shape(problem, method.corners, method.location);
  const auto needs = [&](bool holds, const std::string& what) {
    require(holds, method.location,
            fmt::format("Trefftz's method does not apply: it needs {}. Use [dirichlet.ritz] or "
                        "[dirichlet.fem], which do not.",
                        what));
  };
  needs(!problem.functional, "the functional to be the Dirichlet integral");
  needs(problem.conductivity.constant().has_value(), "a constant conductivity");
  needs(problem.reaction.is(0), "the reaction to be 0");
  needs(particular_solution(problem).has_value(), "a polynomial source");
  for (std::size_t part = 0; part < problem.conditions.size(); ++part) {
    needs(!problem.conditions[part].natural,
          "φ prescribed on the whole boundary, and " + parts(problem.domain)[part] + " is natural");
  }
  needs(!problem.infinite_energy, "boundary values without a jump, since F* is otherwise infinite");
  check_sizes(method.degree, 0, dimension(problem.domain) == 3 ? 30 : 100, "degree",
              method.location);
}

void check_minimum(const PosedProblem& problem) {
  if (!problem.indefinite || std::holds_alternative<Mesh>(problem.domain)) return;
  if (edges(problem.domain).size() > most_edges) return;
  // A little less conductivity makes resonance, where the minimum is not unique, fail as well.
  PosedProblem form = problem;
  constexpr double resonance = 1e-9;
  form.conductivity = (1 - resonance) * problem.conductivity;
  form.source = 0;
  form.exact.reset();
  const int degree = std::array{32, 12, 6}[dimension(form.domain) - 1];
  const TrialSpace space(
      form, {},
      std::holds_alternative<Box>(form.domain)
          ? box_basis(form, "legendre", degree)
          : weighted_basis(form, "legendre", degree, singular_corners(form).size() < 8));
  try {
    (void)Factorisation(DirichletIntegral(form, space, Principle::ritz, 0)).system(space.size());
  } catch (const SolveError& error) {
    throw InputError(place_of(problem.reaction, problem), error.what());
  }
}

}  // namespace ritzkit::dirichlet
