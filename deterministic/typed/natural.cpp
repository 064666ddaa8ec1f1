#include <ritzkit/common/formula/identity.hpp>
#include <ritzkit/deterministic/typed/conditions.hpp>

#include <fmt/format.h>

namespace ritzkit::dirichlet {
namespace {

/// The factor of δu, or for `order` 1 of δu′, at an end in the first variation of F. The terms
/// that are not at this end remain as variables: a condition has to hold whatever they are.
Formula variation_at_end(const PosedProblem& problem, int part, int order) {
  const Functional& functional = problem.typed->functional;
  const std::vector<std::string> jet = jet_variables(1, 2);
  const double x = bounds(problem.domain).axes[0][part], normal = part == 0 ? -1 : 1;
  Formula sum;
  std::map<std::string, Formula> here;
  int k = 0;
  const auto add_term = [&](const Formula& variation) {
    sum = sum + derivative(functional.outer, term_variable(k++)) * variation;
  };
  for (const auto& [integrand, region] : functional.integrals) {
    Formula variation;
    if (!region) {
      const Formula moment = derivative(integrand, jet[2]);
      variation =
          normal *
          (order == 1 ? moment : derivative(integrand, jet[1]) - total_derivative(moment, 0));
    } else if (region == part) {
      here[term_variable(k)] = integrand;
      variation = derivative(integrand, jet[order]);
    }
    add_term(variation);
  }
  for (const PointValue& point : functional.points) {
    if (point.at[0] == x) here[term_variable(k)] = Formula::variable(jet[point.component]);
    add_term(point.at[0] == x && point.component == order ? 1 : 0);
  }
  return substitute(sum, here);
}

/// A beam's end that is free to turn has the moment that F gives it, whether that is stated or not.
Formula with_free_moment(const PosedProblem& problem, int part, const Formula& shear) {
  const Formula balance = substitute(variation_at_end(problem, part, 1), given_at(problem, part));
  if (is_prescribed(problem, part, 1) || degree_in(balance, {"u_xx"}) != 1) return shear;
  return substitute(shear,
                    {{"u_xx", -substitute(balance, {{"u_xx", 0}}) / derivative(balance, "u_xx")}});
}

}  // namespace

void check_natural_conditions(const PosedProblem& problem) {
  const IdentityTest test;
  for (const EndCondition& stated : problem.stated) {
    if (stated.role != EndCondition::natural) continue;
    const int part = *stated.part, freedom = equation_order(problem) - 1 - stated.order;
    // Numbers alone would be summed at once, which hides the scale of their round-off.
    const Formula one = Formula::variable("t") / Formula::variable("t");
    std::map<std::string, Formula> given = given_at(problem, part);
    for (const std::string& name : jet_variables(1, highest_order)) {
      if (given.contains(name)) given[name] = given[name] * one;
    }
    Formula variation = substitute(variation_at_end(problem, part, freedom), given);
    if (stated.order == 3) variation = with_free_moment(problem, part, variation);
    if (test.vanishes(variation) || !test.values({variation}).isFinite().any()) continue;
    const char* example =
        stated.order == 1
            ? "For integral({0}'^2/2 …), the term a*{0}(1)^2/2 - h*{0}(1) gives {0}'(1) + "
              "a*{0}(1) = h at a right end."
            : "For integral({0}''^2/2 …), the terms -M*{0}'(1) - P*{0}(1) give {0}''(1) = M and "
              "{0}'''(1) = -P at a right end.";
    throw InputError(stated.location,
                     fmt::format("this condition is natural: it must follow from the functional, "
                                 "and it does not. Add the term at x = {:g} that gives it. {}",
                                 stated.at, fmt::format(fmt::runtime(example), problem.unknown)));
  }
}

}  // namespace ritzkit::dirichlet
