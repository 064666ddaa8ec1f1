#include <ritzkit/common/core/text.hpp>
#include <ritzkit/deterministic/study/domain_line.hpp>

#include <fmt/core.h>

namespace ritzkit::dirichlet {
namespace {

Math in_words(const Box& box) {
  std::vector<std::string> axes;
  for (const auto& ends : box.axes) axes.push_back(tuple(ends));
  return notation(listed(axes, " × "));
}

Math in_words(const Polygon& polygon) {
  std::vector<std::string> vertices;
  for (const Vertex& vertex : polygon.vertices) vertices.push_back(tuple(vertex));
  return words((vertices.size() <= 8 ? "the polygon " + listed(vertices)
                                     : fmt::format("a polygon of {} vertices", vertices.size())) +
               (polygon.holes.empty() ? "" : ", less " + counted(polygon.holes.size(), "hole")));
}

Math in_words(const Ellipse& shape) {
  const std::size_t d = shape.semi_axes.size();
  return words(fmt::format("the {} with semi-axes {} about {}", d == 2 ? "ellipse" : "ellipsoid",
                           tuple(shape.semi_axes), tuple({shape.center.data(), d})));
}

Math in_words(const Annulus& ring) {
  return words(fmt::format("the annulus between radii {:g} and {:g} about {}", ring.inner,
                           ring.outer, tuple(ring.center)));
}

Math in_words(const Perforated& shape) {
  const Math outline = std::visit([](const auto& each) { return in_words(each); }, shape.outline);
  const auto* circle = std::get_if<Circle>(&shape.holes[0]);
  if (shape.holes.size() > 1 || !circle)
    return outline + words(", less " + counted(shape.holes.size(), "hole"));
  return outline + words(fmt::format(", less the disk of radius {:g} about {}", circle->radius,
                                     tuple(circle->center)));
}

Math in_words(const Mesh& mesh) {
  return words(fmt::format("a mesh of {} cells", mesh.cells.size()));
}

}  // namespace

Math domain_line(const Domain& domain) {
  return notation("Ω = ") + std::visit([](const auto& shape) { return in_words(shape); }, domain);
}

}  // namespace ritzkit::dirichlet
