#include <ritzkit/stochastic/bayes.hpp>
#include <ritzkit/stochastic/density/density.hpp>
#include <ritzkit/stochastic/families/actions.hpp>
#include <ritzkit/stochastic/families/family.hpp>
#include <ritzkit/stochastic/inversion.hpp>
#include <ritzkit/stochastic/model/forward.hpp>
#include <ritzkit/stochastic/one_evidence.hpp>
#include <ritzkit/stochastic/plan.hpp>
#include <ritzkit/stochastic/prediction/predict.hpp>
#include <ritzkit/stochastic/ridge/straighten.hpp>
#include <ritzkit/stochastic/sparse/recentre.hpp>
#include <ritzkit/stochastic/summary.hpp>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

Series run_task(const Posterior& posterior, const Task& task) {
  Series series = empty_series(task.method);
  const bool joint =
      std::holds_alternative<Delta>(task.method) || std::holds_alternative<Laplace>(task.method);
  attempt(series, [&] {
    series = posterior.model().actions() == 0 || joint ? fit(posterior, task.method)
                                                       : fit_with_actions(posterior, task.method);
  });
  // Each row of a ladder starts from the one before.
  for (std::size_t i = 1; i < series.rows.size(); ++i) series.rows[i].timed_alone = false;
  return series;
}

/// A mode and a product of factors are what they are only in the user's own parameters.
bool keeps_to_parameters(const Method& method) {
  const Laplace* laplace = std::get_if<Laplace>(&method);
  return std::holds_alternative<Delta>(method) || std::holds_alternative<MeanField>(method) ||
         (laplace && laplace->own_coordinates);
}

/// The posterior in coordinates without funnels, if it needs others than the user's.
std::optional<Posterior> without_funnels(const Posterior& written, Comparison& comparison) {
  if (!has_hierarchy(written.model())) return std::nullopt;
  try {
    auto [model, notes] =
        recentre(written.model(), written.smooth_energy(), written.centre().normal.mean);
    comparison.notes.insert(comparison.notes.end(), notes.begin(), notes.end());
    if (model)
      return Posterior(std::make_shared<const Model>(std::move(*model)), written.monitor());
  } catch (const InputError&) {  // It found no start. The methods search further, or report it.
  } catch (const SolveError&) {
  }
  return std::nullopt;
}

/// A family that the user names is fitted in the parameters that the user wrote.
bool may_follow_ridge(const Task& task) {
  return !task.asked || std::holds_alternative<Exact>(task.method) ||
         std::holds_alternative<Mcmc>(task.method);
}

/// The posterior in coordinates that make a thin curved ridge straight. Without a forward problem
/// a lattice can afford the points to follow one.
std::optional<Posterior> without_ridge(const Posterior& written, const std::vector<Task>& tasks,
                                       Comparison& comparison) {
  const Model& model = written.model();
  if (!model.forward || model.dimension < 2 || model.dimension > most_on_lattice ||
      model.actions() > 0 || model.has_start() || std::ranges::none_of(tasks, may_follow_ridge))
    return std::nullopt;
  try {
    if (auto straight = straighten(model, written.survey())) {
      comparison.notes.push_back(straight->note);
      return Posterior(std::make_shared<const Model>(std::move(straight->model)),
                       written.monitor());
    }
  } catch (const SolveError&) {  // The methods report it.
  }
  return std::nullopt;
}

bool any_trustworthy(const Posterior& posterior, const Comparison& comparison) {
  return std::ranges::any_of(comparison.series, [&](const Series& series) {
    return !series.rows.empty() && is_trustworthy(posterior, series, series.rows.back());
  });
}

/// Much data make a posterior all but Gaussian, and thousands of evaluations dear.
bool is_needless(const Posterior& posterior, const Task& task, const Comparison& comparison) {
  if (task.asked) return false;
  const bool samples =
      std::holds_alternative<Mcmc>(task.method) || std::holds_alternative<Transport>(task.method);
  const bool integrates = std::holds_alternative<Exact>(task.method);
  const bool dear =
      (samples && (posterior.is_very_costly() || posterior.energy().has_dear_hessian())) ||
      (integrates && posterior.dimension() > posterior.most_integrated());
  return dear && any_trustworthy(posterior, comparison);
}

