#include <ritzkit/common/core/text.hpp>
#include <ritzkit/common/data/numeral.hpp>
#include <ritzkit/common/formula/program.hpp>
#include <ritzkit/common/formula/vocabulary.hpp>
#include <ritzkit/stochastic/model/algebra.hpp>
#include <ritzkit/stochastic/model/law.hpp>
#include <ritzkit/stochastic/model/missing.hpp>
#include <ritzkit/stochastic/model/names.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ritzkit::bayes {
namespace {

using Kind = Syntax::Kind;

constexpr std::size_t most_groups_in_a_note = 30;

const std::vector<std::string>& model_functions() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> list{"sum", "mean"};
    for (const std::string& name : law_names())
      list.insert(list.end(), {name + "_pdf", name + "_cdf"});
    return list;
  }();
  return names;
}

/// The first row that holds a word, if other rows hold numbers.
std::optional<Index> stray_word(const DataColumn& column) {
  const auto is_number = [](const std::string& group) { return read_numeral(group).has_value(); };
  if (std::ranges::none_of(column.groups, is_number)) return std::nullopt;
  for (Index row = 0; row < column.values.size(); ++row) {
    if (!is_number(column.groups[std::lround(column.values(row)) - 1])) return row;
  }
  return std::nullopt;
}

std::string numbering(const std::string& column, const std::vector<std::string>& groups) {
  std::string list;
  for (std::size_t i = 0; i < std::min(groups.size(), most_groups_in_a_note); ++i)
    list += fmt::format("{}{} = {}", i == 0 ? "" : ", ", i + 1, groups[i]);
  if (groups.size() > most_groups_in_a_note) list += ", and so on as they first appear";
  return fmt::format("The groups of \"{}\" are numbered {}.", column, list);
}

}  // namespace

Names::Names(const Problem& problem, Model& model)
    : complete_(problem.drop_missing ? std::optional(complete_rows(problem, model)) : std::nullopt),
      problem_(complete_ ? *complete_ : problem),
      model_(model),
      scope_(problem.definitions),
      groups_(model),
      observables_(*this) {
  read_data();
  std::vector<std::string> names = observables_.names(), functions = model_functions();
  if (problem.file) std::ranges::copy(problem.file->headers(), std::back_inserter(names));
  if (problem.forward) functions.push_back(problem.forward->unknown);
  scope_.extend([this](const Syntax& syntax, Scope& scope) { return extension(syntax, scope); },
                std::move(names), std::move(functions));
  scope_.overload([this](const Syntax& syntax, Scope& scope) { return operation(syntax, scope); });
  declare_all();
  if (problem.forward) read_theta();
}

void Names::read_data() {
  for (const Observed& observed : problem_.data) {
    const Array& values = observed.column.values;
    if (values.size() == 0 || !values.allFinite()) {
      const char* cure =
          values.hasNaN() ? " With missing = \"drop\", rows that lack a value are left out." : "";
      throw InputError(observed.name.location,
                       fmt::format("the data \"{}\" must hold at least one number, and finite "
                                   "numbers only.{}",
                                   observed.name.value, cure));
    }
    scope_.declare(observed.name,
                   add_column(observed.name.value, observed.column, observed.columns),
                   "in the data");
    if (!observed.locations.empty()) {
      places_[observed.name.value] = [&observed](Index row) { return observed.locations[row]; };
    }
  }
  if (!problem_.file) return;
  for (const std::string& name : scope_.names()) {
    const Syntax* definition = scope_.definition(name);
    refuse_column({name, definition ? definition->location : problem_.location});
  }
}

void Names::refuse_column(const Text& name) const {
  if (problem_.file && std::ranges::count(problem_.file->headers(), name.value) > 0) {
    throw InputError(name.location, fmt::format("\"{}\" is already a column of the data file. "
                                                "Give one of the two another name.",
                                                name.value));
  }
}

bool Names::is_datum(const Text& name) const {
  const auto is_it = [&](const Observed& o) { return o.name.value == name.value; };
  if (std::ranges::any_of(problem_.data, is_it)) return true;
  if (scope_.has(name.value)) return places_.contains(name.value);
  return problem_.file && problem_.file->find(name);
}

