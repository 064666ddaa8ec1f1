#include <ritzkit/common/core/text.hpp>
#include <ritzkit/deterministic/study/domain_line.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::dirichlet {
namespace {

constexpr std::size_t most_listed_vertices = 8;

/// To six digits.
Math typeset_coordinate(double x) { return typeset(parse(fmt::format("{:g}", x))); }

/// "a × b × c"
template <class Range, class Typeset>
Math separated(const Range& items, std::string_view between, const Typeset& typeset_item) {
  Math all;
  for (const auto& item : items)
    all = all + (all.text.empty() ? Math{} : notation(between)) + typeset_item(item);
  return all;
}

Math in_words(const Box& box) { return separated(box.axes, " × ", typeset_point); }

Math in_words(const Polygon& polygon) {
  const Math outline =
      polygon.vertices.size() <= most_listed_vertices
          ? words("the polygon ") + separated(polygon.vertices, ", ", typeset_point)
          : words(fmt::format("a polygon of {} vertices", polygon.vertices.size()));
  if (polygon.holes.empty()) return outline;
  return outline + words(", less " + counted(polygon.holes.size(), "hole"));
}

Math in_words(const Ellipse& shape) {
  const std::size_t d = shape.semi_axes.size();
  const Math centre = words(" about ") + typeset_point({shape.center.data(), d});
  if (std::ranges::min(shape.semi_axes) == std::ranges::max(shape.semi_axes)) {
    return words(d == 2 ? "the disk of radius " : "the ball of radius ") +
           typeset_coordinate(shape.semi_axes[0]) + centre;
  }
  return words(d == 2 ? "the ellipse" : "the ellipsoid") + words(" with semi-axes ") +
         typeset_point(shape.semi_axes) + centre;
}

Math in_words(const Annulus& ring) {
  return words("the annulus with radii ") + typeset_point(std::array{ring.inner, ring.outer}) +
         words(" about ") + typeset_point(ring.center);
}

Math in_words(const Perforated& shape) {
  const Math outline = std::visit([](const auto& each) { return in_words(each); }, shape.outline);
  const auto* circle = std::get_if<Circle>(&shape.holes[0]);
  if (shape.holes.size() > 1 || !circle)
    return outline + words(", less " + counted(shape.holes.size(), "hole"));
  return outline + words(", less the disk of radius ") + typeset_coordinate(circle->radius) +
         words(" about ") + typeset_point(circle->center);
}

Math in_words(const Mesh& mesh) { return words("a mesh of " + counted(mesh.cells.size(), "cell")); }

/// The domain's table if it is a shape that was typed with names, and otherwise null.
const Entry* named_shape(const AsTyped& typed) {
  const Entry* table = typed.entries.find("domain");
  return table && !table->find("mesh") && has_names(*table) ? table : nullptr;
}

/// An interval may be typed without the outer list.
std::span<const Entry> typed_axes(const Entry& box) {
  return box.items()[0].is(Entry::Kind::list) ? box.items() : std::span(&box, 1);
}

Math in_words(const Entry& table) {
  Math shape;
  const auto add = [&](const char* key, const char* lead) {
    if (const Entry* entry = table.find(key)) shape = shape + words(lead) + typeset_entry(*entry);
  };
  if (const Entry* box = table.find("box"))
    shape = separated(typed_axes(*box), " × ", typeset_entry);
  add("polygon", "the polygon ");
  add("ellipse", "the ellipse with semi-axes ");
  add("annulus", "the annulus with radii ");
  add("center", " about ");
  add("holes", ", less the holes ");
  return shape;
}

}  // namespace

Math domain_line(const Domain& domain, const AsTyped& typed) {
  if (const Entry* table = named_shape(typed)) return notation("Ω = ") + in_words(*table);
  return notation("Ω = ") + std::visit([](const auto& shape) { return in_words(shape); }, domain);
}

Math end_of(const Domain& interval, const AsTyped& typed, std::size_t part) {
  if (const Entry* table = named_shape(typed))
    return typeset_entry(typed_axes(table->at("box"))[0].items()[part]);
  return typeset_coordinate(bounds(interval).axes[0][part]);
}

Math typeset_point(std::span<const double> numbers) {
  return notation("(") + separated(numbers, ", ", typeset_coordinate) + notation(")");
}

}  // namespace ritzkit::dirichlet
