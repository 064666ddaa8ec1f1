#include <ritzkit/stochastic/study/read.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

using Kind = Entry::Kind;
using Keys = std::vector<std::string>;

constexpr int largest = 1'000'000'000;  ///< The plan knows the true limits.

std::vector<Text> texts(const Entry* entry) {
  std::vector<Text> list;
  if (!entry) return list;
  for (const Entry& item : entry->one_or_more()) list.push_back(item.text());
  return list;
}

/// A list of words that mean no number is a column of groups.
bool is_groups(const Entry& entry, const Scope& scope) {
  return entry.is(Kind::list) &&
         std::ranges::all_of(entry.items(), [](const Entry& e) { return e.is(Kind::text); }) &&
         std::ranges::any_of(entry.items(), [&](const Entry& e) {
           return !scope.has(e.string) && e.string != "pi" && !e.string.empty() &&
                  e.string.find_first_of("(/*^+") == std::string::npos &&
                  e.string.find_first_not_of("0123456789.eE- ") != std::string::npos;
         });
}

Observed read_column(const Entry& entry, const Scope& scope) {
  const std::span<const Entry> items = entry.one_or_more();
  Observed observed(entry.key, Array(std::ssize(items)));
  const bool text = is_groups(entry, scope);
  std::vector<std::string>& groups = observed.column.groups;
  for (Index row = 0; const Entry& item : items) {
    double& value = observed.column.values(row++);
    if (text) {
      const auto group = std::ranges::find(groups, item.string);
      value = static_cast<double>(group - groups.begin()) + 1;
      if (group == groups.end()) groups.push_back(item.string);
    } else {
      value = item.is(Kind::boolean) ? (item.boolean() ? 1 : 0) : item.number(scope);
    }
    observed.locations.push_back(item.location);
  }
  return observed;
}

void read_data(const Entry& data, const Scope& scope, DataFiles& files, Problem& problem) {
  if (data.is(Kind::text)) {
    problem.file = files.try_emplace(data.file(), data.file(), data.location).first->second;
  } else if (data.is(Kind::table)) {
    for (const Entry& column : data.members()) problem.data.push_back(read_column(column, scope));
  } else {
    data.fail("data must be the name of a CSV file, or a table such as { y = [1.2, 0.7], n = 5 }.");
  }
}

void add_start(const Text& name, const Entry& entry, const Scope& scope,
               std::vector<Start>& starts) {
  if (entry.is(Kind::list)) {
    for (int i = 1; const Entry& item : entry.items()) {
      add_start({fmt::format("{}[{}]", name.value, i++), item.location}, item, scope, starts);
    }
  } else if (entry.is(Kind::table)) {
    entry.allow({"mean", "sd"});
    starts.push_back({name, entry.at("mean").number(scope)});
    if (const Entry* sd = entry.find("sd")) starts.back().sd = sd->positive(scope);
  } else {
    starts.push_back({name, entry.number(scope)});
  }
}

/// A user's basis functions. Their names stay variables, which the plan checks.
std::vector<Formula> read_functions(const Entry& method, Scope scope) {
  scope.extend([](const Syntax& s, Scope&) -> std::optional<Formula> {
    if (s.kind == Syntax::Kind::index) return Formula::variable(to_text(s));
    if (s.kind != Syntax::Kind::name || s.text == "pi" || s.text == "e") return std::nullopt;
    return Formula::variable(s.text);
  });
  std::vector<Formula> functions;
  const Entry* terms = method.find("terms");
  for (const Entry& item : method.at("functions").one_or_more()) {
    const Formula f = item.formula(scope);
    if (!terms) functions.push_back(f);
    for (int i = 1; terms && i <= terms->sizes(scope, 1, 100).back(); ++i) {
      functions.push_back(substitute(f, {{"i", i}}).typed_as(f.syntax(), f.location()));
    }
  }
  return functions;
}

class MethodReader {
 public:
  MethodReader(const Entry& table, const Scope& scope) : table_(table), scope_(scope) {}

