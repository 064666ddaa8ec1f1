#include <ritzkit/common/machine.hpp>
#include <ritzkit/deterministic/fem/module/integrals/data.hpp>
#include <ritzkit/deterministic/fem/module/results/measure.hpp>

namespace ritzkit::dirichlet::fem {
namespace {

/// The columns of a table with a row for each cell.
enum Share { of_functional, of_gap, of_l2_error, of_energy, of_magnitude, shares };
enum BoundaryShare { of_squares, of_work, of_mismatch };
using Sums = std::array<Lanes, shares>;

/// The formulas of ∫ k|∇φ|² + cφ² − 2fφ, and of the errors against u.
struct Coefficients {
  Formula k, c, f;
  std::optional<Formula> u;
};

template <int dim>
Sums integrate(const Samples& samples, const Buffer& jet, int points, bool errors) {
  Lanes functional = 0, gap = 0, l2 = 0, energy = 0, magnitude = 0;
  for (int q = 0; q < points; ++q) {
    const Lanes k = samples.datum(0, q), c = samples.datum(1, q), f = samples.datum(2, q);
    const Lanes value = jet[q], dx = samples.dx(q);
    Lanes slope = 0, slope_error = 0;  // Both squared.
    for (int i = 0; i < dim; ++i) {
      Lanes derivative = slope_at(samples, jet, points, dim, q, i);
      slope += derivative * derivative;
      if (errors) derivative -= samples.datum(4 + i, q);
      slope_error += derivative * derivative;
    }
    functional += (k * slope + (c * value - 2 * f) * value) * dx;
    energy += k * slope * dx;
    magnitude += (abs(c * value) + 2 * abs(f)) * abs(value) * dx;
    if (!errors) continue;
    const Lanes error = value - samples.datum(3, q);
    gap += (k * slope_error + c * error * error) * dx;
    l2 += error * error * dx;
  }
  return {functional, gap, l2, energy, energy + magnitude};
}

/// Adds `sum(samples, jet of φ, points)` to the row of each cell.
void add_sums(const NodalSpace& space, const Vector& values, const RegionIntegral& integral,
              const auto& sum, Points& table) {
  const ShapeTable& basis = integral.basis;
  integral.batches.for_runs([&](int first, int last) {
    Samples samples(integral);
    Buffer nodal(basis.nodes()), jet = basis.make_jet(), scratch = basis.make_scratch();
    for (int b = first; b < last; ++b) {
      const Batch batch = integral.batches[b];
      samples.move_to(batch);
      gather(batch, space.nodes.indices, basis.nodes(), values.data(), nodal.data());
      basis.evaluate(nodal.data(), jet.data(), scratch.data(), {});
      const Sums sums = sum(samples, jet, basis.points());
      for (int share = 0; share < table.cols(); ++share)
        add_to_cells(batch, sums[share], &table(0, share));
    }
  });
}

void add_shares(const NodalSpace& space, const Vector& values, const Region& region,
                const Coefficients& coefficients, Points& table) {
  const int dimension = space.element.dimension;
  std::vector<Datum> data{{coefficients.k}, {coefficients.c}, {coefficients.f}};
  if (coefficients.u) {
    data.push_back({*coefficients.u});
    for (int i = 0; i < dimension; ++i) {
      data.push_back(
          {coefficients.k.is(0) ? 0 : derivative(*coefficients.u, point_names(dimension)[i])});
    }
  }
  const auto in_dimension = std::array{integrate<1>, integrate<2>, integrate<3>}[dimension - 1];
  const auto sum = [&](const Samples& samples, const Buffer& jet, int points) {
    return in_dimension(samples, jet, points, coefficients.u.has_value());
  };
  add_sums(space, values, RegionIntegral(space, region, std::move(data)), sum, table);
}

/// On an essential part: what φ − g amounts to. It is a wave of about p + 1 nodes on each side,
/// which dies away within h/2p of the boundary.
void add_boundary_shares(const PosedProblem& problem, const NodalSpace& space, const Vector& values,
                         const Region& region, Points& table) {
  const int dimension = space.element.dimension;
  std::vector<Datum> data{{problem.conditions[region.part].value}, {problem.conductivity}};
  for (int i = 0; i < dimension; ++i)
    data.push_back({Formula::variable(point_names(dimension)[dimension + i])});
  const auto sum = [&](const Samples& samples, const Buffer& jet, int points) {
    Sums sums;
    sums.fill(0);
    for (int q = 0; q < points; ++q) {
      const Lanes miss = jet[q] - samples.datum(0, q), k = samples.datum(1, q), dx = samples.dx(q);
      Lanes outward_slope = 0, inverse_squares = 0;
      for (int i = 0; i < dimension; ++i)
        outward_slope += slope_at(samples, jet, points, dimension, q, i) * samples.datum(2 + i, q);
      for (int i = 0; i < dimension * dimension; ++i)
        inverse_squares += samples.inverse(q)[i] * samples.inverse(q)[i];
      const Lanes inverse_h = sqrt(inverse_squares / dimension);
      sums[of_squares] += miss * miss * dx;
      sums[of_work] += 2 * k * outward_slope * miss * dx;
      sums[of_mismatch] += 2.0 * space.element.degree * inverse_h * k * miss * miss * dx;
    }
    return sums;
  };
  add_sums(space, values, RegionIntegral(space, region, std::move(data)), sum, table);
}

/// Integrates the errors again in the singular cells.
void follow_singularities(const MeshedProblem& meshed, const NodalSpace& space,
                          const Vector& values, const Region& smooth, int n,
                          const Coefficients& coefficients, Points& table) {
  const std::vector<int> singular = singular_cells(space, smooth.cells, table.col(of_gap));
  if (singular.empty()) return;
  for (const int cell : singular) table.row(cell).setZero();
  add_shares(space, values, meshed.regions.graded(n, singular), coefficients, table);
}

}  // namespace

bool meets_boundary(const MeshedProblem& meshed, const NodalSpace& space, const Vector& values,
                    double squared_miss) {
  constexpr double round_off = 1e-13;  // Of the largest value: some hundreds of roundings.
  const double area = std::pow(meshed.edges.longest, space.element.dimension - 1) *
                      space.ranks.sum(static_cast<double>(space.cells->boundary.size()));
  return squared_miss <= std::pow(round_off * space.largest(values), 2) * area;
}

std::vector<int> singular_cells(const NodalSpace& space, std::vector<int> candidates,
                                const Vector& gaps) {
  // Less than this share cannot spoil the gap, and on few cells, nor can this many times the mean.
  constexpr double least_share = 0.02, least_means = 2.5;
  const double cells = space.ranks.sum(space.cells->size());
  const double much = space.ranks.sum(gaps.sum()) * std::max(least_share, least_means / cells);
  std::erase_if(candidates, [&](int cell) { return !(gaps(cell) > much); });
  return candidates;
}

Measures measure(const MeshedProblem& meshed, const NodalSpace& space, const Vector& values) {
  const PosedProblem& problem = meshed.problem;
  const int degree = space.element.degree, n = meshed.regions.points_to_check(degree);
  const Index cells = space.cells->size();
  const auto total = [&](const Points& table, int share) {
    return space.ranks.sum(table.col(share).sum());
  };

  Points inside = Points::Zero(cells, shares);
  const Coefficients coefficients{problem.conductivity, problem.reaction, problem.source,
                                  problem.exact};
  const std::vector<Region> regions = meshed.regions.following_data(n);
  // Each cell at a narrow feature is a region of its own.
  for_chunks(std::ssize(regions), 1,
             [&](Index r, Index) { add_shares(space, values, regions[r], coefficients, inside); });
  if (problem.exact)
    follow_singularities(meshed, space, values, regions[0], degree + 2, coefficients, inside);
  Measures measures{.l2_error = std::sqrt(total(inside, of_l2_error))};

  Points essential = Points::Zero(cells, of_mismatch + 1);
  for (const Region& region : meshed.regions.boundary(n)) {
    const Condition& condition = problem.conditions[region.part];
    const Formula &value = condition.value, &transfer = condition.transfer;
    if (!condition.natural) {
      add_boundary_shares(problem, space, values, region, essential);
    } else if (!value.is(0) || !transfer.is(0)) {
      add_shares(space, values, region, {0, transfer, value, problem.exact}, inside);
    }
  }
  measures.meets_boundary = meets_boundary(meshed, space, values, total(essential, of_squares));
  if (!measures.meets_boundary) {
    measures.boundary_work = total(essential, of_work);
    measures.mismatch = total(essential, of_mismatch);
  }
  measures.scale = {total(inside, of_energy), total(inside, of_magnitude)};
  measures.magnitudes = inside.col(of_magnitude);
  measures.gap = total(inside, of_gap);
  measures.functional = total(inside, of_functional);
  if (!problem.loads.empty()) {
    Vector loads = zero_vector(space.size());
    add_point_loads(problem, space, loads);
    measures.functional -= 2 * loads.dot(values);
  }
  return measures;
}

}  // namespace ritzkit::dirichlet::fem
