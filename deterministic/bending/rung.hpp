#pragma once

#include <ritzkit/common/variational/ladder.hpp>
#include <ritzkit/deterministic/bending/deflection.hpp>
#include <ritzkit/deterministic/bending/system.hpp>
#include <ritzkit/deterministic/problem/modes.hpp>

/// The solve on one basis under one quadrature rule: for a deflection, or for modes.
namespace ritzkit::dirichlet::bending {

struct Setting {
  std::shared_ptr<const PosedProblem> problem;
  SharedBasis basis;
  int level = 0;  ///< Of the rule.
  FunctionalRule rule = basis->rule(*problem, level);
};

/// What a finer rule finds of a solution.
struct Measurement {
  Audit audit;                       ///< Its doubt is by how much the two rules differ.
  std::vector<Formula> lagrangians;  ///< As in `Rows`.
};

/// The denominator of the quotient is positive for no function of the basis. A larger one may do.
class NoMode : public std::exception {};

class BendingRung {
 public:
  virtual ~BendingRung() = default;

  [[nodiscard]] virtual Rung rung() = 0;

  /// Gives the row its solution, and its F by the finer rule.
  [[nodiscard]] virtual Measurement measure(const Solution& solution, const DomainRule& finer,
                                            Row& row) const = 0;

  /// Adds the condition number, and for a small system its coefficients and its matrices.
  virtual void describe(const Solution& solution, Row& row) const = 0;
};

/// Unless F is quadratic, the solve starts from the deflection `before`, if there is one.
[[nodiscard]] std::unique_ptr<BendingRung> deflection_rung(const Setting& setting,
                                                           const TrialFunction* before);
[[nodiscard]] std::unique_ptr<BendingRung> modes_rung(const Setting& setting,
                                                      const ModeConventions& conventions,
                                                      std::stop_token stop);

/// For each block of the rule, the jet of w for each column of coefficients.
[[nodiscard]] std::vector<std::vector<Points>> jets_on(const DiscreteFunctional& rule,
                                                       const TrialBasis& basis,
                                                       const Matrix& coefficients);

/// What the rounding of the coefficients does to an F with this energy. It grows like h⁻².
[[nodiscard]] double coefficient_round_off(const SparseMatrix& stiffness,
                                           const Vector& coefficients, double energy);

/// Assembles on request the matrices about these coefficients, in the basis as it is written.
[[nodiscard]] std::function<Matrices()> matrices_on_request(const Setting& setting,
                                                            Vector coefficients);

/// The details of a row whose system has this K and its solve, and for a deflection this b and A.
void describe_system(const Setting& setting, const Matrices& matrices, const LinearMap& inverse,
                     const Vector& coefficients, Row& row);

/// K, and the b of F = F₀ − 2bᵀA + AᵀKA, to second order about these coefficients.
[[nodiscard]] Matrices quadratic_model(const BendingSystem& system, const Vector& coefficients);

}  // namespace ritzkit::dirichlet::bending
