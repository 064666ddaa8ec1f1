#include <ritzkit/deterministic/checks/checks.hpp>
#include <ritzkit/deterministic/domain/edges.hpp>
#include <ritzkit/deterministic/outputs/flux.hpp>
#include <ritzkit/deterministic/problem/reduction.hpp>
#include <ritzkit/deterministic/problem/samples.hpp>
#include <ritzkit/deterministic/problem/terms.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::dirichlet {
namespace {

/// Half of F, as its integrands and the weights of its point values. For the Dirichlet integral
/// ∂L/∂(∇u) is then k∇φ.
class HalfFunctional {
 public:
  explicit HalfFunctional(const PosedProblem& problem) : functional(as_functional(problem)) {
    functional.outer = 0.5 * functional.outer;
    weights = term_weights(functional);
  }

  [[nodiscard]] Formula integrand(std::optional<int> part = {}) const {
    return weighted_integrand(functional, part);
  }

  Functional functional;
  std::vector<Formula> weights;
};

void add_integral(Functional& sum, const Formula& integrand, std::optional<int> part,
                  const Formula& weight = 1) {
  if (integrand.is(0)) return;
  sum.outer = sum.outer + weight * Formula::variable(term_variable(sum.terms()));
  sum.integrals.push_back({integrand, part});
}

/// Σ ∂L/∂uₐ vₐ: the variation of an integrand in the direction v.
Formula variation(const Formula& integrand, const std::vector<std::string>& jet,
                  const std::vector<Formula>& v) {
  Formula sum;
  for (std::size_t a = 0; a < jet.size(); ++a) sum = sum + derivative(integrand, jet[a]) * v[a];
  return sum;
}

/// A function that vanishes on one edge and is positive in the domain. That of a straight edge is
/// constant on the ellipses whose foci are its ends.
Formula distance_like(const Edge& edge) {
  const Formula x = Formula::variable("x"), y = Formula::variable("y");
  if (const auto& curve = edge.curve) {
    const Formula level = pow((x - curve->center.real()) / curve->a, 2) +
                          pow((y - curve->center.imag()) / curve->b, 2);
    return std::abs(curve->b) * call("abs", {call("sqrt", {level}) - 1});
  }
  const auto to = [&](Complex z) {
    return call("sqrt", {pow(x - z.real(), 2) + pow(y - z.imag(), 2)});
  };
  return to(edge.from) + to(edge.to) - std::abs(edge.to - edge.from);
}

/// Σ 1/distance over these parts.
Formula nearness(const Domain& domain, const std::vector<int>& parts) {
  Formula sum;
  if (const auto* box = std::get_if<Box>(&domain)) {
    for (const int part : parts) {
      const Formula x = Formula::variable(coordinates(domain)[part / 2]);
      const auto [from, to] = box->axes[part / 2];
      sum = sum + 1 / ((part % 2 == 0 ? x - from : to - x) + hair(domain));
    }
    return sum;
  }
  for (const Edge& edge : edges(domain)) {
    if (std::ranges::count(parts, edge.part) > 0)
      sum = sum + 1 / (distance_like(edge) + hair(domain));
  }
  return sum;
}

/// The share of the point terms between the ends.
Formula interior_loads(const HalfFunctional& half, const Domain& domain, const Formula& v) {
  const auto [from, to] = bounds(domain).axes[0];
  Formula sum;
  for (Index k = std::ssize(half.functional.integrals);
       const PointValue& point : half.functional.points) {
    const Formula& weight = half.weights[k++];
    const double x = point.at[0];
    if (x > from && x < to) sum = sum + weight * substitute(v, {{"x", x}});
  }
  return sum;
}

}  // namespace

Formula hat(const Domain& domain, const std::vector<int>& ends) {
  const auto [from, to] = bounds(domain).axes[0];
  const Formula rising = (Formula::variable("x") - from) / (to - from);
  Formula v;
  for (const int end : ends) v = v + (end == 0 ? 1 - rising : rising);
  return v;
}

