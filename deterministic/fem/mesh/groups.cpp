#include <ritzkit/common/core/text.hpp>
#include <ritzkit/deterministic/fem/mesh/groups.hpp>
#include <ritzkit/deterministic/fem/mesh/imported.hpp>
#include <ritzkit/deterministic/fem/mesh/zones.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace ritzkit::dirichlet {
namespace {

/// A name comes before a number that is spelled alike.
std::optional<int> find_group(const Mesh& mesh, const std::string& name) {
  auto found = std::ranges::find(mesh.groups, name, &Mesh::Group::name);
  if (found == mesh.groups.end()) {
    found = std::ranges::find(
        mesh.groups, name, [](const Mesh::Group& group) { return std::to_string(group.number); });
  }
  if (found == mesh.groups.end()) return std::nullopt;
  return static_cast<int>(found - mesh.groups.begin());
}

[[noreturn]] void refuse_group(const Mesh& mesh, const Text& name) {
  std::vector<std::string> names;
  for (const Mesh::Group& group : mesh.groups) names.push_back(group.name);
  names.emplace_back("rest");
  std::string cure = suggestion(name.value, names);
  if (std::ranges::count(mesh.parts, name.value) > 0) {
    cure = " That is a group of faces, which takes a condition under boundary.";
  } else if (mesh.groups.empty()) {
    cure = " It has none at all: name them in Gmsh with Physical Surface or Physical Volume.";
  }
  throw InputError(name.location,
                   fmt::format("the mesh has no group of cells \"{}\".{}", name.value, cure));
}

/// The rows of a table, by the mesh's groups.
class GroupTable {
 public:
  GroupTable(const Mesh& mesh, const std::vector<GroupValue>& table, Location location)
      : mesh_(mesh), location_(std::move(location)), values_(mesh.groups.size()) {
    for (const auto& [name, value] : table) {
      const std::optional<int> group = find_group(mesh, name.value);
      if (name.value == "rest") {
        rest_ = value;
      } else if (!group) {
        refuse_group(mesh, name);
      } else if (std::exchange(values_[*group], value)) {
        throw InputError(name.location,
                         fmt::format("the group \"{}\" has a value both by its name and by its "
                                     "number. Remove one.",
                                     mesh.groups[*group].name));
      }
    }
  }

  /// The value in the cells that are in just these groups.
  [[nodiscard]] Formula operator()(const std::vector<int>& groups) const {
    std::vector<int> given;
    std::ranges::copy_if(groups, std::back_inserter(given),
                         [&](int g) { return values_[g].has_value(); });
    if (given.empty()) return value_of_rest(groups);
    const auto size = [&](int g) { return mesh_.groups[g].cells.size(); };
    const int smallest = std::ranges::min(given, {}, size);
    for (const int other : given) {
      if (size(other) > size(smallest) || values_[other]->text() == values_[smallest]->text())
        continue;
      throw InputError(location_,
                       fmt::format("the groups \"{}\" and \"{}\" share cells and differ "
                                   "in their values. Name only one of them.",
                                   mesh_.groups[smallest].name, mesh_.groups[other].name));
    }
    return *values_[smallest];
  }

  /// if(steel, 1, if(copper, 10, …)), with the smaller groups first.
  [[nodiscard]] Syntax syntax() const {
    std::vector<int> given;
    for (int g = 0; g < std::ssize(values_); ++g) {
      if (values_[g]) given.push_back(g);
    }
    std::ranges::stable_sort(given, {}, [&](int g) { return mesh_.groups[g].cells.size(); });
    Syntax all = (rest_ ? *rest_ : *values_[given.back()]).syntax();
    if (!rest_) given.pop_back();
    for (auto g = given.rbegin(); g != given.rend(); ++g) {
      const Syntax where{.kind = Syntax::Kind::name, .text = "in " + mesh_.groups[*g].name};
      all = {.kind = Syntax::Kind::call,
             .text = "if",
             .arguments = {where, values_[*g]->syntax(), std::move(all)}};
    }
    return all;
  }

