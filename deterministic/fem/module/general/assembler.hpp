#pragma once

#include <ritzkit/deterministic/fem/module/integrals/inputs.hpp>
#include <ritzkit/deterministic/fem/module/integrals/regions.hpp>

#include <memory>
#include <string>
#include <vector>

namespace ritzkit::dirichlet::fem {

/// Where an integral is taken: over cells, over sides of cells, or at a point.
struct Support {
  std::vector<Region> regions;
  bool pointwise = false;  ///< Whether the rules' weights count as they are, and not as volumes.
};

/// The nodal values of the functions that an integrand depends on, the hanging ones included.
struct Arguments {
  const Vector& u;
  const Vector* v = nullptr;
};

/// v, v_x, …: the jet of the second function, as `jet_variables` is that of the first.
[[nodiscard]] std::vector<std::string> second_jet_variables(int dimension);

/// Integrates formulas over this rank's cells, by deal.II's FEValues and FEFaceValues.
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

[[nodiscard]] std::unique_ptr<Assembler> make_assembler(std::shared_ptr<const NodalSpace> space);

}  // namespace ritzkit::dirichlet::fem
