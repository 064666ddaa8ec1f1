#include <ritzkit/deterministic/bending/plan.hpp>
#include <ritzkit/deterministic/fem/available.hpp>
#include <ritzkit/deterministic/inverse/ladders.hpp>
#include <ritzkit/deterministic/inverse/lifts.hpp>
#include <ritzkit/deterministic/inverse/meshes.hpp>
#include <ritzkit/deterministic/inverse/rules.hpp>
#include <ritzkit/deterministic/plan.hpp>
#include <ritzkit/deterministic/ritz/geometry.hpp>
#include <ritzkit/deterministic/typed/conditions.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet::inverse {
namespace {

using Choices = std::vector<LabelledChoice>;

[[noreturn]] void refuse_method(const Location& location, const std::string& why) {
  throw InputError(location, "in a problem with parameters, " + why);
}

void refuse_steering(const SolverOptions& solver, const Location& location) {
  if (solver.solver == Solver::newton && !solver.iterations && !solver.step) return;
  refuse_method(location,
                "each solve has to converge for its derivatives to hold. Remove solver, iterations "
                "and step.");
}

/// What a degree must exceed for the basis to have the modes.
int degree_for_modes(const PosedProblem& stated) {
  if (!stated.eigenproblem) return 0;
  const double half_waves = std::pow(stated.eigenproblem->modes, 1.0 / dimension(stated.domain));
  return 2 * static_cast<int>(std::ceil(half_waves) - 1);
}

/// `wrap` makes a method of a basis with one size.
Choices global_ladder(const PosedProblem& stated, Ritz method, std::string series,
                      const std::function<Method(const Ritz&)>& wrap) {
  if (method.trial || !method.start.empty()) {
    refuse_method(method.location,
                  "the basis has to be linear in its coefficients. Give functions or a degree "
                  "instead of trial.");
  }
  const std::vector<std::string> axes = coordinates(stated.domain);
  for (const Formula& f : method.functions) {
    const auto is_axis = [&](const std::string& name) {
      return std::ranges::count(axes, name) > 0;
    };
    if (!std::ranges::all_of(variables(f), is_axis))
      refuse_method(f.location(),
                    "the functions are tabulated once, so only the lift may have any.");
  }
  if (!method.degree.empty() && !method.terms.empty())
    throw InputError(method.location,
                     "degree and terms both give the size of the basis. Keep one.");
  const bool own = !method.functions.empty();
  if (own && !method.degree.empty())
    throw InputError(method.location, "your own functions have no degree. Count them with terms.");
  if (own && method.terms.empty()) {
    for (int n = 1; n <= std::ssize(method.functions); ++n) method.terms.push_back(n);
  } else if (method.degree.empty() && method.terms.empty()) {
    method.degree =
        std::array<std::vector<int>, 3>{{{2, 4, 8, 16}, {2, 4, 8, 12}, {2, 4, 6}}}[axes.size() - 1];
    for (int& degree : method.degree) degree += degree_for_modes(stated);
  }
  if (own) series += " (own functions)";
  if (!own && method.basis != Ritz().basis) series += " (" + method.basis + ")";
  if (!method.label.empty()) series = method.label;

  Choices all;
  const bool by_terms = !method.terms.empty();
  for (const int size : by_terms ? method.terms : method.degree) {
    Ritz one = method;
    (by_terms ? one.terms : one.degree) = {size};
    all.push_back({series, fmt::format("{}, {} {}", series, by_terms ? "terms" : "degree", size),
                   GlobalChoice{wrap(one)}});
  }
  return all;
}

std::string element_name(const PosedProblem& stated, const Fem& method, int degree) {
  if (equation_order(stated) == 4)
    return degree == 3 ? "Hermite" : fmt::format("Hermite of degree {}", degree);
  const int d = dimension(stated.domain);
  bool simplices = d == 1 || method.shape == CellShape::triangle;
  if (const auto* mesh = std::get_if<Mesh>(&stated.domain)) {
    constexpr std::array<std::size_t, 2> quadratic_simplex{6, 10};
    const std::size_t nodes = mesh->cells.at(0).size();
    simplices = d == 1 || std::ssize(mesh->cells[0]) == d + 1 || nodes == quadratic_simplex[d - 2];
  }
  return fmt::format("{}{}", simplices ? "P" : "Q", degree);
}

Choices element_ladder(const PosedProblem& stated, Fem method) {
  refuse_steering(method.solver, method.location);
  if (method.adapt) {
    refuse_method(method.location,
                  "a mesh that adapts to each value of them would make the likelihood jump. Give "
                  "cells or refine, or name no method, to have a mesh chosen and checked.");
  }
  const int d = dimension(stated.domain);
  if (equation_order(stated) == 4) method.degree = bending::element_degrees(method);
  if (method.refine.empty() && method.cells.empty() && method.nodes.empty()) {
    method.refine = std::array<std::vector<int>, 3>{{{2, 3, 4, 5}, {1, 2, 3}, {0, 1, 2}}}[d - 1];
    if (std::holds_alternative<Mesh>(stated.domain)) method.refine = {0, 1};
  }
  Choices all;
  for (const int degree : method.degree) {
    std::string series = "fem " + element_name(stated, method, degree);
    if (!method.label.empty())
      series = method.degree.size() > 1 ? method.label + series.substr(3) : method.label;
    Fem one = method;
    one.degree = {degree};
    const auto add = [&](std::string_view counted, std::size_t size) {
      all.push_back(
          {series, fmt::format("{}, {} {}", series, counted, size), NamedMesh{one, method}});
    };
    for (const int size : method.refine) {
      one.refine = {size};
      add("refine", size);
    }
    for (const int size : method.cells) {
      one.cells = {size};
      add("cells", size);
    }
    if (!method.nodes.empty()) add("cells", method.nodes.size() - 1);
  }
  return all;
}

/// At plain values of the parameters, if any will do: the likely ones are not known yet.
std::optional<PosedPair> plain_pair(const ParametricProblem& problem) {
  try {
    return pose_pair(problem, {}, {});
  } catch (const InputError&) {
    return std::nullopt;  // Each basis reports it, unless the likely values mend it.
  }
}

bool suits_global_basis(const PosedPair& pair) {
  const PosedProblem& typical = pair.typical;
  if (has_moving_data(pair.stated)) return false;
  if (!typical.has_functional) return interfaces(typical).empty();
  const std::vector<Method> first = first_choice(typical);
  if (first.empty() || !std::holds_alternative<Ritz>(first[0])) return false;
  if (typical.fourth_order()) return true;
  if (std::holds_alternative<Polygon>(typical.domain) || !singular_corners(typical).empty())
    return false;  // Graded cells take a corner better than a few terms do.
  const auto has_flux = [](const PosedOutput& output) {
    return std::ranges::count(output.terms, OutputTerm::flux, &OutputTerm::kind) > 0;
  };
  const bool has_lift = has_separated_values(pair) ||
                        (std::holds_alternative<Box>(typical.domain) && !typical.infinite_energy);
  // Polynomials converge slowly across a jump, and in a flux only as fast as its v is smooth.
  return has_lift && interfaces(typical).empty() && !has_smooth_features(typical) &&
         std::ranges::none_of(pair.stated.outputs, has_flux);
}

Choices interval_ladder(const PosedProblem& stated, const std::optional<PosedPair>& pair) {
  constexpr std::size_t many_breaks = 9;  // Their pieces are so short that a low degree will do.
  const std::size_t breaks = pair ? break_points(pair->typical).size() - 2 : 0;
  const std::string series = !pair || pair->stated.has_functional ? "ritz" : "galerkin";
  const std::vector<int> degrees = breaks >= many_breaks
                                       ? std::vector{0, 2, 4, 8, 14}
                                       : std::vector{4, 8, 14, 22, 34, 52, 80, 120};
  Choices all;
  for (int degree : degrees) {
    degree += degree_for_modes(stated) / static_cast<int>(breaks + 1);
    all.push_back(
        {series, fmt::format("{}, degree {}{}", series, degree, breaks > 0 ? " on each piece" : ""),
         IntervalChoice{degree}});
  }
  return all;
}

Choices polynomial_ladder(const PosedProblem& stated, bool has_functional) {
  // Where the problem is symmetric an odd degree gains nothing, so each step is of two or more.
  std::vector<int> degrees{4, 8, 12, 16, 22, 30};
  if (dimension(stated.domain) == 3) degrees = {2, 4, 6, 8, 10};
  const std::string series = has_functional ? "ritz" : "galerkin";
  Choices all;
  for (int degree : degrees) {
    degree += degree_for_modes(stated);
    all.push_back({series, fmt::format("{}, degree {}", series, degree),
                   GlobalChoice{Ritz{.degree = {degree}, .location = stated.location}, true}});
  }
  return all;
}

Choices mesh_ladder(const PosedProblem& stated, const std::optional<PosedPair>& pair) {
  constexpr int levels_unseen = 4, most_levels = 7;
  const bool bends = equation_order(stated) == 4;
  // One solve then takes about a second.
  const double most_unknowns = dimension(stated.domain) == 2 && !bends ? 1e5 : 2e4;
  Choices all;
  for (int level = 0; level < (pair ? most_levels : levels_unseen); ++level) {
    std::string name = "fem";
    if (pair && (!bends || pair->typical.functional)) {
      const PlannedMesh mesh = bends ? plate_mesh(pair->typical, {level})
                                     : planned_mesh(pair->typical, AutomaticMesh{level});
      if (level > 1 && mesh.unknowns > most_unknowns) break;
      const Fem shape{.shape = mesh.simplices ? CellShape::triangle : CellShape::quadrilateral};
      name += " " + element_name(stated, shape, mesh.request.stage.degree);
    }
    all.push_back({"fem", fmt::format("{}, level {}", name, level), AutomaticMesh{level}});
  }
  return all;
}

}  // namespace

