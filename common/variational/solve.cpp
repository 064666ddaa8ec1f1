#include <ritzkit/common/variational/solve.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace ritzkit {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Changes in F below this fraction of its size may be round-off.
constexpr double round_off = 1e-13;

/// Where the iteration can go no further, a fall still to come below this fraction is forgiven:
/// F then has twelve digits, and the coefficients six.
constexpr double good_enough = 1e-12;

/// Armijo's rule: a step must gain this share of what the slope promises. It is the usual one.
constexpr double sufficient_share = 1e-4;

/// A line search ends once its step promises less than this share of F's round-off.
constexpr double hopeless_share = 1e-3;

/// Of a step of unit curvature. One shorter changes F by less than 10⁻¹⁸.
constexpr double shortest_escape = 1e-9;

/// One minimisation. Newton and descent differ in their direction alone.
class Minimisation {
 public:
  Minimisation(const StationaritySystem& system, Vector start, const SolverOptions& options)
      : system_(system), options_(options), solution_{.coefficients = std::move(start)} {}

  Solution run(const std::stop_token& stop) {
    const int most = options_.iterations.value_or(newton() ? 200 : 20'000);
    do {
      if (stop.stop_requested()) throw Cancelled();
      here_ = system_.linearise(solution_.coefficients);
      record(here_.functional);
    } while (advance(solution_.iterations >= most));
    return std::move(solution_);
  }

 private:
  [[nodiscard]] bool newton() const { return options_.solver == Solver::newton; }

  /// The size of F, against which its changes are judged.
  [[nodiscard]] double size() const {
    return std::max({std::abs(here_.functional), here_.magnitude, round_off * largest_fall_});
  }

  void record(double functional) {
    if (!solution_.history.empty()) {
      largest_fall_ = std::max(largest_fall_, solution_.functional - functional);
    }
    solution_.functional = functional;
    solution_.history.push_back(functional);
    if (options_.keep_iterates) solution_.iterates.push_back(solution_.coefficients);
  }

  /// Moves the coefficients and returns true, or ends the solve and returns false.
  bool advance(bool out_of_iterations) {
    if (!std::isfinite(here_.functional) ||
        !std::isfinite(system_.dot(here_.residual, here_.residual))) {
      if (solution_.iterations == 0)
        return give_up("F or its derivative is not finite at the start.");
      if (options_.step) return give_up("the fixed step is too long. Try a smaller one.");
      return give_up("F seems to fall without limit.");
    }
    // Descent too is judged by Newton's decrement, which does not depend on units.
    const Step step = here_.step(here_.residual);
    if (system_.quadratic() && newton() && !options_.step) return finish_quadratic(step);
    const double decrement = -system_.dot(here_.residual, step.direction);
    if (!std::isfinite(decrement)) return give_up("the tangent is singular.");

    const bool close = std::abs(decrement) <= good_enough * size();
    stalls_ = close && decrement >= least_decrement_ ? stalls_ + 1 : 0;
    least_decrement_ = std::min(least_decrement_, decrement);
    const bool stationary =
        std::abs(decrement) <= options_.tolerance * size() || stalls_ >= (newton() ? 1 : 20);
    if (!stationary && !out_of_iterations && move(newton() ? step.direction : -here_.residual)) {
      ++solution_.iterations;
      return true;
    }
    if (!stationary && !close && out_of_iterations) {
      return give_up(fmt::format(
          "after {} iterations F could still fall by about {:.2g}. Allow more iterations{}.",
          solution_.iterations, decrement / 2, newton() ? "" : ", or use Newton's method"));
    }
    if (!stationary && !close) {
      return give_up(
          "no step lowers F, though its derivative is not zero. F may have a kink here, or its "
          "least value at the edge of what is allowed.");
    }
    if (!leave_saddle()) {
      solution_.converged = true;
      return false;
    }
    if (out_of_iterations) {
      solution_.coefficients = saddle_;
      return give_up("it stopped at a saddle of F. Allow more iterations.");
    }
    ++solution_.iterations;
    return true;
  }

  bool give_up(std::string reason) {
    solution_.reason = std::move(reason);
    return false;
  }

  bool finish_quadratic(const Step& step) {
    here_ = {};
    solution_.coefficients += step.direction;
    solution_.iterations = step.iterations;
    record(system_.functional(solution_.coefficients));
    solution_.converged = step.converged && std::isfinite(solution_.functional);
    return !solution_.converged && give_up("the linear solver did not reach its tolerance.");
  }

  bool move(const Vector& direction) {
    if (options_.step) {
      solution_.coefficients += *options_.step * direction;
      return true;
    }
    const double slope = system_.dot(here_.residual, direction);
    const double length =
        line_search(direction, slope, newton() ? 1 : descent_length(direction), round_off * size());
    solution_.coefficients += length * direction;
    if (!newton()) last_ = {direction, length};
    return length > 0;
  }

  /// Barzilai and Borwein's guess: the inverse of the curvature that the last step met.
  [[nodiscard]] double descent_length(const Vector& direction) const {
    if (last_.length == 0) {
      constexpr double not_zero = 1e-300;  // F may be 0 at the start.
      return size() / system_.dot(direction, direction) + not_zero;
    }
    const double squared = system_.dot(last_.direction, last_.direction);
    const double change = squared - system_.dot(last_.direction, direction);
    return last_.length * (change > 0 ? squared / change : 2);
  }

  /// Shortens the step until F falls by a fair part of what the slope promises (Armijo's rule).
  /// Returns 0 if it never does.
  [[nodiscard]] double line_search(const Vector& direction, double slope, double length,
                                   double slack) const {
    for (int trial = 0; trial < 80; ++trial) {
      const double rise =
          system_.functional(solution_.coefficients + length * direction) - here_.functional;
      // Round-off excuses a rise only if the first, full step promised no more than round-off.
      const double excuse = trial == 0 && -slope * length < 100 * slack ? slack : 0;
      if (std::isfinite(rise) && rise < sufficient_share * slope * length + excuse) return length;
      if (-slope * length < hopeless_share * slack) break;
      // The minimum of the parabola through what is known, within safe bounds.
      const double best = -slope * length / (2 * (rise - slope * length));
      length *= std::isfinite(best) ? std::clamp(best, 0.1, 0.5) : 0.1;
    }
    return 0;
  }

  /// Steps downhill along a direction of negative curvature, if there is one.
  bool leave_saddle() {
    const std::optional<Vector> direction =
        here_.negative_curvature ? here_.negative_curvature() : std::nullopt;
    if (!direction) return false;
    for (double length = 1; length > shortest_escape; length /= 2) {
      double lowest = here_.functional - round_off * size(), best = 0;
      for (const double signed_length : {length, -length}) {
        const double f = system_.functional(solution_.coefficients + signed_length * *direction);
        if (f < lowest && std::isfinite(f)) {
          lowest = f;
          best = signed_length;
        }
      }
      if (best == 0) continue;
      saddle_ = solution_.coefficients;
      solution_.coefficients += best * *direction;
      least_decrement_ = infinity;
      last_ = {};
      return true;
    }
    return false;  // The curvature is too slight to change F.
  }

  struct DescentStep {
    Vector direction;
    double length = 0;
  };

  const StationaritySystem& system_;
  const SolverOptions& options_;
  Solution solution_;
  Linearisation here_;
  DescentStep last_;
  Vector saddle_;
  double largest_fall_ = 0;
  double least_decrement_ = infinity;
  int stalls_ = 0;  ///< Iterations since the decrement last fell.
};

}  // namespace

Solution solve(const StationaritySystem& system, Vector start, const SolverOptions& options,
               const std::stop_token& stop) {
  if (!(options.step.value_or(1) > 0)) {
    throw InputError({}, fmt::format("the step is {:g}. It must be positive.", *options.step));
  }
  return Minimisation(system, std::move(start), options).run(stop);
}

}  // namespace ritzkit
