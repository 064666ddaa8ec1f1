#pragma once

#include <ritzkit/common/variational/ladder.hpp>
#include <ritzkit/deterministic/bending/basis.hpp>
#include <ritzkit/deterministic/problem/fit.hpp>
#include <ritzkit/deterministic/problem/modes.hpp>

namespace ritzkit::dirichlet::bending {

/// A series that grows by one row for each basis.
class Rows {
 public:
  /// Rows that are not `shown` go without their condition numbers and worked systems.
  Rows(const PosedProblem& problem, Series series, SolverOptions solver, Monitor monitor,
       bool shown = true);

  /// Solves on the basis, with finer and finer quadrature until the next rule confirms F. Returns
  /// whether the series can go on.
  bool add(const std::function<SharedBasis()>& basis, double size);

  [[nodiscard]] Fit finish();

  [[nodiscard]] const PosedProblem& problem() const { return *problem_; }
  [[nodiscard]] const Fit& fit() const { return fit_; }
  [[nodiscard]] Fit& fit() { return fit_; }
  [[nodiscard]] Index count() const { return std::ssize(fit_.audits); }

  /// What falls from row to row: F, or each eigenvalue. It is empty if row i misses some.
  [[nodiscard]] Array levels(Index i) const;

  /// The sizes beside which errors in those of the last row are small or large.
  [[nodiscard]] Array sizes() const;

  /// The integrands whose Euler–Lagrange equations the last solution, or each mode, should meet.
  [[nodiscard]] const std::vector<Formula>& lagrangians() const { return lagrangians_; }

 private:
  std::shared_ptr<const PosedProblem> problem_;  ///< The solutions keep it, for their matrices.
  std::optional<ModeConventions> conventions_;
  SolverOptions solver_;
  Monitor monitor_;
  bool shown_;
  Fit fit_;
  std::vector<Formula> lagrangians_;
};

}  // namespace ritzkit::dirichlet::bending
