#include <ritzkit/common/formula/products.hpp>
#include <ritzkit/deterministic/equation/divergence.hpp>
#include <ritzkit/deterministic/problem/reduction.hpp>
#include <ritzkit/deterministic/problem/weak_form.hpp>
#include <ritzkit/deterministic/typed/conditions.hpp>
#include <ritzkit/deterministic/weighted/form.hpp>

#include <algorithm>

namespace ritzkit::dirichlet {
namespace {

Formula derivative_of_order(int order) {
  return Formula::variable(jet_variables(1, highest_order)[order]);
}

void add_to(std::vector<Formula>& sum, const std::vector<Formula>& more) {
  sum.resize(std::max(sum.size(), more.size()));
  for (std::size_t c = 0; c < more.size(); ++c) sum[c] = simplified(sum[c] + more[c]);
}

/// Half the first variation of F.
void vary_functional(const PosedProblem& problem, const Location& location, ResidualForm& form) {
  const Functional functional = as_functional(problem);
  const std::vector<std::string> jet = functional.jet();
  const auto require = [&](bool holds) {
    if (holds) return;
    throw InputError(location,
                     "this functional couples distant points, so it has no differential equation "
                     "to weight. Use [dirichlet.ritz].");
  };
  WeakForm weak{{}, std::vector<std::vector<Formula>>(problem.conditions.size())};
  const auto integrals = static_cast<int>(functional.integrals.size());
  for (int k = 0; k < integrals; ++k) {
    const auto& [integrand, part] = functional.integrals[k];
    const Formula weight = derivative(functional.outer, term_variable(k)) / 2;
    require(weight.constant().has_value());
    add_to(part ? weak.boundary[*part] : weak.inside, gradient(weight * integrand, jet));
  }
  for (int k = integrals; const PointValue& point : functional.points) {
    std::map<std::string, Formula> here;
    for (int l = integrals; const PointValue& other : functional.points) {
      if (other.at == point.at) here[term_variable(l)] = Formula::variable(jet[other.component]);
      ++l;
    }
    std::vector<Formula> factors(point.component + 1);
    factors.back() = substitute(derivative(functional.outer, term_variable(k++)) / 2, here);
    require(functional.dimension == 1 &&
            std::ranges::all_of(variables(factors.back()), [&](const std::string& name) {
              return std::ranges::count(jet, name) > 0;
            }));
    const auto [from, to] = bounds(problem.domain).axes[0];
    if (point.at[0] == from || point.at[0] == to) {
      add_to(weak.boundary[point.at[0] == from ? 0 : 1], factors);
    } else {
      form.points.push_back({point.at[0], factors});
    }
  }
  const EquationSamples samples(problem);
  form.order = 2 * functional.order;
  form.residual = strong_form(weak.inside, functional.dimension);
  form.stepped = std::ranges::any_of(std::span(weak.inside).subspan(1),
                                     [&](const Formula& flux) { return samples.steps(flux); });
  form.weak = std::move(weak);
}

void take_equation(const PosedProblem& problem, ResidualForm& form) {
  const Equation& equation = *problem.equation;
  form.order = equation.order;
  form.residual = equation.residual;
  form.weak = equation.weak;
  form.stepped = equation.stepped;
  for (const auto& [at, value] : given_loads(problem)) {
    const Formula force = -equation.sign * value * substitute(equation.scale, {{"x", at}});
    const auto [from, to] = bounds(problem.domain).axes[0];
    if (form.weak && (at == from || at == to)) {
      add_to(form.weak->boundary[at == from ? 0 : 1], {force});
    } else {
      form.points.push_back({at, {force}});
    }
  }
}

PointCondition prescribed(double at, int order, const Formula& given) {
  return {{{at, derivative_of_order(order) - substitute(given, {{"x", at}})}}, order};
}

PointCondition joined_ends(const PosedProblem& problem, int order) {
  const auto [from, to] = bounds(problem.domain).axes[0];
  return {{{from, -derivative_of_order(order)}, {to, derivative_of_order(order)}}, order};
}

/// Whether the stiffness vanishes at this end, so that any bounded function meets the condition.
bool is_idle(const PointCondition::Term& term, int order, const ResidualForm& form,
             const std::array<double, 2>& ends) {
  constexpr double round_off = 1e-14;  // Of the stiffness in the middle.
  const Formula here = derivative(term.formula, derivative_of_order(order).name());
  if (jet_order(here) >= 0) return false;
  const Formula stiffness =
      derivative(form.weak->inside.back(), derivative_of_order(form.order / 2).name());
  const Formula share = here / substitute(stiffness, {{"x", (ends[0] + ends[1]) / 2}});
  return !(std::abs(*for_ordinary_unknown(share).constant()) > round_off);
}

void list_conditions(const PosedProblem& problem, ResidualForm& form) {
  if (!form.weak) {
    for (const EndCondition& each : problem.stated) {
      form.essential.push_back(each.role == EndCondition::periodic
                                   ? joined_ends(problem, each.order)
                                   : prescribed(each.at, each.order, each.given));
    }
    std::ranges::stable_sort(form.essential, {}, &PointCondition::order);
    return;
  }
  const std::array<double, 2> ends = bounds(problem.domain).axes[0];
  const auto natural_term = [&](int part, int freedom) -> PointCondition::Term {
    const Formula residual = natural_residuals(*form.weak, part, 1)[freedom];
    return {ends[part], substitute(residual, {{"x", ends[part]}, {"nx", part == 0 ? -1 : 1}})};
  };
  for (const Restraint& each : problem.restraints)
    form.essential.push_back(prescribed(each.at, each.derivative, each.value));
  for (int freedom = form.order / 2 - 1; freedom >= 0; --freedom) {
    const int order = form.order - 1 - freedom;
    if (problem.conditions[0].periodic) {
      form.essential.push_back(joined_ends(problem, freedom));
      form.natural.push_back({{natural_term(0, freedom), natural_term(1, freedom)}, order});
      continue;
    }
    for (int part = 0; part < 2; ++part) {
      if (!is_prescribed(problem, part, freedom)) {
        const PointCondition::Term term = natural_term(part, freedom);
        if (!is_idle(term, order, form, ends)) form.natural.push_back({{term}, order});
      } else if (form.order == 2) {
        form.essential.push_back(prescribed(ends[part], 0, problem.conditions[part].value));
      }
    }
  }
  std::ranges::stable_sort(form.essential, {}, &PointCondition::order);
}

}  // namespace

bool PointCondition::linear() const {
  return std::ranges::all_of(terms, [](const Term& term) {
    return degree_in(term.formula, jet_variables(1, highest_order)) <= 1;
  });
}

ResidualForm residual_form(const PosedProblem& problem, const Location& location) {
  ResidualForm form;
  if (problem.equation) {
    take_equation(problem, form);
  } else {
    vary_functional(problem, location, form);
  }
  const int d = dimension(problem.domain);
  if (d == 1) list_conditions(problem, form);

  const auto are_linear = [jet = jet_variables(d, highest_order)](const std::vector<Formula>& all) {
    return std::ranges::all_of(all, [&](const Formula& f) { return degree_in(f, jet) <= 1; });
  };
  form.linear = are_linear({form.residual}) &&
                std::ranges::all_of(form.essential, &PointCondition::linear) &&
                std::ranges::all_of(form.points, are_linear, &PointTerm::factors) &&
                (!form.weak || std::ranges::all_of(form.weak->boundary, are_linear));
  return form;
}

std::vector<PointLoad> given_loads(const PosedProblem& problem) {
  if (!problem.has_functional || dimension(problem.domain) > 1) return problem.loads;
  const Equation& equation = *problem.equation;
  const Functional functional = as_functional(problem);
  std::vector<PointLoad> loads;
  for (auto k = static_cast<int>(functional.integrals.size());
       const PointValue& point : functional.points) {
    const Formula load =
        derivative(functional.outer, term_variable(k++)) / (-2 * equation.sign * equation.factor);
    loads.push_back({point.at[0], *substitute(load, {{"x", point.at[0]}}).constant()});
  }
  return loads;
}

Formula linear_part(const Formula& f, const std::vector<std::string>& jet,
                    const std::vector<Formula>& derivatives) {
  Formula sum;
  for (std::size_t c = 0; c < jet.size(); ++c) sum = sum + derivative(f, jet[c]) * derivatives[c];
  return sum;
}

}  // namespace ritzkit::dirichlet
