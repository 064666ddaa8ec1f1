#include <ritzkit/deterministic/problem/reduction.hpp>
#include <ritzkit/deterministic/ritz/solution.hpp>

namespace ritzkit::dirichlet {

RitzSetting::RitzSetting(PosedProblem problem, std::shared_ptr<const TrialSpace> solved_on,
                         std::shared_ptr<const TrialSpace> as_written, Principle principle,
                         int level)
    : space(std::move(solved_on)),
      written(std::move(as_written)),
      problem_(std::move(problem)),
      principle_(principle),
      level_(level) {}

const BasisJets& RitzSetting::jets(int order) const {
  const std::scoped_lock lock(mutex_);
  return jets_.try_emplace(order, *space, order).first->second;
}

std::optional<Matrices> RitzSetting::matrices(Index count) const {
  constexpr Index most = 2500;  // The matrices are full, so this is 50 MB for each.
  if (count == 0 || count > std::min(most, written->size())) return std::nullopt;
  if (problem_.functional && !is_quadratic(*problem_.functional)) return std::nullopt;
  Basis basis = written->basis();
  basis.functions.resize(count);
  const TrialSpace first(problem_, written->lift(), std::move(basis));

  const auto integral = discretise(problem_, first, principle_, level_);
  Matrices found{.stiffness = integral->stiffness().sparseView()};
  if (problem_.eigenproblem) {
    const PosedProblem mass = mass_problem(problem_);
    found.mass = discretise(mass, first, principle_, level_)->stiffness().sparseView();
  } else {
    found.load = integral->load().head(count);
  }
  return found;
}

Points RitzSolution::jet(const Points& points, int order) const {
  if (order < 2) return RitzPotential::jet(points, order);
  Points all = setting_->jets(order)(points, coefficients_);
  if (!all.allFinite())  // On the boundary a weight can be 0/0, which the gradient steps around.
    all.leftCols(1 + points.cols()) = with_gradient(points);
  return all;
}

PosedProblem mass_problem(const PosedProblem& problem) {
  PosedProblem mass = with_functional(problem, mass_functional(problem));
  if (problem.eigenproblem->mass) return mass;
  mass.functional.reset();
  mass.conductivity = 0;
  mass.reaction = problem.eigenproblem->density;
  return mass;
}

}  // namespace ritzkit::dirichlet
