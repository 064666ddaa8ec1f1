#include <ritzkit/deterministic/bending/admissible.hpp>
#include <ritzkit/deterministic/bending/deflection.hpp>
#include <ritzkit/deterministic/bending/mesh.hpp>
#include <ritzkit/deterministic/bending/reference.hpp>
#include <ritzkit/deterministic/bending/residual.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ritzkit::dirichlet::bending {
namespace {

/// The last solution, or each of its modes.
std::vector<std::shared_ptr<const Potential>> last_shapes(const Rows& rows) {
  const auto w = std::static_pointer_cast<const Potential>(rows.fit().series.rows.back().trial);
  if (!rows.problem().eigenproblem) return {w};
  std::vector<std::shared_ptr<const Potential>> modes;
  for (int i = 0; i < w->eigenvalues().size(); ++i) modes.push_back(w->mode(i));
  return modes;
}

/// What may be left after two falls: twice the rest of their geometric series, and no less than a
/// share of the last, since the ratio of the falls may grow.
double left_after(double first_fall, double second_fall, double size) {
  constexpr double slowest = 0.9;  // A ratio. Falls that shrink less have no rate yet,
  constexpr double slight = 1e-7;  // unless they are below this share, where symmetry may decide.
  constexpr double least_share = 0.1;
  const double ratio = first_fall > 0 ? second_fall / first_fall : HUGE_VAL;
  if (ratio > slowest && second_fall > slight * size) return HUGE_VAL;
  const double used = std::min(ratio, slowest);
  return second_fall * std::max(least_share, 2 * used / (1 - used));
}

/// How far each level of the last row may be above its limit, by the falls alone.
Array doubts_by_falls(const Rows& rows) {
  constexpr double round_offs = 10;  // As for a gap that is marked as round-off.
  const Index last = rows.count() - 1;
  const Array now = rows.levels(last), before = rows.levels(last - 1),
              earlier = rows.levels(last - 2);
  Array doubts = Array::Constant(now.size(), HUGE_VAL);
  if (before.size() == 0) return doubts;
  const Audit &audit = rows.fit().audits[last], &audit_before = rows.fit().audits[last - 1];
  const double round_off = round_offs * audit.scale.round_off();
  const Array sizes = rows.sizes();
  for (Index i = 0; i < now.size(); ++i) {
    const double fall = std::abs(before[i] - now[i]);
    if (fall <= round_off) {
      doubts[i] = 0;
    } else if (fall <= audit.doubt + audit_before.doubt) {
      doubts[i] = fall;
    } else if (earlier.size() > 0) {
      doubts[i] = left_after(earlier[i] - before[i], fall, sizes[i]);
    }
  }
  return doubts + audit.doubt;
}

/// Makes the last row the fit's F* if it is the sharpest so far, and says whether it will do.
bool settles(Rows& rows, const Array& residuals, const Accuracy& accuracy, bool costly) {
  Fit& fit = rows.fit();
  const Row& row = fit.series.rows.back();
  const Scale& scale = fit.audits.back().scale;
  const Array doubts = doubts_by_falls(rows).max(residuals), sizes = rows.sizes();
  const bool contradicted =
      fit.minimum && *row.functional < fit.minimum->value - fit.minimum->doubt;
  if (!fit.minimum || contradicted || doubts.sum() <= fit.minimum->doubt) {
    fit.minimum = {
        .value = *row.functional, .doubt = doubts.sum(), .scale = scale, .solution = row.trial};
    if (rows.problem().eigenproblem) {
      fit.minimum->eigenvalues = rows.levels(rows.count() - 1);
      fit.minimum->eigenvalue_doubts = doubts;
    }
  }
  const double share =
      std::max(accuracy.share(*row.functional, sizes.sum()), costly ? accuracy.least_share : 0);
  return (doubts <= share * sizes + scale.round_off()).all();
}

/// Cuts the cells that are `marked`. Next to a break the solution may be singular, and cells that
/// shrink geometrically towards it gain most.
std::vector<double> with_cuts(const std::vector<double>& nodes, const std::vector<bool>& marked,
                              const std::vector<double>& singular) {
  constexpr double grading = 0.25;
  std::vector<double> cuts;
  for (std::size_t c = 0; c < marked.size(); ++c) {
    if (!marked[c]) continue;
    const bool left = std::ranges::binary_search(singular, nodes[c]);
    const bool right = std::ranges::binary_search(singular, nodes[c + 1]);
    if (left) cuts.push_back(std::lerp(nodes[c], nodes[c + 1], grading));
    if (right) cuts.push_back(std::lerp(nodes[c + 1], nodes[c], grading));
    if (!left && !right) cuts.push_back(std::midpoint(nodes[c], nodes[c + 1]));
  }
  return with_nodes(nodes, cuts, least_cell * (nodes.back() - nodes.front()));
}

/// Along each axis, cuts the strips of cells whose residual is near the largest.
Grid refined(const PosedProblem& problem, Grid grid, const Array& residuals) {
  constexpr double near_largest = 0.1;
  const Index along_x = std::ssize(grid[0]) - 1;
  const auto cells = Points::Map(residuals.data(), along_x, residuals.size() / along_x);
  for (int axis = 0; axis < std::ssize(grid); ++axis) {
    const Array strips = axis == 0 ? Array(cells.rowwise().sum()) : Array(cells.colwise().sum());
    const double least = near_largest * strips.maxCoeff();
    std::vector<bool> marked;
    for (const double each : strips) marked.push_back(each >= least);
    grid[axis] = with_cuts(grid[axis], marked, break_nodes(problem, axis));
  }
  return grid;
}

}  // namespace

