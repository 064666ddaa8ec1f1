#pragma once

#include <ritzkit/common/formula/formula.hpp>
#include <ritzkit/common/variational/solve.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

/// The methods. Trial densities live in the free coordinates u (ln σ, logit p), and E = −ln p.
/// An empty list of sizes picks a short ladder that suits the number of parameters.
namespace ritzkit::bayes {

/// A point mass at the mode in the user's own coordinates, where F = E.
struct Delta {
  SolverOptions solver;
};

/// The Gaussian at the mode whose covariance is the inverse of ∇²E there.
struct Laplace {
  bool own_coordinates = false;  ///< The textbook's: in θ rather than in u.
  SolverOptions solver;
};

/// The Gaussian of least F. A fixed `solver.step` moves its mean and covariance themselves.
struct Gaussian {
  SolverOptions solver;
};

/// The same with a diagonal covariance.
struct Diagonal {
  SolverOptions solver;
};

/// A product of free-form factors, updated in turn. Up to 3 parameters.
struct MeanField {
  SolverOptions solver;
};

/// ln q = Φ₀ + Σ AᵢΦᵢ − ln Z(A) on a global basis; degree 2 is the Gaussians. Up to 3 parameters.
struct Ritz {
  std::vector<int> degree;
  std::vector<Formula> functions;  ///< Φᵢ(θ) in place of ours, for q(θ) ∝ exp Σ AᵢΦᵢ.
  SolverOptions solver;
};

/// ln q continuous and piecewise polynomial, one series for each degree. Up to 2 parameters.
struct Fem {
  std::vector<int> degree;
  std::vector<int> cells;  ///< Per axis.
  SolverOptions solver;
};

/// A monotone triangular map of a Gaussian; degree 1 is `Gaussian`. Up to 12 parameters.
struct Transport {
  std::vector<int> degree;
  SolverOptions solver;
};

/// Hamiltonian Monte Carlo in the coordinates of the Gaussian fit.
struct Mcmc {
  std::optional<int> draws;  ///< Of all chains; by default, enough for moments to 0.05 sd.
  std::uint64_t seed = 1;
};

/// The posterior itself, by quadrature. Up to 3 parameters.
struct Exact {};

using Method =
    std::variant<Delta, Laplace, Gaussian, Diagonal, MeanField, Ritz, Fem, Transport, Mcmc, Exact>;

}  // namespace ritzkit::bayes
