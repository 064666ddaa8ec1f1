#pragma once

#include <ritzkit/common/variational/functional.hpp>
#include <ritzkit/deterministic/fem/module/general/assembler.hpp>

namespace ritzkit::dirichlet::fem {

/// The terms of a functional that share a support. A point value counts as an integral of u, or of
/// a derivative, over a point.
struct TermGroup {
  Support support;
  std::vector<int> terms;  ///< Their numbers in the functional.
  std::vector<Formula> integrands;

  /// Σ weights(k) Lₖ, with a weight for each term of the functional.
  [[nodiscard]] Formula weighted(const Vector& weights) const;
};

/// F at one u.
struct Evaluation {
  Vector terms;
  Expansion outer;       ///< G at those terms, whose value is F.
  double magnitude = 0;  ///< Of all that is added up in F, whatever the signs.
};

/// A functional on a finite element space, with n Gauss points along each axis of a cell.
class MeshFunctional {
 public:
  MeshFunctional(const PosedProblem& problem, const Regions& regions,
                 std::shared_ptr<const NodalSpace> space, int n);

  /// The same functional on the same space, with another rule.
  [[nodiscard]] MeshFunctional with_rule(const Regions& regions, int n) const;

  /// u has its hanging values set, here and below.
  [[nodiscard]] Evaluation operator()(const Vector& u) const;

  /// Σ weights(k) ∂tₖ/∂A in the rows of the free nodes.
  [[nodiscard]] Vector gradient(const Vector& weights, const Vector& u) const;

  /// Each cell's integral of a formula, and their sum over all ranks.
  [[nodiscard]] Vector by_cell(const Support& support, const Formula& f, Arguments arguments) const;
  [[nodiscard]] Vector totals(const Support& support, const std::vector<Formula>& formulas,
                              Arguments arguments) const;

  /// A formula that is no less than |L| and sets the round-off in it.
  [[nodiscard]] Formula magnitude_of(const Formula& integrand) const;

  /// The first is that of the domain, though it may have no terms.
  [[nodiscard]] const std::vector<TermGroup>& groups() const { return groups_; }
  [[nodiscard]] const PosedProblem& problem() const { return problem_; }
  [[nodiscard]] const Functional& functional() const { return *problem_.functional; }
  [[nodiscard]] const OuterFormula& outer() const { return outer_; }
  [[nodiscard]] const std::vector<std::string>& jet() const { return jet_; }
  [[nodiscard]] const std::shared_ptr<const NodalSpace>& space() const { return space_; }
  [[nodiscard]] const Assembler& assembler() const { return *assembler_; }

  /// Whether ∇u is in an integral over the domain.
  [[nodiscard]] bool has_gradient() const;

 private:
  void group_terms(const Regions& regions, int n);

  const PosedProblem& problem_;
  std::shared_ptr<const NodalSpace> space_;
  std::shared_ptr<const Assembler> assembler_;
  OuterFormula outer_;
  std::vector<std::string> jet_;
  double diameter_;
  std::vector<TermGroup> groups_;
};

/// ∂L/∂uₐ for each component of the jet. Where one is 0 · ∞, as that of |∇u|^1.5 at ∇u = 0, it is
/// 0.
[[nodiscard]] std::vector<Formula> first_derivatives(const Formula& integrand,
                                                     const std::vector<std::string>& jet);

/// ∂²L/∂uₐ∂uᵦ row by row, and 0 where it is not finite.
[[nodiscard]] std::vector<Formula> second_derivatives(const Formula& integrand,
                                                      const std::vector<std::string>& jet);

[[nodiscard]] Formula absolute(const Formula& f);

}  // namespace ritzkit::dirichlet::fem
