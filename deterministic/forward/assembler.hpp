#pragma once

#include <ritzkit/deterministic/forward/circuit.hpp>
#include <ritzkit/deterministic/forward/discretised.hpp>

#include <vector>

namespace ritzkit::forward {

/// The vector R = ∂W/∂V of a weak form, and its matrix K = ∂R/∂A.
class Assembler {
 public:
  Assembler(const Form& weak, const Discretised& problem, Layout& layout);

  [[nodiscard]] const Circuit& circuit() const { return circuit_; }

  /// Where K has entries. They must be in the sparsity that it is then given, and refers to.
  [[nodiscard]] std::vector<Position> positions() const;
  void find_places(const Sparsity& sparsity);

  /// At the workspace's θ and unknowns; R stays in the workspace until its next backward sweep.
  std::span<Lanes> residual(Workspace& work) const;

  /// Directly after `residual`, which it uses up.
  void assemble(Workspace& work, std::vector<Lanes>& matrix) const;

 private:
  struct Block {  ///< The dense part of K that a coupling makes.
    std::vector<int> rows, columns;
  };

  void add_couplings(Workspace& work, std::vector<Lanes>& matrix) const;

  const Layout& layout_;
  const Sparsity* sparsity_ = nullptr;
  Circuit circuit_;
  Circuit couplings_;  ///< Each block's term, and then its slope.
  std::vector<Block> blocks_;
};

}  // namespace ritzkit::forward
