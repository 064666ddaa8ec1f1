#pragma once

#include <ritzkit/deterministic/problem/fit.hpp>

namespace ritzkit::dirichlet::fem {

/// Measures what share of the gap one more degree finds. Refining in h lowers F by as much as it
/// lowers the gap, so the fall in F against the fall in the estimate is a check by other means.
/// The factor is near 1 for a smooth solution, and large at a strong singularity.
class Calibration {
 public:
  /// Takes in one cycle of an adaptive mesh.
  void add(const Audit& audit, double estimate);

  [[nodiscard]] double factor() const { return factor_; }

  /// Whether the estimate has fallen far enough to be compared with F.
  [[nodiscard]] bool compared() const { return compared_; }

  /// Whether one more degree was seen to find most of the error. A gap that is `at_round_off` has
  /// nothing left to show.
  [[nodiscard]] bool regular(bool at_round_off) const;

  /// The share of the calibrated estimate by which the gap may differ from it.
  [[nodiscard]] double doubt_share(bool at_round_off) const;

 private:
  struct Cycle {
    double level, estimate, doubt;
    bool data_resolved;  ///< If not, F falls as the mesh finds the data, and not for its degree.
    double factor = 1;
  };
  std::vector<Cycle> cycles_;
  double factor_ = 1;
  bool compared_ = false;

  /// Whether it was compared from a mesh that followed the data. Until then it is only a guess.
  bool measured_ = false;

  /// A factor that keeps growing is the sign of a gap that falls like 1/ln h, and is too low.
  bool steady_ = false;
};

}  // namespace ritzkit::dirichlet::fem
