#include <ritzkit/common/machine.hpp>
#include <ritzkit/deterministic/ritz/products.hpp>
#include <ritzkit/deterministic/ritz/trial_space.hpp>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet {
namespace {

constexpr Index cached_columns = 48;

/// From so many functions on, sums axis by axis beat a table.
constexpr Index least_separated = 501;

}  // namespace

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

TrialSpace::TrialSpace(const PosedProblem& problem, Lift lift, Basis basis, Matrix mixing)
    : domain_(problem.domain),
      dimension_(dimension(domain_)),
      lift_(std::move(lift)),
      basis_(std::move(basis)),
      mixing_(std::move(mixing)),
      separates_(basis_.is_product() ||
                 (std::ssize(basis_.functions) >= least_separated &&
                  std::ranges::all_of(basis_.functions,
                                      [](const auto& f) { return f.along.has_value(); }))),
      lift_program_(with_gradient(lift_.function, domain_), coordinates(domain_)),
      factors_(with_gradients(basis_.factors, coordinates(domain_)), coordinates(domain_)) {}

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
  if (!mixed()) return combine_unmixed(points, coefficients);
  const Index n = coefficients.rows();
  return combine_unmixed(points, product(mixing_.topLeftCorner(n, n), coefficients));
}

Matrix TrialSpace::combine_unmixed(const Points& points, const Matrix& coefficients) const {
  const Points factors = factors_(points);
  Matrix sums = Matrix::Zero(points.rows() * (1 + dimension_), coefficients.cols());
  if (separates_) {
    for (Index j = 0; j < sums.cols(); ++j) {
      Index count = coefficients.rows();
      while (count > 1 && coefficients(count - 1, j) == 0) --count;
      sums.col(j) = combine_by_axes(factors, to_tensor(coefficients.col(j).head(count))).reshaped();
    }
    return sums;
  }
  for (Index first = 0; first < coefficients.rows(); first += cached_columns) {
    const Index count = std::min(cached_columns, coefficients.rows() - first);
    sums += product(columns(factors, first, count), coefficients.middleRows(first, count));
  }
  return sums;
}

Vector TrialSpace::integrate(const Points& points, const Vector& weights) const {
  if (mixed()) return Space::integrate(points, weights);
  const Points factors = factors_(points);
  if (separates_) {
    Points all = Points::Zero(points.rows(), 1 + dimension_);
    std::ranges::copy(weights, all.data());
    return from_tensor(integrate_by_axes(factors, std::move(all)));
  }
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
  for_chunks(points.rows(), 256, [&](Index begin, Index end) {
    const Matrix sum = combine(points.middleRows(begin, end - begin), coefficients);
    phi.middleRows(begin, end - begin) += Points::Map(sum.data(), end - begin, phi.cols());
  });
  return phi;
}

Points::ConstColsBlockXpr TrialSpace::along(const Points& factors, int axis, int component,
                                            Index m) const {
  const Index slopes = component == axis + 1 ? component * std::ssize(basis_.factors) : 0;
  return factors.middleCols(basis_.axes.first + axis * basis_.axes.count + slopes, m);
}

Points TrialSpace::omega(const Points& factors) const {
  return factors(Eigen::all, Eigen::seqN(0, 1 + dimension_, std::ssize(basis_.factors)));
}

Points TrialSpace::combine_by_axes(const Points& factors, const Vector& tensor) const {
  const Index m = per_axis(tensor.size());
  const Eigen::Map<const Matrix> unfolded(tensor.data(), m, tensor.size() / m);
  Points phi(factors.rows(), 1 + dimension_);
  for (int component = 0; component <= dimension_; ++component) {
    Points partial = product(along(factors, 0, component, m).matrix(), unfolded);
    for (int axis = 1; axis < dimension_; ++axis) {
      Points next = Points::Zero(factors.rows(), partial.cols() / m);
      for (Index j = 0; j < partial.cols(); ++j)
        next.col(j / m) += partial.col(j) * along(factors, axis, component, m).col(j % m);
      partial = std::move(next);
    }
    phi.col(component) = partial.col(0);
  }
  if (!basis_.axes.weighted) return phi;
  Points weighted = omega(factors).colwise() * phi.col(0);  // ∇(ωP) = P∇ω + ω∇P
  weighted.rightCols(dimension_) += phi.rightCols(dimension_).colwise() * factors.col(0);
  return weighted;
}

/// The transpose of `combine_by_axes`.
Vector TrialSpace::integrate_by_axes(const Points& factors, Points weights) const {
  if (basis_.axes.weighted) {
    const Array on_values = (weights * omega(factors)).rowwise().sum();
    weights.colwise() *= factors.col(0);
    weights.col(0) = on_values;
  }
  const Index m = basis_.axes.count;
  Vector tensor = Vector::Zero(std::lround(std::pow(m, dimension_)));
  for (int component = 0; component <= dimension_; ++component) {
    if ((weights.col(component) == 0).all()) continue;
    Points rest = weights.col(component);
    for (int axis = dimension_ - 1; axis > 0; --axis)
      rest = row_products(along(factors, axis, component, m), rest);
    tensor += inner(along(factors, 0, component, m).matrix(), rest.matrix()).reshaped();
  }
  return tensor;
}

std::array<Matrix, 2> TrialSpace::axis_tables(int axis, const Array& x) const {
  const Points factors = factors_(x.replicate(1, dimension_));
  return {along(factors, axis, 0, basis_.axes.count),
          along(factors, axis, axis + 1, basis_.axes.count)};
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
  const Index m = basis_.functions[coefficients.size() - 1].level + 1;
  Vector tensor = Vector::Zero(std::lround(std::pow(m, dimension_)));
  for (Index i = 0; i < coefficients.size(); ++i) tensor[tensor_index(i, m)] = coefficients[i];
  return tensor;
}

Vector TrialSpace::from_tensor(const Vector& tensor) const {
  const Index m = per_axis(tensor.size());
  Vector coefficients(basis_.count(static_cast<int>(m) - 1));
  for (Index i = 0; i < coefficients.size(); ++i) coefficients[i] = tensor[tensor_index(i, m)];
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
