#pragma once

#include <ritzkit/common/variational/row.hpp>

namespace ritzkit::dirichlet {

/// An approximation φ to the solution, by any method.
class Potential : public TrialFunction {
 public:
  /// n × (1 + dimension): φ and then ∇φ at each row of `points`, which lie in the domain.
  [[nodiscard]] virtual Points with_gradient(const Points& points) const = 0;

  [[nodiscard]] Array operator()(const Points& points) const override {
    return with_gradient(points).col(0);
  }
};

}  // namespace ritzkit::dirichlet
