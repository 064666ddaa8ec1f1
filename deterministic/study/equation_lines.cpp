#include <ritzkit/deterministic/equation/energy.hpp>
#include <ritzkit/deterministic/study/domain_line.hpp>
#include <ritzkit/deterministic/study/equation_lines.hpp>
#include <ritzkit/deterministic/study/letters.hpp>
#include <ritzkit/deterministic/study/statement.hpp>
#include <ritzkit/deterministic/typed/conditions.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::dirichlet {
namespace {

std::string meaning_of(const PosedProblem& problem, const EndCondition& stated) {
  switch (stated.role) {
    case EndCondition::essential:
      return " is essential: every trial function meets it";
    case EndCondition::natural:
      return problem.has_functional ? " is natural: the exact minimiser meets it by itself"
                                    : " is natural: it is a term of the weak form";
    case EndCondition::periodic:
      return 2 * stated.order < equation_order(problem) ? " is periodic, and essential"
                                                        : " is periodic, and natural";
    case EndCondition::irregular:
      break;
  }
  return " is built into the trial functions";
}

/// The forces that vanish at an end because nothing is said of them.
std::vector<std::string> unstated_forces(const PosedProblem& problem, int part) {
  const int order = equation_order(problem);
  const std::vector<std::string> names =
      order == 2 ? std::vector<std::string>{"flux"} : std::vector<std::string>{"shear", "moment"};
  std::vector<std::string> forces;
  for (int freedom = 0; 2 * freedom < order; ++freedom) {
    const auto settles = [&](const EndCondition& each) {
      return each.part == part && (each.order == freedom || each.order == order - 1 - freedom);
    };
    if (std::ranges::none_of(problem.stated, settles)) forces.push_back(names[freedom]);
  }
  return forces;
}

/// Σ factors[c] v_c, with v at a point if one is given.
std::optional<Syntax> tested(const PosedProblem& problem, const std::string& test,
                             const std::vector<Formula>& factors, const std::vector<double>& at) {
  PosedProblem named_by_test;
  named_by_test.domain = bounds(problem.domain);
  named_by_test.unknown = test;
  const std::vector<std::string> jet = jet_variables(dimension(problem.domain), 2);
  std::optional<Syntax> sum;
  for (std::size_t c = factors.size(); c-- > 0;) {
    if (factors[c].is(0)) continue;
    Syntax term = in_own_names(named_by_test, Formula::variable(jet[c]), at);
    if (factors[c].is(-1)) {
      term = {Syntax::Kind::operation, "-", 0, {term}};
    } else if (!factors[c].is(1)) {
      term = {Syntax::Kind::operation,
              "*",
              0,
              {in_own_names(problem, collected(factors[c]), at), term}};
    }
    sum = sum ? Syntax{Syntax::Kind::operation, "+", 0, {*sum, term}} : term;
  }
  return sum;
}

}  // namespace

Math equation_line(const PosedProblem& problem) {
  return typeset(problem.equation->left) + notation(" = ") + typeset(problem.equation->right);
}

Math self_adjoint_line(const PosedProblem& problem) {
  const Equation& equation = *problem.equation;
  if (!problem.has_functional) return words("It has no functional: " + equation.obstacle + ".");
  if (equation.factor.is(1)) return words("It is self-adjoint as it stands.");
  if (equation.factor.is(-1))
    return words("It is self-adjoint, and is multiplied by −1 so that F has a minimum.");
  const Math lead =
      words("It becomes self-adjoint with the integrating factor ") + notation("μ = ");
  if (equation.closed_form)
    return lead + or_too_long(if_short(in_own_names(problem, collected(equation.factor))));
  return lead + notation(equation.order == 2 ? "−exp(∫ a_1/a_2) / a_2" : "exp(∫ a_3/2a_4) / a_4") +
         words(", where aₙ multiplies the n-th derivative. The integral is a Legendre series.");
}

std::vector<Math> sorted_condition_lines(const PosedProblem& problem, const AsTyped& typed) {
  std::vector<Math> lines;
  for (const EndCondition& stated : problem.stated) {
    lines.push_back(typeset(stated.left) + notation(" = ") + typeset(stated.right) +
                    words(meaning_of(problem, stated)));
  }
  const bool is_regular = problem.equation && problem.equation->weak;
  if (lines.empty() || !is_regular || problem.conditions[0].periodic) return lines;
  for (int part = 0; part < 2; ++part) {
    const std::vector<std::string> forces = unstated_forces(problem, part);
    if (forces.empty()) continue;
    lines.push_back(notation("x = ") + end_of(problem.domain, typed, part) +
                    words(fmt::format(" has no {}: that is natural, where nothing else is given",
                                      listed(forces, " and no "))));
  }
  return lines;
}

std::vector<Math> weak_form_lines(const PosedProblem& problem, const AsTyped& typed) {
  const Equation& equation = *problem.equation;
  if (!equation.weak) return {};
  const WeakForm& weak = problem.has_functional ? equation.symmetric : *equation.weak;
  const std::string test = problem.unknown == "v" || typed.names.contains("v") ? "eta" : "v";
  Syntax sum{Syntax::Kind::call, "integral", 0, {*tested(problem, test, weak.inside, {})}};
  const auto add = [&](const Syntax& term) {
    sum = {Syntax::Kind::operation, "+", 0, {sum, term}};
  };
  for (std::size_t part = 0; part < weak.boundary.size(); ++part) {
    if (dimension(problem.domain) == 1) {
      const double end = bounds(problem.domain).axes[0][part];
      if (const auto term = tested(problem, test, weak.boundary[part], {end})) add(*term);
    } else if (const auto term = tested(problem, test, weak.boundary[part], {})) {
      add({Syntax::Kind::call,
           "integral",
           0,
           {*term, {Syntax::Kind::name, parts(problem.domain)[part]}}});
    }
  }
  const bool loaded =
      has_loads(problem) || (problem.functional && !problem.functional->points.empty());
  const std::optional<Math> form = if_short(sum);
  if (!form) return {};
  const Math loads =
      Letters(problem, typed).math(" = Σ_j $P_j ") + typeset_name(test) + notation("(x_j)");
  std::vector<Math> lines{
      words(fmt::format("Multiply by any {} that meets the essential conditions with zero data, "
                        "and integrate by parts:",
                        display_name(test))),
      *form + (loaded ? loads : notation(" = 0"))};
  if (problem.has_functional) {
    lines.push_back(words("This weak form is half the first variation of ") +
                    notation(problem.eigenproblem ? "F − λM" : "F") + words(":"));
  }
  return lines;
}

}  // namespace ritzkit::dirichlet
