#include <ritzkit/common/core/text.hpp>
#include <ritzkit/common/formula/lists.hpp>
#include <ritzkit/deterministic/domain/features.hpp>
#include <ritzkit/deterministic/domain/tiles.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <set>
#include <unordered_map>

namespace ritzkit::dirichlet {
namespace {

double tile_side(const Box& box, std::size_t axis, int i, int count) {
  return std::lerp(box.axes[axis][0], box.axes[axis][1], static_cast<double>(i) / count);
}

class TileTree {
 public:
  TileTree(const Box& box, const std::vector<int>& counts) {
    for (std::size_t a = 0; a < counts.size(); ++a) {
      const Formula x = Formula::variable(coordinates(box)[a]);
      std::vector<Formula>& along = before_.emplace_back();
      for (int i = 0; i < counts[a]; ++i) along.push_back(less(x, tile_side(box, a, i, counts[a])));
    }
  }

  /// The choice among all the tiles along the first so many axes.
  [[nodiscard]] Formula operator()(std::span<const Formula> values, std::size_t axes) const {
    return axes == 0 ? values[0] : among(values, axes - 1, 0, before_[axes - 1].size());
  }

 private:
  [[nodiscard]] Formula among(std::span<const Formula> values, std::size_t axis, std::size_t first,
                              std::size_t count) const {
    if (count == 1) return (*this)(values, axis);
    const std::size_t half = count / 2, split = values.size() / count * half;
    return select(before_[axis][first + half], among(values.first(split), axis, first, half),
                  among(values.subspan(split), axis, first + half, count - half));
  }

  std::vector<std::vector<Formula>> before_;  ///< Whether a point lies before tile i of an axis.
};

Formula read_tiles(const Syntax& call, Scope& scope, const Box& box) {
  const std::size_t d = box.axes.size();
  if (call.arguments.size() != 1 + d) {
    throw InputError(call.location,
                     fmt::format("tiles takes a vector and one count for each axis of the domain, "
                                 "as in tiles(v, {}).",
                                 std::array{"4", "4, 4", "4, 4, 4"}[d - 1]));
  }
  std::vector<int> counts;
  for (const Syntax& argument : std::span(call.arguments).subspan(1)) {
    const double count = scope.lower(argument).constant().value_or(NAN);
    if (!(count >= 1 && count <= most_tiles && count == std::floor(count))) {
      throw InputError(argument.location,
                       fmt::format("a count of tiles is a whole number from 1 to {}.", most_tiles));
    }
    counts.push_back(static_cast<int>(count));
  }
  return tiles(elements_of(call.arguments[0], scope), box, counts, call.location);
}

/// x < side
struct TileSide {
  std::size_t axis;
  double at;
};

std::optional<TileSide> as_tile_side(const Formula& node) {
  if (node.op() != Op::less) return std::nullopt;
  const Formula &x = node.arguments()[0], &side = node.arguments()[1];
  if (x.op() != Op::variable || x.name().size() != 1 || !side.constant()) return std::nullopt;
  const std::size_t axis = std::string_view("xyz").find(x.name()[0]);
  return axis < 3 ? std::optional(TileSide{axis, *side.constant()}) : std::nullopt;
}

/// Formulas within one tile. A branch that is not taken there is not walked.
class WithinTile {
 public:
  explicit WithinTile(const Extent& tile) : tile_(tile) {}

  Formula operator()(const Formula& f) {
    if (f.arguments().empty()) return f;
    if (const auto found = known_.find(f.id()); found != known_.end()) return found->second;
    return known_.emplace(f.id(), decided(f)).first->second;
  }

