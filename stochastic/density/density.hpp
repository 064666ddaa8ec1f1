#pragma once

#include <ritzkit/common/variational/row.hpp>
#include <ritzkit/stochastic/density/lattice.hpp>
#include <ritzkit/stochastic/model/model.hpp>

#include <memory>
#include <optional>

namespace ritzkit::bayes {

/// What a method found: the `trial` of its row.
class Density : public TrialFunction {
 public:
  explicit Density(std::shared_ptr<const Model> model) : model_(std::move(model)) {}

  /// q(θ) at rows of parameters in the user's coordinates.
  [[nodiscard]] Array operator()(const Points& theta) const override;

  /// ln q(u) in the free coordinates.
  [[nodiscard]] virtual Array log_density(const Points& u) const = 0;

  /// A lattice if there can be one, for quantiles, and for moments unless `rule` has a better.
  [[nodiscard]] virtual Cloud cloud() const = 0;
  [[nodiscard]] virtual std::optional<Cloud> rule() const { return std::nullopt; }

  /// One free coordinate's own density on a lattice, where that is known.
  [[nodiscard]] virtual std::optional<Cloud> margin(int /*j*/) const { return std::nullopt; }

  /// Many irregular points, for the means of quantities that jump.
  [[nodiscard]] virtual Cloud scatter() const { return cloud(); }

  [[nodiscard]] const Model& model() const { return *model_; }

 private:
  std::shared_ptr<const Model> model_;
};

/// The density of a row; null for a point mass.
[[nodiscard]] inline const Density* density_of(const Row& row) {
  return dynamic_cast<const Density*>(row.trial.get());
}

/// The image of a standard normal z under a map.
class MappedDensity : public Density {
 public:
  using Density::Density;

  struct Image {
    Points points;
    Array log_density;
  };
  [[nodiscard]] virtual Image image(const Points& z) const = 0;

  [[nodiscard]] Cloud cloud() const override;
  [[nodiscard]] Cloud scatter() const override;
};

class NormalDensity : public MappedDensity {
 public:
  NormalDensity(std::shared_ptr<const Model> model, Normal normal)
      : MappedDensity(std::move(model)), normal_(std::move(normal)) {}

  [[nodiscard]] const Normal& normal() const { return normal_; }
  [[nodiscard]] Array log_density(const Points& u) const override { return normal_.log_density(u); }
  [[nodiscard]] Image image(const Points& z) const override;

 private:
  Normal normal_;
};

/// A density that is known as a function, and whose mass a lattice holds.
class LatticeDensity : public Density {
 public:
  /// `log_mass` is at the points of the lattice. `exact_rule`, if any, gives the moments.
  LatticeDensity(std::shared_ptr<const Model> model, std::shared_ptr<const Lattice> lattice,
                 Array log_mass, LogDensity log_density, std::optional<Cloud> exact_rule = {});

  [[nodiscard]] Array log_density(const Points& u) const override { return log_density_(u); }
  [[nodiscard]] Cloud cloud() const override { return lattice_->cloud(log_mass_); }
  [[nodiscard]] std::optional<Cloud> rule() const override { return rule_; }
  [[nodiscard]] Cloud scatter() const override;

  [[nodiscard]] const Lattice& lattice() const { return *lattice_; }

  /// The densities that an iteration went through, where a method keeps them.
  std::vector<LogDensity> iterates;

 private:
  std::shared_ptr<const Lattice> lattice_;
  Array log_mass_;
  LogDensity log_density_;
  std::optional<Cloud> rule_;
};

/// Draws of a Markov chain. They have no density, so its values are NaN.
class Draws : public Density {
 public:
  static constexpr Index chains = 8;  ///< Row i · chains + c is the i-th draw of chain c.

  Draws(std::shared_ptr<const Model> model, Points u);

  [[nodiscard]] Array log_density(const Points& u) const override;
  [[nodiscard]] Cloud cloud() const override { return cloud_; }
  [[nodiscard]] const Cloud& draws() const { return cloud_; }  ///< The same, with no copy made.

 private:
  Cloud cloud_;
};

/// So many draws, or fewer if they would take too much memory; a multiple of 16.
[[nodiscard]] Index draws_that_fit(Index count, int dimension);

/// q(θ) from ln q(u); 0 outside the bounds.
[[nodiscard]] Array own_density(const Model& model, const LogDensity& log_density,
                                const Points& theta);

/// The indices at which the running sum of `weights` passes each fraction.
[[nodiscard]] std::vector<int> resample(const Array& weights, const Array& fractions);

}  // namespace ritzkit::bayes
