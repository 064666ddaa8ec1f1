#include <ritzkit/common/core/text.hpp>
#include <ritzkit/deterministic/checks/checks.hpp>
#include <ritzkit/deterministic/domain/crossings.hpp>
#include <ritzkit/deterministic/equation/equation.hpp>
#include <ritzkit/deterministic/fem/mesh/parts.hpp>
#include <ritzkit/deterministic/floating.hpp>
#include <ritzkit/deterministic/modes/checks.hpp>
#include <ritzkit/deterministic/outputs/quadrature.hpp>
#include <ritzkit/deterministic/outputs/read.hpp>
#include <ritzkit/deterministic/plan.hpp>
#include <ritzkit/deterministic/problem/data.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>
#include <ritzkit/deterministic/problem/reduction.hpp>
#include <ritzkit/deterministic/typed/conditions.hpp>
#include <ritzkit/deterministic/typed/read.hpp>
#include <ritzkit/deterministic/weighted/weighted.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::dirichlet {
namespace {

int part_index(const Problem& problem, const Domain& domain, const std::string& name) {
  if (const std::optional<int> part = find_part(domain, name)) return *part;
  std::vector<std::string> names = parts(domain);
  if (std::ranges::find(names, "rest") == names.end()) names.emplace_back("rest");
  throw InputError(
      place(problem, "boundary." + name),
      fmt::format("the boundary has no part \"{}\".{}", name, suggestion(name, names)));
}

/// Gives each face of a mesh to one part. A part that the functional names counts as named.
void settle_mesh(Mesh& mesh, std::vector<std::optional<Condition>>& given,
                 const std::optional<Condition>& rest, const Location& location,
                 PosedProblem& posed) {
  if (!posed.typed) return fem::settle_parts(mesh, given, rest, {}, location, posed.notes);
  const Mesh before{.boundary = mesh.boundary, .parts = mesh.parts};
  fem::settle_parts(mesh, given, rest, posed.typed->functional.integrals, location, posed.notes);
  renumber_parts(*posed.typed, before, mesh);
}

std::vector<Condition> boundary_conditions(const Problem& problem, PosedProblem& posed) {
  Domain& domain = posed.domain;
  std::vector<std::optional<Condition>> given(parts(domain).size());
  std::optional<Condition> rest;
  if (problem.boundary.empty()) rest = Condition{};
  if (problem.manufactured) rest = Condition{*problem.exact};
  for (const auto& [name, condition] : problem.boundary) {
    if (!condition.natural && !condition.transfer.is(0)) {
      throw InputError(
          place(problem, "boundary." + name),
          fmt::format(
              "the condition on \"{}\" has a transfer, but prescribes φ. Set natural to true.",
              name));
    }
    auto& slot = name == "rest" ? rest : given[part_index(problem, domain, name)];
    if (slot && name != "rest") {
      throw InputError(place(problem, "boundary." + name),
                       fmt::format("the part \"{}\" has a condition both by its name and by its "
                                   "number. Remove one.",
                                   name));
    }
    slot = condition;
  }
  if (auto* mesh = std::get_if<Mesh>(&domain)) {
    settle_mesh(*mesh, given, rest, place(problem, "boundary"), posed);
  }
  const std::vector<std::string> names = parts(domain);
  std::vector<Condition> all;
  std::string missing;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!given[i] && !rest && missing.size() < 200)
      missing += (missing.empty() ? "" : ", ") + names[i];
    all.push_back(given[i].value_or(rest.value_or(Condition{})));
  }
  if (missing.empty()) return all;
  throw InputError(place(problem, "boundary"),
                   fmt::format("the boundary has no condition on {}. Give one for each part, or "
                               "cover all others with rest = 0 or rest = {{ flux = 0 }}.",
                               missing));
}

/// Periodic sides come in opposite pairs.
void check_periodic(const Problem& problem, const PosedProblem& posed) {
  const std::vector<std::string> names = parts(posed.domain);
  for (std::size_t part = 0; part < names.size(); ++part) {
    if (!posed.conditions[part].periodic) continue;
    const std::string& name = names[part];
    if (std::holds_alternative<Mesh>(posed.domain) ||
        !(name.ends_with("min") || name.ends_with("max"))) {
      throw InputError(
          place(problem, "boundary"),
          fmt::format("only the sides of a box can be periodic, and {} is none.", name));
    }
    const std::size_t opposite = part % 2 == 0 ? part + 1 : part - 1;
    if (posed.conditions[opposite].periodic) continue;
    throw InputError(place(problem, "boundary"),
                     fmt::format("{} is periodic, so the opposite side must be too. Write {} = "
                                 "\"periodic\".",
                                 name, names[opposite]));
  }
}

