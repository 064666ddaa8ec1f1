#pragma once

#include <ritzkit/common/formula/program.hpp>
#include <ritzkit/common/variational/forward.hpp>

#include <algorithm>
#include <atomic>

namespace ritzkit::bayes {

/// A forward problem in closed form. A unit of heat flows through the layers of a rod on (0, 1),
/// which are equally thick, and whose resistivities are r(θⱼ). So φ(x) = ∫₀ˣ r, and any observable
/// is a weighted sum of the rⱼ. The output `drop` is φ(1), and eigenvalue k is k² φ(1).
struct LayeredRod {
  std::vector<std::string> parameters;
  Formula resistivity;  ///< In t. Where it is NaN, there is no solution.
  double cost = 1000;   ///< What it claims, which decides how the methods spend their solves.
  std::shared_ptr<std::atomic<long>> solves = std::make_shared<std::atomic<long>>();

  [[nodiscard]] std::shared_ptr<const ForwardProblem> problem() const;

  /// The weights of φ at these points: points × layers.
  [[nodiscard]] Matrix weights(const Array& at) const {
    const auto n = static_cast<double>(parameters.size());
    return Matrix::NullaryExpr(at.size(), std::ssize(parameters), [&](Index i, Index j) {
      return std::clamp(n * at(i) - static_cast<double>(j), 0.0, 1.0) / n;
    });
  }
};

/// "u[1]", …, "u[n]"
inline std::vector<std::string> elements(const std::string& vector, int n) {
  std::vector<std::string> names;
  for (int j = 1; j <= n; ++j) names.push_back(vector + "[" + std::to_string(j) + "]");
  return names;
}

class LayeredSolution : public ForwardSolution {
 public:
  LayeredSolution(const Program& jet, const Matrix& weights, const Points& theta)
      : weights_(weights) {
    const Points all = jet(Points(theta.reshaped()));
    const auto part = [&](Index k) -> Points {
      return all.col(k).reshaped(theta.rows(), theta.cols());
    };
    values_ = product(part(0).matrix(), weights.transpose());
    slopes_ = part(1);
    bends_ = part(2);
  }

  [[nodiscard]] const Points& values() const override { return values_; }
  Points tangent(const Points& v) override {
    return product(times(slopes_, v).matrix(), weights_.transpose());
  }
  Points adjoint(const Points& w) override { return times(slopes_, product(w.matrix(), weights_)); }
  Points curvature(const Points& w, const Points& v) override {
    return times(bends_, product(w.matrix(), weights_)) * v;
  }

 private:
  static Points times(const Points& by_theta, const Points& rows) {
    return by_theta.replicate(rows.rows() / by_theta.rows(), 1) * rows;
  }

  const Matrix& weights_;
  Points values_, slopes_, bends_;
};

class LayeredMap : public ForwardMap {
 public:
  LayeredMap(LayeredRod rod, const std::vector<Observable>& observables)
      : rod_(std::move(rod)), weights_(std::ssize(observables), std::ssize(rod_.parameters)) {
    const Formula slope = derivative(rod_.resistivity, "t"), bend = derivative(slope, "t");
    jet_ = Program({rod_.resistivity, slope, bend}, {"t"});
    linear_ = slope.constant().has_value();
    for (Index i = 0; const Observable& y : observables) weights_.row(i++) = weights_of(y);
  }

  [[nodiscard]] std::unique_ptr<ForwardSolution> solve(const Points& theta) const override {
    *rod_.solves += theta.rows();
    return std::make_unique<LayeredSolution>(jet_, weights_, theta);
  }
  [[nodiscard]] Index unknowns() const override { return weights_.cols() + 1; }
  [[nodiscard]] Index free_unknowns() const override { return weights_.cols(); }
  [[nodiscard]] double cost() const override { return rod_.cost; }
  [[nodiscard]] bool is_linear() const override { return linear_; }

 private:
  [[nodiscard]] Matrix weights_of(const Observable& y) const {
    if (y.kind == Observable::output) return rod_.weights(Array::Ones(1));
    if (y.kind == Observable::eigenvalue)
      return (y.number + 1) * (y.number + 1) * rod_.weights(Array::Ones(1));
    if (y.at[0] < 0 || y.at[0] > 1) throw InputError(y.location, "the point is outside the rod.");
    if (y.component == 0) return rod_.weights(Array::Constant(1, y.at[0]));
    const Index layers = weights_.cols();
    return Vector::Unit(layers, static_cast<Index>(y.at[0] * static_cast<double>(layers)))
        .transpose();
  }

  LayeredRod rod_;
  Matrix weights_;
  Program jet_;
  bool linear_;
};

inline std::shared_ptr<const ForwardProblem> LayeredRod::problem() const {
  const auto discretise = [rod = *this](const std::vector<Observable>& observables, const Points&) {
    return std::make_shared<const LayeredMap>(rod, observables);
  };
  const auto reference = [discretise](const std::vector<Observable>& observables,
                                      const Vector& theta, const std::stop_token&) {
    return std::optional<Vector>(
        discretise(observables, {})->solve(theta.transpose())->values().transpose());
  };
  return std::make_shared<const ForwardProblem>(
      ForwardProblem{.parameters = parameters,
                     .outputs = {"drop"},
                     .modes = 3,
                     .named = {{"closed form", "closed form", discretise, reference}}});
}

}  // namespace ritzkit::bayes
