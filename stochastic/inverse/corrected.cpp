#include <ritzkit/stochastic/inverse/sample.hpp>

namespace ritzkit::bayes {
namespace {

class CorrectedSolution : public ForwardSolution {
 public:
  CorrectedSolution(std::unique_ptr<ForwardSolution> plain, const Array& correction)
      : plain_(std::move(plain)), values_(plain_->values().rowwise() + correction.transpose()) {}

  [[nodiscard]] const Points& values() const override { return values_; }
  [[nodiscard]] Points tangent(const Points& v) override { return plain_->tangent(v); }
  [[nodiscard]] Points adjoint(const Points& w) override { return plain_->adjoint(w); }
  [[nodiscard]] Points curvature(const Points& w, const Points& v) override {
    return plain_->curvature(w, v);
  }

 private:
  std::unique_ptr<ForwardSolution> plain_;
  Points values_;
};

class CorrectedMap : public WrappedMap {
 public:
  CorrectedMap(SharedMap plain, Array correction)
      : WrappedMap(std::move(plain)), correction_(std::move(correction)) {}

  [[nodiscard]] std::unique_ptr<ForwardSolution> solve(const Points& theta) const override {
    return std::make_unique<CorrectedSolution>(inner_->solve(theta), correction_);
  }

 private:
  Array correction_;
};

}  // namespace

SharedMap corrected(SharedMap map, const Vector& theta, const Vector& values) {
  const Array own = map->solve(theta.transpose())->values().row(0).transpose();
  return std::make_shared<CorrectedMap>(std::move(map), values.array() - own);
}

}  // namespace ritzkit::bayes
