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

/// What the library knows of a method; see families/family.hpp.
template <class Options>
struct Family;

/// A point mass at the mode in the user's own coordinates, where F = E.
struct Delta {
  SolverOptions solver;
  std::string label;
  Location location;
  static const Family<Delta> family;
};

/// The Gaussian at the mode whose covariance is the inverse of ∇²E there.
struct Laplace {
  bool own_coordinates = false;  ///< The textbook's: in θ rather than in u.
  SolverOptions solver;
  std::string label;
  Location location;
  static const Family<Laplace> family;
};

/// The Gaussian of least F. A fixed `solver.step` moves its mean and covariance themselves.
struct Gaussian {
  SolverOptions solver;
  std::string label;
  Location location;
  static const Family<Gaussian> family;
};

/// The same with a diagonal covariance.
struct Diagonal {
  SolverOptions solver;
  std::string label;
  Location location;
  static const Family<Diagonal> family;
};

/// A product of free-form factors, updated in turn.
struct MeanField {
  SolverOptions solver;
  std::string label;
  Location location;
  static const Family<MeanField> family;
};

/// ln q = Φ₀ + Σ AᵢΦᵢ − ln Z(A) on a global basis; degree 2 is the Gaussians. Up to 3 parameters.
struct Ritz {
  std::vector<int> degree;
  std::vector<Formula> functions;  ///< Φᵢ(θ) in place of ours, for q(θ) ∝ exp Σ AᵢΦᵢ.
  SolverOptions solver;
  std::string label;
  Location location;
  static const Family<Ritz> family;
};

/// ln q continuous and piecewise polynomial, one series for each degree. Up to 2 parameters.
struct Fem {
  std::vector<int> degree;
  std::vector<int> cells;  ///< Per axis.
  SolverOptions solver;
  std::string label;
  Location location;
  static const Family<Fem> family;
};

/// A monotone triangular map of a Gaussian; degree 1 is `Gaussian`. Above 12 parameters it is as
/// sparse as the model, and degree 0 is `Diagonal`.
struct Transport {
  std::vector<int> degree;
  SolverOptions solver;
  std::string label;
  Location location;
  bool sparse = false;  ///< Which of the two it is. The plan sets this.
  static const Family<Transport> family;
};

/// Hamiltonian Monte Carlo in the coordinates of the Gaussian fit.
struct Mcmc {
  std::optional<int> draws;  ///< Of all chains; by default, enough for moments to 0.05 sd.
  std::uint64_t seed = 1;
  std::string label;
  Location location;
  static const Family<Mcmc> family;
};

/// The posterior itself, in closed form if it is Gaussian and else by quadrature. Up to 3
/// parameters.
struct Exact {
  std::string label;
  Location location;
  static const Family<Exact> family;
};

/// The list of all methods.
using Method =
    std::variant<Delta, Laplace, Gaussian, Diagonal, MeanField, Ritz, Fem, Transport, Mcmc, Exact>;

}  // namespace ritzkit::bayes
