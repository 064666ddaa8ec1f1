#pragma once

#include <ritzkit/deterministic/domain/features.hpp>
#include <ritzkit/deterministic/domain/groups.hpp>
#include <ritzkit/deterministic/domain/roughness.hpp>

#include <vector>

namespace ritzkit::dirichlet {

/// The boxes on which one datum is plain. Those of a plain datum are the root alone.
struct FeatureTree {
  struct Node {
    Extent box;
    int children = 0;  ///< The first of its two halves; 0 for a leaf.

    /// Its size along the axes on which it has been halved, and the least of that among its leaves.
    Eigen::Array3d widths = Eigen::Array3d::Constant(HUGE_VAL), finest = widths;
    bool rough_piece = false;  ///< Whether it holds a feature that is not the shape of a jump.
    double energy = 0;  ///< The share of the solution's energy that the datum's variation causes.
  };

  Role role = Role::density;
  bool on_boundary = false;
  std::vector<Node> nodes;
  double content = 0;  ///< The total of the datum, of which energies and the rest are shares.
  double size = 0;     ///< The mean of |f|.
  double unresolved = 0;
};

/// Bisects the domain, or a part of its boundary, always the box in which most is at stake.
/// `roughness` is that of one piece of the datum.
[[nodiscard]] FeatureTree find_features(const Domain& domain, const DomainDatum& datum,
                                        const ZonePiece& piece, const Roughness& roughness);

}  // namespace ritzkit::dirichlet
