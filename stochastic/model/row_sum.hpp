#pragma once

#include <ritzkit/common/formula/program.hpp>
#include <ritzkit/stochastic/model/rows.hpp>

#include <array>
#include <mutex>

namespace ritzkit::bayes {

/// A function f at n points, with as many of its derivatives as were asked for.
struct Jet {
  Array value;
  Points gradient;   ///< n × inputs
  Points curvature;  ///< ∇²f v, for a direction v at each point.

  Jet() = default;
  Jet(Index points, Index inputs, int order);  ///< Zero, with derivatives up to `order`.
};

/// The sum of a line over its rows. Each row touches a few inputs, so only the exact derivatives
/// in those few are compiled, each order when it is first needed.
class RowSum {
 public:
  /// The derivatives of a `small_quadratic` cost so little that one program serves all orders.
  explicit RowSum(Rows rows, bool small_quadratic = false);

  /// Adds the sum at each row of `x` to `jet`. For order 2, `v` has the directions.
  void add_to(Jet& jet, const Points& x, const Points& v, int order) const;

  /// The second derivative at one point. It takes one pass for each input of a row, where
  /// `add_to` would take one for each input of the model.
  [[nodiscard]] Matrix hessian(const Vector& x) const;

  /// Roughly the operations for the value at one point.
  [[nodiscard]] double cost() const;

 private:
  struct Pass;

  /// Evaluators between their uses. Threads that shared them would pass their caches to and fro.
  struct alignas(64) Shelf {
    std::mutex mutex;
    std::array<std::vector<Evaluator>, 3> idle;
  };
  [[nodiscard]] Program compile(int order) const;
  [[nodiscard]] Evaluator borrow(int order) const;
  void give_back(Evaluator evaluator, int order) const;
  [[nodiscard]] int input(int unknown, Index row) const;
  void load_data(Evaluator& evaluator, Index first, Index n) const;
  [[nodiscard]] Matrix hessian_columns(const Vector& x, int first_unknown, int end) const;
  void along_points(const Pass& pass) const;
  void along_rows(const Pass& pass) const;

  Rows rows_;
  bool one_program_;
  mutable std::array<Shelf, 8> shelves_;
  mutable std::mutex compiling_;  ///< Guards the members below.
  mutable std::vector<Formula> gradient_;
  mutable std::array<std::optional<Program>, 3> programs_;
};

}  // namespace ritzkit::bayes
