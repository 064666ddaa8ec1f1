#pragma once

#include <ritzkit/deterministic/problem/methods.hpp>
#include <ritzkit/deterministic/ritz/ladder.hpp>

/// Ritz's method on one formula, in which the coefficients may stand anywhere.
namespace ritzkit::dirichlet {

/// A trial formula with its coefficients.
class FormulaPotential : public Potential {
 public:
  FormulaPotential(const Domain& domain, const Ritz& method, const Vector& coefficients);

  [[nodiscard]] Points with_gradient(const Points& points) const override { return jet_(points); }
  [[nodiscard]] Points jet(const Points& points, int order) const override;
  [[nodiscard]] const Formula& trial() const { return trial_; }  ///< As it was typed.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

 private:
  Formula trial_, solution_;
  std::vector<std::string> names_;
  Program jet_;
};

/// The coefficients that the method starts from.
[[nodiscard]] Vector start_of(const Ritz& method);

/// The method's `trial`, with numbers for its coefficients.
[[nodiscard]] Formula trial_at(const Ritz& method, const Vector& coefficients);

/// One row, which has a gap only if the exact solution is known. In an eigenvalue problem it
/// minimises the quotient, and so gives the first eigenvalue; its φ is as typed, not normalised.
[[nodiscard]] Fit fit_formula(const PosedProblem& problem, const Ritz& method, const Series& series,
                              const Monitor& monitor);

}  // namespace ritzkit::dirichlet
