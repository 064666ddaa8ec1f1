#pragma once

#include <ritzkit/deterministic/problem/fit.hpp>
#include <ritzkit/deterministic/ritz/discretisation.hpp>

#include <string>
#include <vector>

/// When a ladder's quadrature has settled, and when its own estimate of F* counts. The same holds
/// for a minimum and for an eigenvalue.
namespace ritzkit::dirichlet {

/// How well two quadrature rules agree on a row's F: to a share of its terms, or else of its gap.
struct Agreement {
  double of_functional, of_gap;

  /// Whether rules that differ by `error` agree so, on an F with terms of this `magnitude`.
  [[nodiscard]] bool holds(double error, double magnitude, double gap) const;
};
inline constexpr Agreement for_a_bound{1e-9, 0.2};   ///< F then stays above F*, or as good as.
inline constexpr Agreement for_a_result{1e-6, 0.2};  ///< The row is unconverged with less.

/// What is worth seeking from a rule of this cost.
[[nodiscard]] Agreement sought_on(const Discretisation& rule);

/// Whether a finer rule than this one, which checks `level`, is out of reach or of no use.
[[nodiscard]] bool is_last_rule(const Discretisation& rule, int level);

/// The notes of a series whose rules miss a part of the data, or differ by `error` to the last.
[[nodiscard]] std::string incomplete_rule_note();
[[nodiscard]] std::string unsettled_rule_note(double error, Index points);

/// The share of F's terms that is round-off in a difference of two F.
inline constexpr double round_off_of_difference = 1e-13;

/// The three levels, up to `top`, from which the gap at the top is extrapolated.
[[nodiscard]] std::vector<int> extrapolated_levels(int top);

struct Extrapolation {
  double gap = 0;
  bool slowing = true;  ///< The falls of F shrink, as the extrapolation supposes.
};

/// From the two falls of F between those levels. A fall below `noise` is round-off.
[[nodiscard]] Extrapolation extrapolate(const std::vector<int>& levels, double first_fall,
                                        double last_fall, double noise);

/// The gap that is left if the last fall goes on at the slowest rate of any ladder.
[[nodiscard]] double slowest_gap(const std::vector<int>& levels, double last_fall);

struct WeighedGap {
  bool confirmed = false;  ///< Whether the residual bears the extrapolated gap out.
  double doubt = 0;        ///< How far F* may be from F less that gap.
};

/// `residual` is the η² of residual.hpp, of the solution that has this F. An η² below the
/// `negligible_share` of F would do no harm even if it were the gap itself.
[[nodiscard]] WeighedGap weigh_by_residual(Extrapolation left, double residual, double functional,
                                           const Scale& scale, double negligible_share = 1e-6);

}  // namespace ritzkit::dirichlet
