#include <ritzkit/common/variational/root.hpp>

#include <Eigen/LU>
#include <Eigen/QR>
#include <fmt/format.h>

#include <cmath>

namespace ritzkit {
namespace {

/// The inverse of a Jacobian, or for a tall one its pseudo-inverse.
class NewtonStep {
 public:
  explicit NewtonStep(Matrix jacobian) : square_(jacobian.rows() == jacobian.cols()) {
    // The reciprocal condition below which a solution would have no digit left.
    constexpr double singular = 1e-14;
    // Scaling the rows would change a problem of least squares.
    rows_ = Vector::Ones(jacobian.rows());
    columns_ = jacobian.colwise().norm().cwiseInverse();
    jacobian *= columns_.asDiagonal();
    if (square_) rows_ = jacobian.rowwise().norm().cwiseInverse();
    jacobian = rows_.asDiagonal() * jacobian;
    if (!jacobian.allFinite() || jacobian.rows() < jacobian.cols()) return;
    if (square_) {
      exists_ = lu_.compute(jacobian).rcond() > singular;
    } else {
      exists_ = qr_.compute(jacobian).matrixQR().diagonal().cwiseAbs().minCoeff() > singular;
    }
  }

  [[nodiscard]] bool exists() const { return exists_; }

  [[nodiscard]] Vector operator()(const Vector& residuals) const {
    const Vector scaled = -rows_.cwiseProduct(residuals);
    return columns_.cwiseProduct(square_ ? Vector(lu_.solve(scaled)) : Vector(qr_.solve(scaled)));
  }

 private:
  bool square_, exists_ = false;
  Vector rows_, columns_;
  Eigen::PartialPivLU<Matrix> lu_;
  Eigen::HouseholderQR<Matrix> qr_;
};

}  // namespace

Solution find_root(const ResidualSystem& system, Vector start, const SolverOptions& options,
                   const std::stop_token& stop) {
  // Steps, as shares of the solution: one that changes no digit that is shown, and one that may be
  // the round-off of an ill-conditioned system, if it cannot be made shorter.
  constexpr double negligible = 1e-12, noise = 1e-8;
  constexpr double least_damping = 1e-6;
  Solution solution{.coefficients = std::move(start), .functional = NAN};
  Vector& a = solution.coefficients;
  const auto finish = [&](std::string reason) {
    solution.converged = reason.empty();
    solution.reason = std::move(reason);
    return solution;
  };
  const int most = options.iterations.value_or(100);
  while (solution.iterations < most) {
    if (stop.stop_requested()) throw Cancelled();
    const Vector residuals = system.residuals(a);
    if (!residuals.allFinite())
      return finish("the residual is not finite at the start. Give a lift near the solution.");
    const NewtonStep newton(system.jacobian(a));
    if (!newton.exists()) {
      return finish(
          "its matrix is singular, so these weights do not determine the coefficients. The problem "
          "may have no unique solution, or the points or the functions may share a symmetry.");
    }
    const Vector step = newton(residuals);
    ++solution.iterations;
    if (system.linear()) {
      a += step;
      a += newton(system.residuals(a));  // Takes out most of the round-off.
      return finish("");
    }
    const double length = system.length(step), size = system.size(a);
    if (length <= negligible * size) {
      a += step;
      return finish("");
    }
    double damping = options.step.value_or(1);
    const auto contracts = [&] {
      return system.length(newton(system.residuals(a + damping * step))) <=
             (1 - damping / 4) * length;
    };
    while (!options.step && !contracts()) {
      if (length <= noise * size) return finish("");
      damping /= 2;
      if (damping < least_damping) {
        return finish(
            "Newton's method came to rest away from a root. There may be none; if there is, give a "
            "lift near it.");
      }
    }
    a += damping * step;
  }
  return finish(
      fmt::format("it was no root after {} iterations. Allow more, or give a lift near "
                  "the solution.",
                  most));
}

}  // namespace ritzkit
