#pragma once

#include <ritzkit/common/variational/row.hpp>

#include <filesystem>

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

/// A finite element solution.
class FemPotential : public Potential {
 public:
  /// The edges of the mesh as n × dimension points along them, with a row of NaN between edges.
  [[nodiscard]] virtual Points edges() const = 0;

  /// Writes the solution, and its error if the exact one is known, for ParaView.
  virtual void write_vtu(const std::filesystem::path& file) const = 0;
};

}  // namespace ritzkit::dirichlet
