#include <ritzkit/common/basis/polynomials.hpp>
#include <ritzkit/common/basis/space.hpp>
#include <ritzkit/common/variational/functional.hpp>
#include <ritzkit/deterministic/bending/orthogonal.hpp>

#include <algorithm>

namespace ritzkit::dirichlet::bending {
namespace {

/// How many polynomials there are below a total degree.
Index count_below(Index degree) { return degree * (degree + 1) / 2; }

}  // namespace

OrthogonalPolynomials::OrthogonalPolynomials(const Formula& weight, int degree, const Rule& rule)
    : weight_(with_gradients({weight}, position_variables(2), highest_order),
              position_variables(2)),
      size_(count_below(degree + 1)) {
  const Array shares = rule.weights / rule.weights.sum();
  center_ = (rule.points.colwise() * shares).colwise().sum();
  const Points centered = rule.points.rowwise() - center_.transpose().array();
  const Spectrum covariance = spectrum(gram((centered.colwise() * shares.sqrt()).matrix()));
  whitening_ =
      covariance.values.cwiseSqrt().cwiseInverse().asDiagonal() * covariance.vectors.transpose();

  Matrix values(rule.size(), size_);  // Times the roots of the weights.
  values.col(0) = shares.sqrt() * weight_(rule.points).col(0);
  norm_ = values.col(0).norm();
  values.col(0) /= norm_;
  for (Index n = 0; n < degree; ++n) {
    const auto earlier = values.middleCols(count_below(n) - n, 2 * n + 1);
    Matrix products = times_coordinates(values.middleCols(count_below(n), n + 1), rule.points, 0);
    const Matrix overlaps = inner(earlier, products);
    products -= product(earlier, overlaps);
    const Spectrum left = spectrum(gram(products));
    const Matrix mixing = left.vectors.rightCols(n + 2) *
                          left.values.tail(n + 2).cwiseSqrt().cwiseInverse().asDiagonal();
    values.middleCols(count_below(n + 1), n + 2) = product(products, mixing);
    steps_.push_back({mixing, product(overlaps, mixing)});
  }
}

Matrix OrthogonalPolynomials::times_coordinates(const MatrixView& last, const Points& points,
                                                int order) const {
  const Index n = points.rows(), count = last.cols();
  const std::vector<std::vector<int>> orders = total_degree(2, order);
  const Matrix unit =
      product(points.matrix().rowwise() - center_.transpose(), whitening_.transpose());
  Matrix all(last.rows(), 2 * count);
  for (const int k : {0, 1}) {
    for (Index c = 0; c < std::ssize(orders); ++c) {
      auto block = all.block(c * n, k * count, n, count);
      block = unit.col(k).asDiagonal() * last.middleRows(c * n, n);
      for (const int axis : {0, 1}) {
        std::vector<int> lower = orders[c];
        if (--lower[axis] < 0) continue;
        const Index below = std::ranges::find(orders, lower) - orders.begin();
        block += orders[c][axis] * whitening_(k, axis) * last.middleRows(below * n, n);
      }
    }
  }
  return all;
}

Matrix OrthogonalPolynomials::table(const Points& points, int order) const {
  Matrix all(points.rows() * jet_size(2, order), size_);
  const Points first = weight_(points);
  all.col(0) = Vector::Map(first.data(), all.rows()) / norm_;
  for (Index n = 0; const Step& step : steps_) {
    const Matrix products = times_coordinates(all.middleCols(count_below(n), n + 1), points, order);
    all.middleCols(count_below(n + 1), n + 2) =
        product(products, step.of_products) -
        product(all.middleCols(count_below(n) - n, 2 * n + 1), step.of_earlier);
    ++n;
  }
  return all;
}

}  // namespace ritzkit::dirichlet::bending
