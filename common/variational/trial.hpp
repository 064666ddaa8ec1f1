#pragma once

#include <ritzkit/common/basis/space.hpp>

#include <memory>
#include <string>
#include <vector>

/// Parametrised trial functions u(x; A). At n points a function is its jet U: an n × m array of
/// its values, its gradient and any higher derivatives, up to the order of the functional. A
/// derivative by A has the layout of a Space's table.
namespace ritzkit {

/// u(x; A) at fixed points, as a function of A.
class SampledTrial {
 public:
  virtual ~SampledTrial() = default;

  [[nodiscard]] virtual Points jet(const Vector& coefficients) const = 0;

  /// The coefficients on which u depends at these points, if not on all. Derivatives by A are then
  /// by these alone.
  [[nodiscard]] virtual const std::vector<Index>* support() const { return nullptr; }

  /// ∂u/∂A, one column for each coefficient. It is valid until the next call.
  [[nodiscard]] virtual MatrixView jacobian(const Vector& coefficients) = 0;

  /// Adds Σ weights · ∂²u/∂A², summed over the points and the components of the jet.
  virtual void add_curvature(const Vector& coefficients, const Points& weights,
                             Matrix& sum) const = 0;

  // A trial function with product structure does these two sums without the Jacobian.

  /// Σ wᵢ ∂Uᵢ/∂A for n × m weights.
  [[nodiscard]] virtual Vector linear_form(const Vector& coefficients, const Points& weights);

  /// Σ wᵢⱼ (∂Uᵢ/∂A)(∂Uⱼ/∂A)ᵀ for n × m² weights.
  [[nodiscard]] virtual Matrix bilinear_form(const Vector& coefficients, const Points& weights);
};

/// All the functions u(x; A) among which a minimum is sought.
class TrialFamily {
 public:
  virtual ~TrialFamily() = default;

  /// The result refers to this object.
  [[nodiscard]] virtual std::unique_ptr<SampledTrial> at(const Points& points) const = 0;
};

/// u = Φ₀ + Σ AᵢΦᵢ over the first functions of a space, as many as there are coefficients.
class LinearTrial : public TrialFamily {
 public:
  /// The lift is Φ₀. It refers to the space, which must outlive it, and has derivatives up to the
  /// `order`.
  LinearTrial(const Formula& lift, const Space& space, int order = 1);
  LinearTrial(const Formula& lift, const Space&& space, int order = 1) = delete;

  [[nodiscard]] std::unique_ptr<SampledTrial> at(const Points& points) const override;

 private:
  Program lift_;
  const Space& space_;
};

/// Any formula in the coordinates and in named coefficients.
class FormulaTrial : public TrialFamily {
 public:
  FormulaTrial(const Formula& u, int dimension, const std::vector<std::string>& coefficients,
               int order = 1);

  [[nodiscard]] std::unique_ptr<SampledTrial> at(const Points& points) const override;

 private:
  class Sampled;
  Program jet_, jacobian_, curvature_;
};

}  // namespace ritzkit
