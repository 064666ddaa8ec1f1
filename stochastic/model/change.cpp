#include <ritzkit/stochastic/model/change.hpp>

#include <algorithm>
#include <stdexcept>

namespace ritzkit::bayes {
namespace {

using Replacements = std::map<std::string, Formula>;

/// The rows of θ that each variable stands for.
using Uses = std::map<std::string, std::vector<int>>;

/// Takes the variables of the `count` coordinates from `first` on out of the model.
Uses remove_variables(Model& model, int first, int count) {
  Uses uses;
  for (auto& [name, variable] : model.variables) {
    if (variable.is_data() || variable.inputs[0] < first || variable.inputs[0] >= first + count)
      continue;
    std::vector<int>& rows = uses[name] = std::move(variable.inputs);
    for (int& row : rows) row -= first;
  }
  for (const auto& [name, rows] : uses) model.variables.erase(name);
  return uses;
}

/// Moves the inputs from `first` on. A sum is named by its input, so it gets another name.
Replacements shift_inputs(Model& model, int first, int by) {
  if (by == 0) return {};
  for (auto& [name, variable] : model.variables) {
    for (int& input : variable.inputs) {
      if (input >= first && input < first_observable) input += by;
    }
  }
  Replacements renamed;
  Variables sums;
  for (std::size_t k = 0; k < model.sums.size(); ++k) {
    const int input = static_cast<int>(model.coordinates.size() + k);
    sums[sum_name(input + by)] = std::move(model.variables.extract(sum_name(input)).mapped());
    renamed.emplace(sum_name(input), Formula::variable(sum_name(input + by)));
  }
  model.variables.merge(sums);
  return renamed;
}

void insert_coordinates(Model& model, int first, const std::vector<Coordinate>& coordinates) {
  model.coordinates.insert(model.coordinates.begin() + first, coordinates.begin(),
                           coordinates.end());
  for (int input = first; const Coordinate& c : coordinates) {
    model.variables[c.name] = {c.name, {}, {input}};
    if (c.declared() != c.name) {
      Variable& vector = model.variables[c.declared()];
      vector.label = c.declared();
      vector.inputs.push_back(input);
    }
    ++input;
  }
}

void replace_everywhere(Model& model, const Replacements& replacements) {
  for (std::vector<Line>* lines : {&model.sums, &model.prior, &model.likelihood}) {
    for (Line& line : *lines) {
      line.term = substitute(line.term, replacements);
      line.outcome = substitute(line.outcome, replacements);
      for (Formula& argument : line.arguments) argument = substitute(argument, replacements);
    }
  }
  for (Derived& derived : model.derived)
    derived.formula = substitute(derived.formula, replacements);
  if (!model.forward) return;
  for (Formula& entry : model.forward->theta) entry = substitute(entry, replacements);
}

/// Finds each parameter again, among the coordinates or else the derived quantities.
void locate_parameters(Model& model) {
  std::map<std::string_view, int> places;
  for (int j = 0; j < model.dimension; ++j) {
    if (!model.coordinates[j].auxiliary) places.emplace(model.coordinates[j].name, j);
  }
  for (int quantity = model.dimension; const Derived& derived : model.derived)
    places.emplace(derived.name, quantity++);
  for (Reported& parameter : model.parameters) parameter.quantity = places.at(parameter.name);
}

}  // namespace

void change_coordinates(Model& model, const Change& change) {
  const auto is_replaced = [&](const Coordinate& c) { return c.declared() == change.parameter; };
  const auto begin = std::ranges::find_if(model.coordinates, is_replaced);
  const auto end = std::find_if_not(begin, model.coordinates.end(), is_replaced);
  if (begin == end) throw std::logic_error("no coordinate is called " + change.parameter);
  const std::vector<Coordinate> old(begin, end);
  const int first = static_cast<int>(begin - model.coordinates.begin());
  const int count = static_cast<int>(old.size());
  const int growth = static_cast<int>(change.coordinates.size()) - count;

  const Uses uses = remove_variables(model, first, count);
  Replacements replacements = shift_inputs(model, first + count, growth);
  const Formula value = substitute(change.value, replacements);
  const Formula log_jacobian = substitute(change.log_jacobian.term, replacements);
  model.coordinates.erase(begin, end);
  insert_coordinates(model, first, change.coordinates);
  model.dimension += growth;
  for (int j = first; j < first + count + growth; ++j) model.coordinates[j].auxiliary = true;

  for (const auto& [name, rows] : uses) replacements.emplace(name, pick(model, value, rows));
  replace_everywhere(model, replacements);
  if (!log_jacobian.is(0)) {
    model.prior.push_back(
        {.term = -log_jacobian, .rows = change.log_jacobian.rows, .is_jacobian = true});
  }

  for (const Coordinate& element : old) {
    if (element.auxiliary) continue;
    const Formula& formula = replacements.at(element.name);
    if (formula.op() == Op::variable && formula.name() == element.name) {
      model.coordinates[model.variables.at(element.name).inputs[0]].auxiliary = false;
    } else {
      model.derived.push_back({element.name, formula});
    }
  }
  locate_parameters(model);
}

}  // namespace ritzkit::bayes
