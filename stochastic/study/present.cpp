#include <ritzkit/common/report/digits.hpp>
#include <ritzkit/common/report/series_table.hpp>
#include <ritzkit/common/report/terms.hpp>
#include <ritzkit/stochastic/families/family.hpp>
#include <ritzkit/stochastic/model/energy.hpp>
#include <ritzkit/stochastic/model/label.hpp>
#include <ritzkit/stochastic/study/answer.hpp>
#include <ritzkit/stochastic/study/derivations.hpp>
#include <ritzkit/stochastic/study/estimates.hpp>
#include <ritzkit/stochastic/study/glossary.hpp>
#include <ritzkit/stochastic/study/present.hpp>
#include <ritzkit/stochastic/study/statement.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

/// The columns of this side in the table of each series.
void add_columns(const Model& model, const Comparison& comparison, Section& section) {
  if (model.dimension == 1) {
    const std::string& name = model.coordinates[0].name;
    const auto mean = [name](const Row& row) {
      const Value& value = row.details["mean"][name];
      const Estimate spread{.sd = if_known(row.details["sd"][name])};
      return value.defined() ? Value(without_round_off(value.number(), spread)) : value;
    };
    section.details.push_back({{.heading = "mean", .unit_of = name}, mean});
    section.details.push_back({{.heading = "sd", .unit_of = name},
                               [name](const Row& row) { return row.details["sd"][name]; }});
  }
  for (int j = 0; j < std::min(model.actions(), 2); ++j) {
    const std::string& name = model.coordinates[model.dimension + j].name;
    add_detail(section, comparison,
               {{name}, [name](const Row& row) { return row.details["actions"][name]; }},
               "The action that the method chose.");
  }
  const auto add = [&](const char* heading, int decimals, const char* key, const char* meaning) {
    add_detail(section, comparison,
               {{heading, decimals, Column::Notation::fixed},
                [key](const Row& row) { return row.details[key]; }},
               meaning);
  };
  add("k-hat", 2, "khat",
      "Pareto's k̂, the weight of the tail of the ratios posterior/q. Above about 0.7, q is too "
      "narrow somewhere to be corrected by weighting its draws.");
  add("R-hat", 3, "rhat",
      "R̂ compares independent chains. It is 1 if they agree, and should be below 1.01.");
  add("ESS", 0, "ess",
      "The effective sample size: how many independent draws would tell as much, for the worst "
      "parameter.");
}

Table iterate_table(const Series& series, std::size_t index) {
  const Row& row = series.rows.back();
  const Value& iterates = row.details["iterates"];
  Table table{fmt::format("iterates-{}-{}", index + 1, series.method),
              title_with_state(series, row) + ": each iterate from the start",
              {{"iteration"}, {"F", 10}}};
  std::ranges::replace(table.name, '_', '-');
  for (const Value& heading : iterates["columns"].items())
    table.columns.push_back({heading.text()});
  for (std::size_t i = 0; const Value& iterate : iterates["rows"].items()) {
    table.rows.push_back({i, row.history.at(i)});
    table.rows.back().insert(table.rows.back().end(), iterate.items().begin(),
                             iterate.items().end());
    ++i;
  }
  table.data_only = table.rows.size() > 25 || table.columns.size() > 8;
  return table;
}

std::vector<std::string> findings(const Comparison& comparison) {
  std::vector<std::string> found;
  for (const Series& series : comparison.series) {
    if (!is_of<Laplace>(series) || series.rows.empty() || !series.rows[0].converged) continue;
    const double estimate = series.rows[0].details["log_evidence"].number();
    const double error = std::abs(estimate - comparison.summary["log_evidence"].number());
    const bool measured = comparison.summary["log_evidence_error"].defined();
    found.push_back(
        fmt::format("From the curvature at the mode, Laplace's method estimates ln Z ≈ {}.",
                    supported_digits(estimate, measured ? std::optional(error) : std::nullopt, 6)));
  }
  return found;
}

}  // namespace

Section present(const Problem& problem, const Model& model, const std::vector<Task>& tasks,
                const Comparison& comparison, const AsTyped& typed) {
  Section section{.title = "Variational Bayes",
                  .gap_meaning = "KL(q ‖ posterior)",
                  .statement = statement(problem, model, typed),
                  .findings = findings(comparison),
                  .answer = answer(problem, model, comparison)};
  define_symbols(model, comparison, section);
  define_series_columns(section, comparison);
  add_columns(model, comparison, section);
  std::set<std::size_t> derived;  // Each kind of method once.
  for (const Task& task : tasks) {
    std::optional<Derivation> derivation = derivation_of(task.method);
    if (!derivation || !derived.insert(task.method.index()).second) continue;
    section.derivations.push_back(*std::move(derivation));
  }
  if (comparison.best) section.tables = estimate_tables(model, comparison);
  for (std::size_t i = 0; i < comparison.series.size(); ++i) {
    const Series& series = comparison.series[i];
    if (series.rows.empty()) continue;
    if (series.reference && series.succeeded()) section.minimum = series.rows[0].functional;
    if (series.rows.back().details["iterates"].defined())
      section.tables.push_back(iterate_table(series, i));
  }
  return section;
}

