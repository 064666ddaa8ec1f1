#pragma once

#include <ritzkit/deterministic/problem/modes.hpp>

namespace ritzkit::dirichlet::fem {

/// The σ in K + σM. It must exceed −λ₁, which a free boundary makes 0, and a negative reaction or
/// transfer makes negative. The iteration converges by the ratios of the λ + σ, so it should not
/// exceed that by far. It is learnt from the coarse meshes, and no result depends on it.
class Shift {
 public:
  Shift(const PosedProblem& problem, const ModeConventions& conventions);

  [[nodiscard]] double value() const { return value_; }

  /// For when K + σM has proved indefinite. Throws SolveError if it seems to be so for every σ.
  void raise();

  /// Moves σ if it does not suit these lowest eigenvalues, and says whether it has.
  bool adjust(const Vector& eigenvalues);

  /// The σ for a factorisation, which unlike multigrid gains from one close to −λ₁. That parts
  /// eigenvalues which lie close together, as those of a long strip do.
  [[nodiscard]] Shift for_factors(const Vector& eigenvalues) const;
  [[nodiscard]] bool needs_factors() const { return needs_factors_; }

 private:
  double floor_ = 0;  ///< The least c/ρ that was seen. Only a transfer can take λ₁ below it.
  double value_ = 0;
  double step_;  ///< Of the next raise.
  int raises_ = 0;
  bool needs_factors_ = false;
};

}  // namespace ritzkit::dirichlet::fem
