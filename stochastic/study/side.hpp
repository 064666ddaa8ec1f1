#pragma once

#include <ritzkit/common/study/side.hpp>
#include <ritzkit/stochastic/bayes.hpp>

#include <functional>
#include <optional>
#include <vector>

namespace ritzkit::bayes {

struct Setup {
  Problem problem;
  std::vector<Method> methods;  ///< If there are none, the default ones.
  std::optional<Array> grid;    ///< Values of the one parameter at which to tabulate the densities.
};

/// A problem for a `Run`, and so for a report: a fixed one, or one for each swept value.
[[nodiscard]] Side side(Problem problem, std::vector<Method> methods = {});
[[nodiscard]] Side side(std::function<Setup(double at)> setup);

}  // namespace ritzkit::bayes
