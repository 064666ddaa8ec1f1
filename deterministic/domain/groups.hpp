#pragma once

#include <ritzkit/deterministic/domain/features.hpp>

#include <functional>
#include <optional>
#include <span>
#include <vector>

/// Formulas that differ between the physical groups of a mesh.
///
/// The cells that are in the same groups make a *zone*. Such a formula is an ordinary one in x, y,
/// z, which chooses among its pieces by a C++ function that gives the zone of a point.
namespace ritzkit::dirichlet {

/// That function. It is known by its type wherever it stands in a formula.
struct ZoneOfPoint {
  int zones = 0;
  std::function<int(std::span<const double> point)> find;
  std::function<bool(int zone, const Extent& box)> may_meet;

  double operator()(std::span<const double> point) const { return find(point); }
};

[[nodiscard]] bool has_groups(const Formula& f);

/// The part of a formula that gives the number of the zone, if it has groups.
[[nodiscard]] std::optional<Formula> zone_in(const Formula& f);

/// A formula as it is in one zone, where it has no jumps at the sides of cells.
struct ZonePiece {
  Formula formula;
  std::function<bool(const Extent&)> may_meet;
};

/// One for each zone; or the formula itself, if it has no groups.
[[nodiscard]] std::vector<ZonePiece> by_zone(const Formula& f);

}  // namespace ritzkit::dirichlet
