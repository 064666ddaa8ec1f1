#include <ritzkit/common/basis/polynomials.hpp>
#include <ritzkit/deterministic/fem/module/integrals/basis.hpp>

namespace ritzkit::dirichlet::fem {

ShapeTable::ShapeTable(const Element& element, const CellRule& rule)
    : nodes_(element.size()), factors_(1 + element.dimension), collocated_(!element.simplex) {
  const Element factor_element = element.simplex ? element : Element{1, false, element.degree};
  for (int axis = 0; const Rule& factor : rule.factors) {
    const std::vector<Points> tables = factor_element.tabulate(factor.points);
    for (int part = 0; part <= element.dimension; ++part) {
      const int along_axis = part == axis + 1 ? 1 : 0;  // A derivative along it, or the values.
      factors_[part].emplace_back(tables[element.simplex ? part : along_axis]);
    }
    const int count = static_cast<int>(factor.size());
    points_ *= count;
    longest_ *= std::max(count, factor_element.size());
    if (count != element.degree + 1 && count != element.degree + 2) collocated_ = false;
    ++axis;
  }
  for (int part = 0; part <= element.dimension; ++part) {
    std::vector<Matrix> factors = factors_[part];
    for (int axis = 0; collocated_ && part > 0 && axis < element.dimension; ++axis) {
      const Array x = rule.factors[axis].points.col(0);
      factors[axis] = Matrix::Identity(x.size(), x.size());
      if (part == axis + 1) factors[axis] = lagrange(x, x).derivatives;
    }
    if (part == 1 && collocated_ && points_ == nodes_) {
      const Matrix &values = factors_[0][0], &slopes = factors_[1][0];
      const Matrix weights = rule.factors[0].weights.matrix().asDiagonal();
      line_ = {values, factors[0], inner(values, product(weights, values)),
               inner(slopes, product(weights, slopes))};
    }
    tables_.emplace_back(factors);
    transposes_.emplace_back(transposed(factors));
  }
}

void ShapeTable::evaluate(const Lanes* nodal, Lanes* jet, Lanes* scratch, Parts parts) const {
  if (parts.values || collocated_) tables_[0].apply(nodal, jet, scratch);
  if (!parts.derivatives) return;
  for (std::size_t part = 1; part < tables_.size(); ++part) {
    tables_[part].apply(collocated_ ? jet : nodal, jet + part * points_, scratch);
  }
}

void ShapeTable::integrate(Lanes* jet, Lanes* nodal, Lanes* scratch, Parts parts) const {
  if (parts.values && !collocated_) transposes_[0].apply(jet, nodal, scratch);
  for (std::size_t part = 1; parts.derivatives && part < tables_.size(); ++part) {
    transposes_[part].apply(jet + part * points_, collocated_ ? jet : nodal, scratch,
                            parts.values || part > 1);
  }
  if (collocated_) transposes_[0].apply(jet, nodal, scratch);
}

std::vector<Kronecker> ShapeTable::squares() const {
  std::vector<Kronecker> tables;
  for (std::vector<Matrix> factors : factors_) {
    for (Matrix& factor : factors) factor = factor.cwiseAbs2();
    tables.emplace_back(transposed(std::move(factors)));
  }
  return tables;
}

}  // namespace ritzkit::dirichlet::fem
