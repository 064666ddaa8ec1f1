#pragma once

#include <ritzkit/stochastic/peaks/peak.hpp>

#include <boost/random/normal_distribution.hpp>

#include <random>

namespace ritzkit::bayes {

/// Hamiltonian Monte Carlo with the covariance of a Gaussian as its inverse mass. The chains take
/// their leapfrog steps together, so one vectorised evaluation of the energy serves them all.
///
/// With several peaks, each chain also carries a label k, and the pair has the density p(u) rₖ(u),
/// where rₖ is the k-th peak's share of a mixture at u. Given its label, a chain moves with that
/// peak's covariance, and then proposes a jump to the matching point of another.
class Hamiltonian {
 public:
  static constexpr Index chains = 8;

  /// The energy and its gradient at rows of points. It is infinite beyond a wall.
  using Target = std::function<Jet(const Points&)>;

  /// The chains start at draws of the first peak. Throws SolveError if none has a finite energy.
  Hamiltonian(Target target, const std::vector<Peak>& peaks, double most_steps, std::uint64_t seed);

  /// Tunes the step to this acceptance rate, and the mass and the duration to the draws.
  void warm_up(int iterations, double acceptance);

  /// Row i · chains + c is the i-th draw of chain c.
  [[nodiscard]] Points sample(Index iterations);

  /// A sampler in the same state, with other random numbers.
  [[nodiscard]] Hamiltonian twin();

  [[nodiscard]] Index divergences() const { return divergences_; }  ///< Since the warm-up.
  [[nodiscard]] double steps() const;                               ///< Per transition.

 private:
  /// How a transition went, over the chains.
  struct Outcome {
    std::optional<double> acceptance;  ///< The mean probability, of those that met no wall.
    double walled = 0;                 ///< The share of the others.
  };

  [[nodiscard]] bool several() const { return frames_.size() > 1; }
  [[nodiscard]] Jet evaluate(const Points& u) const;
  Outcome transition();
  [[nodiscard]] Points log_responsibilities(const Points& u) const;  ///< chains × peaks
  [[nodiscard]] Points whitened() const;                             ///< By each chain's label.
  int choose(const Array& probabilities);
  void jump();
  bool accept(Index chain, double log_ratio, const Points& u, const Jet& jet);
  Points tune_step(int iterations, double acceptance);
  void tune_mass(Points z);
  Points normals(Index rows);
  double uniform() { return std::uniform_real_distribution<double>()(random_); }

  Target target_;
  std::vector<Normal> frames_;  ///< One for each peak.
  Matrix whitening_;            ///< L⁻ᵀ of each frame, side by side,
  Vector offsets_;              ///< and L⁻¹ m.
  Array log_heights_;           ///< Of each frame's part of the mixture.
  Array jump_odds_;             ///< The probability with which each is proposed.
  std::array<int, chains> labels_{};

  std::mt19937_64 random_;
  boost::random::normal_distribution<double> normal_;  ///< By the ziggurat method.
  Points u_;
  Jet jet_;
  double most_steps_;  ///< In one path.
  double step_;
  double duration_ = std::numbers::pi / 2;  ///< A quarter of a Gaussian's period.
  bool meets_walls_ = false;
  Index divergences_ = 0;
};

}  // namespace ritzkit::bayes