void refuse_supports(const Problem& problem, const PosedProblem& posed) {
  const auto is_support = [](const Condition& each) { return each.supported || each.clamped; };
  if (std::ranges::none_of(posed.conditions, is_support)) return;
  throw InputError(place(problem, "boundary"),
                   "that is a condition of a beam or a plate, and this problem is of second order. "
                   "Give the value, such as 0, or \"free\".");
}

/// The normal of a box's face is a constant.
void insert_normals(PosedProblem& problem) {
  const std::vector<std::string> axes = coordinates(problem.domain);
  for (std::size_t part = 0; part < problem.conditions.size(); ++part) {
    std::map<std::string, Formula> normal;
    for (const std::string& axis : axes) normal["n" + axis] = 0;
    normal["n" + axes[part / 2]] = part % 2 == 0 ? -1 : 1;
    Condition& condition = problem.conditions[part];
    for (Formula* f : {&condition.value, &condition.transfer}) {
      const auto is_normal = [&](const std::string& name) { return normal.contains(name); };
      if (condition.natural && std::ranges::any_of(variables(*f), is_normal)) {
        *f = substitute(*f, normal);
      }
    }
  }
}

/// Manufactured data that only cancel to round-off, like the source of a harmonic function or sin
/// πx at x = 1, become 0, which every method can make use of.
void drop_round_off(const Problem& problem, PosedProblem& posed) {
  const Formula& phi = *posed.exact;
  if (!all_switches({phi, posed.conductivity, posed.reaction}).empty()) return;
  // The samples must see every feature of φ, or a narrow source would pass for none.
  posed.features = Features(posed.domain, {{phi}, {posed.conductivity, Role::coefficient}});
  const Samples samples(posed);
  if (!problem.source && !problem.functional) {
    const Formula one_term = derivative(posed.conductivity * derivative(phi, "x"), "x");
    const Array size = evaluate(one_term, posed.domain, samples.interior).abs();
    const Array f = evaluate(posed.source, posed.domain, samples.interior).abs();
    constexpr double cancelled = 1e-12;  // Of one term of the operator, after two derivatives.
    constexpr double least_size = 1e-2;  // Of its mean, where it passes through zero.
    if (size.mean() > 0 && (f <= cancelled * (size + least_size * size.mean())).all())
      posed.source = 0;
  }
  if (std::holds_alternative<Mesh>(posed.domain)) return;  // Its few nodes may all be zeros.
  std::vector<double> largest(posed.conditions.size());
  for (const Piece& piece : samples.boundary) {
    const Array g = evaluate(phi, posed.domain, piece.rule.points).abs();
    largest[piece.part] = std::max(largest[piece.part], g.maxCoeff());
  }
  constexpr double round_off = 1e-14;  // Of φ, as in sin(10π).
  const double zero = round_off * evaluate(phi, posed.domain, samples.interior).abs().maxCoeff();
  for (std::size_t part = 0; part < largest.size(); ++part) {
    Formula& value = posed.conditions[part].value;
    if (!posed.conditions[part].natural && value.id() == phi.id() && largest[part] <= zero)
      value = 0;
  }
}

Points probes(const Problem& problem, const Domain& domain) {
  const int d = dimension(domain);
  Points points(problem.probes.size(), d);
  for (Index i = 0; i < points.rows(); ++i) {
    const std::vector<double>& probe = problem.probes[i];
    const Location location = place(problem, fmt::format("probes.{}", i));
    if (std::ssize(probe) != d) {
      throw InputError(location, fmt::format("this probe has {}, but the domain has "
                                             "{}. Write each point in its own brackets, as in "
                                             "[[0.5, 0.5]].",
                                             counted(probe.size(), "coordinate"), d));
    }
    std::ranges::copy(probe, points.row(i).begin());
    if (!contains_typed_point(domain, points.row(i))) {
      throw InputError(location, fmt::format("the probe at {} is outside the domain. Move it "
                                             "inside or onto the boundary.",
                                             point_text(points, i)));
    }
  }
  return points;
}

void check_loads(const Problem& problem, const Domain& domain) {
  for (std::size_t i = 0; i < problem.loads.size(); ++i) {
    const Location location = place(problem, fmt::format("loads.{}", i));
    if (dimension(domain) != 1) {
      throw InputError(location, "these loads are for one dimension. In more, give point_sources.");
    }
    const auto [from, to] = bounds(domain).axes[0];
    if (const double at = problem.loads[i].at; !(at >= from && at <= to)) {
      throw InputError(location, fmt::format("the load at x = {:g} is outside the domain, which "
                                             "runs from {:g} to {:g}.",
                                             at, from, to));
    }
  }
}

