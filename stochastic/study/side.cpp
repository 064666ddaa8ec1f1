#include <ritzkit/common/report/series_table.hpp>
#include <ritzkit/common/report/terms.hpp>
#include <ritzkit/stochastic/choice/weigh.hpp>
#include <ritzkit/stochastic/families/diagnostics.hpp>
#include <ritzkit/stochastic/plan.hpp>
#include <ritzkit/stochastic/prediction/predict.hpp>
#include <ritzkit/stochastic/study/arrays.hpp>
#include <ritzkit/stochastic/study/draws.hpp>
#include <ritzkit/stochastic/study/figures.hpp>
#include <ritzkit/stochastic/study/forward.hpp>
#include <ritzkit/stochastic/study/models.hpp>
#include <ritzkit/stochastic/study/predictions.hpp>
#include <ritzkit/stochastic/study/present.hpp>
#include <ritzkit/stochastic/study/side.hpp>

#include <fmt/format.h>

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
  std::shared_ptr<Predictor> predictor;  ///< If it is asked to predict.
};

/// What the models of a comparison tell the side that compares them, by swept value.
struct Contest {
  std::size_t models = 0;
  std::mutex mutex;
  std::map<double, Entrant> first;  ///< Of the first model, until the others have been posed.
  std::map<double, std::vector<Standing>> standings;
};

/// A model's place in a comparison. One that stands alone has no contest.
struct Seat {
  std::shared_ptr<Contest> contest;
  std::size_t number = 0;

  [[nodiscard]] std::string key() const {
    return number == 0 ? "bayes" : fmt::format("bayes-{}", number + 1);
  }
};

void take_seat(const Seat& seat, const Posed& posed, double at) {
  Contest& contest = *seat.contest;
  const std::scoped_lock lock(contest.mutex);
  std::vector<Standing>& standings = contest.standings[at];
  if (standings.size() > seat.number) return;  // It is posed a second time, to be solved.
  const std::string& label = posed.setup.label;
  if (std::ranges::count(standings, label, &Standing::label) > 0)
    throw InputError(posed.model.location,
                     fmt::format("two models have the label \"{}\". Give each its own.", label));
  standings.push_back({label});
  if (contest.models == 1) return;
  Entrant entrant = enter(label, posed.setup.problem, posed.model);
  const auto earlier = contest.first.find(at);
  if (earlier != contest.first.end()) require_same_data(earlier->second, entrant);
  if (earlier == contest.first.end() || earlier->second.has_energy)
    contest.first[at] = std::move(entrant);
  if (seat.number + 1 == contest.models) contest.first.erase(at);
}

void record_evidence(const Seat& seat, const Posed& posed, double at, std::uint64_t seed,
                     Comparison& comparison) {
  const std::optional<Measured> evidence =
      normalised_evidence(posed.setup.problem, posed.model, comparison, seed);
  const std::scoped_lock lock(seat.contest->mutex);
  seat.contest->standings.at(at)[seat.number].log_evidence = evidence;
}

Standing standing_of(const Seat& seat, double at) {
  const std::scoped_lock lock(seat.contest->mutex);
  return seat.contest->standings.at(at)[seat.number];
}

void add_prediction_figure(const Posed& posed, const Comparison& comparison, Section& section) {
  constexpr Index most_rows_unasked = 100'000;  // The data are read once more.
  const auto is_regression = [](const Line& line) {
    return line.rows > 2 && line.rows <= most_rows_unasked;
  };
  std::shared_ptr<Predictor> predictor = posed.predictor;
  if (!predictor && comparison.trustworthy() &&
      std::ranges::any_of(posed.model.likelihood, is_regression))
    predictor = std::make_shared<Predictor>(posed.setup.problem);
  if (!predictor || !comparison.best) return;
  Figure figure = prediction_figure(*predictor, comparison);
  if (!figure.panels.empty()) section.figures.push_back(std::move(figure));
}

