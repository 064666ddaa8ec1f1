#pragma once

#include <ritzkit/deterministic/forward/factors.hpp>
#include <ritzkit/deterministic/forward/spectral.hpp>

#include <vector>

namespace ritzkit::forward {

/// The lowest modes of K x = λ M x in all lanes at once, by subspace iteration: a block of vectors
/// is multiplied by A⁻¹M, with A = K + σM, and then replaced by its Ritz vectors. Their values are
/// μ = 1/(λ + σ). The error of a mode falls each time by its λ over the first beyond the block.
class SubspaceIteration {
 public:
  SubspaceIteration(const Elimination& plan, int count);

  /// Whether the block is small enough for this to be the quickest way.
  [[nodiscard]] bool is_suitable() const;

  /// Gives `found[lane]` its values and vectors, and returns those `wanted` lanes for which it
  /// could. It cannot if K is indefinite, or if many eigenvalues crowd behind the wanted ones.
  [[nodiscard]] Mask run(std::span<const Lanes> stiffness, std::span<const Lanes> mass,
                         const Mask& wanted, bool is_shared, std::span<LowestModes> found);

 private:
  using Block = std::vector<std::vector<Lanes>>;  ///< Column by column.

  [[nodiscard]] Mask has_converged() const;
  void orthonormalise();
  void take_ritz_vectors(std::span<const Lanes> mass);
  void hand_over(int lane, LowestModes& found) const;

  const Elimination* plan_;
  int count_, width_;
  Factors factors_;
  Lanes shift_{};
  Block x_, ax_, mx_;  ///< The Ritz vectors X, with XᵀAX = I; A X; M X
  Block z_, az_, mz_;  ///< The same for the next block, Z = A⁻¹ M X.
  Block projected_, rotation_;
  std::vector<Lanes> mu_, shifted_, room_;
};

}  // namespace ritzkit::forward
