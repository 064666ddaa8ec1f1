#include <ritzkit/common/machine.hpp>
#include <ritzkit/deterministic/fem/module/integrals/data.hpp>
#include <ritzkit/deterministic/fem/module/integrals/integral.hpp>

#include <fmt/format.h>

namespace ritzkit::dirichlet::fem {
namespace {

/// A limit of g is taken this far into a face, as a share of it. If it differs from the value by
/// more than the second share, which a smooth g would not, g jumps there.
constexpr double limit_distance = 1e-10, least_jump = 1e-6;

/// A weight in a hanging node's constraint that is below this is zero but for round-off.
constexpr double least_weight = 1e-10;

/// The value of g at the nodes on one side of some cells. Where g jumps, or is undefined at the
/// node itself, it is the limit from within the face, so that a node gets the mean of both sides.
Array boundary_values(const PosedProblem& problem, const NodalSpace& space, const Region& region) {
  const Cells& cells = *space.cells;
  const std::vector<int> nodes = space.element.nodes_on(region.rule.side);
  const Points all = space.element.nodes();
  Points reference(nodes.size(), cells.dimension());
  for (Index i = 0; i < reference.rows(); ++i) reference.row(i) = all.row(nodes[i]);

  const Formula& g = problem.conditions[region.part].value;
  const Program program({g}, coordinates(problem.domain));
  const auto place = [&](const Points& at) {
    return cells.warped(cells.straight(region.cells, at));
  };
  const Points points = place(reference);
  Array values = program(points);
  if (values.allFinite() && !problem.infinite_energy) return values;

  const Points centre =
      cells.dimension() == 1 ? Points::Constant(1, 1, 0.5) : Points(reference.colwise().mean());
  const Array limits =
      program(place((reference * (1 - limit_distance)).rowwise() + limit_distance * centre.row(0)));
  for (Index i = 0; i < values.size(); ++i) {
    const bool jumps = problem.infinite_energy &&
                       std::abs(limits(i) - values(i)) > least_jump * std::abs(values(i));
    if (jumps || std::isnan(values(i))) values(i) = limits(i);
    if (std::isfinite(values(i))) continue;
    throw InputError(g.location(),
                     fmt::format("the boundary value is {:g} at {}. It must be a finite number. "
                                 "Check the formula \"{}\".",
                                 values(i), point_text(points, i), g.text()));
  }
  return values;
}

/// The essential faces, by part and side.
std::vector<Region> essential(const PosedProblem& problem, const Cells& cells) {
  std::vector<Region> regions = faces_by_part(cells);
  std::erase_if(regions,
                [&](const Region& faces) { return problem.conditions[faces.part].natural; });
  return regions;
}

/// Calls `visit(node)` for the nodes on the region's side of each of its cells in turn.
void for_face_nodes(const NodalSpace& space, const Region& region, const auto& visit) {
  const std::vector<int> nodes = space.element.nodes_on(region.rule.side);
  const std::size_t count = space.element.size();
  for (const int cell : region.cells) {
    for (const int i : nodes) visit(space.nodes.indices[count * cell + i]);
  }
}

/// A master may lie on the rim of an essential part and in none of its faces. It then takes the
/// value of the hanging node that is nearest, which is the one that it weighs most in. One that
/// stands for the same point, as a periodic twin does, counts in full.
void spread_to_masters(const NodalSpace& space, Vector& weights, Vector& sums) {
  constexpr double nil = 1e-30;  // Beside the weight of a master that has a value of its own.
  constexpr int sharpness = 24;  // So high a power leaves the largest weight alone.
  for (const Constraint& constraint : space.constraints) {
    const bool same_point = std::abs(constraint.weight - 1) < least_weight;
    const double share = same_point ? 1 : nil * std::pow(constraint.weight, sharpness);
    if (std::abs(constraint.weight) < least_weight || weights(constraint.hanging) < 1) continue;
    weights(constraint.master) += share * weights(constraint.hanging);
    sums(constraint.master) += share * sums(constraint.hanging);
  }
}

/// Calls `add(batch, integrals)` with ∫ density · Φᵢ in the cells of each batch, on all threads.
void for_cell_loads(const NodalSpace& space, const Region& region, const Datum& density,
                    const std::function<void(Batch, const Buffer&)>& add) {
  const RegionIntegral integral(space, region, {density});
  const ShapeTable& basis = integral.basis;
  integral.batches.for_runs([&](int first, int last) {
    Samples samples(integral);
    Buffer nodal(basis.nodes()), jet = basis.make_jet(), scratch = basis.make_scratch();
    for (int b = first; b < last; ++b) {
      samples.move_to(integral.batches[b]);
      for (int q = 0; q < basis.points(); ++q) jet[q] = samples.datum(0, q) * samples.dx(q);
      basis.integrate(jet.data(), nodal.data(), scratch.data(), {.derivatives = false});
      add(integral.batches[b], nodal);
    }
  });
}

/// Each cell at a narrow feature is a region of its own, with very many points. So the regions of a
/// single batch are shared out among the threads whole, and added up in their order.
void add_integrals(const NodalSpace& space, const std::vector<Region>& regions,
                   const Datum& density, Vector& load) {
  if (density.formula.is(0)) return;
  const auto add = [&](Batch batch, const Buffer& nodal) {
    scatter_add(batch, space.nodes.indices, static_cast<int>(nodal.size()), 1, nodal.data(),
                load.data());
  };
  std::vector<const Region*> small;
  for (const Region& region : regions) {
    if (region.cells.size() > lanes) {
      for_cell_loads(space, region, density, add);
    } else if (!region.cells.empty()) {
      small.push_back(&region);
    }
  }
  std::vector<Buffer> found(small.size());
  for_chunks(std::ssize(small), 1, [&](Index r, Index) {
    for_cell_loads(space, *small[r], density,
                   [&](Batch, const Buffer& nodal) { found[r] = nodal; });
  });
  for (std::size_t r = 0; r < small.size(); ++r) add(small[r]->cells, found[r]);
}

}  // namespace

std::shared_ptr<const NodalSpace> trial_space(const PosedProblem& problem, const Grid& grid,
                                              int degree) {
  auto space = std::make_shared<NodalSpace>(grid.space(degree));
  Vector faces = zero_vector(space->size());
  for (const Region& region : essential(problem, *space->cells)) {
    for_face_nodes(*space, region, [&](int node) { faces(node) = 1; });
  }
  for (const Constraint& constraint : space->constraints) {  // See `spread_to_masters`.
    if (std::abs(constraint.weight) >= least_weight)
      faces(constraint.master) += faces(constraint.hanging);
  }
  space->sum_over_ranks(faces);
  for (const Constraint& constraint : space->constraints) faces(constraint.hanging) = 0;
  for (int node = 0; node < space->size(); ++node) {
    if (faces(node) > 0) space->fixed.push_back(node);
  }
  return space;
}

void interpolate_boundary(const PosedProblem& problem, const NodalSpace& space, Vector& values) {
  Vector weights = zero_vector(space.size()), sums = zero_vector(space.size());
  for (const Region& region : essential(problem, *space.cells)) {
    const Array g = boundary_values(problem, space, region);
    Index next = 0;
    for_face_nodes(space, region, [&](int node) {
      weights(node) += 1;
      sums(node) += g(next++);
    });
  }
  spread_to_masters(space, weights, sums);
  space.sum_over_ranks(weights);
  space.sum_over_ranks(sums);
  for (const int node : space.fixed) values(node) = sums(node) / weights(node);
  space.distribute(values);
}

Vector load(const PosedProblem& problem, const Regions& regions, const NodalSpace& space) {
  const int n = regions.points_for(space.element.degree);
  Vector integrals = zero_vector(space.size());
  add_integrals(space, regions.following_data(n), {problem.source, "source"}, integrals);
  for (const Region& region : regions.boundary(n)) {
    const Condition& condition = problem.conditions[region.part];
    if (condition.natural) add_integrals(space, {region}, {condition.value, "flux"}, integrals);
  }
  add_point_loads(problem, space, integrals);
  return integrals;
}

void add_point_loads(const PosedProblem& problem, const NodalSpace& space, Vector& load) {
  const Cells& cells = *space.cells;
  const auto end = [&](int cell, int which) { return cells.vertices(cells[cell][which], 0); };
  const std::vector<int> all = problem.loads.empty() ? std::vector<int>() : cells.all();
  for (const PointLoad& point : problem.loads) {
    const int cell = *std::partition_point(all.begin(), all.end() - 1,
                                           [&](int c) { return end(c, 1) < point.at; });
    const double at = (point.at - end(cell, 0)) / (end(cell, 1) - end(cell, 0));
    const Points shapes = space.element.tabulate(Points::Constant(1, 1, at))[0];
    for (Index i = 0; i < shapes.size(); ++i) {
      load(space.nodes.indices[shapes.size() * cell + i]) += point.value * shapes(i);
    }
  }
}

}  // namespace ritzkit::dirichlet::fem
