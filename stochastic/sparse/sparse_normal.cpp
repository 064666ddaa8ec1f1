#include <ritzkit/stochastic/sparse/sparse_normal.hpp>

#include <Eigen/SparseCholesky>

namespace ritzkit::bayes {
namespace {

/// Calls `work` with the points; eight of them make one vector register of each column.
template <class Work>
void on_columns(Points& points, const Work& work) {
  if (points.rows() == 8) {
    work(Eigen::Array<double, 8, Eigen::Dynamic>::Map(points.data(), 8, points.cols()));
  } else {
    work(Points::Map(points.data(), points.rows(), points.cols()));
  }
}

/// The diagonal entry comes first in its column.
double pivot(const SparseMatrix& factor, Index k) {
  return factor.valuePtr()[factor.outerIndexPtr()[k]];
}

/// Calls `work(row, value)` for the entries below the diagonal in column k.
template <class Work>
void below_pivot(const SparseMatrix& factor, Index k, const Work& work) {
  const int end = factor.outerIndexPtr()[k + 1];
  for (int at = factor.outerIndexPtr()[k] + 1; at < end; ++at)
    work(factor.innerIndexPtr()[at], factor.valuePtr()[at]);
}

/// Whether a dense factorisation is much quicker, as it is when a forward problem ties all its
/// parameters to each other.
bool is_large_and_full(const SparseMatrix& lower) {
  constexpr double nearly = 0.95;
  const auto n = static_cast<double>(lower.cols());
  return lower.cols() > most_dense &&
         static_cast<double>(lower.nonZeros()) > nearly * n * (n + 1) / 2;
}

/// With every entry of the lower triangle, even one that is zero.
SparseMatrix full_triangle(const Matrix& lower) {
  const Index n = lower.cols();
  SparseMatrix sparse(n, n);
  sparse.reserve(n * (n + 1) / 2);
  for (Index j = 0; j < n; ++j) {
    sparse.startVec(j);
    for (Index i = j; i < n; ++i) sparse.insertBack(i, j) = lower(i, j);
  }
  sparse.finalize();
  return sparse;
}

}  // namespace

std::optional<SparseNormal> SparseNormal::from_precision(Vector mean, const SparseMatrix& precision,
                                                         std::vector<int> order) {
  if (!precision.coeffs().allFinite()) return std::nullopt;
  if (is_large_and_full(precision)) {
    const Matrix whole = Matrix(precision).selfadjointView<Eigen::Lower>();
    const std::optional<Matrix> factor = ritzkit::cholesky(Matrix(whole(order, order)));
    if (!factor || !factor->allFinite()) return std::nullopt;
    return SparseNormal{std::move(mean), full_triangle(*factor), std::move(order)};
  }
  const Eigen::SimplicialLLT<SparseMatrix, Eigen::Lower, Eigen::NaturalOrdering<int>> cholesky(
      reordered(precision, order));
  if (cholesky.info() != Eigen::Success) return std::nullopt;
  SparseMatrix factor = cholesky.matrixL();
  factor.makeCompressed();
  if (!factor.coeffs().allFinite()) return std::nullopt;
  return SparseNormal{std::move(mean), factor, std::move(order)};
}

/// Taken from the last coordinate to the first, the inverse of its root is the transpose of L.
SparseNormal SparseNormal::from_dense(const Normal& normal) {
  const int d = normal.dimension();
  const Matrix factor = solve_lower(normal.root, Matrix::Identity(d, d)).transpose().reverse();
  std::vector<int> order(d);
  for (int k = 0; k < d; ++k) order[k] = d - 1 - k;
  return {normal.mean, factor.sparseView(0, 0), order};
}

double SparseNormal::log_determinant() const {
  double sum = 0;
  for (Index k = 0; k < factor.cols(); ++k) sum -= std::log(pivot(factor, k));
  return sum;
}

Points SparseNormal::deviations(Points z) const {
  on_columns(z, [&](auto x) {
    auto rest = x.col(0).eval();
    for (Index k = factor.cols() - 1; k >= 0; --k) {
      rest = x.col(order[k]);
      below_pivot(factor, k, [&](int i, double value) { rest -= value * x.col(order[i]); });
      x.col(order[k]) = rest * (1 / pivot(factor, k));
    }
  });
  return z;
}

Points SparseNormal::colour(Points z) const {
  Points u = deviations(std::move(z));
  on_columns(u, [&](auto x) {
    for (Index j = 0; j < x.cols(); ++j) x.col(j) += mean(j);
  });
  return u;
}

Points SparseNormal::whiten(Points u) const {
  u.rowwise() -= mean.transpose().array();
  on_columns(u, [&](auto x) {
    for (Index k = 0; k < factor.cols(); ++k) {
      x.col(order[k]) *= pivot(factor, k);
      below_pivot(factor, k,
                  [&](int i, double value) { x.col(order[k]) += value * x.col(order[i]); });
    }
  });
  return u;
}

Points SparseNormal::pull_back(Points gradient) const {
  on_columns(gradient, [&](auto x) {
    auto solved = x.col(0).eval();
    for (Index k = 0; k < factor.cols(); ++k) {
      solved = x.col(order[k]) * (1 / pivot(factor, k));
      x.col(order[k]) = solved;
      below_pivot(factor, k, [&](int i, double value) { x.col(order[i]) -= value * solved; });
    }
  });
  return gradient;
}

Array SparseNormal::log_density(const Points& u) const {
  return standard_log_density(whiten(u)) - log_determinant();
}

Vector SparseNormal::covariance_times(const Vector& v) const {
  return deviations(pull_back(v.transpose().array())).transpose();
}

/// Column k of Σ L = L⁻ᵀ gives Σᵢₖ for i ≥ k from later columns, and needs only entries of Σ that
/// L has too.
SparseMatrix SparseNormal::selected_covariance() const {
  SparseMatrix covariance = factor;
  const int *start = factor.outerIndexPtr(), *row = factor.innerIndexPtr();
  const double* l = factor.valuePtr();
  double* sigma = covariance.valuePtr();
  std::vector<int> place(factor.cols(), -1);  // Of each row in column k.
  for (Index k = factor.cols() - 1; k >= 0; --k) {
    const int first = start[k] + 1, end = start[k + 1];
    for (int a = first; a < end; ++a) {
      place[row[a]] = a;
      sigma[a] = 0;
    }
    for (int a = first; a < end; ++a) {
      for (int at = start[row[a]]; at < start[row[a] + 1]; ++at) {
        const int b = place[row[at]];
        if (b < 0) continue;
        sigma[b] -= sigma[at] * l[a];
        if (b != a) sigma[a] -= sigma[at] * l[b];
      }
    }
    const double inverse = 1 / pivot(factor, k);
    double diagonal = inverse;
    for (int a = first; a < end; ++a) {
      place[row[a]] = -1;
      sigma[a] *= inverse;
      diagonal -= sigma[a] * l[a];
    }
    sigma[start[k]] = diagonal * inverse;
  }
  return covariance;
}

Array SparseNormal::sd() const {
  const SparseMatrix covariance = selected_covariance();
  Array sd(dimension());
  for (Index k = 0; k < sd.size(); ++k) sd(order[k]) = std::sqrt(pivot(covariance, k));
  return sd;
}

void SparseNormal::widen(const Array& factors) {
  for (Index k = 0; k < factor.cols(); ++k) factor.col(k) /= factors(order[k]);
}

}  // namespace ritzkit::bayes
