#include <ritzkit/common/formula/rewrite.hpp>
#include <ritzkit/deterministic/domain/groups.hpp>

namespace ritzkit::dirichlet {
namespace {

const ZoneOfPoint* as_zone(const Formula& node) {
  return node.function() ? node.function()->target<ZoneOfPoint>() : nullptr;
}

std::optional<ZoneOfPoint> zones_in(const Formula& f) {
  for (const Formula& node : nodes({&f, 1})) {
    if (const ZoneOfPoint* zone = as_zone(node)) return *zone;
  }
  return std::nullopt;
}

}  // namespace

bool has_groups(const Formula& f) { return zones_in(f).has_value(); }

std::vector<ZonePiece> by_zone(const Formula& f) {
  const std::optional<ZoneOfPoint> all = zones_in(f);
  if (!all) return {{f, [](const Extent&) { return true; }}};
  std::vector<ZonePiece> pieces;
  for (int zone = 0; zone < all->zones; ++zone) {
    const auto decide = [&](const Formula& old, const Formula& now) {
      return as_zone(old) ? Formula(zone) : now;
    };
    pieces.push_back({rewrite(f, decide), std::bind_front(all->may_meet, zone)});
  }
  return pieces;
}

}  // namespace ritzkit::dirichlet
