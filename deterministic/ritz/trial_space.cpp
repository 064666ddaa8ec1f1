#include <ritzkit/common/machine.hpp>
#include <ritzkit/deterministic/ritz/products.hpp>
#include <ritzkit/deterministic/ritz/trial_space.hpp>

#include <cmath>

namespace ritzkit::dirichlet {
namespace {

constexpr Index cached_columns = 48;

Program compile_factors(const std::vector<Formula>& factors, const Domain& domain) {
  std::vector<Formula> outputs = factors;
  for (const std::string& x : coordinates(domain)) {
    for (Formula& slope : derivatives(factors, x)) outputs.push_back(std::move(slope));
  }
  return {outputs, coordinates(domain)};
}

/// Moves each point a hair into the domain, in a direction along no line of symmetry. On the
/// boundary, corner terms and weights are 0/0.
Points nudged(const Domain& domain, const Points& points) {
  Points moved = points;
  std::vector<Index> pending(points.rows());
  for (Index i = 0; i < points.rows(); ++i) pending[i] = i;
  const double step = 4 * hair(domain);
  for (int k = 0; k < 40 && !pending.empty(); ++k) {
    const std::array direction{std::cos(2.4 * k + 0.5), std::sin(2.4 * k + 0.5), k % 2 - 0.5};
    Points trial = points(pending, Eigen::all);
    for (Index a = 0; a < trial.cols(); ++a) trial.col(a) += step * direction[a];
    const std::vector<bool> inside = contains(domain, trial);
    std::vector<Index> outside;
    for (Index i = 0; i < trial.rows(); ++i) {
      if (inside[i] || k == 0) moved.row(pending[i]) = trial.row(i);
      if (!inside[i]) outside.push_back(pending[i]);
    }
    pending = std::move(outside);
  }
  return moved;
}

}  // namespace

TrialSpace::TrialSpace(const PosedProblem& problem, Lift lift, Basis basis, Matrix mixing)
    : domain_(problem.domain),
      dimension_(dimension(domain_)),
      lift_(std::move(lift)),
      basis_(std::move(basis)),
      mixing_(std::move(mixing)),
      lift_program_(with_gradient(lift_.function, domain_), coordinates(domain_)),
      factors_(compile_factors(basis_.factors, domain_)) {}

Matrix TrialSpace::columns(const Points& factors, Index first, Index count) const {
  const Index n = factors.rows(), stride = std::ssize(basis_.factors);
  Matrix table(n * (1 + dimension_), count);
  for (Index i = 0; i < count; ++i) {
    const std::array<int, 3>& parts = basis_.functions[first + i].factors;
    Eigen::Map<Points> phi(table.col(i).data(), n, 1 + dimension_);
    for (int a = 0; a <= dimension_; ++a) phi.col(a) = factors.col(parts[0] + a * stride);
    for (const int next : {parts[1], parts[2]}) {
      if (next < 0) continue;
      for (int a = 1; a <= dimension_; ++a) {  // The product rule.
        phi.col(a) = phi.col(a) * factors.col(next) + phi.col(0) * factors.col(next + a * stride);
      }
      phi.col(0) *= factors.col(next);
    }
  }
  return table;
}

Matrix TrialSpace::table(const Points& points, Index count) const {
  Matrix table = columns(factors_(points), 0, count);
  if (mixed()) return product(table, mixing_.topLeftCorner(count, count));
  return table;
}

Matrix TrialSpace::combine(const Points& points, const Matrix& coefficients) const {
  if (mixed()) return product(table(points, coefficients.rows()), coefficients);
  const Points factors = factors_(points);
  Matrix sums = Matrix::Zero(points.rows() * (1 + dimension_), coefficients.cols());
  for (Index first = 0; first < coefficients.rows(); first += cached_columns) {
    const Index count = std::min(cached_columns, coefficients.rows() - first);
    sums += product(columns(factors, first, count), coefficients.middleRows(first, count));
  }
  return sums;
}

Vector TrialSpace::integrate(const Points& points, const Vector& weights) const {
  if (mixed()) return inner(table(points, size()).topRows(weights.size()), weights);
  const Points factors = factors_(points);
  Vector sums(size());
  for (Index first = 0; first < size(); first += cached_columns) {
    const Index count = std::min(cached_columns, size() - first);
    sums.segment(first, count) =
        inner(columns(factors, first, count).topRows(weights.size()), weights);
  }
  return sums;
}

Points TrialSpace::at(const Points& points, const Vector& coefficients) const {
  Points phi = lift_at(points);
  if (coefficients.size() == 0) return phi;
  const Vector tensor = basis_.is_product() ? to_tensor(coefficients) : Vector();
  for_chunks(points.rows(), 256, [&](Index begin, Index end) {
    const Points some = points.middleRows(begin, end - begin);
    if (basis_.is_product()) {
      phi.middleRows(begin, end - begin) += product_at(some, tensor);
    } else {
      const Matrix sum = combine(some, coefficients);
      phi.middleRows(begin, end - begin) +=
          Eigen::Map<const Points>(sum.data(), end - begin, phi.cols());
    }
  });
  return phi;
}

Points TrialSpace::product_at(const Points& points, const Vector& tensor) const {
  const Points factors = factors_(points);
  const Index m = per_axis(tensor.size()), stride = std::ssize(basis_.factors);
  const Eigen::Map<const Matrix> unfolded(tensor.data(), m, tensor.size() / m);
  Points phi(points.rows(), 1 + dimension_);
  for (int component = 0; component <= dimension_; ++component) {
    const auto along = [&](int axis) {
      return factors.middleCols(
          axis * basis_.axes.count + (component == axis + 1) * component * stride, m);
    };
    Points partial = product(along(0).matrix(), unfolded);
    for (int axis = 1; axis < dimension_; ++axis) {
      Points next = Points::Zero(points.rows(), partial.cols() / m);
      for (Index j = 0; j < partial.cols(); ++j)
        next.col(j / m) += partial.col(j) * along(axis).col(j % m);
      partial = std::move(next);
    }
    phi.col(component) = partial.col(0);
  }
  return phi;
}

std::array<Matrix, 2> TrialSpace::axis_tables(int axis, const Array& x) const {
  const Points factors = factors_(x.replicate(1, dimension_));
  const Index m = basis_.axes.count, first = basis_.axes.first + axis * m;
  return {factors.middleCols(first, m),
          factors.middleCols(first + (axis + 1) * std::ssize(basis_.factors), m)};
}

Index TrialSpace::per_axis(Index count) const {
  return std::lround(std::pow(count, 1.0 / dimension_));
}

Index TrialSpace::tensor_index(Index function, Index per_axis) const {
  Index index = 0;
  for (int a = dimension_ - 1; a >= 0; --a)
    index = index * per_axis + (*basis_.functions[function].along)[a];
  return index;
}

Vector TrialSpace::to_tensor(const Vector& coefficients) const {
  const Index m = per_axis(coefficients.size());
  Vector tensor(coefficients.size());
  for (Index i = 0; i < tensor.size(); ++i) tensor[tensor_index(i, m)] = coefficients[i];
  return tensor;
}

Vector TrialSpace::from_tensor(const Vector& tensor) const {
  const Index m = per_axis(tensor.size());
  Vector coefficients(tensor.size());
  for (Index i = 0; i < tensor.size(); ++i) coefficients[i] = tensor[tensor_index(i, m)];
  return coefficients;
}

Points RitzPotential::with_gradient(const Points& points) const {
  const Resolution &basis = space_->basis().resolution, &lift = space_->lift().resolution;
  if (basis.singularities.empty() && lift.singularities.empty() && !lift.graded) {
    Points phi = space_->at(points, coefficients_);
    if (phi.allFinite()) return phi;
  }
  return space_->at(nudged(space_->domain(), points), coefficients_);
}

}  // namespace ritzkit::dirichlet
