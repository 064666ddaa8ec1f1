#include <ritzkit/common/basis/polynomials.hpp>
#include <ritzkit/deterministic/bending/product_trial.hpp>

namespace ritzkit::dirichlet::bending {
namespace {

/// Row by row, all products of an entry of `a` with one of `b`. That of `a` runs fastest.
Matrix row_products(const Matrix& a, const Matrix& b) {
  Matrix all(a.rows(), a.cols() * b.cols());
  for (Index j = 0; j < b.cols(); ++j)
    all.middleCols(j * a.cols(), a.cols()) = b.col(j).asDiagonal() * a;
  return all;
}

/// At any points: X and Y have a row for each.
class ScatteredProduct : public SampledTrial {
 public:
  ScatteredProduct(Line::Table x, Line::Table y, Index stride, Points lift, int dimension)
      : lift_(std::move(lift)), x_(std::move(x)), y_(std::move(y)) {
    orders_ = total_degree(dimension, static_cast<int>(x_.derivatives.size()) - 1);
    for (std::vector<int>& each : orders_) each.resize(2);
    for (Index j = 0; j < y_.count(); ++j) {
      for (Index i = 0; i < x_.count(); ++i)
        support_.push_back(x_.first + i + stride * (y_.first + j));
    }
  }

  [[nodiscard]] const std::vector<Index>* support() const override { return &support_; }

  [[nodiscard]] Points jet(const Vector& coefficients) const override {
    const Matrix a = local(coefficients);
    Points sum = lift_;
    for (Index c = 0; c < components(); ++c)
      sum.col(c) += (product(x(c), a).array() * y(c).array()).rowwise().sum();
    return sum;
  }

  [[nodiscard]] MatrixView jacobian(const Vector& /*coefficients*/) override {
    const Index n = lift_.rows();
    jacobian_.resize(n * components(), std::ssize(support_));
    for (Index c = 0; c < components(); ++c) jacobian_.middleRows(c * n, n) = table(c);
    return jacobian_;
  }

  void add_curvature(const Vector& /*coefficients*/, const Points& /*weights*/,
                     Matrix& /*sum*/) const override {}

  [[nodiscard]] Vector linear_form(const Vector& /*coefficients*/, const Points& weights) override {
    Matrix sum = Matrix::Zero(x_.count(), y_.count());
    for (Index c = 0; c < components(); ++c) {
      if (!weights.col(c).isZero(0)) sum += inner(x(c), weighted_y(c, weights.col(c)));
    }
    return Vector::Map(sum.data(), sum.size());
  }

  [[nodiscard]] Matrix bilinear_form(const Vector& coefficients, const Points& weights) override {
    Matrix sum = SampledTrial::bilinear_form(coefficients, weights);
    jacobian_ = Matrix();  // Those of all blocks together could fill the memory.
    return sum;
  }

 protected:
  [[nodiscard]] Index components() const { return lift_.cols(); }

  /// The factors of component c of the jet.
  [[nodiscard]] const Matrix& x(Index c) const { return x_.derivatives[orders_[c][0]]; }
  [[nodiscard]] const Matrix& y(Index c) const { return y_.derivatives[orders_[c][1]]; }

  /// The Aᵢⱼ of the support.
  [[nodiscard]] Matrix local(const Vector& coefficients) const {
    Matrix a(x_.count(), y_.count());
    for (Index k = 0; k < a.size(); ++k) a(k) = coefficients[support_[k]];
    return a;
  }

  Points lift_;

 private:
  /// Component c of each function at each point.
  [[nodiscard]] virtual Matrix table(Index c) const { return row_products(x(c), y(c)); }

  /// For each row of X, Σ w Y over the points that have it.
  [[nodiscard]] virtual Matrix weighted_y(Index c, const Vector& weights) const {
    return weights.asDiagonal() * y(c);
  }

