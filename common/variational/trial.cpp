#include <ritzkit/common/variational/functional.hpp>
#include <ritzkit/common/variational/trial.hpp>

namespace ritzkit {
namespace {

class TabulatedTrial : public SampledTrial {
 public:
  TabulatedTrial(Points lift, Matrix table) : lift_(std::move(lift)), table_(std::move(table)) {}

  [[nodiscard]] Points jet(const Vector& coefficients) const override {
    const Matrix sum = product(table_.leftCols(coefficients.size()), coefficients);
    return lift_ + Points::Map(sum.data(), lift_.rows(), lift_.cols());
  }

  [[nodiscard]] MatrixView jacobian(const Vector& coefficients) override {
    return table_.leftCols(coefficients.size());
  }

  void add_curvature(const Vector& /*coefficients*/, const Points& /*weights*/,
                     Matrix& /*sum*/) const override {}

 private:
  Points lift_;
  Matrix table_;
};

}  // namespace

Vector SampledTrial::linear_form(const Vector& coefficients, const Points& weights) {
  return inner(jacobian(coefficients), Vector::Map(weights.data(), weights.size()));
}

Matrix SampledTrial::bilinear_form(const Vector& coefficients, const Points& weights) {
  const MatrixView slopes = jacobian(coefficients);
  const Index n = weights.rows(), m = slopes.rows() / n;
  Matrix sum = Matrix::Zero(slopes.cols(), slopes.cols());
  for (Index i = 0; i < m; ++i) {
    if (weights.middleCols(i * m, m).isZero(0)) continue;
    Matrix weighted = Matrix::Zero(n, slopes.cols());
    for (Index j = 0; j < m; ++j) {
      const Vector w = weights.col(i * m + j);
      if (!w.isZero(0)) weighted += w.asDiagonal() * slopes.middleRows(j * n, n);
    }
    sum += inner(slopes.middleRows(i * n, n), weighted);
  }
  return sum;
}

LinearTrial::LinearTrial(const Formula& lift, const Space& space, int order) : space_(space) {
  int dimension = 0;
  while (jet_size(dimension, order) < space.components()) ++dimension;
  const std::vector<std::string> x = position_variables(dimension);
  lift_ = Program(with_gradients({lift}, x, order), x);
}

std::unique_ptr<SampledTrial> LinearTrial::at(const Points& points) const {
  return std::make_unique<TabulatedTrial>(lift_(points), space_.table(points, space_.size()));
}

class FormulaTrial::Sampled : public SampledTrial {
 public:
  Sampled(const FormulaTrial& family, Points points)
      : family_(family), points_(std::move(points)) {}

  [[nodiscard]] Points jet(const Vector& coefficients) const override {
    return family_.jet_(inputs(coefficients));
  }

  [[nodiscard]] MatrixView jacobian(const Vector& coefficients) override {
    jacobian_ = columns(family_.jacobian_, coefficients);
    return jacobian_;
  }

  void add_curvature(const Vector& coefficients, const Points& weights,
                     Matrix& sum) const override {
    const Matrix entries = inner(columns(family_.curvature_, coefficients),
                                 Vector::Map(weights.data(), weights.size()));
    sum += Matrix::Map(entries.data(), sum.rows(), sum.cols());
  }

 private:
  [[nodiscard]] Points inputs(const Vector& coefficients) const {
    Points all(points_.rows(), points_.cols() + coefficients.size());
    all.leftCols(points_.cols()) = points_;
    for (Index i = 0; i < coefficients.size(); ++i) all.col(points_.cols() + i) = coefficients[i];
    return all;
  }

  /// The outputs of a program that gives one jet after another, with each jet as a column.
  [[nodiscard]] Matrix columns(const Program& program, const Vector& coefficients) const {
    const Points jets = program(inputs(coefficients));
    const Index rows = points_.rows() * family_.jet_.outputs();
    return Matrix::Map(jets.data(), rows, jets.size() / rows);
  }

  const FormulaTrial& family_;
  Points points_;
  Matrix jacobian_;
};

FormulaTrial::FormulaTrial(const Formula& u, int dimension,
                           const std::vector<std::string>& coefficients, int order) {
  const std::vector<std::string> x = position_variables(dimension);
  std::vector<std::string> inputs = x;
  inputs.insert(inputs.end(), coefficients.begin(), coefficients.end());
  const auto jets_of = [&](std::span<const Formula> functions) {
    std::vector<Formula> outputs;
    for (const Formula& f : functions) {
      for (Formula& component : with_gradients({f}, x, order))
        outputs.push_back(std::move(component));
    }
    return Program(outputs, inputs);
  };
  const std::vector<Formula> all = with_two_derivatives(u, coefficients);
  jet_ = jets_of(std::span(all).first(1));
  jacobian_ = jets_of(std::span(all).subspan(1, coefficients.size()));
  curvature_ = jets_of(std::span(all).subspan(1 + coefficients.size()));
}

std::unique_ptr<SampledTrial> FormulaTrial::at(const Points& points) const {
  return std::make_unique<Sampled>(*this, points);
}

}  // namespace ritzkit
