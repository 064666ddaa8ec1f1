#pragma once

#include <ritzkit/common/variational/row.hpp>
#include <ritzkit/common/variational/system.hpp>

#include <optional>

namespace ritzkit::bayes {

/// ∂F/∂A = 0 for ln q = Φ₀ + Σ AᵢΦᵢ − ln Z(A), at the points of a quadrature rule. With
/// r = ln q − ln p, centred under q,
///
///     ∂F/∂Aᵢ = Cov_q(Φᵢ, r),    ∂²F/∂Aᵢ∂Aⱼ = Cov_q(Φᵢ, Φⱼ) + E_q[r Φᵢ Φⱼ] for centred Φ.
///
/// The first term is Fisher's matrix, and the second fades as q nears p. Neither sees the far
/// tails, where a long step can raise a false peak; so the step is damped until F agrees with it.
/// A basis, global or local, supplies its sums over the points.
class LogLinearSystem : public StationaritySystem {
 public:
  /// `base` is Φ₀ and `log_mass` is ln p, each plus the logarithm of the point's weight.
  LogLinearSystem(Array base, const Array& log_mass);

  [[nodiscard]] double functional(const Vector& coefficients) const final;
  [[nodiscard]] Linearisation linearise(const Vector& coefficients) const final;

  [[nodiscard]] const Array& log_p() const { return log_p_; }  ///< The posterior's masses.
  [[nodiscard]] Array log_q(const Vector& coefficients) const;
  [[nodiscard]] double log_normaliser(const Vector& coefficients) const;  ///< ln Z(A)

  /// The one of the candidates that has the least F.
  [[nodiscard]] Vector best_of(const std::vector<Vector>& candidates) const;

 protected:
  [[nodiscard]] virtual Array expand(const Vector& coefficients) const = 0;  ///< Σᵢ Aᵢ Φᵢ
  [[nodiscard]] virtual Vector project(const Array& values) const = 0;       ///< Its transpose.

  /// Solves with Σ w Φᵢ Φⱼ, the Φ centred under q; nothing unless that is positive definite.
  [[nodiscard]] virtual std::optional<Vector> solve_weighted(const Array& q, const Array& weights,
                                                             const Vector& b) const = 0;

  /// A direction in which that matrix is negative.
  [[nodiscard]] virtual std::optional<Vector> negative_direction(const Array& /*q*/,
                                                                 const Array& /*weights*/) const {
    return std::nullopt;
  }

 private:
  struct State;
  [[nodiscard]] Vector damped_step(const State& state, const Vector& residual) const;

  Array base_;
  double log_evidence_;
  Array log_p_;
  mutable double damping_ = 1e-2;  ///< Learnt from the steps so far.
};

/// KL(q ‖ p) of normalised masses, as a sum of terms that are not negative: exact however small.
[[nodiscard]] double divergence_of_masses(const Array& log_q, const Array& log_p);

}  // namespace ritzkit::bayes
