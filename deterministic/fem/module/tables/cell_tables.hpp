#pragma once

#include <ritzkit/deterministic/fem/module/integrals/regions.hpp>
#include <ritzkit/deterministic/fem/module/results/locator.hpp>
#include <ritzkit/deterministic/fem/module/space/space.hpp>
#include <ritzkit/deterministic/forward/discretised.hpp>

#include <map>
#include <memory>
#include <vector>

namespace ritzkit::dirichlet::fem {

/// The shape functions of a space and their gradients in the domain, cell by cell. The free nodes
/// are numbered first and then the fixed ones; a hanging node counts towards its masters.
class CellTables {
 public:
  explicit CellTables(std::shared_ptr<const NodalSpace> space);

  [[nodiscard]] int free() const { return free_; }

  /// The regions are all of cells, or all of sides.
  [[nodiscard]] forward::PointSet on(const std::vector<Region>& regions) const;

  /// Where cells meet, it is their mean.
  [[nodiscard]] forward::PointSet at(const Points& points) const;

 private:
  /// `shapes` has a column for each node of the cell.
  [[nodiscard]] forward::Cell numbered(int cell,
                                       std::shared_ptr<const forward::Shapes> shapes) const;

  std::shared_ptr<const NodalSpace> space_;
  Locator locator_;
  int free_ = 0;
  std::vector<int> numbers_;  ///< Of each node; −1 if it hangs.
  std::map<int, std::vector<Constraint>> masters_;
};

}  // namespace ritzkit::dirichlet::fem
