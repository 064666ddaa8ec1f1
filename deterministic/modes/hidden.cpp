#include <ritzkit/deterministic/modes/hidden.hpp>
#include <ritzkit/deterministic/problem/reduction.hpp>
#include <ritzkit/deterministic/problem/samples.hpp>

#include <algorithm>

namespace ritzkit::dirichlet {

bool may_hide_a_mode(const PosedProblem& problem, double eigenvalue, int degree) {
  const Functional form = as_functional(at_eigenvalue(problem, eigenvalue));
  const Formula integrand =
      combined_integrand(form, OuterFormula(form)(Vector::Zero(form.terms())).gradient);
  const std::vector<std::string> jet = form.jet();
  const Points points = Samples(problem).interior;  // They crowd about narrow features.
  const auto factor_of_square = [&](const std::string& component) {
    const Formula second = derivative(derivative(integrand, component), component);
    return evaluate(at_jet(second, jet, std::vector<Formula>(jet.size())), problem.domain, points);
  };
  const Array reaction = factor_of_square(jet[0]);
  for (int a = 0; a < form.dimension; ++a) {
    const Array squared_wave_number = -reaction / factor_of_square(jet[1 + a]);
    // What most of the domain has may all go across it, as in a thin strip, and hides nothing.
    Array sorted = squared_wave_number.isFinite().select(squared_wave_number, 0);
    std::ranges::sort(sorted);
    const double usual = std::max(0.0, sorted[sorted.size() / 2]);

    const auto [from, to] = bounds(problem.domain).axes[a];
    const Array room = (points.col(a) - from) * (to - points.col(a));
    const double highest = degree + 2;  // With the factor that vanishes on the boundary.
    if (((squared_wave_number - usual) * room > highest * highest).any()) return true;
  }
  return false;
}

}  // namespace ritzkit::dirichlet
