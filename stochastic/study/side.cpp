#include <ritzkit/stochastic/families/diagnostics.hpp>
#include <ritzkit/stochastic/plan.hpp>
#include <ritzkit/stochastic/study/figures.hpp>
#include <ritzkit/stochastic/study/present.hpp>
#include <ritzkit/stochastic/study/side.hpp>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

/// What one swept value leaves to the next, and to the conclusion.
struct Memory {
  std::vector<Start> solution;
  GridTables grids;
};

struct Posed {
  Setup setup;
  Model model;
  std::vector<Task> tasks;
};

/// With one peak no start matters.
bool is_light(const Posed& posed) {
  Index numbers = 0;
  for (const auto& [name, variable] : posed.model.variables) numbers += variable.rows();
  const auto many_draws = [](const Task& task) {
    const auto* mcmc = std::get_if<Mcmc>(&task.method);
    return mcmc && mcmc->draws > 100'000;
  };
  return posed.model.one_peak && numbers <= 1000 && std::ranges::none_of(posed.tasks, many_draws);
}

std::vector<Start> solution_of(const Model& model, const Comparison& comparison) {
  if (!comparison.best) return {};
  const Diagnostics& best =
      diagnostics(comparison.series[comparison.best->series].rows[comparison.best->row]);
  std::vector<Start> solution;
  for (const Estimate& estimate : best.summary)
    solution.push_back({estimate.name, estimate.mean.value_or(NAN)});
  for (Index j = 0; j < best.actions.size(); ++j)
    solution.push_back({model.coordinates[model.dimension + j].name, best.actions(j)});
  return solution;
}

Case case_of(Setup setup, const Request& request, const std::shared_ptr<Memory>& memory) {
  setup.problem.guess.insert(setup.problem.guess.end(), memory->solution.begin(),
                             memory->solution.end());
  Model model = pose(setup.problem);
  std::vector<Task> tasks = plan(model, std::move(setup.methods));
  if (setup.grid && model.coordinates.size() > 1) {
    throw InputError(
        model.location,
        "a grid tabulates the densities of one parameter, with no actions. Remove it.");
  }
  for (Task& task : tasks) {
    if (auto* mcmc = std::get_if<Mcmc>(&task.method))
      mcmc->seed = request.seed.value_or(mcmc->seed);
  }
  const auto posed =
      std::make_shared<const Posed>(Posed{std::move(setup), std::move(model), std::move(tasks)});
  return {
      .solve =
          [=](const Monitor& monitor) {
            return compare({posed, &posed->model}, posed->tasks, monitor, request.seed.value_or(1));
          },
      .present =
          [=](const Comparison& comparison) {
            Section section = present(posed->setup.problem, posed->model, posed->tasks, comparison);
            if (request.figures) add_figures(posed->model, comparison, section);
            return section;
          },
      .remember =
          [=](const Comparison& comparison, const std::string& where) {
            memory->solution = solution_of(posed->model, comparison);
            if (!posed->setup.grid) return;
            memory->grids.add(*posed->setup.grid, posed->model, comparison,
                              where.empty() ? "value" : where);
          },
      .light = is_light(*posed)};
}

}  // namespace

Side side(Problem problem, std::vector<Method> methods) {
  return side([setup = Setup{std::move(problem), std::move(methods)}](double) { return setup; });
}

Side side(std::function<Setup(double)> setup) {
  const auto memory = std::make_shared<Memory>();
  const auto pose_at = [memory, setup = one_at_a_time(std::move(setup))](double at,
                                                                         const Request& request) {
    return case_of(setup(at), request, memory);
  };
  const auto conclude = [memory](Section& section, const std::optional<Sweep>& sweep,
                                 const Request& request) {
    const GridTables grids = std::exchange(*memory, {}).grids;
    section.tables.insert(section.tables.end(), grids.tables().begin(), grids.tables().end());
    if (!sweep) return;
    add_sweep_table(*sweep, section);
    if (request.figures) add_sweep_figure(*sweep, section);
  };
  return {"bayes", pose_at, conclude};
}

}  // namespace ritzkit::bayes
