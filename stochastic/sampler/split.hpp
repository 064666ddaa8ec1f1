#pragma once

#include <ritzkit/stochastic/reference/markov.hpp>
#include <ritzkit/stochastic/sampler/softened.hpp>
#include <ritzkit/stochastic/sparse/sparse_normal.hpp>

#include <random>

namespace ritzkit::bayes {

/// What is left of an energy beside a Gaussian q, in the coordinates z that whiten q:
///
///     R(z) = E(u) + ln q(u),   so that   p = q exp(−R)   and   Z = E_q exp(−R).
struct Remainder {
  Energy energy;
  SparseNormal normal;
  SoftenedScales scales;  ///< q is Gaussian in their coordinates t.

  [[nodiscard]] Points colour(const Points& z) const { return scales.expand(normal.colour(z)); }
  [[nodiscard]] Points whiten(const Points& u) const { return normal.whiten(scales.compress(u)); }

  [[nodiscard]] Array operator()(const Points& z) const;
  [[nodiscard]] Jet gradient(const Points& z) const;
  [[nodiscard]] Points gradient_alone(const Points& z) const;

 private:
  [[nodiscard]] Array log_density(const Points& z, const Points& t) const;  ///< ln q(u)
  [[nodiscard]] Points pull_back(const Points& z, const Points& t, Points gradient) const;
};

/// Hamiltonian paths for the density q exp(−βR), with the Hamiltonian split in two. The Gaussian's
/// part is a rotation of place and momentum, which is exact, and only R acts by kicks. Leapfrog
/// steps must shrink as the dimension grows; these only as the posterior departs from q.
class SplitPaths {
 public:
  /// One chain for each row of `z`.
  SplitPaths(const Remainder& remainder, Points z);

  struct Outcome {
    Array acceptance;  ///< The probability, for each chain.
    Index divergences = 0;
  };

  /// One Metropolis transition. It turns by about a right angle, which makes a Gaussian forget
  /// where it was, in steps of at most `step`.
  Outcome move(const Remainder& remainder, double beta, double step, std::mt19937_64& random);

  [[nodiscard]] const Points& z() const { return z_; }
  [[nodiscard]] const Jet& remainder() const { return jet_; }  ///< R and ∇R at z.

  /// In a transition, on average.
  [[nodiscard]] static double steps(double step);

 private:
  Points z_;
  Jet jet_;
};

/// The sampler of large models. Its Gaussian is tuned to the posterior's mean, and its sparse
/// precision to the posterior's mean of ∇²E.
class SplitHamiltonian : public MarkovSampler {
 public:
  /// The chains start at draws of `start`. Throws SolveError if none has a finite energy.
  /// The precision is taken from the `smooth` energy, which has no kinks.
  SplitHamiltonian(const Model& model, const Sparsity& sparsity, Remainder start, Energy smooth,
                   std::uint64_t seed);

  void warm_up(int iterations, double acceptance) override;
  [[nodiscard]] Points next() override;
  [[nodiscard]] std::unique_ptr<MarkovSampler> twin() override;
  [[nodiscard]] Index dimension() const override { return remainder_.normal.dimension(); }
  [[nodiscard]] Index divergences() const override { return divergences_; }
  [[nodiscard]] double steps() const override { return SplitPaths::steps(step_); }

  [[nodiscard]] const Remainder& remainder() const { return remainder_; }
  [[nodiscard]] double step() const { return step_; }

 private:
  /// Some iterations of the warm-up.
  struct Window {
    Points z;        ///< Row i · chains + c is the i-th draw of chain c.
    Array slope;     ///< The mean of ∇R.
    Array accepted;  ///< The sum of each chain's probabilities.
  };
  [[nodiscard]] Points first_draws();
  Window tune_step(int iterations, double acceptance);
  void tune_gaussian(const Window& window);

  const Model* model_;
  const Sparsity* sparsity_;
  Remainder remainder_;
  Energy smooth_;
  std::vector<int> scales_;  ///< The global logarithms.
  std::mt19937_64 random_;
  SplitPaths paths_;
  double step_ = 0.4;
  Index divergences_ = 0;
};

}  // namespace ritzkit::bayes
