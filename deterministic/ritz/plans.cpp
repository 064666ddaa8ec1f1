#include <ritzkit/deterministic/ritz/floating.hpp>
#include <ritzkit/deterministic/ritz/geometry.hpp>
#include <ritzkit/deterministic/ritz/plans.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ritzkit::dirichlet {
namespace {

bool on_box(const PosedProblem& problem) { return std::holds_alternative<Box>(problem.domain); }

/// Whether the data jump across a surface that no product rule can follow.
bool has_slanted_interface(const PosedProblem& problem) {
  return std::ranges::any_of(interfaces(problem), [&](const Formula& level) {
    return !on_box(problem) || variables(level).size() > 1;
  });
}

/// The highest degree, in the plane or in space, at which a dense solve takes about a second.
int cheap_degree(const PosedProblem& problem) {
  const bool plane = dimension(problem.domain) == 2;
  if (has_slanted_interface(problem)) return plane ? 24 : 6;
  if (problem.functional) return plane ? 24 : 8;
  if (on_box(problem)) return plane ? 44 : 12;
  return plane ? 36 : 14;
}

/// The degree of the solution from which the gaps up to `top` are estimated. A large dense system
/// serves as its own.
int reference_degree(const PosedProblem& problem, int top) {
  const int d = dimension(problem.domain);
  const int wanted = std::max(std::array{40, 12, 6}[d - 1], top + std::max(4, top / 5));
  if (has_separable_coefficients(problem) || d == 1) return wanted;
  return std::max(top, std::min(wanted, cheap_degree(problem)));
}

Basis built_in(const PosedProblem& problem, const std::string& kind, int degree, bool corners) {
  return on_box(problem) ? box_basis(problem, kind, degree)
                         : weighted_basis(problem, kind, degree, corners);
}

/// The problem whose energy is the inner product of `orthonormalised`: its own if that is positive,
/// and otherwise ∫ k(|∇φ|² + φ²/L²), where a general functional has k = 1.
PosedProblem with_positive_energy(PosedProblem problem) {
  if (!problem.functional && !problem.eigenproblem) return problem;
  problem.functional.reset();
  problem.reaction = problem.conductivity / std::pow(diameter(problem.domain), 2);
  for (Condition& condition : problem.conditions) condition.transfer = 0;
  return problem;
}

/// The same functions, mixed so that they are nearly orthonormal.
std::shared_ptr<const TrialSpace> orthonormalised(const PosedProblem& given,
                                                  const TrialSpace& space) {
  const PosedProblem problem = with_positive_energy(given);
  const auto mixed_by = [&](const Matrix& mixing) {
    return std::make_shared<TrialSpace>(problem, space.lift(), space.basis(), mixing);
  };
  Matrix mixing =
      Factorisation(DirichletIntegral(problem, space, Principle::ritz, 0)).orthonormaliser();
  if (!given.eigenproblem) return mixed_by(mixing);

  // A dependent function has become round-off. A minimum gives it no weight, but a quotient does
  // not see that it is small, so it is made 0.
  constexpr double dependent = 1e-4;  // Of the energy, which is 1 for an independent function.
  const Vector energies =
      DirichletIntegral(problem, *mixed_by(mixing), Principle::ritz, 0).stiffness().diagonal();
  for (Index j = 0; j < mixing.cols(); ++j) {
    if (energies[j] < dependent) mixing.col(j).setZero();
  }
  return mixed_by(mixing);
}

std::shared_ptr<const TrialSpace> listed_space(const PosedProblem& problem, const Lift& lift,
                                               std::vector<Formula> functions) {
  if (problem.floating) functions = centred(problem, functions);
  return std::make_shared<TrialSpace>(problem, lift, listed_basis(problem, functions));
}

/// The user's functions may be nearly dependent, so Newton's method gets them orthonormalised.
LadderPlan listed_plan(const PosedProblem& problem, const Ritz& method, const Lift& lift) {
  LadderPlan plan{.levels = method.terms, .solver = method.solver};
  if (plan.levels.empty()) {
    plan.levels.resize(method.functions.size());
    std::iota(plan.levels.begin(), plan.levels.end(), 1);
  }
  plan.space = plan.written = listed_space(
      problem, lift, {method.functions.begin(), method.functions.begin() + plan.levels.back()});
  if (method.solver.solver == Solver::newton) plan.space = orthonormalised(problem, *plan.written);
  return plan;
}

/// The monomials span what Legendre's polynomials do, so on the fast path Newton's method gets
/// those instead. On the general path it gets an ill-conditioned basis orthonormalised.
LadderPlan built_in_plan(const PosedProblem& problem, const Ritz& method, const Lift& lift) {
  LadderPlan plan{.levels = method.degree, .solver = method.solver};
  for (const int terms : method.terms) plan.levels.push_back(terms - 1);
  const int top = plan.levels.back();
  const bool newton = method.solver.solver == Solver::newton;
  const bool replaced = method.basis == "monomial" && newton && !problem.functional;
  const std::string kind = replaced ? "legendre" : method.basis;
  const bool has_best_terms = method.corners || on_box(problem) || !best_basis(problem).corners;
  const bool converges_fast = kind == "legendre" && has_best_terms && !is_broken_interval(problem);
  if (converges_fast && !problem.exact) plan.reference = reference_degree(problem, top);
  plan.space = plan.written = std::make_shared<TrialSpace>(
      problem, lift, built_in(problem, kind, plan.reference.value_or(top), method.corners));
  if (replaced) {
    const int shown = std::min(top, std::array{60, 30, 9}[dimension(problem.domain) - 1]);
    plan.written = std::make_shared<TrialSpace>(
        problem, lift, built_in(problem, "monomial", shown, method.corners));
  }
  const Basis& basis = plan.written->basis();
  const bool well_conditioned = basis.is_product() && basis.axes.orthogonal;
  if (problem.functional && newton && !well_conditioned)
    plan.space = orthonormalised(problem, *plan.written);
  return plan;
}

}  // namespace

