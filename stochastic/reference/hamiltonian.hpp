#pragma once

#include <ritzkit/stochastic/peaks/peak.hpp>
#include <ritzkit/stochastic/reference/markov.hpp>

#include <random>

namespace ritzkit::bayes {

/// Hamiltonian Monte Carlo with the covariance of a Gaussian as its inverse mass.
///
/// With several peaks, each chain also carries a label k, and the pair has the density p(u) rₖ(u),
/// where rₖ is the k-th peak's share of a mixture at u. Given its label, a chain moves with that
/// peak's covariance, and then proposes a jump to the matching point of another.
class Hamiltonian : public MarkovSampler {
 public:
  /// The energy and its gradient at rows of points. It is infinite beyond a wall.
  using Target = std::function<Jet(const Points&)>;

  /// How the warm-up tunes the covariance: by small corrections to a good one, or anew from the
  /// draws and their gradients.
  enum class Metric { near_frame, from_gradients };

  /// The chains start at draws of the first peak. Throws SolveError if none has a finite energy.
  Hamiltonian(Target target, const std::vector<Peak>& peaks, double most_steps, std::uint64_t seed,
              Metric metric = Metric::near_frame);

  void warm_up(int iterations, double acceptance) override;
  [[nodiscard]] Points next() override;
  [[nodiscard]] std::unique_ptr<MarkovSampler> twin() override;
  [[nodiscard]] Index dimension() const override { return u_.cols(); }
  [[nodiscard]] Index divergences() const override { return divergences_; }
  [[nodiscard]] double steps() const override;

  /// Of the first peak, as the warm-up has tuned it.
  [[nodiscard]] const Normal& frame() const { return frames_[0]; }

 private:
  /// How a transition went, over the chains.
  struct Outcome {
    std::optional<double> acceptance;  ///< The mean probability, of those that met no wall.
    double walled = 0;                 ///< The share of the others.
  };

  /// Some iterations of the warm-up: the draws, whitened, and the gradients in those coordinates.
  struct Window {
    Points z, gradients;
  };

  [[nodiscard]] bool several() const { return frames_.size() > 1; }
  [[nodiscard]] Jet evaluate(const Points& u) const;
  Outcome transition();
  [[nodiscard]] Points log_responsibilities(const Points& u) const;  ///< chains × peaks
  [[nodiscard]] Points whitened() const;                             ///< By each chain's label.
  int choose(const Array& probabilities);
  void jump();
  bool accept(Index chain, double log_ratio, const Points& u, const Jet& jet);
  Window tune_step(int iterations, double acceptance);
  void tune_mass(Window window);
  Points normals(Index rows) { return standard_normals(rows, frames_[0].dimension(), random_); }
  double uniform() { return std::uniform_real_distribution<double>()(random_); }

  Target target_;
  std::vector<Normal> frames_;  ///< One for each peak.
  Matrix whitening_;            ///< L⁻ᵀ of each frame, side by side,
  Vector offsets_;              ///< and L⁻¹ m.
  Array log_heights_;           ///< Of each frame's part of the mixture.
  Array jump_odds_;             ///< The probability with which each is proposed.
  std::array<int, chains> labels_{};

  std::mt19937_64 random_;
  Points u_;
  Jet jet_;
  double most_steps_;  ///< In one path.
  double step_;
  Metric metric_;
  double duration_ = std::numbers::pi / 2;  ///< A quarter of a Gaussian's period.
  bool meets_walls_ = false;
  Index divergences_ = 0;
};

}  // namespace ritzkit::bayes
