#pragma once

#include <ritzkit/common/variational/eigenpairs.hpp>
#include <ritzkit/deterministic/ritz/system.hpp>

#include <memory>
#include <optional>
#include <vector>

namespace ritzkit::dirichlet {

/// F / M of one function, summed point by point.
struct RayleighQuotient {
  double value = 0;
  double mass = 0;
  double magnitude = 0;  ///< Of the terms of `value`, which sets its round-off.
};

/// The two forms of an eigenvalue problem on a trial space, under one quadrature rule.
class DiscreteQuotient {
 public:
  /// As for `discretise`. It refers to the problem and the space.
  DiscreteQuotient(const PosedProblem& problem, const TrialSpace& space, int level,
                   std::stop_token stop);

  /// The modes that the problem asks for, on the first `count` functions. Throws SolveError.
  [[nodiscard]] Eigenpairs lowest(Index count);

  /// The condition number of K on those, if it is positive definite.
  [[nodiscard]] std::optional<double> condition(Index count);

  [[nodiscard]] std::vector<RayleighQuotient> quotients(
      const std::vector<Vector>& coefficients) const;

  [[nodiscard]] const Discretisation& rule() const { return *numerator_; }
  [[nodiscard]] bool complete() const { return numerator_->complete() && denominator_->complete(); }

 private:
  [[nodiscard]] const DirichletIntegral* separable() const;
  [[nodiscard]] Eigenpairs lowest_products(Index count) const;
  void assemble();

  const PosedProblem& problem_;
  const PosedProblem mass_problem_;
  const TrialSpace& space_;
  std::stop_token stop_;
  std::unique_ptr<Discretisation> numerator_, denominator_;
  Matrix stiffness_, mass_;
  std::vector<AxisMatrices> axes_;  ///< In place of those two, if the problem separates.
};

}  // namespace ritzkit::dirichlet
