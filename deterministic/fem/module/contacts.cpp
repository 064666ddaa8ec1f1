#include <ritzkit/deterministic/domain/domain.hpp>
#include <ritzkit/deterministic/fem/mesh/connect.hpp>
#include <ritzkit/deterministic/fem/module/contacts.hpp>
#include <ritzkit/deterministic/fem/module/results/locator.hpp>

#include <fmt/format.h>

namespace ritzkit::dirichlet::fem {
namespace {

/// A gap below this share of a cell is taken for rounded coordinates, and not for a slot.
constexpr double least_gap = 1e-5;

/// Points just outside a side of the reference cell: at its centre, and near each corner. Where two
/// meshes of one curve do not match, they overlap near the corners and may gape between them.
Points just_outside(const Element& shape, int side) {
  constexpr double off_corner = 0.03;
  const Element linear = shape.of_degree(1);
  const Points all = linear.nodes(), corners = all(linear.nodes_on(side), Eigen::all);
  const Points middle = corners.colwise().mean(), centre = all.colwise().mean();
  Points points(corners.rows() + 1, shape.dimension);
  points << middle, ((1 - off_corner) * corners).rowwise() + off_corner * middle.row(0);
  return points + least_gap * (points.rowwise() - centre.row(0));
}

/// A face on the boundary with another cell right behind it.
struct Contact {
  Face face;
  int other = 0;
  Points point;
};

std::vector<Contact> find_contacts(const Cells& cells) {
  constexpr double round_off = 1e-9;  // Of a position in the reference cell.
  const Locator locator(cells);
  std::vector<Contact> contacts;
  for (int side = 0; side < cells.shape.sides(); ++side) {
    std::vector<int> asking;
    for (const Face& face : cells.boundary) {
      if (face.side == side) asking.push_back(face.cell);
    }
    if (asking.empty()) continue;
    const Points outside = just_outside(cells.shape, side),
                 points = cells.straight(asking, outside);
    const Locator::Found found = locator(points);
    if (found.cells.empty()) continue;
    Array depth = Array::Ones(found.reference.rows());
    for (int other = 0; other < cells.shape.sides(); ++other) {
      depth = depth.min(cells.shape.depth(other, found.reference));
    }
    for (Index i = 0; i < depth.size(); ++i) {
      const int cell = asking[found.points[i] / outside.rows()], other = found.cells[i];
      if (other == cell || depth(i) < -round_off) continue;
      contacts.push_back({{cell, side}, other, points.row(found.points[i])});
    }
  }
  return contacts;
}

}  // namespace

void require_shared_nodes(const Cells& cells, const std::function<bool(const Face&)>& may_be_slit,
                          const Location& location) {
  const std::vector<Contact> contacts = find_contacts(cells);
  if (contacts.empty()) return;
  const std::vector<int> piece = components(cells, Joint::face);
  std::vector<bool> beside_slit(cells.size());
  for (const Face& face : cells.boundary) {
    if (may_be_slit(face)) beside_slit[face.cell] = true;
  }
  for (const auto& [face, other, point] : contacts) {
    const bool one_piece = piece[face.cell] == piece[other];
    if (one_piece && (may_be_slit(face) || beside_slit[other])) continue;
    throw InputError(
        location,
        fmt::format(
            "cells of the mesh touch or overlap near {} without sharing their nodes, so "
            "nothing would flow between them. Merge the surfaces or volumes before "
            "meshing (Coherence or BooleanFragments in Gmsh).{}",
            point_text(point),
            one_piece ? " If it is meant as a slit, put its faces in a physical group." : ""));
  }
}

}  // namespace ritzkit::dirichlet::fem
