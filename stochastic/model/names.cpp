#include <ritzkit/common/core/text.hpp>
#include <ritzkit/common/formula/program.hpp>
#include <ritzkit/stochastic/model/names.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ritzkit::bayes {
namespace {

using Kind = Syntax::Kind;

const std::vector<std::string>& model_functions() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> list{"sum", "mean"};
    for (const Distribution& d : distributions()) list.push_back(std::string(d.name) + "_pdf");
    return list;
  }();
  return names;
}

/// The comparisons of a declaration, each as (smaller, larger).
void add_comparisons(const Syntax& syntax, std::vector<std::pair<Syntax, Syntax>>& pairs) {
  const std::vector<Syntax>& a = syntax.arguments;
  if (syntax.kind != Kind::operation) return;
  if (syntax.text == "and") {
    for (const Syntax& part : a) add_comparisons(part, pairs);
  }
  if (syntax.text.starts_with('<')) pairs.emplace_back(a[0], a[1]);
  if (syntax.text.starts_with('>')) pairs.emplace_back(a[1], a[0]);
}

}  // namespace

Names::Names(const Problem& problem, Model& model)
    : problem_(problem), model_(model), scope_(problem.definitions) {
  for (const Observed& observed : problem.data) {
    const Array& values = observed.column.values;
    if (values.size() == 0 || !values.allFinite()) {
      throw InputError(observed.name.location,
                       fmt::format("the data \"{}\" must hold at least one number, and finite "
                                   "numbers only.",
                                   observed.name.value));
    }
    scope_.declare(observed.name, add_data(observed.name.value, observed.column), "in the data");
    if (!observed.locations.empty()) {
      places_[observed.name.value] = [&observed](Index row) { return observed.locations[row]; };
    }
  }
  if (problem.file) {
    for (const std::string& name : scope_.names()) {
      const Syntax* definition = scope_.definition(name);
      refuse_column({name, definition ? definition->location : problem.location});
    }
  }
  scope_.extend([this](const Syntax& syntax, Scope&) { return extension(syntax); },
                problem.file ? problem.file->headers() : std::vector<std::string>{},
                model_functions());
}

void Names::refuse_column(const Text& name) const {
  if (problem_.file && std::ranges::count(problem_.file->headers(), name.value) > 0) {
    throw InputError(name.location, fmt::format("\"{}\" is already a column of the data file. "
                                                "Give one of the two another name.",
                                                name.value));
  }
}

void Names::define(const Text& name, const Syntax& definition) {
  refuse_column(name);
  scope_.define(name, definition);
}

void Names::declare(const Text& declaration, const std::string& role) {
  const Syntax syntax = parse(declaration);
  std::vector<std::pair<Syntax, Syntax>> pairs;
  add_comparisons(syntax, pairs);

  // The parameter is the middle of a chain, or else the side of a comparison that is a new name.
  const auto is_new = [&](const Syntax& s) {
    return (s.kind == Kind::name || s.kind == Kind::index) && !scope_.has(s.text);
  };
  const Syntax* subject = &syntax;
  if (pairs.size() == 1) {
    const Syntax &left = syntax.arguments[0], &right = syntax.arguments[1];
    subject = is_new(left) || !is_new(right) ? &left : &right;
  } else if (pairs.size() == 2) {
    subject = &syntax.arguments[0].arguments.back();
  }
  if (subject->kind != Kind::name && subject->kind != Kind::index) {
    throw InputError(
        declaration.location,
        fmt::format("\"{}\" does not declare {}. Write a name, with bounds or a length "
                    "if it has any: \"mu\", \"sigma > 0\", \"0 < p < 1\", \"z[8]\".",
                    declaration.value, role));
  }
  const Text name(subject->text, subject->location);
  refuse_column(name);

  Bounds bounds;
  for (const auto& [smaller, larger] : pairs) {
    if (to_text(smaller) == to_text(*subject)) {
      bounds.upper = std::min(bounds.upper, constant(larger));
    } else {
      bounds.lower = std::max(bounds.lower, constant(smaller));
    }
  }
  if (!(bounds.lower < bounds.upper)) {
    throw InputError(
        declaration.location,
        fmt::format("no number meets the bounds {}. The lower must be below the upper.",
                    bounds.declaration(name.value)));
  }

  const bool vector = subject->kind == Kind::index;
  Variable variable{name.value};
  for (int i = 1, n = vector ? length(subject->arguments[0]) : 1; i <= n; ++i) {
    const std::string element = vector ? fmt::format("{}[{}]", name.value, i) : name.value;
    variable.inputs.push_back(static_cast<int>(model_.coordinates.size()));
    model_.coordinates.push_back({element, bounds});
    model_.variables[element] = {element, {}, {variable.inputs.back()}};
  }
  const std::string key = variable.rows() == 1 ? model_.coordinates.back().name : name.value;
  scope_.declare(name, add(key, std::move(variable)), role);
}

double Names::constant(const Syntax& syntax) {
  const std::optional<double> value = lower(syntax).constant();
  if (!value || std::isnan(*value)) {
    throw InputError(syntax.location,
                     fmt::format("\"{}\" must be a single fixed number here. To keep b above a "
                                 "parameter a, declare \"gap > 0\" and define b = a + gap.",
                                 to_text(syntax)));
  }
  return *value;
}