  [[nodiscard]] Method read(const std::string& name) const {
    if (name == "delta") return Delta{solver()};
    if (name == "gaussian") return Gaussian{solver()};
    if (name == "diagonal") return Diagonal{solver()};
    if (name == "mean_field") return MeanField{solver()};
    if (name == "transport")
      return Transport{.degree = sizes("degree"), .solver = solver({"degree"})};
    if (name == "fem") return Fem{sizes("degree"), sizes("cells"), solver({"degree", "cells"})};
    if (name == "ritz") {
      Ritz ritz{.solver = solver({"degree", "functions", "terms"})};
      ritz.degree = sizes("degree");
      if (table_.find("functions") || table_.find("terms"))
        ritz.functions = read_functions(table_, scope_);
      return ritz;
    }
    if (name == "laplace") {
      const Entry* coordinates = table_.find("coordinates");
      return Laplace{coordinates && coordinates->choice({"own", "unconstrained"}) == "own",
                     solver({"coordinates"})};
    }
    if (name == "mcmc") {
      table_.allow({"label", "draws"});
      const Entry* draws = table_.find("draws");
      return draws ? Mcmc{draws->integer(scope_, 1, largest)} : Mcmc{};
    }
    table_.allow({"label"});
    return Exact{};
  }

 private:
  /// Also refuses any key but the solver's and these.
  [[nodiscard]] SolverOptions solver(Keys keys = {}) const {
    keys.insert(keys.end(), {"label", "solver", "iterations", "step"});
    table_.allow(keys);
    SolverOptions options = read_solver(table_, scope_);
    options.keep_iterates =
        table_.find("solver") || table_.find("iterations") || table_.find("step");
    return options;
  }

  [[nodiscard]] std::vector<int> sizes(std::string_view key) const {
    const Entry* entry = table_.find(key);
    return entry ? entry->sizes(scope_, 0, largest) : std::vector<int>{};
  }

  const Entry& table_;
  const Scope& scope_;
};

std::vector<Task> read_tasks(const Entry& table, const Scope& scope) {
  std::vector<Task> tasks;
  for (const Entry& member : table.members()) {
    if (std::ranges::count(method_names(), member.key.value) == 0) continue;
    for (const Entry& method : member.one_or_more()) {
      Task task{.method = MethodReader(method, scope).read(member.key.value),
                .location = method.location};
      if (const Entry* label = method.find("label")) {
        task.label = label->text().value;
        if (std::ranges::count(tasks, task.label, &Task::label) > 0) {
          label->fail(
              fmt::format("the label \"{}\" is used twice. Give each series its own.", task.label));
        }
      }
      tasks.push_back(std::move(task));
    }
  }
  return tasks;
}

Array read_grid(const Entry& grid, const Scope& scope) {
  grid.allow({"from", "to", "points"});
  return Array::LinSpaced(grid.at("points").integer(scope, 1, 10001), grid.at("from").number(scope),
                          grid.at("to").number(scope));
}

}  // namespace

Study read_study(const Entry& table, const Scope& scope, DataFiles& files) {
  Keys keys{"parameters", "data", "model", "energy", "actions", "start", "reference", "grid"};
  keys.insert(keys.end(), method_names().begin(), method_names().end());
  table.allow(keys);

  Study study{{.parameters = texts(&table.at("parameters")),
               .actions = texts(table.find("actions")),
               .definitions = scope,
               .location = table.location}};
  Problem& problem = study.problem;
  if (const Entry* data = table.find("data")) read_data(*data, scope, files, problem);
  if (const Entry* model = table.find("model")) problem.model = model->text();
  if (const Entry* energy = table.find("energy")) {
    problem.energy = energy->is(Kind::number) ? Expression(Formula(energy->value)) : energy->text();
  }
  if (const Entry* start = table.find("start")) {
    for (const Entry& entry : start->members()) add_start(entry.key, entry, scope, problem.start);
  }
  if (const Entry* reference = table.find("reference")) problem.reference = reference->boolean();
  if (const Entry* grid = table.find("grid")) study.grid = read_grid(*grid, scope);
  study.tasks = read_tasks(table, scope);
  return study;
}

}  // namespace ritzkit::bayes
