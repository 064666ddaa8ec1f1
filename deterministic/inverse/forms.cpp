#include <ritzkit/common/basis/space.hpp>
#include <ritzkit/common/core/text.hpp>
#include <ritzkit/common/formula/interval.hpp>
#include <ritzkit/deterministic/equation/divergence.hpp>
#include <ritzkit/deterministic/inverse/forms.hpp>
#include <ritzkit/deterministic/outputs/flux.hpp>
#include <ritzkit/deterministic/problem/reduction.hpp>
#include <ritzkit/deterministic/problem/terms.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace ritzkit::dirichlet::inverse {
namespace {

Formula tested(const std::vector<Formula>& factors) {
  Formula sum;
  for (int c = 0; const Formula& factor : factors)
    sum = sum + factor * Formula::variable(forward::test_variable(c++));
  return sum;
}

StatedForm functional_form(const PosedPair& pair) {
  StatedForm form;
  form.outer = form.add(as_functional(pair.stated));
  for (const VariableLoad& load : pair.loads) {
    const Formula there = form.add({.f = Formula::variable("u"), .at = load.at});
    form.outer = form.outer - 2 * load_in_functional(pair.stated, load) * there;
  }
  return form;
}

StatedForm weak_form(const PosedPair& pair) {
  const Equation& equation = *pair.stated.equation;
  StatedForm form;
  // With this sign the highest term is positive.
  const Formula inside =
      tested(equation.weak ? equation.weak->inside : std::vector{equation.residual});
  form.outer = form.add({.f = equation.sign * inside});
  for (int part = 0; equation.weak && part < std::ssize(equation.weak->boundary); ++part) {
    const Formula f = equation.sign * tested(equation.weak->boundary[part]);
    if (!f.is(0)) form.outer = form.outer + form.add({.f = f, .parts = {part}});
  }
  for (const VariableLoad& load : pair.loads) {
    const Formula there = form.add({.f = tested({1}), .at = load.at});
    form.outer = form.outer - load.value * at_load(equation.scale, load) * there;
  }
  return form;
}

/// Anywhere in the domain, and for any θ.
bool may_be_negative(const Formula& f, const Domain& domain) {
  constexpr double far = 1e6;  // Only the sign of a parameter counts.
  std::vector<std::string> inputs = coordinates(domain);
  std::vector<Interval> box;
  for (const auto& [from, to] : bounds(domain).axes) box.push_back({from, to});
  for (const std::string& name : variables(f)) {
    if (std::ranges::count(inputs, name) > 0) continue;
    inputs.push_back(name);
    box.push_back({-far, far});
  }
  return !(IntervalProgram({f}, inputs, inputs.size())(box)[0].low >= 0);
}

/// Whether a linear equation has a term of lower order, or a condition, that can take from F. It
/// may then pass a resonance, beyond which its solution is a saddle of F. Likely values of θ cannot
/// tell, since they come from a fit that would know of no θ beyond.
bool may_be_indefinite(const PosedPair& pair) {
  const Domain& domain = pair.stated.domain;
  const Equation& equation = *pair.stated.equation;
  const std::vector<std::string> jet = jet_variables(dimension(domain), highest_order);
  if (degree_in(equation.residual, jet) > 1) return false;
  const auto takes_from_f = [&](std::span<const Formula> factors) {
    for (std::size_t c = 0; c < factors.size(); ++c) {
      if (may_be_negative(derivative(factors[c], jet[c]), domain)) return true;
    }
    return false;
  };
  const auto lower = jet_size(dimension(domain), equation.order / 2 - 1);
  return pair.typical.indefinite ||
         takes_from_f(std::span(equation.symmetric.inside).first(lower)) ||
         std::ranges::any_of(equation.symmetric.boundary, takes_from_f);
}

bool takes_weak_form(const PosedPair& pair, Principle principle) {
  const PosedProblem& stated = pair.stated;
  if (!stated.equation || stated.eigenproblem || !pair.singular.is(0)) return false;
  if (!stated.has_functional) return true;
  if (principle == Principle::minimum || pair.typical.floating) return false;
  if (principle == Principle::weak_form) return true;
  // F weights the error by the integrating factor, which may be steep for some θ.
  const bool is_weighted =
      std::ranges::count(nodes({&stated.equation->factor, 1}), Op::exp, &Formula::op) > 0;
  return is_weighted || !pair.typical.has_functional || may_be_indefinite(pair);
}

/// What multiplies the highest derivative along each axis in F.
std::vector<Formula> stiffness_in_functional(const PosedProblem& stated) {
  if (!stated.functional) return {stated.conductivity};
  const Functional functional = as_functional(stated);
  if (!is_quadratic(functional)) return {};
  std::vector<Formula> all;
  for (const std::string& x : coordinates(stated.domain)) {
    const std::string top = "u_" + std::string(functional.order, x[0]);
    all.push_back(derivative(derivative(weighted_integrand(functional), top), top));
  }
  return all;
}

/// The same in the weak form.
std::vector<Formula> stiffness_in_equation(const PosedProblem& stated) {
  const Equation& equation = *stated.equation;
  if (!equation.weak) return {};
  const std::vector<std::string> jet = jet_variables(dimension(stated.domain), equation.order / 2);
  std::vector<Formula> all;
  for (const std::string& x : coordinates(stated.domain)) {
    const std::string top = "u_" + std::string(equation.order / 2, x[0]);
    const Formula& flux = equation.weak->inside[std::ranges::find(jet, top) - jet.begin()];
    all.push_back(equation.sign * derivative(flux, top));
  }
  return all;
}

/// The coefficients that have to be positive, as far as parameters can change that.
std::vector<Formula> positive_data(const PosedProblem& stated, bool weak) {
  std::vector<Formula> all = weak ? stiffness_in_equation(stated) : stiffness_in_functional(stated);
  // A part of the domain may have no mass.
  if (stated.eigenproblem)
    all.push_back(stated.eigenproblem->density + std::numeric_limits<double>::min());
  std::erase_if(all, [](const Formula& f) { return jet_order(f) >= 0 || !has_parameters(f); });
  return all;
}

class ObservableForms {
 public:
  explicit ObservableForms(const PosedPair& pair)
      : pair_(pair), stated_(pair.stated), dimension_(dimension(stated_.domain)) {}

