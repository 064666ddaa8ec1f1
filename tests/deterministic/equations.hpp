#pragma once

#include "support.hpp"

namespace ritzkit::dirichlet::testing {

inline const std::vector<Text> fixed_ends{"u(0) = 0", "u(1) = 0"};

/// With a probe in the middle, and without the check by elements.
inline Problem as_set(const Text& equation, std::vector<Text> conditions,
                      const Box& box = unit_interval) {
  std::vector<double> middle;
  for (const auto& [from, to] : box.axes) middle.push_back((from + to) / 2);
  return {.domain = box,
          .conditions = std::move(conditions),
          .probes = {middle},
          .reference = false,
          .equation = equation};
}

inline std::string refusal_of(const Problem& problem, const std::vector<Method>& methods = {}) {
  try {
    check(pose(problem), methods);
  } catch (const InputError& error) {
    return error.message();
  }
  return "accepted";
}

}  // namespace ritzkit::dirichlet::testing
