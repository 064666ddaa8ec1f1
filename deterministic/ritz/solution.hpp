#pragma once

#include <ritzkit/deterministic/ritz/discretisation.hpp>
#include <ritzkit/deterministic/ritz/jets.hpp>

#include <map>
#include <memory>
#include <mutex>

namespace ritzkit::dirichlet {

/// What the solutions of one ladder share, for the questions that may come after the solve.
class RitzSetting {
 public:
  /// As in a LadderPlan. `level` is that of the quadrature rule that was solved on.
  RitzSetting(PosedProblem problem, std::shared_ptr<const TrialSpace> space,
              std::shared_ptr<const TrialSpace> written, Principle principle, int level);

  const std::shared_ptr<const TrialSpace> space, written;

  /// Compiled at the first call for each order.
  [[nodiscard]] const BasisJets& jets(int order) const;

  /// On the first functions as they were written, if F is quadratic and they are not too many.
  [[nodiscard]] std::optional<Matrices> matrices(Index count) const;

 private:
  PosedProblem problem_;
  Principle principle_;
  int level_;
  mutable std::mutex mutex_;
  mutable std::map<int, BasisJets> jets_;
};

/// A solution on a basis, with its higher derivatives and its matrices.
class RitzSolution : public RitzPotential {
 public:
  RitzSolution(std::shared_ptr<const RitzSetting> setting, const Vector& coefficients)
      : RitzPotential(setting->space, setting->written, coefficients),
        setting_(std::move(setting)),
        coefficients_(coefficients) {}

  [[nodiscard]] const Vector& coefficients() const { return coefficients_; }
  [[nodiscard]] Points jet(const Points& points, int order) const override;
  [[nodiscard]] std::optional<Matrices> matrices() const override {
    return setting_->matrices(coefficients_.size());
  }

 private:
  std::shared_ptr<const RitzSetting> setting_;
  Vector coefficients_;
};

/// The problem whose F is the M of an eigenvalue problem.
[[nodiscard]] PosedProblem mass_problem(const PosedProblem& problem);

}  // namespace ritzkit::dirichlet
