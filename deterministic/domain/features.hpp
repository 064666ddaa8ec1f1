#pragma once

#include <ritzkit/common/basis/quadrature.hpp>
#include <ritzkit/common/formula/formula.hpp>
#include <ritzkit/deterministic/domain/domain.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <vector>

/// Where the data of a problem vary on a small scale: narrow sources, thin layers, fast waves.
///
/// A rule that misses such a feature misses it again with a few more points, so no comparison of
/// samples finds it. Here the domain is bisected until each datum is close to a polynomial on each
/// box, and interval arithmetic shows that nothing hides between the samples. The sizes of those
/// boxes then guide every quadrature rule and every adaptive mesh.
namespace ritzkit::dirichlet {

/// A box with its sides along the axes. Axes that the domain lacks run from 0 to 0.
struct Extent {
  Eigen::Array3d from = Eigen::Array3d::Zero(), to = Eigen::Array3d::Zero();

  [[nodiscard]] static Extent of(const Eigen::Ref<const Points>& points);
  [[nodiscard]] Eigen::Array3d size() const { return to - from; }
};

/// How a datum enters F, which decides how much a small feature of it can matter.
enum class Role {
  density,      ///< A source, reaction, flux or transfer: by its integral.
  coefficient,  ///< The conductivity: by its change against its own size.
  value,        ///< A boundary value: by its variation, which in the plane counts at any width.
};

struct DomainDatum {
  Formula formula;
  Role role = Role::density;
  int part = -1;  ///< Of the boundary, or −1 for the domain.
};

struct FeatureTree;

/// The places at which to cut each axis of the unit cube, so that a composite rule sees the data.
struct Cuts {
  std::vector<std::vector<double>> along;  ///< Ascending, and strictly between 0 and 1.
  bool complete = true;                    ///< False if that would take too many pieces.
};

class Features {
 public:
  /// The images in the domain of the product of some rules on [0, 1].
  using Map = std::function<Points(const std::vector<Rule>& factors)>;
  /// How many Gauss points an interval of some length along an axis would get.
  using PointCount = std::function<int(int axis, double length)>;

  Features() = default;
  Features(const Domain& domain, const std::vector<DomainDatum>& data);

  /// Those that are left for a mesh which is fitted to the jumps.
  [[nodiscard]] Features between_jumps() const;

  /// The same, but with nothing hidden in the jumps that a mesh has been fitted to in these cells.
  [[nodiscard]] Features with_jumps_found(const std::vector<Extent>& cells) const;

  /// Along each axis, the width of the narrowest feature that the box meets; infinite if none.
  [[nodiscard]] Eigen::Array3d finest(const Extent& box) const;
  [[nodiscard]] double finest() const;

  /// The planes, ascending, that resolve the smooth features which vary along this axis alone.
  [[nodiscard]] std::vector<double> layers_across(int axis) const;

  /// The widest interval on which this many Gauss points follow a feature of width 1.
  [[nodiscard]] static double reach(int points);

  [[nodiscard]] Cuts cuts(const Map& map, int axes, const PointCount& points,
                          double most_pieces) const;

  /// Roughly the share of the energy that lies in features which are within a cell and smaller
  /// than it. An error estimate on that cell may see none of it. With a `role`, of those data.
  [[nodiscard]] double hidden_in(const Extent& cell, std::optional<Role> role = {}) const;

  /// The share of the data that is too intricate to be resolved within the search's limits.
  [[nodiscard]] double unresolved() const;

 private:
  std::vector<std::shared_ptr<const FeatureTree>> trees_;
};

}  // namespace ritzkit::dirichlet
