#include <ritzkit/deterministic/ritz/dirichlet_integral.hpp>
#include <ritzkit/deterministic/ritz/products.hpp>

#include <algorithm>

// The matrix K of a `DirichletIntegral`, by one of three routes.

namespace ritzkit::dirichlet {
namespace {

bool has_quadratic_part(const DirichletIntegral::Term& term) {
  return term.k.size() + term.c.size() > 0;
}

/// With ∇(ωP) = ω∇P + P∇ω, the weights of PᵢPⱼ, of ∇Pᵢ·∇Pⱼ, and of Pᵢ ∂Pⱼ along each axis.
Points polynomial_weights(const DirichletIntegral::Term& term, const Points& omega) {
  const Index d = omega.cols() - 1;
  Points weights = Points::Zero(omega.rows(), 2 + d);
  if (term.c.size() > 0) weights.col(0) = term.c * omega.col(0).square();
  if (term.k.size() == 0) return weights;
  weights.col(0) += term.k * omega.rightCols(d).square().rowwise().sum();
  weights.rightCols(1 + d) = omega.colwise() * (term.k * omega.col(0));
  return weights;
}

}  // namespace

Matrix DirichletIntegral::stiffness() const {
  const int d = dimension(problem_.domain);
  const bool scattered = std::ranges::any_of(
      terms_, [](const Term& term) { return term.tables.empty() && has_quadratic_part(term); });
  Matrix sum;
  if (!scattered) {
    sum = Matrix::Zero(space_.size(), space_.size());
  } else if (regrids()) {
    sum = regridded_stiffness();
  } else {
    sum = tabulated_stiffness();
  }
  for (const Term& term : terms_) {
    if (term.tables.empty()) continue;
    std::vector<Form> forms;
    if (term.c.size() > 0) forms.push_back({0, 0, term.c});
    for (int a = 1; a <= d && term.k.size() > 0; ++a) forms.push_back({a, a, term.k});
    add_forms(sum, space_.basis(), term.tables, forms);
  }
  return sum;
}

/// A table of every function at every point costs points · unknowns², but loses the fewest digits.
bool DirichletIntegral::regrids() const {
  const Basis& basis = space_.basis();
  const auto products =
      std::ranges::count_if(basis.functions, [](const auto& f) { return f.along.has_value(); });
  // A rule in space has many more points, and so many products there have a lower degree.
  const int most_tabulated = dimension(problem_.domain) == 3 ? 300 : 500;
  return basis.axes.degree > 0 && products > most_tabulated;
}

Matrix DirichletIntegral::tabulated_stiffness() const {
  const Index n = space_.size(), d = dimension(problem_.domain);
  return sum_over_terms<Matrix>(n > 1000 ? 1 : 8, [&](const Term& term) -> Matrix {
    if (!term.tables.empty() || !has_quadratic_part(term)) return Matrix::Zero(n, n);
    Matrix table = space_.table(term.piece.rule.points, n);
    const Index q = term.piece.rule.size();
    const bool has_k = term.k.size() > 0, has_c = term.c.size() > 0;
    const bool positive = has_c && (term.c >= 0).all();
    Vector roots = Vector::Ones(table.rows());
    if (positive) roots.head(q) = term.c.sqrt();
    if (has_k) roots.tail(d * q) = term.k.sqrt().replicate(d, 1);
    table = roots.asDiagonal() * table;
    const Index first = positive ? 0 : q, end = has_k ? (1 + d) * q : q;
    Matrix sum = gram(table.middleRows(first, end - first));
    if (has_c && !positive)
      sum += inner(table.topRows(q), term.c.matrix().asDiagonal() * table.topRows(q));
    return sum;
  });
}

/// The weights move to a grid, where the polynomials separate. Corner terms are tabulated.
Matrix DirichletIntegral::regridded_stiffness() const {
  const Domain& domain = problem_.domain;
  const Basis& basis = space_.basis();
  const int d = dimension(domain);
  const Index n = space_.size();
  const ChebyshevGrid grid(bounds(domain), 2 * basis.axes.degree);
  const Program omega(with_gradient(basis.axes.weighted ? basis.factors[0] : 1, domain),
                      coordinates(domain));
  const Matrix weights = sum_over_terms<Matrix>(8, [&](const Term& term) {
    const Points& points = term.piece.rule.points;
    if (!term.tables.empty()) return grid.transfer(Points(0, d), Points(0, 2 + d));
    return grid.transfer(points, polynomial_weights(term, omega(points)));
  });
  std::vector<std::array<Matrix, 2>> tables;
  std::vector<Form> forms{{0, 0, weights.row(0) / 2}};  // They make S, and K = S + Sᵀ.
  for (int a = 1; a <= d; ++a) {
    tables.push_back(space_.axis_tables(a - 1, grid.nodes(a - 1)));
    forms.insert(forms.end(), {{a, a, weights.row(1) / 2}, {0, a, weights.row(1 + a)}});
  }
  Matrix sum = Matrix::Zero(n, n);
  add_forms(sum, basis, tables, forms);
  sum += sum.transpose().eval();

  std::vector<Index> others;
  for (Index i = 0; i < n; ++i) {
    if (!basis.functions[i].along) others.push_back(i);
  }
  if (others.empty()) return sum;
  const Matrix columns = sum_over_terms<Matrix>(8, [&](const Term& term) {
    const Matrix table = space_.table(term.piece.rule.points, n);
    const Index q = term.piece.rule.size();
    Vector weight = Vector::Zero(table.rows());
    if (term.c.size() > 0) weight.head(q) = term.c;
    if (term.k.size() > 0) weight.tail(d * q) = term.k.replicate(d, 1);
    return inner(table, weight.asDiagonal() * table(Eigen::all, others));
  });
  for (Index j = 0; j < columns.cols(); ++j) {
    sum.col(others[j]) = columns.col(j);
    sum.row(others[j]) = columns.col(j).transpose();
  }
  return sum;
}

}  // namespace ritzkit::dirichlet
