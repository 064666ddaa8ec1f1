#pragma once

#include <ritzkit/common/variational/solve.hpp>
#include <ritzkit/stochastic/model/energy.hpp>

namespace ritzkit::bayes {

/// ∇E = 0: the stationarity system of a point mass, whose coefficients are its place.
class PointSystem : public StationaritySystem {
 public:
  /// With `free` coordinates, a step changes no ln σ or logit p by more than a few units.
  PointSystem(const Model& model, Energy energy, bool free = true);

  [[nodiscard]] double functional(const Vector& x) const override;
  [[nodiscard]] Linearisation linearise(const Vector& x) const override;

 private:
  const Model& model_;
  Energy energy_;
  bool free_;
};

struct Minimum {
  Vector start;  ///< From where Newton's method reached it.
  Vector point;
  double energy = 0;
  bool converged = false;
};

/// Whether a point is short of the limits of the arithmetic, where an iteration ends if the
/// density has a pole on a bound.
[[nodiscard]] bool is_plausible(const Model& model, const Vector& u);

/// The minimum that Newton's method reaches from `start`.
[[nodiscard]] Minimum descend(const Model& model, const Energy& energy, const Vector& start);

/// The distinct local minima that a search from many starts finds, lowest first. If no start
/// converges, the one entry says so. Throws InputError if the energy is finite at no start.
[[nodiscard]] std::vector<Minimum> find_minima(const Model& model, const Energy& energy);

/// Where the other minima of a search lie, as a sentence; empty if there are none.
[[nodiscard]] std::string other_minima(const Model& model, const std::vector<Minimum>& minima);

/// `others` with the coordinates that the user gave a start moved there.
[[nodiscard]] Vector with_start(const Model& model, Vector others);

}  // namespace ritzkit::bayes
