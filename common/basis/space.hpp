#pragma once

#include <ritzkit/common/formula/program.hpp>

#include <string>
#include <vector>

namespace ritzkit {

/// Functions Φ₁, Φ₂, … that can be tabulated at points. The first few span a space of their own,
/// so one Space holds a whole ladder.
///
/// A function at n points is a column of n · `components()` numbers: its values, and below them
/// each of its derivatives in turn.
class Space {
 public:
  virtual ~Space() = default;

  [[nodiscard]] virtual Index size() const = 0;

  /// 1 for values alone, 1 + dimension with the gradient, and more with higher derivatives.
  [[nodiscard]] virtual Index components() const = 0;

  /// One column for each of the first `count` functions.
  [[nodiscard]] virtual Matrix table(const Points& points, Index count) const = 0;

  // A space with local or product structure does these two without the table.

  /// Σ AᵢΦᵢ for each column A of `coefficients`: the table times them.
  [[nodiscard]] virtual Matrix combine(const Points& points, const Matrix& coefficients) const;

  /// Σ w Φᵢ for each i: the table's transpose times the caller's `weights`, which may stop short of
  /// the derivatives' rows.
  [[nodiscard]] virtual Vector integrate(const Points& points, const Vector& weights) const;
};

/// How many derivatives a function has up to an order, itself included.
[[nodiscard]] Index jet_size(int dimension, int order);

/// The formulas, and then their derivatives by each variable in turn. Those of higher orders
/// follow: by xx, xy, yy, then by xxx, xxy, and so on.
[[nodiscard]] std::vector<Formula> with_gradients(const std::vector<Formula>& functions,
                                                  const std::vector<std::string>& variables,
                                                  int order = 1);

/// Any formulas, with their exact derivatives up to an order.
class FormulaSpace : public Space {
 public:
  FormulaSpace(const std::vector<Formula>& functions, const std::vector<std::string>& variables,
               int order = 1);

  [[nodiscard]] Index size() const override { return size_; }
  [[nodiscard]] Index components() const override { return components_; }
  [[nodiscard]] Matrix table(const Points& points, Index count) const override;

 private:
  Index size_, components_;
  Program program_;
};

}  // namespace ritzkit