LadderPlan ladder_plan(const PosedProblem& problem, const Ritz& method, const Lift& lift) {
  return method.functions.empty() ? built_in_plan(problem, method, lift)
                                  : listed_plan(problem, method, lift);
}

LadderPlan piecewise_plan(const PosedProblem& problem, const Lift& lift, int degree) {
  std::vector<Formula> functions =
      nodal_functions(problem, break_points(problem), degree).functions;
  if (problem.floating) functions.pop_back();  // They add up to a constant.
  const auto space = listed_space(problem, lift, functions);
  return {.space = space, .written = space, .levels = {static_cast<int>(space->size())}};
}

bool is_broken_interval(const PosedProblem& problem) {
  return dimension(problem.domain) == 1 && break_points(problem).size() > 2;
}

Ritz best_basis(const PosedProblem& problem) {
  constexpr std::size_t most_corners = 16;  // More would crowd out the polynomials.
  return {.corners = singular_corners(problem).size() <= most_corners};
}

std::vector<int> stages(const PosedProblem& problem) {
  const int d = dimension(problem.domain);
  if (d == 1) return {16, 64, 256};
  if (problem.functional && std::holds_alternative<Perforated>(problem.domain)) return {8};
  if (problem.functional) return d == 2 ? std::vector{8, 20} : std::vector{4};
  if (d == 3 && problem.infinite_energy) return {has_separable_coefficients(problem) ? 16 : 8};
  if (has_separable_coefficients(problem))
    return d == 2 ? std::vector{16, 48, 128} : std::vector{12, 32};
  if (d == 3) return has_slanted_interface(problem) ? std::vector{4} : std::vector{8, 12};
  return on_box(problem) ? std::vector{16, 32} : std::vector{12, 20};
}

std::vector<int> degrees_up_to(int top) {
  std::vector<int> degrees{0, 1, 2, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256};
  std::erase_if(degrees, [&](int degree) { return degree >= top; });
  degrees.push_back(top);
  return degrees;
}

double small_gap(const PosedProblem& problem) {
  constexpr double on_a_box = 1e-9, elsewhere = 5e-7;  // There each degree costs more.
  return on_box(problem) ? on_a_box : elsewhere;
}

Series empty_series(const Ritz& method) {
  Series series{.method = "ritz",
                .label = method.basis == "legendre" ? "Legendre" : method.basis,
                .size_name = method.terms.empty() ? "degree" : "terms"};
  if (!method.functions.empty()) {
    series.label = "own functions";
    series.size_name = "terms";
  }
  if (method.trial) {
    series.label = "own trial function";
    series.size_name = "coefficients";
  }
  if (!method.label.empty()) series.label = method.label;
  return series;
}

void count_terms(const Ritz& method, Series& series) {
  if (!method.functions.empty() || method.terms.empty()) return;
  for (Row& row : series.rows) ++*row.size;
}

}  // namespace ritzkit::dirichlet
