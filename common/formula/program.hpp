#pragma once

#include <ritzkit/common/algebra/linear_algebra.hpp>
#include <ritzkit/common/formula/formula.hpp>

#include <memory>
#include <string>
#include <vector>

namespace ritzkit {

/// The partial derivatives in the variables that are `wanted`, by reverse accumulation: all of
/// them together take a few times the operations of `f`. Those that vanish are left out.
[[nodiscard]] std::map<std::string, Formula> reverse_gradient(
    const Formula& f, const std::function<bool(const std::string&)>& wanted);

/// Formulas compiled together: equal subexpressions are computed once, with vector instructions,
/// on blocks of points. Immutable and cheap to copy.
class Program {
 public:
  Program() = default;

  /// Throws InputError if an output has a variable that is not among the `inputs`.
  Program(const std::vector<Formula>& outputs, const std::vector<std::string>& inputs);

  /// n × inputs → n × outputs, on all threads if n is large.
  [[nodiscard]] Points operator()(const Eigen::Ref<const Points>& points) const;

  [[nodiscard]] int inputs() const;
  [[nodiscard]] int outputs() const;
  [[nodiscard]] int operations() const;  ///< Per point, as a measure of cost.

 private:
  friend class Evaluator;
  struct Code;
  std::shared_ptr<const Code> code_;
};

/// One thread's workspace for running a program on block after block, with no allocation.
/// Whatever depends only on inputs that are the same at every point is computed once a block.
class Evaluator {
 public:
  static constexpr int block = 128;  ///< The most points in one run.
  static constexpr int period = 8;   ///< Of a `periodic` input.

  explicit Evaluator(const Program& program);

  /// Gives input `i` one value at every point. Inputs keep their values from run to run.
  void set(int i, double value);

  /// Gives input `i` a value per point: write them to the `block` numbers returned.
  [[nodiscard]] double* varying(int i);

  /// Gives input `i` values that repeat: write the first `period` to the numbers returned. What
  /// depends on such inputs alone is computed for one period only.
  [[nodiscard]] double* periodic(int i);

  void run(int count);

  /// Output `i` at the points of the last run; valid until the next.
  [[nodiscard]] Eigen::Map<const Array> output(int i) const {
    return {registers_.col(outputs_[i]).data(), count_};
  }

 private:
  std::shared_ptr<const Program::Code> code_;
  const int* outputs_;
  Points registers_;         ///< block × registers
  std::vector<int> varies_;  ///< Per register: point i has the value at `i & varies_`.
  int count_ = 0;
};

}  // namespace ritzkit
