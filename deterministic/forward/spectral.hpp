#pragma once

#include <ritzkit/deterministic/forward/factors.hpp>

#include <optional>
#include <vector>

namespace ritzkit::forward {

/// The lowest solutions of K x = λ M x at one θ, and the inverse of K − λM beside them.
class LowestModes {
 public:
  explicit LowestModes(const Elimination& plan) : plan_(&plan), shifted_(plan) {}

  /// Of the matrices in one lane. Returns whether `count` were found. It finds a few more, so that
  /// the last has its copies if it is multiple.
  [[nodiscard]] bool find(std::span<const Lanes> stiffness, std::span<const Lanes> mass, int lane,
                          int count);

  Vector values;   ///< Ascending.
  Matrix vectors;  ///< With XᵀMX = I.

  /// The a with (K − λM) a = r, for the λ of this mode, if both leave out all modes with that λ.
  /// NaN if the iteration fails.
  [[nodiscard]] Vector solve_beside(int mode, const Vector& r);

 private:
  [[nodiscard]] Vector times(const Vector& matrix, const Vector& x) const;
  [[nodiscard]] Matrix dense(const Vector& matrix) const;
  [[nodiscard]] bool find_by_iteration(int count);

  /// Factorises K + σM, for a small σ that makes it positive.
  [[nodiscard]] bool shift();
  [[nodiscard]] Vector solve_shifted(const Vector& x);

  /// Relative, in the lowest eigenvalue of that matrix. No iteration gets below it.
  [[nodiscard]] double round_off(const Vector& shifted);

  const Elimination* plan_;
  Vector stiffness_, mass_;  ///< Their values, in the order of the sparsity.
  std::optional<double> shift_;
  Factors shifted_;
  std::vector<Lanes> numbers_, room_;
};

}  // namespace ritzkit::forward
