#include <ritzkit/deterministic/fem/module/lead_in.hpp>
#include <ritzkit/deterministic/problem/data.hpp>

namespace ritzkit::dirichlet::fem {
namespace {

/// Below this a solve takes less time than the module does to load. Newton's steps cost more.
constexpr double many_unknowns = 60'000, many_nonlinear_unknowns = 20'000;

/// A start saves half of the iterations or more, which pays for an eighth of the unknowns.
constexpr double most_share = 0.13;

/// Whether the stage has enough unknowns to show the modes, if there are any.
bool shows_modes(const Plan& plan, const Stage& stage) {
  constexpr double least_per_mode = 30;
  return plan.modes == 0 || plan.unknowns(stage) >= least_per_mode * (plan.modes + 2);
}

/// Three times as high, as far as deal.II sets the element up quickly and a simplex has a short
/// rule.
int leading_degree(const Element& shape, int degree) {
  const int of_cubes = shape.dimension == 3 ? 4 : 8;
  return std::max(degree, std::min(3 * degree, shape.simplex ? 3 : of_cubes));
}

/// A stage with some of the halvings left out, of the highest degree up to `top` that is cheap.
std::optional<Stage> with_fewer_halvings(const Job& job, const Stage& stage, int top) {
  for (int degree = top; degree >= stage.degree; --degree) {
    for (int fewer = 1; fewer <= stage.halvings; ++fewer) {
      const double per_axis = std::ldexp(1.0 * degree / stage.degree, -fewer);
      if (std::pow(per_axis, job.plan.shape.dimension) > most_share) continue;
      const Stage found{degree, stage.per_side, stage.halvings - fewer};
      if (!shows_modes(job.plan, found)) break;
      return has_plain_data(job, found) ? std::optional(found) : std::nullopt;
    }
  }
  return std::nullopt;
}

/// A stage of the same degree, whose mesh need not be nested in the other.
std::optional<Stage> with_larger_cells(const Plan& plan, const Stage& stage) {
  std::optional<Stage> found = coarser(stage);
  while (found && plan.unknowns(*found) > most_share * plan.unknowns(stage))
    found = coarser(*found);
  return found && shows_modes(plan, *found) ? found : std::nullopt;
}

std::optional<Stage> stage_before(const Job& job, const Stage& stage, int top_degree) {
  const Plan& plan = job.plan;
  const bool linear = !job.problem.eigenproblem && !job.problem.functional;
  const bool large = plan.unknowns(stage) >= (linear ? many_unknowns : many_nonlinear_unknowns);
  if (!large && !job.problem.eigenproblem) return std::nullopt;

  // Between meshes that are shared out or not nested, a transfer has to search for each node. That
  // costs as much as a linear solve would gain.
  std::optional<Stage> found;
  if (large && job.ranks.count == 1) found = with_fewer_halvings(job, stage, top_degree);
  if (!found && !linear) found = with_larger_cells(plan, stage);
  return found;
}

}  // namespace

std::optional<Stage> coarser(Stage stage) {
  if (stage.halvings == 0 && stage.per_side < 2) return std::nullopt;
  if (stage.halvings > 0) {
    --stage.halvings;
  } else {
    stage.per_side /= 2;
  }
  return stage;
}

bool has_plain_data(const Job& job, const Stage& stage) {
  const double cells_across = std::pow(job.plan.cells(stage), 1.0 / job.plan.shape.dimension);
  const double h = diameter(job.problem.domain) / cells_across;
  return interfaces(job.problem).empty() &&
         h <= Features::reach(stage.degree + 1) * job.problem.features.finest();
}

std::vector<Stage> lead_in(const Job& job, Stage stage) {
  // Who asks for descent or for fixed steps wants to watch them from the usual start.
  const SolverOptions& options = job.method.solver;
  const bool watched = options.solver != Solver::newton || options.step;
  if (watched && !job.problem.eigenproblem) return {};

  const int top_degree = leading_degree(job.plan.shape, stage.degree);
  std::vector<Stage> stages;
  while (const std::optional<Stage> before = stage_before(job, stage, top_degree)) {
    stage = *before;
    stages.insert(stages.begin(), stage);
  }
  return stages;
}

}  // namespace ritzkit::dirichlet::fem
