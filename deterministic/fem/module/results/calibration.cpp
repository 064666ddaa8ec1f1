#include <ritzkit/deterministic/fem/module/results/calibration.hpp>

namespace ritzkit::dirichlet::fem {
namespace {

/// By this factor the estimate falls between the cycles that are compared.
constexpr double clear_fall = 3;

/// The factor is steady if it grows by less than this between them.
constexpr double steady_growth = 1.25;

/// Up to this factor, one more degree finds most of the error.
constexpr double regular_factor = 2;

/// The doubt in an estimate whose factor is known, and in one of which nothing is known.
constexpr double least_doubt = 0.5, most_doubt = 10;

}  // namespace

void Calibration::add(const Audit& audit, double estimate) {
  if (!audit.level) return;
  Cycle now{*audit.level, estimate, audit.level_doubt(estimate) + 100 * audit.scale.round_off(),
            audit.doubt <= estimate};
  const auto earlier = std::ranges::find_if(
      cycles_.rbegin(), cycles_.rend(),
      [&](const Cycle& cycle) { return cycle.estimate >= clear_fall * estimate; });
  if (earlier != cycles_.rend()) {
    const double fall = earlier->level - now.level, doubt = earlier->doubt + now.doubt;
    const double expected = earlier->estimate - estimate;
    // Where the fall is lost in other errors, it is small, and the last factor stands.
    if (fall > 2 * doubt && earlier->data_resolved) factor_ = std::max(1.0, fall / expected);
    compared_ = true;
    measured_ = measured_ || earlier->data_resolved;
    steady_ = factor_ <= steady_growth * earlier->factor;
  }
  now.factor = factor_;
  cycles_.push_back(now);
}

bool Calibration::regular(bool at_round_off) const {
  return (measured_ || at_round_off) && factor_ <= regular_factor;
}

double Calibration::doubt_share(bool at_round_off) const {
  if (!measured_ && !at_round_off) return most_doubt;
  if (factor_ <= regular_factor || steady_) return least_doubt;
  return std::min(factor_ / regular_factor, most_doubt);
}

}  // namespace ritzkit::dirichlet::fem
