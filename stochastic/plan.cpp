#include <ritzkit/stochastic/families/ritz.hpp>
#include <ritzkit/stochastic/families/triangular_map.hpp>
#include <ritzkit/stochastic/plan.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

using Sizes = std::vector<int>;

constexpr double most_ritz_unknowns = 700;
constexpr double most_fem_unknowns = 70000;
constexpr double most_transport_unknowns = 2000;
constexpr double most_drawn_numbers = 1e8;

/// Checks a method against the limits, and completes it.
class Planner {
 public:
  Planner(const Model& model, const Task& task) : model_(model), d_(model.dimension), task_(task) {}

  template <class Unsized>
  void operator()(Unsized& /*method*/) const {}

  void operator()(MeanField& /*method*/) const { at_most(3, "diagonal"); }
  void operator()(Exact& /*method*/) const { at_most(most_on_lattice, "mcmc"); }

  void operator()(Ritz& method) const {
    at_most(most_on_lattice, "transport");
    if (!method.functions.empty()) return check_functions(method);
    if (method.degree.empty()) {
      method.degree = d_ == 1   ? Sizes{2, 4, 6, 8, 12, 16}
                      : d_ == 2 ? Sizes{2, 4, 6, 8}
                                : Sizes{2, 3, 4};
    }
    check("degree", method.degree, 2,
          [&](int p) { return p <= 64 && ritz_unknowns(d_, p) <= most_ritz_unknowns; });
  }

  void operator()(Fem& method) const {
    at_most(2, "ritz");
    if (method.degree.empty()) method.degree = {2};
    if (method.cells.empty()) method.cells = d_ == 1 ? Sizes{8, 16, 32, 64} : Sizes{8, 16, 32};
    check("degree", method.degree, 1, [&](int p) { return p <= (d_ == 1 ? 8 : 4); });
    check("cells", method.cells, 1,
          [&](int n) { return std::pow(n * method.degree.back() + 1, d_) <= most_fem_unknowns; });
  }

  void operator()(Transport& method) const {
    at_most(12, "gaussian or mcmc");
    if (method.degree.empty())
      method.degree = d_ <= 3 ? Sizes{1, 2, 3, 4} : d_ <= 6 ? Sizes{1, 2, 3} : Sizes{1, 2};
    check("degree", method.degree, 1, [&](int p) {
      return p <= (d_ <= 2 ? 12 : 8) && TriangularMap::count(d_, p) <= most_transport_unknowns;
    });
  }

  void operator()(Mcmc& method) const {
    const int most = static_cast<int>(most_drawn_numbers / std::max(d_, 10));
    if (method.draws && (*method.draws < 100 || *method.draws > most)) {
      fail(fmt::format("takes from 100 to {} draws here, not {}.", most, *method.draws));
    }
  }

 private:
  [[noreturn]] void fail(const std::string& what) const {
    throw InputError(task_.location, method_names()[task_.method.index()] + " " + what);
  }

  void at_most(int most, const char* instead) const {
    if (d_ > most)
      fail(
          fmt::format("takes at most {} parameters, and there are {}. Use {}.", most, d_, instead));
  }

  void check(const char* key, Sizes& sizes, int least, const std::function<bool(int)>& fits) const {
    std::ranges::sort(sizes);
    sizes.erase(std::unique(sizes.begin(), sizes.end()), sizes.end());
    int most = least;
    while (most < sizes.back() && fits(most + 1)) ++most;
    if (sizes.front() < least)
      fail(fmt::format("needs {} of at least {}, not {}.", key, least, sizes.front()));
    if (sizes.back() > most) {
      fail(fmt::format("with {} = {} is too large for {} parameter{}. The largest that fits is {}.",
                       key, sizes.back(), d_, d_ == 1 ? "" : "s", most));
    }
  }

  void check_functions(const Ritz& method) const {
    if (!method.degree.empty()) fail("takes a degree or functions, not both.");
    if (method.functions.size() > 100) fail("takes at most 100 functions.");
    std::vector<std::string> known;
    for (const Coordinate& c : model_.coordinates) known.push_back(c.name);
    for (const Formula& f : method.functions) {
      for (const std::string& name : variables(f)) {
        if (std::ranges::count(known, name) > 0) continue;
        throw InputError(f.location(), fmt::format("\"{}\" is not a parameter.{}", name,
                                                   suggestion(name, known)));
      }
    }
  }

  const Model& model_;
  int d_;
  const Task& task_;
};

std::vector<Task> default_tasks(const Model& model) {
  std::vector<Task> tasks{{.method = Gaussian{}, .asked = false}};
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

void add_split(Task task, std::vector<Task>& tasks) {
  const Fem* fem = std::get_if<Fem>(&task.method);
  if (!fem) return tasks.push_back(std::move(task));
  for (const int degree : fem->degree) {
    const std::string own = fmt::format("{} Q{}", task.label.empty() ? "fem" : task.label, degree);
    tasks.push_back({Fem{{degree}, fem->cells, fem->solver},
                     task.label.empty() || fem->degree.size() > 1 ? own : task.label,
                     task.location});
  }
}

}  // namespace

const std::vector<std::string>& method_names() {
  static const std::vector<std::string> names{"delta",      "laplace", "gaussian", "diagonal",
                                              "mean_field", "ritz",    "fem",      "transport",
                                              "mcmc",       "exact"};
  return names;
}

std::vector<Task> plan(const Model& model, std::vector<Task> requested) {
  if (requested.empty()) requested = default_tasks(model);
  const bool has_exact = std::ranges::any_of(
      requested, [](const Task& t) { return std::holds_alternative<Exact>(t.method); });
  if (model.reference && model.dimension <= most_on_lattice && !has_exact) {
    requested.push_back({.method = Exact{}, .asked = false});
  }
  std::vector<Task> tasks;
  for (Task& task : requested) {
    std::visit(Planner(model, task), task.method);
    add_split(task, tasks);
  }
  std::map<std::string, int> uses;
  for (Task& task : tasks) {
    if (task.label.empty()) task.label = method_names()[task.method.index()];
    if (const int n = ++uses[task.label]; n > 1) task.label += fmt::format(" ({})", n);
  }
  return tasks;
}

}  // namespace ritzkit::bayes
