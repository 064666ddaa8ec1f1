#pragma once

#include <ritzkit/stochastic/model/energy.hpp>

namespace ritzkit::bayes {

/// The posterior at one value of a coordinate, by Laplace's approximation in the others.
struct Slice {
  Vector point;  ///< Of least energy.
  double energy = infinity;

  /// If that is a strict minimum: a column for each axis of the Gaussian there, and ln of their
  /// volume. The marginal density of the coordinate is about exp(log_volume − energy).
  std::optional<Matrix> axes;
  double log_volume = 0;
};

/// Follows the floor of the energy as one coordinate is moved, each slice starting from those
/// before. Unlike a ray, it keeps to a valley that bends or widens.
class Valley {
 public:
  /// The coordinates that are `held` stay as they are at `from`.
  Valley(const Model& model, const Energy& energy, Vector from, int axis,
         std::vector<int> held = {});

  [[nodiscard]] Slice move_to(double value);

 private:
  [[nodiscard]] Vector predict(double value) const;

  const Model& model_;
  const Energy& energy_;
  int axis_;
  std::vector<int> held_;
  Vector last_, before_;
};

/// The parameters that are logarithms, single ones first, as far as it is affordable to follow
/// their valleys; with `unbounded` the others too.
[[nodiscard]] std::vector<int> valley_axes(const Model& model, const Energy& energy,
                                           const std::function<bool(int)>& unbounded);

/// The parameters that are logarithms, but for one.
[[nodiscard]] std::vector<int> other_logarithms(const Model& model, int axis);

}  // namespace ritzkit::bayes
