#include <ritzkit/common/machine.hpp>
#include <ritzkit/deterministic/fem/mesh/coarse.hpp>
#include <ritzkit/deterministic/fem/mesh/imported.hpp>
#include <ritzkit/deterministic/fem/plan.hpp>
#include <ritzkit/deterministic/problem/periodic.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace ritzkit::dirichlet::fem {
namespace {

constexpr int most_degree = 8, most_simplex_degree = 2;

template <class... Arguments>
void require(bool holds, const Fem& method, fmt::format_string<Arguments...> message,
             Arguments&&... arguments) {
  if (holds) return;
  throw InputError(method.location, fmt::format(message, std::forward<Arguments>(arguments)...));
}

void check_nodes(const Box& box, const Fem& method) {
  const auto [from, to] = box.axes[0];
  const std::vector<double>& nodes = method.nodes;
  constexpr double round_off = 1e-12;  // Of an end that is typed as a formula.
  const double close = round_off * (to - from);
  require(std::abs(nodes[0] - from) <= close && std::abs(nodes.back() - to) <= close, method,
          "the nodes run from {:g} to {:g}, but the domain from {:g} to {:g}. Give all the nodes "
          "in ascending order, both ends included.",
          nodes[0], nodes.back(), from, to);
  for (std::size_t i = 1; i < nodes.size(); ++i) {
    require(nodes[i] > nodes[i - 1], method,
            "the node {:g} follows {:g}. Give each node once, in ascending order.", nodes[i],
            nodes[i - 1]);
  }
}

void check_meshes(const PosedProblem& problem, const Fem& method) {
  const Box* box = std::get_if<Box>(&problem.domain);
  const std::array given{!method.refine.empty(), !method.cells.empty(), !method.nodes.empty()};
  require(std::ranges::count(given, true) <= 1, method,
          "refine, cells and nodes each choose the mesh. Give only one of them.");
  require(method.cells.empty() || box, method,
          "cells counts the cells along the sides of a box. On this domain use refine.");
  require(method.nodes.empty() || (box && box->axes.size() == 1), method,
          "nodes is for one dimension. On this domain use refine.");
  for (const int n : method.refine) {
    require(n >= 0, method, "refine is {}. It counts halvings of the mesh, from 0.", n);
  }
  for (const int n : method.cells) require(n > 0, method, "cells is {}. Give at least 1.", n);
  if (!method.nodes.empty()) check_nodes(*box, method);
}

void check_elements(const PosedProblem& problem, const Fem& method, const Element& shape) {
  const bool from_file = std::holds_alternative<Mesh>(problem.domain);
  if (method.shape == CellShape::triangle && !(from_file && shape.simplex)) {
    require(
        !from_file, method,
        "shape is \"triangle\", but the cells of a mesh file keep their own shape. Leave it out.");
    require(shape.dimension > 1, method,
            "there are no triangles in one dimension. Leave out shape.");
    require(shape.dimension == 2 || std::holds_alternative<Box>(problem.domain), method,
            "an ellipsoid is meshed with hexahedra. Leave out shape, or give a Gmsh file of "
            "tetrahedra as domain.mesh.");
  }
  const std::string_view simplices = shape.dimension == 2 ? "triangles" : "tetrahedra";
  const std::string_view cubes = shape.dimension == 2 ? "quadrilaterals" : "hexahedra";
  const std::string_view how = from_file ? "recombine the mesh in Gmsh" : "leave out shape";
  require(!method.degree.empty(), method, "give at least one degree, from 1 to {}.", most_degree);
  for (const int degree : method.degree) {
    require(!shape.simplex || degree <= most_simplex_degree, method,
            "the degree is {}, but {} have degree 1 or 2. For up to {}, use {}: {}.", degree,
            simplices, most_degree, cubes, how);
    require(
        degree >= 1 && degree <= most_degree, method,
        "the degree is {}, but finite elements have degrees 1 to {}. [dirichlet.ritz] has others.",
        degree, most_degree);
  }
  if (!method.adapt) return;
  require(*method.adapt > 0, method,
          "adapt is {:g}. It is the energy error to reach, so it must be positive.", *method.adapt);
  require(method.refine.size() + method.cells.size() <= 1, method,
          "adapt starts from one mesh and chooses the others itself. Give one size or none.");
  require(!problem.infinite_energy, method,
          "the boundary values jump, so the energy error is infinite on every mesh and adapt "
          "would never end. Use refine, or [dirichlet.ritz].");
}

/// n = odd · 2ᵏ cells a side are k halvings of a mesh with few cells.
Stage with_cells(int degree, int n) {
  const int halvings = std::countr_zero(static_cast<unsigned>(n));
  return {degree, n >> halvings, halvings, n};
}

std::vector<Stage> stages(const Plan& plan, const Fem& method, int degree) {
  std::vector<Stage> list;
  for (const int n : method.refine) list.push_back({degree, 0, n, n});
  for (const int n : method.cells) list.push_back(with_cells(degree, n));
  if (!method.nodes.empty()) list.push_back({degree, 0, 0, static_cast<int>(plan.coarse_cells)});
  if (!list.empty()) return list;

  // No mesh was named. Adaptivity needs a few cells to see the error; a series should be quick.
  const auto halved = [&](int n) { return Stage{degree, 0, n, n}; };
  int last = 0;
  if (method.adapt) {
    while (plan.cells(halved(last)) < std::pow(3, plan.shape.dimension)) ++last;
    return {halved(last)};
  }
  constexpr int most_meshes = 6;
  // Modes take longer, but the finest mesh must resolve them, and the coarsest must have them all.
  constexpr double resolving = 200, sufficient = 2;  // Unknowns for each mode.
  const double quick_unknowns = std::max(50'000 / (1 + plan.modes / 10.0), resolving * plan.modes);
  const auto inner_unknowns = [&](int n) {
    const double per_side = std::pow(plan.cells(halved(n)), 1.0 / plan.shape.dimension);
    return std::pow(degree * per_side - 1, plan.shape.dimension);
  };
  while (plan.modes > 0 && inner_unknowns(last) < sufficient * plan.modes) ++last;
  const int first = last;
  while (last < first + most_meshes &&
         plan.unknowns(plan.cells(halved(last + 1)), degree) < quick_unknowns)
    ++last;
  for (int n = std::max(first, last + 1 - most_meshes); n <= last; ++n) list.push_back(halved(n));
  return list;
}

std::vector<SeriesPlan> series_plans(const Plan& plan, const Fem& method) {
  const bool named_one = method.refine.size() + method.cells.size() == 1 || !method.nodes.empty();
  if (method.degree.size() > 1 && named_one && !method.adapt) {
    SeriesPlan series_plan{{"fem", method.label.empty() ? "p-series" : method.label, "degree"}};
    for (const int degree : method.degree) {
      series_plan.stages.push_back(stages(plan, method, degree)[0]);
      series_plan.stages.back().size = degree;
    }
    return {series_plan};
  }
  std::vector<SeriesPlan> list;
  for (const int degree : method.degree) {
    const bool cubes = !plan.shape.simplex && plan.shape.dimension > 1;
    std::string label = fmt::format("{}{}", cubes ? "Q" : "P", degree);
    if (!method.label.empty()) {
      label = method.degree.size() > 1 ? method.label + " " + label : method.label;
    } else if (method.adapt) {
      label += " adaptive";
    }
    const bool counts_cells = !method.cells.empty() || !method.nodes.empty();
    const char* size_name = counts_cells ? "cells" : "refine";
    if (method.adapt) size_name = "cycle";
    list.push_back({{"fem", label, size_name, !method.adapt}, stages(plan, method, degree)});
  }
  return list;
}

void check_size(const Plan& plan, const Fem& method, const Stage& stage) {
  const auto fits = [&](const Stage& other) { return plan.fits(plan.cells(other), other.degree); };
  if (fits(stage)) return;
  const bool counted = stage.per_side > 0;
  const auto sized = [&](int n) {
    return counted ? with_cells(stage.degree, n) : Stage{stage.degree, 0, n};
  };
  const int asked = counted ? stage.per_side << stage.halvings : stage.halvings;
  const int least = counted ? 1 : 0;
  int most = least - 1;
  for (int step = 1 << 30; step > 0; step /= 2) {
    if (step < asked - most && fits(sized(most + step))) most += step;
  }
  const std::string_view key = counted ? "cells" : "refine";
  const double cells = plan.cells(stage);
  throw InputError(
      method.location,
      fmt::format("degree {} with {} = {} has about {:.2g} unknowns and needs {:.3g} GB of memory, "
                  "but {:.3g} GB are available. {}",
                  stage.degree, key, asked, plan.unknowns(cells, stage.degree),
                  plan.bytes(cells, stage.degree) / 1e9, available_memory() / 1e9,
                  most < least ? "Use a coarser mesh or a lower degree."
                               : fmt::format("The largest that fits is {} = {}.", key, most)));
}

Element shape_for(const PosedProblem& problem, const Fem& method) {
  if (const Mesh* mesh = std::get_if<Mesh>(&problem.domain))
    return shape_of(*mesh, problem.location);
  return {dimension(problem.domain), method.shape == CellShape::triangle};
}

Plan plan_on(const PosedProblem& problem, const Fem& method, const Element& shape) {
  Plan plan{shape};
  if (const Mesh* mesh = std::get_if<Mesh>(&problem.domain)) {
    plan.coarse_cells = static_cast<double>(mesh->cells.size());
    plan.uniform_data = plan.shape.simplex && plan.shape.degree == 1;
  } else {
    const Cells cells = coarse_mesh(problem, method, method.cells.empty() ? 0 : 1).cells;
    plan.stretched = !plan.shape.simplex && edge_lengths(cells).stretch > most_stretch;
    plan.coarse_cells = cells.size();
    plan.uniform_data = cells.affine;
  }
  if (!problem.conductivity.constant() || !problem.reaction.constant()) plan.uniform_data = false;
  plan.plain_data = interfaces(problem).empty() && !std::isfinite(problem.features.finest());
  plan.general = problem.functional || (problem.eigenproblem && problem.eigenproblem->mass);
  if (problem.eigenproblem) plan.modes = problem.eigenproblem->modes;
  plan.series_plans = series_plans(plan, method);
  return plan;
}

/// Whether the data jump where no mesh line runs, on cells that can be cut into straight simplices.
/// The faces of hexahedra from a file need not be flat.
bool needs_fitting(const PosedProblem& problem, const Element& shape) {
  if (shape.dimension == 1 || shape.degree > 1) return false;
  if (shape.dimension == 3 && std::holds_alternative<Mesh>(problem.domain)) return false;
  return std::ranges::any_of(interfaces(problem), [&](const Formula& level) {
    return !std::holds_alternative<Box>(problem.domain) || variables(level).size() > 1;
  });
}

}  // namespace

double Plan::cells(const Stage& stage) const {
  const int d = shape.dimension;
  const double in_cube = shape.simplex ? std::tgamma(d + 1) : 1;
  const double coarse = stage.per_side > 0 ? std::pow(stage.per_side, d) * in_cube : coarse_cells;
  return coarse * std::pow(2.0, 1.0 * d * stage.halvings);
}

double Plan::unknowns(double cells, int degree) const {
  const int d = shape.dimension;
  const double cubes = cells / (shape.simplex ? std::tgamma(d + 1) : 1);
  return std::pow(degree * std::pow(cubes, 1.0 / d) + 1, d);
}

double Plan::bytes(double cells, int degree) const {
  // A mode has three vectors in the iteration, its start, its result and a copy in the row, and a
  // few guards go with the modes.
  constexpr double libraries = 2e8, per_mode = 64;
  const double per_unknown = 130 + (modes > 0 ? per_mode * (modes + 2) : 0);
  const int d = shape.dimension;
  // The mesh and the sparse matrices of degree 1, then the operator's data at its points.
  const double per_cell = shape.simplex ? 400 : std::array{500, 700, 1500}[d - 1];
  if (general && (degree == 1 || !plain_data)) {
    // An entry of a cell's matrix is there once as it is, and in up to five sparse matrices: the
    // tangent, its positive stand-in, the Laplacian and two that condense the hanging nodes.
    constexpr double per_entry = 50;
    const double entries = std::pow(shape.of_degree(degree).size(), 2);
    return libraries + 2 * per_unknown * unknowns(cells, degree) +
           cells * (per_cell + per_entry * entries);
  }
  const double points = std::pow(degree + 1, d) + std::pow(2, d);
  if (general) {
    // The tangent, its positive stand-in and the Laplacian, each with its own multigrid.
    const double at_point = 10 * (d * (d + 1) / 2.0 + d + 1);
    return libraries + 2 * per_unknown * unknowns(cells, degree) +
           3 * cells * (per_cell + at_point * points);
  }
  const double at_points = uniform_data ? 0 : 10 * (d * (d + 1) / 2 + 2);
  const double between_nodes = stretched && degree > 1 ? 0.7 * per_cell : 0;
  return libraries + (per_unknown + between_nodes) * unknowns(cells, degree) +
         cells * (per_cell + at_points * points);
}

bool Plan::fits(double cells, int degree) const {
  return bytes(cells / ranks, degree) <= available_memory() && unknowns(cells, degree) < 2e9;
}

Plan make_plan(const PosedProblem& problem, const Fem& method) {
  check_meshes(problem, method);
  const Element shape = shape_for(problem, method);
  check_elements(problem, method, shape);
  Plan plan = plan_on(problem, method, shape);
  const bool shared =
      !plan.shape.simplex && plan.shape.dimension > 1 && periodic_axes(problem).empty();
  if (shared) plan.ranks = process_rank().count;
  for (const SeriesPlan& series_plan : plan.series_plans) {
    const auto cost = [&](const Stage& stage) {
      return plan.bytes(plan.cells(stage), stage.degree);
    };
    check_size(plan, method, std::ranges::max(series_plan.stages, {}, cost));
  }
  return plan;
}

ReferencePlan plan_reference(const PosedProblem& problem, const Goal& goal) {
  Fem method{.adapt = 0, .location = problem.location};
  Element shape = shape_for(problem, method);
  if (needs_fitting(problem, shape)) {
    method.shape = CellShape::triangle;
    shape.simplex = true;
  }
  // The highest degrees whose estimate, by one degree more, is still quick.
  // Modes are waves, and are wanted to more digits, so a higher one pays.
  const int of_cubes = problem.eigenproblem ? 4 : std::array{4, 3, 2}[shape.dimension - 1];
  // deal.II, which integrates outputs and general functionals, has no cubic simplices.
  const bool own_kernels = problem.eigenproblem && !problem.eigenproblem->mass &&
                           !problem.functional && problem.outputs.empty();
  const int of_simplices = own_kernels ? 3 : most_simplex_degree;
  method.degree = {shape.simplex ? of_simplices : of_cubes};
  Plan plan = plan_on(problem, method, shape);
  plan.goal = goal;
  plan.goal->most_unknowns /= plan.cost_of_unknown();
  if (plan.modes > 0) plan.goal->ample_unknowns /= plan.cost_of_unknown();
  return {method, plan};
}

}  // namespace ritzkit::dirichlet::fem