 private:
  Formula decided(const Formula& f) {
    if (const std::optional<TileSide> side = as_tile_side(f)) {
      const auto axis = static_cast<Index>(side->axis);
      if (side->at >= tile_.to[axis]) return 1;
      if (side->at <= tile_.from[axis]) return 0;
    }
    if (f.op() == Op::select) {
      if (const std::optional<double> holds = (*this)(f.arguments()[0]).constant())
        return (*this)(f.arguments()[*holds != 0 ? 1 : 2]);
    }
    std::vector<Formula> arguments;
    for (const Formula& argument : f.arguments()) arguments.push_back((*this)(argument));
    return with_arguments(f, arguments);
  }

  Extent tile_;
  std::unordered_map<const void*, Formula> known_;
};

double product_of(const std::vector<int>& counts) {
  return std::accumulate(counts.begin(), counts.end(), 1.0, std::multiplies());
}

}  // namespace

Formula tiles(const std::vector<Formula>& values, const Domain& domain,
              const std::vector<int>& counts, const Location& location) {
  if (std::ssize(counts) != dimension(domain) || std::ranges::min(counts) < 1)
    throw InputError(location, "tiles need a positive count for each axis of the domain.");
  const double wanted = product_of(counts);
  if (wanted > most_tiles) {
    throw InputError(location,
                     fmt::format("these are {:g} tiles, and the limit is {}.", wanted, most_tiles));
  }
  if (wanted != static_cast<double>(values.size())) {
    throw InputError(location, fmt::format("these are {:g} tiles, but the vector has {}. Give one "
                                           "for each tile.",
                                           wanted, counted(values.size(), "value")));
  }
  return TileTree(bounds(domain), counts)(values, counts.size());
}

Formula tiles(const std::string& vector, const Domain& domain, const std::vector<int>& counts) {
  std::vector<Formula> values;
  const double wanted = std::min<double>(product_of(counts), most_tiles);
  for (int i = 1; i <= wanted; ++i)
    values.push_back(Formula::variable(fmt::format("{}[{}]", vector, i)));
  return tiles(values, domain, counts);
}

Scope with_field_functions(Scope scope, const Domain& domain) {
  scope.declare_function("tiles", [box = bounds(domain)](const Syntax& call, Scope& inner) {
    return read_tiles(call, inner, box);
  });
  scope.declare_function("sum", indexed_sum);
  return scope;
}

std::vector<int> tile_counts(const Formula& f, const Box& box) {
  std::array<std::set<double>, 3> sides;
  for (const Formula& node : nodes({&f, 1})) {
    if (const std::optional<TileSide> side = as_tile_side(node)) sides[side->axis].insert(side->at);
  }
  std::vector<int> counts;
  for (std::size_t a = 0; a < box.axes.size(); ++a) {
    const auto has_all_sides = [&](int count) {
      for (int i = 1; i < count; ++i) {
        if (!sides[a].contains(tile_side(box, a, i, count))) return false;
      }
      return true;
    };
    int count = static_cast<int>(sides[a].size()) + 1;
    while (!has_all_sides(count)) --count;
    counts.push_back(count);
  }
  return counts;
}

std::vector<ZonePiece> by_tile(const ZonePiece& whole, const Box& box) {
  constexpr double least_tiles = 6;  // Fewer are quick to search together.
  const std::vector<int> counts = tile_counts(whole.formula, box);
  const double all = product_of(counts);
  if (all < least_tiles || all > most_tiles) return {whole};
  std::vector<ZonePiece> pieces;
  for (int number = 0; number < all; ++number) {
    Extent tile;
    for (int a = 0, rest = number; a < std::ssize(counts); rest /= counts[a++]) {
      tile.from[a] = tile_side(box, a, rest % counts[a], counts[a]);
      tile.to[a] = tile_side(box, a, rest % counts[a] + 1, counts[a]);
    }
    const auto may_meet = [tile, in_whole = whole.may_meet](const Extent& other) {
      return (other.from <= tile.to).all() && (other.to >= tile.from).all() && in_whole(other);
    };
    pieces.push_back({WithinTile(tile)(whole.formula), may_meet});
  }
  return pieces;
}

}  // namespace ritzkit::dirichlet
