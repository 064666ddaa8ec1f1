#include <ritzkit/common/formula/antiderivative.hpp>
#include <ritzkit/common/formula/products.hpp>
#include <ritzkit/common/formula/vocabulary.hpp>
#include <ritzkit/deterministic/equation/energy.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace ritzkit::dirichlet {
namespace {

bool is_symmetric(const std::vector<Formula>& factors, const std::vector<std::string>& jet,
                  const IdentityTest& test) {
  for (std::size_t i = 0; i < jet.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const Formula at_i = i < factors.size() ? factors[i] : 0;
      const Formula at_j = j < factors.size() ? factors[j] : 0;
      if (!test.vanishes(derivative(at_i, jet[j]) - derivative(at_j, jet[i]))) return false;
    }
  }
  return true;
}

/// L with ∂L/∂u_c = 2 · factors[c], its highest derivatives first.
std::optional<Formula> integrand_of(std::vector<Formula> factors, std::vector<std::string> jet,
                                    const IdentityTest& test) {
  jet.resize(factors.size());
  Formula bending;
  if (jet.size() == jet_variables(2, 2).size() &&
      same_formula(factors[3], factors[5])) {  // D (Δu)²
    bending = derivative(factors[3], "u_xx") * pow(Formula("u_xx + u_yy"), 2);
    factors[3] = factors[5] = 0;
  }
  std::ranges::reverse(jet);
  std::ranges::reverse(factors);
  for (Formula& factor : factors) factor = 2 * factor;
  const std::optional<Formula> found = potential_of(factors, jet, test);
  return found ? std::optional(simplified(bending + *found)) : found;
}

Formula without_eigenvalue(const Formula& f) {
  return simplified(substitute(f, {{eigenvalue_variable, 0}}));
}

Formula mass_in(const Formula& f) { return simplified(-derivative(f, eigenvalue_variable)); }

Functional sum_of(int dimension, int order, std::vector<Integral> integrals) {
  std::erase_if(integrals, [](const Integral& each) { return each.integrand.is(0); });
  Functional sum{.dimension = dimension, .order = order, .integrals = std::move(integrals)};
  for (int k = 0; k < sum.terms(); ++k) sum.outer = sum.outer + Formula::variable(term_variable(k));
  return sum;
}

/// M, from the terms of F − λM.
void adopt_mass(std::vector<Integral> terms, int order, const EquationSamples& samples,
                PosedProblem& problem) {
  const Equation& equation = *problem.equation;
  const int d = dimension(problem.domain);
  for (Integral& term : terms) term.integrand = mass_in(term.integrand);
  const Functional mass = sum_of(d, order, terms);
  const auto is_positive = [&](const Integral& term) {
    return (samples(term.integrand) > 0).any();
  };
  if (std::ranges::none_of(mass.integrals, is_positive)) {
    throw InputError(
        equation.location,
        mass.integrals.empty()
            ? fmt::format("neither the equation nor a natural condition has the eigenvalue, {}.",
                          equation.eigenvalue)
            : fmt::format("with this sign the eigenvalues fall without limit, so there are no "
                          "lowest ones. Write -{0} for {0}, as in -{1}'' = {0}*{1}.",
                          equation.eigenvalue, problem.unknown));
  }
  const Integral& first = mass.integrals[0];
  if (mass.terms() == 1 && !first.part && jet_order(first.integrand) == 0) {
    problem.eigenproblem->density = simplified(substitute(first.integrand, {{"u", 1}}));
  } else {
    problem.eigenproblem->mass = mass;
  }
}

/// Sets the keys, if the weak form is ∫ k∇u·∇v + (cu − f)v + ∮ (au − h)v.
bool adopt_keys(const WeakForm& weak, const IdentityTest& test, PosedProblem& problem) {
  const std::vector<std::string> jet = jet_variables(dimension(problem.domain));
  const auto is_affine = [](const Formula& f) {
    return jet_order(f) <= 0 && degree_in(f, {"u"}) <= 1;
  };
  const auto slope = [](const Formula& f, const std::string& component) {
    return without_eigenvalue(derivative(f, component));
  };
  const auto datum = [](const Formula& f) {
    return without_eigenvalue(-substitute(f, {{"u", 0}}));
  };
  if (weak.inside.size() != jet.size() || !is_affine(weak.inside[0])) return false;
  const Formula k = slope(weak.inside[1], jet[1]);
  if (jet_order(k) >= 0) return false;
  for (std::size_t c = 1; c < jet.size(); ++c) {
    const Formula flux = without_eigenvalue(weak.inside[c]);
    if (!test.vanishes(flux - k * Formula::variable(jet[c]))) return false;
  }
  for (const std::vector<Formula>& factors : weak.boundary) {
    if (!factors.empty() && !is_affine(factors[0])) return false;
  }
  problem.conductivity = k;
  problem.reaction = slope(weak.inside[0], "u");
  problem.source = datum(weak.inside[0]);
  for (std::size_t part = 0; part < weak.boundary.size(); ++part) {
    if (weak.boundary[part].empty()) continue;
    problem.conditions[part].transfer = slope(weak.boundary[part][0], "u");
    problem.conditions[part].value = datum(weak.boundary[part][0]);
  }
  return true;
}

