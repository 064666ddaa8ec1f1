#pragma once

#include <ritzkit/stochastic/model/row_sum.hpp>

#include <memory>

namespace ritzkit::bayes {

/// The forward problem at some points, for as many passes as are made there. If that is one point,
/// a pass may have any number of rows, which differ in their directions alone.
struct Solved {
  std::shared_ptr<ForwardSolution> solution;  ///< Null until the first pass.
  Points theta_slopes;                        ///< ∂E/∂θ, once a pass has gone back.
};

/// The step x → θ → y of an evaluation, and the chain rule back through it. With w = ∂E/∂y and a
/// dot for the rate of change along a direction,
///
///     ẏ = J θ̇,     ∂E/∂θ = Jᵀw,     (∂E/∂θ)˙ = Jᵀẇ + Σ wₖ ∇²yₖ θ̇.
///
/// In all arrays the columns are the model's inputs, so that the observables come last.
class ForwardNode {
 public:
  /// `theta` are the model's formulas, in the coordinates that the arrays will have.
  ForwardNode(const Model& model, const std::vector<Formula>& theta);

  [[nodiscard]] Index parameters() const { return parameters_; }
  [[nodiscard]] bool is_linear() const { return map_->is_linear(); }
  [[nodiscard]] double cost() const;  ///< As `Energy::cost`.

  /// Fills in y, and for order 2 its rate of change in `v`. Returns θ̇.
  Points forward(Points& x, Points& v, int order, Solved& solved) const;

  /// Passes the jet's derivatives in y on to what θ depends on.
  void backward(const Points& x, const Points& v, const Points& theta_rates, int order,
                Solved& solved, Jet& jet) const;

 private:
  /// The jet of Σ cⱼ θⱼ(x) in x and c. Its gradient in c is θ, and that in x is the chain rule.
  [[nodiscard]] Jet link(const Points& x, const Points& v, const Points& c, const Points& c_rates,
                         int order) const;

  std::shared_ptr<const ForwardMap> map_;
  Index before_;  ///< The coordinates and sums.
  Index parameters_, observables_;
  RowSum link_;
};

}  // namespace ritzkit::bayes
