#pragma once

#include <ritzkit/deterministic/outputs/limit.hpp>
#include <ritzkit/deterministic/problem/fit.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

#include <map>
#include <vector>

namespace ritzkit::dirichlet {

/// The errors of the values at the probes. They are found like those of the outputs, but all at
/// once, and they never ask for another solve.
class ProbeErrors {
 public:
  explicit ProbeErrors(const PosedProblem& problem);

  /// Takes in a series whose gaps are settled. It must outlive this.
  void learn_from(const Fit& fit);

  /// Takes in the solution that F* comes from, whose relative error is the root of that in F*.
  void learn_from(const Minimum& minimum);

  /// One for each probe; nothing where it is not known.
  [[nodiscard]] Value of(const Row& row);

 private:
  struct Reading {
    Array values;
    double size = 0, range = 0;  ///< Of φ over the domain, roughly.
  };
  [[nodiscard]] const Reading& reading(const TrialFunction& phi);

  Points points_;  ///< The probes, and then a few from all over the domain.
  std::vector<Limit> limits_;
  std::map<const TrialFunction*, Reading> readings_;
};

}  // namespace ritzkit::dirichlet