bool Names::means_nothing(const Syntax& syntax, const Scope& scope) const {
  return syntax.kind == Kind::name && !scope.has(syntax.text) && !scope_.has(syntax.text) &&
         !is_datum({syntax.text, syntax.location}) &&
         std::ranges::count(observables_.names(), syntax.text) == 0;
}

Formula Names::add_column(const std::string& name, const DataColumn& column, Index matrix_columns) {
  if (column.groups.empty())
    return add_variable(model_, name,
                        {.label = name, .values = column.values, .columns = matrix_columns});
  const Formula f = groups_.add(name, column);
  const Variable& variable = model_.variables.at(name);
  if (variable.text) model_.notes.push_back(numbering(name, column.groups));
  if (const auto alike = look_alikes(column.groups); alike && variable.text) {
    model_.notes.push_back(fmt::format(
        "In \"{}\", \"{}\" and \"{}\" count as two groups. If they are one, spell them alike.",
        name, alike->first, alike->second));
  }
  return variable.rows() == 1 ? Formula(variable.values(0)) : f;
}

std::optional<Formula> Names::column(const Text& name) {
  const std::optional<int> found = problem_.file ? problem_.file->find(name) : std::nullopt;
  if (!found) return std::nullopt;
  const Formula f = add_column(name.value, problem_.file->column(*found));
  places_[name.value] = [this, found](Index row) { return problem_.file->location(row, *found); };
  scope_.declare(name, f, "a column");
  return f;
}

bool Names::reduces(const Syntax& call) {
  const std::string& name = call.text;
  const bool extremum = (name == "min" || name == "max") && call.arguments.size() == 1;
  return call.kind == Kind::call && (name == "sum" || name == "mean" || extremum);
}

std::optional<Formula> Names::extension(const Syntax& syntax, Scope& scope) {
  if (syntax.kind == Kind::index) return index(syntax, scope);
  if (reduces(syntax)) return reduce(syntax);
  if (syntax.kind == Kind::call) {
    if (std::optional<Formula> found = observables_.point_value(syntax, scope)) return found;
    return distribution_function(syntax, *this, [&](const Syntax& s) { return scope.lower(s); });
  }
  if (std::optional<Formula> found = column({syntax.text, syntax.location})) return found;
  if (std::optional<Formula> found = observables_.named(syntax)) return found;
  if (lower_case(syntax.text) == "inf" || syntax.text == "infinity") return infinity;
  return std::nullopt;
}

std::optional<Formula> Names::operation(const Syntax& syntax, Scope& scope) {
  const std::vector<Syntax>& a = syntax.arguments;
  if (syntax.text == "*") {
    const Formula left = scope.lower(a[0]), right = scope.lower(a[1]);
    const bool any_matrix = std::ranges::any_of(problem_.data, &Observed::columns);
    return any_matrix && matrix_in(left) ? matrix_product(left, right, syntax) : left * right;
  }
  if ((syntax.text != "==" && syntax.text != "!=") || !means_nothing(a[1], scope))
    return std::nullopt;
  const DataColumn* text = groups_.column(scope.lower(a[0]));
  if (!text) return std::nullopt;

  // The name must be a group of the data, though a new row need not be in it.
  const std::vector<std::string>& known = groups_.column(lower(a[0]))->groups;
  if (std::ranges::count(known, a[1].text) == 0) {
    throw InputError(a[1].location, fmt::format("\"{}\" is no group of \"{}\".{}", a[1].text,
                                                to_text(a[0]), suggestion(a[1].text, known)));
  }
  const Index group = std::ranges::find(text->groups, a[1].text) - text->groups.begin() + 1;
  const Array same = (text->values == static_cast<double>(group)).cast<double>();
  return add_variable(model_, "data #", {to_text(syntax), syntax.text == "==" ? same : 1 - same});
}

const Variable* Names::matrix_in(const Formula& f) const {
  for (const std::string& name : variables(f)) {
    if (model_.variables.at(name).columns > 0) return &model_.variables.at(name);
  }
  return nullptr;
}

