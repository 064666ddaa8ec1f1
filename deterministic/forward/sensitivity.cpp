#include <ritzkit/common/variational/functional.hpp>
#include <ritzkit/deterministic/forward/builder.hpp>
#include <ritzkit/deterministic/forward/sensitivity.hpp>

#include <algorithm>
#include <functional>

namespace ritzkit::forward {
namespace {

int modes_observed(const Discretised& problem) {
  int modes = 1;
  for (const Form& observable : problem.observables) {
    for (const Term& term : observable.terms) {
      if (term.kind == Term::eigenvalue) modes = std::max(modes, term.mode + 1);
    }
  }
  return modes;
}

Layout layout_of(const Discretised& problem) {
  Layout layout{.free = problem.free};
  layout.states = problem.mass ? modes_observed(problem) * (problem.free + 1) : problem.free;
  layout.trial = Layout::theta + static_cast<int>(problem.parameters.size());
  layout.test = layout.trial + layout.states;
  layout.slots = layout.test + layout.states;
  return layout;
}

/// The least value of each formula that might not be positive. An exponential is.
std::vector<Form> least_values(const Discretised& problem) {
  std::vector<Form> forms;
  for (Term term : problem.positive) {
    if (term.f.op() == Op::exp) continue;
    term.kind = Term::minimum;
    forms.push_back({{term}, Formula::variable(term_variable(0))});
  }
  return forms;
}

/// Whether x is what `last` holds. If not, it is from now on.
bool is_repeated(std::span<const Lanes> x, std::vector<Lanes>& last) {
  const auto same = [](const Lanes& a, const Lanes& b) { return !any(a != b); };
  if (!last.empty() && std::ranges::equal(x, last, same)) return true;
  last.assign(x.begin(), x.end());
  return false;
}

}  // namespace

Compiled::Compiled(const Discretised& problem)
    : parameters(static_cast<int>(problem.parameters.size())), layout(layout_of(problem)) {
  if (problem.weak && (problem.mass || problem.floating)) {
    throw InputError({},
                     "with parameters, an equation that has no functional must have one "
                     "solution: it can have no eigenvalues, and no free constant.");
  }
  std::vector<Form> values;
  for (const Formula& value : problem.prescribed) values.push_back({.outer = value});
  prescribed = circuit_of(values, problem, layout);
  layout.prescribed = prescribed.outputs;
  positive = circuit_of(least_values(problem), problem, layout);
  observables = circuit_of(problem.observables, problem, layout);
  if (problem.mass) {
    equations = eigenvalue_equations(problem, layout);
  } else {
    const Form weak = problem.weak ? problem.equation : variation(problem.equation, problem);
    depends = dependence(weak, problem);
    equations = boundary_value_equations(weak, depends, problem, layout);
  }
  Workspace work = workspace();
  equations->prepare(work);
}

Workspace Compiled::workspace() const {
  Workspace work;
  work.value.resize(layout.slots);
  work.value[Layout::one] = 1;
  work.adjoint.resize(layout.slots);
  work.evaluators.resize(layout.programs);
  return work;
}

Sensitivity::Sensitivity(const Compiled& compiled)
    : compiled_(compiled),
      layout_(compiled.layout),
      weak_form_(compiled.equations->weak_form()),
      to_theta_(compiled.depends.moving_boundary_values ? Reach::unknowns : Reach::parameters),
      work_(compiled.workspace()),
      solver_(compiled.equations->solver()) {}

std::span<const Lanes> Sensitivity::observed(const Workspace::Plane& plane) {
  result_.resize(compiled_.observables.outputs.size());
  std::ranges::transform(compiled_.observables.outputs, result_.begin(),
                         [&](int slot) { return plane[slot]; });
  return result_;
}

std::span<const Lanes> Sensitivity::solve(std::span<const Lanes> theta, const Mask& wanted,
                                          bool is_shared) {
  last_v_.clear();
  last_w_.clear();
  std::fill_n(work_.value.begin() + layout_.test, layout_.states, Lanes{});
  std::ranges::copy(theta, work_.value.begin() + Layout::theta);
  compiled_.prescribed.values(work_);
  compiled_.positive.values(work_);
  Mask admissible = wanted;
  for (const int slot : compiled_.positive.outputs) admissible &= work_.value[slot] > 0;
  solved_ = solver_->solve(work_, admissible, is_shared);
  compiled_.observables.values(work_);
  return observed(work_.value);
}

void Sensitivity::find_state_tangent(std::span<const Lanes> v) {
  if (is_repeated(v, last_v_)) return;
  work_.tangent.assign(layout_.slots, Lanes{});
  work_.second.assign(layout_.slots, Lanes{});
  std::ranges::copy(v, work_.tangent.begin() + Layout::theta);
  compiled_.prescribed.tangents(work_);
  weak_form_.values(work_, Circuit::Test::without);
  weak_form_.tangents(work_, Circuit::Test::without);
  weak_form_.gradient(work_, weak_form_.outputs, Reach::test);
  weak_form_.seconds(work_, Reach::test);
  const std::span change = std::span(work_.tangent).subspan(layout_.trial, layout_.states);
  std::ranges::transform(std::span(work_.second).subspan(layout_.test, layout_.states),
                         change.begin(), std::negate());
  solver_->invert(change, Factors::Inverse::plain);
}

std::span<const Lanes> Sensitivity::tangent(std::span<const Lanes> v) {
  find_state_tangent(v);
  compiled_.observables.tangents(work_);
  return observed(work_.tangent);
}

void Sensitivity::seed_observables(std::span<const Lanes> w) {
  std::ranges::fill(work_.adjoint, Lanes{});
  for (std::size_t k = 0; k < w.size(); ++k)
    work_.adjoint[compiled_.observables.outputs[k]] += w[k];
  compiled_.observables.adjoints(work_, Reach::unknowns);
}

void Sensitivity::solve_for_test(const Workspace::Plane& plane) {
  const std::span test = std::span(work_.value).subspan(layout_.test, layout_.states);
  std::ranges::transform(std::span(plane).subspan(layout_.trial, layout_.states), test.begin(),
                         std::negate());
  solver_->invert(test, Factors::Inverse::transposed);
}

void Sensitivity::add_weak_form(Reach reach) {
  weak_form_.values(work_);
  for (const int slot : weak_form_.outputs) work_.adjoint[slot] += 1;
  weak_form_.adjoints(work_, reach);
  compiled_.prescribed.adjoints(work_, reach);
}

std::span<const Lanes> Sensitivity::adjoint(std::span<const Lanes> w) {
  seed_observables(w);
  solve_for_test(work_.adjoint);
  add_weak_form(to_theta_);
  return std::span(work_.adjoint).subspan(Layout::theta, compiled_.parameters);
}

std::span<const Lanes> Sensitivity::curvature(std::span<const Lanes> w, std::span<const Lanes> v) {
  find_state_tangent(v);
  seed_observables(w);
  const std::span test = std::span(work_.value).subspan(layout_.test, layout_.states);
  if (is_repeated(w, last_w_)) {
    std::ranges::copy(last_test_, test.begin());
  } else {
    solve_for_test(work_.adjoint);
    last_test_.assign(test.begin(), test.end());
  }
  add_weak_form(Reach::unknowns);

  std::ranges::fill(work_.second, Lanes{});
  for (const Circuit* circuit : {&compiled_.observables, &weak_form_}) {
    circuit->tangents(work_);
    circuit->seconds(work_, Reach::unknowns);
  }
  compiled_.prescribed.seconds(work_, Reach::unknowns);

  solve_for_test(work_.second);
  std::ranges::fill(work_.adjoint, Lanes{});
  add_weak_form(to_theta_);
  result_.resize(compiled_.parameters);
  for (int i = 0; i < compiled_.parameters; ++i)
    result_[i] = work_.second[Layout::theta + i] + work_.adjoint[Layout::theta + i];
  return result_;
}

}  // namespace ritzkit::forward
