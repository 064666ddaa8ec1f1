#include <ritzkit/common/formula/fold.hpp>
#include <ritzkit/common/variational/language.hpp>
#include <ritzkit/deterministic/inverse/rules.hpp>
#include <ritzkit/deterministic/inverse/separation.hpp>
#include <ritzkit/deterministic/problem/data.hpp>
#include <ritzkit/deterministic/problem/reduction.hpp>
#include <ritzkit/deterministic/problem/weak_form.hpp>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet::inverse {
namespace {

/// The integrals of a form, with a number for the test function and for the v of a flux.
std::vector<Integral> integrals_of(const StatedForm& form, int dimension) {
  constexpr double ordinary = 0.37;  // No term drops out for it.
  std::map<std::string, Formula> numbers;
  for (int c = 0; c < std::ssize(jet_variables(dimension, 2)); ++c)
    numbers[forward::test_variable(c)] = ordinary;
  for (const std::string& name : Indicator::jet) numbers[name] = ordinary;
  std::vector<Integral> all;
  for (const StatedTerm& term : form.terms) {
    if (term.kind != forward::Term::sum || !term.at.empty()) continue;
    all.push_back({substitute(term.f, numbers)});
    if (!term.parts.empty()) all.back().part = term.parts[0];
  }
  return all;
}

std::vector<DomainDatum> data_among(const std::vector<Integral>& integrals, int dimension) {
  const Functional any{.dimension = dimension, .order = highest_order};
  std::vector<DomainDatum> all;
  for (const Integral& integral : integrals) {
    for (const Formula& datum : data_in(integral.integrand, any)) {
      const auto is_flat = [&](const std::string& x) { return derivative(datum, x).is(0); };
      if (!std::ranges::all_of(position_variables(dimension), is_flat))
        all.push_back({datum, Role::density, integral.part.value_or(-1)});
    }
  }
  return all;
}

/// Whether f has a difference such as x − θ or x/θ − 1 within a function, which then moves with θ.
/// An exponential does not: exp(x − θ) only grows or shrinks.
bool moves_with_parameters(const Formula& f) {
  struct Found {
    bool parameters = false, position = false, shifted = false, moves = false;
  };
  const auto rule = [](const Formula& node, std::span<const Found> of) {
    Found found{std::ranges::any_of(of, &Found::parameters),
                std::ranges::any_of(of, &Found::position), std::ranges::any_of(of, &Found::shifted),
                std::ranges::any_of(of, &Found::moves)};
    switch (node.op()) {
      case Op::variable:
        return is_parameter(node.name()) ? Found{.parameters = true} : Found{.position = true};
      case Op::add:
      case Op::subtract:
        found.shifted = found.shifted || (found.position && found.parameters);
        break;
      case Op::multiply:
        found.moves = found.moves || (of[0].shifted && of[1].shifted);
        break;
      case Op::negate:
      case Op::select:
      case Op::exp:
        break;
      case Op::divide:
        found.moves = found.moves || of[1].shifted;
        break;
      default:
        found.moves = found.moves || found.shifted;
    }
    return found;
  };
  return fold<Found>(f, rule).moves;
}

/// A datum that has features of this width all over the domain, or over a part of its boundary.
DomainDatum ripples(const Domain& domain, double width, int part) {
  constexpr double growth = 1.4;
  constexpr int most_steps = 12;
  DomainDatum datum{.part = part};
  double wave_number = 1 / width;
  for (int step = 0; step < most_steps; ++step, wave_number *= growth) {
    datum.formula = 1;
    for (const std::string& x : coordinates(domain))
      datum.formula = datum.formula * call("cos", {wave_number * Formula::variable(x) + 1});
    if (Features(domain, {datum}).finest() <= width) break;
  }
  return datum;
}

/// What a datum with parameters may be, beyond what it is at the typical θ.
std::vector<DomainDatum> variants(const DomainDatum& datum, const ParametricProblem& problem,
                                  const PosedPair& pair) {
  const Domain& domain = pair.typical.domain;
  std::vector<DomainDatum> all;
  if (separated({datum.formula})) return all;  // Its shapes are the same for every θ.
  std::vector<double> widths;
  for (const Vector& theta : pair.likely) {
    const DomainDatum there{substitute(datum.formula, problem.values(theta)), datum.role,
                            datum.part};
    const double width = Features(domain, {there}).between_jumps().finest();
    if (!std::isfinite(width)) continue;
    all.push_back(there);
    widths.push_back(width);
  }
  if (widths.empty() || !moves_with_parameters(datum.formula)) return all;
  // Nearly the narrowest, as far as a few hundred thousand points allow.
  std::ranges::sort(widths);
  const double least = diameter(domain) / std::array{2000, 100, 20}[dimension(domain) - 1];
  return {ripples(domain, std::max(widths[widths.size() / 4], least), datum.part)};
}

}  // namespace

PosedProblem rule_problem(const ParametricProblem& problem, const PosedPair& pair,
                          const Forms& forms) {
  const int d = dimension(pair.typical.domain);
  const std::map<std::string, Formula> typical = problem.values(pair.likely[0]);
  std::vector<Integral> integrals = integrals_of(forms.equation, d), observed;
  if (forms.mass) std::ranges::move(integrals_of(*forms.mass, d), std::back_inserter(integrals));
  for (const StatedForm& form : forms.observables)
    std::ranges::move(integrals_of(form, d), std::back_inserter(observed));

  std::vector<DomainDatum> more = data_among(observed, d);
  // No rule could follow a point source to its tip.
  if (!pair.singular.is(0) && !observed.empty()) more = {{pair.blunted}};
  std::vector<DomainDatum> varying = data_among(integrals, d);
  varying.insert(varying.end(), more.begin(), more.end());
  for (DomainDatum& datum : more) datum.formula = substitute(datum.formula, typical);
  for (const DomainDatum& datum : varying)
    std::ranges::move(variants(datum, problem, pair), std::back_inserter(more));

  Functional all{.dimension = d, .integrals = std::move(integrals)};
  all.integrals.insert(all.integrals.end(), observed.begin(), observed.end());
  for (Integral& integral : all.integrals) {
    integral.integrand = substitute(integral.integrand, typical);
    all.order = std::max(all.order, jet_order(integral.integrand));
  }
  for (const StatedTerm* term : forms.equation_terms()) {
    if (term->at.empty() || !term->at[0].constant()) continue;
    std::vector<double>& at = all.points.emplace_back().at;
    for (const Formula& x : term->at) at.push_back(*x.constant());
  }
  for (int k = 0; k < all.terms(); ++k) all.outer = all.outer + Formula::variable(term_variable(k));

  PosedProblem rules = with_functional(pair.typical, std::move(all));
  rules.has_functional = true;
  rules.exact.reset();
  if (more.empty()) return rules;
  std::ranges::move(data_of(pair.typical), std::back_inserter(more));
  rules.features = Features(rules.domain, more);
  return rules;
}

bool has_moving_data(const PosedProblem& stated) {
  std::vector<Integral> integrals =
      (stated.has_functional ? as_functional(stated) : residual_integral(stated)).integrals;
  if (stated.eigenproblem) integrals.push_back({stated.eigenproblem->density});
  return std::ranges::any_of(data_among(integrals, dimension(stated.domain)), moves_with_parameters,
                             &DomainDatum::formula);
}

bool has_smooth_features(const PosedProblem& problem) {
  return std::isfinite(problem.features.between_jumps().finest());
}

}  // namespace ritzkit::dirichlet::inverse
