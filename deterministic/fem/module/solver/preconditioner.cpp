#include <ritzkit/deterministic/fem/module/solver/direct.hpp>
#include <ritzkit/deterministic/fem/module/solver/preconditioner.hpp>

namespace ritzkit::dirichlet::fem {
namespace {

/// Up to this ratio of conductivities in one cell, multigrid takes some tens of iterations.
constexpr double most_contrast = 100;

}  // namespace

Preconditioner::Preconditioner(const MeshedProblem& meshed,
                               std::shared_ptr<const Stiffness> stiffness, bool rough,
                               LinearLevels linear)
    : stiffness_(std::move(stiffness)), contrasted_(stiffness_->cells_of_contrast(most_contrast)) {
  const NodalSpace& space = *stiffness_->space();
  const bool easy =
      !meshed.stretched() && space.ranks.sum(static_cast<double>(contrasted_.size())) == 0;
  multigrid_ =
      rough && easy ? smoother(stiffness_) : multigrid(meshed, stiffness_, std::move(linear));
  // Along a curve the factors cost next to nothing. Over a surface they wait until they are needed.
  if (space.element.dimension < 3) {
    tried_contrasted_ = true;
    solve_directly_on(contrasted_);
  }
}

void Preconditioner::apply(Vector& r, Vector& z) {
  if (!direct_) return multigrid_->cycle(r, z);
  direct_(r, step_);
  z += step_;
  multigrid_->subtract(step_, r);
  multigrid_->cycle(r, z, true);
  direct_(r, step_);
  z += step_;
}

bool Preconditioner::damp() {
  if (std::exchange(damped_, true)) return false;
  multigrid_->damp();
  return true;
}

bool Preconditioner::solve_more_directly() {
  if (!std::exchange(tried_contrasted_, true) && solve_directly_on(contrasted_)) return true;
  return !std::exchange(tried_all_, true) && solve_directly_on(stiffness_->space()->cells->all());
}

bool Preconditioner::solve_directly_on(const std::vector<int>& cells) {
  Level::Map solver = direct_solver(*stiffness_, cells);
  if (!solver) return false;
  direct_ = std::move(solver);
  step_.resize(multigrid_->size());
  return true;
}

}  // namespace ritzkit::dirichlet::fem
