#include <ritzkit/deterministic/forward/factors.hpp>

#include <algorithm>
#include <cmath>
#include <type_traits>

// Supernodes are taken from left to right. Each gets its entries of K, loses the products of the
// earlier ones that reach it, and is then eliminated as a dense panel. `Number` is double or Lanes.

namespace ritzkit::forward {
namespace {

using Supernode = Elimination::Supernode;

/// A pivot below this share of its diagonal entry is the round-off of a singular matrix.
constexpr double least_pivot = 1e-14;

/// Calls `work.operator()<width>()`, so that loops over a panel's row are unrolled.
template <class Work>
void with_width(int width, const Work& work) {
  static_assert(Elimination::widest == 8);
  // clang-format off
  switch (width) {
    case 1:  return work.template operator()<1>();
    case 2:  return work.template operator()<2>();
    case 3:  return work.template operator()<3>();
    case 4:  return work.template operator()<4>();
    case 5:  return work.template operator()<5>();
    case 6:  return work.template operator()<6>();
    case 7:  return work.template operator()<7>();
    default: return work.template operator()<8>();
  }
  // clang-format on
}

/// target(i, j) −= Σₖ left(i, k) dₖ right(j, k), for the first `count` rows j of the source and all
/// its `height` rows i. `row_in_panel` says where a row begins in the target.
template <int count, class Number>
void subtract_product(Number* target, const int* row_in_panel, int first_column, const Number* left,
                      const Number* right, const Number* pivots, const int* rows, int height,
                      int width) {
  Number scaled[Elimination::widest][count];
  int columns[count];
#pragma GCC unroll 8
  for (int j = 0; j < count; ++j) {
    columns[j] = rows[j] - first_column;
    for (int k = 0; k < width; ++k) scaled[k][j] = right[j * width + k] * pivots[k];
  }
  for (int i = 0; i < height; ++i, left += width) {
    Number* row = target + row_in_panel[rows[i]];
    Number sums[count];
#pragma GCC unroll 8
    for (int j = 0; j < count; ++j) sums[j] = row[columns[j]];
    for (int k = 0; k < width; ++k) {
#pragma GCC unroll 8
      for (int j = 0; j < count; ++j) sums[j] -= left[k] * scaled[k][j];
    }
#pragma GCC unroll 8
    for (int j = 0; j < count; ++j) row[columns[j]] = sums[j];
  }
}

/// Turns the first `count` numbers of a row into those of its factor, given the first rows of the
/// `other` factor.
template <int width, class Number>
void eliminate_row(Number* row, int count, const Number* other, const Number* reciprocals) {
  Number unscaled[width] = {};
#pragma GCC unroll 8
  for (int j = 0; j < width; ++j) {
    if (j >= count) break;
    unscaled[j] = row[j];
#pragma GCC unroll 8
    for (int k = 0; k < j; ++k) unscaled[j] -= unscaled[k] * other[j * width + k];
    row[j] = unscaled[j] * reciprocals[j];
  }
}

template <int width, class Number>
void eliminate_panel(Number* lower, Number* upper, int height, Number* pivots,
                     Number* reciprocals) {
  for (int i = 0; i < height; ++i) {
    Number *left = lower + i * width, *right = upper + i * width;
    eliminate_row<width>(left, i, upper, reciprocals);
    if (upper != lower) eliminate_row<width>(right, i, lower, reciprocals);
    if (i >= width) continue;
    Number pivot = left[i];
    for (int k = 0; k < i; ++k) pivot -= left[k] * pivots[k] * right[k];
    pivots[i] = pivot;
    reciprocals[i] = 1 / pivot;
  }
}

/// `entry(place)` is a value of K.
template <class Panels, class Entry>
Mask factorise_panels(const Elimination& plan, Panels& panels, std::vector<int>& row_in_panel,
                      const Entry& entry) {
  using Number = decltype(entry(0));
  const int n = plan.sparsity.size();
  const bool symmetric = plan.sparsity.symmetric();
  panels.lower.resize(plan.numbers);
  if (!symmetric) panels.upper.resize(plan.numbers);
  panels.pivots.resize(n);
  panels.reciprocals.resize(n);
  row_in_panel.resize(n);
  Number *lower = panels.lower.data(), *upper = symmetric ? lower : panels.upper.data();

  Mask regular = every_lane();
  for (std::size_t s = 0; s < plan.supernodes.size(); ++s) {
    const Supernode& node = plan.supernodes[s];
    for (int i = 0; i < node.height; ++i) row_in_panel[plan.rows[node.rows + i]] = i * node.width;
    const auto gather = [&](Number* own, const Number* other, const auto& entries) {
      Number* panel = own + node.panel;
      std::fill_n(panel, node.height * node.width, Number{});
      for (const auto [value, place] : entries[s]) panel[place] = entry(value);
      for (const Elimination::Update& update : plan.updates[s]) {
        const Supernode& source = plan.supernodes[update.source];
        const std::size_t from = source.panel + update.first * source.width;
        with_width(update.count, [&]<int count>() {
          subtract_product<count>(panel, row_in_panel.data(), node.first, own + from, other + from,
                                  &panels.pivots[source.first],
                                  &plan.rows[source.rows + update.first],
                                  source.height - update.first, source.width);
        });
      }
    };
    gather(lower, upper, plan.lower_entries);
    if (!symmetric) gather(upper, lower, plan.upper_entries);
    with_width(node.width, [&]<int width>() {
      eliminate_panel<width>(lower + node.panel, upper + node.panel, node.height,
                             &panels.pivots[node.first], &panels.reciprocals[node.first]);
    });
    for (int j = node.first; j < node.first + node.width; ++j) {
      const Lanes pivot = panels.pivots[j];
      const Lanes diagonal = entry(plan.sparsity.diagonal(plan.order[j]));
      regular &= (symmetric ? pivot : absolute(pivot)) > least_pivot * absolute(diagonal);
    }
  }
  return regular;
}

/// x ← L⁻¹ x, for the columns of one panel.
template <int width, class Number>
void substitute_down(const Number* panel, const int* rows, int height, Lanes* x) {
  Lanes known[width];
#pragma GCC unroll 8
  for (int j = 0; j < width; ++j) {
    known[j] = x[rows[0] + j];
#pragma GCC unroll 8
    for (int k = 0; k < j; ++k) known[j] -= panel[j * width + k] * known[k];
    x[rows[0] + j] = known[j];
  }
  for (int i = width; i < height; ++i) {
    Lanes sum = x[rows[i]];
#pragma GCC unroll 8
    for (int k = 0; k < width; ++k) sum -= panel[i * width + k] * known[k];
    x[rows[i]] = sum;
  }
}

/// x ← U⁻ᵀ x, likewise.
template <int width, class Number>
void substitute_up(const Number* panel, const int* rows, int height, Lanes* x) {
  Lanes sums[width];
#pragma GCC unroll 8
  for (int k = 0; k < width; ++k) sums[k] = x[rows[0] + k];
  for (int i = height - 1; i >= width; --i) {
    const Lanes known = x[rows[i]];
#pragma GCC unroll 8
    for (int k = 0; k < width; ++k) sums[k] -= panel[i * width + k] * known;
  }
#pragma GCC unroll 8
  for (int j = width - 1; j >= 0; --j) {
    x[rows[0] + j] = sums[j];
#pragma GCC unroll 8
    for (int k = 0; k < j; ++k) sums[k] -= panel[j * width + k] * sums[j];
  }
}

/// A step of unit curvature where a pivot is negative, and none elsewhere.
Lanes unit_escape(const Lanes& reciprocal) {
  Lanes step{};
  for (int lane = 0; lane < lane_count; ++lane)
    step.set(lane, std::sqrt(std::max(0.0, -reciprocal[lane])));
  return step;
}

template <class Panels>
void solve_with_panels(const Elimination& plan, const Panels& panels, Factors::Inverse inverse,
                       std::vector<Lanes>& x) {
  using enum Factors::Inverse;
  const auto *down = panels.lower.data(),
             *up = plan.sparsity.symmetric() ? down : panels.upper.data();
  if (inverse == transposed) std::swap(down, up);
  for (const Supernode& node : plan.supernodes) {
    with_width(node.width, [&]<int width>() {
      substitute_down<width>(down + node.panel, &plan.rows[node.rows], node.height, x.data());
    });
  }
  for (std::size_t j = 0; j < x.size(); ++j) {
    const Lanes reciprocal = panels.reciprocals[j];
    x[j] *= inverse == positive ? absolute(reciprocal) : reciprocal;
    if (inverse == escape) x[j] = unit_escape(reciprocal);
  }
  for (auto node = plan.supernodes.rbegin(); node != plan.supernodes.rend(); ++node) {
    with_width(node->width, [&]<int width>() {
      substitute_up<width>(up + node->panel, &plan.rows[node->rows], node->height, x.data());
    });
  }
}

}  // namespace

Mask Factors::factorise(std::span<const Lanes> matrix, std::optional<int> only) {
  shared_ = only.has_value();
  if (shared_) {
    return factorise_panels(*plan_, one_, row_in_panel_,
                            [&](int place) -> double { return matrix[place][*only]; });
  }
  return factorise_panels(*plan_, each_, row_in_panel_, [&](int place) { return matrix[place]; });
}

void Factors::solve(std::span<Lanes> x, Inverse inverse, std::vector<Lanes>& room) const {
  room.resize(x.size());
  for (std::size_t j = 0; j < x.size(); ++j) room[j] = x[plan_->order[j]];
  if (shared_) {
    solve_with_panels(*plan_, one_, inverse, room);
  } else {
    solve_with_panels(*plan_, each_, inverse, room);
  }
  for (std::size_t j = 0; j < x.size(); ++j) x[plan_->order[j]] = room[j];
}

}  // namespace ritzkit::forward
