#pragma once

#include <ritzkit/deterministic/fem/module/results/solution.hpp>

namespace ritzkit::dirichlet::fem {

/// The solution that a row keeps. It can form the matrices that it was found with.
class RowSolution : public FemSolution {
 public:
  RowSolution(std::shared_ptr<const PosedProblem> problem, std::shared_ptr<const NodalSpace> whole,
              Vector values)
      : FemSolution(std::move(whole), std::move(values), problem->exact),
        problem_(std::move(problem)) {}

  /// The free nodes are in the order of their coordinates, with x running fastest. If F is not
  /// quadratic, the system is that of Newton's method at this solution.
  [[nodiscard]] std::optional<Matrices> matrices() const override;

 private:
  std::shared_ptr<const PosedProblem> problem_;
};

}  // namespace ritzkit::dirichlet::fem
