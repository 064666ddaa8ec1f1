#include <ritzkit/common/core/text.hpp>
#include <ritzkit/common/formula/lexer.hpp>
#include <ritzkit/common/formula/vocabulary.hpp>
#include <ritzkit/common/study/method.hpp>
#include <ritzkit/stochastic/choice/weigh.hpp>
#include <ritzkit/stochastic/families/family.hpp>
#include <ritzkit/stochastic/model/forward.hpp>
#include <ritzkit/stochastic/prediction/predictor.hpp>
#include <ritzkit/stochastic/study/read.hpp>
#include <ritzkit/stochastic/study/side.hpp>

#include <boost/mp11.hpp>
#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

using Kind = Entry::Kind;
using Keys = std::vector<std::string>;

/// The data files read so far, which a sweep does not read again.
using DataFiles = std::map<std::filesystem::path, DataFile>;

constexpr int largest = 1'000'000'000;  ///< The plan knows the true limits.

std::vector<Text> texts(const Entry* entry) {
  std::vector<Text> list;
  if (!entry || (entry->is(Kind::list) && entry->children.empty())) return list;
  for (const Entry& item : entry->one_or_more()) list.push_back(item.text());
  return list;
}

bool is_missing_item(const Entry& item) {
  return item.is(Kind::text) ? is_missing(item.string) : std::isnan(item.value);
}

/// Whether it is a word that means no number.
bool is_group_name(const Entry& e, const Scope& scope) {
  return e.is(Kind::text) && !scope.has(e.string) && e.string != "pi" && !e.string.empty() &&
         e.string.find_first_of("(/*^+") == std::string::npos &&
         e.string.find_first_not_of("0123456789.eE- ") != std::string::npos;
}

/// A list of words, one of which means no number, is a column of groups.
bool is_groups(const Entry& entry, const Scope& scope) {
  return entry.is(Kind::list) &&
         std::ranges::all_of(entry.items(), [](const Entry& e) { return e.is(Kind::text); }) &&
         std::ranges::any_of(entry.items(),
                             [&](const Entry& e) { return is_group_name(e, scope); });
}

/// Reads lists of numbers, lists of group names and matrices.
struct ColumnReader {
  const Scope& scope;
  bool may_lack = false;  ///< Whether a value may be missing.

  [[nodiscard]] Observed operator()(const Entry& entry) const {
    if (entry.column) {
      Observed whole(entry.key, *entry.column);
      whole.columns = entry.matrix_columns;
      return whole;
    }
    const std::span<const Entry> items = entry.one_or_more();
    if (!items.empty() && items[0].is(Kind::list)) return matrix(entry);
    if (is_groups(entry, scope)) return groups(entry);
    Observed observed(entry.key, Array(std::ssize(items)));
    for (const Entry& item : items) add(item, observed);
    return observed;
  }

  [[nodiscard]] Observed groups(const Entry& entry) const {
    std::vector<std::string> names;
    std::vector<Location> locations;
    for (const Entry& item : entry.one_or_more()) {
      names.push_back(may_lack && is_missing_item(item) ? "" : item.text().value);
      locations.push_back(item.location);
    }
    Observed observed = Observed::groups(entry.key, names);
    observed.locations = std::move(locations);
    return observed;
  }

  [[nodiscard]] Observed matrix(const Entry& entry) const {
    const Index columns = std::ssize(entry.items()[0].items());
    Observed observed(entry.key, Array(std::ssize(entry.items()) * columns));
    observed.columns = columns;
    for (const Entry& row : entry.items()) {
      if (std::ssize(row.items()) != columns) {
        row.fail(
            fmt::format("this row of the matrix has {}, and the first has {}. They must agree.",
                        counted(row.items().size(), "number"), columns));
      }
      for (const Entry& item : row.items()) add(item, observed);
    }
    return observed;
  }

  void add(const Entry& item, Observed& observed) const {
    double& value = observed.column.values(std::ssize(observed.locations));
    observed.locations.push_back(item.location);
    if (item.is(Kind::boolean)) {
      value = item.boolean() ? 1 : 0;
    } else if (!is_missing_item(item) || scope.has(item.string)) {
      value = item.number(scope);
    } else if (may_lack) {
      value = NAN;
    } else {
      item.fail(
          fmt::format("a value of \"{}\" is missing, and it must be a finite number. Fill it "
                      "in; or in data, leave such rows out with missing = \"drop\".",
                      item.key.value));
    }
  }
};

