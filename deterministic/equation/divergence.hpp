#pragma once

#include <ritzkit/common/formula/identity.hpp>
#include <ritzkit/common/variational/language.hpp>
#include <ritzkit/deterministic/problem/samples.hpp>

#include <optional>
#include <vector>

/// An equation in divergence form, which is what integration by parts needs.
namespace ritzkit::dirichlet {

/// The points of a problem's domain at which the formulas of its equation are compared.
class EquationSamples {
 public:
  /// Any parameters of the problem are taken at their `typical` values.
  explicit EquationSamples(const PosedProblem& problem,
                           std::map<std::string, Formula> typical = {});

  /// f for those values and for an unknown that has no special value, as a function of position.
  [[nodiscard]] Formula ordinary(const Formula& f) const;

  [[nodiscard]] const IdentityTest& test() const { return test_; }
  [[nodiscard]] const Points& points() const { return samples_.interior; }
  [[nodiscard]] const Domain& domain() const { return domain_; }

  /// f at the points, for an unknown that has no special value.
  [[nodiscard]] Array operator()(const Formula& f) const;

  /// Whether f is discontinuous somewhere in the domain.
  [[nodiscard]] bool steps(const Formula& f) const;

 private:
  [[nodiscard]] bool has_jump(const Formula& g) const;

  std::map<std::string, Formula> typical_;
  Domain domain_;
  Samples samples_;
  IdentityTest test_;
};

/// f for an unknown that has no special value, as a function of position.
[[nodiscard]] Formula for_ordinary_unknown(const Formula& f);

/// The problem with these values for the parameters in its equation and its conditions.
[[nodiscard]] PosedProblem at_typical(PosedProblem problem,
                                      const std::map<std::string, Formula>& typical);

/// E = −div flux + rest
struct Divergence {
  std::vector<Formula> flux;
  Formula rest;
};

/// The residual of an equation, with some derivatives left standing as variables. The product rule
/// would lose the step of k in (k u′)′, and would hide the flux in (u′/√(1 + u′²))′.
class Derivatives {
 public:
  Derivatives(const Equation& equation, FunctionalNames names, const EquationSamples& samples);

  [[nodiscard]] const Formula& residual() const { return residual_; }
  [[nodiscard]] bool stepped() const { return stepped_; }

  /// The coefficient of the highest derivative along x, whether it stands or not.
  [[nodiscard]] Formula leading_coefficient(int order) const;

  /// Moves the standing derivatives of f, and those of the unknown from the order `least` up, into
  /// a divergence, by c ∂P = ∂(cP) − P ∂c. That fails if a coefficient c steps.
  [[nodiscard]] std::optional<Divergence> split(Formula f, int least) const;

  /// Whether f has a standing derivative.
  [[nodiscard]] bool stands_in(const Formula& f) const;

 private:
  struct Standing {
    std::string variable;
    Formula of;
    int axis = 0;
  };

  const EquationSamples& samples_;
  int dimension_;
  std::vector<Standing> standing_;  ///< Each after those within it.
  Formula residual_;
  bool stepped_ = false;
};

/// What multiplies v and each of its derivatives in ∫ f v, once that is integrated by parts. For
/// f = −div P + S of order 2 these are S and P, and for f = M″ − N′ + S they are S, N and M.
[[nodiscard]] std::optional<std::vector<Formula>> by_parts(const Derivatives& derivatives,
                                                           const Formula& f, int order,
                                                           const EquationSamples& samples);

}  // namespace ritzkit::dirichlet
