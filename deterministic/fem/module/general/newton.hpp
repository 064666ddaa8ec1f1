#pragma once

#include <ritzkit/common/variational/system.hpp>
#include <ritzkit/deterministic/fem/module/general/tangent.hpp>
#include <ritzkit/deterministic/fem/module/solver/system.hpp>

namespace ritzkit::dirichlet::fem {

/// Any functional of the nodal values A of a finite element function, of which those on the
/// essential parts are fixed. Newton's step is by conjugate gradients on the assembled tangent.
class AssembledSystem : public StationaritySystem {
 public:
  AssembledSystem(const MeshedProblem& meshed, int degree, Aim aim, std::stop_token stop);

  [[nodiscard]] double functional(const Vector& coefficients) const override;
  [[nodiscard]] Linearisation linearise(const Vector& coefficients) const override;
  [[nodiscard]] double dot(const Vector& a, const Vector& b) const override {
    return space()->dot(a, b);
  }

  /// Where to start with nothing to go by: the harmonic function with the boundary values, and if F
  /// is not finite there, as a quotient is not at 0, that with a bump added.
  [[nodiscard]] Vector first_guess() const;

  /// Whether F and its derivative are finite.
  [[nodiscard]] bool admits(const Vector& coefficients) const;

  /// Of the last tangent, where that is quick to find and the tangent is positive.
  [[nodiscard]] std::optional<double> condition() const;

  [[nodiscard]] const MeshFunctional& mesh_functional() const { return functional_; }
  [[nodiscard]] const std::shared_ptr<const NodalSpace>& space() const {
    return functional_.space();
  }

 private:
  /// A function, with its hanging values set, and F there.
  struct Iterate {
    Vector u;
    Evaluation evaluation;

    [[nodiscard]] double functional() const { return evaluation.outer.value; }
  };

  /// A step and the F that it leads to.
  struct Descent {
    Vector step;
    double functional = 0;
  };

  [[nodiscard]] std::shared_ptr<const Iterate> iterate_at(Vector coefficients) const;
  [[nodiscard]] Step newton_step(const Iterate& here, const Vector& residual) const;
  [[nodiscard]] Vector safeguarded(const Iterate& here, const Vector& residual,
                                   Krylov newton) const;
  [[nodiscard]] Descent lowest_along(const Iterate& here, const Vector& direction) const;
  [[nodiscard]] std::optional<Vector> negative_curvature(const Iterate& here) const;
  [[nodiscard]] bool estimate_is_done(double decrement) const;
  void update_tangent(const Iterate& here) const;
  [[nodiscard]] Vector inverse_laplacian(const Vector& load, double fraction) const;
  [[nodiscard]] Vector load_of(const std::vector<Formula>& density, const Vector& u) const;
  [[nodiscard]] Vector unit_load() const;
  [[nodiscard]] double largest(const Vector& values) const { return space()->largest(values); }

  const MeshedProblem& meshed_;
  MeshFunctional functional_;
  Aim aim_;
  std::stop_token stop_;
  bool constant_tangent_;

  // What one iteration leaves to the next.
  mutable std::shared_ptr<const Iterate> last_;
  mutable std::optional<Tangent> tangent_, laplacian_;
  mutable std::optional<double> first_decrement_;
  mutable double last_decrement_ = HUGE_VAL;
};

}  // namespace ritzkit::dirichlet::fem