void read_data(const Entry& data, const Scope& scope, DataFiles& files, Problem& problem) {
  if (data.frame) {
    problem.file = *data.frame;
  } else if (data.is(Kind::text)) {
    problem.file = files.try_emplace(data.file(), data.file(), data.location).first->second;
  } else if (data.is(Kind::table)) {
    const ColumnReader read{scope, problem.drop_missing};
    for (const Entry& column : data.members()) problem.data.push_back(read(column));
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

/// A user's basis functions. The parameters stay variables, and the plan checks the other names.
std::vector<Formula> read_basis(const Entry& table, Scope scope, const Problem& problem) {
  const auto is_parameter = [&](const std::string& name) {
    return std::ranges::any_of(problem.parameters, [&](const Text& declaration) {
      return std::ranges::count(tokenize(declaration), name, &Token::text) > 0;
    });
  };
  scope.extend([&](const Syntax& s, Scope&) -> std::optional<Formula> {
    if (s.kind == Syntax::Kind::index) return Formula::variable(to_text(s));
    if (s.kind != Syntax::Kind::name || (named_constant(s.text) && !is_parameter(s.text)))
      return std::nullopt;
    return Formula::variable(s.text);
  });
  const Entry* count = table.find("terms");
  const Sizes terms = count ? count->sizes(scope, 1, 100) : Sizes();
  const Entry& entry = table.at("functions");
  if (!count && !entry.is(Kind::list)) return {entry.formula(scope)};
  std::vector<Formula> functions = read_functions(entry, scope, terms);
  if (count && terms.back() > std::ssize(functions)) {
    count->fail(fmt::format(
        "terms goes up to {}, but the list has only {}. List more, or write one formula in i.",
        terms.back(), counted(functions.size(), "function")));
  }
  if (count) functions.resize(terms.back());
  return functions;
}

/// A method has the keys that its options have.
template <class Options>
Options read_method(const Entry& table, const Scope& scope, const Problem& problem) {
  Options m;
  Keys keys;
  const auto find = [&](const char* key) { return table.find(keys.emplace_back(key)); };
  const auto read_sizes = [&](const char* key, auto& sizes) {
    if (const Entry* e = find(key)) sizes = e->sizes(scope, 0, largest);
  };
  if constexpr (requires { m.degree; }) read_sizes("degree", m.degree);
  if constexpr (requires { m.cells; }) read_sizes("cells", m.cells);
  if constexpr (requires { m.draws; }) {
    if (const Entry* e = find("draws")) m.draws = e->integer(scope, 1, largest);
  }
  if constexpr (requires { m.own_coordinates; }) {
    if (const Entry* e = find("coordinates"))
      m.own_coordinates = e->choice({"own", "unconstrained"}) == "own";
  }
  if constexpr (requires { m.functions; }) keys.insert(keys.end(), {"functions", "terms"});
  if constexpr (requires { m.solver; }) keys.insert(keys.end(), {"solver", "iterations", "step"});
  keys.emplace_back("label");
  table.allow(keys);
  if constexpr (requires { m.functions; }) {
    if (table.find("functions") || table.find("terms"))
      m.functions = read_basis(table, scope, problem);
  }
  return with_common_keys(std::move(m), table, scope);
}

Keys method_names() {
  Keys names;
  boost::mp11::mp_for_each<Method>([&](const auto& m) { names.emplace_back(m.family.name); });
  return names;
}

std::vector<Method> read_methods(const Entry& table, const Scope& scope, const Problem& problem) {
  std::vector<Method> methods;
  for (const Entry* entry : method_tables(table, method_names())) {
    boost::mp11::mp_for_each<Method>([&]<class Options>(const Options&) {
      if (entry->key.value == Options::family.name)
        methods.emplace_back(read_method<Options>(*entry, scope, problem));
    });
  }
  return methods;
}

Array read_grid(const Entry& grid, const Scope& scope, int most = 10001) {
  grid.allow({"from", "to", "points"});
  return Array::LinSpaced(grid.at("points").integer(scope, 1, most), grid.at("from").number(scope),
                          grid.at("to").number(scope));
}

bool names_groups(const Problem& problem, const Text& name) {
  for (const Observed& observed : problem.data) {
    if (observed.name.value == name.value) return !observed.column.groups.empty();
  }
  const std::optional<int> column = problem.file ? problem.file->find(name) : std::nullopt;
  return column && !problem.file->complete_rows({*column}).column(*column).groups.empty();
}

void read_predictors(const Entry& table, const Scope& scope, Problem& problem) {
  problem.predict_anyway = true;
  const ColumnReader read{scope};
  for (const Entry& entry : table.members()) {
    if (entry.is(Kind::table)) {
      problem.predict.emplace_back(entry.key, read_grid(entry, scope, most_new_rows));
    } else {
      const bool words =
          std::ranges::any_of(entry.one_or_more(), [](const Entry& e) { return e.is(Kind::text); });
      problem.predict.push_back(words && names_groups(problem, entry.key) ? read.groups(entry)
                                                                          : read(entry));
    }
  }
}

Setup read_setup(const Entry& table, const Scope& scope, DataFiles& files) {
  Keys keys{"parameters", "data", "model",   "energy",  "actions", "start",
            "reference",  "grid", "missing", "predict", "label"};
  std::ranges::copy(method_names(), std::back_inserter(keys));
  table.allow(keys);

  Setup setup{{.parameters = texts(&table.at("parameters")),
               .actions = texts(table.find("actions")),
               .definitions = scope,
               .location = table.location}};
  Problem& problem = setup.problem;
  if (const Entry* missing = table.find("missing"))
    problem.drop_missing = missing->choice({"refuse", "drop"}) == "drop";
  if (const Entry* data = table.find("data")) read_data(*data, scope, files, problem);
  if (const Entry* model = table.find("model")) problem.model = model->text();
  if (const Entry* energy = table.find("energy")) {
    problem.energy = energy->is(Kind::number) ? Expression(Formula(energy->value)) : energy->text();
  }
  if (const Entry* start = table.find("start")) {
    for (const Entry& entry : start->members()) add_start(entry.key, entry, scope, problem.start);
  }
  if (const Entry* reference = table.find("reference")) problem.reference = reference->boolean();
  if (const Entry* grid = table.find("grid")) setup.grid = read_grid(*grid, scope);
  if (const Entry* predict = table.find("predict")) read_predictors(*predict, scope, problem);
  if (const Entry* label = table.find("label")) setup.label = label->text().value;
  setup.methods = read_methods(table, scope, problem);
  return setup;
}

/// Gives the model its forward problem, in the names that it declares.
void introduce(const ForwardSide& forward, double at, bool shows_fields, Setup& setup) {
  std::vector<std::string> names;
  Problem declaring = setup.problem;
  if (is_sharp(declaring)) declaring.parameters = {idle_parameter};
  for (const DeclaredName& each : declared_names(std::move(declaring))) {
    if (!each.length) names.push_back(each.name.value);
    for (int i = 1; i <= each.length.value_or(0); ++i)
      names.push_back(fmt::format("{}[{}]", each.name.value, i));
  }
  setup.problem.forward = forward.pose(at, names);
  if (shows_fields) setup.on_inferred = std::bind_front(forward.learn, at);
}

ProblemKind kind_with(const std::optional<ForwardSide>& forward) {
  const auto setup_of = [forward](const Reader& read, bool is_first) {
    return [read, forward, is_first, files = DataFiles()](double at) mutable {
      const auto [table, scope, symbols] = read(at);
      Setup setup = read_setup(table, scope, files);
      setup.typed = AsTyped(table, scope, symbols);
      if (forward) introduce(*forward, at, is_first, setup);
      return setup;
    };
  };
  return {.key = "bayes",
          .side = [=](const Reader& read) { return side(setup_of(read, true)); },
          .extension = ".dat",
          .translate = translate_paper_input,
          .several =
              [=](const std::vector<Reader>& readers) {
                std::vector<std::function<Setup(double)>> setups;
                for (const Reader& read : readers)
                  setups.emplace_back(setup_of(read, setups.empty()));
                return sides(setups);
              },
          .inverse = kind_with};
}

}  // namespace

ProblemKind kind() { return kind_with(std::nullopt); }

}  // namespace ritzkit::bayes
