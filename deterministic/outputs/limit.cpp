#include <ritzkit/deterministic/outputs/limit.hpp>
#include <ritzkit/deterministic/problem/fit.hpp>

#include <algorithm>

namespace ritzkit::dirichlet {
namespace {

bool has_solution(const Row& row) { return row.converged && row.trial; }

/// The last row before this one that is clearly worse. One more degree may gain nothing.
const Row* clearly_coarser(const Series& series, const Row* row) {
  constexpr double gap_ratio = 3.5, size_ratio = 1.8;  // Halving linear elements just does.
  for (const Row* other = row; other != series.rows.data();) {
    --other;
    const bool worse = other->gap && row->gap
                           ? *other->gap > gap_ratio * *row->gap && !other->round_off
                           : size_ratio * static_cast<double>(other->unknowns) <=
                                 static_cast<double>(row->unknowns);
    if (has_solution(*other) && worse) return other;
  }
  return nullptr;
}

/// By how much the gap has fallen, if that is known.
std::optional<double> fall_of_gap(const Row& from, const Row& to) {
  if (!from.gap || !to.gap || *from.gap <= 0) return std::nullopt;
  return *to.gap / *from.gap;
}

/// What is left of a geometric series after a step, with a margin for a ratio that is still
/// growing.
double geometric_tail(double step, double ratio) {
  constexpr double margin = 2, slowest = 0.8;  // A slower one cannot be told from a divergent one.
  return ratio < slowest ? margin * std::abs(step) * ratio / (1 - ratio) : HUGE_VAL;
}

/// From one row to a clearly better one.
struct Step {
  double change = 0;           ///< Of the output.
  std::optional<double> fall;  ///< The new gap over the old.
};

/// The error after the last of these steps, which come latest first. It falls at least like the
/// square root of the gap, and that of an `integral` at best like the gap. The gaps have been
/// checked by other means, so the steps show which it is.
double error_after(const std::vector<Step>& steps, bool integral, double size) {
  constexpr double alike = 2, margin = 2;
  constexpr double least_fall = 0.5;  // Where gaps are not known, that much is assumed.
  const Step& latest = steps[0];
  const double fall = latest.fall.value_or(least_fall);
  // A step may be small by chance, so each has a say.
  double by_root = geometric_tail(latest.change, std::sqrt(fall)), since = 1;
  for (const Step& step : steps) {
    since *= step.fall.value_or(least_fall);
    by_root = std::max(by_root, margin * std::abs(step.change) * std::sqrt(since));
  }
  if (steps.size() == 1) return latest.fall ? by_root : HUGE_VAL;

  const double ratio = latest.change / steps[1].change,
               earlier_fall = steps[1].fall.value_or(least_fall);
  const bool like_the_gap =
      latest.fall && steps[1].fall && ratio > earlier_fall / alike && ratio < earlier_fall * alike;
  if (integral && like_the_gap)
    return geometric_tail(latest.change, std::max(fall, ratio * fall / earlier_fall));
  if (!(std::abs(ratio) > std::sqrt(earlier_fall))) return by_root;
  // Slower than that is chance, unless the steps are large and go on in one direction.
  const bool drifts = ratio > 0 && std::abs(latest.change) > confirmed_share / 10 * size;
  return std::max(by_root,
                  drifts ? geometric_tail(latest.change, ratio) : margin * std::abs(latest.change));
}

}  // namespace

void Limit::take_in(const Limit& more) {
  const Limit known = *this;
  if (more.doubt < known.doubt) *this = more;
  hopeless = !std::isfinite(doubt) && (known.hopeless || more.hopeless);
  // Two that contradict each other are no better than their difference.
  const double apart = std::abs(known.value - more.value);
  if (apart > 2 * (known.doubt + more.doubt)) doubt = apart;
}

std::optional<double> Limit::error_of(double reading) const {
  const double error = std::abs(reading - value) + doubt;
  return std::isfinite(error) ? std::optional(error) : std::nullopt;
}

Limit limit_of(const Series& series, const std::function<Measured(const Row&)>& reading,
               bool integral) {
  const auto found = std::find_if(series.rows.rbegin(), series.rows.rend(), has_solution);
  if (found == series.rows.rend()) return {};
  const Row& last = *found;
  const Measured best = reading(last);
  if (!std::isfinite(best.value + best.doubt)) return {.hopeless = true};
  const auto limit = [&](double doubt) {
    return Limit{best.value, doubt + best.doubt + output_round_off * best.size, best.size};
  };
  const auto step = [&](const Row& from, const Row& to) {
    return Step{reading(to).value - reading(from).value, fall_of_gap(from, to)};
  };
  if (last.round_off) {
    // Values have half the digits of F, and more if a step changes none of them.
    const double half_digits = std::sqrt(Scale::rounding) * best.size;
    if (&last == series.rows.data()) return limit(half_digits);
    const Row& before = *std::next(found);
    const double change = std::abs(step(before, last).change);
    const double share_of_gap = std::abs(last.gap.value_or(0) / last.functional.value_or(0));
    const double by_gap = std::fmin(std::sqrt(share_of_gap) * best.size, half_digits);
    return limit(std::max(by_gap, before.round_off ? change : std::fmin(change, half_digits)));
  }

  constexpr std::size_t most_steps = 3;
  std::vector<Step> steps;
  for (const Row* row = &last; steps.size() < most_steps;) {
    const Row* coarser = clearly_coarser(series, row);
    if (!coarser) break;
    steps.push_back(step(*coarser, *row));
    row = coarser;
  }
  if (steps.empty()) return {};
  return limit(error_after(steps, integral, best.size));
}

}  // namespace ritzkit::dirichlet
