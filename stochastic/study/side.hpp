#pragma once

#include <ritzkit/common/study/as_typed.hpp>
#include <ritzkit/common/study/forward_side.hpp>
#include <ritzkit/stochastic/bayes.hpp>
#include <ritzkit/stochastic/choice/choice.hpp>

#include <functional>
#include <optional>
#include <vector>

namespace ritzkit::bayes {

struct Setup {
  Problem problem;
  std::vector<Method> methods;  ///< If there are none, the default ones.
  std::optional<Array> grid;    ///< Values of the one parameter at which to tabulate the densities.
  std::string label;            ///< Of a model among several.

  /// Is told what an inverse problem found, once it is solved.
  std::function<void(Inferred)> on_inferred;

  AsTyped typed;  ///< If it was read from a study.
};

/// A problem for a `Run`, and so for a report: a fixed one, or one for each swept value.
[[nodiscard]] Side side(Problem problem, std::vector<Method> methods = {});
[[nodiscard]] Side side(std::function<Setup(double at)> setup);

/// Several models of the same data: a side for each, and a last one that compares them.
[[nodiscard]] std::vector<Side> sides(const std::vector<Candidate>& candidates);
[[nodiscard]] std::vector<Side> sides(const std::vector<std::function<Setup(double at)>>& setups);

}  // namespace ritzkit::bayes
