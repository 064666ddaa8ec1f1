#pragma once

#include <ritzkit/common/variational/trial.hpp>
#include <ritzkit/deterministic/bending/line.hpp>
#include <ritzkit/deterministic/problem/value.hpp>

#include <memory>
#include <vector>

namespace ritzkit::dirichlet::bending {

/// The order of the jet in the functional of a beam or a plate.
inline constexpr int bending_order = 2;

using Grid = std::vector<std::vector<double>>;  ///< Ascending nodes along each axis, ends included.

/// The admissible deflections w = Φ₀ + Σ AᵢΦᵢ of one row.
class TrialBasis : public TrialFamily {
 public:
  /// The first functions as a reader is told them. They span what the basis does.
  struct Written {
    std::vector<Formula> functions;  ///< None if there are too many to be of interest.
    bool same = true;                ///< Whether they are the functions that are solved on.
  };

  TrialBasis(const Formula& lift, int dimension);

  [[nodiscard]] virtual Index size() const = 0;
  [[nodiscard]] virtual Index size_with_restrained() const { return size(); }  ///< Of elements.
  [[nodiscard]] virtual Written written() const = 0;
  [[nodiscard]] const Formula& lift() const { return lift_; }  ///< Φ₀

  /// Σ AᵢΦᵢ and its derivatives for each column A, in the layout of a Space.
  [[nodiscard]] virtual Matrix combine(const Points& points, const Matrix& coefficients,
                                       int order) const = 0;

  /// The jet of Φ₀, to fourth order at most.
  [[nodiscard]] Points lift_at(const Points& points, int order) const;

  /// The jet of w for each column A.
  [[nodiscard]] std::vector<Points> jets(const Points& points, const Matrix& coefficients,
                                         int order) const;

  /// Quadrature for the terms of the problem on this basis. Each level is finer than the last.
  [[nodiscard]] virtual FunctionalRule rule(const PosedProblem& problem, int level) const = 0;

  /// Of elements, the nodes along each axis; of a global basis, nothing.
  [[nodiscard]] virtual Grid mesh() const { return {}; }

 private:
  Formula lift_;
  Program lift_jet_;
};

using SharedBasis = std::shared_ptr<const TrialBasis>;

/// Of more functions, no coefficients are listed.
inline constexpr Index most_written = 100;

/// On an interval or a rectangle, `count` global functions along each axis. They are those of
/// `solved`, and are shown as those of `written`, which must span the same.
[[nodiscard]] SharedBasis product_basis(const PosedProblem& problem, const Formula& lift,
                                        Family solved, Family written, int count);

/// Hermite elements on an interval, and their products on a rectangle. For degree 3 those are the
/// elements of Bogner, Fox and Schmit.
[[nodiscard]] SharedBasis hermite_basis(const PosedProblem& problem, const Grid& grid, int degree);

/// On a convex polygon, an ellipse or an annulus: ω times the polynomials up to a total degree,
/// where ω vanishes once on a supported edge and twice on a clamped one. With `singular`, the
/// larger bases also have the terms that point loads and corners call for.
[[nodiscard]] SharedBasis weighted_basis(const PosedProblem& problem, const Formula& lift,
                                         Family written, int degree, bool singular);

[[nodiscard]] SharedBasis listed_basis(const PosedProblem& problem, const Formula& lift,
                                       std::vector<Formula> functions);

/// The integrals and point values of F, and of M if there is one: all that a rule has to serve.
[[nodiscard]] Functional all_terms(const PosedProblem& problem);

/// The rule of a global basis whose products need this resolution.
[[nodiscard]] FunctionalRule global_rule(const PosedProblem& problem, const Formula& lift,
                                         const Resolution& needs, int level);

/// A rule with a block for each cell of the grid, for products of polynomials of this degree.
[[nodiscard]] FunctionalRule cell_rule(const PosedProblem& problem, const Grid& grid, int degree,
                                       int level);

}  // namespace ritzkit::dirichlet::bending
