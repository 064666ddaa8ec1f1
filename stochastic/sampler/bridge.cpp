#include <ritzkit/common/machine.hpp>
#include <ritzkit/stochastic/reference/chains.hpp>
#include <ritzkit/stochastic/sampler/bridge.hpp>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

constexpr Index lockstep = MarkovSampler::chains;

/// The k-th of `count` iterations that are evenly spaced among the draws.
Points iteration(const Points& u, Index k, Index count) {
  return u.middleRows(k * (u.rows() / lockstep) / count * lockstep, lockstep);
}

/// ∫ R dβ along chains that start at z, at β = 0 or else at β = 1.
Array work(const Remainder& remainder, Points z, bool forward, int stages, double step,
           std::mt19937_64& random) {
  if (stages == 1) return remainder(z);
  SplitPaths paths(remainder, std::move(z));
  Array sum = paths.remainder().value;
  for (int stage = 1; stage < stages; ++stage) {
    const double done = static_cast<double>(stage) / stages;
    const double beta = forward ? done : 1 - done;
    paths.move(remainder, beta, step / std::sqrt(beta), random);  // A weaker force allows more.
    sum += paths.remainder().value;
  }
  return sum / stages;
}

struct Works {
  Array forward, backward;
};

Works anneal(const Remainder& remainder, const Points& u, Index batches, int stages,
             const Annealing& annealing) {
  Array forward(batches * lockstep), backward(batches * lockstep);
  const double worth_a_task = 1e6 / (remainder.energy.cost() * stages * lockstep);
  for_chunks(batches, 1 + static_cast<Index>(worth_a_task), [&](Index begin, Index end) {
    std::seed_seq seeds{annealing.seed, static_cast<std::uint64_t>(begin),
                        static_cast<std::uint64_t>(stages)};
    std::mt19937_64 random(seeds);
    for (Index k = begin; k < end; ++k) {
      forward.segment(k * lockstep, lockstep) =
          work(remainder, standard_normals(lockstep, u.cols(), random), true, stages,
               annealing.step, random);
      backward.segment(k * lockstep, lockstep) =
          work(remainder, remainder.whiten(iteration(u, k, batches)), false, stages, annealing.step,
               random);
    }
  });
  return {forward, backward};
}

double median_of(Array x) {
  std::nth_element(x.begin(), x.begin() + x.size() / 2, x.end());
  return x(x.size() / 2);
}

/// Sums over draws, of two statistics for each axis and of their squares.
struct SteinSums {
  Points sums, squares;

  void operator+=(const SteinSums& other) {
    sums += other.sums;
    squares += other.squares;
  }
};

}  // namespace

/// With as many draws from each end, ln Z is where a draw of q passes for the posterior's as often
/// as the reverse.
std::optional<Evidence> bridge(const Array& forward, const Array& backward) {
  if (!backward.allFinite()) return std::nullopt;
  const auto mistaken = [](const Array& log_odds) -> Array { return 1 / (1 + log_odds.exp()); };
  constexpr double margin = 50;  // A draw so far from the root has no say.
  double low = -backward.maxCoeff() - margin, high = -backward.minCoeff() + margin;
  constexpr int bisections = 50;
  for (int i = 0; i < bisections; ++i) {
    const double middle = (low + high) / 2;
    const bool too_low = mistaken(forward + middle).mean() > mistaken(-backward - middle).mean();
    (too_low ? low : high) = middle;
  }
  const Array of_q = mistaken(forward + low), of_posterior = mistaken(-backward - low);
  constexpr double least_overlap = 8;  // Draws; with fewer the error below is itself unsure.
  if (!(of_q.sum() > least_overlap && of_posterior.sum() > least_overlap)) return std::nullopt;

  const auto relative_variance = [](const Array& x) { return (x / x.mean() - 1).square().mean(); };
  const auto count = static_cast<double>(backward.size());
  const Points by_chain = of_posterior.reshaped(lockstep, backward.size() / lockstep).transpose();
  // Few draws are far apart, and too few to show any correlation.
  const double effective =
      by_chain.rows() < 32 ? count : std::clamp(mixing(by_chain).ess, 1.0, count);
  const double variance = relative_variance(of_q) / static_cast<double>(forward.size()) +
                          relative_variance(of_posterior) / effective;
  return Evidence{low, 2 * std::sqrt(variance)};
}

std::optional<Evidence> bridge_evidence(const Remainder& remainder, const Points& u,
                                        const Annealing& annealing) {
  constexpr double good_enough = 0.1;  // A tenth of a Bayes factor.
  const Index available = u.rows() / lockstep;
  Works works = anneal(remainder, u, std::min(annealing.draws / lockstep, available), 1, annealing);
  std::optional<Evidence> best = bridge(works.forward, works.backward);

  const double gradient =
      2 * remainder.energy.cost() + 4 * static_cast<double>(remainder.normal.factor.nonZeros());
  const double moves = annealing.operations / (gradient * SplitPaths::steps(annealing.step));
  constexpr double fewest_batches = 8, most_batches = 32, most_stages = 1024;
  double stages = 1, spent = 0;
  while (moves > 0 && !(best && best->error < good_enough)) {
    // The works differ in their means by the dissipation, which falls as 1 / stages. At 3 they
    // overlap well. The medians stand for the means, since a draw of q may lie beyond a wall.
    const double dissipation = median_of(works.forward) - median_of(works.backward);
    stages = std::ceil(stages * std::max(4.0, dissipation / 3));
    // Once there is an estimate, a better one is worth only a small part of the budget.
    const double left = (best ? moves / 8 : moves) - spent;
    const double batches =
        std::min({left / (2 * lockstep * stages), most_batches, static_cast<double>(available)});
    if (!(stages <= most_stages) || batches < fewest_batches) break;
    spent += 2 * lockstep * stages * batches;
    works = anneal(remainder, u, static_cast<Index>(batches), static_cast<int>(stages), annealing);
    const std::optional<Evidence> slower = bridge(works.forward, works.backward);
    if (slower && (!best || slower->error < best->error)) best = slower;
  }
  return best;
}

double stein_discrepancy(const Remainder& remainder, const Points& u) {
  const Index batches = std::min<Index>(256, u.rows() / lockstep), d = u.cols();
  const auto [sums, squares] = sum_chunks<SteinSums>(batches, 32, [&](Index begin, Index end) {
    SteinSums part{Points::Zero(2, d), Points::Zero(2, d)};
    for (Index k = begin; k < end; ++k) {
      const Points z = remainder.whiten(iteration(u, k, batches));
      const Points slope = remainder.gradient_alone(z) + z, virial = z * slope - 1;
      part.sums.row(0) += slope.colwise().sum();
      part.sums.row(1) += virial.colwise().sum();
      part.squares.row(0) += slope.square().colwise().sum();
      part.squares.row(1) += virial.square().colwise().sum();
    }
    return part;
  });
  return (sums.abs() / squares.sqrt()).maxCoeff();
}

}  // namespace ritzkit::bayes
