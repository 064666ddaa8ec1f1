#pragma once

#include <ritzkit/common/variational/ladder.hpp>
#include <ritzkit/deterministic/fem/module/results/measure.hpp>

namespace ritzkit::dirichlet::fem {

/// All that a ladder does not know of its functional. There are two paths: the general one, on
/// deal.II's FEValues, and for the Dirichlet integral a fast one, on Ritzkit's own kernels.
///
/// For each row a ladder calls these in their order.
class Discretisation {
 public:
  virtual ~Discretisation() = default;

  [[nodiscard]] virtual Rung rung(const MeshedProblem& meshed, int degree) = 0;
  [[nodiscard]] const std::shared_ptr<const NodalSpace>& space() const { return space_; }

  /// `values` are the solution's coefficients with the hanging ones set. Frees the rung's system.
  [[nodiscard]] virtual Measures measure(const MeshedProblem& meshed, const Solution& solution,
                                         const Vector& values) = 0;

  /// Each cell's share of the gap to the solution of a higher degree, if that can be found.
  [[nodiscard]] virtual std::optional<Vector> estimate(const MeshedProblem& meshed,
                                                       const Vector& values,
                                                       int higher_degree) const = 0;

 protected:
  std::shared_ptr<const NodalSpace> space_;
};

[[nodiscard]] std::unique_ptr<Discretisation> discretisation_for(const PosedProblem& problem,
                                                                 std::stop_token stop);

}  // namespace ritzkit::dirichlet::fem