Section section_of(const Posed& posed, const Seat& seat, const Request& request,
                   const Comparison& comparison) {
  Section section =
      present(posed.setup.problem, posed.model, posed.tasks, comparison, posed.setup.typed);
  if (!posed.setup.label.empty()) section.title = "Model: " + posed.setup.label;
  if (const Value& predicted = comparison.summary["predicted"]; predicted.defined())
    section.tables.push_back(prediction_table(*posed.predictor, predicted));
  FileNames names;
  for (const Series& series : comparison.series) {
    if (series.rows.empty()) continue;
    std::ranges::move(
        draw_files(series.rows.back(), names(seat.key() + " " + series.label) + "-chain"),
        std::back_inserter(section.attachments));
  }
  if (!request.figures) return section;
  add_figures(posed.model, comparison, section);
  add_prediction_figure(posed, comparison, section);
  choose_picture(section, {"posterior", "marginals", "paths"});
  constexpr std::size_t most_marginals = 6;  // That figure has no more.
  if (posed.model.parameters.size() > most_marginals) choose_picture(section, {"forest"});
  return section;
}

bool is_small(const Posed& posed) {
  Index numbers = 0;
  for (const auto& [name, variable] : posed.model.variables) numbers += variable.rows();
  const auto many_draws = [](const Task& task) {
    const auto* mcmc = std::get_if<Mcmc>(&task.method);
    return mcmc && mcmc->draws > 100'000;
  };
  return !posed.model.forward && numbers <= 1000 && std::ranges::none_of(posed.tasks, many_draws);
}

std::vector<Start> solution_of(const Model& model, const Comparison& comparison) {
  if (!comparison.best) return {};
  const Diagnostics& best = diagnostics(*comparison.best_row());
  std::vector<Start> solution;
  for (const Estimate& estimate : best.summary)
    solution.push_back({estimate.name, estimate.mean.value_or(NAN)});
  for (Index j = 0; j < best.actions.size(); ++j)
    solution.push_back({model.coordinates[model.dimension + j].name, best.actions(j)});
  return solution;
}

/// Of an inverse problem, `inversion` gets what the comparison has no room for.
Comparison solve_posed(const std::shared_ptr<const Posed>& posed, const Monitor& monitor,
                       std::uint64_t seed, Inversion& inversion) {
  const Model& model = posed->model;
  if (!model.forward) return compare({posed, &model}, posed->tasks, monitor, seed);
  inversion = invert(model, posed->tasks, posed->predictor.get(), monitor, seed);
  if (posed->setup.on_inferred && inversion.sample) posed->setup.on_inferred(inferred(inversion));
  return inversion.comparison;
}

Case case_of(Setup setup, const Seat& seat, double at, const Request& request,
             const std::shared_ptr<Memory>& memory) {
  setup.problem.guess.insert(setup.problem.guess.end(), memory->solution.begin(),
                             memory->solution.end());
  const bool sharp = seat.contest && is_sharp(setup.problem);
  Model model = sharp ? pose_sharp(setup.problem, setup.methods) : pose(setup.problem);
  std::vector<Task> tasks = sharp ? std::vector<Task>() : plan(model, std::move(setup.methods));
  if (setup.grid && (sharp || model.coordinates.size() > 1)) {
    throw InputError(
        model.location,
        "a grid tabulates the densities of one parameter, with no actions. Remove it.");
  }
  for (Task& task : tasks) {
    if (auto* mcmc = std::get_if<Mcmc>(&task.method))
      mcmc->seed = request.seed.value_or(mcmc->seed);
  }
  std::shared_ptr<Predictor> predictor = predictor_for(setup.problem);
  if (seat.contest && setup.label.empty()) setup.label = fmt::format("model {}", seat.number + 1);
  const auto posed = std::make_shared<const Posed>(
      Posed{std::move(setup), std::move(model), std::move(tasks), std::move(predictor)});
  if (seat.contest) take_seat(seat, *posed, at);
  const auto inversion = std::make_shared<Inversion>();
  return {.solve =
              [=](const Monitor& monitor) {
                const std::uint64_t seed = request.seed.value_or(1);
                Comparison comparison = sharp ? solve_sharp(posed->model, monitor)
                                              : solve_posed(posed, monitor, seed, *inversion);
                relate_to_data(posed->model, posed->predictor.get(), comparison);
                if (seat.contest) record_evidence(seat, *posed, at, seed, comparison);
                return comparison;
              },
          .present =
              [=](const Comparison& comparison) {
                Section section = section_of(*posed, seat, request, comparison);
                if (!inversion->rows.empty()) add_forward(*inversion, request.figures, section);
                if (seat.contest) add_compared_evidence(standing_of(seat, at), section.answer);
                return section;
              },
          .remember =
              [=](const Comparison& comparison, const std::string& where) {
                memory->solution = solution_of(posed->model, comparison);
                if (!posed->setup.grid) return;
                memory->grids.add(*posed->setup.grid, posed->model, comparison,
                                  where.empty() ? "value" : where);
              },
          .light = is_small(*posed) && posed->model.one_peak,  // With one peak no start matters.
          .label = seat.contest ? posed->setup.label : "",
          .arrays = arrays_of,
          .follows = is_small(*posed)};
}