/// Checks the Dirichlet integral's data. One that was typed is refused in the terms of both.
void check_dirichlet_integral(PosedProblem& posed, const Samples& samples) {
  constexpr std::size_t longest = 60;
  try {
    check_coefficients(posed, samples);
    // With point sources it is checked once they are split off.
    if (posed.exact && posed.point_sources.empty()) check_exact(posed, samples);
  } catch (const InputError& error) {
    if (!posed.typed && !posed.equation) throw;
    const auto shown = [](const Formula& f) { return f.text().size() <= longest ? f.text() : "…"; };
    throw InputError(error.location(),
                     fmt::format("{} (The functional is ∫ k|∇φ|² + cφ² − 2fφ with the conductivity "
                                 "k = {}, the reaction c = {} and the source f = {}.)",
                                 error.message(), shown(posed.conductivity), shown(posed.reaction),
                                 shown(posed.source)));
  }
}

void note_boundary_jump(PosedProblem& posed, const Samples& samples) {
  const std::optional<Points> jump = boundary_jump(posed, samples);
  if (!jump) return;
  if (posed.functional || !posed.has_functional) {
    throw InputError(posed.location,
                     fmt::format("the boundary values jump at {}, so no continuous function has "
                                 "them, and the functional has no minimum among those. "
                                 "Make the values meet.",
                                 point_text(*jump)));
  }
  posed.infinite_energy = true;
  posed.notes.push_back(fmt::format(
      "The boundary values jump at {}, so the energy is infinite and F is not reported. Values "
      "of φ away from the jump are well defined, and converge.",
      point_text(*jump)));
}

}  // namespace

void examine_data(PosedProblem& posed) {
  if (std::holds_alternative<Box>(posed.domain)) insert_normals(posed);
  posed.features = Features(posed.domain, data_of(posed));
  const Samples samples(posed);
  if (posed.eigenproblem) check_density(posed, samples);
  if (!posed.has_functional) {
    check_equation(posed, samples);
  } else if (posed.functional) {
    check_functional(posed, samples);
    if (posed.exact && !posed.fourth_order()) check_exact(posed, samples);
  } else {
    check_dirichlet_integral(posed, samples);
  }
  if (posed.has_functional && prescribe_penalties(posed, samples))
    posed.features = Features(posed.domain, data_of(posed));
  note_boundary_jump(posed, samples);
}

PosedProblem as_stated(const Problem& problem) {
  if (problem.manufactured && !problem.exact) {
    throw InputError(place(problem, "manufactured"),
                     "manufactured = true derives the data from the exact solution, but there is "
                     "none. Give exact = \"…\".");
  }
  PosedProblem posed;
  posed.domain = checked(problem.domain, place(problem, "domain"));
  posed.conductivity = problem.conductivity;
  posed.reaction = problem.reaction;
  posed.source = problem.source.value_or(0);
  posed.loads = problem.loads;
  posed.exact = problem.exact;
  posed.reference = problem.reference;
  posed.location = problem.location;
  posed.point_sources = problem.point_sources;
  posed.cuts = problem.cuts;
  if (problem.modes || problem.density) {
    posed.eigenproblem = {problem.modes.value_or(1), problem.density.value_or(1)};
  }
  check_statement(problem, posed.domain);
  posed.unknown = unknown_name(problem);
  if (problem.functional) {
    posed.typed = read_typed(problem, posed);
  } else if (problem.equation) {
    read_equation(problem, posed);
  } else if (problem.manufactured && !problem.source) {
    posed.source = apply_operator(posed, *posed.exact);
  }
  posed.stated = read_conditions(problem, posed);
  posed.conditions =
      problem.conditions.empty() ? boundary_conditions(problem, posed) : end_conditions(posed);
  check_periodic(problem, posed);
  if (equation_order(posed) != 4) refuse_supports(problem, posed);
  restrain(posed);
  if (posed.typed) {
    check_natural_conditions(posed);
    posed.functional = posed.typed->functional;
  }
  return posed;
}

PosedProblem pose(const Problem& problem) {
  if (!problem.variable_loads.empty()) {
    throw InputError(place(problem, "loads"),
                     "variable loads are for a problem with parameters. Give numbers for those by "
                     "at_parameters, or hand the problem to forward_problem.");
  }
  PosedProblem posed = as_stated(problem);
  if (posed.equation) {
    find_functional(problem, posed);
  } else if (posed.typed) {
    reduce(posed);
  }
  if (posed.eigenproblem) check_eigenproblem(problem, posed);
  posed.probes = probes(problem, posed.domain);
  check_loads(problem, posed.domain);
  check_cuts(problem, posed.domain);

  if (problem.manufactured) drop_round_off(problem, posed);
  examine_data(posed);
  drop_indefinite_functional(posed);
  if (posed.floating && !posed.functional && !std::holds_alternative<Mesh>(posed.domain)) {
    posed.notes.push_back(check_balance(posed, ZeroPotential()));
  }
  posed.outputs = read_outputs(problem, posed);
  return posed;
}

}  // namespace ritzkit::dirichlet
