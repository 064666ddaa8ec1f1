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

  /// 1 for values alone, and 1 + dimension with the gradient.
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

/// The formulas, and then their derivatives by each variable in turn.
[[nodiscard]] std::vector<Formula> with_gradients(const std::vector<Formula>& functions,
                                                  const std::vector<std::string>& variables);

/// Any formulas, with their exact gradients.
class FormulaSpace : public Space {
 public:
  FormulaSpace(const std::vector<Formula>& functions, const std::vector<std::string>& variables);

  [[nodiscard]] Index size() const override { return size_; }
  [[nodiscard]] Index components() const override { return 1 + program_.inputs(); }
  [[nodiscard]] Matrix table(const Points& points, Index count) const override;

 private:
  Index size_;
  Program program_;
};

}  // namespace ritzkit
