#pragma once

#include <ritzkit/deterministic/fem/module/integrals/jets.hpp>

#include <memory>
#include <string>
#include <vector>

namespace ritzkit::dirichlet::fem {

/// Up to this many nodes all is done as a textbook would: by FEValues, with an assembled matrix and
/// its Cholesky factors. Beyond, sum factorisation and multigrid are quicker.
inline constexpr int few_nodes = 2000;

/// Integrates formulas over this rank's cells.
///
/// The formulas are in the coordinates, the jets of the arguments and, on sides, the normal. Below,
/// D₀ is the identity and D₁, D₂, D₃ are the derivatives along the axes.
class Assembler {
 public:
  virtual ~Assembler() = default;

  /// Entry (c, k) is the integral of formula k over the support's part in cell c.
  [[nodiscard]] virtual Points integrate(const Support& support,
                                         const std::vector<Formula>& formulas,
                                         Arguments arguments) const = 0;

  /// Adds ∫ Σ bₐ DₐΦᵢ to entry i of the vector, for every node i.
  virtual void add_vector(const Support& support, const std::vector<Formula>& b, const Vector& u,
                          Vector& vector) const = 0;

  /// Adds ∫ Σ aₐᵦ DₐΦᵢ DᵦΦⱼ to the matrix of each cell. The symmetric `a` comes row by row, and
  /// the matrices lie one after the other.
  virtual void add_cell_matrices(const Support& support, const std::vector<Formula>& a,
                                 const Vector& u, Vector& matrices) const = 0;
};

/// By deal.II's FEValues and FEFaceValues.
[[nodiscard]] std::unique_ptr<Assembler> make_fe_values_assembler(
    std::shared_ptr<const NodalSpace> space);

/// That one, or on more than a few nodes one that gives the same numbers by the vector lanes.
[[nodiscard]] std::unique_ptr<Assembler> make_assembler(std::shared_ptr<const NodalSpace> space);

}  // namespace ritzkit::dirichlet::fem
