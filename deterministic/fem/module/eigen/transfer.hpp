#pragma once

#include <ritzkit/deterministic/fem/module/space/space.hpp>

namespace ritzkit::dirichlet::fem {

/// Functions on one mesh, kept so that a solve on any other mesh of the domain can start from them.
class KeptFunctions {
 public:
  /// One function a column. Every rank gets the whole of them.
  KeptFunctions(const std::shared_ptr<const NodalSpace>& space, const Matrix& functions);

  /// Their values at the nodes of another space, and 0 at the fixed ones.
  [[nodiscard]] Matrix interpolated(const NodalSpace& space) const;

 private:
  std::shared_ptr<const NodalSpace> whole_;
  Matrix by_node_;  ///< One node a column.
};

}  // namespace ritzkit::dirichlet::fem
