#include <ritzkit/common/machine.hpp>
#include <ritzkit/deterministic/bending/admissible.hpp>
#include <ritzkit/deterministic/bending/mesh.hpp>
#include <ritzkit/deterministic/bending/plan.hpp>
#include <ritzkit/deterministic/ritz/formula_trial.hpp>
#include <ritzkit/deterministic/ritz/ritz.hpp>
#include <ritzkit/deterministic/ritz/suitability.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace ritzkit::dirichlet::bending {
namespace {

/// With more, the polynomial through them swings too wildly for a double.
constexpr std::size_t most_global_restraints = 16;

/// Past this the condition of K nears 10¹⁴, and iterative refinement stops converging.
constexpr int most_beam_cells = 2000;

/// Their sparse factors take about a gigabyte and ten seconds.
constexpr double most_plate_unknowns = 150'000;

constexpr int most_element_degree = 8;

int highest_ritz_degree(const PosedProblem& problem) {
  if (dimension(problem.domain) == 1) return most_degree;
  return std::holds_alternative<Box>(problem.domain) ? 60 : 40;
}

double unknowns_of(const Grid& grid, int degree) {
  double all = 1;
  for (const std::vector<double>& nodes : grid)
    all *= static_cast<double>(nodes.size() - 1) * (degree - 1) + 2;
  return all;
}

/// The most cells along each side.
int most_cells(const PosedProblem& problem, int degree) {
  constexpr double bytes_per_unknown = 6000;
  if (dimension(problem.domain) == 1) return most_beam_cells;
  const double unknowns = std::min(most_plate_unknowns, available_memory() / bytes_per_unknown);
  return static_cast<int>((std::sqrt(unknowns) - 2) / (degree - 1));
}

bool fits(const PosedProblem& problem, const Grid& grid, int degree) {
  const double side = most_cells(problem, degree) * (degree - 1) + 2;
  return unknowns_of(grid, degree) <= std::pow(side, grid.size());
}

std::vector<int> default_halvings(const PosedProblem& problem) {
  constexpr int most_halvings = 6;
  const double ample_unknowns = dimension(problem.domain) == 1 ? 1200 : 5000;
  const Grid coarse = coarse_grid(problem);
  std::vector<int> all{0};
  for (int r = 1;
       r <= most_halvings && unknowns_of(subdivided(coarse, 1 << r), 3) <= ample_unknowns; ++r)
    all.push_back(r);
  return all;
}

void check_nodes(const PosedProblem& problem, const Fem& method) {
  const Location& location = method.location;
  require(dimension(problem.domain) == 1, location,
          "nodes are for a beam. For a plate give cells.");
  const Span span = span_along(problem, 0);
  const std::vector<double>& nodes = method.nodes;
  const auto is_at = [&](double x, double end) {
    return std::abs(x - end) <= same_point * span.length();
  };
  require(
      nodes.size() > 1 && is_at(nodes.front(), span.from) && is_at(nodes.back(), span.to) &&
          std::ranges::adjacent_find(nodes, std::greater_equal()) == nodes.end(),
      location,
      fmt::format("the nodes must ascend from {:g} to {:g}, without repeats.", span.from, span.to));
  require(std::ssize(nodes) <= most_beam_cells + 1, location,
          fmt::format("a beam may have at most {} cells, or round-off would swamp it.",
                      most_beam_cells));
}

}  // namespace

Family family_of(const Ritz& method) {
  const std::map<std::string, Family> families{
      {"legendre", Family::legendre}, {"monomial", Family::monomial}, {"sine", Family::sine}};
  return families.at(method.basis);
}

std::vector<int> default_degrees(const PosedProblem& problem) {
  const int modes = problem.eigenproblem ? problem.eigenproblem->modes : 1;
  const bool beam = dimension(problem.domain) == 1;
  // A polynomial needs π/2 degrees for each half wave.
  const double top = beam ? 64 + 2 * modes : 24 + 2 * std::sqrt(modes - 1);
  std::vector<int> degrees{0, 1, 2, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384};
  std::erase_if(degrees, [&](int degree) {
    const bool too_few = std::pow(degree + 1, dimension(problem.domain)) < modes;
    return too_few || degree > std::min<double>(top, highest_ritz_degree(problem));
  });
  return degrees;
}