  StatedForm operator()(const Observable& observable) const {
    StatedForm form;
    if (observable.kind == Observable::point_value) {
      form.outer = form.add(point_value(observable));
    } else if (observable.kind == Observable::eigenvalue) {
      const int modes = stated_.eigenproblem ? stated_.eigenproblem->modes : 0;
      require_among(observable, modes, "eigenvalue", "Raise modes.");
      form.outer = form.add({.kind = forward::Term::eigenvalue, .mode = observable.number});
    } else {
      require_among(observable, std::ssize(stated_.outputs), "output", "Add it to outputs.");
      form.outer = output(stated_.outputs[observable.number], observable.location, form);
    }
    return form;
  }

 private:
  static void require_among(const Observable& observable, Index count, const std::string& noun,
                            const std::string& cure) {
    if (observable.number >= 0 && observable.number < count) return;
    throw InputError(observable.location,
                     fmt::format("this is {} number {}, and the problem has {}. {}", noun,
                                 observable.number + 1, counted(count, noun), cure));
  }

  [[nodiscard]] Formula of_solution(const Formula& f) const {
    return shifted(f, pair_.singular, dimension_);
  }

  [[nodiscard]] StatedTerm point_value(const Observable& observable) const {
    const std::vector<std::string> jet = jet_variables(dimension_, highest_order);
    const std::vector<double>& at = observable.at;
    if (std::ssize(at) != dimension_) {
      throw InputError(observable.location,
                       fmt::format("a point of this domain has {}, not {}.",
                                   counted(dimension_, "coordinate"), at.size()));
    }
    const Points point = Points::Map(at.data(), 1, dimension_);
    if (!point.allFinite() || !contains_typed_point(stated_.domain, point)) {
      throw InputError(observable.location,
                       fmt::format("{} is taken at {}, which is outside the domain. Move the point "
                                   "inside or onto the boundary.",
                                   stated_.unknown, point_text(point)));
    }
    if (observable.component < 0 || observable.component >= std::ssize(jet)) {
      throw InputError(observable.location,
                       fmt::format("the derivatives of {} go up to the order {}.", stated_.unknown,
                                   highest_order));
    }
    const VariableLoad there{{at.begin(), at.end()}};
    if (!std::isfinite(
            for_ordinary_unknown(at_load(pair_.singular, there)).constant().value_or(0))) {
      throw InputError(observable.location,
                       fmt::format("{} is infinite at {}, where a point source is. Move the point.",
                                   stated_.unknown, point_text(point)));
    }
    return {.f = of_solution(Formula::variable(jet[observable.component])), .at = there.at};
  }

  Formula output(const PosedOutput& posed, const Location& location, StatedForm& form) const {
    const Formula outer = form.add(posed.functional);
    for (StatedTerm& term : form.terms) term.f = of_solution(term.f);
    std::map<std::string, Formula> further;
    for (const OutputTerm& term : posed.terms) {
      if (term.kind == OutputTerm::flux) {
        further[term.variable] = flux(term.parts, location, form);
      } else if (term.kind == OutputTerm::eigenvalue) {
        further[term.variable] = form.add({.kind = forward::Term::eigenvalue, .mode = term.mode});
      } else {
        if (!pair_.singular.is(0) && term.parts.empty()) {
          throw InputError(location,
                           "the solution is infinite at a point source. Take this "
                           "extreme over a part of the boundary.");
        }
        const auto kind =
            term.kind == OutputTerm::maximum ? forward::Term::maximum : forward::Term::minimum;
        further[term.variable] = form.add({kind, of_solution(term.of), term.parts});
      }
    }
    return substitute(outer, further);
  }

