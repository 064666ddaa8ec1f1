#pragma once

#include <ritzkit/common/variational/ladder.hpp>
#include <ritzkit/stochastic/reference/collapsed.hpp>
#include <ritzkit/stochastic/reference/evidence.hpp>
#include <ritzkit/stochastic/sparse/large_survey.hpp>

#include <memory>
#include <optional>

namespace ritzkit::bayes {

/// A model at fixed actions, with what the methods share. Each part follows from the model and the
/// actions alone, so no method can change another's result. It is worked out when first needed and
/// then kept, which is why a Posterior serves one thread at a time.
class Posterior {
 public:
  /// At the actions that minimise the energy together with the parameters.
  Posterior(std::shared_ptr<const Model> model, Monitor monitor);

  /// The same model at other actions, in their free coordinates.
  [[nodiscard]] Posterior at(const Vector& actions) const;

  [[nodiscard]] const Model& model() const { return *model_; }
  [[nodiscard]] const std::shared_ptr<const Model>& shared_model() const { return model_; }
  [[nodiscard]] int dimension() const { return model_->dimension; }
  [[nodiscard]] const Monitor& monitor() const { return monitor_; }
  [[nodiscard]] const Vector& actions() const { return actions_; }
  [[nodiscard]] const Energy& joint_energy() const { return joint_; }  ///< With the actions.
  [[nodiscard]] const Energy& energy() const { return energy_; }

  /// The energy with its kinks, if any, rounded off by far less than the posterior's width.
  [[nodiscard]] const Energy& smooth_energy() const;

  [[nodiscard]] const Survey& survey() const;

  /// A large model has no `frame`, no quadrature and no list of peaks.
  [[nodiscard]] bool is_large() const { return dimension() > most_dense; }
  [[nodiscard]] const Sparsity& sparsity() const;
  [[nodiscard]] const Centre& centre() const { return centres().best; }

  /// Whether a value of the energy takes about a millisecond or more. Thousands of them, for chains
  /// or for a lattice in three dimensions, are then spent only on request or if all else fails.
  [[nodiscard]] bool is_very_costly() const { return energy_.cost() > 1e6; }

  /// Whether a Gaussian is fitted on a few draws by L-BFGS, because Newton's method on a rule would
  /// take tens of thousands of solves of a forward problem.
  [[nodiscard]] bool is_dear_to_fit() const;

  /// The most parameters for which quadrature is done without being asked for.
  [[nodiscard]] int most_integrated() const;

  /// The Gaussian of least F, roughly so in many dimensions; if there is none or it is dear, one of
  /// the posterior's own moments or a peak's shape.
  [[nodiscard]] const Normal& frame() const;

  /// The survey's peaks, the first with the shape of the `frame` if it has nearly all the mass.
  /// Otherwise that fit may straddle several.
  [[nodiscard]] std::vector<Peak> shaped_peaks() const;

  [[nodiscard]] const Quadrature& quadrature() const;

  /// The same on a lattice that is fit for a basis too.
  [[nodiscard]] Quadrature quadrature(const Resolution& resolution) const;

  /// The posterior itself and its ln Z, if the energy is a well-conditioned quadratic.
  [[nodiscard]] const std::optional<Peak>& closed_form() const;

  [[nodiscard]] const std::optional<Collapsed>& collapsed() const;
  [[nodiscard]] const std::optional<CollapsedQuadrature>& collapsed_quadrature() const;

  /// ln Z, if the problem asks for the reference and the closed form or quadrature gives it.
  [[nodiscard]] std::optional<Evidence> exact_evidence() const;

  /// ln Z by importance sampling around the peaks, unless the model is large.
  [[nodiscard]] const std::optional<Evidence>& estimated_evidence() const;

  /// Throws InputError if the posterior is seen to be improper.
  void require_proper() const;

 private:
  Posterior(const Posterior& other, Vector actions);
  [[nodiscard]] const Centres& centres() const;
  [[nodiscard]] bool has_walls() const;
  [[noreturn]] void refuse(const std::string& why) const;

  std::shared_ptr<const Model> model_;
  Monitor monitor_;
  Energy joint_;
  Vector actions_;
  Energy energy_;

  mutable std::optional<Energy> smooth_;
  mutable std::optional<Survey> survey_;
  mutable std::optional<Sparsity> sparsity_;
  mutable std::optional<Centres> centres_;
  mutable std::optional<Normal> frame_;
  mutable std::optional<Peak> closed_form_;
  mutable std::optional<Quadrature> quadrature_;
  mutable std::string quadrature_failure_;

  // Each of these may be sought and not found.
  mutable std::optional<std::optional<Collapsed>> collapsed_;
  mutable std::optional<std::optional<CollapsedQuadrature>> collapsed_quadrature_;
  mutable std::optional<std::optional<Evidence>> estimated_evidence_;
};

/// The refusal of an improper posterior. A point estimate may go on without the reference.
class ImproperPosterior : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace ritzkit::bayes
