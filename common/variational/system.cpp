#include <ritzkit/common/variational/system.hpp>

#include <cmath>
#include <memory>
#include <utility>

namespace ritzkit {
namespace {

/// A Hessian H as S H S with a diagonal of ±1, which is the same in any units.
class Curvature {
 public:
  explicit Curvature(std::function<Matrix()> hessian) : hessian_(std::move(hessian)) {}

  Step step(const Vector& residual) {
    factorise();
    const Vector downhill = -scale_.cwiseProduct(residual);
    if (lower_) return {scale_.cwiseProduct(solve_cholesky(*lower_, downhill).col(0))};
    const Array curvatures = spectrum_.values.array().abs().max(flat);
    const Vector along = (spectrum_.vectors.transpose() * downhill).array() / curvatures;
    return {scale_.cwiseProduct(spectrum_.vectors * along)};
  }

  std::optional<Vector> negative_direction() {
    factorise();
    if (lower_ || spectrum_.values(0) > -flat) return std::nullopt;
    return scale_.cwiseProduct(spectrum_.vectors.col(0)) / std::sqrt(-spectrum_.values(0));
  }

 private:
  static constexpr double flat = 1e-10;  ///< A scaled curvature that round-off could explain.

  void factorise() {
    if (!hessian_) return;
    Matrix h = std::exchange(hessian_, nullptr)();
    if (!h.allFinite()) h.setIdentity();  // At a cusp, go straight downhill.
    scale_ =
        h.diagonal().unaryExpr([](double d) { return d == 0 ? 1 : 1 / std::sqrt(std::abs(d)); });
    h = scale_.asDiagonal() * h * scale_.asDiagonal();
    lower_ = cholesky(h);
    if (!lower_) spectrum_ = spectrum(h);
  }

  std::function<Matrix()> hessian_;
  Vector scale_;
  std::optional<Matrix> lower_;
  Spectrum spectrum_;
};

}  // namespace

Linearisation with_hessian(double functional, Vector residual, std::function<Matrix()> hessian) {
  const auto curvature = std::make_shared<Curvature>(std::move(hessian));
  return {.functional = functional,
          .residual = std::move(residual),
          .step = [curvature](const Vector& r) { return curvature->step(r); },
          .negative_curvature = [curvature] { return curvature->negative_direction(); }};
}

}  // namespace ritzkit
