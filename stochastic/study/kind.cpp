#include <ritzkit/stochastic/study/figures.hpp>
#include <ritzkit/stochastic/study/kind.hpp>
#include <ritzkit/stochastic/study/present.hpp>

#include <fmt/core.h>

namespace ritzkit::bayes {
namespace {

class BayesSide : public Side {
 public:
  explicit BayesSide(Request request) : request_(std::move(request)) {}

  void read(const Entry& table, const Scope& scope) override {
    study_ = read_study(table, scope, files_);
    study_.problem.guess = solution_before_;
    model_ = pose(study_.problem);
    study_.tasks = plan(model_, std::move(study_.tasks));
    if (study_.grid && model_.coordinates.size() > 1) {
      table.at("grid").fail(
          "a grid tabulates the densities of one parameter, with no actions. Remove it.");
    }
    for (Task& task : study_.tasks) {
      if (auto* mcmc = std::get_if<Mcmc>(&task.method)) mcmc->seed = request_.seed;
    }
  }

  Comparison solve(const Monitor& monitor) override {
    Comparison comparison = run(model_, study_.tasks, monitor, request_.seed);
    solution_before_.clear();
    for (const char* key : {"mean", "actions"}) {
      for (const auto& [name, value] : comparison.summary[key].members()) {
        solution_before_.push_back({name, value.number()});
      }
    }
    if (study_.grid) {
      const auto& sweep = request_.sweep;
      grids_.add(
          *study_.grid, model_, comparison,
          sweep ? fmt::format("{} = {:.15g}", sweep->name, sweep->values.at(solves_)) : "value");
    }
    ++solves_;
    return comparison;
  }

  Section present(const Comparison& comparison) override {
    Section section = bayes::present(study_, model_, comparison);
    if (request_.figures) add_figures(model_, comparison, section);
    return section;
  }

  void conclude(Section& section) override {
    section.tables.insert(section.tables.end(), grids_.tables().begin(), grids_.tables().end());
    if (!request_.sweep) return;
    add_sweep_table(*request_.sweep, section);
    if (request_.figures) add_sweep_figure(*request_.sweep, section);
  }

 private:
  Request request_;
  DataFiles files_;
  Study study_;
  Model model_;
  std::vector<Start> solution_before_;
  GridTables grids_;
  std::size_t solves_ = 0;
};

}  // namespace

ProblemKind kind() {
  return {"bayes", [](const Request& request) { return std::make_unique<BayesSide>(request); },
          ".dat", translate_paper_input};
}

}  // namespace ritzkit::bayes
