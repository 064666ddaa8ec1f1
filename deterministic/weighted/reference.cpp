#include <ritzkit/common/formula/rewrite.hpp>
#include <ritzkit/deterministic/ritz/discretisation.hpp>
#include <ritzkit/deterministic/weighted/reference.hpp>
#include <ritzkit/deterministic/weighted/weighted.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

namespace ritzkit::dirichlet {
namespace {

/// Sets the reference's doubt, if the checks allow one.
void check_reference(const PosedProblem& problem, const ResidualForm& form, int degree,
                     double change, const std::stop_token& stop, WeightedReference& reference) {
  // Of the terms of R. A singular corner keeps it near a few percent; a solution that has missed a
  // layer or a load has it near 1.
  constexpr double small_residual = 0.2;
  const bool on_box = std::holds_alternative<Box>(problem.domain);
  WeightedResidual other{.weighting = on_box ? Weighting::collocation : Weighting::least_squares};
  try {
    check(problem, other);
  } catch (const InputError&) {
    return;
  }
  const WeightedPotential& solution = *reference.solution;
  const Approximation second = approximate(problem, form, other, degree, &solution, stop);
  if (!second.row.converged || residual_size(problem, form, solution).share > small_residual)
    return;
  reference.check = second.potential;
  reference.doubt = std::max(change, distance(problem, solution, second.potential.get()).energy);
}

}  // namespace

Distance distance(const PosedProblem& problem, const WeightedPotential& a,
                  const WeightedPotential* b) {
  const Resolution resolution =
      resolution_for(problem, {a.resolution(), (b ? b : &a)->resolution()}, 1);
  const Rule rule = interior_rule(problem.domain, resolution)[0].rule;
  Points e = a.with_gradient(rule.points);
  if (b) e -= b->with_gradient(rule.points);
  const double squared = (rule.weights * e.col(0).square()).sum();
  const double slopes = (rule.weights * e.rightCols(e.cols() - 1).square().rowwise().sum()).sum();
  double largest = e.col(0).abs().maxCoeff();
  if (dimension(problem.domain) == 1) {  // A finer look costs nothing here, and has the ends.
    const auto [from, to] = bounds(problem.domain).axes[0];
    const Array x = Array::LinSpaced(2001, from, to);
    for (const double each : b ? Array(a(x) - (*b)(x)) : a(x))
      largest = std::fmax(largest, std::abs(each));
  }
  return {slopes + squared / std::pow(diameter(problem.domain), 2), std::sqrt(squared), largest};
}

ResidualSize residual_size(const PosedProblem& problem, const ResidualForm& form,
                           const WeightedPotential& u) {
  const Rule rule =
      interior_rule(problem.domain, resolution_for(problem, {u.resolution()}, 0))[0].rule;
  const auto norm = [&](const Formula& f) {
    return std::sqrt((rule.weights * u.put_into(f, rule.points).square()).sum() /
                     rule.weights.sum());
  };
  // With u/Lⁿ beside its n-th derivative, u″ = 0 has terms to compare with.
  const Formula leading = derivative(form.residual, "u_" + std::string(form.order, 'x'));
  const Formula least =
      leading * Formula::variable("u") / std::pow(diameter(problem.domain), form.order);
  const double size = norm(form.residual);
  return {size, size == 0 ? 0 : size / norm(without_cancellation(form.residual + least))};
}

std::vector<int> usual_degrees(const PosedProblem& problem, const ResidualForm& form) {
  const int d = dimension(problem.domain);
  int top = std::array{256, 32, 8}[d - 1];
  if (d == 2 && (form.order == 4 || !std::holds_alternative<Box>(problem.domain))) top = 16;
  if (d == 1 && form.order > 2) top = 96;
  if (is_pieced(problem, form, {})) {
    constexpr int most_unknowns = 500, highest = 64;
    top = std::min(highest, most_unknowns / static_cast<int>(piece_ends(problem, form).size() - 1));
  }
  std::vector<int> degrees{0, 1, 2, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256};
  std::erase_if(degrees, [&](int degree) { return degree > top; });
  return degrees;
}

WeightedReference weighted_reference(const PosedProblem& problem, const ResidualForm& form,
                                     const WeightedPotential* judge, const std::stop_token& stop) {
  // Shares of the energy at which to stop: nine digits where they come cheap, and else four.
  const double goal = dimension(problem.domain) == 1 ? 1e-18 : 1e-8;
  constexpr double far_better = 1e-4;  // So that the errors of the row have two digits.
  constexpr int least_degree = 6;      // Below it, symmetry alone can make two degrees agree.
  constexpr double fall_margin = 10;   // The changes may fall that much more slowly than they did.
  WeightedReference reference;
  double change = 0;
  const std::vector<int> degrees = usual_degrees(problem, form);
  for (const int degree : degrees) {
    const std::shared_ptr<const WeightedPotential> before = reference.solution;
    const Approximation& next = reference.ladder.emplace_back(
        approximate(problem, form, WeightedResidual{}, degree, before.get(), stop));
    reference.solution = next.row.converged ? next.potential : nullptr;
    reference.doubt = HUGE_VAL;
    const double change_before = std::exchange(change, 0);
    if (!before || !reference.solution) continue;
    change = distance(problem, *next.potential, before.get()).energy;
    if (degree < least_degree) continue;

    double enough = goal * distance(problem, *next.potential).energy;
    if (judge)
      enough =
          std::max(enough, far_better * distance(problem, *judge, next.potential.get()).energy);
    // What is left is the next change: at most this one, and less if the changes fall fast.
    const double left = change * std::fmin(1, fall_margin * change / change_before);
    if (left > enough && degree != degrees.back()) continue;
    check_reference(problem, form, degree, left, stop, reference);
    if (reference.doubt <= enough) break;
  }
  return reference;
}

}  // namespace ritzkit::dirichlet
