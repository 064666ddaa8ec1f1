#include <ritzkit/common/core/text.hpp>
#include <ritzkit/stochastic/model/declaration.hpp>
#include <ritzkit/stochastic/study/statement.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

/// The names of all scalar parameters and actions: "mu", "z[3]".
std::vector<std::string> scalar_names(const Model& model) {
  std::vector<std::string> names;
  for (const Reported& parameter : model.parameters) names.push_back(parameter.name);
  for (const Coordinate& action : std::span(model.coordinates).subspan(model.dimension))
    names.push_back(action.name);
  return names;
}

/// With `element` in the place of `whole`: σ[2] > 0 becomes σ[i] > 0.
Syntax with_element(Syntax syntax, const Syntax& whole, const Syntax& element) {
  if (to_text(syntax) == to_text(whole)) return element;
  for (Syntax& argument : syntax.arguments) argument = with_element(argument, whole, element);
  return syntax;
}

/// "z₁, …, z₈", and what constrains them.
Math vector_declaration(const Declaration& declared, const Model& model, const AsTyped& typed) {
  const auto element = [&](Syntax index) {
    return Syntax{Syntax::Kind::index, declared.name(), 0, {std::move(index)}};
  };
  const auto is_element = [&](const std::string& name) {
    return name.starts_with(declared.name() + "[");
  };
  const auto count = static_cast<double>(std::ranges::count_if(scalar_names(model), is_element));
  const Syntax& length = declared.subject.arguments[0];
  const bool is_symbol =
      length.kind == Syntax::Kind::name && typed.symbols.meanings.contains(length.text);

  Math line = typeset(element({.value = 1}));
  if (count > 2 || is_symbol) line = line + notation(", …");
  if (count > 1 || is_symbol)
    line = line + notation(", ") + typeset(element(is_symbol ? length : Syntax{.value = count}));
  if (model.groups.contains(declared.name())) line = line + words(", one for each group");
  if (declared.constraint == Constraint::ordered) line = line + words(", in ascending order");
  if (declared.constraint == Constraint::simplex) line = line + words(", positive and with sum 1");
  if (declared.lower.empty() && declared.upper.empty()) return line;
  return line + words(", with each ") +
         typeset(
             with_element(declared.syntax, declared.subject, element({Syntax::Kind::name, "i"})));
}

/// Each bound and each vector has a line of its own, so that it is plain what it applies to.
/// `role` is "parameter" or "action".
std::vector<Math> declaration_lines(const std::vector<Text>& texts, const std::string& role,
                                    const Model& model, const AsTyped& typed) {
  std::set<std::string> undeclared;
  for (const std::string& name : scalar_names(model))
    undeclared.insert(name.substr(0, name.find('[')));
  std::vector<Math> lines;
  std::vector<std::string> unbounded;
  for (const Text& text : texts) {
    const Declaration declared = parse_declaration(
        text, "", [&](const std::string& name) { return undeclared.contains(name); });
    undeclared.erase(declared.name());
    if (declared.subject.kind == Syntax::Kind::index) {
      lines.push_back(words(role + "s ") + vector_declaration(declared, model, typed));
    } else if (declared.lower.empty() && declared.upper.empty()) {
      unbounded.push_back(declared.name());
    } else {
      lines.push_back(words(role + " ") + typeset(declared.syntax));
    }
  }
  if (unbounded.empty()) return lines;
  Math names = words(role + (unbounded.size() == 1 ? " " : "s ")) + typeset_name(unbounded[0]);
  for (const std::string& name : std::span(unbounded).subspan(1))
    names = names + notation(", ") + typeset_name(name);
  lines.insert(lines.begin(), names);
  return lines;
}

Math model_line(const Statement& line) {
  const Math left = typeset(line.left), right = typeset(line.right);
  if (line.random) return left + notation(" ∼ ") + right;
  const bool is_comparison = line.right.kind == Syntax::Kind::operation &&
                             line.right.text.find_first_of("<>=") != std::string::npos;
  if (!is_comparison) return left + notation(" = ") + right;
  return left + notation(" = 1") + words(" if ") + right + words(", and otherwise 0");
}

Math column_line(const std::string& name, const Variable& column) {
  const Math lead = words("data ") + typeset_name(name);
  if (column.columns > 0) {
    return lead + words(fmt::format(": a matrix of {} and {}",
                                    counted(column.rows() / column.columns, "row"),
                                    counted(column.columns, "column")));
  }
  if (column.text) {
    return lead +
           words(fmt::format(": {} in {}", counted(column.rows(), "row"),
                             counted(static_cast<Index>(column.values.maxCoeff()), "group")));
  }
  return lead + notation(" = ") + typeset_list(column.rows(), [&](std::size_t i) {
           return Syntax{.value = column.values(static_cast<Index>(i))};
         });
}

/// Those that were typed, and the columns of the file that the model uses.
std::vector<Math> data_lines(const Problem& problem, const Model& model, const AsTyped& typed) {
  std::vector<Math> lines;
  std::set<std::string> columns;
  for (const Observed& observed : problem.data) {
    const std::string& name = observed.name.value;
    if (observed.column.values.size() != 1) {
      columns.insert(name);
    } else if (!typed.symbols.meanings.contains(name)) {
      lines.push_back(words("data ") + typeset_name(name) + notation(" = ") +
                      typeset({.value = observed.column.values(0)}));
    }
  }
  for (const auto& [name, variable] : model.variables) {
    if (!variable.is_data() || name != variable.label) continue;
    if (columns.contains(name) || (problem.file && problem.file->find(name)))
      lines.push_back(column_line(name, variable));
  }
  return lines;
}

}  // namespace

std::vector<Math> statement(const Problem& problem, const Model& model, const AsTyped& typed) {
  std::vector<Math> lines;
  const auto add = [&](const std::vector<Math>& more) {
    lines.insert(lines.end(), more.begin(), more.end());
  };
  if (problem.parameters.empty()) add({words("no parameters")});
  add(declaration_lines(problem.parameters, "parameter", model, typed));
  add(declaration_lines(problem.actions, "action", model, typed));
  for (const Statement& line : model.statements) add({model_line(line)});
  if (const auto* energy = std::get_if<Text>(&problem.energy.form)) {
    add({model.statements.empty()
             ? notation("E = ") + typeset(parse(*energy))
             : typeset(parse(*energy)) + words(" is added to ") + notation("E")});
  }
  add(data_lines(problem, model, typed));
  add(typed.definition_lines());
  add({notation("F[q] = ∫ q ln(q/p) = KL − ln Z,  E = −ln p")});
  return lines;
}

}  // namespace ritzkit::bayes
