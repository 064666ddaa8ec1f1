#include <ritzkit/common/formula/rewrite.hpp>
#include <ritzkit/deterministic/domain/groups.hpp>

namespace ritzkit::dirichlet {
namespace {

const ZoneOfPoint* as_zone(const Formula& node) {
  return node.function() ? node.function()->target<ZoneOfPoint>() : nullptr;
}

}  // namespace

std::optional<Formula> zone_in(const Formula& f) {
  for (const Formula& node : nodes({&f, 1})) {
    if (as_zone(node)) return node;
  }
  return std::nullopt;
}

bool has_groups(const Formula& f) { return zone_in(f).has_value(); }

std::vector<ZonePiece> by_zone(const Formula& f) {
  const std::optional<Formula> found = zone_in(f);
  if (!found) return {{f, [](const Extent&) { return true; }}};
  const ZoneOfPoint* all = as_zone(*found);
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