Grid first_grid(const PosedProblem& problem) {
  const int d = dimension(problem.domain),
            modes = problem.eigenproblem ? problem.eigenproblem->modes : 1;
  Grid grid = coarse_grid(problem);
  double cells = 1;
  for (const std::vector<double>& nodes : grid) cells *= static_cast<double>(nodes.size() - 1);
  // About two half waves of the highest mode along each side of a cell.
  grid = subdivided(grid, static_cast<int>(std::ceil(std::pow(modes / cells, 1.0 / d) / 2)));
  for (int axis = 0; axis < d; ++axis) {
    const double narrowest = least_cell * (grid[axis].back() - grid[axis].front());
    grid[axis] = with_nodes(grid[axis], problem.features.layers_across(axis), narrowest);
  }
  return grid;
}

void climb_adaptive_elements(Rows& rows, Grid grid, const Accuracy& accuracy) {
  constexpr int most_steps = 24;
  constexpr Index ample_unknowns = 1400, most_unknowns = 14'000;
  const PosedProblem& problem = rows.problem();
  const bool beam = grid.size() == 1, hidden = has_hidden_jump(problem, true);
  const int first_degree = beam ? 7 : 5, last_degree = beam ? 13 : 8, increment = beam ? 2 : 1;
  for (int step = 0, degree = first_degree; step < most_steps; ++step) {
    if (!rows.add([&] { return hermite_basis(problem, grid, degree); }, step + 1)) return;
    const Array sizes = rows.sizes();
    if (sizes.size() == 0) return;
    const Row& row = rows.fit().series.rows.back();
    if (!row.converged) return;
    const auto shapes = last_shapes(rows);
    Array totals(sizes.size()), shares;
    for (Index i = 0; i < totals.size(); ++i) {
      const Array cells = cell_residuals(problem, *shapes[i], rows.lagrangians()[i], grid, degree);
      const Array relative = sizes[i] > 0 ? Array(cells / sizes[i]) : cells;
      totals[i] = hidden ? HUGE_VAL : cells.sum();
      shares = i == 0 ? relative : Array(shares.max(relative));
    }
    const bool costly = row.unknowns > std::max(ample_unknowns, accuracy.checked_unknowns);
    if (settles(rows, totals, accuracy, costly) || row.unknowns > most_unknowns) return;
    if (hidden && costly) return;
    Grid finer = refined(problem, grid, shares);
    if (finer == grid && degree == last_degree) return;
    grid = std::move(finer);
    degree = std::min(degree + increment, last_degree);
  }
}

void climb_weighted_bases(Rows& rows, const Accuracy& accuracy) {
  // Points times functions squared, for which a solve takes some tenths of a second, and seconds.
  constexpr double ample_work = 3e8, most_work = 1.5e10;
  const PosedProblem& problem = rows.problem();
  const bool hidden = has_hidden_jump(problem, false);
  const Formula lift = default_lift(problem);
  // Each is half as high again as the last, so that falls like a power have a constant ratio.
  for (const int degree : {0, 2, 4, 8, 14, 22, 34}) {
    const SharedBasis basis = weighted_basis(problem, lift, Family::legendre, degree, true);
    const double work = static_cast<double>(basis->rule(problem, 0).rule.inside.size()) *
                        std::pow(basis->size(), 2);
    if (work > most_work && rows.count() > 0) return;
    if (!rows.add([&] { return basis; }, degree)) return;
    if (!rows.fit().series.succeeded()) return;
    Array totals = Array::Constant(rows.sizes().size(), HUGE_VAL);
    if (totals.size() == 0 || degree == 0) continue;

    const auto shapes = last_shapes(rows);
    for (Index i = 0; i < totals.size() && !hidden; ++i)
      totals[i] = plate_residual(problem, *shapes[i], rows.lagrangians()[i], degree);
    const bool costly = work > ample_work && basis->size() > accuracy.checked_unknowns;
    if (settles(rows, totals, accuracy, costly) || (hidden && work > ample_work)) return;
  }
}

}  // namespace ritzkit::dirichlet::bending
