#pragma once

#include <ritzkit/common/formula/program.hpp>
#include <ritzkit/stochastic/factors/factor.hpp>
#include <ritzkit/stochastic/factors/sparse_grid.hpp>
#include <ritzkit/stochastic/model/energy.hpp>

#include <map>
#include <span>

namespace ritzkit::bayes {

using Factors = std::vector<Factor>;  ///< By coordinate.

/// Which rule gives a mean: that of the updates, or one of the two finer that judge the result.
enum class Accuracy { working, fine, finest };

/// One formula of a `Product`, and its means under independent factors. A function of one unknown
/// is summed over that factor's grid. One of several is summed over a sparse grid, which is exact
/// for a polynomial, and otherwise as fine as the number of rows allows. It serves one thread.
class Piece {
 public:
  /// `line` must outlive it.
  Piece(const Formula& f, const Rows& line);

  /// An energy that is no formula, since it solves a forward problem. The `line` has one row, and
  /// its inputs are the coordinates that the energy depends on, which is a quadratic in those that
  /// are `gaussian`.
  Piece(Energy energy, const std::vector<int>& gaussian, const Rows& line);

  /// Which of the line's unknowns it has.
  [[nodiscard]] const std::vector<int>& unknowns() const { return unknowns_; }

  /// Whether its means have no error but that of the factors' grids.
  [[nodiscard]] bool is_exact() const { return exact_; }

  /// Roughly the operations of `given` for one value; none if three values do for all.
  [[nodiscard]] double cost_given(int axis, Index rows) const;

  /// Its mean in each of the rows.
  [[nodiscard]] Array means(const Factors& factors, std::span<const int> rows,
                            Accuracy accuracy) const;

  /// Σ weight · mean over the rows, with its unknown number `axis` held at each of the `values`.
  /// A constant may be missing.
  [[nodiscard]] Array given(int axis, const Array& values, const Factors& factors,
                            std::span<const int> rows, const Array& weights) const;

 private:
  static constexpr int none = -1;

  void choose_levels();

  /// The values of its unknowns for one row, a column each, with the `held` one left open.
  [[nodiscard]] Rule rule(const Factors& factors, int row, int held, int level) const;
  [[nodiscard]] const std::vector<GridPoint>& grid(int held, int level) const;
  [[nodiscard]] int level_within(double points) const;
  [[nodiscard]] int level_given() const;
  [[nodiscard]] bool same_in_all_rows() const { return same_unknowns_ && columns_.empty(); }

  /// values × rows: the means over the unknowns that are not held.
  [[nodiscard]] Points integrate(const Factors& factors, std::span<const int> rows, int level,
                                 int held, const Array& values) const;

  const Rows* line_;
  std::vector<int> unknowns_, columns_;
  std::function<Array(const Points&)> values_;  ///< At rows of the unknowns and then the columns.
  double operations_ = 0;                       ///< For one of those.
  int degree_ = 0;
  std::vector<int> degrees_;   ///< In each unknown.
  bool same_unknowns_ = true;  ///< In all rows.
  bool exact_ = true;
  int working_level_ = 0, finest_level_ = 0;
  mutable std::map<std::pair<int, int>, std::vector<GridPoint>> grids_;
};

}  // namespace ritzkit::bayes
