#pragma once

#include <ritzkit/common/core/error.hpp>
#include <ritzkit/common/variational/ladder.hpp>

#include <optional>
#include <string>
#include <variant>
#include <vector>

/// Spins sᵢ = ±1 with the weights exp(β(Σ Jᵢⱼsᵢsⱼ + Σ hᵢsᵢ)), each bond counted once.
/// F[q] = ⟨ln q − ln weight⟩ is the free energy in units of 1/β, and F + ln Z = KL(q ‖ p).
///
///     const Comparison result = ising::solve({.lattice = {4, 4}, .beta = 0.4},
///                                            {ising::MeanField{.block = {1, 2}}});
///     result["mean_field"].rows.back().details["magnetisation"].number();
namespace ritzkit::ising {

struct Problem {
  std::vector<int> lattice;  ///< One to three sides. Spins are numbered along the first axis first.
  bool periodic = true;      ///< Closing a side of one or two spins adds no bond.
  double beta = 1;
  double coupling = 1;  ///< J between neighbours on the lattice.

  /// Jᵢⱼ in place of a lattice: symmetric, or one triangle alone. Its diagonal is not used.
  Matrix couplings;

  std::vector<double> field = {0};  ///< h: one for all spins, or one for each.
  Location location;
};

/// The trial density is a product over blocks of spins, each of which is treated exactly.
struct MeanField {
  /// The sides of the blocks, ascending. With a matrix, a block is that many consecutive spins.
  std::vector<int> block = {1};
  SolverOptions solver;
  Array start;  ///< Each spin's magnetisation: one more candidate where there may be many minima.
  std::string label;
  Location location;
};

/// The sum over all states. It runs unasked where it is quick.
struct Exact {
  std::string label;
  Location location;
};

using Method = std::variant<MeanField, Exact>;

/// The `Row::trial` of a mean field. It gives the probability q(s) of each row of spins.
class SpinDensity : public TrialFunction {
 public:
  [[nodiscard]] virtual const Array& magnetisations() const = 0;  ///< ⟨sᵢ⟩
};

/// Throws InputError if the problem is ill posed, or a method is past its limits.
void check(const Problem& problem, const std::vector<Method>& methods = {});

/// With no method, the plain mean field runs. A row's details are `magnetisation`, the mean of
/// ⟨sᵢ⟩, `functional_per_spin` and `beta`.
[[nodiscard]] Comparison solve(const Problem& problem, std::vector<Method> methods = {},
                               const Monitor& monitor = {});

/// Onsager's infinite square lattice without a field, at K = βJ ≥ 0.
[[nodiscard]] double onsager_functional(double coupling);     ///< −ln Z per spin
[[nodiscard]] double onsager_magnetisation(double coupling);  ///< Zero up to K = ½ ln(1 + √2).

}  // namespace ritzkit::ising
