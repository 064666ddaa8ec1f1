#include <ritzkit/common/machine.hpp>
#include <ritzkit/deterministic/ritz/trial_space.hpp>

#include <cmath>

namespace ritzkit::dirichlet {
namespace {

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

Vector contract(const std::vector<Matrix>& maps, Vector tensor) {
  // Each product uses up the first index and appends a new last one.
  for (const Matrix& map : maps) {
    const Eigen::Map<const Matrix> unfolded(tensor.data(), map.rows(), tensor.size() / map.rows());
    const Matrix next = inner(unfolded, map);
    tensor = Eigen::Map<const Vector>(next.data(), next.size());
  }
  return tensor;
}

TrialSpace::TrialSpace(const PosedProblem& problem, Lift lift, Basis basis, Matrix mixing)
    : domain_(problem.domain),
      dimension_(dimension(domain_)),
      lift_(std::move(lift)),
      basis_(std::move(basis)),
      mixing_(std::move(mixing)),
      lift_program_(with_gradient(lift_.function, domain_), coordinates(domain_)),
      factors_(compile_factors(basis_.factors, domain_)) {}

Matrix TrialSpace::table(const Points& points, Index count) const {
  const Points factors = factors_(points);
  const Index n = points.rows(), stride = std::ssize(basis_.factors);
  Matrix table(n * (1 + dimension_), count);
  for (Index i = 0; i < count; ++i) {
    const std::array<int, 3>& parts = basis_.functions[i].factors;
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
  if (mixed()) return product(table, mixing_.topLeftCorner(count, count));
  return table;
}

Points TrialSpace::at(const Points& points, const Vector& coefficients) const {
  Points phi = lift_at(points);
  if (coefficients.size() == 0) return phi;
  const Vector tensor = basis_.per_axis > 0 ? to_tensor(coefficients) : Vector();
  for_chunks(points.rows(), 256, [&](Index begin, Index end) {
    const Points some = points.middleRows(begin, end - begin);
    if (basis_.per_axis > 0) {
      phi.middleRows(begin, end - begin) += product_at(some, tensor);
    } else {
      const Matrix sum = product(table(some, coefficients.size()), coefficients);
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
          axis * basis_.per_axis + (component == axis + 1) * component * stride, m);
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
  const Index m = basis_.per_axis, stride = std::ssize(basis_.factors);
  return {factors.middleCols(axis * m, m), factors.middleCols(axis * m + (axis + 1) * stride, m)};
}

Index TrialSpace::per_axis(Index count) const {
  return std::lround(std::pow(count, 1.0 / dimension_));
}

Index TrialSpace::tensor_index(Index function, Index per_axis) const {
  Index index = 0;
  for (int a = dimension_ - 1; a >= 0; --a) {
    index = index * per_axis + basis_.functions[function].factors[a] - Index{a} * basis_.per_axis;
  }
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
