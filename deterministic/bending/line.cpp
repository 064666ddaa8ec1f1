#include <ritzkit/common/basis/polynomials.hpp>
#include <ritzkit/deterministic/bending/line.hpp>

#include <algorithm>

namespace ritzkit::dirichlet::bending {

Span span_along(const PosedProblem& problem, int axis) {
  const auto [from, to] = bounds(problem.domain).axes[axis];
  if (dimension(problem.domain) == 1) return {from, to, problem.restraints};
  Span span{from, to};
  for (const int side : {0, 1}) {
    const Condition& condition = problem.conditions[2 * axis + side];
    const double at = side == 0 ? from : to;
    if (!condition.natural) span.restraints.push_back({at, 0});
    if (condition.clamped) span.restraints.push_back({at, 1});
  }
  return span;
}

Formula cell_coordinate() { return Formula::variable("s"); }

std::vector<Formula> bubbles(int count) {
  const Formula s = cell_coordinate(), clamped = pow(s, 2) * pow(1 - s, 2);
  std::vector<Formula> all = ultraspherical(2 * s - 1, std::max(count, 0), 2);
  for (Formula& each : all) each = clamped * each;
  return all;
}

Line::Line(std::vector<double> nodes, std::vector<Formula> shapes,
           std::vector<std::vector<Piece>> cells, int degree)
    : nodes_(std::move(nodes)),
      shapes_(std::move(shapes)),
      cells_(std::move(cells)),
      jets_(shapes_, {cell_coordinate().name()}, highest_order),
      degree_(degree) {
  for (const std::vector<Piece>& cell : cells_) {
    if (!cell.empty()) size_ = std::max(size_, cell.back().function + 1);
  }
}

Index Line::cell_of(double x) const {
  return std::upper_bound(nodes_.begin() + 1, nodes_.end() - 1, x) - nodes_.begin() - 1;
}

Line::Table Line::table(const Array& x, int order) const {
  const Index n = x.size();
  std::vector<Index> cells(n);
  Points s(n, 1);
  Index first = size_, end = 0;
  for (Index i = 0; i < n; ++i) {
    const Index c = cells[i] = cell_of(x[i]);
    s(i) = (x[i] - nodes_[c]) / (nodes_[c + 1] - nodes_[c]);
    if (cells_[c].empty()) continue;
    first = std::min(first, cells_[c].front().function);
    end = std::max(end, cells_[c].back().function + 1);
  }
  first = std::min(first, end);
  const Matrix shapes = jets_.table(s, jets_.size());
  Table found{first, std::vector<Matrix>(order + 1, Matrix::Zero(n, end - first))};
  for (Index i = 0; i < n; ++i) {
    const double width = nodes_[cells[i] + 1] - nodes_[cells[i]];
    for (auto [function, shape, factor] : cells_[cells[i]]) {
      for (int k = 0; k <= order; ++k, factor /= width)
        found.derivatives[k](i, function - first) = factor * shapes(k * n + i, shape);
    }
  }
  return found;
}

Formula Line::function(Index i, const Formula& x) const {
  Formula right;  // The function from the cell after c on.
  bool vanishes_right = true;
  for (Index c = std::ssize(cells_); c-- > 0;) {
    const auto piece = std::ranges::find(cells_[c], i, &Piece::function);
    const bool vanishes = piece == cells_[c].end();
    Formula here;
    if (!vanishes) {
      const Formula s = (x - nodes_[c]) / (nodes_[c + 1] - nodes_[c]);
      here = piece->factor * substitute(shapes_[piece->shape], {{cell_coordinate().name(), s}});
    }
    if (c + 1 == std::ssize(cells_)) {
      right = here;
    } else if (!vanishes || !vanishes_right) {
      right = select(less(x, nodes_[c + 1]), here, right);
    }
    vanishes_right = vanishes;
  }
  return right;
}

}  // namespace ritzkit::dirichlet::bending