  /// By the residual, as `flux_form` has it, to which the loads and the singular part add.
  Formula flux(const std::vector<int>& parts, const Location& location, StatedForm& form) const {
    if (!stated_.has_functional || (stated_.equation && !stated_.equation->factor.constant())) {
      throw InputError(location, fmt::format("this problem has no conductivity k for a flux. Write "
                                             "it out, as in integral({}_x*nx, part).",
                                             stated_.unknown));
    }
    const std::string lambda = "first eigenvalue";
    const FluxForm found = flux_form(stated_, parts, Formula::variable(lambda));
    if (is_infinite(pair_.typical, found.v)) {
      throw InputError(location,
                       "this flux is infinite, for the boundary values jump at the end "
                       "of its part. Make them meet, or take it over another part.");
    }
    Formula sum = form.add(found.sum, found.v);
    if (stated_.eigenproblem)
      sum = substitute(sum, {{lambda, form.add({.kind = forward::Term::eigenvalue})}});
    for (const int part : parts) {
      const Formula known =
          stated_.conductivity * normal_derivative(pair_.singular, stated_.domain);
      if (!known.is(0)) sum = sum + form.add({.f = known, .parts = {part}});
      for (const VariableLoad& load : pair_.loads) {
        const auto [from, to] = bounds(stated_.domain).axes[0];
        const Formula& x = load.at[0];
        const Formula share = at_load(hat(stated_.domain, {part}), load);
        sum =
            sum - select(less(from, x) * less(x, to), load_in_functional(stated_, load) * share, 0);
      }
    }
    return sum;
  }

  const PosedPair& pair_;
  const PosedProblem& stated_;
  int dimension_;
};

}  // namespace

Formula StatedForm::add(StatedTerm term) {
  terms.push_back(std::move(term));
  return Formula::variable(term_variable(static_cast<int>(terms.size()) - 1));
}

Formula StatedForm::add(const Functional& functional, const Indicator& v) {
  std::map<std::string, Formula> renamed;
  int k = 0;
  for (const auto& [integrand, part] : functional.integrals) {
    renamed[term_variable(k++)] =
        add({.f = integrand, .parts = part ? std::vector{*part} : std::vector<int>(), .v = v});
  }
  const std::vector<std::string> jet = jet_variables(functional.dimension, highest_order);
  for (const auto& [at, component] : functional.points) {
    renamed[term_variable(k++)] =
        add({.f = Formula::variable(jet[component]), .at = {at.begin(), at.end()}});
  }
  return substitute(functional.outer, renamed);
}

void Forms::for_each_form(const std::function<void(StatedForm&)>& work) {
  work(equation);
  if (mass) work(*mass);
  for (StatedForm& form : observables) work(form);
}

std::vector<const StatedTerm*> Forms::equation_terms() const {
  std::vector<const StatedTerm*> all;
  for (const StatedTerm& term : equation.terms) all.push_back(&term);
  if (!mass) return all;
  for (const StatedTerm& term : mass->terms) all.push_back(&term);
  return all;
}

std::vector<const StatedTerm*> Forms::terms() const {
  std::vector<const StatedTerm*> all = equation_terms();
  for (const StatedForm& form : observables) {
    for (const StatedTerm& term : form.terms) all.push_back(&term);
  }
  return all;
}

Forms forms_of(const PosedPair& pair, Principle principle,
               const std::vector<Observable>& observables) {
  Forms forms{.weak = takes_weak_form(pair, principle)};
  forms.equation = forms.weak ? weak_form(pair) : functional_form(pair);
  forms.positive = positive_data(pair.stated, forms.weak);
  forms.positive.insert(forms.positive.end(), pair.in_domain.begin(), pair.in_domain.end());
  if (pair.stated.eigenproblem) {
    StatedForm& mass = forms.mass.emplace();
    mass.outer = mass.add(mass_functional(pair.stated));
  }
  std::ranges::transform(observables, std::back_inserter(forms.observables), ObservableForms(pair));
  return forms;
}

Formula shifted(const Formula& f, const Formula& known, int dimension) {
  if (known.is(0) || jet_order(f) < 0) return f;
  const std::vector<std::string> jet = jet_variables(dimension, jet_order(f));
  std::vector<Formula> sums = with_gradients({known}, position_variables(dimension), jet_order(f));
  for (std::size_t c = 0; c < jet.size(); ++c) sums[c] = Formula::variable(jet[c]) + sums[c];
  return at_jet(f, jet, sums);
}

int order_of(const Formula& f, int dimension) {
  const std::set<std::string> used = variables(f);
  int order = -1;
  for (int c = 0; const std::string& name : jet_variables(dimension, highest_order)) {
    if (used.contains(name) || used.contains(forward::test_variable(c)))
      order = jet_order(Formula::variable(name));
    ++c;
  }
  return order;
}

}  // namespace ritzkit::dirichlet::inverse
