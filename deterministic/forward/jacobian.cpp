#include <ritzkit/deterministic/forward/jacobian.hpp>

#include <algorithm>

namespace ritzkit::forward {
namespace {

/// x ← x − along (by·x) / (by·along)
void project(std::span<Lanes> x, const Vector& along, const Vector& by) {
  Lanes share{};
  for (std::size_t i = 0; i < x.size(); ++i) share += by[i] * x[i];
  share /= by.head(x.size()).dot(along.head(x.size()));
  for (std::size_t i = 0; i < x.size(); ++i) x[i] -= along[i] * share;
}

}  // namespace

std::shared_ptr<const PointSet> domain_points(const Discretised& problem) {
  const auto size = [](const Term& term) { return term.points->data.rows(); };
  return std::ranges::max_element(problem.equation.terms, {}, size)->points;
}

Points function_centres(const Discretised& problem) {
  const std::shared_ptr<const PointSet> mesh = domain_points(problem);
  if (problem.dimension == 1 || mesh->cells.size() == 1) return {};
  Points sums = Points::Zero(problem.free, problem.dimension);
  Array counts = Array::Zero(problem.free);
  for (Index first = 0; const Cell& cell : mesh->cells) {
    const Points sum = mesh->data.block(first, 0, cell.points, problem.dimension).colwise().sum();
    for (const int i : cell.functions) {
      if (i >= problem.free) continue;
      sums.row(i) += sum;
      counts[i] += static_cast<double>(cell.points);
    }
    first += cell.points;
  }
  return sums.colwise() / counts.max(1);
}

Jacobian::Jacobian(const Form& weak, const Discretised& problem, Layout& layout)
    : layout_(layout),
      assembler_(weak, problem, layout),
      elimination_(Sparsity(problem.free, !problem.weak, assembler_.positions()),
                   function_centres(problem)),
      floating_(problem.floating) {
  assembler_.find_places(elimination_.sparsity);
}

void Jacobian::assemble(Workspace& work, std::vector<Lanes>& matrix) const {
  assembler_.assemble(work, matrix);
  if (!floating_) return;
  // A spring holds u at one place. Under loads that balance it is slack, and changes nothing.
  Index held = 0;
  floating_->constant.head(layout_.free).cwiseAbs().maxCoeff(&held);
  Lanes stiffness{};
  for (int i = 0; i < layout_.free; ++i)
    stiffness += absolute(matrix[elimination_.sparsity.diagonal(i)]) / layout_.free;
  matrix[elimination_.sparsity.diagonal(static_cast<int>(held))] +=
      where(stiffness == 0, 1, stiffness);
}

Mask Jacobian::factorise_fixed(Workspace& work, Factors& factors) const {
  std::vector<Lanes> matrix;
  residual(work);
  assemble(work, matrix);
  return factors.factorise(matrix, 0);
}

void Jacobian::solve(const Factors& factors, std::span<Lanes> x, Factors::Inverse inverse,
                     std::vector<Lanes>& room) const {
  if (floating_) project(x, floating_->integrals, floating_->constant);
  factors.solve(x, inverse, room);
  centre(x);
}

void Jacobian::centre(std::span<Lanes> x) const {
  if (floating_) project(x, floating_->constant, floating_->integrals);
}

}  // namespace ritzkit::forward