std::vector<LabelledChoice> named_ladder(const ParametricProblem& problem, const Method& method) {
  const PosedProblem& stated = problem.stated;
  if (const auto* elements = std::get_if<Fem>(&method)) return element_ladder(stated, *elements);
  if (const auto* ritz = std::get_if<Ritz>(&method)) {
    refuse_steering(ritz->solver, ritz->location);
    return global_ladder(stated, *ritz, "ritz", [](const Ritz& one) { return one; });
  }
  const auto* weighted = std::get_if<WeightedResidual>(&method);
  const Location location = std::visit([](const auto& each) { return each.location; }, method);
  if (!weighted || weighted->weighting != Weighting::galerkin) {
    refuse_method(location,
                  "the methods are [dirichlet.ritz], [dirichlet.fem] and [dirichlet.galerkin]. Use "
                  "one of those, or name none.");
  }
  refuse_steering(weighted->solver, location);
  Ritz basis = weighted->basis;
  basis.label = weighted->label;
  basis.location = location;
  return global_ladder(stated, basis, "galerkin", [&](const Ritz& one) {
    return WeightedResidual{.basis = one, .location = location};
  });
}

std::vector<LabelledChoice> automatic_ladder(const ParametricProblem& problem) {
  const PosedProblem& stated = problem.stated;
  const std::optional<PosedPair> pair = plain_pair(problem);
  if (dimension(stated.domain) == 1) return interval_ladder(stated, pair);
  const bool bends = equation_order(stated) == 4;
  const bool has_elements = bends ? std::holds_alternative<Box>(stated.domain) : fem_available();
  const bool global = !std::holds_alternative<Mesh>(stated.domain) &&
                      (!has_elements || (pair ? suits_global_basis(*pair) : bends));
  if (global) return polynomial_ladder(stated, !pair || pair->stated.has_functional);
  return mesh_ladder(stated, pair);
}

}  // namespace ritzkit::dirichlet::inverse
