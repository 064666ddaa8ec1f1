#include <ritzkit/stochastic/factors/factor.hpp>
#include <ritzkit/stochastic/factors/sparse_grid.hpp>

#include <algorithm>
#include <map>

namespace ritzkit::bayes {
namespace {

/// A product of Gauss rules, as the levels above 0 by axis.
using Levels = std::vector<std::pair<int, int>>;

/// Adds the differences along the axes from `first` on, times the product so far.
void add_differences(const std::vector<int>& caps, int first, int levels_left,
                     const Levels& product, double sign, std::map<Levels, double>& coefficients) {
  coefficients[product] += sign;
  for (int axis = first; levels_left > 0 && axis < std::ssize(caps); ++axis) {
    for (int level = 1; level <= std::min(caps[axis], levels_left); ++level) {
      Levels finer = product, coarser = product;
      finer.emplace_back(axis, level);
      if (level > 1) coarser.emplace_back(axis, level - 1);
      add_differences(caps, axis + 1, levels_left - level, finer, sign, coefficients);
      add_differences(caps, axis + 1, levels_left - level, coarser, -sign, coefficients);
    }
  }
}

}  // namespace

std::vector<GridPoint> sparse_grid(const std::vector<int>& caps, int level) {
  std::map<Levels, double> coefficients;
  add_differences(caps, 0, level, {}, 1, coefficients);
  std::vector<GridPoint> all;
  for (const auto& [product, coefficient] : coefficients) {
    if (coefficient == 0) continue;
    int count = 1;
    for (const auto& [axis, l] : product) count *= gauss_sizes[l];
    for (int i = 0; i < count; ++i) {
      GridPoint& point = all.emplace_back(GridPoint{coefficient});
      for (int rest = i; const auto& [axis, l] : product) {
        point.nodes.push_back({axis, l, rest % gauss_sizes[l]});
        rest /= gauss_sizes[l];
      }
    }
  }
  return all;
}

}  // namespace ritzkit::bayes
