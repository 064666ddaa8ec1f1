#pragma once

#include <ritzkit/common/formula/interval.hpp>
#include <ritzkit/common/formula/program.hpp>
#include <ritzkit/deterministic/domain/features.hpp>

#include <vector>

namespace ritzkit::dirichlet {

/// What samples and bounds say of a formula on one box.
struct Look {
  double size = 0;  ///< The mean of |f| at the samples.
  double least = 0;
  double spread = 0;  ///< From the least sample to the greatest.

  int axis = -1;       ///< Along which to halve the box; −1 if f is plain on it.
  double doubt = 0;    ///< By how much f may differ from what the samples suggest.
  bool rough = false;  ///< Whether the samples show a feature. Otherwise the bounds only allow one.
  bool rough_piece = false;       ///< Whether they show one between the jumps.
  bool layer_along_axes = false;  ///< Whether that feature is only a thin layer x = const.
};

/// Judges whether a formula is plain on a box: close to a polynomial on either side of its jumps,
/// with jumps that are nearly flat and lie apart.
///
/// A comparison a < b has the *level set* function a − b, called its level for short.
///
/// Each outcome of its comparisons that occurs in the box is held fixed in turn, which leaves a
/// smooth formula. Bounds on a long sum are loose, so the functions within it are watched one by
/// one: a narrow peak needs an exponential, a power or a quotient that has it too.
class Roughness {
 public:
  Roughness(const Formula& f, const std::vector<std::string>& coordinates);

  /// `whole` is the first box of the search. If `blind`, what has no bounds counts as suspect.
  [[nodiscard]] Look operator()(const Extent& box, const Extent& whole, bool blind) const;

 private:
  class Inspection;

  int dimension_ = 0, watched_ = 0, levels_ = 0;
  double noise_ = 0;
  Program values_;          ///< f, then the outcome of each comparison.
  IntervalProgram bounds_;  ///< f

  /// In the coordinates and those outcomes: f, the size of its terms, the watched functions and
  /// the levels, whose zeros are the jumps.
  Program pieces_;
  Program piece_levels_;
  IntervalProgram piece_bounds_;  ///< The watched functions, then each level and its gradient.
  std::vector<double> units_;     ///< Of the watched functions.
  std::vector<Eigen::Array3d> depends_;  ///< For each of `pieces_`, 1 for an axis that it uses.
};

}  // namespace ritzkit::dirichlet