std::vector<int> element_degrees(const Fem& method) {
  return method.degree == Fem().degree ? std::vector{3} : method.degree;
}

std::vector<SizedGrid> meshes_of(const PosedProblem& problem, const Fem& method) {
  std::vector<SizedGrid> meshes;
  if (!method.nodes.empty()) {
    const Span span = span_along(problem, 0);
    std::vector<double> supports;
    for (const Restraint& each : span.restraints) supports.push_back(each.at);
    const auto nodes = with_nodes(method.nodes, supports, same_point * span.length());
    return {{{nodes}, static_cast<int>(nodes.size()) - 1, nodes != method.nodes}};
  }
  for (const int cells : method.cells) {
    const Grid grid = uniform_grid(problem, cells);
    const auto is_finer = [&](const std::vector<double>& nodes) {
      return std::ssize(nodes) > cells + 1;
    };
    meshes.push_back({grid, cells, std::ranges::any_of(grid, is_finer)});
  }
  if (!meshes.empty()) return meshes;
  for (const int halvings : method.refine.empty() ? default_halvings(problem) : method.refine)
    meshes.push_back({subdivided(coarse_grid(problem), 1 << halvings), halvings});
  return meshes;
}

void check_ritz(const PosedProblem& problem, const Ritz& method) {
  const Location& location = method.location;
  check_options(problem, method, highest_ritz_degree(problem));
  if (method.trial) {
    require_admissible(problem, trial_at(method, start_of(method)), "trial function",
                       AtSupports::as_prescribed);
    return;
  }
  if (method.lift) require_admissible(problem, *method.lift, "lift", AtSupports::as_prescribed);
  const std::size_t used = method.terms.empty() ? method.functions.size() : method.terms.back();
  for (std::size_t i = 0; i < std::min(used, method.functions.size()); ++i)
    require_admissible(problem, method.functions[i], "function", AtSupports::zero);
  require(!method.functions.empty() || problem.restraints.size() <= most_global_restraints,
          location,
          fmt::format("the beam has {} essential conditions, and a global basis takes at most {}. "
                      "Use [dirichlet.fem].",
                      problem.restraints.size(), most_global_restraints));
}

void check_elements(const PosedProblem& problem, const Fem& method) {
  const Location& location = method.location;
  require(std::holds_alternative<Box>(problem.domain), location,
          "Hermite elements need a rectangle. For a plate of this shape use [dirichlet.ritz].");
  require(method.shape == CellShape::quadrilateral, location,
          "the elements of a plate are rectangles. Remove shape.");
  const std::vector<int> degrees = element_degrees(method);
  require(!degrees.empty() && degrees[0] >= 3 && degrees.back() <= most_element_degree, location,
          fmt::format("the elements of a beam or a plate need a continuous slope, so their degree "
                      "is from 3 to {}. Remove degree, for the usual cubics.",
                      most_element_degree));
  check_sizes(degrees, 3, most_element_degree, "degree", location);
  const std::array given{!method.cells.empty(), !method.refine.empty(), !method.nodes.empty()};
  require(std::ranges::count(given, true) <= 1, location,
          "refine, cells and nodes each give the mesh. Keep one.");
  if (method.adapt) {
    require(*method.adapt > 0 && method.cells.size() <= 1 && method.refine.size() <= 1 &&
                method.degree == Fem().degree,
            location,
            "adapt needs a positive error, starts from one mesh, and chooses the degree itself.");
  }
  if (!method.nodes.empty()) check_nodes(problem, method);
  check_sizes(method.cells, 1, most_cells(problem, degrees.back()), "cells", location);
  constexpr int most_halvings = 12;
  const Grid coarse = coarse_grid(problem);
  int halvings = 0;
  while (halvings < most_halvings &&
         fits(problem, subdivided(coarse, 2 << halvings), degrees.back()))
    ++halvings;
  check_sizes(method.refine, 0, halvings, "refine", location);
  require(fits(problem, coarse, degrees.back()), location,
          "the data have more breaks than a mesh of Hermite elements may have nodes.");
}

}  // namespace ritzkit::dirichlet::bending
