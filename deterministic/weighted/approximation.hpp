#pragma once

#include <ritzkit/common/variational/ladder.hpp>
#include <ritzkit/deterministic/problem/potential.hpp>
#include <ritzkit/deterministic/weighted/weights.hpp>

#include <memory>

namespace ritzkit::dirichlet {

/// A function that is one formula: a solution by weighted residuals, or the exact one.
class WeightedPotential : public Potential {
 public:
  WeightedPotential(const Domain& domain, Formula function, Resolution resolution);

  [[nodiscard]] Points with_gradient(const Points& points) const override { return first_(points); }
  [[nodiscard]] Points jet(const Points& points, int order) const override;
  [[nodiscard]] std::vector<std::vector<double>> breaks() const override;

  [[nodiscard]] const Formula& function() const { return function_; }
  [[nodiscard]] const Resolution& resolution() const { return resolution_; }

  /// A formula in the coordinates and the jet, for this function.
  [[nodiscard]] Array put_into(const Formula& f, const Points& points) const;

  // How it was found.
  Weighting weighting = Weighting::galerkin;
  WeightedTrial trial;
  std::vector<WeightedTerm> terms;
  std::shared_ptr<const WeightedPotential> truth;  ///< The exact solution, or a far better one.

 private:
  std::vector<std::string> axes_;
  Formula function_;
  Resolution resolution_;
  Program first_;
};

/// One solve, as a row whose `trial` is the `potential`.
struct Approximation {
  Row row;
  std::shared_ptr<WeightedPotential> potential;
  std::string reason;  ///< Why it did not converge.
};

/// Solves on the trial function of this size. A nonlinear equation starts from the function that is
/// `near`, if one is given, and an initial value problem from its `March`. A small system is
/// written out in the row's details. Throws SolveError.
[[nodiscard]] Approximation approximate(const PosedProblem& problem, const ResidualForm& form,
                                        const WeightedResidual& method, int size,
                                        const Potential* near, const std::stop_token& stop);

}  // namespace ritzkit::dirichlet
