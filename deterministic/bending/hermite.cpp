#include <ritzkit/deterministic/bending/line.hpp>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet::bending {
namespace {

/// For the value and the slope at s = 0, and then at s = 1: each has that one 1, and the others 0.
std::vector<Formula> hermite_cubics() {
  const Formula s = cell_coordinate();
  return {pow(1 - s, 2) * (1 + 2 * s), s * pow(1 - s, 2), pow(s, 2) * (3 - 2 * s),
          pow(s, 2) * (s - 1)};
}

/// The place of a restraint among all nodal unknowns.
Index nodal_index(const Restraint& restraint, const std::vector<double>& nodes) {
  const auto distance = [&](double node) { return std::abs(node - restraint.at); };
  return 2 * (std::ranges::min_element(nodes, {}, distance) - nodes.begin()) + restraint.derivative;
}

}  // namespace

Line hermite_line(const Span& span, const std::vector<double>& nodes, int degree) {
  std::vector<bool> fixed(2 * nodes.size());
  for (const Restraint& each : span.restraints) fixed[nodal_index(each, nodes)] = true;
  std::vector<Formula> shapes = hermite_cubics();
  const Index cubics = std::ssize(shapes);
  std::ranges::move(bubbles(degree - 3), std::back_inserter(shapes));

  std::vector<std::vector<Line::Piece>> cells(nodes.size() - 1);
  Index next = 0;
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    for (const int derivative : {0, 1}) {
      if (fixed[2 * node + derivative]) continue;
      // A slope of 1 along x is a slope of the cell's width along s.
      const auto factor = [&](std::size_t c) {
        return derivative == 0 ? 1 : nodes[c + 1] - nodes[c];
      };
      if (node > 0) cells[node - 1].push_back({next, 2 + derivative, factor(node - 1)});
      if (node < cells.size()) cells[node].push_back({next, derivative, factor(node)});
      ++next;
    }
    for (Index shape = cubics; node < cells.size() && shape < std::ssize(shapes); ++shape)
      cells[node].push_back({next++, shape});
  }
  return {nodes, std::move(shapes), std::move(cells), degree};
}

Formula hermite_lift(const Span& span, const std::vector<double>& nodes) {
  const Line all = hermite_line({span.from, span.to}, nodes, 3);
  Formula lift;
  for (const Restraint& each : span.restraints) {
    if (each.value == 0) continue;
    lift = lift + each.value * all.function(nodal_index(each, nodes), Formula::variable("x"));
  }
  return lift;
}

}  // namespace ritzkit::dirichlet::bending
