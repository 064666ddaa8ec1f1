#include <ritzkit/deterministic/forward/sparsity.hpp>

#include <Eigen/OrderingMethods>
#include <Eigen/SparseCore>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>
#include <utility>

namespace ritzkit::forward {
namespace {

class Dissection {
 public:
  Dissection(const Sparsity& graph, const Points& centres)
      : graph_(graph), centres_(centres), bins_(graph.size(), outside) {}

  /// Puts the unknowns in order, in place.
  void order(std::span<int> unknowns) {
    if (unknowns.size() < 3) return;
    Cut best;
    for (int axis = 0; axis < centres_.cols(); ++axis) {
      Cut cut = best_cut(unknowns, axis);
      if (cut.thickness < best.thickness) best = std::move(cut);
    }
    if (best.first.empty()) return;
    auto next = unknowns.begin();
    for (const auto* part : {&best.first, &best.second, &best.separator})
      next = std::ranges::copy(*part, next).out;
    order(unknowns.first(best.first.size()));
    order(unknowns.subspan(best.first.size(), best.second.size()));
  }

 private:
  static constexpr int outside = -1;

  struct Cut {
    double thickness = HUGE_VAL;  ///< The separator's size over the product of the halves'.
    std::vector<int> first, second, separator;
  };

  /// The unknowns go into as many bins along the axis. A cut after some bin has as its separator
  /// those before it that reach a neighbour beyond.
  Cut best_cut(std::span<const int> unknowns, int axis) {
    const int n = static_cast<int>(unknowns.size());
    const auto coordinate = [&](int i) { return centres_(i, axis); };
    const auto [lowest, highest] = std::ranges::minmax(unknowns, {}, coordinate);
    const double from = coordinate(lowest), length = coordinate(highest) - from;
    if (!(length > 0)) return {};
    for (const int i : unknowns) bins_[i] = static_cast<int>((coordinate(i) - from) / length * n);

    std::vector<int> reach(n), lying(n + 1), ending(n + 1);
    for (int k = 0; k < n; ++k) {
      for (const int neighbour : graph_.row(unknowns[k]))
        reach[k] = std::max(reach[k], bins_[neighbour]);
      ++lying[bins_[unknowns[k]]];
      ++ending[reach[k]];
    }
    Cut cut;
    int last_bin = outside;
    for (int bin = 0, before = 0, first = 0; bin < n; ++bin) {
      before += lying[bin];
      first += ending[bin];
      if (first == 0 || before == n) continue;
      const double thickness = (before - first) / (static_cast<double>(first) * (n - before));
      if (thickness >= cut.thickness) continue;
      cut.thickness = thickness;
      last_bin = bin;
    }
    for (int k = 0; k < n; ++k) {
      const int i = unknowns[k];
      if (reach[k] <= last_bin) {
        cut.first.push_back(i);
      } else {
        (bins_[i] > last_bin ? cut.second : cut.separator).push_back(i);
      }
      bins_[i] = outside;
    }
    return cut;
  }

  const Sparsity& graph_;
  const Points& centres_;
  std::vector<int> bins_;
};

}  // namespace

Sparsity::Sparsity(int size, bool symmetric, const std::vector<Position>& positions)
    : symmetric_(symmetric) {
  const auto is_kept = [&](Position at) { return !symmetric || at.column <= at.row; };
  std::vector<std::size_t> ends(size + 1);
  for (const Position at : positions) {
    if (is_kept(at)) ++ends[at.row + 1];
  }
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<int> by_row(ends.back());
  for (const Position at : positions) {
    if (is_kept(at)) by_row[ends[at.row]++] = at.column;
  }

  std::vector<int> last_row(size, nowhere);  // In which each column was seen.
  for (std::size_t k = 0; int i : std::views::iota(0, size)) {
    columns_.push_back(i);
    last_row[i] = i;
    for (; k < ends[i]; ++k) {
      if (std::exchange(last_row[by_row[k]], i) != i) columns_.push_back(by_row[k]);
    }
    std::sort(columns_.begin() + starts_.back(), columns_.end());
    starts_.push_back(static_cast<int>(columns_.size()));
    diagonal_.push_back(place({i, i}));
  }
}

int Sparsity::place(Position position) const {
  const std::span columns = row(position.row);
  const auto found = std::ranges::lower_bound(columns, position.column);
  if (found == columns.end() || *found != position.column) return nowhere;
  return starts_[position.row] + static_cast<int>(found - columns.begin());
}

Sparsity Sparsity::graph() const {
  std::vector<Position> both;
  both.reserve(2 * columns_.size());
  for (int i = 0; i < size(); ++i) {
    for (const int j : row(i)) both.insert(both.end(), {{i, j}, {j, i}});
  }
  return {size(), false, both};
}

std::vector<int> minimum_degree(const Sparsity& graph) {
  const int n = graph.size();
  if (n == 0) return {};
  Eigen::SparseMatrix<float> pattern(n, n);
  pattern.reserve(graph.entries());
  for (int j = 0; j < n; ++j) {
    pattern.startVec(j);
    for (const int i : graph.row(j)) pattern.insertBack(i, j) = 1;
  }
  pattern.finalize();
  Eigen::AMDOrdering<int>::PermutationType order;
  Eigen::AMDOrdering<int>()(pattern, order);
  return {order.indices().begin(), order.indices().end()};
}

std::vector<int> nested_dissection(const Sparsity& graph, const Points& centres) {
  std::vector<int> order(graph.size());
  std::iota(order.begin(), order.end(), 0);
  Dissection(graph, centres).order(order);
  return order;
}

}  // namespace ritzkit::forward
