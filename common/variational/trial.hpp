#pragma once

#include <ritzkit/common/basis/space.hpp>

#include <memory>
#include <string>
#include <vector>

/// Parametrised trial functions u(x; A). At n points a function is its jet: an n × (1 + dimension)
/// array of its values and its gradient. A derivative by A has the layout of a Space's table.
namespace ritzkit {

/// u(x; A) at fixed points, as a function of A.
class SampledTrial {
 public:
  virtual ~SampledTrial() = default;

  [[nodiscard]] virtual Points jet(const Vector& coefficients) const = 0;

  /// ∂u/∂A, one column for each coefficient. It is valid until the next call.
  [[nodiscard]] virtual MatrixView jacobian(const Vector& coefficients) = 0;

  /// Adds Σ weights · ∂²u/∂A², summed over the points and the components of the jet.
  virtual void add_curvature(const Vector& coefficients, const Points& weights,
                             Matrix& sum) const = 0;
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
  /// The lift is Φ₀. It refers to the space, which must outlive it.
  LinearTrial(const Formula& lift, const Space& space);
  LinearTrial(const Formula& lift, const Space&& space) = delete;

  [[nodiscard]] std::unique_ptr<SampledTrial> at(const Points& points) const override;

 private:
  Program lift_;
  const Space& space_;
};

/// Any formula in the coordinates and in named coefficients.
class FormulaTrial : public TrialFamily {
 public:
  FormulaTrial(const Formula& u, int dimension, const std::vector<std::string>& coefficients);

  [[nodiscard]] std::unique_ptr<SampledTrial> at(const Points& points) const override;

 private:
  class Sampled;
  Program jet_, jacobian_, curvature_;
};

}  // namespace ritzkit
