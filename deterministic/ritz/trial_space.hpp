#pragma once

#include <ritzkit/common/basis/space.hpp>
#include <ritzkit/deterministic/problem/potential.hpp>
#include <ritzkit/deterministic/ritz/basis.hpp>

#include <memory>
#include <vector>

namespace ritzkit::dirichlet {

/// The Space of a basis whose functions share their factors, with the lift Φ₀. Throughout, a
/// function at n points is an n × (1 + dimension) array of its value and gradient, and a vector of
/// coefficients may be shorter than the basis.
class TrialSpace : public Space {
 public:
  /// With `mixing`, an upper triangular matrix, the j-th function is Σᵢ Φᵢ mixingᵢⱼ.
  TrialSpace(const PosedProblem& problem, Lift lift, Basis basis, Matrix mixing = {});

  [[nodiscard]] const Domain& domain() const { return domain_; }
  [[nodiscard]] const Lift& lift() const { return lift_; }
  [[nodiscard]] const Basis& basis() const { return basis_; }
  [[nodiscard]] Index size() const override { return std::ssize(basis_.functions); }
  [[nodiscard]] Index components() const override { return 1 + dimension_; }
  [[nodiscard]] const Matrix& mixing() const { return mixing_; }
  [[nodiscard]] bool mixed() const { return mixing_.size() > 0; }

  [[nodiscard]] Points lift_at(const Points& points) const { return lift_program_(points); }

  [[nodiscard]] Matrix table(const Points& points, Index count) const override;

  /// Neither of these holds more of the table than fits in the cache.
  [[nodiscard]] Matrix combine(const Points& points, const Matrix& coefficients) const override;
  [[nodiscard]] Vector integrate(const Points& points, const Vector& weights) const override;

  /// Φ₀ + Σ AᵢΦᵢ at any points.
  [[nodiscard]] Points at(const Points& points, const Vector& coefficients) const;

  /// The functions along an axis at x, one a column: their values, and their derivatives.
  [[nodiscard]] std::array<Matrix, 2> axis_tables(int axis, const Array& x) const;

  /// Whether sums over the functions are taken axis by axis: all are ω times a product along the
  /// axes, and there are enough of them.
  [[nodiscard]] bool separates() const { return separates_; }

  // Only if it separates.

  /// How many factors per axis a tensor of this size has.
  [[nodiscard]] Index per_axis(Index count) const;

  /// Converts between the order of the basis and that of a tensor, which is zero where the basis
  /// has no function.
  [[nodiscard]] Vector to_tensor(const Vector& coefficients) const;
  [[nodiscard]] Vector from_tensor(const Vector& tensor) const;

 private:
  [[nodiscard]] Index tensor_index(Index function, Index per_axis) const;
  /// Some columns of the table before mixing, from the values of the factors.
  [[nodiscard]] Matrix columns(const Points& factors, Index first, Index count) const;
  /// The first m factors along an axis, or their slopes if that is the `component` of (φ, ∇φ).
  [[nodiscard]] Points::ConstColsBlockXpr along(const Points& factors, int axis, int component,
                                                Index m) const;
  [[nodiscard]] Matrix combine_unmixed(const Points& points, const Matrix& coefficients) const;
  [[nodiscard]] Points combine_by_axes(const Points& factors, const Vector& tensor) const;
  [[nodiscard]] Vector integrate_by_axes(const Points& factors, Points weights) const;
  [[nodiscard]] Points omega(const Points& factors) const;

  Domain domain_;
  int dimension_;
  Lift lift_;
  Basis basis_;
  Matrix mixing_;
  bool separates_;
  Program lift_program_;
  Program factors_;  ///< The values of all factors, then each component of their gradients.
};

/// Moves each point a hair into the domain, in a direction along no line of symmetry. On the
/// boundary, corner terms and weights are 0/0.
[[nodiscard]] Points nudged(const Domain& domain, const Points& points);

/// A solution by Ritz's or Trefftz's method.
class RitzPotential : public Potential {
 public:
  /// `written` is the basis as the user asked for it, which spans the same functions as `space`.
  RitzPotential(std::shared_ptr<const TrialSpace> space, std::shared_ptr<const TrialSpace> written,
                Vector coefficients)
      : space_(std::move(space)),
        written_(std::move(written)),
        coefficients_(std::move(coefficients)) {}

  [[nodiscard]] Points with_gradient(const Points& points) const override;
  [[nodiscard]] const TrialSpace& written() const { return *written_; }

 private:
  std::shared_ptr<const TrialSpace> space_, written_;
  Vector coefficients_;
};

}  // namespace ritzkit::dirichlet
