#include <ritzkit/common/basis/polynomials.hpp>
#include <ritzkit/common/basis/space.hpp>

#include <algorithm>
#include <iterator>
#include <map>

namespace ritzkit {

Matrix Space::combine(const Points& points, const Matrix& coefficients) const {
  return product(table(points, coefficients.rows()), coefficients);
}

Vector Space::integrate(const Points& points, const Vector& weights) const {
  return inner(table(points, size()).topRows(weights.size()), weights);
}

Index jet_size(int dimension, int order) { return std::ssize(total_degree(dimension, order)); }

std::vector<Formula> with_gradients(const std::vector<Formula>& functions,
                                    const std::vector<std::string>& variables, int order) {
  std::map<std::vector<int>, std::vector<Formula>> by_orders;
  std::vector<Formula> all;
  for (const std::vector<int>& orders : total_degree(static_cast<int>(variables.size()), order)) {
    std::vector<int> lower = orders;
    const auto axis = std::ranges::find_if(lower, [](int times) { return times > 0; });
    if (axis == lower.end()) {
      by_orders[orders] = functions;
    } else {
      --*axis;
      by_orders[orders] = derivatives(by_orders.at(lower), variables[axis - lower.begin()]);
    }
    std::ranges::copy(by_orders[orders], std::back_inserter(all));
  }
  return all;
}

FormulaSpace::FormulaSpace(const std::vector<Formula>& functions,
                           const std::vector<std::string>& variables, int order)
    : size_(std::ssize(functions)),
      components_(jet_size(static_cast<int>(variables.size()), order)),
      program_(with_gradients(functions, variables, order), variables) {}

Matrix FormulaSpace::table(const Points& points, Index count) const {
  const Points all = program_(points);
  const Index n = points.rows();
  Matrix table(n * components(), count);
  for (Index c = 0; c < components(); ++c)
    table.middleRows(c * n, n) = all.middleCols(c * size_, count);
  return table;
}

}  // namespace ritzkit