/// The functional of these terms and of the problem's point loads, which it takes over.
void adopt_functional(std::vector<Integral> terms, int order, PosedProblem& problem) {
  const Location& location = problem.equation->location;
  for (Integral& term : terms) {
    const Formula integrand = without_eigenvalue(term.integrand);
    term.integrand = integrand.typed_as(in_own_names(problem, integrand), location);
  }
  Functional functional = sum_of(dimension(problem.domain), order, terms);
  std::vector<PointSource> loads = std::exchange(problem.point_sources, {});
  if (!loads.empty() && order == 1) {
    throw InputError(location,
                     "in more than one dimension a point load has infinite energy, which is "
                     "allowed only for -div(k*grad(u)) + c*u = f. Spread it over a small region.");
  }
  for (const PointLoad& load : std::exchange(problem.loads, {}))
    loads.push_back({{load.at}, load.value});
  for (const PointSource& load : loads) {
    functional.outer =
        functional.outer - 2 * load.value * Formula::variable(term_variable(functional.terms()));
    functional.points.push_back({load.at});
  }
  for (Condition& condition : problem.conditions) {
    if (condition.natural) condition.value = condition.transfer = 0;
  }
  problem.functional = functional;
  problem.typed = {functional, in_own_names(problem, functional), location};
}

Syntax with_names(Syntax syntax, const std::function<Syntax(const std::string&)>& meaning) {
  if (syntax.kind == Syntax::Kind::name) return meaning(syntax.text);
  for (Syntax& argument : syntax.arguments) argument = with_names(argument, meaning);
  return syntax;
}

}  // namespace

std::string adopt_energy(const WeakForm& weak, const EquationSamples& samples,
                         PosedProblem& problem) {
  const IdentityTest& test = samples.test();
  const int order = problem.equation->order / 2;
  const std::vector<std::string> jet = jet_variables(dimension(problem.domain), order);
  const auto too_high = [&](const Formula& f) { return jet_order(f) > order; };
  if (std::ranges::any_of(weak.inside, too_high) || !is_symmetric(weak.inside, jet, test))
    return "it is not self-adjoint";
  const std::optional<Formula> inside = integrand_of(weak.inside, jet, test);
  if (!inside) return "the integral of its nonlinear term has no closed form that Ritzkit knows";
  std::vector<Integral> terms{{*inside}};
  for (int part = 0; const std::vector<Formula>& factors : weak.boundary) {
    const std::optional<Formula> term =
        is_symmetric(factors, jet, test) ? integrand_of(factors, jet, test) : std::nullopt;
    if (!term) {
      return fmt::format(
          "no energy was found for the conditions on {}, as for a load that follows "
          "the slope",
          parts(problem.domain)[part]);
    }
    terms.push_back({*term, part++});
  }
  if (problem.eigenproblem) adopt_mass(terms, order, samples, problem);

  const Formula weight = problem.equation->sign * problem.equation->factor;
  const auto weight_at = [&](const std::vector<double>& at) {
    return evaluate(weight, problem.domain, Points::Map(at.data(), 1, std::ssize(at)))[0];
  };
  for (PointLoad& load : problem.loads) load.value *= weight_at({load.at});
  for (PointSource& load : problem.point_sources) load.value *= weight_at(load.at);
  if (!adopt_keys(weak, test, problem)) adopt_functional(terms, order, problem);
  return "";
}

Syntax in_own_names(const PosedProblem& problem, const Formula& f, const std::vector<double>& at) {
  return with_names(written_out(f), [&](const std::string& name) -> Syntax {
    if (name == eigenvalue_variable && problem.equation)
      return {Syntax::Kind::name, problem.equation->eigenvalue};
    const int order = jet_order(Formula::variable(name));
    if (order < 0) return {Syntax::Kind::name, name};
    const bool line = dimension(problem.domain) == 1;
    Syntax own{at.empty() ? Syntax::Kind::name : Syntax::Kind::call,
               problem.unknown + (line ? std::string(order, '\'') : name.substr(1))};
    for (const double x : at) own.arguments.push_back(Formula(x).syntax());
    return own;
  });
}

Syntax in_own_names(const PosedProblem& problem, const Functional& functional) {
  std::map<std::string, Syntax> terms;
  for (const auto& [integrand, part] : functional.integrals) {
    Syntax term{Syntax::Kind::call, "integral", 0, {in_own_names(problem, integrand)}};
    if (part) term.arguments.push_back({Syntax::Kind::name, parts(problem.domain)[*part]});
    if (part && functional.dimension == 1)
      term = in_own_names(problem, integrand, {bounds(problem.domain).axes[0][*part]});
    terms.emplace(term_variable(static_cast<int>(terms.size())), term);
  }
  for (const PointValue& point : functional.points) {
    const Formula component = Formula::variable(functional.jet()[point.component]);
    terms.emplace(term_variable(static_cast<int>(terms.size())),
                  in_own_names(problem, component, point.at));
  }
  return with_names(functional.outer.syntax(), [&](const std::string& name) {
    return terms.contains(name) ? terms.at(name) : Syntax{Syntax::Kind::name, name};
  });
}

}  // namespace ritzkit::dirichlet