void check_flux(const PosedProblem& problem, const Location& location) {
  const std::string& u = problem.unknown;
  if (problem.fourth_order()) {
    throw InputError(location, fmt::format("a beam or a plate has no flux. Write the moment or the "
                                           "shear force out, as in EI*{0}''(0) or EI*{0}'''(0).",
                                           u));
  }
  const auto is_plain = [&](const Functional& functional) {
    const bool only_loads = std::ranges::all_of(functional.points, [&](const PointValue& point) {
      return functional.dimension == 1 && point.component == 0;
    });
    return only_loads && OuterFormula(functional).linear();
  };
  const bool general_mass = problem.eigenproblem && problem.eigenproblem->mass;
  // Beside an integrating factor the flux could mean two things.
  const bool rescaled =
      problem.equation && (!problem.equation->factor.constant() || !problem.equation->scale.is(1));
  if (problem.has_functional && !rescaled && !general_mass && is_plain(as_functional(problem)))
    return;
  throw InputError(location,
                   fmt::format("this problem has no conductivity k for the flux ∫ k ∂{0}/∂n. Write "
                               "it out, as in integral({0}_x*nx, part).",
                               u));
}

FluxForm flux_form(const PosedProblem& problem, const std::vector<int>& parts,
                   const Formula& first_eigenvalue) {
  const int d = dimension(problem.domain);
  const HalfFunctional half(problem);
  const std::vector<std::string> jet = half.functional.jet();
  FluxForm form{.sum = {.dimension = d}};
  const auto add_residual = [&](const std::vector<Formula>& v) {
    add_integral(form.sum, variation(half.integrand(), jet, v), {});
    if (!problem.eigenproblem) return;
    const Formula inertia = problem.eigenproblem->density * Formula::variable(jet[0]) * v[0];
    add_integral(form.sum, inertia, {}, -first_eigenvalue);
  };
  if (d == 1) {
    const Formula v = hat(problem.domain, parts);
    add_residual(with_gradient(v, problem.domain));
    form.sum.outer = form.sum.outer + interior_loads(half, problem.domain, v);
    return form;
  }

  const auto is_chosen = [&](int part) { return std::ranges::count(parts, part) > 0; };
  const int count = static_cast<int>(problem.conditions.size());
  for (int part = 0; part < count; ++part) {
    if (problem.conditions[part].natural) continue;
    (is_chosen(part) ? form.v.chosen : form.v.others).push_back(part);
  }
  std::vector<Formula> v(jet.size()), normal{0};
  for (int a = 0; a <= d && !form.v.chosen.empty(); ++a)
    v[a] = Formula::variable(Indicator::jet[a]);
  for (const std::string& axis : coordinates(problem.domain))
    normal.push_back(Formula::variable("n" + axis));
  add_residual(v);

  // What v takes in of other parts, or misses of these, comes from their data or the gradient.
  for (int part = 0; part < count; ++part) {
    const Condition& condition = problem.conditions[part];
    const Formula flux = condition.natural && !condition.periodic
                             ? -derivative(half.integrand(part), jet[0])
                             : variation(half.integrand(), jet, normal);
    add_integral(form.sum, ((is_chosen(part) ? 1 : 0) - v[0]) * flux, part);
  }
  return form;
}

bool is_infinite(const PosedProblem& problem, const Indicator& v) {
  if (!problem.infinite_energy) return false;
  const Samples samples(problem);
  PosedProblem pair = problem;
  const auto jump_between = [&](int a, int b) {
    std::ranges::fill(pair.conditions, Condition{.natural = true});
    for (const int part : {a, b}) pair.conditions[part] = problem.conditions[part];
    // One formula for both may jump within a part, where the two infinities cancel.
    const bool alike = pair.conditions[a].value.id() == pair.conditions[b].value.id();
    return boundary_jump(pair, samples) && !(alike && jump_within_part(pair, samples));
  };
  return std::ranges::any_of(v.chosen, [&](int a) {
    return std::ranges::any_of(v.others, [&](int b) { return jump_between(a, b); });
  });
}

Formula normal_derivative(const Formula& f, const Domain& domain) {
  Formula sum;
  for (const std::string& axis : coordinates(domain)) {
    sum = sum + derivative(f, axis) * Formula::variable("n" + axis);
  }
  return sum;
}

Formula indicator_formula(const Domain& domain, const Indicator& v) {
  if (v.chosen.empty()) return 0;
  if (v.others.empty()) return 1;
  const Formula chosen = nearness(domain, v.chosen);
  return chosen / (chosen + nearness(domain, v.others));  // Shepard's interpolation
}

}  // namespace ritzkit::dirichlet