Formula Names::matrix_column(const Formula& f, int j, const Location& place) {
  const Variable& matrix = *matrix_in(f);
  for (const std::string& name : variables(f)) {
    const Variable& other = model_.variables.at(name);
    if (other.rows() == 1 || (other.rows() == matrix.rows() && other.columns == matrix.columns))
      continue;
    throw InputError(place, fmt::format("the matrix \"{}\" and \"{}\" differ in shape, so they do "
                                        "not combine element by element. For a product with a "
                                        "vector, write the matrix first: X * b.",
                                        matrix.label, other.label));
  }
  std::vector<int> cells;
  for (Index cell = j; cell < matrix.rows(); cell += matrix.columns)
    cells.push_back(static_cast<int>(cell));
  return pick(f, cells);
}

Formula Names::matrix_product(const Formula& left, const Formula& right, const Syntax& syntax) {
  if (matrix_in(right)) {
    throw InputError(syntax.location,
                     "two matrices cannot be multiplied. Put their product in the data.");
  }
  const Index columns = matrix_in(left)->columns, length = rows({right}, syntax.location);
  if (length == 1 && columns > 1) return left * right;
  if (length != columns) {
    throw InputError(syntax.location,
                     fmt::format("the matrix \"{}\" has {} and \"{}\" has {}. They must agree.",
                                 matrix_in(left)->label, counted(columns, "column"),
                                 to_text(syntax.arguments[1]), counted(length, "element")));
  }
  std::vector<Formula> terms;
  for (int j = 0; j < columns; ++j)
    terms.push_back(matrix_column(left, j, syntax.location) * pick(right, {j}));
  return balanced_sum(terms);
}

Formula Names::index(const Syntax& syntax, Scope& scope) {
  const Formula whole = lower({Kind::name, syntax.text, 0, {}, syntax.location});
  const Syntax& where = syntax.arguments[0];
  const Index n = rows({whole}, syntax.location);
  if (means_nothing(where, scope)) {
    if (const std::optional<int> element = groups_.element(whole, n, where.text))
      return pick(whole, {*element});
    if (const std::vector<std::string> known = groups_.of(whole); !known.empty()) {
      throw InputError(where.location,
                       fmt::format("\"{}\" has no element for the group \"{}\".{}", syntax.text,
                                   where.text, suggestion(where.text, known)));
    }
  }
  const Formula position = scope.lower(where);
  if (!inputs(position).empty()) {
    throw InputError(where.location, fmt::format("the index \"{}\" depends on a parameter. It must "
                                                 "be a whole number or a column of groups.",
                                                 to_text(where)));
  }
  const DataColumn* text = groups_.column(position);
  std::vector<int> chosen;
  for (const double i : text ? groups_.match(whole, n, *text, where.location) : values(position)) {
    if (!(i >= 1 && i <= static_cast<double>(n) && i == std::round(i))) {
      throw InputError(
          location(position, std::ssize(chosen), where.location),
          fmt::format("there is no {0}[{1:g}]: \"{0}\" has {2}, and an index counts from 1. {3}",
                      syntax.text, i, counted(n, "element"),
                      i == 0 ? fmt::format("Write {}[{} + 1].", syntax.text, to_text(where))
                             : "Check its length and the index."));
    }
    chosen.push_back(static_cast<int>(i) - 1);
  }
  return pick(whole, chosen);
}

Formula Names::reduce(const Syntax& call) {
  if (call.arguments.size() != 1) {
    throw InputError(call.location, fmt::format("{} takes one column or vector.", call.text));
  }
  const Formula f = lower(call.arguments[0]);
  const Index n = rows({f}, call.location);
  const double factor = call.text == "mean" ? 1 / static_cast<double>(n) : 1;
  if (n == 1) return f;
  if (inputs(f).empty()) {
    const Array v = values(f);
    if (call.text == "min") return v.minCoeff();
    if (call.text == "max") return v.maxCoeff();
    return factor * v.sum();
  }
  if (call.text == "min" || call.text == "max") {
    Formula best = pick(f, {0});
    if (n > most_coupled) {
      throw InputError(call.location, fmt::format("{} over parameters takes at most {} rows.",
                                                  call.text, most_coupled));
    }
    for (int i = 1; i < n; ++i) best = ritzkit::call(call.text, {best, pick(f, {i})});
    return best;
  }
  return factor * sum({f, n}, to_text(call));
}