/// A method that nobody asked for and that did not succeed leaves a note in place of its series.
void drop_failures(const std::vector<bool>& dispensable, Comparison& comparison) {
  std::vector<Series> kept;
  for (std::size_t i = 0; i < comparison.series.size(); ++i) {
    Series& series = comparison.series[i];
    if (series.succeeded() || !dispensable[i]) {
      kept.push_back(std::move(series));
    } else {
      comparison.notes.push_back(
          series.label +
          " is left out: " + (series.failure.empty() ? "it did not converge." : series.failure));
    }
  }
  comparison.series = std::move(kept);
}

}  // namespace

Comparison compare(std::shared_ptr<const Model> model, const std::vector<Task>& tasks,
                   const Monitor& monitor, std::uint64_t seed) {
  Comparison comparison{.notes = model->notes};
  if (model->forward) model = std::make_shared<const Model>(interruptible(*model, monitor.stop));
  const Posterior written(std::move(model), monitor);
  const std::optional<Posterior> recentred = without_funnels(written, comparison);
  const Posterior& curved = recentred ? *recentred : written;
  const std::optional<Posterior> straight = without_ridge(curved, tasks, comparison);
  const Posterior& posterior = straight ? *straight : curved;
  const auto posterior_for = [&](const Task& task) -> const Posterior& {
    if (keeps_to_parameters(task.method)) return written;
    return may_follow_ridge(task) ? posterior : curved;
  };
  const bool points_only = std::ranges::all_of(tasks, [](const Task& task) {
    return std::holds_alternative<Delta>(task.method) ||
           (!task.asked && std::holds_alternative<Exact>(task.method));
  });
  const bool any_asked = std::ranges::any_of(tasks, &Task::asked);
  std::vector<bool> dispensable;  // For each series.
  for (const Task& task : tasks) {
    if (is_needless(posterior, task, comparison)) continue;
    try {
      comparison.series.push_back(run_task(posterior_for(task), task));
      dispensable.push_back(!task.asked);
    } catch (const ImproperPosterior& error) {
      if (!points_only) throw;
      comparison.notes.push_back("There is only the point estimate, because " + error.message());
    }
  }
  // The default set must give a right answer, even where quadrature cannot.
  if (!any_asked && posterior.dimension() <= most_on_lattice &&
      !any_trustworthy(posterior, comparison)) {
    comparison.series.push_back(run_task(posterior, {Mcmc{.seed = seed, .label = "mcmc"}}));
    dispensable.push_back(false);
  }
  if (any_asked || any_trustworthy(posterior, comparison)) drop_failures(dispensable, comparison);
  summarise(posterior, settle_evidence(posterior, comparison, seed), comparison);
  comparison.unanswered = !any_asked && !comparison.trustworthy();
  return comparison;
}

Comparison solve(const Problem& problem, std::vector<Method> methods, const Monitor& monitor) {
  const auto model = std::make_shared<const Model>(pose(problem));
  const std::shared_ptr<const Predictor> predictor = predictor_for(problem);
  const std::vector<Task> tasks = plan(*model, std::move(methods));
  Comparison comparison = model->forward
                              ? invert(*model, tasks, predictor.get(), monitor).comparison
                              : compare(model, tasks, monitor);
  relate_to_data(*model, predictor.get(), comparison);
  return comparison;
}

Moments moments(const Row& row) {
  const Density* density = density_of(row);
  if (!density) throw InputError({}, "the row holds no density, so it has no covariance.");
  return moments_of(*density);
}

Points draws(const Row& row) {
  const auto* chain = dynamic_cast<const Draws*>(row.trial.get());
  if (!chain) throw InputError({}, "the row holds no draws. Take it from the series of Mcmc.");
  return parameter_values(chain->model(), chain->model().own(chain->draws().points));
}

}  // namespace ritzkit::bayes
