#pragma once

#include <ritzkit/deterministic/forward/stage.hpp>

#include <cmath>
#include <vector>

namespace ritzkit::forward {

/// The greatest of some slots, or with a `sign` of −1 the least; NaN if any is. Its derivatives are
/// those of the slot that wins.
class ExtremeSlot final : public Stage {
 public:
  ExtremeSlot(int target, double sign, std::vector<int> candidates)
      : Stage(false), target_(target), sign_(sign), candidates_(std::move(candidates)) {}

  void values(Workspace& work) const override {
    Lanes best = -HUGE_VAL;
    for (const int slot : candidates_) {
      const Lanes x = sign_ * work.value[slot];
      best = where((x > best) | ~(x >= -HUGE_VAL), x, best);
    }
    work.value[target_] += sign_ * best;
  }

  void tangents(Workspace& work) const override {
    for_winners(work, [&](int slot, const Mask& wins) {
      work.tangent[target_] += where(wins, work.tangent[slot], Lanes{});
    });
  }

  void adjoints(Workspace& work, Reach) const override { pass_back(work, work.adjoint); }
  void seconds(Workspace& work, Reach) const override { pass_back(work, work.second); }
  [[nodiscard]] double operations() const override {
    return static_cast<double>(candidates_.size());
  }

 private:
  /// Of equal slots the first wins.
  template <class Visit>
  void for_winners(const Workspace& work, const Visit& visit) const {
    Mask open = every_lane();
    for (const int slot : candidates_) {
      const Mask wins = open & (work.value[slot] == work.value[target_]);
      visit(slot, wins);
      open &= ~wins;
    }
  }

  void pass_back(const Workspace& work, Workspace::Plane& plane) const {
    for_winners(work, [&](int slot, const Mask& wins) {
      plane[slot] += where(wins, plane[target_], Lanes{});
    });
  }

  int target_;
  double sign_;
  std::vector<int> candidates_;
};

}  // namespace ritzkit::forward
