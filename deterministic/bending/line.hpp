#pragma once

#include <ritzkit/common/basis/space.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

#include <optional>
#include <string>
#include <vector>

/// Functions of one coordinate with a continuous slope. They are the basis of a beam, and their
/// products that of a rectangular plate.
namespace ritzkit::dirichlet::bending {

/// An interval, and where the deflection or the slope is prescribed on it.
struct Span {
  double from = 0, to = 1;
  std::vector<Restraint> restraints;

  [[nodiscard]] double length() const { return to - from; }
};

/// The beam, or a section along one axis of a rectangular plate.
[[nodiscard]] Span span_along(const PosedProblem& problem, int axis);

/// On each cell, each function is a multiple of one *shape*, a formula in the cell's own coordinate
/// s from 0 to 1. A global basis has a single cell.
class Line {
 public:
  /// On its cell, a function is factor · shape.
  struct Piece {
    Index function = 0, shape = 0;
    double factor = 1;
  };

  /// Functions `first`, `first` + 1, … at some points, where the others vanish.
  struct Table {
    Index first = 0;
    std::vector<Matrix> derivatives;  ///< Of order 0, 1, …; each has a row for each point.

    [[nodiscard]] Index count() const { return derivatives[0].cols(); }
  };

  /// The functions of each cell must ascend. `degree` is that of the shapes, or of a polynomial
  /// that is as hard to integrate.
  Line(std::vector<double> nodes, std::vector<Formula> shapes,
       std::vector<std::vector<Piece>> cells, int degree);

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] int degree() const { return degree_; }
  [[nodiscard]] const std::vector<double>& nodes() const { return nodes_; }

  /// A node belongs to the cell on its right, if there is one.
  [[nodiscard]] Index cell_of(double x) const;

  [[nodiscard]] Table table(const Array& x, int order) const;
  [[nodiscard]] Formula function(Index i, const Formula& x) const;

 private:
  std::vector<double> nodes_;
  std::vector<Formula> shapes_;
  std::vector<std::vector<Piece>> cells_;
  FormulaSpace jets_;  ///< Of the shapes.
  Index size_ = 0;
  int degree_;
};

/// The coordinate of a cell.
[[nodiscard]] Formula cell_coordinate();

/// s²(1 − s)² times the polynomials that give them orthogonal second derivatives. They have neither
/// a value nor a slope at the ends.
[[nodiscard]] std::vector<Formula> bubbles(int count);

// Hermite elements.

/// The value and the slope at each node from left to right, but for those that are prescribed.
/// Above degree 3, each cell also has bubbles. Every restraint must be at a node.
[[nodiscard]] Line hermite_line(const Span& span, const std::vector<double>& nodes, int degree);

/// The prescribed values and slopes times their nodes' cubics.
[[nodiscard]] Formula hermite_lift(const Span& span, const std::vector<double>& nodes);

// Global bases.

enum class Family { legendre, monomial, sine };

/// The first `count` functions of the family that vanish where the span is restrained.
[[nodiscard]] Line global_line(const Span& span, Family family, int count);

/// The polynomial of least degree with the prescribed values and slopes.
[[nodiscard]] Formula polynomial_lift(const Span& span);

}  // namespace ritzkit::dirichlet::bending
