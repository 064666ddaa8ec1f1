#pragma once

#include <ritzkit/stochastic/model/row_hessian.hpp>
#include <ritzkit/stochastic/model/row_sum.hpp>

#include <functional>
#include <memory>
#include <span>
#include <stop_token>

namespace ritzkit::bayes {

class EnergyTerms;
class Intermediates;
struct Solved;

/// See `Monitor::on_progress`.
using Progress = std::function<void(const std::string&)>;

/// Which energy of a model: −ln p, as a function of which coordinates and a density in which.
struct EnergyForm {
  bool free = true;        ///< A function of the free coordinates u, or else of the user's θ.
  bool jacobian = true;    ///< A density over u, or else over θ.
  bool likelihood = true;  ///< Without it, the prior alone.
  double rounding = 0;     ///< The radius by which kinks are rounded off.
};

/// E = −ln p at many points at once, with exact derivatives. It is +∞ where p is zero or not
/// defined, or the forward problem has no solution. Cheap to copy; large work runs on all threads.
class Energy {
 public:
  /// A function of all coordinates, the actions included. A request to `stop` throws Cancelled.
  explicit Energy(const Model& model, const EnergyForm& form = {}, std::stop_token stop = {},
                  Progress progress = {});

  /// The same as a function of the parameters alone, at these actions.
  [[nodiscard]] Energy at(const Vector& actions) const;

  [[nodiscard]] int dimension() const;
  [[nodiscard]] double cost() const;  ///< Roughly the operations for the value at one point.
  [[nodiscard]] bool has_kinks() const;
  [[nodiscard]] bool may_jump() const;
  [[nodiscard]] bool is_quadratic() const;
  [[nodiscard]] bool solves() const;  ///< Whether each value solves a forward problem.

  /// Whether ∇²E takes a millisecond or more because of that: it is a few solves for each
  /// coordinate, where that of formulas costs little more than a gradient.
  [[nodiscard]] bool has_dear_hessian() const;

  /// Whether a solve takes so long that only some hundreds are spent on what nobody asked for.
  [[nodiscard]] bool is_prohibitive() const;

  /// Tells the caller how far long work on this energy has come.
  void report(const std::string& progress) const;

  [[nodiscard]] Array operator()(const Points& x) const { return jet(x, {}, 0).value; }
  [[nodiscard]] Jet gradient(const Points& x) const { return jet(x, {}, 1); }
  [[nodiscard]] Jet curvature(const Points& x, const Points& v) const { return jet(x, v, 2); }

  /// The gradient without the value, which is cheaper.
  [[nodiscard]] Points gradient_alone(const Points& x) const;

  [[nodiscard]] double at_point(const Vector& x) const { return (*this)(x.transpose())(0); }

  /// ∇²E at n points: row i + j n has its j-th row at point i.
  [[nodiscard]] Points hessians(const Points& x) const;

  /// The same for some of the coordinates: row i + j n of the jet is at point i, and its direction
  /// is the j-th of them. All directions at a point share its factorisation.
  [[nodiscard]] Jet hessian_columns(const Points& x, const std::vector<int>& coordinates) const;

  /// The lower triangle of ∇²E. It has the same entries at every point, the diagonal among them.
  [[nodiscard]] SparseMatrix sparse_hessian(const Vector& x) const;
  [[nodiscard]] SparseMatrix pattern() const;  ///< Those entries, as ones.

  /// The same without the curvature of a nonlinear forward map, which the misfits multiply. That
  /// takes far fewer solves, and is positive definite where the lines are convex.
  [[nodiscard]] SparseMatrix gauss_newton(const Vector& x) const;
  [[nodiscard]] SparseMatrix mean_hessian(const Points& x) const;  ///< Its mean over the rows.

 private:
  [[nodiscard]] Jet jet(const Points& x, const Points& v, int order) const;
  [[nodiscard]] Jet serial_jet(const Points& x, const Points& v, int order, Solved& solved) const;
  [[nodiscard]] Jet columns_at(const Vector& x, std::span<const int> coordinates,
                               Solved& solved) const;

  /// The coordinates that θ depends on, and ∇²E from its `columns` for those, one a row.
  [[nodiscard]] std::span<const int> fed() const;
  [[nodiscard]] SparseMatrix with_fed_columns(const Vector& x, const Points& columns,
                                              Solved& solved) const;

  std::shared_ptr<const EnergyTerms> terms_;
  Vector actions_;
  std::stop_token stop_;
  Progress progress_;
};

/// Formulas without rows in a model's variables, such as its derived quantities.
class Quantities {
 public:
  Quantities(const Model& model, const std::vector<Formula>& formulas);

  /// Rows of all coordinates, in the user's own terms → a column for each formula.
  [[nodiscard]] Points operator()(const Points& own) const;

  /// The same from free coordinates. Only those that the formulas use are read.
  [[nodiscard]] Points at_free(const Model& model, const Points& u) const;

 private:
  std::shared_ptr<const Intermediates> inner_;
  std::vector<int> used_;  ///< The inputs of the program, by their places among the model's.
  Program program_;
};

}  // namespace ritzkit::bayes
