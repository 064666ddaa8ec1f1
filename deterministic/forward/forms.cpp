#include <ritzkit/common/core/hash_map.hpp>
#include <ritzkit/common/formula/program.hpp>
#include <ritzkit/common/formula/rewrite.hpp>
#include <ritzkit/common/variational/functional.hpp>
#include <ritzkit/deterministic/forward/builder.hpp>
#include <ritzkit/deterministic/forward/forms.hpp>
#include <ritzkit/deterministic/forward/pattern.hpp>

#include <algorithm>
#include <iterator>
#include <set>

namespace ritzkit::forward {
namespace {

Formula term_of(std::size_t k) { return Formula::variable(term_variable(static_cast<int>(k))); }

std::vector<std::string> jet_of(const Discretised& problem) {
  return jet_variables(problem.dimension, problem.order);
}

/// Puts another form's terms after those of `form`, and returns its outer formula in them.
Formula append_terms(Form& form, const Form& other) {
  std::map<std::string, Formula> renamed;
  for (int k = 0; const Term& term : other.terms) {
    renamed[term_variable(k++)] = term_of(form.terms.size());
    form.terms.push_back(term);
  }
  return substitute(other.outer, renamed);
}

/// One formula with the same degrees as the form, in any of its variables. A factor of its own
/// keeps each term from cancelling against another.
Formula flattened(const Form& form) {
  std::map<std::string, Formula> terms;
  for (int k = 0; const Term& term : form.terms) {
    const std::string name = term_variable(k++);
    const Formula f = Formula::variable("measure of " + name) * term.f;
    terms[name] = term.kind == Term::sum ? f : call("abs", {f});
  }
  return substitute(form.outer, terms);
}

double degree_among(const Formula& f, const std::set<std::string>& names) {
  std::vector<std::string> present;
  std::ranges::copy_if(variables(f), std::back_inserter(present),
                       [&](const std::string& name) { return names.contains(name); });
  return degree_in(f, present);
}

}  // namespace

Form variation(const Form& functional, const Discretised& problem) {
  const std::vector<std::string> jet = jet_of(problem);
  std::map<std::string, Formula> weights =
      reverse_gradient(functional.outer, [](const std::string&) { return true; });
  Form weak{functional.terms};
  std::vector<Formula> summands;
  for (int k = 0; const Term& term : functional.terms) {
    const Formula& weight = weights[term_variable(k++)];
    Formula change;
    for (int c = 0; c < std::ssize(jet); ++c)
      change = change + derivative(term.f, jet[c]) * Formula::variable(test_variable(c));
    if (change.is(0)) continue;
    summands.push_back(weight * term_of(weak.terms.size()));
    weak.terms.push_back({.points = term.points, .f = change});
  }
  weak.outer = balanced_sum(summands);
  return weak;
}

Form mode_equation(const Discretised& problem) {
  Form form = variation(problem.equation, problem);
  const Formula inertia = append_terms(form, variation(*problem.mass, problem));
  const Formula mass = append_terms(form, *problem.mass);
  form.outer = form.outer - Formula::variable(mode_eigenvalue) * inertia +
               Formula::variable(mode_multiplier) * (1 - mass);
  return form;
}

Form magnitude(Form form) {
  for (Term& term : form.terms) term.f = without_cancellation(term.f);
  form.outer = without_cancellation(form.outer);
  return form;
}

std::vector<Form> least_denominators(const Form& form) {
  std::vector<Form> all;
  for (const Term& term : form.terms) {
    HashSet<const void*> seen;
    for (std::vector<Formula> open{term.f}; !open.empty();) {
      const Formula node = open.back();
      open.pop_back();
      if (node.op() == Op::select || !seen.insert(node.id()).second) continue;
      open.insert(open.end(), node.arguments().begin(), node.arguments().end());
      if (node.op() != Op::divide || jet_order(node.arguments()[1]) < 0) continue;
      for (const double sign : {1, -1})
        all.push_back({{{Term::minimum, term.points, sign * node.arguments()[1]}}, term_of(0)});
    }
  }
  return all;
}

std::vector<int> support(const Form& form) {
  const std::set<std::string> used = variables(form.outer);
  std::set<int> functions;
  for (int k = 0; const Term& term : form.terms) {
    if (!used.contains(term_variable(k++)) || !term.points) continue;
    for (const Cell& cell : term.points->cells)
      functions.insert(cell.functions.begin(), cell.functions.end());
  }
  return {functions.begin(), functions.end()};
}

std::vector<Coupling> couplings(const Form& weak, const Discretised& problem) {
  const std::vector<std::string> jet = jet_of(problem);
  std::vector<std::string> tests;
  for (int c = 0; c < std::ssize(jet); ++c) tests.push_back(test_variable(c));
  std::vector<Coupling> all;
  for (std::size_t k = 0; k < weak.terms.size(); ++k) {
    const Formula slope = derivative(weak.outer, term_of(k).name());
    const Formula& f = weak.terms[k].f;
    if (!slope.is(0) && !depends_on(f, tests) && depends_on(f, jet))
      all.push_back({{weak.terms, term_of(k)}, {weak.terms, slope}});
  }
  return all;
}

Dependence dependence(const Form& weak, const Discretised& problem) {
  const std::vector<std::string> jet = jet_of(problem);
  const std::set<std::string> theta(problem.parameters.begin(), problem.parameters.end());
  std::set<std::string> both = theta;
  both.insert(jet.begin(), jet.end());
  const auto is_fixed = [&](const Formula& f) { return degree_among(f, theta) == 0; };

  Dependence found;
  if (problem.mass) return found;
  const Formula w = flattened(weak);
  found.linear_equation = degree_in(w, jet) <= 1;
  found.fixed_matrix = found.linear_equation && std::ranges::all_of(gradient(w, jet), is_fixed);
  found.moving_boundary_values = !std::ranges::all_of(problem.prescribed, is_fixed);

  const bool u_is_fixed = is_fixed(w) && !found.moving_boundary_values;
  const auto is_affine = [&](const Formula& f) {
    return degree_among(f, u_is_fixed ? theta : both) <= 1;
  };
  found.linear_map = is_affine(w) && std::ranges::all_of(problem.prescribed, is_affine) &&
                     std::ranges::all_of(problem.positive, is_fixed, &Term::f) &&
                     std::ranges::all_of(problem.observables, is_affine, flattened);
  return found;
}

}  // namespace ritzkit::forward
