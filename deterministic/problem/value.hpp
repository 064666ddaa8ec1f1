#pragma once

#include <ritzkit/common/variational/discrete.hpp>
#include <ritzkit/deterministic/domain/cubature.hpp>

/// A functional under the quadrature rules of a domain, which must not be a mesh.
namespace ritzkit::dirichlet {

struct FunctionalRule {
  DomainRule rule;
  bool complete = true;  ///< Whether it follows all the features.
};

/// The rule has the given resolution, and is also cut where the functional's data jump.
[[nodiscard]] FunctionalRule rule_for(const Domain& domain, const Functional& functional,
                                      Resolution resolution);

struct ConfirmedValue {
  Evaluation evaluation;
  double error = 0;  ///< By how much a coarser rule differs; infinite if the rules miss features.
};

/// F[u] for a formula u, on finer and finer rules until two agree.
[[nodiscard]] ConfirmedValue value_of(const Domain& domain, const Functional& functional,
                                      const Formula& u);

}  // namespace ritzkit::dirichlet
