#include <ritzkit/stochastic/families/family.hpp>
#include <ritzkit/stochastic/families/sparse_ladder.hpp>
#include <ritzkit/stochastic/plan.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

/// Beyond quadrature, with a forward problem. A linear one with normal densities needs one solve of
/// a linear system. Any other gets the two Gaussians beside the chains, unless those take hours.
std::vector<Task> tasks_for_many_unknowns(const Model& model) {
  const Energy energy(model);
  const Task laplace{.method = Laplace{}, .asked = false};
  const Task gaussian{.method = Gaussian{}, .asked = false};
  if (energy.is_quadratic()) return {model.dimension > most_dense ? laplace : gaussian};
  std::vector<Task> tasks{laplace};
  if (model.dimension <= most_dense) tasks.push_back(gaussian);
  if (!energy.is_prohibitive()) tasks.push_back({.method = Mcmc{}, .asked = false});
  return tasks;
}

std::vector<Task> default_tasks(const Model& model) {
  if (model.forward && model.dimension > most_on_lattice) return tasks_for_many_unknowns(model);
  // Above four parameters it starts from a rough fit, and needs a few steps if it settles at all.
  const bool from_rough_fit = model.dimension > 4 && model.dimension <= most_dense;
  const std::optional<int> iterations = from_rough_fit ? std::optional(25) : std::nullopt;
  std::vector<Task> tasks{{.method = Gaussian{{.iterations = iterations}}, .asked = false}};
  if (model.dimension > most_for_dense_maps)
    tasks.push_back({.method = Transport{}, .asked = false});
  const auto few_rows = [](const Line& line) { return line.rows <= 5000; };
  const bool little_data =
      std::ranges::all_of(model.likelihood, few_rows) && std::ranges::all_of(model.sums, few_rows);
  // In two parameters the lattices of the ladder may take 10⁵ solves of a forward problem.
  const bool quick = little_data && (!model.forward ||
                                     (model.dimension == 1 && !Energy(model).has_dear_hessian()));
  if (model.dimension > most_on_lattice) {
    tasks.push_back({.method = Mcmc{}, .asked = false});
  } else if (quick && (model.dimension < most_on_lattice || !model.reference)) {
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
