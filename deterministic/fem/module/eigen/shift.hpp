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

 private:
  double floor_ = 0;  ///< The least c/ρ that was seen. Only a transfer can take λ₁ below it.
  double value_ = 0;
  double step_;  ///< Of the next raise.
  int raises_ = 0;
};

}  // namespace ritzkit::dirichlet::fem
