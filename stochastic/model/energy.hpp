#pragma once

#include <ritzkit/stochastic/model/row_hessian.hpp>
#include <ritzkit/stochastic/model/row_sum.hpp>

#include <memory>
#include <stop_token>

namespace ritzkit::bayes {

/// Which energy of a model: −ln p, as a function of which coordinates and a density in which.
struct EnergyForm {
  bool free = true;        ///< A function of the free coordinates u, or else of the user's θ.
  bool jacobian = true;    ///< A density over u, or else over θ.
  bool likelihood = true;  ///< Without it, the prior alone.
  double rounding = 0;     ///< The radius by which kinks are rounded off.
};

/// E = −ln p at many points at once, with exact derivatives. It is +∞ where p is zero or not
/// defined. Cheap to copy; large work runs on all threads.
class Energy {
 public:
  /// A function of all coordinates, the actions included. A request to `stop` throws Cancelled.
  explicit Energy(const Model& model, const EnergyForm& form = {}, std::stop_token stop = {});

  /// The same as a function of the parameters alone, at these actions.
  [[nodiscard]] Energy at(const Vector& actions) const;

  [[nodiscard]] int dimension() const;
  [[nodiscard]] double cost() const;  ///< Roughly the operations for the value at one point.
  [[nodiscard]] bool has_kinks() const;
  [[nodiscard]] bool may_jump() const;
  [[nodiscard]] bool is_quadratic() const;

  [[nodiscard]] Array operator()(const Points& x) const { return jet(x, {}, 0).value; }
  [[nodiscard]] Jet gradient(const Points& x) const { return jet(x, {}, 1); }
  [[nodiscard]] Jet curvature(const Points& x, const Points& v) const { return jet(x, v, 2); }

  /// The gradient without the value, which is cheaper.
  [[nodiscard]] Points gradient_alone(const Points& x) const;

  [[nodiscard]] double at_point(const Vector& x) const { return (*this)(x.transpose())(0); }

  /// ∇²E at n points: row i + j n has its j-th row at point i.
  [[nodiscard]] Points hessians(const Points& x) const;

  /// The lower triangle of ∇²E. It has the same entries at every point, the diagonal among them.
  [[nodiscard]] SparseMatrix sparse_hessian(const Vector& x) const;
  [[nodiscard]] SparseMatrix mean_hessian(const Points& x) const;  ///< Its mean over the rows.
  [[nodiscard]] SparseMatrix pattern() const;                      ///< Those entries, as ones.

 private:
  struct Sums;
  [[nodiscard]] Jet jet(const Points& x, const Points& v, int order) const;
  [[nodiscard]] Jet serial_jet(const Points& x, const Points& v, int order) const;

  std::shared_ptr<const Sums> sums_;
  Vector actions_;
  std::stop_token stop_;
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
  std::vector<std::shared_ptr<const RowSum>> sums_;
  Index inputs_;           ///< The coordinates and the sums.
  std::vector<int> used_;  ///< The inputs of the program, among those.
  Program program_;
};

}  // namespace ritzkit::bayes
