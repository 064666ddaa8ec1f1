#pragma once

#include <ritzkit/common/variational/root.hpp>
#include <ritzkit/deterministic/weighted/weights.hpp>

#include <memory>
#include <vector>

namespace ritzkit::dirichlet {

/// The weighted residuals of a trial function under a quadrature rule. With U the jet of u at a
/// point and E a term's formula, each is a sum Σ w E(U), and its derivative is Σ w ∂E/∂U · ∂U/∂A.
class WeightedSystem : public ResidualSystem {
 public:
  /// With `mixing`, the coefficients are those of the functions Σᵢ Φᵢ mixingᵢⱼ, of which there may
  /// be fewer. Throws SolveError if its tables would not fit the memory.
  WeightedSystem(const PosedProblem& problem, const WeightedTrial& trial,
                 const std::vector<WeightedTerm>& terms, const Resolution& resolution, bool linear,
                 const Matrix& mixing = {});

  [[nodiscard]] Vector residuals(const Vector& coefficients) const override;
  [[nodiscard]] Matrix jacobian(const Vector& coefficients) const override;
  [[nodiscard]] bool linear() const override { return linear_; }
  [[nodiscard]] double size(const Vector& coefficients) const override;
  [[nodiscard]] double length(const Vector& step) const override;

 private:
  /// The trial function at the points of a rule, which terms with one region share.
  struct Site {
    Rule rule;                ///< The coordinates, and then the normal.
    std::vector<Index> rows;  ///< For each point of a term on cells.
    Points lift;
    Matrix table;
  };
  struct Block {
    WeightedTerm term;
    std::shared_ptr<const Site> site;
    Program expansion;  ///< E, and ∂E/∂U.
  };

  [[nodiscard]] static Points expansion_at(const Block& block, const Vector& coefficients);

  /// The equations, from the values at each point of each block.
  [[nodiscard]] Matrix weighted(const std::function<Matrix(const Block&)>& values) const;

  std::vector<Block> blocks_;
  Index unknowns_, squares_ = 0;
  bool linear_;
  Matrix samples_;  ///< The lift, and then each function, at points all over the domain.
};

}  // namespace ritzkit::dirichlet
