#include <ritzkit/stochastic/peaks/funnel.hpp>
#include <ritzkit/stochastic/peaks/valley.hpp>

namespace ritzkit::bayes {
namespace {

struct Crest {
  Slice slice;
  double width = 0;  ///< Of the marginal density along the valley.
};

double log_density(const Slice& slice) {
  return slice.axes ? slice.log_volume - slice.energy : -infinity;
}

std::optional<Crest> crest_along(const Model& model, const Energy& energy, const Vector& from,
                                 int axis) {
  constexpr double step = 0.5, past_the_top = 8;  // In ln σ; in the logarithm of the density.
  constexpr int most_steps = 40;
  constexpr double least_bend = 1e-3;  // Less is a plateau: a width of over 15 in ln σ.
  std::map<int, Slice> slices;
  double top = -infinity;
  for (const int side : {1, -1}) {
    Valley valley(model, energy, from, axis, other_logarithms(model, axis));
    for (int k = side > 0 ? 0 : -1; std::abs(k) < most_steps; k += side) {
      const Slice slice = valley.move_to(from(axis) + k * step);
      if (!slice.axes && top > -infinity) break;
      top = std::max(top, log_density(slices[k] = slice));
      if (log_density(slice) < top - past_the_top) break;
    }
  }
  for (const auto& [k, slice] : slices) {
    if (log_density(slice) < top || !slices.contains(k - 1) || !slices.contains(k + 1)) continue;
    const double bend = 2 * top - log_density(slices[k - 1]) - log_density(slices[k + 1]);
    if (bend > least_bend && bend < infinity)
      return Crest{slice, std::min(step / std::sqrt(bend), 1.0)};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Peak> peak_of_funnel(const Model& model, const Energy& energy, Vector start) {
  const std::vector<int> scales = valley_axes(model, energy, [](int) { return false; });
  const std::vector<int> held = other_logarithms(model, -1);
  if (scales.empty() || scales.size() < held.size() || std::ssize(held) == model.dimension)
    return std::nullopt;
  const Index d = model.dimension, count = std::ssize(scales);
  Matrix factor = Matrix::Zero(d, d);
  for (int sweeps_left = count == 1 ? 1 : 3; sweeps_left-- > 0;) {
    for (Index k = 0; k < count; ++k) {
      const std::optional<Crest> crest = crest_along(model, energy, start, scales[k]);
      if (!crest && sweeps_left == 0) return std::nullopt;
      if (!crest) continue;
      start = crest->slice.point;
      factor(scales[k], k) = crest->width;
      factor.rightCols(d - count) = crest->slice.axes.value();
    }
  }
  const Normal normal = Normal::from_factor(start, factor);
  const double log_mass =
      normal.log_determinant() + static_cast<double>(d) * ln_2pi / 2 - energy.at_point(start);
  return Peak{normal, log_mass};
}

}  // namespace ritzkit::bayes
