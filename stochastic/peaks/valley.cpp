#include <ritzkit/stochastic/model/structure.hpp>
#include <ritzkit/stochastic/peaks/minima.hpp>
#include <ritzkit/stochastic/peaks/valley.hpp>

#include <algorithm>
#include <utility>

namespace ritzkit::bayes {

Valley::Valley(const Model& model, const Energy& energy, Vector from, int axis,
               std::vector<int> held)
    : model_(model),
      energy_(energy),
      axis_(axis),
      held_(std::move(held)),
      last_(std::move(from)),
      before_(last_) {
  held_.push_back(axis);
}

/// The lowest of: the last point, the straight line through the last two, and that line with the
/// logarithms growing only as fast as before.
Vector Valley::predict(double value) const {
  const Vector change = last_ - before_;
  const double further = change(axis_) == 0 ? 0 : (value - last_(axis_)) / change(axis_);
  Points guesses(3, last_.size());
  guesses << last_.transpose(), (last_ + further * change).transpose().replicate(2, 1);
  for (Index j = 0; j < last_.size(); ++j) {
    if (model_.coordinates[j].is_logarithm()) guesses(2, j) = last_(j) + change(j);
  }
  guesses.col(axis_) = value;
  Index lowest = 0;
  if (further != 0) energy_(guesses).minCoeff(&lowest);
  return guesses.row(lowest).transpose();
}

Slice Valley::move_to(double value) {
  constexpr double decrement = 1e-8;     // It leaves the volume some four digits.
  constexpr double lost_digits = 1e-12;  // A pivot, relative to its diagonal entry.
  Slice slice{predict(value)};
  slice.energy = energy_.at_point(slice.point);
  if (!std::isfinite(slice.energy)) return slice;

  const std::vector<int> moving = all_but(held_, energy_.dimension());
  if (moving.empty()) {
    slice.axes = Matrix(last_.size(), 0);
    return slice;
  }
  const PointSystem system(model_, energy_, true, held_);
  const double size = std::max(1.0, std::abs(slice.energy));
  Solution solution = solve(system, slice.point, {.iterations = 30, .tolerance = decrement / size});
  slice = {solution.coefficients, solution.functional};
  before_ = std::exchange(last_, slice.point);
  if (!solution.converged) return slice;

  const Matrix hessian = system.last_hessian()(moving, moving);
  const std::optional<Matrix> factor = cholesky(hessian);
  if (!factor ||
      !(factor->diagonal().array().square() > lost_digits * hessian.diagonal().array()).all())
    return slice;
  const Index k = hessian.rows();
  slice.axes = Matrix::Zero(last_.size(), k);
  (*slice.axes)(moving, Eigen::all) = solve_lower(*factor, Matrix::Identity(k, k)).transpose();
  slice.log_volume = -factor->diagonal().array().log().sum();
  return slice;
}

std::vector<int> valley_axes(const Model& model, const Energy& energy,
                             const std::function<bool(int)>& unbounded) {
  constexpr double most_operations = 4e9, hessians_in_a_valley = 50;
  constexpr double always = 4;  // A hierarchy seldom has more scales.
  std::vector<int> axes;
  for (int j = 0; j < model.dimension; ++j) {
    if (model.coordinates[j].is_logarithm() || unbounded(j)) axes.push_back(j);
  }
  std::ranges::stable_sort(axes, {}, [&](int j) {
    const Coordinate& c = model.coordinates[j];
    return std::pair(c.name != c.declared(), !c.is_logarithm());
  });
  const double d = energy.dimension();
  const double each = hessians_in_a_valley * d * (4 * energy.cost() + d * d);
  const double affordable = std::max(always, most_operations / each);
  axes.resize(std::min(axes.size(), static_cast<std::size_t>(affordable)));
  return axes;
}

std::vector<int> other_logarithms(const Model& model, int axis) {
  std::vector<int> others;
  for (int j = 0; j < model.dimension; ++j) {
    if (j != axis && model.coordinates[j].is_logarithm()) others.push_back(j);
  }
  return others;
}

}  // namespace ritzkit::bayes
