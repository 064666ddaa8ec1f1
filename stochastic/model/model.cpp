#include <ritzkit/common/formula/interval.hpp>
#include <ritzkit/stochastic/model/energy.hpp>
#include <ritzkit/stochastic/model/label.hpp>
#include <ritzkit/stochastic/model/model.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

namespace ritzkit::bayes {

bool Model::has_start() const {
  return std::ranges::any_of(coordinates, [](const Coordinate& c) { return c.start.has_value(); });
}

std::vector<Reported> Model::reported() const {
  std::vector<Reported> all = parameters;
  std::vector<bool> listed(dimension + derived.size());
  for (const Reported& parameter : parameters) listed[parameter.quantity] = true;
  for (int quantity = dimension; const Derived& other : derived) {
    if (!listed[quantity]) all.push_back({other.name, quantity});
    ++quantity;
  }
  return all;
}

std::string Model::label(const std::string& name) const {
  const std::size_t bracket = name.find('[');
  const auto named = groups.find(name.substr(0, bracket));
  if (bracket == std::string::npos || named == groups.end()) return name;
  const std::size_t element = std::strtoul(name.c_str() + bracket + 1, nullptr, 10) - 1;
  if (element >= named->second.size()) return name;
  return element_label(named->first, named->second[element]);
}

bool Model::bounded() const {
  return std::any_of(coordinates.begin(), coordinates.begin() + dimension,
                     [](const Coordinate& c) { return c.bounds.any(); });
}

bool Model::has_flat_location() const {
  return std::any_of(coordinates.begin(), coordinates.begin() + dimension, [](const Coordinate& c) {
    return !c.confined() && !c.is_scale && !c.is_log_scale;
  });
}

void Model::require_coordinates(const Formula& f) const {
  std::vector<std::string> known;
  for (const Coordinate& c : coordinates) known.push_back(c.name);
  for (const std::string& name : ritzkit::variables(f)) {
    if (std::ranges::count(known, name) > 0) continue;
    throw InputError(f.location(),
                     fmt::format("\"{}\" is not a parameter.{}", name, suggestion(name, known)));
  }
}

std::set<std::string> Model::unknowns() const {
  std::set<std::string> names;
  for (const auto& [name, variable] : variables) {
    if (!variable.is_data()) names.insert(name);
  }
  return names;
}

int Model::input_count() const {
  return place_of(first_observable + (forward ? static_cast<int>(forward->observables.size()) : 0));
}

int Model::place_of(int input) const {
  if (input < first_observable) return input;
  return input - first_observable + static_cast<int>(coordinates.size() + sums.size());
}

Points Model::own(Points free) const {
  for (Index j = 0; j < free.cols(); ++j) {
    if (coordinates[j].bounds.any()) free.col(j) = coordinates[j].bounds.own(Array(free.col(j)));
  }
  return free;
}

Points Model::own(const Points& parameters, const Vector& actions) const {
  Points all(parameters.rows(), parameters.cols() + actions.size());
  all.leftCols(parameters.cols()) = parameters;
  all.rightCols(actions.size()).rowwise() = actions.transpose().array();
  return own(std::move(all));
}

Points Model::free(Points own) const {
  for (Index j = 0; j < own.cols(); ++j) {
    if (coordinates[j].bounds.any()) own.col(j) = coordinates[j].bounds.free(Array(own.col(j)));
  }
  return own;
}

Vector Model::free_actions(Vector own) const {
  for (Index j = 0; j < own.size(); ++j) own(j) = coordinates[dimension + j].bounds.free(own(j));
  return own;
}

Array Model::log_jacobian(const Points& free) const {
  Array sum = Array::Zero(free.rows());
  for (Index j = 0; j < free.cols(); ++j)
    sum += coordinates[j].bounds.log_slope(Array(free.col(j)));
  return sum;
}

Formula add_variable(Model& model, std::string key, Variable variable) {
  if (variable.is_data() && variable.rows() == 1) return variable.values(0);
  if (variable.inputs.size() == 1 && variable.inputs[0] < std::ssize(model.coordinates))
    return Formula::variable(model.coordinates[variable.inputs[0]].name);
  const std::string stem = key;
  for (std::size_t number = model.variables.size(); model.variables.contains(key); ++number)
    key = fmt::format("{} #{}", stem, number);
  model.variables.emplace(key, std::move(variable));
  return Formula::variable(key);
}

Formula add_data(Model& model, Array values) {
  return add_variable(model, "data #", {"data", std::move(values)});
}

Formula pick(Model& model, const Formula& f, const std::vector<int>& chosen) {
  std::map<std::string, Formula> picked;
  for (const std::string& name : variables(f)) {
    const Variable& whole = model.variables.at(name);
    if (whole.rows() == 1) {
      if (!whole.is_data() && whole.inputs[0] < std::ssize(model.coordinates))
        picked.emplace(name, add_variable(model, name, whole));
      continue;
    }
    Variable part{.label = whole.label + "[…]", .text = whole.text};
    if (whole.is_data()) {
      part.values = whole.values(chosen);
    } else {
      part.inputs.reserve(chosen.size());
      for (const int row : chosen) part.inputs.push_back(whole.inputs[row]);
    }
    picked.emplace(name, add_variable(model, name, std::move(part)));
  }
  return substitute(f, picked);
}

Bounds range_of(const Model& model, const Formula& f) {
  std::vector<std::string> names;
  std::vector<Interval> box;
  for (const std::string& name : variables(f)) {
    const Variable& v = model.variables.at(name);
    Bounds bounds;
    if (v.is_data()) {
      bounds = {v.values.minCoeff(), v.values.maxCoeff()};
    } else if (v.inputs[0] < std::ssize(model.coordinates)) {
      bounds = model.coordinates[v.inputs[0]].bounds;
    }
    names.push_back(name);
    box.push_back({bounds.lower, bounds.upper});
  }
  const Interval range = IntervalProgram({f}, names, names.size())(box)[0];
  return {range.low, range.high};
}

Array quantity_values(const Model& model, int quantity, const Points& u, const Vector& actions) {
  if (quantity < model.dimension)
    return model.coordinates[quantity].bounds.own(Array(u.col(quantity)));
  const Quantities derived(model, {model.derived[quantity - model.dimension].formula});
  return (actions.size() == 0 ? derived.at_free(model, u) : derived(model.own(u, actions))).col(0);
}

Points parameter_values(const Model& model, const Points& own) {
  std::vector<Formula> formulas;
  for (const Reported& parameter : model.parameters) {
    if (parameter.quantity >= model.dimension)
      formulas.push_back(model.derived[parameter.quantity - model.dimension].formula);
  }
  if (formulas.empty()) return own.leftCols(model.dimension);
  const Points computed = Quantities(model, formulas)(own);
  Points values(own.rows(), std::ssize(model.parameters));
  for (Index j = 0, next = 0; j < values.cols(); ++j) {
    const int quantity = model.parameters[j].quantity;
    values.col(j) = quantity < model.dimension ? own.col(quantity) : computed.col(next++);
  }
  return values;
}

}  // namespace ritzkit::bayes
