#include <ritzkit/common/core/text.hpp>
#include <ritzkit/common/formula/lexer.hpp>
#include <ritzkit/stochastic/model/declaration.hpp>
#include <ritzkit/stochastic/model/missing.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

/// The names in a problem's formulas that it does not declare or define itself.
class FreeNames {
 public:
  explicit FreeNames(const Problem& problem) : problem_(problem) {
    std::set<std::string> own;
    for (const std::vector<Text>* list : {&problem.parameters, &problem.actions}) {
      for (const Text& text : *list) {
        const Declaration d = parse_declaration(
            text, "a parameter", [&](const std::string& name) { return !own.contains(name); });
        own.insert(d.name());
        add(d.syntax);
      }
    }
    for (const Statement& line : parse_statements(problem.model)) {
      if (!line.random) own.insert(line.left.text);
      add(line.left);
      add(line.right);
    }
    for (const Expression* expression : {&problem.energy, &problem.log_density}) {
      if (const auto* text = std::get_if<Text>(&expression->form)) add(parse(*text));
    }
    std::erase_if(found, [&](const auto& entry) {
      return own.contains(entry.first) || problem.definitions.has(entry.first);
    });
  }

  std::map<std::string, Location> found;

 private:
  void add(const Syntax& syntax) {
    for (const Syntax& argument : syntax.arguments) add(argument);
    if (syntax.kind != Syntax::Kind::name && syntax.kind != Syntax::Kind::index) return;
    if (!found.emplace(syntax.text, syntax.location).second) return;
    if (const Syntax* definition = problem_.definitions.definition(syntax.text)) add(*definition);
  }

  const Problem& problem_;
};

Observed with_rows(const Observed& all, const std::vector<Index>& rows) {
  const Index width = std::max<Index>(all.columns, 1);
  std::vector<Index> cells;
  for (const Index row : rows) {
    for (Index j = 0; j < width; ++j) cells.push_back(row * width + j);
  }
  Observed some(all.name, Array(all.column.values(cells)));
  if (!all.column.groups.empty()) {  // A group that has lost all its rows is gone.
    std::vector<std::string> names;
    for (const double group : some.column.values)
      names.push_back(all.column.groups[std::lround(group) - 1]);
    some = Observed::groups(all.name, names);
  }
  some.columns = all.columns;
  if (all.locations.empty()) return some;
  for (const Index cell : cells) some.locations.push_back(all.locations[cell]);
  return some;
}

/// Columns of one length are taken for one table. Returns how many rows are left out.
Index drop_rows(std::vector<Observed>& data) {
  std::map<Index, std::vector<bool>> incomplete;  // By the length of the table.
  for (const Observed& observed : data) {
    std::vector<bool>& rows = incomplete[observed.rows()];
    rows.resize(observed.rows());
    for (Index cell = 0; cell < observed.column.values.size(); ++cell) {
      if (std::isnan(observed.column.values(cell)))
        rows[cell / std::max<Index>(observed.columns, 1)] = true;
    }
  }
  for (Observed& observed : data) {
    std::vector<Index> kept;
    for (Index row = 0; const bool lacks : incomplete[observed.rows()]) {
      if (!lacks) kept.push_back(row);
      ++row;
    }
    observed = with_rows(observed, kept);
  }
  Index dropped = 0;
  for (const auto& [length, rows] : incomplete) dropped += std::ranges::count(rows, true);
  return dropped;
}

}  // namespace

Problem complete_rows(const Problem& problem, Model& model) {
  std::map<std::string, Location> used = FreeNames(problem).found;
  Problem complete = problem;
  std::erase_if(complete.data, [&](const Observed& o) { return used.erase(o.name.value) == 0; });
  model.rows_left_out = drop_rows(complete.data);
  bool any_empty = std::ranges::any_of(complete.data, [](const auto& o) { return o.rows() == 0; });
  if (problem.file) {
    std::vector<int> columns;
    for (const auto& [name, location] : used) {
      if (const std::optional<int> column = problem.file->find({name, location}))
        columns.push_back(*column);
    }
    complete.file = problem.file->complete_rows(columns);
    model.rows_left_out += complete.file->rows_left_out();
    any_empty = any_empty || complete.file->rows() == 0;
  }
  if (any_empty) {
    throw InputError(problem.location,
                     "every row lacks a value in a column that the model uses, so none is left. "
                     "Fill the column in, or take it out of the model.");
  }
  if (model.rows_left_out > 0) {
    model.notes.push_back(fmt::format("The data are used without {} in which a value is missing.",
                                      counted(model.rows_left_out, "row")));
  }
  return complete;
}

}  // namespace ritzkit::bayes
