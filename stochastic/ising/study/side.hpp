#pragma once

#include <ritzkit/common/study/as_typed.hpp>
#include <ritzkit/common/study/side.hpp>
#include <ritzkit/stochastic/ising/ising.hpp>

#include <functional>
#include <vector>

namespace ritzkit::ising {

struct Setup {
  Problem problem;
  std::vector<Method> methods;  ///< If there are none, the default ones.
  AsTyped typed;                ///< If it was read from a study.
};

/// A problem for a `Run`, and so for a report: a fixed one, or one for each swept value.
[[nodiscard]] Side side(Problem problem, std::vector<Method> methods = {});
[[nodiscard]] Side side(std::function<Setup(double at)> setup);

}  // namespace ritzkit::ising
