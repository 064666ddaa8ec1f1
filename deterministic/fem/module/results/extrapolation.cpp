#include <ritzkit/deterministic/fem/module/results/estimate.hpp>
#include <ritzkit/deterministic/fem/module/results/extrapolation.hpp>

namespace ritzkit::dirichlet::fem {
namespace {

/// A cell with this many times the mean share has an order of its own. In the others the error may
/// nearly vanish by chance, so they are taken together.
constexpr double outstanding_means = 4;

/// The factor by which the gap may be off, if each halving to come is missed as the last one was.
constexpr double most_factor = 1.4;

/// A gap that falls more slowly than by this factor is that of a corner, which has a few cells, or
/// of a layer or wave that is not yet resolved. That falls steadily too, until it is.
constexpr double slow_fall = 0.3;
constexpr Index most_slow_cells = 12;

/// A part of the gap, and the factor by which one halving has lowered it.
struct FallingPart {
  double gap = 0, fall = 1;
  Index cells = 1;
};

std::vector<FallingPart> falling_parts(const Vector& coarse, const Vector& fine) {
  const Vector of_children =
      fine.reshaped(fine.size() / coarse.size(), coarse.size()).colwise().sum();
  std::vector<FallingPart> parts;
  const auto add = [&](double before, double after, Index cells) {
    if (after > 0) parts.push_back({after, std::min(1.0, after / before), cells});
  };
  const double outstanding = outstanding_means * of_children.mean();
  double rest_before = 0, rest_after = 0;
  for (Index cell = 0; cell < coarse.size(); ++cell) {
    if (of_children(cell) > outstanding) {
      add(coarse(cell), of_children(cell), 1);
    } else {
      rest_before += coarse(cell);
      rest_after += of_children(cell);
    }
  }
  add(rest_before, rest_after, coarse.size() - std::ssize(parts));
  return parts;
}

}  // namespace

std::optional<double> extrapolated_gap(const NestedShares& shares, double halvings) {
  const auto& [coarse, middle, fine] = shares.of_mesh;
  double forecast = 0;
  for (const FallingPart& part : falling_parts(coarse, middle)) forecast += part.gap * part.fall;
  const double miss = std::abs(std::log(forecast / fine.sum()));
  if (!(std::max(halvings, 1.0) * miss <= std::log(most_factor))) return std::nullopt;

  double sum = 0;
  Index slow_cells = 0;
  for (const auto& [gap, fall, cells] : falling_parts(middle, fine)) {
    if (fall > slow_fall) slow_cells += cells;
    const double order = -std::log2(fall) / 2;
    sum += gap * std::pow(fall, halvings) / share_found(shares.degree, shares.degree + 1, order);
  }
  return slow_cells <= most_slow_cells ? std::optional(sum) : std::nullopt;
}

}  // namespace ritzkit::dirichlet::fem