 private:
  [[nodiscard]] Formula value_of_rest(const std::vector<int>& groups) const {
    if (rest_) return *rest_;
    if (groups.empty()) {
      throw InputError(location_,
                       "some cells of the mesh are in no group. Give their value as rest.");
    }
    throw InputError(location_, fmt::format("the table has no value for the group \"{}\". Give one "
                                            "for each group, or cover all others with rest.",
                                            mesh_.groups[groups[0]].name));
  }

  const Mesh& mesh_;
  Location location_;
  std::vector<std::optional<Formula>> values_;
  std::optional<Formula> rest_;
};

/// The centres of one side of some cells, with the outward normals.
Seam side_centres(const fem::Cells& cells, const std::vector<int>& some, int side) {
  constexpr double step = 1e-4;  // In the reference cell. A central difference is exact up to x².
  const fem::Element corners = cells.shape.of_degree(1);
  const int d = cells.dimension();
  const Points centre = corners.nodes()(corners.nodes_on(side), Eigen::all).colwise().mean();
  const Points offsets = step * Matrix::Identity(d, d).array();
  const Points ahead = offsets.rowwise() + centre.row(0), behind = ahead - 2 * offsets;
  const Points tangents = cells.straight(some, ahead) - cells.straight(some, behind);
  Seam seam{cells.straight(some, centre), Points(some.size(), d)};
  for (Index i = 0; i < seam.points.rows(); ++i) {
    const Matrix outward =
        least_squares(tangents.middleRows(i * d, d).matrix(), -corners.depth(side, ahead).matrix());
    seam.normals.row(i) = outward.transpose() / outward.norm();
  }
  return seam;
}

}  // namespace

Formula by_group(const Mesh& mesh, const std::vector<GroupValue>& table, const Location& location) {
  check_cells(mesh, location);
  const GroupTable value_in(mesh, table, location);
  const fem::Zones zones(mesh);
  std::vector<Formula> values;
  for (const std::vector<int>& groups : zones.groups) values.push_back(value_in(groups));

  Formula all = values[0];
  std::optional<Formula> zone;
  for (int z = 1; z < std::ssize(values); ++z) {
    if (values[z].id() == values[0].id()) continue;
    if (!zone) zone = fem::zone_formula(mesh, zones, location);
    all = select(equal(*zone, z), values[z], all);
  }
  return all.typed_as(value_in.syntax(), location);
}

std::optional<Formula> in_group(const Domain& domain, const std::string& name) {
  const auto* mesh = std::get_if<Mesh>(&domain);
  if (!mesh || !find_group(*mesh, name)) return std::nullopt;
  return by_group(*mesh, {{name, 1}, {"rest", 0}});
}

Seam group_seam(const Formula& f, const Domain& domain) {
  constexpr int most_cells = 20'000;
  constexpr std::size_t most_per_side = 16;
  const int d = dimension(domain);
  Seam found{Points(0, d), Points(0, d)};
  if (!has_groups(f)) return found;
  const fem::Cells cells = fem::loose_cells(std::get<Mesh>(domain), {});
  std::vector<int> some;
  for (int c = 0; c < cells.size(); c += cells.size() / most_cells + 1) some.push_back(c);
  for (int side = 0; side < cells.shape.sides(); ++side) {
    const Seam all = side_centres(cells, some, side);
    const Points step = 10 * hair(domain) * all.normals;
    const Array inside = evaluate(f, domain, all.points - step);
    const Array outside = evaluate(f, domain, all.points + step);
    constexpr double no_jump = 1e-6;  // Far more than a smooth function changes over twenty hairs.
    std::vector<Index> jumps;
    for (Index i = 0; i < inside.size(); ++i) {
      if (std::abs(outside[i] - inside[i]) > no_jump * std::abs(inside[i])) jumps.push_back(i);
    }
    for (std::size_t k = 0; k < jumps.size(); k += jumps.size() / most_per_side + 1) {
      for (const auto part : {&Seam::points, &Seam::normals}) {
        (found.*part).conservativeResize((found.*part).rows() + 1, d);
        (found.*part).bottomRows(1) = (all.*part).row(jumps[k]);
      }
    }
  }
  return found;
}

}  // namespace ritzkit::dirichlet
