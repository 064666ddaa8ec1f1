#include <ritzkit/stochastic/families/family.hpp>
#include <ritzkit/stochastic/families/sparse_ladder.hpp>
#include <ritzkit/stochastic/plan.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

std::vector<Task> default_tasks(const Model& model) {
  // Above four parameters it starts from a rough fit, and needs a few steps if it settles at all.
  const bool from_rough_fit = model.dimension > 4 && model.dimension <= most_dense;
  const std::optional<int> iterations = from_rough_fit ? std::optional(25) : std::nullopt;
  std::vector<Task> tasks{{.method = Gaussian{{.iterations = iterations}}, .asked = false}};
  if (model.dimension > most_for_dense_maps)
    tasks.push_back({.method = Transport{}, .asked = false});
  const auto few_rows = [](const Line& line) { return line.rows <= 5000; };
  const bool little_data =
      std::ranges::all_of(model.likelihood, few_rows) && std::ranges::all_of(model.sums, few_rows);
  if (model.dimension > most_on_lattice) {
    tasks.push_back({.method = Mcmc{}, .asked = false});
  } else if (little_data && (model.dimension < most_on_lattice || !model.reference)) {
    tasks.push_back({.method = Ritz{}, .asked = false});
  }
  return tasks;
}

/// One series for each degree.
std::vector<Method> split(Method method) {
  const Fem* fem = std::get_if<Fem>(&method);
  if (!fem) return {std::move(method)};
  std::vector<Method> parts;
  for (const int degree : fem->degree) {
    Fem part = *fem;
    part.degree = {degree};
    if (fem->label.empty() || fem->degree.size() > 1) {
      part.label = fmt::format("{} Q{}", fem->label.empty() ? "fem" : fem->label, degree);
    }
    parts.emplace_back(std::move(part));
  }
  return parts;
}

}  // namespace

std::vector<Task> plan(const Model& model, std::vector<Method> requested) {
  std::vector<Task> wanted = requested.empty() ? default_tasks(model) : std::vector<Task>();
  const bool has_exact = std::ranges::any_of(
      requested, [](const Method& m) { return std::holds_alternative<Exact>(m); });
  for (Method& method : requested) wanted.push_back({std::move(method)});
  if (model.reference && model.dimension <= most_on_lattice && !has_exact) {
    wanted.push_back({.method = Exact{}, .asked = false});
  }
  const auto complete = [&](auto& m) {
    if (m.family.plan) m.family.plan(m, {model, m.family.name, m.location});
  };
  Labels labels;
  const auto label = [&](auto& m) { m.label = labels(m.label.empty() ? m.family.name : m.label); };
  std::vector<Task> tasks;
  for (Task& task : wanted) {
    std::visit(complete, task.method);
    for (Method& part : split(std::move(task.method))) {
      std::visit(label, part);
      tasks.push_back({std::move(part), task.asked});
    }
  }
  return tasks;
}

}  // namespace ritzkit::bayes
