#include <ritzkit/stochastic/maps/regressors.hpp>

#include <algorithm>
#include <numeric>

namespace ritzkit::bayes {

Regressors::Regressors(const Matrix& features, const Points& deviations, Index most, bool odd_parts)
    : features_(features),
      deviations_(deviations),
      odd_parts_(odd_parts),
      q_(odd_parts ? deviations.rows() / 2 : deviations.rows(), most),
      r_(most, most) {}

void Regressors::choose(Index features, const Parents& parents, int place) {
  std::vector<Index> wanted(features);
  std::iota(wanted.begin(), wanted.end(), 0);
  for (const int p : parents.of(place)) wanted.push_back(features_.cols() + parents.coordinate(p));
  wanted.resize(std::min(std::ssize(wanted), q_.cols()));
  columns_.erase(std::ranges::mismatch(columns_, wanted).in1, columns_.end());
  while (columns_.size() < wanted.size()) append(wanted[columns_.size()]);
}

void Regressors::append(Index column) {
  Vector x;
  if (column < features_.cols()) {
    x = features_.col(column);
  } else {
    x = deviations_.col(column - features_.cols());
  }
  const double size = x.norm();
  if (odd_parts_) x = (x.head(q_.rows()) - x.tail(q_.rows())).eval() / 2;
  const Index n = std::ssize(columns_);
  r_.col(n).head(n) = q_.leftCols(n).transpose() * x;
  x -= q_.leftCols(n) * r_.col(n).head(n);
  constexpr double dependent = 1e-7;  // One pass of Gram–Schmidt leaves less than this in doubt.
  const bool is_new = x.norm() > dependent * size;
  r_(n, n) = is_new ? x.norm() : size;
  q_.col(n) = (is_new ? 1 / x.norm() : 0) * x;
  columns_.push_back(column);
}

Vector Regressors::residual(const Vector& v) const {
  const auto q = q_.leftCols(std::ssize(columns_));
  return v - q * (q.transpose() * v);
}

Vector Regressors::solve_gram(Vector v) const {
  const Index n = v.size();
  for (Index i = 0; i < n; ++i) v(i) = (v(i) - r_.col(i).head(i).dot(v.head(i))) / r_(i, i);
  for (Index i = n - 1; i >= 0; --i) {
    v(i) /= r_(i, i);
    v.head(i) -= v(i) * r_.col(i).head(i);
  }
  return v;
}

}  // namespace ritzkit::bayes
