#pragma once

#include <ritzkit/common/variational/ladder.hpp>
#include <ritzkit/deterministic/problem/fit.hpp>
#include <ritzkit/deterministic/problem/methods.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

#include <optional>
#include <string>
#include <vector>

namespace ritzkit::dirichlet {

/// The rows of a run with their gaps, and what they are judged by.
class Findings {
 public:
  /// Runs the methods, or else the first choice, and then a reference solution if that is needed.
  /// For named methods the reference only checks. Otherwise it may become the answer.
  Findings(const PosedProblem& problem, const std::vector<Method>& methods, Monitor monitor);

  /// Adds the reference solution, unless that has been tried or the problem forbids it.
  void consult_reference();

  /// Whether F was seen to take values below the minimum that the methods found.
  [[nodiscard]] bool minimum_is_local() const;

  std::vector<Fit> fits;
  Minimum minimum;
  std::optional<Fit> reference;  ///< Unless it is among the fits.

  /// Galerkin's solution without the integrating factor, where that is so steep that the gaps of
  /// named methods hardly see a part of the domain. Its `minimum` has the solution.
  std::optional<Fit> unweighted;

  std::vector<std::string> notes;

 private:
  void settle();
  void adopt_reference();

  const PosedProblem& problem_;
  bool named_;
  Monitor monitor_;
  std::vector<Fit> as_run_;  ///< With the methods' own estimates of their gaps.
  bool consulted_ = false;
};

}  // namespace ritzkit::dirichlet
