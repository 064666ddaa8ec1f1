#pragma once

#include <ritzkit/stochastic/model/energy.hpp>
#include <ritzkit/stochastic/model/intermediates.hpp>

#include <mutex>

namespace ritzkit::bayes {

/// The compiled lines of an `Energy`, which its copies share. It works on the calling thread, and
/// the columns of `x` are the first so many coordinates, which the `actions` follow.
class EnergyTerms {
 public:
  EnergyTerms(const Model& model, const EnergyForm& form);

  int coordinates = 0;
  double cost = 0;
  bool kinks = false, jumps = false, quadratic = true;
  std::vector<int> fed;  ///< The coordinates that θ depends on, if there is a `node`.

  [[nodiscard]] const ForwardNode* node() const { return inner_->node(); }

  [[nodiscard]] Jet jet(const Points& x, const Vector& actions, const Points& v, int order,
                        Solved& solved) const;

  /// Nothing if the value is needed on the way, as it is for a sum.
  [[nodiscard]] std::optional<Points> gradient_alone(const Points& x) const;

  /// The lower triangle of ∇²E with the observables held fixed.
  [[nodiscard]] SparseMatrix hessian(const Vector& x, const Vector& actions, Solved& solved) const;

  /// Calls `work` with the forward problem at one point. Newton's method asks for a value, a
  /// gradient and many products at the same point, so the last solution is kept.
  void at_one_point(const Vector& x, const Vector& actions,
                    const std::function<void(Solved&)>& work) const;

 private:
  [[nodiscard]] Points inputs(const Points& x, const Vector& actions) const;

  /// Of the lines and then of the inner sums that are needed; compiled on first use.
  [[nodiscard]] const RowHessians& hessians() const;

  std::optional<Intermediates> inner_;
  RowSums lines_;

  mutable std::once_flag compiled_;
  mutable std::optional<RowHessians> hessians_;

  mutable std::mutex keeping_;  ///< Guards the two below.
  mutable Vector last_point_;
  mutable Solved last_solved_;
};

}  // namespace ritzkit::bayes
