#include <ritzkit/deterministic/fem/module/integrals/data.hpp>
#include <ritzkit/deterministic/fem/module/results/measure.hpp>

namespace ritzkit::dirichlet::fem {
namespace {

/// The columns of a table with a row for each cell.
enum Share { of_functional, of_gap, of_l2_error, shares };

/// The formulas of ∫ k|∇φ|² + cφ² − 2fφ, and of the errors against u.
struct Integrand {
  Formula k, c, f;
  std::optional<Formula> u;
};

template <int dim>
std::array<Lanes, shares> integrate(const Samples& samples, const Buffer& jet, int points,
                                    bool errors) {
  Lanes functional = 0, gap = 0, l2 = 0;
  for (int q = 0; q < points; ++q) {
    const Lanes k = samples.datum(0, q), c = samples.datum(1, q), f = samples.datum(2, q);
    const Lanes value = jet[q], dx = samples.dx(q), *inverse = samples.inverse(q);
    Lanes slope = 0, slope_error = 0;  // Both squared.
    for (int i = 0; i < dim; ++i) {
      Lanes derivative = 0;
      for (int a = 0; a < dim; ++a) derivative += inverse[a * dim + i] * jet[(a + 1) * points + q];
      slope += derivative * derivative;
      if (errors) derivative -= samples.datum(4 + i, q);
      slope_error += derivative * derivative;
    }
    functional += (k * slope + (c * value - 2 * f) * value) * dx;
    if (!errors) continue;
    const Lanes error = value - samples.datum(3, q);
    gap += (k * slope_error + c * error * error) * dx;
    l2 += error * error * dx;
  }
  return {functional, gap, l2};
}

void add_shares(const Space& space, const Vector& values, const Region& region,
                const Integrand& integrand, Points& table) {
  const int dimension = space.element.dimension;
  std::vector<Datum> data{{integrand.k}, {integrand.c}, {integrand.f}};
  if (integrand.u) {
    data.push_back({*integrand.u});
    for (int i = 0; i < dimension; ++i) {
      data.push_back({integrand.k.is(0) ? 0 : derivative(*integrand.u, point_names(dimension)[i])});
    }
  }
  const Integral integral(space, region, std::move(data));
  const Basis& basis = integral.basis;
  const auto sum = dimension == 1 ? integrate<1> : dimension == 2 ? integrate<2> : integrate<3>;
  integral.batches.for_runs([&](int first, int last) {
    Samples samples(integral);
    Buffer nodal(basis.nodes()), jet = basis.make_jet(), scratch = basis.make_scratch();
    for (int b = first; b < last; ++b) {
      const Batch batch = integral.batches[b];
      samples.move_to(batch);
      gather(batch, space.nodes.indices, basis.nodes(), values.data(), nodal.data());
      basis.evaluate(nodal.data(), jet.data(), scratch.data(), {});
      const auto sums = sum(samples, jet, basis.points(), integrand.u.has_value());
      for (int share = 0; share < shares; ++share)
        add_to_cells(batch, sums[share], &table(0, share));
    }
  });
}

/// A few cells that hold much of the error have a singular point, and Gauss's rule sees too little
/// of it. Their errors are integrated again.
void follow_singularities(const MeshedProblem& meshed, const Space& space, const Vector& values,
                          const Region& smooth, int n, const Integrand& integrand, Points& table) {
  const double gap = space.ranks.sum(table.col(of_gap).sum());
  const double much = gap * std::max(0.02, 2.5 / space.ranks.sum(space.cells->size()));
  std::vector<int> singular;
  std::ranges::copy_if(smooth.cells, std::back_inserter(singular),
                       [&](int c) { return table(c, of_gap) > much; });
  if (singular.empty()) return;
  for (const int cell : singular) table.row(cell).setZero();
  add_shares(space, values, meshed.regions.graded(n, singular), integrand, table);
}

}  // namespace

Measures measure(const MeshedProblem& meshed, const Space& space, const Vector& values) {
  const PosedProblem& problem = meshed.problem;
  const int degree = space.element.degree, solved_with = meshed.regions.points_for(degree);
  const int n = solved_with + (solved_with > degree + 1 ? 2 : 1);
  const Index cells = space.cells->size();
  const auto total = [&](const Points& table, Share share) {
    return space.ranks.sum(table.col(share).sum());
  };

  Points inside = Points::Zero(cells, shares);
  const Integrand integrand{problem.conductivity, problem.reaction, problem.source, problem.exact};
  const std::vector<Region> regions = meshed.regions.following_jumps(n);
  for (const Region& region : regions) add_shares(space, values, region, integrand, inside);
  if (problem.exact)
    follow_singularities(meshed, space, values, regions[0], degree + 2, integrand, inside);
  Measures measures{.l2_error = std::sqrt(total(inside, of_l2_error))};

  // With c = 1 and u = g, the gap is ∫ (φ − g)².
  Points essential = Points::Zero(cells, shares);
  for (const Region& region : meshed.regions.boundary(n)) {
    const auto& [value, natural, transfer] = problem.conditions[region.part];
    if (!natural) {
      add_shares(space, values, region, {0, 1, 0, value}, essential);
    } else if (!value.is(0) || !transfer.is(0)) {
      add_shares(space, values, region, {0, transfer, value, problem.exact}, inside);
    }
  }
  const double largest = space.ranks.max(values.size() > 0 ? values.cwiseAbs().maxCoeff() : 0);
  const double size = std::pow(meshed.edges.longest, space.element.dimension - 1) *
                      space.ranks.sum(static_cast<double>(space.cells->boundary.size()));
  measures.meets_boundary = total(essential, of_gap) <= 1e-26 * largest * largest * size;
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
