#include <ritzkit/deterministic/ritz/start.hpp>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet {
namespace {

/// Two values of F that differ by less than this share may differ by quadrature alone.
constexpr double distinct_share = 1e-9;

bool is_clearly_below(double a, double b) { return a < b - distinct_share * std::abs(b); }

/// −10⁶ … −10⁻⁶, 0, 10⁻⁶ … 10⁶, which covers the units in common use.
std::vector<double> ray_amplitudes() {
  constexpr int decades = 6, per_decade = 3;
  std::vector<double> all{0};
  for (int i = -decades * per_decade; i <= decades * per_decade; ++i) {
    const double size = std::pow(10, static_cast<double>(i) / per_decade);
    all.insert(all.end(), {-size, size});
  }
  std::ranges::sort(all);
  return all;
}

bool is_admissible(const StationaritySystem& system, const Vector& coefficients) {
  const Linearisation here = system.linearise(coefficients);
  return std::isfinite(here.functional) && here.residual.allFinite();
}

/// Where F falls in a straight line it has no curvature, and Newton's step, which divides by that,
/// can stall far out. At a true minimum, F does not fall as the coefficients grow.
bool still_falls(const StationaritySystem& system, const Solution& solution) {
  constexpr double growth = 1e-3;
  constexpr double least_fall =
      1e-7;  // Of F's terms: more than an iteration that converged leaves.
  const double fall = solution.functional - system.functional((1 + growth) * solution.coefficients);
  return fall > 0 && fall > least_fall * system.linearise(solution.coefficients).magnitude;
}

/// F may also creep towards a limit that no coefficients reach, until its terms are so large that
/// round-off hides the rest of the way.
bool is_lost_in_round_off(const StationaritySystem& system, const Solution& solution) {
  constexpr double vast_cancellation = 1e10;
  const double at_lift = system.linearise(Vector::Zero(solution.coefficients.size())).magnitude;
  const double magnitude = system.linearise(solution.coefficients).magnitude;
  return at_lift > 0 && magnitude > vast_cancellation * (at_lift + std::abs(solution.functional));
}

}  // namespace

Ray::Ray(const StationaritySystem& system, double unit) : least_(HUGE_VAL) {
  constexpr std::size_t most_starts = 3;
  const std::vector<double> amplitudes = ray_amplitudes();
  std::vector<double> values;
  for (const double amplitude : amplitudes) {
    const double value = system.functional(Vector::Constant(1, amplitude * unit));
    values.push_back(std::isnan(value) ? HUGE_VAL : value);
    least_ = std::min(least_, values.back());
  }

  std::vector<std::size_t> minima;
  for (std::size_t i = 1; i + 1 < values.size(); ++i) {
    const double neighbour = std::min(values[i - 1], values[i + 1]);
    const bool dips = std::isfinite(values[i]) && is_clearly_below(values[i], neighbour);
    if (dips && amplitudes[i] != 0) minima.push_back(i);
  }
  // Of two minima that are equal in single precision, the positive one comes first.
  std::ranges::reverse(minima);
  std::ranges::stable_sort(minima, {},
                           [&](std::size_t i) { return static_cast<float>(values[i]); });
  minima.resize(std::min(minima.size(), most_starts));
  for (const std::size_t i : minima) starts_.push_back(amplitudes[i] * unit);
  if (!starts_.empty()) return;

  double nearest = HUGE_VAL;  // In decades from 1.
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double decades = std::abs(std::log10(std::abs(amplitudes[i])));
    if (!std::isfinite(values[i]) || decades > nearest || amplitudes[i] == 0) continue;
    nearest = decades;
    starts_ = {amplitudes[i] * unit};
  }
}

bool Ray::passes_below(double functional) const {
  constexpr double clear_share = 1e-3;  // More than any error of quadrature in a converged row.
  return least_ < functional - clear_share * std::abs(functional);
}

Vector admissible_start(const StationaritySystem& system, Vector wanted, const Ray& ray) {
  if (ray.starts().empty() || is_admissible(system, wanted)) return wanted;
  return ray.starts()[0] * Vector::Unit(wanted.size(), 0);
}

Vector best_start(const StationaritySystem& system, const Vector& wanted, const Ray& ray,
                  const std::stop_token& stop) {
  Vector best = admissible_start(system, wanted, ray);
  const auto minimum_from = [&](const Vector& start) {
    const Solution found = solve(system, start, {}, stop);
    return found.converged && !runs_away(system, found) ? std::optional(found.functional)
                                                        : std::nullopt;
  };
  std::optional<double> lowest = minimum_from(best);
  if (lowest && ray.starts().size() < 2) return best;
  for (const double amplitude : ray.starts()) {
    const Vector start = amplitude * Vector::Unit(wanted.size(), 0);
    const std::optional<double> found = minimum_from(start);
    if (!found || (lowest && !is_clearly_below(*found, *lowest))) continue;
    best = start;
    lowest = found;
  }
  return best;
}

bool runs_away(const StationaritySystem& system, const Solution& solution) {
  if (is_lost_in_round_off(system, solution)) return true;
  if (solution.converged) return still_falls(system, solution);

  // On the way to a minimum, the first of Newton's steps gains a fair share of the whole fall.
  constexpr double vast_growth = 1e6;
  constexpr double vast_size = 1e30;  // Of a coefficient, in any units.
  const std::vector<double>& history = solution.history;
  if (history.size() < 2 || !(history[1] < history[0] && history.back() < history[0])) return false;
  if (solution.coefficients.cwiseAbs().maxCoeff() > vast_size) return true;
  const bool rises_beyond = system.functional(2 * solution.coefficients) > solution.functional;
  return history[0] - history.back() > vast_growth * (history[0] - history[1]) && !rises_beyond;
}

}  // namespace ritzkit::dirichlet
