#pragma once

#include <ritzkit/common/basis/space.hpp>
#include <ritzkit/stochastic/density/lattice.hpp>
#include <ritzkit/stochastic/model/energy.hpp>

#include <memory>

/// The spaces of Ritz's method for ln q. Their points are the free coordinates u, and F needs no
/// derivatives of their functions.
namespace ritzkit::bayes {

/// Degree 2 is the quadratics in the whitened z, which give the Gaussians. Degree p > 2 adds the
/// Legendre polynomials of total degree up to p in the asinh zⱼ, which can follow tails of any
/// weight. The constant is left out, since ln Z(A) takes it away again.
class PolynomialSpace : public Space {
 public:
  /// The polynomials span the lattice from end to end.
  PolynomialSpace(const Lattice& lattice, int degree);

  [[nodiscard]] static Index count(int dimension, int degree);  ///< Of the functions.
  [[nodiscard]] Index size() const override { return count(frame_.dimension(), degree_); }
  [[nodiscard]] Index components() const override { return 1; }
  [[nodiscard]] Matrix table(const Points& u, Index count) const override;

 private:
  Normal frame_;
  Points ends_;  ///< The least and the greatest z along each axis.
  int degree_;
};

/// The variable of the quadratics: z wherever a Gaussian has mass, and slowly growing beyond.
[[nodiscard]] Array tamed(const Array& z);

/// The user's formulas Φᵢ(θ), at fixed actions.
class UserSpace : public Space {
 public:
  UserSpace(std::shared_ptr<const Model> model, Vector actions,
            const std::vector<Formula>& functions);

  [[nodiscard]] Index size() const override { return size_; }
  [[nodiscard]] Index components() const override { return 1; }
  [[nodiscard]] Matrix table(const Points& u, Index count) const override;

 private:
  std::shared_ptr<const Model> model_;
  Vector actions_;
  Quantities functions_;
  Index size_;
};

}  // namespace ritzkit::bayes
