#include <ritzkit/common/basis/polynomials.hpp>
#include <ritzkit/stochastic/families/global_spaces.hpp>

namespace ritzkit::bayes {
namespace {

/// Products of one factor for each axis, with the constant left out.
void fill_products(const std::vector<Points>& factors, int degree, Eigen::Ref<Matrix> table) {
  const auto terms = total_degree(static_cast<int>(factors.size()), degree);
  for (Index k = 0; k < table.cols(); ++k) {
    table.col(k) = factors[0].col(terms[k + 1][0]);
    for (std::size_t j = 1; j < factors.size(); ++j)
      table.col(k).array() *= factors[j].col(terms[k + 1][j]);
  }
}

/// The variable of the polynomials along an axis that reaches to ±`far`. A power-law tail makes
/// ln p linear in asinh z, over a range so long that it is compressed once more.
Array squashed(const Array& z, double far) {
  const double rate = std::asinh(far / 2) / 6;
  return z.unaryExpr([rate](double x) { return std::asinh(rate * std::asinh(x / 2)); });
}

}  // namespace

Array tamed(const Array& z) {
  constexpr double reach = 8;
  return z.unaryExpr([](double x) {
    return std::abs(x) < reach
               ? x
               : std::copysign(reach + 2 * std::asinh((std::abs(x) - reach) / 2), x);
  });
}

PolynomialSpace::PolynomialSpace(const Lattice& lattice, int degree)
    : frame_(lattice.chart.frame), ends_(2, frame_.dimension()), degree_(degree) {
  const Points z = frame_.whiten(lattice.points);
  ends_ << z.colwise().minCoeff(), z.colwise().maxCoeff();
}

Index PolynomialSpace::count(int dimension, int degree) {
  Index monomials = 1;  // C(dimension + degree, dimension)
  for (int k = 1; k <= dimension; ++k) monomials = monomials * (degree + k) / k;
  return monomials - 1 + (degree > 2 ? count(dimension, 2) : 0);
}

Matrix PolynomialSpace::table(const Points& u, Index count) const {
  const Points z = frame_.whiten(u);
  std::vector<Points> gaussian, polynomial;
  for (Index j = 0; j < u.cols(); ++j) {
    const double far = ends_.col(j).abs().maxCoeff();
    const Array range = squashed(ends_.col(j), far);
    const Array x = (2 * squashed(z.col(j), far) - range.sum()) / (range(1) - range(0));
    gaussian.push_back(hermite(tamed(z.col(j)), 2).values);
    polynomial.push_back(legendre(x, degree_).values);
  }
  const Index quadratics = std::min(count, PolynomialSpace::count(frame_.dimension(), 2));
  Matrix table(u.rows(), count);
  fill_products(gaussian, 2, table.leftCols(quadratics));
  fill_products(polynomial, degree_, table.rightCols(count - quadratics));
  return table;
}

UserSpace::UserSpace(std::shared_ptr<const Model> model, Vector actions,
                     const std::vector<Formula>& functions)
    : model_(std::move(model)),
      actions_(std::move(actions)),
      functions_(*model_, functions),
      size_(std::ssize(functions)) {}

Matrix UserSpace::table(const Points& u, Index count) const {
  return functions_(model_->own(u, actions_)).leftCols(count);
}

}  // namespace ritzkit::bayes