/// A number, or a column of groups, which stands for how many there are.
int Names::length(const Syntax& size) {
  const Formula f = lower(size);
  const double n = inputs(f).empty() ? values(f).maxCoeff() : 0;
  if (!(n >= 1 && n <= most_parameters && n == std::round(n))) {
    throw InputError(size.location,
                     fmt::format("the length of a vector must be a whole number from 1 to {}, and "
                                 "this is {:g}.",
                                 most_parameters, n));
  }
  return static_cast<int>(n);
}

Formula Names::add(const std::string& name, Variable variable) {
  if (variable.is_data() && variable.rows() == 1) return variable.values(0);
  model_.variables[name] = std::move(variable);
  return Formula::variable(name);
}

Formula Names::add_data(const std::string& name, const DataColumn& column) {
  if (!column.groups.empty()) {
    std::string list;
    for (std::size_t i = 0; i < std::min<std::size_t>(column.groups.size(), 100); ++i) {
      list += fmt::format("{}{} = {}", i == 0 ? "" : ", ", i + 1, column.groups[i]);
    }
    model_.notes.push_back(fmt::format("The groups of \"{}\" are numbered {}.", name, list));
  }
  return add(name, {name, column.values, {}, !column.groups.empty()});
}

std::optional<Formula> Names::column(const Text& name) {
  const std::optional<int> found = problem_.file ? problem_.file->find(name) : std::nullopt;
  if (!found) return std::nullopt;
  const Formula f = add_data(name.value, problem_.file->column(*found));
  places_[name.value] = [this, found](Index row) { return problem_.file->location(row, *found); };
  scope_.declare(name, f, "a column");
  return f;
}

std::optional<Formula> Names::extension(const Syntax& syntax) {
  if (syntax.kind == Kind::name) return column({syntax.text, syntax.location});
  if (syntax.kind == Kind::index) return index(syntax);
  if (syntax.kind != Kind::call) return std::nullopt;

  const std::string& name = syntax.text;
  const bool extremum = (name == "min" || name == "max") && syntax.arguments.size() == 1;
  if (name == "sum" || name == "mean" || extremum) return reduce(syntax);
  if (!name.ends_with("_pdf")) return std::nullopt;
  const Distribution* distribution = find_distribution(name.substr(0, name.size() - 4));
  if (!distribution) return std::nullopt;
  const std::vector<Formula> given = arguments(syntax, *distribution, 1);
  return distribution->density(lower(syntax.arguments[0]), given);
}

std::vector<Formula> Names::arguments(const Syntax& call, const Distribution& distribution,
                                      std::size_t skipped) {
  const std::size_t wanted = distribution.arguments.size() + skipped;
  if (call.arguments.size() != wanted) {
    throw InputError(call.location, fmt::format("{} takes {}, and here it has {}: {}{}.", call.text,
                                                counted(wanted, "argument"), call.arguments.size(),
                                                skipped ? "the value, then those of " : "write ",
                                                distribution.signature()));
  }
  std::vector<Formula> lowered;
  for (std::size_t i = skipped; i < wanted; ++i) lowered.push_back(lower(call.arguments[i]));
  return lowered;
}

Formula Names::index(const Syntax& syntax) {
  const Formula whole = lower({Kind::name, syntax.text, 0, {}, syntax.location});
  const Syntax& where = syntax.arguments[0];
  const Formula position = lower(where);
  if (!inputs(position).empty()) {
    throw InputError(where.location, fmt::format("the index \"{}\" depends on a parameter. It must "
                                                 "be a whole number or a column of groups.",
                                                 to_text(where)));
  }
  const Index n = rows({whole}, syntax.location);
  const Array positions = values(position);
  std::vector<int> chosen;
  for (const double i : positions) {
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
  if (n > 1) return pick(whole, chosen);
  return whole;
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
    if (n > 100) {
      throw InputError(call.location,
                       fmt::format("{} over parameters takes at most {} rows.", call.text, 100));
    }
    for (int i = 1; i < n; ++i) best = ritzkit::call(call.text, {best, pick(f, {i})});
    return best;
  }
  const int input = static_cast<int>(model_.coordinates.size() + model_.sums.size());
  model_.sums.push_back({f, n});
  return factor * add(sum_name(input), {to_text(call), {}, {input}});
}

Index Names::rows(const std::vector<Formula>& formulas, const Location& place) const {
  const Variable* first = nullptr;
  for (const Formula& node : nodes(formulas)) {
    if (node.op() != Op::variable) continue;
    const Variable& variable = model_.variables.at(node.name());
    if (variable.text) {
      throw InputError(place, fmt::format("\"{0}\" holds text, which can only name groups, as in "
                                          "z[{0}]. To compute with it, write it as plain numbers.",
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
  std::vector<bool> used(model_.coordinates.size() + model_.sums.size());
  for (const std::string& name : variables(f)) {
    for (const int input : model_.variables.at(name).inputs) used[input] = true;
  }
  std::vector<int> found;
  for (int input = 0; input < std::ssize(used); ++input) {
    if (used[input]) found.push_back(input);
  }
  return found;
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
