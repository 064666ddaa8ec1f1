#pragma once

#include <ritzkit/stochastic/model/forward_node.hpp>
#include <ritzkit/stochastic/model/row_hessian.hpp>

#include <functional>
#include <memory>
#include <optional>

namespace ritzkit::bayes {

using RowSums = std::vector<std::shared_ptr<const RowSum>>;

/// The sum of a line, whose inputs are counted without a gap (see `Model::place_of`).
[[nodiscard]] std::shared_ptr<const RowSum> sum_of(const Model& model, const Line& line,
                                                   bool small_quadratic = false);

/// The inputs that are computed from the coordinates before any line is: the model's sums and the
/// observables of its forward problem. The sums that θ needs come first, then the observables, and
/// then the other sums.
class Intermediates {
 public:
  using Adapt = std::function<Formula(const Formula&)>;

  /// Those that the `formulas` need, each in the form that `adapt` gives it. With `always_solve`,
  /// the observables even if they are not needed.
  Intermediates(const Model& model, std::vector<Formula> formulas, const Adapt& adapt,
                bool always_solve = false);

  [[nodiscard]] Index inputs() const { return inputs_; }       ///< With the coordinates.
  [[nodiscard]] const RowSums& sums() const { return sums_; }  ///< Null where one is not needed.
  [[nodiscard]] const ForwardNode* node() const { return node_ ? &*node_ : nullptr; }

  /// What a pass forward leaves for the pass back.
  struct Trace {
    std::vector<Jet> sums;
    Points theta_rates;
  };

  /// Fills their columns of `x`, and for order 2 those of `v` with their rates of change.
  Trace forward(Points& x, Points& v, int order, Solved& solved) const;

  /// The chain rule: passes the jet's derivatives in each on to what that depends on.
  void backward(const Points& x, const Points& v, int order, const Trace& trace, Solved& solved,
                Jet& jet) const;

  /// ∂(inputs)/∂(the first `free` of them) at one point, with the observables held fixed. It has an
  /// entry wherever one can be other than zero.
  [[nodiscard]] SparseMatrix jacobian(const Trace& trace, Index free) const;

 private:
  Index coordinates_, inputs_;
  RowSums sums_;
  Index sums_before_node_ = 0;
  std::optional<ForwardNode> node_;
};

}  // namespace ritzkit::bayes
