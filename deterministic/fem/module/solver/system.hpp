#pragma once

#include <ritzkit/common/algebra/krylov.hpp>
#include <ritzkit/common/variational/system.hpp>
#include <ritzkit/deterministic/fem/module/solver/mean_zero.hpp>
#include <ritzkit/deterministic/fem/module/solver/preconditioner.hpp>

#include <stop_token>

namespace ritzkit::dirichlet::fem {

/// What a solve is for.
enum class Aim {
  round_off,  ///< The minimum, so that no tolerance ever shows in a result.
  estimate,   ///< The rough part of an error, to a percent.
};

/// How far short of round-off a solve may stop. It must meet both limits.
struct Leeway {
  double share = 0;  ///< Of the error of its start, in the energy norm.
  double error = 0;  ///< Against the solution, in that norm and in every node.
};

/// Conjugate gradients cannot reduce a random load to this fraction without meeting every direction
/// of negative curvature. The problem's own load might miss one by symmetry, and end at a saddle.
[[nodiscard]] Vector random_load(const NodalSpace& space);
inline constexpr double random_load_fraction = 1e-6;

/// F(A) = Aᵀ K A − 2 bᵀA for the nodal values A of a finite element function, of which those on
/// the essential parts are fixed. Newton's step is by conjugate gradients with multigrid. With
/// fluxes alone K is singular, and each step has mean zero.
class FemSystem : public StationaritySystem {
 public:
  /// Throws InputError if F has no minimum.
  FemSystem(const MeshedProblem& meshed, int degree, Aim aim, std::stop_token stop,
            Leeway leeway = {});

  /// With fluxes alone, gives a start the mean zero that the steps then keep.
  void centre(Vector& start) const {
    if (mean_zero_) mean_zero_->centre(start);
  }

  [[nodiscard]] double functional(const Vector& coefficients) const override;
  [[nodiscard]] Linearisation linearise(const Vector& coefficients) const override;
  [[nodiscard]] bool quadratic() const override { return true; }
  [[nodiscard]] double dot(const Vector& a, const Vector& b) const override {
    return space()->dot(a, b);
  }

  [[nodiscard]] const Stiffness& stiffness() const { return *stiffness_; }
  [[nodiscard]] const std::shared_ptr<const NodalSpace>& space() const {
    return stiffness_->space();
  }

  /// The energy of an error of one rounding in each nodal value.
  [[nodiscard]] double round_off(const Vector& coefficients) const;

  /// That of the error which the last solve has left, if it stopped short of round-off.
  [[nodiscard]] double error_left() const { return error_left_; }

  /// Of K among the free nodes, where that is quick to find and K is not singular.
  [[nodiscard]] std::optional<double> condition() const;

 private:
  enum class Outcome { converged, one_cycle_short, broke_down, slow };

  struct Start {
    Vector values;
    double energy = 0;  ///< Aᵀ K A
  };

  void precondition(Vector& r, Vector& z) const;

  /// Solves K x = r until the energy of the error is `fraction` of what it was, or the error is no
  /// more than the round-off in `start` + x, or within the leeway. Strengthens the
  /// preconditioner if it has to.
  [[nodiscard]] Step solve_for(Vector r, double fraction, const Start& start) const;
  [[nodiscard]] Outcome iterate(ConjugateGradients& solver, const Start& start, double fraction,
                                int most) const;

  /// Whether the error in every node is within this share of the largest value.
  [[nodiscard]] bool settled(const ConjugateGradients& solver, const Vector& start,
                             double tolerance) const;

  const PosedProblem& problem_;
  Aim aim_;
  Leeway leeway_;
  std::stop_token stop_;
  std::shared_ptr<const Stiffness> stiffness_;
  std::unique_ptr<Preconditioner> preconditioner_;
  Vector load_;
  std::optional<MeanZero> mean_zero_;  ///< With fluxes alone.
  mutable double error_left_ = 0;
};

}  // namespace ritzkit::dirichlet::fem
