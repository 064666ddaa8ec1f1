#pragma once

#include <ritzkit/deterministic/forward/factors.hpp>

#include <optional>
#include <vector>

namespace ritzkit::forward {

/// Modes beyond the wanted ones: enough for the other copies of a triple eigenvalue.
inline constexpr int spare_modes = 2;

/// A σ with which K + σM gives a rigid motion energy, clear of the round-off of K. It is a small
/// share of the least Kᵢᵢ/Mᵢᵢ, which is above the first eigenvalue.
[[nodiscard]] Lanes least_shift(const Sparsity& sparsity, std::span<const Lanes> stiffness,
                                std::span<const Lanes> mass);

/// The lowest solutions of K x = λ M x at one θ, and the inverse of K − λM beside them.
class LowestModes {
 public:
  explicit LowestModes(const Elimination& plan) : plan_(&plan), shifted_(plan) {}

  /// Refers to the matrices, of which one lane is its own.
  void refer_to(std::span<const Lanes> stiffness, std::span<const Lanes> mass, int lane);

  /// Returns whether `count` were found. It finds the spare modes too.
  [[nodiscard]] bool find(int count);

  Vector values;   ///< Ascending.
  Matrix vectors;  ///< With XᵀMX = I.

  /// The a with (K − λM) a = r, for the λ of this mode, if both leave out all modes with that λ.
  /// NaN if the iteration fails.
  [[nodiscard]] Vector solve_beside(int mode, const Vector& r);

 private:
  void copy_matrices();
  [[nodiscard]] Vector times(const Vector& matrix, const Vector& x) const;
  [[nodiscard]] Matrix dense(const Vector& matrix) const;
  [[nodiscard]] bool find_by_iteration(int count);

  /// Factorises K + σM, for a small σ that makes it positive.
  [[nodiscard]] bool shift();
  [[nodiscard]] Vector solve_shifted(const Vector& x);

  /// Relative, in the lowest eigenvalue of that matrix. No iteration gets below it.
  [[nodiscard]] double round_off(const Vector& shifted);

  const Elimination* plan_;
  std::span<const Lanes> all_stiffness_, all_mass_;
  int lane_ = 0;
  Vector stiffness_, mass_;  ///< Those of its lane, once they are needed.
  std::optional<double> shift_;
  Factors shifted_;
  std::vector<Lanes> numbers_, room_;
};

}  // namespace ritzkit::forward
