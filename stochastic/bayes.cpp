#include <ritzkit/stochastic/bayes.hpp>
#include <ritzkit/stochastic/density/density.hpp>
#include <ritzkit/stochastic/families/actions.hpp>
#include <ritzkit/stochastic/families/fem.hpp>
#include <ritzkit/stochastic/families/gaussian.hpp>
#include <ritzkit/stochastic/families/mean_field.hpp>
#include <ritzkit/stochastic/families/point.hpp>
#include <ritzkit/stochastic/families/ritz.hpp>
#include <ritzkit/stochastic/plan.hpp>
#include <ritzkit/stochastic/reference/reference.hpp>
#include <ritzkit/stochastic/summary.hpp>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

Series fit_any(Posterior& posterior, const Method& method, const Series& named) {
  return std::visit([&](const auto& m) { return fit(posterior, m, named); }, method);
}

/// The same method once for each of its sizes.
std::vector<Method> one_size_each(const Method& method) {
  std::vector<Method> parts;
  std::visit(
      [&](auto m) {
        const auto split = [&](std::vector<int>& sizes) {
          for (const int size : std::vector(sizes)) {
            sizes = {size};
            parts.emplace_back(m);
          }
        };
        if constexpr (requires { m.cells; }) {
          split(m.cells);
        } else if constexpr (requires { m.degree; }) {
          split(m.degree);
        }
      },
      method);
  return parts.empty() ? std::vector{method} : parts;
}

/// Each row at the actions that are best for it. A chain has no F, and takes the Gaussian's.
Series fit_with_actions(Posterior& posterior, const Method& method, const Series& named) {
  if (std::holds_alternative<Mcmc>(method)) {
    const Series guide = fit_with_actions(posterior, Gaussian{}, named);
    Vector actions(posterior.model().actions());
    for (Index j = 0; j < actions.size(); ++j) {
      const Coordinate& c = posterior.model().coordinates[posterior.dimension() + j];
      actions(j) = c.bounds.free(guide.rows.back().details["actions"][c.name].number());
    }
    Posterior there = posterior.at(actions);
    return fit_any(there, method, named);
  }
  Series all;
  for (const Method& part : one_size_each(method)) {
    Series one =
        choose_actions(posterior, [&](Posterior& there) { return fit_any(there, part, named); });
    one.rows.insert(one.rows.begin(), all.rows.begin(), all.rows.end());
    one.notes.insert(one.notes.begin(), all.notes.begin(), all.notes.end());
    all = std::move(one);
    assign_rates(all);
    if (posterior.monitor().on_row) posterior.monitor().on_row(all);
  }
  return all;
}

Series run_task(Posterior& posterior, const Task& task) {
  Series series{.method = method_names()[task.method.index()], .label = task.label};
  const bool joint =
      std::holds_alternative<Delta>(task.method) || std::holds_alternative<Laplace>(task.method);
  attempt(series, [&] {
    series = posterior.model().actions() == 0 || joint
                 ? fit_any(posterior, task.method, series)
                 : fit_with_actions(posterior, task.method, series);
  });
  return series;
}

bool any_trustworthy(const Comparison& comparison) {
  return std::ranges::any_of(comparison.series, [](const Series& series) {
    return !series.rows.empty() && is_trustworthy(series, series.rows.back());
  });
}

/// A method that nobody asked for and that did not succeed leaves a note in place of its series.
void drop_unasked_failures(const std::vector<Task>& tasks, Comparison& comparison) {
  const bool anything_asked = std::ranges::any_of(tasks, &Task::asked);
  if (!anything_asked && !any_trustworthy(comparison)) return;
  std::erase_if(comparison.series, [&](const Series& series) {
    const auto task = std::ranges::find(tasks, series.label, &Task::label);
    if (series.succeeded() || task == tasks.end() || task->asked) return false;
    comparison.notes.push_back(series.label + " is left out: " +
                               (series.failure.empty() ? "it did not converge." : series.failure));
    return true;
  });
}

const Density& density_of(const Row& row) {
  const auto* density = dynamic_cast<const Density*>(row.trial.get());
  if (!density) throw std::invalid_argument("the row holds no density");
  return *density;
}

}  // namespace

Comparison run(Model model, const std::vector<Task>& tasks, const Monitor& monitor,
               std::uint64_t seed) {
  Comparison comparison{.notes = model.notes};
  Posterior posterior(std::move(model), monitor);
  const bool points_only = std::ranges::all_of(tasks, [](const Task& task) {
    return std::holds_alternative<Delta>(task.method) ||
           (!task.asked && std::holds_alternative<Exact>(task.method));
  });
  for (const Task& task : tasks) {
    try {
      comparison.series.push_back(run_task(posterior, task));
    } catch (const ImproperPosterior& error) {
      if (!points_only) throw;
      comparison.notes.push_back("There is only the point estimate, because " + error.message());
    }
  }
  // The default set must give a right answer, even where quadrature cannot.
  if (std::ranges::none_of(tasks, &Task::asked) && posterior.dimension() <= most_on_lattice &&
      !any_trustworthy(comparison)) {
    comparison.series.push_back(run_task(posterior, {Mcmc{.seed = seed}, "mcmc"}));
  }
  drop_unasked_failures(tasks, comparison);
  summarise(posterior, comparison);
  return comparison;
}

Comparison solve(const Problem& problem, std::vector<Method> methods, const Monitor& monitor) {
  Model model = pose(problem);
  std::vector<Task> requested;
  for (Method& method : methods) requested.push_back({std::move(method)});
  const std::vector<Task> tasks = plan(model, std::move(requested));
  return run(std::move(model), tasks, monitor);
}

Moments moments(const Row& row) {
  const Density& density = density_of(row);
  if (const auto* gaussian = dynamic_cast<const NormalDensity*>(&density)) {
    return {gaussian->normal().mean, gaussian->normal().covariance()};
  }
  const Cloud cloud = density.rule().value_or(density.cloud());
  const Vector mean = inner(cloud.points.matrix(), cloud.weights.matrix());
  return {mean, gram(cloud.weights.sqrt().matrix().asDiagonal() *
                     (cloud.points.matrix().rowwise() - mean.transpose()))};
}

Points draws(const Row& row) {
  const auto* chain = dynamic_cast<const Draws*>(row.trial.get());
  if (!chain) throw std::invalid_argument("the row holds no draws");
  return chain->model().own(chain->cloud().points);
}

}  // namespace ritzkit::bayes
