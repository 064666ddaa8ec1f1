#pragma once

#include <ritzkit/stochastic/density/density.hpp>

namespace ritzkit::bayes {

/// The maps u = m + L T(z) of a standard normal z, where
///
///     Tⱼ(z) = aⱼ(z₁ … zⱼ₋₁) + ∫₀^zⱼ exp hⱼ(z₁ … zⱼ₋₁, s) ds.
///
/// Each is monotone whatever its coefficients, and ln det ∇T = Σ hⱼ(z) is linear in them. The aⱼ
/// have degree p and the hⱼ degree p − 1, so p = 1 gives the Gaussians by their Cholesky factors.
/// Zero coefficients give the frame, and those of one degree begin those of the next.
class TriangularMap {
 public:
  TriangularMap(Normal frame, int degree);

  /// The Gaussians with independent coordinates. Their mean still moves in the whole frame.
  [[nodiscard]] static TriangularMap diagonal(Normal frame);

  [[nodiscard]] static double count(int dimension, int degree);  ///< Of the coefficients.
  [[nodiscard]] Index size() const { return std::ssize(slots_); }
  [[nodiscard]] int dimension() const { return frame_.dimension(); }
  [[nodiscard]] int degree() const { return degree_; }

  /// For degree 1: between coefficients and the Gaussian they give.
  [[nodiscard]] Normal normal(const Vector& coefficients) const;
  [[nodiscard]] Vector coefficients(const Normal& normal) const;

  /// The density that the coefficients give.
  [[nodiscard]] std::shared_ptr<const MappedDensity> density(std::shared_ptr<const Model> model,
                                                             const Vector& coefficients) const;

 private:
  friend class MapAtPoints;

  /// Where a coefficient belongs: to `term` in a (power −1), or to `term` · ψ_power(s) in h.
  struct Slot {
    int power, term, component;
  };
  /// The coefficients as one terms × components matrix for a and one for each power in h.
  [[nodiscard]] std::vector<Matrix> unpack(const Vector& coefficients) const;

  Normal frame_;
  Matrix spread_;  ///< What multiplies the integrals: L, or a diagonal matrix.
  int degree_;
  std::vector<std::vector<int>> terms_;  ///< Exponents, lowest degree first.
  std::vector<Index> terms_up_to_;       ///< How many have at most each degree.
  std::vector<Slot> slots_;
};

/// A family of maps at fixed points z. With a quadrature for the integral, u is linear in a and in
/// the pieces zⱼ ω_r exp hⱼ(…, s_r zⱼ), whose exponents are linear in the coefficients.
class MapAtPoints {
 public:
  using Pieces = std::vector<Points>;  ///< For each node r, points × components.

  MapAtPoints(const TriangularMap& map, const Points& z);

  /// The exponent of each piece, and last h(z) itself.
  [[nodiscard]] Pieces exponents(const Vector& coefficients) const;
  [[nodiscard]] Pieces pieces(const Pieces& exponents) const;

  /// u − m, which is linear in these two.
  [[nodiscard]] Points displacement(const Vector& coefficients, const Pieces& pieces) const;
  [[nodiscard]] Points points(const Vector& coefficients, const Pieces& pieces) const;
  [[nodiscard]] Array log_density(const Pieces& exponents) const;

  /// The transposes: from derivatives in u to those in the sum of the pieces, and from derivatives
  /// in u and in the exponents to those in the coefficients.
  [[nodiscard]] Points pull_to_pieces(const Points& in_u) const;
  [[nodiscard]] Vector pull(const Points& in_u, const Pieces& in_exponents) const;

 private:
  const TriangularMap& map_;
  Points z_;
  Rule along_;      ///< s_r and ω_r on [0, 1].
  Matrix a_terms_;  ///< points × terms
  Matrix h_terms_;
  std::vector<Pieces> psi_;  ///< ψ_k(s_r z) for k ≥ 1, and last ψ_k(z).
};

}  // namespace ritzkit::bayes
