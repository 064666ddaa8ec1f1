#pragma once

#include <ritzkit/common/variational/system.hpp>
#include <ritzkit/deterministic/fem/module/solver/preconditioner.hpp>

#include <stop_token>

namespace ritzkit::dirichlet::fem {

/// F(A) = Aᵀ K A − 2 bᵀA for the nodal values A of a finite element function, of which those on
/// the essential parts are fixed. Newton's step is by conjugate gradients with multigrid.
class FemSystem : public StationaritySystem {
 public:
  /// What a step is for.
  enum class Aim {
    round_off,  ///< The minimum, so that no tolerance ever shows in a result.
    estimate,   ///< The rough part of an error, to a percent.
  };

  /// Throws InputError if F has no minimum.
  FemSystem(const MeshedProblem& meshed, int degree, Aim aim, std::stop_token stop);

  [[nodiscard]] double functional(const Vector& coefficients) const override;
  [[nodiscard]] Linearisation linearise(const Vector& coefficients) const override;
  [[nodiscard]] bool quadratic() const override { return true; }
  [[nodiscard]] double dot(const Vector& a, const Vector& b) const override {
    return space()->dot(a, b);
  }

  [[nodiscard]] const Stiffness& stiffness() const { return *stiffness_; }
  [[nodiscard]] const std::shared_ptr<const Space>& space() const { return stiffness_->space(); }

  /// The energy of an error of one rounding in each nodal value.
  [[nodiscard]] double round_off(const Vector& coefficients) const;

 private:
  /// Conjugate gradients on their way to the step x from `start`.
  struct Iterate {
    const Vector& start;
    Vector x, residual;
    int iterations = 0;
  };
  enum class Outcome { converged, broke_down, slow };

  /// Solves K x = r until the energy of the error is `fraction` of what it was, or the error is no
  /// more than the round-off in `start` + x. Strengthens the preconditioner if it has to.
  [[nodiscard]] Step solve_for(Vector r, double fraction, const Vector& start) const;
  [[nodiscard]] Outcome conjugate_gradients(Iterate& iterate, double fraction, int most) const;

  /// Whether the error, of which z is the estimate, is at round-off in every node.
  [[nodiscard]] bool settled(const Iterate& iterate, const Vector& z) const;
  void require_minimum() const;

  const PosedProblem& problem_;
  Aim aim_;
  std::stop_token stop_;
  std::shared_ptr<const Stiffness> stiffness_;
  std::unique_ptr<Preconditioner> preconditioner_;
  Vector load_;
};

}  // namespace ritzkit::dirichlet::fem
