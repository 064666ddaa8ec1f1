#pragma once

#include <ritzkit/common/basis/quadrature.hpp>
#include <ritzkit/deterministic/fem/mesh/element.hpp>
#include <ritzkit/deterministic/fem/module/integrals/kronecker.hpp>

#include <optional>

namespace ritzkit::dirichlet::fem {

/// A rule on the reference cell, or on one of its sides.
struct CellRule {
  std::vector<Rule> factors;  ///< One for each axis of a cube; a single one on a simplex.
  int side = -1;

  /// Whether the shape functions are taken at the nodes, and only the data at the points. With
  /// degree 1, a node is then coupled to its neighbours along the edges alone.
  bool lumped = false;
};

/// The shape functions of an element at the points of a rule.
///
/// A *jet* is a function at those points: all its values, then its derivatives along each axis of
/// the reference cell in turn.
class ShapeTable {
 public:
  /// Which parts of a jet matter.
  struct Parts {
    bool values = true;
    bool derivatives = true;
  };

  ShapeTable(const Element& element, const CellRule& rule);

  [[nodiscard]] int nodes() const { return nodes_; }
  [[nodiscard]] int points() const { return points_; }
  [[nodiscard]] Buffer make_jet() const { return Buffer(factors_.size() * points_); }
  [[nodiscard]] Buffer make_scratch() const { return Buffer(2 * longest_); }

  /// The jet of Σ nodal(i) Φᵢ.
  void evaluate(const Lanes* nodal, Lanes* jet, Lanes* scratch, Parts parts) const;

  /// The transpose: nodal(i) = Σ jet · (jet of Φᵢ). The jet is used up.
  void integrate(Lanes* jet, Lanes* nodal, Lanes* scratch, Parts parts) const;

  /// For each part of a jet, the transposed table with its entries squared: these give diagonals.
  [[nodiscard]] std::vector<Kronecker> squares() const;

  /// What `Unrolled` needs, for a cube with as many points as nodes, alike along each axis.
  struct Line {
    Matrix values, derivatives;
    Matrix mass, stiffness;  ///< ∫ ΦᵢΦⱼ and ∫ Φᵢ′Φⱼ′ along one axis, by the rule.
  };
  [[nodiscard]] const std::optional<Line>& line() const { return line_; }

 private:
  std::optional<Line> line_;
  int nodes_, points_ = 1, longest_ = 1;
  std::vector<std::vector<Matrix>> factors_;  ///< Of each part of a jet.
  std::vector<Kronecker> tables_, transposes_;

  /// Whether the derivatives are taken from the values at the points, at one sweep each.
  bool collocated_ = false;
};

}  // namespace ritzkit::dirichlet::fem
