#include <ritzkit/common/formula/products.hpp>
#include <ritzkit/deterministic/problem/data.hpp>
#include <ritzkit/deterministic/problem/quotient.hpp>
#include <ritzkit/deterministic/problem/reduction.hpp>
#include <ritzkit/deterministic/problem/samples.hpp>
#include <ritzkit/deterministic/problem/value.hpp>

#include <algorithm>
#include <cmath>
#include <map>

namespace ritzkit::dirichlet {
namespace {

/// k|∇u|² + cu² − 2fu
struct DirichletForm {
  Formula k, c, f;
};

/// A quadratic integrand in that form, if it has it but for a term without u.
std::optional<DirichletForm> dirichlet_form(const Formula& integrand,
                                            const std::vector<std::string>& jet) {
  const auto at_zero = [&](const Formula& f) {
    return at_jet(f, jet, std::vector<Formula>(jet.size()));
  };
  const std::vector<Formula> first = gradient(integrand, jet);
  const auto half_second = [&](std::size_t i, std::size_t j) {
    return 0.5 * at_zero(derivative(first[i], jet[j]));
  };
  const DirichletForm form{half_second(1, 1), half_second(0, 0), -0.5 * at_zero(first[0])};
  for (std::size_t i = 1; i < jet.size(); ++i) {
    if (!at_zero(first[i]).is(0) || !same_formula(half_second(i, i), form.k)) return std::nullopt;
    for (std::size_t j = 0; j < i; ++j) {
      if (!half_second(i, j).is(0)) return std::nullopt;
    }
  }
  if (!form.f.is(0) || !at_zero(integrand).is(0)) return form;

  // The same factors, as they were typed: x²/2 and not ½(2x²/2).
  const auto at_unit = [&](std::size_t i) {
    std::vector<Formula> unit(jet.size());
    unit[i] = 1;
    return at_jet(integrand, jet, unit);
  };
  return DirichletForm{at_unit(1), at_unit(0), 0};
}

/// The part that is a point of an interval, if it is an end.
std::optional<int> end_at(const PosedProblem& problem, const PointValue& point) {
  const auto [from, to] = bounds(problem.domain).axes[0];
  if (point.at[0] == from) return 0;
  if (point.at[0] == to) return 1;
  return std::nullopt;
}

/// The functional with the prescribed values in the place of u at the ends of an interval.
Functional with_prescribed_ends(const PosedProblem& problem) {
  Functional functional = *problem.functional;
  if (functional.dimension > 1) return functional;
  std::map<std::string, Formula> known;
  for (auto k = static_cast<int>(functional.integrals.size());
       const PointValue& point : functional.points) {
    const std::optional<int> end = end_at(problem, point);
    if (end && point.component == 0 && !problem.conditions[*end].natural) {
      known[term_variable(k)] = substitute(problem.conditions[*end].value, {{"x", point.at[0]}});
    }
    ++k;
  }
  functional.outer = substitute(functional.outer, known);
  return functional;
}

/// Turns each point term ½G″u² + G′u into a load, or at an end into a flux and a transfer.
bool reduce_points(const Functional& functional, const Expansion& outer, PosedProblem& reduced) {
  for (auto k = static_cast<int>(functional.integrals.size());
       const PointValue& point : functional.points) {
    const double transfer = outer.hessian(k, k) / 2, load = -outer.gradient[k] / 2;
    ++k;
    if (transfer == 0 && load == 0) continue;
    if (functional.dimension > 1 || point.component != 0) return false;
    if (const std::optional<int> end = end_at(reduced, point)) {
      Condition& condition = reduced.conditions[*end];
      condition.transfer = condition.transfer + transfer;
      condition.value = condition.value + load;
    } else if (transfer == 0) {
      reduced.loads.push_back({point.at[0], load});
    } else {
      return false;
    }
  }
  return true;
}

bool reduce_parts(const Functional& functional, const Expansion& outer, PosedProblem& reduced) {
  for (int part = 0; part < std::ssize(reduced.conditions); ++part) {
    const Formula integrand = combined_integrand(functional, outer.gradient, part);
    if (!depends_on(integrand, functional.jet())) continue;
    Condition& condition = reduced.conditions[part];
    const std::optional<DirichletForm> form = dirichlet_form(integrand, functional.jet());
    if (!form || !form->k.is(0) || !condition.natural) return false;
    condition.transfer = form->c;
    condition.value = form->f;
  }
  return true;
}

/// F[0], if it can be had to round-off.
std::optional<double> constant_term(const PosedProblem& problem, Functional functional,
                                    const Expansion& outer) {
  constexpr double accuracy = 1e-13;  // Of its terms, as the fast paths have their own sums.
  const std::vector<std::string> jet = functional.jet();
  bool vanishes = true;
  for (Integral& integral : functional.integrals) {
    integral.integrand = at_jet(integral.integrand, jet, std::vector<Formula>(jet.size()));
    vanishes = vanishes && integral.integrand.is(0);
  }
  if (vanishes) return outer.value;
  if (std::holds_alternative<Mesh>(problem.domain)) return std::nullopt;
  const ConfirmedValue found = value_of(problem.domain, functional, 0);
  if (!(found.error <= accuracy * found.evaluation.magnitude)) return std::nullopt;
  return found.evaluation.outer.value;
}

/// ρ, if the form is ∫ρu².
std::optional<Formula> density_of(const Functional& mass) {
  const OuterFormula outer(mass);
  const auto on_part = [](const Integral& integral) { return integral.part.has_value(); };
  if (!outer.linear() || !mass.points.empty() || std::ranges::any_of(mass.integrals, on_part))
    return std::nullopt;
  const Formula integrand = combined_integrand(mass, outer(Vector::Zero(mass.terms())).gradient);
  if (jet_order(integrand) > 0) return std::nullopt;
  return substitute(integrand, {{mass.jet()[0], 1}});
}

/// With other boundary values than 0 a multiple of φ is not admissible, and a quotient is a
/// functional like any other. So it is beside an exact solution, which fixes the multiple.
bool is_free_of_scale(const PosedProblem& problem) {
  return !problem.exact &&
         std::ranges::all_of(problem.conditions, [](const auto& c) { return c.value.is(0); }) &&
         std::ranges::all_of(problem.restraints, [](const auto& r) { return r.value == 0; });
}

/// Makes a quotient's numerator the problem's F, and its denominator the mass.
void take_quotient(PosedProblem& problem) {
  if (!problem.eigenproblem && !is_free_of_scale(problem)) return;
  const std::optional<Quotient> quotient = split_quotient(*problem.functional);
  if (!quotient) return;
  Eigenproblem eigenproblem = problem.eigenproblem.value_or(Eigenproblem{});
  if (!eigenproblem.density.is(1)) {
    throw InputError(place_of(eigenproblem.density, problem),
                     "the denominator of the quotient is the mass, so there is no place for a "
                     "density beside it. Write that into the denominator.");
  }
  if (const std::optional<Formula> density = density_of(quotient->denominator)) {
    eigenproblem.density = *density;
  } else {
    eigenproblem.mass = quotient->denominator;
  }
  problem.eigenproblem = std::move(eigenproblem);
  problem.functional = quotient->numerator;
}

}  // namespace

void reduce(PosedProblem& problem) {
  take_quotient(problem);
  if (problem.fourth_order()) return;
  const Functional functional = with_prescribed_ends(problem);
  if (!is_quadratic(functional)) return;
  const Expansion outer = OuterFormula(functional)(Vector::Zero(functional.terms()));
  Matrix coupling = outer.hessian;
  coupling.diagonal().tail(std::ssize(functional.points)).setZero();
  if (!coupling.isZero(0)) return;

  const std::optional<DirichletForm> form =
      dirichlet_form(combined_integrand(functional, outer.gradient), functional.jet());
  if (!form || form->k.is(0)) return;
  PosedProblem reduced = problem;
  reduced.conductivity = form->k;
  reduced.reaction = form->c;
  reduced.source = form->f;
  if (!reduce_parts(functional, outer, reduced) || !reduce_points(functional, outer, reduced))
    return;
  const std::optional<double> constant = constant_term(problem, functional, outer);
  if (!constant) return;
  reduced.offset = *constant;
  reduced.functional.reset();
  problem = std::move(reduced);
}

Functional as_functional(const PosedProblem& problem) {
  if (problem.functional) return *problem.functional;
  Functional functional{.dimension = dimension(problem.domain)};
  const std::vector<std::string> jet = functional.jet();
  const Formula u = Formula::variable(jet[0]);
  Formula squared_gradient;
  for (const std::string& slope : std::span(jet).subspan(1)) {
    squared_gradient = squared_gradient + pow(Formula::variable(slope), 2);
  }
  const auto add_term = [&](double weight) {
    functional.outer =
        functional.outer + weight * Formula::variable(term_variable(functional.terms() - 1));
  };
  functional.integrals.push_back({problem.conductivity * squared_gradient +
                                  problem.reaction * pow(u, 2) - 2 * problem.source * u});
  add_term(1);
  for (int part = 0; part < std::ssize(problem.conditions); ++part) {
    const Condition& condition = problem.conditions[part];
    const Formula integrand = condition.transfer * pow(u, 2) - 2 * condition.value * u;
    if (!condition.natural || integrand.is(0)) continue;
    functional.integrals.push_back({integrand, part});
    add_term(1);
  }
  for (const PointLoad& load : problem.loads) {
    functional.points.push_back({{load.at}});
    add_term(-2 * load.value);
  }
  return functional;
}

Functional mass_functional(const PosedProblem& problem) {
  const Eigenproblem& eigenproblem = *problem.eigenproblem;
  if (eigenproblem.mass) return *eigenproblem.mass;
  return {.dimension = dimension(problem.domain),
          .order = problem.functional ? problem.functional->order : 1,
          .integrals = {{eigenproblem.density * pow(Formula::variable("u"), 2)}},
          .outer = Formula::variable(term_variable(0))};
}

PosedProblem with_functional(PosedProblem problem, Functional functional) {
  problem.functional = std::move(functional);
  problem.eigenproblem.reset();
  problem.conductivity = 1;
  problem.reaction = 0;
  for (Condition& condition : problem.conditions) condition.transfer = 0;
  return problem;
}

PosedProblem as_quotient(const PosedProblem& problem) {
  return with_functional(problem,
                         joined(as_functional(problem), mass_functional(problem), std::divides()));
}

PosedProblem at_eigenvalue(const PosedProblem& problem, double eigenvalue) {
  if (problem.functional || problem.eigenproblem->mass) {
    const auto less_mass = [&](const Formula& f, const Formula& m) { return f - eigenvalue * m; };
    return with_functional(problem,
                           joined(as_functional(problem), mass_functional(problem), less_mass));
  }
  PosedProblem shifted = problem;
  shifted.reaction = problem.reaction - eigenvalue * problem.eigenproblem->density;
  shifted.eigenproblem.reset();
  return shifted;
}

}  // namespace ritzkit::dirichlet
