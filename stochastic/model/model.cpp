#include <ritzkit/stochastic/model/model.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace ritzkit::bayes {

bool Model::has_start() const {
  return std::ranges::any_of(coordinates, [](const Coordinate& c) { return c.start.has_value(); });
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

Array Model::log_jacobian(const Points& free) const {
  Array sum = Array::Zero(free.rows());
  for (Index j = 0; j < free.cols(); ++j)
    sum += coordinates[j].bounds.log_slope(Array(free.col(j)));
  return sum;
}

}  // namespace ritzkit::bayes