Side model_side(std::function<Setup(double)> setup, const Seat& seat) {
  const auto memory = std::make_shared<Memory>();
  const auto pose_at = [memory, seat, setup = one_at_a_time(std::move(setup))](
                           double at, const Request& request) {
    return case_of(setup(at), seat, at, request, memory);
  };
  const auto conclude = [memory](Section& section, const std::optional<Sweep>& sweep,
                                 const Request& request) {
    const GridTables grids = std::exchange(*memory, {}).grids;
    section.tables.insert(section.tables.end(), grids.tables().begin(), grids.tables().end());
    if (!sweep) return;
    add_sweep_table(*sweep, section);
    if (request.figures) add_sweep_figure(*sweep, section);
    choose_picture(section, {"mean-and-variance"});
  };
  return {seat.key(), pose_at, conclude};
}

/// It comes after the models, so they are solved by the time that it is.
Side comparing_side(const std::shared_ptr<Contest>& contest) {
  const auto pose_at = [contest](double at, const Request& request) {
    const auto solve = [contest, at](const Monitor&) {
      std::vector<Standing>& standings = contest->standings.at(at);
      weigh(standings);
      Comparison comparison{.summary = standings_record(standings),
                            .unanswered = !standings[0].probability};
      for (const Standing& standing : standings) {
        if (standing.log_evidence || !comparison.unanswered) continue;
        comparison.notes.push_back(
            fmt::format("The evidence of \"{}\" is not known, so no model has a probability. Let "
                        "it run its default methods, or add mcmc.",
                        standing.label));
      }
      return comparison;
    };
    const auto show = [contest, at, request](const Comparison&) {
      return present(contest->standings.at(at), request.figures);
    };
    return Case{.solve = solve, .present = show};
  };
  const auto conclude = [contest](Section& section, const std::optional<Sweep>& sweep,
                                  const Request& request) {
    for (std::size_t number = 0; number < contest->models; ++number)
      section.members.push_back(Seat{contest, number}.key());
    if (sweep) add_sweep_of_models(*sweep, contest->standings, request.figures, section);
  };
  return {"models", pose_at, conclude};
}

}  // namespace

Side side(Problem problem, std::vector<Method> methods) {
  return side([setup = Setup{std::move(problem), std::move(methods)}](double) { return setup; });
}

Side side(std::function<Setup(double)> setup) { return model_side(std::move(setup), {}); }

std::vector<Side> sides(const std::vector<Candidate>& candidates) {
  std::vector<std::function<Setup(double)>> setups;
  for (const auto& [label, problem, methods] : candidates)
    setups.emplace_back([setup = Setup{problem, methods, {}, label}](double) { return setup; });
  return sides(setups);
}

std::vector<Side> sides(const std::vector<std::function<Setup(double)>>& setups) {
  if (setups.empty()) throw InputError({}, "there are no models to compare.");
  const auto contest = std::make_shared<Contest>();
  contest->models = setups.size();
  std::vector<Side> all;
  for (const std::function<Setup(double)>& setup : setups)
    all.push_back(model_side(setup, {contest, all.size()}));
  all.push_back(comparing_side(contest));
  return all;
}

}  // namespace ritzkit::bayes
