#include <ritzkit/stochastic/model/sensitivity.hpp>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

/// By tangents or by adjoints, whichever are fewer.
Matrix jacobian_of(ForwardSolution& solution, Index parameters) {
  const Index observables = solution.values().cols(), fewer = std::min(parameters, observables);
  Matrix jacobian(observables, parameters);
  for (Index first = 0; first < fewer; first += directions_at_once) {
    const Index n = std::min(directions_at_once, fewer - first);
    Points units = Points::Zero(n, fewer);
    units.middleCols(first, n) = Matrix::Identity(n, n);
    if (fewer == parameters) {
      jacobian.middleCols(first, n) = solution.tangent(units).transpose();
    } else {
      jacobian.middleRows(first, n) = solution.adjoint(units);
    }
  }
  return jacobian;
}

struct Jacobian {
  Matrix matrix, transposed;

  explicit Jacobian(Matrix j) : matrix(std::move(j)), transposed(matrix.transpose()) {}
};

class MatrixSolution : public ForwardSolution {
 public:
  MatrixSolution(Points values, std::shared_ptr<const Jacobian> jacobian)
      : values_(std::move(values)), jacobian_(std::move(jacobian)) {}

  [[nodiscard]] const Points& values() const override { return values_; }
  Points tangent(const Points& v) override { return product(v.matrix(), jacobian_->transposed); }
  Points adjoint(const Points& w) override { return product(w.matrix(), jacobian_->matrix); }
  Points curvature(const Points& /*w*/, const Points& v) override {
    return Points::Zero(v.rows(), v.cols());
  }

 private:
  Points values_;
  std::shared_ptr<const Jacobian> jacobian_;
};

class WithoutCurvature : public ForwardSolution {
 public:
  explicit WithoutCurvature(std::shared_ptr<ForwardSolution> solution)
      : solution_(std::move(solution)) {}

  [[nodiscard]] const Points& values() const override { return solution_->values(); }
  Points tangent(const Points& v) override { return solution_->tangent(v); }
  Points adjoint(const Points& w) override { return solution_->adjoint(w); }
  Points curvature(const Points& /*w*/, const Points& v) override {
    return Points::Zero(v.rows(), v.cols());
  }

 private:
  std::shared_ptr<ForwardSolution> solution_;
};

class MatrixMap : public ForwardMap {
 public:
  MatrixMap(const ForwardMap& map, Index parameters)
      : unknowns_(map.unknowns()), free_unknowns_(map.free_unknowns()) {
    const std::unique_ptr<ForwardSolution> at_zero = map.solve(Points::Zero(1, parameters));
    offset_ = at_zero->values().transpose();
    jacobian_ = std::make_shared<const Jacobian>(jacobian_of(*at_zero, parameters));
  }

  [[nodiscard]] std::unique_ptr<ForwardSolution> solve(const Points& theta) const override {
    Points values = product(theta.matrix(), jacobian_->transposed);
    values.rowwise() += offset_.transpose();
    return std::make_unique<MatrixSolution>(std::move(values), jacobian_);
  }
  [[nodiscard]] Index unknowns() const override { return unknowns_; }
  [[nodiscard]] Index free_unknowns() const override { return free_unknowns_; }
  [[nodiscard]] double cost() const override {
    return 2 * static_cast<double>(jacobian_->matrix.size());
  }
  [[nodiscard]] bool is_linear() const override { return true; }

 private:
  Index unknowns_, free_unknowns_;
  Array offset_;
  std::shared_ptr<const Jacobian> jacobian_;
};

}  // namespace

std::shared_ptr<ForwardSolution> linearised(std::shared_ptr<ForwardSolution> solution,
                                            Index parameters) {
  if (solution->values().cols() >= parameters)
    return std::make_shared<WithoutCurvature>(std::move(solution));
  return std::make_shared<MatrixSolution>(
      solution->values(), std::make_shared<const Jacobian>(jacobian_of(*solution, parameters)));
}

std::shared_ptr<const ForwardMap> tabulated_if_linear(std::shared_ptr<const ForwardMap> map,
                                                      Index parameters, Index observables) {
  constexpr double most_entries = 1e7;  // J and its transpose then take 160 MB.
  constexpr double advantage = 4;  // A dense product does so many operations for a solve's one.
  const double entries = static_cast<double>(parameters) * static_cast<double>(observables);
  if (!map->is_linear() || entries > most_entries || 2 * entries > advantage * map->cost())
    return map;
  return std::make_shared<const MatrixMap>(*map, parameters);
}

}  // namespace ritzkit::bayes