std::string label_of(const std::string& name, const Value& summary) {
  const std::size_t bracket = name.find('[');
  if (bracket == std::string::npos) return name;
  const std::string vector = name.substr(0, bracket);
  const Value& group =
      summary["groups"][vector][std::strtoul(name.c_str() + bracket + 1, nullptr, 10) - 1];
  return group.defined() ? element_label(vector, group.text()) : name;
}

void add_sweep_table(const Sweep& sweep, Section& section) {
  Table table{"mean-and-variance", "Mean and variance against " + sweep.name, {{sweep.name}}};
  table.data_only = true;
  std::map<double, std::size_t> line;
  for (const double value : sweep.values) {
    line[value] = table.rows.size();
    table.rows.push_back({value});
  }
  for (const Series& series : section.series) {
    // Every row has the same quantities in the same order, unless the sweep changes a length.
    const auto member = [](const Value& record, std::size_t place,
                           const std::string& name) -> const Value& {
      const Value::Record& all = record.members();
      return place < all.size() && all[place].first == name ? all[place].second : record[name];
    };
    for (std::size_t place = 0; const auto& [name, unused] : section.summary["mean"].members()) {
      table.columns.push_back(
          {fmt::format("mean of {} ({})", label_of(name, section.summary), series.label)});
      table.columns.push_back(
          {fmt::format("variance of {} ({})", label_of(name, section.summary), series.label)});
      for (std::vector<Value>& cells : table.rows) cells.resize(table.columns.size());
      for (const Row& row : series.rows) {
        const Value& sd = member(row.details["sd"], place, name);
        const auto end = table.rows[line.at(*row.at)].end();
        end[-2] = member(row.details["mean"], place, name);
        end[-1] = sd.defined() ? Value(sd.number() * sd.number()) : Value();
      }
      ++place;
    }
  }
  section.tables.push_back(std::move(table));
}

Table& GridTables::table(const std::string& name, const std::string& caption) {
  const auto found = std::ranges::find(tables_, name, &Table::name);
  return found != tables_.end()
             ? *found
             : tables_.emplace_back(Table{.name = name, .caption = caption, .data_only = true});
}

void GridTables::add(const Array& grid, const Model& model, const Comparison& comparison,
                     const std::string& heading) {
  const auto add_column = [&](const std::string& name, const std::string& caption,
                              const Array& values) {
    Table& t = table(name, caption);
    if (t.columns.empty()) {
      t.columns.push_back({model.coordinates[0].name});
      for (const double theta : grid) t.rows.push_back({theta});
    }
    t.columns.push_back({heading});
    t.rows.resize(grid.size());
    for (Index i = 0; i < grid.size(); ++i) t.rows[i].emplace_back(values(i));
  };
  const Bounds& bounds = model.coordinates[0].bounds;
  const auto inside = grid >= bounds.lower && grid <= bounds.upper;
  const Array prior = Energy(model, {.free = false, .likelihood = false})(grid),
              joint = Energy(model, {.free = false})(grid);
  const auto density = [&](const Array& energy) -> Array {
    return inside.select(
        energy.unaryExpr([](double e) { return std::isfinite(e) ? std::exp(-e) : 0; }), 0);
  };
  add_column("likelihood", "The likelihood", density(joint - prior));
  add_column("prior", "The prior", density(prior));
  add_column("joint", "The joint density", density(joint));

  for (std::size_t i = 0; const Series& series : comparison.series) {
    ++i;
    if (series.rows.empty() || !series.rows.back().trial || is_of<Mcmc>(series)) continue;
    const Row& row = series.rows.back();
    const bool repeated = std::ranges::count(comparison.series, series.method, &Series::method) > 1;
    std::string name = "posterior-" + series.method + (repeated ? "-" + std::to_string(i) : "");
    std::ranges::replace(name, '_', '-');
    add_column(name, "The posterior by " + series.label, (*row.trial)(grid));
    if (!series.reference) continue;
    Table& marginal = table("marginal", "The marginal density of the data, Z");
    marginal.columns = {{"at"}, {"Z"}};
    marginal.rows.push_back({heading, std::exp(-*row.functional)});
  }
}

}  // namespace ritzkit::bayes
