#pragma once

#include <ritzkit/common/variational/solve.hpp>
#include <ritzkit/stochastic/density/density.hpp>
#include <ritzkit/stochastic/factors/expected_energy.hpp>

/// The mean field q = Π qⱼ(uⱼ) in any number of parameters. The best factor given the others is
///
///     ln qⱼ(uⱼ) = −E_others[E] + constant,
///
/// so no update raises F = E_q[E] − Σ entropies. A *sweep* updates every factor once, in order.
namespace ritzkit::bayes {

class ProductDensity : public MappedDensity {
 public:
  ProductDensity(std::shared_ptr<const Model> model, Factors factors)
      : MappedDensity(std::move(model)), factors_(std::move(factors)) {}

  [[nodiscard]] Array log_density(const Points& u) const override;
  [[nodiscard]] Image image(const Points& z) const override;
  [[nodiscard]] std::optional<Cloud> margin(int j) const override { return factors_[j].cloud(); }

 private:
  Factors factors_;
};

struct MeanFieldFit {
  Factors factors;

  /// F is on the finest rule, and the history on that of the sweeps. The iterates have the means of
  /// the first few parameters and then their variances, in the user's coordinates.
  Solution solution;
  double error = 0;    ///< How far F may be off.
  bool exact = false;  ///< Whether that is the error of smooth factors' grids alone.
};

/// Of the parameters, so many are followed in the iterates.
inline constexpr int most_followed = 6;

/// Sweeps from independent Gaussians until the factors settle. Throws SolveError.
[[nodiscard]] MeanFieldFit sweep_factors(const Model& model, const Vector& actions,
                                         const Vector& mean, const Array& sd, bool smooth,
                                         const SolverOptions& options, const std::stop_token& stop);

}  // namespace ritzkit::bayes
