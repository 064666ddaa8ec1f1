#pragma once

#include <ritzkit/common/basis/quadrature.hpp>
#include <ritzkit/deterministic/fem/module/space/space.hpp>

namespace ritzkit::dirichlet::fem {

/// A mesh that can be refined, and can number the nodes of any degree on itself.
class Grid {
 public:
  virtual ~Grid() = default;

  [[nodiscard]] const std::shared_ptr<const Cells>& cells() const { return cells_; }
  [[nodiscard]] const Ranks& ranks() const { return ranks_; }

  /// No node of it is fixed yet. Periodic sides are joined by constraints.
  [[nodiscard]] NodalSpace space(int degree) const;

  virtual void halve(int times) = 0;

  /// Halves these cells, and the neighbours that must follow. Throws SolveError if it cannot.
  virtual void refine(const std::vector<int>& marked) = 0;

  /// If the cells are fitted to jumps, the share of each that lies on the wrong side of one.
  [[nodiscard]] virtual Vector misfit() const { return Vector::Zero(cells_->size()); }

 protected:
  [[nodiscard]] virtual NodalSpace continuous_space(int degree) const = 0;

  [[noreturn]] static void refuse_halving(int limit) {
    throw SolveError("a cell has been halved " + std::to_string(limit) +
                     " times, which is the limit: the solution is very singular there. Raise "
                     "adapt, or the degree.");
  }

  std::shared_ptr<const Cells> cells_;
  Ranks ranks_;
  std::optional<int> nested_halvings_;  ///< As in NodalSpace.
};

/// Lines, quadrilaterals or hexahedra: deal.II's forest of cells, which p4est shares out if there
/// are several ranks.
///
/// deal.II's time and memory go by the number of its cells, and m × … × m cells of degree p have
/// the nodes of one cell of degree mp. So up to `implied` halvings are left undone in the forest. A
/// forest that is to be refined cell by cell must have none.
[[nodiscard]] std::unique_ptr<Grid> make_forest(Cells coarse, const Ranks& ranks, int implied);

/// Triangles or tetrahedra. deal.II numbers them up to degree 2 only, and the error estimate needs
/// degree 3; as they have no hanging nodes, `number_simplices` does it for all degrees.
///
/// Every mesh of it is fitted to the zeros of the `jumps`.
[[nodiscard]] std::unique_ptr<Grid> make_simplex_grid(Cells coarse,
                                                      std::vector<Program> jumps = {});

/// Witherden and Vincent's rule for n ≤ 4, which has far fewer points than a product rule.
[[nodiscard]] Rule symmetric_simplex_rule(int dimension, int n);

}  // namespace ritzkit::dirichlet::fem
