#include <ritzkit/stochastic/factors/sweeps.hpp>

#include <fmt/format.h>

#include <numbers>
#include <utility>

namespace ritzkit::bayes {
namespace {

/// The first gives F to twelve digits. The second gives it to six with a third of the points, which
/// is more than the sparse grid of a costly term does.
constexpr Fineness fine_grid{0.25, 1.0 / 64, 1e-6, 36}, coarse_grid{0.6, 0.15, 0.02, 18};
constexpr double costly_update = 1000;  ///< Operations for one point of a grid.

/// The distance still to go, in standard deviations, at which the factors have settled. Inexact
/// means do not reward as much patience.
constexpr double settled_if_exact = 1e-6, settled_if_inexact = 1e-3;

/// A sweep that moves less than this and yet raises F has met the error of the means.
constexpr double within_error = 0.05;

/// So many sweeps are the textbook's. If they do not suffice, every few are followed by a leap.
constexpr int plain_sweeps = 12, sweeps_per_leap = 4;

/// How the factors changed in a sweep.
struct Motion {
  Array shift;        ///< Of the means.
  Array log_stretch;  ///< Of the standard deviations.
  double size = 0;    ///< In standard deviations.
};

class Sweeper {
 public:
  Sweeper(const Model& model, const Vector& actions, const Vector& mean, const Array& sd,
          std::stop_token stop)
      : model_(model), d_(model.dimension), energy_(model, stop), stop_(std::move(stop)) {
    for (int j = 0; j < d_; ++j) {
      fineness_.push_back(energy_.cost_given(j) > costly_update ? &coarse_grid : &fine_grid);
      factors_.push_back(Factor::normal(mean(j), sd(j), *fineness_[j]));
    }
    for (const double action : actions) factors_.push_back(Factor::point(action));
  }

  Solution run(const SolverOptions& options) {
    constexpr int default_sweeps = 2000;
    const double settled = energy_.is_exact() ? settled_if_exact : settled_if_inexact;
    record(functional(factors_, Accuracy::working));
    double last_size = infinity;
    while (!solution_.converged &&
           solution_.iterations < options.iterations.value_or(default_sweeps)) {
      Factors before = factors_;
      const Motion motion = sweep();
      double f = functional(factors_, Accuracy::working);
      if (f > solution_.functional && motion.size < within_error) {
        factors_ = std::move(before);
        solution_.converged = true;
        break;
      }
      // The sweeps converge linearly, so what remains is a geometric series.
      const double rate = motion.size / std::exchange(last_size, motion.size);
      const double to_come = rate < 1 ? rate / (1 - rate) : infinity;
      solution_.converged =
          motion.size * (1 + to_come) < settled * std::sqrt(d_) || motion.size == 0;
      ++solution_.iterations;
      if (!options.keep_iterates && !solution_.converged && solution_.iterations >= plain_sweeps &&
          solution_.iterations % sweeps_per_leap == 0)
        f = leap(motion, to_come, f);
      record(f);
    }
    if (!solution_.converged) {
      solution_.reason = fmt::format(
          "the last of {} sweeps still moved the factors by {:.2g} standard deviations. Allow more "
          "iterations.",
          solution_.iterations, last_size);
    }
    return solution_;
  }

  [[nodiscard]] MeanFieldFit judge(Solution solution, bool smooth) {
    double error = 0;
    if (!energy_.is_exact()) {
      solution.functional = functional(factors_, Accuracy::finest);
      error = std::abs(solution.functional - functional(factors_, Accuracy::fine));
    }
    for (int j = 0; j < d_; ++j) error += std::pow(factors_[j].roughness(), smooth ? 2 : 1);
    factors_.erase(factors_.begin() + d_, factors_.end());
    return {std::move(factors_), std::move(solution), error, smooth && energy_.is_exact()};
  }

 private:
  [[nodiscard]] double functional(const Factors& factors, Accuracy accuracy) const {
    double f = energy_(factors, accuracy);
    for (int j = 0; j < d_; ++j) f -= factors[j].entropy();
    return f;
  }

  Motion sweep() {
    Motion motion{Array(d_), Array(d_)};
    for (int j = 0; j < d_; ++j) {
      if (stop_.stop_requested()) throw Cancelled();
      Factor best = factors_[j].refitted(energy_.given(j, factors_), *fineness_[j]);
      motion.shift(j) = best.mean() - factors_[j].mean();
      motion.log_stretch(j) = std::log(best.sd() / factors_[j].sd());
      motion.size += std::pow(motion.shift(j) / best.sd(), 2) + std::pow(motion.log_stretch(j), 2);
      factors_[j] = std::move(best);
    }
    motion.size = std::sqrt(motion.size);
    return motion;
  }

  /// Aitken's extrapolation: repeats the last motion so many times at once, if that lowers F.
  double leap(const Motion& motion, double times, double f) {
    constexpr double most_times = 1000, shrinkage = 3;
    for (times = std::min(times, most_times); times > 1; times /= shrinkage) {
      Factors trial = factors_;
      for (int j = 0; j < d_; ++j)
        trial[j] =
            factors_[j].moved(times * motion.shift(j), std::exp(times * motion.log_stretch(j)));
      if (const double lower = functional(trial, Accuracy::working); lower < f) {
        factors_ = std::move(trial);
        return lower;
      }
    }
    return f;
  }

  void record(double f) {
    solution_.functional = f;
    solution_.history.push_back(f);
    const Index n = std::min(d_, most_followed);
    Vector& moments = solution_.iterates.emplace_back(2 * n);
    for (Index j = 0; j < n; ++j) {
      const Rule& masses = factors_[j].masses();
      const Array own = model_.coordinates[j].bounds.own(Array(masses.points.col(0)));
      moments(j) = (masses.weights * own).sum();
      moments(n + j) = (masses.weights * (own - moments(j)).square()).sum();
    }
  }

  const Model& model_;
  int d_;
  ExpectedEnergy energy_;
  std::stop_token stop_;
  std::vector<const Fineness*> fineness_;
  Factors factors_;
  Solution solution_;
};

}  // namespace

Array ProductDensity::log_density(const Points& u) const {
  Array sum = Array::Zero(u.rows());
  for (Index j = 0; j < u.cols(); ++j) sum += factors_[j].log_density(u.col(j));
  return sum;
}

MappedDensity::Image ProductDensity::image(const Points& z) const {
  const auto normal_cdf = [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; };
  Points u(z.rows(), z.cols());
  for (Index j = 0; j < z.cols(); ++j)
    u.col(j) = factors_[j].quantiles(z.col(j).unaryExpr(normal_cdf));
  return {u, log_density(u)};
}

MeanFieldFit sweep_factors(const Model& model, const Vector& actions, const Vector& mean,
                           const Array& sd, bool smooth, const SolverOptions& options,
                           const std::stop_token& stop) {
  Sweeper sweeper(model, actions, mean, sd, stop);
  return sweeper.judge(sweeper.run(options), smooth);
}

}  // namespace ritzkit::bayes