  Line::Table x_, y_;
  std::vector<std::vector<int>> orders_;  ///< Of each component, along x and along y.
  std::vector<Index> support_;
  Matrix jacobian_;
};

/// On a grid: X and Y have a row for each of its lines. With n functions and as many points along
/// an axis, the matrix takes n⁵ operations in place of n⁶.
class GridProduct : public ScatteredProduct {
 public:
  using ScatteredProduct::ScatteredProduct;

  [[nodiscard]] Points jet(const Vector& coefficients) const override {
    const Matrix a = local(coefficients);
    Points sum = lift_;
    for (Index c = 0; c < components(); ++c) {
      const Matrix on_grid = product(product(x(c), a), y(c).transpose());
      sum.col(c) += Array::Map(on_grid.data(), on_grid.size());
    }
    return sum;
  }

  /// Σ w XᵢXₖ YⱼYₗ is a product of three matrices, with the pairs (i, k) and (j, l) as indices.
  [[nodiscard]] Matrix bilinear_form(const Vector& /*coefficients*/,
                                     const Points& weights) override {
    const Index m = components(), nx = x(0).cols(), ny = y(0).cols();
    Matrix pairs = Matrix::Zero(nx * nx, ny * ny);
    for (Index c = 0; c < m; ++c) {
      for (Index d = 0; d <= c; ++d) {
        const double* w = weights.col(c * m + d).data();
        const auto on_grid = Matrix::Map(w, x(0).rows(), y(0).rows());
        if (on_grid.isZero(0)) continue;
        const double share = c == d ? 0.5 : 1;  // The transpose is added below.
        pairs +=
            inner(row_products(x(c), x(d)), share * product(on_grid, row_products(y(c), y(d))));
      }
    }
    Matrix half(nx * ny, nx * ny);
    for (Index l = 0; l < ny; ++l) {
      for (Index j = 0; j < ny; ++j)
        half.block(j * nx, l * nx, nx, nx) = Matrix::Map(pairs.col(j + ny * l).data(), nx, nx);
    }
    return half + half.transpose();
  }

 private:
  [[nodiscard]] Matrix table(Index c) const override {
    const Index rows = x(c).rows();
    Matrix all(lift_.rows(), x(c).cols() * y(c).cols());
    for (Index j = 0; j < y(c).rows(); ++j)
      all.middleRows(j * rows, rows) = row_products(x(c), y(c).row(j).replicate(rows, 1));
    return all;
  }

  [[nodiscard]] Matrix weighted_y(Index c, const Vector& weights) const override {
    return product(Matrix::Map(weights.data(), x(c).rows(), y(c).rows()), y(c));
  }
};

/// How many points each row has, if they form a grid with x running fastest.
std::optional<Index> grid_width(const Points& points) {
  const Index n = points.rows();
  Index width = 1;
  while (width < n && points(width, 1) == points(0, 1)) ++width;
  if (n % width != 0) return std::nullopt;
  for (Index i = 0; i < n; ++i) {
    if (points(i, 0) != points(i % width, 0) || points(i, 1) != points(i - i % width, 1)) return {};
  }
  return width;
}

}  // namespace

std::unique_ptr<SampledTrial> sample_product(const std::vector<Line>& lines, const Points& points,
                                             Points lift, int order) {
  const Index n = points.rows(), stride = lines[0].size();
  if (lines.size() == 1) {
    return std::make_unique<ScatteredProduct>(lines[0].table(points.col(0), order),
                                              Line::Table{0, {Matrix::Ones(n, 1)}}, stride,
                                              std::move(lift), 1);
  }
  if (const std::optional<Index> width = grid_width(points)) {
    const auto grid_of = [&](int axis) {
      return Points::Map(points.col(axis).data(), *width, n / *width);
    };
    return std::make_unique<GridProduct>(lines[0].table(grid_of(0).col(0), order),
                                         lines[1].table(grid_of(1).row(0).transpose(), order),
                                         stride, std::move(lift), 2);
  }
  return std::make_unique<ScatteredProduct>(lines[0].table(points.col(0), order),
                                            lines[1].table(points.col(1), order), stride,
                                            std::move(lift), 2);
}

}  // namespace ritzkit::dirichlet::bending
