#pragma once

#include <ritzkit/common/algebra/linear_algebra.hpp>

#include <functional>
#include <vector>

/// The lowest eigenpairs of a large problem K x = λ M x, by Knyazev's LOBPCG.
///
/// A block X of vectors is improved by the Rayleigh–Ritz method on the span of X, its last change P
/// and the preconditioned residuals W. A block holds every copy of a multiple eigenvalue, which
/// the Krylov space of one vector does not.
namespace ritzkit {

/// K and M are symmetric, and K is positive definite: if need be, pass K + σM and take σ off the
/// eigenvalues. M may be singular or indefinite, since the work is on μ = 1/λ.
struct Pencil {
  /// Adds the image of `from` to `to`, which arrives as zero. It may use up `from`.
  using Map = std::function<void(Vector& from, Vector& to)>;

  Index size = 0;  ///< Of a vector.
  Map stiffness, mass;
  Map precondition;  ///< By a positive definite map near K⁻¹, in its size too.

  /// Optional: one that suits a vector with this λ better, or an empty map. It helps where the
  /// first eigenvalues lie so far below the others that K has had to be shifted by much.
  std::function<Map(double eigenvalue)> precondition_near;

  /// Turns any numbers into a right-hand side: zero in the rows that are not unknowns, say.
  std::function<void(Vector&)> constrain = [](Vector&) {};

  /// For vectors that several ranks share: the last `copies` entries are counted by other ranks,
  /// and `sum` adds up some numbers over all.
  Index copies = 0;
  std::function<void(Vector&)> sum = [](Vector&) {};
};

struct LobpcgOptions {
  int wanted = 1;

  /// Vectors in the block beyond those. The wanted ones converge by their distance from the first
  /// eigenvalue outside the block, and a guard finds a mode that the start has missed.
  int guards = 2 + wanted / 6;

  /// A pair has converged if |Kx − λMx| ≤ tolerance · |Kx| in the norm of the preconditioner. The
  /// relative error of λ is about its square, which by default is round-off.
  double tolerance = 1e-7;

  /// It has also converged if the fall in λ still to come is this share of the fall so far.
  double share_of_fall = 0;

  int most_iterations = 500;
  unsigned seed = 0;  ///< Of the random vectors. Ranks that share the vectors give different ones.
};

struct EigenBlock {
  enum class Outcome {
    converged,
    slow,        ///< The iterations ran out.
    indefinite,  ///< K is not positive definite. Shift it further.
  };

  /// Ascending and positive: the wanted ones, and then the guards, which are rough. There are fewer
  /// if the problem has no more. Each is an upper bound, whatever the outcome.
  Vector values;
  Matrix vectors;  ///< One column for each, with XᵀMX = I.
  Vector falls;    ///< Of each, from the best that the start could do.

  Outcome outcome = Outcome::slow;
  int iterations = 0;
  std::vector<double> history;  ///< The sum of the wanted values, at the start and after each step.
};

/// The columns of `start` begin the block, and random vectors fill it.
[[nodiscard]] EigenBlock lobpcg(const Pencil& pencil, const LobpcgOptions& options,
                                const Matrix& start = {});

}  // namespace ritzkit
