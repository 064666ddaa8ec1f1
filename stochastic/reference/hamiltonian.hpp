#pragma once

#include <ritzkit/stochastic/reference/peaks.hpp>

#include <boost/random/normal_distribution.hpp>

#include <random>

namespace ritzkit::bayes {

/// Hamiltonian Monte Carlo with the covariance of a Gaussian as its inverse mass. The chains take
/// their leapfrog steps together, so one vectorised evaluation of the energy serves them all.
/// Where several peaks carry mass, each transition also proposes a jump to any of them.
class Hamiltonian {
 public:
  static constexpr Index chains = 8;

  /// The chains start at draws of `frame`. Throws SolveError if none has a finite energy.
  Hamiltonian(Energy energy, Normal frame, const Survey& survey, std::uint64_t seed);

  /// Tunes the step to this acceptance rate, and the mass and the duration to the draws.
  void warm_up(int iterations, double acceptance);

  /// Row i · chains + c is the i-th draw of chain c.
  [[nodiscard]] Points sample(Index iterations);

  /// A sampler in the same state, with other random numbers.
  [[nodiscard]] Hamiltonian twin();

  [[nodiscard]] Index divergences() const { return divergences_; }      ///< Since the warm-up.
  [[nodiscard]] double steps() const { return 1 + duration_ / step_; }  ///< Per transition.

 private:
  double transition();  ///< Returns the mean probability of acceptance.
  void jump();
  void accept(const Array& log_ratio, const Points& u, const Jet& jet);
  Points tune_step(int iterations, double acceptance);
  void tune_mass(const Points& draws);
  Points normals(Index rows);
  double uniform() { return std::uniform_real_distribution<double>()(random_); }

  Energy energy_;
  Normal frame_;
  std::vector<Normal> peaks_;  ///< Empty unless there are several.
  std::mt19937_64 random_;
  boost::random::normal_distribution<double> normal_;  ///< By the ziggurat method.
  Points u_;
  Jet jet_;
  double step_;
  double duration_ = std::numbers::pi / 2;  ///< A quarter of a Gaussian's period.
  Index divergences_ = 0;
};

}  // namespace ritzkit::bayes
