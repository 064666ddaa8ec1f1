#pragma once

#include <ritzkit/common/variational/solve.hpp>
#include <ritzkit/stochastic/peaks/peak.hpp>

namespace ritzkit::bayes {

/// ∇E = 0: the stationarity system of a point mass, whose coefficients are its place.
class PointSystem : public StationaritySystem {
 public:
  /// With `free` coordinates, a step changes no ln σ or logit p by more than a few units.
  /// No step changes those that are `held`.
  PointSystem(const Model& model, Energy energy, bool free = true, std::vector<int> held = {});

  [[nodiscard]] double functional(const Vector& x) const override;
  [[nodiscard]] Linearisation linearise(const Vector& x) const override;

  [[nodiscard]] const Matrix& last_hessian() const { return hessian_; }

 private:
  const Model& model_;
  Energy energy_;
  bool free_;
  std::vector<int> held_;
  mutable Matrix hessian_;
};

struct Minimum {
  Vector start;  ///< From where Newton's method reached it.
  Vector point;
  double energy = 0;
  bool converged = false;
  Peak peak;  ///< Once it is one of the `Minima`.
};

/// The step, shortened so that it changes no ln σ or logit p by more than a few units.
[[nodiscard]] Vector within_reach(const Model& model, Vector step);

/// Whether a point is short of the limits of the arithmetic, where an iteration ends if the
/// density has a pole on a bound.
[[nodiscard]] bool is_plausible(const Model& model, const Vector& u);

/// The minimum that Newton's method reaches from `start`.
[[nodiscard]] Minimum descend(const Model& model, const Energy& energy, const Vector& start);

/// The distinct places where Newton's method has ended. Where it did not converge, as at a wall or
/// in a long curved valley, the place is kept if it has mass that no other accounts for.
class Minima {
 public:
  Minima(const Model& model, Energy energy) : model_(&model), energy_(std::move(energy)) {}

  /// The lowest minimum first; but a place that is none, if it outweighs them all.
  [[nodiscard]] const std::vector<Minimum>& list() const { return list_; }
  [[nodiscard]] bool has_mode() const { return !list_.empty() && list_[0].converged; }

  /// Descends, and returns where in the list the result stands, if it is kept.
  std::optional<std::size_t> try_from(const Vector& start);

  /// The entry whose top the point is on, if any.
  [[nodiscard]] std::optional<std::size_t> near(const Vector& x, double energy) const;

  /// Whether a minimum of this height could have mass, were it very wide.
  [[nodiscard]] bool may_matter(double energy) const;

  /// Whether the entry is far higher than the lowest, in a posterior that flat priors leave without
  /// a finite integral. Its mass then means nothing.
  [[nodiscard]] bool is_plateau(const Minimum& minimum) const;

  /// Of all peaks. Those of one height on a ring count once.
  [[nodiscard]] double log_mass() const { return log_mass_; }

  bool settled = true;  ///< Whether the search that filled it stopped finding mass.

 private:
  [[nodiscard]] bool same(const Minimum& a, const Minimum& b) const;
  [[nodiscard]] std::optional<Peak> peak_of_stray(const Minimum& stray) const;
  [[nodiscard]] bool is_round_off(const Vector& x) const;
  void tidy();

  const Model* model_;
  Energy energy_;
  std::vector<Minimum> list_;
  bool levels_off_ = false;  ///< Whether the density is level without end somewhere.
  double lowest_ = infinity;
  double log_mass_ = -infinity;
};

/// Where the other minima of a search lie, as a sentence; empty if there are none.
[[nodiscard]] std::string other_minima(const Model& model, std::vector<Minimum> minima);

/// Throws the InputError for a search that has found no start.
[[noreturn]] void refuse_zero_density(const Model& model);

/// `others` with the coordinates that the user gave a start moved there.
[[nodiscard]] Vector with_start(const Model& model, Vector others);

}  // namespace ritzkit::bayes
