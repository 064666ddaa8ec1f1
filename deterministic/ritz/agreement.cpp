#include <ritzkit/deterministic/ritz/agreement.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet {
namespace {

/// If the gap at level p goes as (p + 2)^(−s), the two last falls in F give s, and so the gap that
/// is left at the last of three levels.
double remaining_gap(const std::vector<int>& levels, double first_fall, double second_fall) {
  constexpr double slowest = 0.8, fastest = 200, increment = 1.02;  // Of s.
  if (!(first_fall > 0 && second_fall > 0)) return 0;
  const auto gap = [&](int i, double s) {
    return std::pow((levels[2] + 2.0) / (levels[i] + 2.0), s);
  };
  double s = slowest;
  while (s < fastest && (gap(0, s) - gap(1, s)) / (gap(1, s) - 1) < first_fall / second_fall)
    s *= increment;
  return second_fall / (gap(1, s) - 1);
}

}  // namespace

bool Agreement::holds(double error, double magnitude, double gap) const {
  constexpr double largest_gap = 1e-3;  // Of F's terms: a crude basis excuses no crude rule.
  return std::isfinite(error) && error <= std::max(of_functional * magnitude,
                                                   of_gap * std::min(gap, largest_gap * magnitude));
}

Agreement sought_on(const Discretisation& rule) {
  constexpr double cheap = 5e8;  // Operations worth spending on the last digits of F.
  constexpr Agreement to_round_off{1e-13, 0};
  constexpr Agreement ample{1e-10, 0.1};  // A margin on what a bound needs.
  return rule.cost() < cheap ? to_round_off : ample;
}

bool is_last_rule(const Discretisation& rule, int level) {
  constexpr double affordable = 5e10;  // Operations worth spending on a sure bound.
  constexpr int finest_level = 6;
  constexpr Index most_points = 2'000'000;
  return level == finest_level || rule.cost() > affordable || rule.points() > most_points ||
         !rule.complete();
}

std::string incomplete_rule_note() {
  return "The data have more fine detail than the quadrature of a global basis can follow, so F "
         "is no bound and has no gap. Finite elements follow them better.";
}

std::string unsettled_rule_note(double error, Index points) {
  return fmt::format(
      "Quadrature did not settle: F still changes by {:.1e} beyond {} points, so it is no sure "
      "bound. The data may be too singular, or too narrow for a global basis; finite elements "
      "follow them better.",
      error, points);
}

std::vector<int> extrapolated_levels(int top) {
  const int step = std::max(2, top / 10 * 2);  // Even, so that each level adds both symmetries.
  return {top - 2 * step, top - step, top};
}

Extrapolation extrapolate(const std::vector<int>& levels, double first_fall, double last_fall,
                          double noise) {
  const double gap = remaining_gap(levels, first_fall, last_fall);
  // Near round-off the falls are noise, and what is left is no more than the last of them.
  if (last_fall < noise) return {std::min(gap, last_fall), true};
  return {gap, last_fall < first_fall};
}

double slowest_gap(const std::vector<int>& levels, double last_fall) {
  return remaining_gap(levels, last_fall, last_fall);  // Equal falls are slower than any rate.
}

WeighedGap weigh_by_residual(Extrapolation left, double residual, double functional,
                             const Scale& scale, double negligible_share) {
  // On ladders that converge, η² is up to a thousand times the gap. On one that stalls it is about
  // the gap itself, so a large ratio is accepted only where η² is a negligible share of F.
  constexpr double close_ratio = 10, usual_ratio = 2000;
  // The residual shows a gap to be too small, never too large. Falls of F have no rate yet if
  // they grow or leave more than this share, as when the basis first reaches a short wave.
  constexpr double asymptotic_share = 0.01;
  const double own = std::max(left.gap, scale.round_off());
  const double negligible = negligible_share * scale.beside(functional);
  const bool confirmed = left.slowing && left.gap <= asymptotic_share * scale.beside(functional) &&
                         residual <= std::clamp(negligible, close_ratio * own, usual_ratio * own);
  return {confirmed, confirmed ? left.gap : std::max(left.gap, close_ratio * residual)};
}

}  // namespace ritzkit::dirichlet
