#pragma once

#include <ritzkit/common/formula/program.hpp>

#include <optional>
#include <string>
#include <vector>

namespace ritzkit {

/// The *jet* of u at a point is its value and its derivatives there. These are the names of its
/// components in a formula: u, then u_x, u_y, u_z, and for order 2 then u_xx, u_xy, …, u_zz,
/// and so on.
[[nodiscard]] std::vector<std::string> jet_variables(int dimension, int order = 1);

/// That of the equation of a beam or a plate.
inline constexpr int highest_order = 4;

/// The order of the highest derivative of u in f; −1 if it has no u.
[[nodiscard]] int jet_order(const Formula& f);

/// The total derivative along an axis: d/dx f(x, u, u_x, …) = ∂f/∂x + u_x ∂f/∂u + u_xx ∂f/∂u_x + …
[[nodiscard]] Formula total_derivative(const Formula& f, int axis);

/// ∫ L(x, u, ∇u) over the domain, or over a part of its boundary.
struct Integral {
  Formula integrand;        ///< In the coordinates and the jet; on a part also in nx, ny, nz.
  std::optional<int> part;  ///< The number of the part.
};

/// u or one of its derivatives at a point.
struct PointValue {
  std::vector<double> at;
  int component = 0;  ///< Of the jet.
};

/// F[u] = G(t₀, t₁, …), where the *terms* t are the integrals and after them the point values.
///
/// By the chain rule, for a u that depends on coefficients A,
///
///     ∂F/∂A = Σ Gₖ ∂tₖ/∂A,     ∂²F/∂A² = Σ Gₖ ∂²tₖ/∂A² + Σ Gₖₗ (∂tₖ/∂A)(∂tₗ/∂A)ᵀ.
struct Functional {
  int dimension = 1;
  int order = 1;  ///< Of the jet.
  std::vector<Integral> integrals;
  std::vector<PointValue> points;
  Formula outer;  ///< G, in `term_variable(k)`.

  [[nodiscard]] int terms() const { return static_cast<int>(integrals.size() + points.size()); }
  [[nodiscard]] std::vector<std::string> jet() const { return jet_variables(dimension, order); }
};

/// The coordinates x, y, z, as far as the dimension goes; then the normal's nx, ny, nz if asked.
[[nodiscard]] std::vector<std::string> position_variables(int dimension, bool with_normal = false);

/// The name of term k in the outer formula.
[[nodiscard]] std::string term_variable(int k);

/// The value of a function of n numbers, with its first and second derivatives.
struct Expansion {
  double value = 0;
  Vector gradient;
  Matrix hessian;
};

/// The outer formula G of a functional, compiled with its exact derivatives.
class OuterFormula {
 public:
  explicit OuterFormula(const Functional& functional);

  [[nodiscard]] Expansion operator()(const Vector& terms) const;

  /// Whether F is a weighted sum of its terms and a constant.
  [[nodiscard]] bool linear() const { return linear_; }

 private:
  Program program_;
  bool linear_ = true;
};

/// An integrand L, compiled with its exact derivatives by the m components of the jet.
///
/// The inputs of both programs are the `position` (the coordinates, and on the boundary the
/// normal), and then the jet.
class Integrand {
 public:
  Integrand(const Formula& integrand, std::vector<std::string> position,
            const std::vector<std::string>& jet);

  /// One output: L.
  [[nodiscard]] const Program& value() const { return value_; }

  /// Two outputs: L, and the size of what is added up in it, which sets its round-off.
  [[nodiscard]] const Program& with_magnitude() const { return with_magnitude_; }

  /// 1 + m + m² outputs: L at 0, ∂L/∂uᵢ at `first(i)` and ∂²L/∂uᵢ∂uⱼ at `second(i, j)`.
  [[nodiscard]] const Program& expansion() const { return expansion_; }
  [[nodiscard]] int first(int i) const { return 1 + i; }
  [[nodiscard]] int second(int i, int j) const { return 1 + components_ * (1 + i) + j; }

  /// Whether that output is 0 whatever the inputs, so that its work can be skipped.
  [[nodiscard]] bool vanishes(int output) const { return vanishes_[output]; }

 private:
  int components_;
  Program value_, with_magnitude_, expansion_;
  std::vector<bool> vanishes_;
};

/// f, its m derivatives by the variables, and its m² second derivatives row by row.
[[nodiscard]] std::vector<Formula> with_two_derivatives(const Formula& f,
                                                        const std::vector<std::string>& variables);

/// Whether f depends on any of the variables.
[[nodiscard]] bool depends_on(const Formula& f, const std::vector<std::string>& variables);

/// The degree of f as a polynomial in these variables; infinite if it is none.
[[nodiscard]] double degree_in(const Formula& f, const std::vector<std::string>& variables);

/// Whether F is a polynomial of degree two at most in u, so that its second derivative is the same
/// for every u. That need not be positive.
[[nodiscard]] bool is_quadratic(const Functional& functional);

/// Whether F is one such polynomial over another, like Rayleigh's quotient.
[[nodiscard]] bool is_quotient_of_quadratics(const Functional& functional);

/// f with these formulas in the place of the jet's components.
[[nodiscard]] Formula at_jet(const Formula& f, const std::vector<std::string>& jet,
                             const std::vector<Formula>& components);

/// Σ weights[k] Lₖ over the integrals of the domain, or of one part.
[[nodiscard]] Formula combined_integrand(const Functional& functional, const Vector& weights,
                                         std::optional<int> part = {});

}  // namespace ritzkit
