#include <ritzkit/common/machine.hpp>
#include <ritzkit/deterministic/fem/mesh/imported.hpp>
#include <ritzkit/deterministic/fem/module.hpp>
#include <ritzkit/deterministic/fem/module/contacts.hpp>
#include <ritzkit/deterministic/fem/module/gmsh.hpp>
#include <ritzkit/deterministic/fem/module/ladders.hpp>
#include <ritzkit/deterministic/fem/module/space/team.hpp>
#include <ritzkit/deterministic/fem/module/tables/tables.hpp>

namespace ritzkit::dirichlet::fem {
namespace {

std::vector<Fit> climb_all(const Job& job) {
  std::vector<Fit> all;
  for (const SeriesPlan& series_plan : job.plan.series_plans) {
    all.push_back(job.method.adapt ? climb_adaptively(job, series_plan)
                                   : climb_stages(job, series_plan));
  }
  return all;
}

std::vector<Fit> fit_all(const PosedProblem& problem, const Fem& method, const Plan& plan,
                         const Monitor& monitor) {
  if (const auto* mesh = std::get_if<Mesh>(&problem.domain)) {  // A program may have made it.
    const auto any_face = [](const Face&) { return true; };
    require_shared_nodes(bare_cells(*mesh, problem.location), any_face, problem.location);
  }
  if (plan.ranks == 1) {
    if (process_rank().index > 0) return {};
    return climb_all({problem, method, plan, monitor});
  }
  const Ranks ranks{process_rank().index, process_rank().count};
  try {
    return climb_all({problem, method, plan, monitor, ranks});
  } catch (const InputError& error) {
    ranks.abort(error.what(), 2);
  } catch (const std::exception& error) {
    ranks.abort(error.what(), 1);
  }
}

}  // namespace

extern "C" [[gnu::visibility("default")]] const Module ritzkit_fem_module{
    fit_all, read_gmsh, form_team, tabulate_elements};

}  // namespace ritzkit::dirichlet::fem
