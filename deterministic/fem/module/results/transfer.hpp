#pragma once

#include <ritzkit/deterministic/fem/module/space/space.hpp>

namespace ritzkit::dirichlet::fem {

/// Functions on one mesh, kept so that a solve on any other mesh of the domain can start from them.
class KeptFunctions {
 public:
  /// One function a column, with its hanging values set. Every rank gets the whole of them.
  KeptFunctions(const std::shared_ptr<const NodalSpace>& space, const MatrixView& functions);

  /// Their values at the nodes of another space, and 0 at the fixed ones.
  [[nodiscard]] Matrix interpolated(const NodalSpace& space) const;

 private:
  /// How often the kept mesh is halved to make the other, if it is so made.
  [[nodiscard]] std::optional<int> halvings_to(const NodalSpace& space) const;

  /// Where it is, one table serves all cells. Otherwise each node has to be searched for.
  [[nodiscard]] Matrix on_descendants(const NodalSpace& space, int halvings) const;
  [[nodiscard]] Matrix by_search(const NodalSpace& space) const;

  std::shared_ptr<const NodalSpace> whole_;
  Matrix functions_;
};

}  // namespace ritzkit::dirichlet::fem
