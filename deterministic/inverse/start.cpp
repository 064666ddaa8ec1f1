#include <ritzkit/deterministic/equation/march.hpp>
#include <ritzkit/deterministic/inverse/start.hpp>

namespace ritzkit::dirichlet::inverse {
namespace {

/// The points of the rule × the free functions.
Matrix free_values(const TabulatedBasis& basis) {
  Matrix table = Matrix::Zero(basis.inside->data.rows(), basis.free);
  for (Index first = 0; const forward::Cell& cell : basis.inside->cells) {
    for (Index j = 0; const int function : cell.functions) {
      if (function < basis.free)
        table.col(function).segment(first, cell.points) += (*cell.shapes)[0].col(j);
      ++j;
    }
    first += cell.points;
  }
  return table;
}

}  // namespace

std::function<Points(const Points& theta)> newton_start(const ParametricProblem& problem,
                                                        const PosedPair& pair, const Trial& trial) {
  const std::optional<March> march = March::of(pair.stated, problem.variables);
  if (!march || !trial.prescribed.empty()) return {};
  const Array x = trial.basis.inside->data.col(0);
  const Matrix table = free_values(trial.basis);
  constexpr double dependent = 1e-12;  // Powers of x may be, and a start needs few digits.
  const Matrix projector = least_squares(gram(table), table.transpose(), dependent);
  std::vector<std::string> inputs{"x"};
  inputs.insert(inputs.end(), problem.variables.begin(), problem.variables.end());
  const Program lift({trial.lift}, inputs);

  return [=](const Points& theta) -> Points {
    Points values = (*march)(x, theta), at(x.size(), 1 + theta.cols());
    at.col(0) = x;
    for (Index i = 0; i < theta.rows(); ++i) {
      at.rightCols(theta.cols()).rowwise() = theta.row(i);
      values.col(i) -= lift(at).col(0);
    }
    return product(projector, values.matrix()).transpose();
  };
}

}  // namespace ritzkit::dirichlet::inverse
