#include <ritzkit/common/formula/rewrite.hpp>
#include <ritzkit/deterministic/fem/module/integrals/inputs.hpp>

#include <algorithm>

namespace ritzkit::dirichlet::fem {

std::vector<std::string> point_names(int dimension) {
  std::vector<std::string> names;
  for (const std::string prefix : {"", "n"}) {
    for (int i = 0; i < dimension; ++i) names.push_back(prefix + "xyz"[i]);
  }
  return names;
}

std::vector<std::string> centre_names(int dimension) {
  std::vector<std::string> names = point_names(dimension);
  names.resize(dimension);
  for (std::string& name : names) name.insert(0, "centre ");
  return names;
}

Formula on_side_of_centre(const Formula& f, int dimension) {
  std::map<std::string, Formula> centre;
  for (int i = 0; i < dimension; ++i) {
    centre[point_names(dimension)[i]] = Formula::variable(centre_names(dimension)[i]);
  }
  const auto is_coordinate = [&](const std::string& name) { return centre.contains(name); };
  const Formula piece = rewrite(f, [&](const Formula& old, const Formula& now) {
    const bool compares = old.op() == Op::less || old.op() == Op::less_equal;
    const bool of_place = compares && std::ranges::all_of(variables(old), is_coordinate);
    return of_place ? substitute(old, centre) : now;
  });
  return piece.id() == f.id() ? f : select(equal(piece, piece), piece, f);
}

}  // namespace ritzkit::dirichlet::fem