Formula Names::sum(const Line& line, const std::string& label) {
  if (!declared_) {
    throw InputError(
        problem_.location,
        fmt::format("\"{}\" depends on a parameter, so it cannot be a length.", label));
  }
  const int input = static_cast<int>(model_.coordinates.size() + model_.sums.size());
  model_.sums.push_back(line);
  return add_variable(model_, sum_name(input), {label, {}, {input}});
}

Index Names::rows(const std::vector<Formula>& formulas, const Location& place) const {
  const Variable* first = nullptr;
  for (const Formula& node : nodes(formulas)) {
    if (node.op() != Op::variable) continue;
    const Variable& variable = model_.variables.at(node.name());
    if (variable.text) {
      const DataColumn* text = groups_.column(node);
      if (const std::optional<Index> row = text ? stray_word(*text) : std::nullopt) {
        throw InputError(
            location(node, *row, place),
            fmt::format("\"{}\" holds numbers, but \"{}\" is none. Write the number alone, or "
                        "delete the row.",
                        variable.label, text->groups[std::lround(text->values(*row)) - 1]));
      }
      throw InputError(place, fmt::format("\"{0}\" holds text, which can only name groups, as in "
                                          "z[{0}] or {0} == NAME. To compute with it, write it as "
                                          "plain numbers, or as yes and no.",
                                          variable.label));
    }
    if (variable.columns > 0) {
      throw InputError(place, fmt::format("\"{0}\" is a matrix. It can multiply a vector, as in "
                                          "{0} * b, or stand in multi_normal or dirichlet.",
                                          variable.label));
    }
    if (variable.rows() == 1) continue;
    if (first && first->rows() != variable.rows()) {
      throw InputError(
          place, fmt::format("\"{}\" has {} rows and \"{}\" has {}. A line runs row by row, so "
                             "their lengths must agree; a vector with one element for each group "
                             "needs an index, as in z[group].",
                             first->label, first->rows(), variable.label, variable.rows()));
    }
    first = &variable;
  }
  return first ? first->rows() : 1;
}

std::vector<int> Names::inputs(const Formula& f) const {
  std::vector<bool> used(model_.input_count());
  std::vector<int> found;
  for (const std::string& name : variables(f)) {
    for (const int input : model_.variables.at(name).inputs) {
      const int place = model_.place_of(input);
      if (!used[place]) found.push_back(input);
      used[place] = true;
    }
  }
  std::ranges::sort(found);
  return found;
}

bool Names::is_random(const Formula& f) const {
  return std::ranges::any_of(variables(f), [&](const std::string& name) {
    const Variable& variable = model_.variables.at(name);
    if (variable.is_data()) return false;
    if (variable.is_observable()) return true;
    const Index sum = variable.inputs[0] - std::ssize(model_.coordinates);
    return variable.inputs[0] < model_.dimension || (sum >= 0 && is_random(model_.sums[sum].term));
  });
}

Array Names::values(const Formula& f) const {
  if (f.constant()) return Array::Constant(1, *f.constant());
  if (f.op() == Op::variable) return model_.variables.at(f.name()).values;
  const std::set<std::string> used = variables(f);
  Points columns(rows({f}, problem_.location), std::ssize(used));
  for (Index j = 0; const std::string& name : used) {
    columns.col(j++) = model_.variables.at(name).values;
  }
  return Program({f}, {used.begin(), used.end()})(columns).col(0);
}

Location Names::location(const Formula& f, Index row, const Location& otherwise) const {
  const std::set<std::string> used = variables(f);
  const auto place = used.size() == 1 ? places_.find(*used.begin()) : places_.end();
  return place == places_.end() ? otherwise : place->second(row);
}

}  // namespace ritzkit::bayes
