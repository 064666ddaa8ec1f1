#pragma once

#include <ritzkit/stochastic/model/law.hpp>

namespace ritzkit::bayes {

/// The integral of the priors over the declared bounds. A bound does not renormalise a prior, so
/// that is what the evidence must be divided by before it is compared with another.
class PriorMass {
 public:
  explicit PriorMass(Names& names) : names_(names), priors_(names.model().dimension) {}

  /// The line `outcome ~ law`, for a parameter.
  void add(const Formula& outcome, const Law& law);

  /// The same for a distribution of a whole vector, which lives on a simplex or on all of ℝⁿ.
  void add_joint(const Formula& outcome, Constraint domain);

  /// Sets what is improper, and the mass if it has a closed form. That needs priors which can be
  /// drawn from `in_order`.
  void conclude(bool in_order, Comparability& comparability);

 private:
  const Declaration& count(const Formula& outcome);

  Names& names_;
  std::vector<int> priors_;  ///< How many each parameter has.
  double log_ = 0;
  bool known_ = true;
};

}  // namespace ritzkit::bayes
