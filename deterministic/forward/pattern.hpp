#pragma once

#include <ritzkit/common/formula/formula.hpp>

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace ritzkit::forward {

/// What a variable stands for.
struct Input {
  enum Kind {
    datum,      ///< A number that is known beforehand.
    slot,       ///< One that depends on θ or u,
    test_slot,  ///< or is linear in V.
    trial_jet,  ///< A component of the jet of u,
    test_jet,   ///< or of the test function.
    result,     ///< The formula's own value, to which a backward sweep gives an adjoint.
  } kind = datum;
  int index = 0;  ///< Among the data, the slots or the components.

  [[nodiscard]] bool is_test() const { return kind == test_slot || kind == test_jet; }
  [[nodiscard]] bool is_jet() const { return kind == trial_jet || kind == test_jet; }
};

/// A formula whose slots and data are only numbered, so that exp(u[1]) and exp(u[2]) are one.
struct Pattern {
  Formula f;
  std::map<std::string, Input> inputs;
  int slots = 0, data = 0;  ///< How many there are.

  /// A variable for the next slot or datum, or for this component of a jet.
  Formula variable(Input::Kind kind, int component = 0) {
    Input input{kind, component};
    if (!input.is_jet()) input.index = kind == Input::datum ? data++ : slots++;
    const std::string name = std::to_string(kind) + ":" + std::to_string(input.index);
    inputs[name] = input;
    return Formula::variable(name);
  }

  /// In the order of their numbers.
  [[nodiscard]] std::vector<std::string> data_names() const {
    std::vector<std::string> names(data);
    for (const auto& [name, input] : inputs) {
      if (input.kind == Input::datum) names[input.index] = name;
    }
    return names;
  }

  [[nodiscard]] bool has_test() const {
    return std::ranges::any_of(inputs, [](const auto& each) { return each.second.is_test(); });
  }
};

}  // namespace ritzkit::forward
