#pragma once

#include <ritzkit/common/formula/formula.hpp>

#include <array>
#include <span>
#include <string>
#include <vector>

namespace ritzkit {

/// The numbers from `low` to `high`; either may be infinite.
struct Interval {
  double low = 0, high = 0;

  [[nodiscard]] double width() const { return high - low; }
  [[nodiscard]] double middle() const { return (low + high) / 2; }
};

/// Bounds on formulas over a whole box of their variables, which samples cannot give.
///
/// Each operation maps the intervals of its arguments to one that holds all its values. That alone
/// overestimates where a variable occurs twice, as in x − x², so each result is cut down to the
/// mean value form f(centre) + ∇f(box)·(box − centre), whose excess falls as the square of the box.
///
/// Rounding is to nearest, so a bound can be off in its last digits. Points at which a formula is
/// undefined are left out, and a C++ function is bounded by nothing.
class IntervalProgram {
 public:
  IntervalProgram() = default;

  /// The first `varying` of the inputs span the box. Any others are parameters, of no width.
  IntervalProgram(const std::vector<Formula>& outputs, const std::vector<std::string>& inputs,
                  std::size_t varying);

  /// An interval for each output, from one for each input.
  [[nodiscard]] std::vector<Interval> operator()(std::span<const Interval> box) const;

 private:
  struct Instruction {
    Op op = Op::constant;
    std::array<int, 3> arguments{};  ///< Earlier instructions; for a variable, its input.
    double constant = 0;
  };

  [[nodiscard]] static Interval run(const Instruction& instruction,
                                    const std::vector<Interval>& values,
                                    std::span<const Interval> box);

  std::vector<Instruction> code_;  ///< The formulas' own nodes, then those of their derivatives.
  std::size_t own_ = 0;
  std::vector<std::vector<int>> slopes_;  ///< For each varying input, ∂/∂xₐ of each own node.
  std::vector<int> outputs_;
};

}  // namespace ritzkit
