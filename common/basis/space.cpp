#include <ritzkit/common/basis/space.hpp>

namespace ritzkit {

Matrix Space::combine(const Points& points, const Matrix& coefficients) const {
  return product(table(points, coefficients.rows()), coefficients);
}

Vector Space::integrate(const Points& points, const Vector& weights) const {
  return inner(table(points, size()).topRows(weights.size()), weights);
}

std::vector<Formula> with_gradients(const std::vector<Formula>& functions,
                                    const std::vector<std::string>& variables) {
  std::vector<Formula> all = functions;
  for (const std::string& x : variables) {
    for (Formula& slope : derivatives(functions, x)) all.push_back(std::move(slope));
  }
  return all;
}

FormulaSpace::FormulaSpace(const std::vector<Formula>& functions,
                           const std::vector<std::string>& variables)
    : size_(std::ssize(functions)), program_(with_gradients(functions, variables), variables) {}

Matrix FormulaSpace::table(const Points& points, Index count) const {
  const Points all = program_(points);
  const Index n = points.rows();
  Matrix table(n * components(), count);
  for (Index c = 0; c < components(); ++c)
    table.middleRows(c * n, n) = all.middleCols(c * size_, count);
  return table;
}

}  // namespace ritzkit
