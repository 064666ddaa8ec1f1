#include <ritzkit/common/formula/fold.hpp>
#include <ritzkit/common/formula/products.hpp>
#include <ritzkit/deterministic/problem/quotient.hpp>
#include <ritzkit/deterministic/problem/terms.hpp>

#include <algorithm>
#include <map>

namespace ritzkit::dirichlet {
namespace {

struct Fraction {
  Formula above, below = 1;
};

/// f over one fraction bar.
Fraction as_fraction(const Formula& f) {
  return fold<Fraction>(f, [](const Formula& node, std::span<const Fraction> of) -> Fraction {
    switch (node.op()) {
      case Op::negate:
        return {-of[0].above, of[0].below};
      case Op::multiply:
        return {of[0].above * of[1].above, of[0].below * of[1].below};
      case Op::divide:
        if (node.arguments()[1].constant()) return {of[0].above / of[1].above, of[0].below};
        return {of[0].above * of[1].below, of[0].below * of[1].above};
      case Op::add:
      case Op::subtract:
        if (same_formula(of[0].below, of[1].below))
          return {Formula::apply(node.op(), {of[0].above, of[1].above}), of[0].below};
        return {Formula::apply(node.op(), {of[0].above * of[1].below, of[1].above * of[0].below}),
                of[0].below * of[1].below};
      default:
        return {node};
    }
  });
}

/// The outer formula, in which an integral that is typed twice is one term.
Formula with_repeats_merged(const Functional& functional) {
  const std::vector<Integral>& integrals = functional.integrals;
  std::map<std::string, Formula> first;
  for (int k = 0; k < std::ssize(integrals); ++k) {
    const auto same = std::ranges::find_if(integrals, [&](const Integral& other) {
      return other.part == integrals[k].part &&
             same_formula(other.integrand, integrals[k].integrand);
    });
    first[term_variable(k)] =
        Formula::variable(term_variable(static_cast<int>(same - integrals.begin())));
  }
  return substitute(functional.outer, first);
}

/// The functional with this outer formula, and only the terms that it has.
Functional with_outer(const Functional& whole, const Formula& outer) {
  Functional part{.dimension = whole.dimension, .order = whole.order};
  const std::set<std::string> used = variables(outer);
  std::map<std::string, Formula> renamed;
  int k = 0;
  const auto keep = [&](auto& kept, const auto& term) {
    const std::string name = term_variable(k++);
    if (!used.contains(name)) return;
    renamed[name] = Formula::variable(term_variable(part.terms()));
    kept.push_back(term);
  };
  for (const Integral& integral : whole.integrals) keep(part.integrals, integral);
  for (const PointValue& point : whole.points) keep(part.points, point);
  part.outer = substitute(outer, renamed);
  return part;
}

/// The outer formula, with the integrals and the points numbered from these.
Formula renumbered(const Functional& functional, Index first_integral, Index first_point) {
  const Index integrals = std::ssize(functional.integrals);
  std::map<std::string, Formula> renamed;
  for (int k = 0; k < functional.terms(); ++k) {
    const Index number = k < integrals ? first_integral + k : first_point + k - integrals;
    renamed[term_variable(k)] = Formula::variable(term_variable(static_cast<int>(number)));
  }
  return substitute(functional.outer, renamed);
}

}  // namespace

bool is_quadratic_form(const Functional& functional) {
  if (functional.terms() == 0 || !is_quadratic(functional)) return false;
  const std::vector<std::string> jet = functional.jet();
  const auto vanishes = [&](const Formula& f) {
    return at_jet(f, jet, std::vector<Formula>(jet.size())).is(0);
  };
  const std::vector<Formula> weights = term_weights(functional);
  for (int k = 0; const Integral& integral : functional.integrals) {
    const bool stands_alone = !weights[k++].is(0);  // Not only as a factor of another term.
    if (!vanishes(integral.integrand)) return false;
    if (stands_alone && !std::ranges::all_of(gradient(integral.integrand, jet), vanishes))
      return false;
  }
  return at_zero_terms(functional.outer, functional).is(0) &&
         std::ranges::all_of(std::span(weights).last(functional.points.size()),
                             [](const Formula& weight) { return weight.is(0); });
}

std::optional<Quotient> split_quotient(const Functional& functional) {
  const auto [above, below] = as_fraction(with_repeats_merged(functional));
  if (below.constant()) return std::nullopt;
  Quotient quotient{with_outer(functional, above), with_outer(functional, below)};
  if (!is_quadratic_form(quotient.numerator) || !is_quadratic_form(quotient.denominator))
    return std::nullopt;
  return quotient;
}

Functional joined(const Functional& a, const Functional& b,
                  const std::function<Formula(Formula, Formula)>& combine) {
  Functional both = a;
  both.order = std::max(a.order, b.order);
  both.integrals.insert(both.integrals.end(), b.integrals.begin(), b.integrals.end());
  both.points.insert(both.points.end(), b.points.begin(), b.points.end());
  const Index integrals = std::ssize(both.integrals);
  both.outer = combine(renumbered(a, 0, integrals),
                       renumbered(b, std::ssize(a.integrals), integrals + std::ssize(a.points)));
  return both;
}

}  // namespace ritzkit::dirichlet
