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

  void operator+=(const Jet& other);
};

/// Gives a program of a line the data of n rows.
void load_data(Evaluator& evaluator, const Rows& rows, Index first, Index n);

/// Gives a slot the values of an unknown in n rows: one for all, or that of each row's own input.
template <class ValueOf>
void load_unknown(Evaluator& evaluator, int slot, const std::vector<int>& inputs, Index first,
                  Index n, const ValueOf& value) {
  if (inputs.size() == 1) return evaluator.set(slot, value(inputs[0]));
  double* lanes = evaluator.varying(slot);
  for (Index i = 0; i < n; ++i) lanes[i] = value(inputs[first + i]);
}

/// So many rows of a line are worth a thread's while, and the partial sums stay few.
[[nodiscard]] inline Index rows_per_task(Index rows) {
  return std::max<Index>(32768, rows / 8 + 1);
}

/// The sum of a line over its rows. Each row touches a few inputs, so only the exact derivatives
/// in those few are compiled, each order when it is first needed.
class RowSum {
 public:
  /// The derivatives of a `small_quadratic` cost so little that one program serves all orders.
  explicit RowSum(Rows rows, bool small_quadratic = false);

  /// Adds the sum at each row of `x` to `jet`. For order 2, `v` has the directions.
  void add_to(Jet& jet, const Points& x, const Points& v, int order) const;

  /// Adds the gradient alone, which spares the logarithms that only the value needs.
  void add_gradient_to(Jet& jet, const Points& x) const;

  [[nodiscard]] const Rows& rows() const { return rows_; }

  /// Roughly the operations for the value at one point.
  [[nodiscard]] double cost() const;

 private:
  struct Pass;

  /// There is a program for each order of derivatives, and then this one.
  static constexpr int gradient_alone = 3;

  /// Evaluators between their uses. Threads that shared them would pass their caches to and fro.
  struct alignas(64) Shelf {
    std::mutex mutex;
    std::array<std::vector<Evaluator>, 4> idle;
  };
  [[nodiscard]] Program compile(int order) const;
  [[nodiscard]] Evaluator borrow(int order) const;
  void give_back(Evaluator evaluator, int order) const;
  void add_with(int program, Jet& jet, const Points& x, const Points& v, int order) const;
  void along_points(const Pass& pass) const;
  void along_rows(const Pass& pass) const;
  void along_both(const Pass& pass, Index point) const;

  Rows rows_;
  bool one_program_;
  bool indexed_;  ///< Whether the rows differ in their inputs.
  mutable std::array<Shelf, 8> shelves_;
  mutable std::mutex compiling_;  ///< Guards the members below.
  mutable std::vector<Formula> gradient_;
  mutable std::array<std::optional<Program>, 4> programs_;
};

}  // namespace ritzkit::bayes
