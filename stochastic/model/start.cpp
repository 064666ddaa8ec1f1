#include <ritzkit/stochastic/model/start.hpp>

#include <fmt/format.h>

namespace ritzkit::bayes {
namespace {

/// The coordinates that a start names.
std::vector<Coordinate*> named(const Text& name, Model& model) {
  const auto variable = model.variables.find(name.value);
  if (variable != model.variables.end() && variable->second.inputs.size() == 1 &&
      variable->second.inputs[0] < std::ssize(model.coordinates))
    return {&model.coordinates[variable->second.inputs[0]]};
  std::vector<Coordinate*> found;
  std::vector<std::string> known;
  for (Coordinate& c : model.coordinates) {
    if (c.name == name.value || c.name.starts_with(name.value + "[")) found.push_back(&c);
    known.push_back(c.name);
  }
  if (!found.empty()) return found;
  throw InputError(name.location, fmt::format("\"{}\" is not a parameter or an action.{}",
                                              name.value, suggestion(name.value, known)));
}

}  // namespace

void place_starts(const Problem& problem, Model& model) {
  for (const Start& start : problem.start) {
    for (Coordinate* c : named(start.name, model)) {
      if (!c->bounds.contains(start.mean) || !(start.sd.value_or(1) > 0)) {
        throw InputError(start.name.location,
                         fmt::format("\"{}\" cannot start at {:g}. A start must lie strictly "
                                     "within \"{}\", and its sd must be positive.",
                                     c->name, start.mean, c->bounds.declaration(c->name)));
      }
      c->start = start.mean;
      c->start_sd = start.sd;
    }
  }
}

void place_guesses(const Problem& problem, Model& model) {
  std::map<std::string_view, Coordinate*> by_name;
  for (Coordinate& c : model.coordinates) by_name.emplace(c.name, &c);
  for (const Start& guess : problem.guess) {
    const auto found = by_name.find(guess.name.value);
    if (found != by_name.end() && found->second->bounds.contains(guess.mean))
      found->second->guess = guess.mean;
  }
}

}  // namespace ritzkit::bayes
