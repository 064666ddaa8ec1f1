#pragma once

#include <ritzkit/stochastic/sparse/centre.hpp>

namespace ritzkit::bayes {

/// Effects θⱼ with a prior of location μⱼ and an unknown scale τⱼ make a funnel: where τ is small,
/// so is their spread. Let the rest of the model be about exp(hⱼθⱼ − ½dⱼθⱼ²) in each. Then, were
/// the prior normal, θⱼ given μ and τ would be
///
///     θⱼ = Bⱼ (μⱼ + τⱼ² hⱼ) + τⱼ √Bⱼ zⱼ,   Bⱼ = 1 / (1 + dⱼτⱼ²),
///
/// with a standard normal zⱼ, whatever τ is. So z has no funnel. Where the data say nothing, the
/// shrinkage B is 1 and this is the non-centred μ + τ z; where they say much, it is θ itself but
/// for its units. For any d and h it is an exact change of coordinates. A bounded effect is
/// treated in its logarithm or logit.

/// Whether the model has such effects.
[[nodiscard]] bool has_hierarchy(const Model& model);

/// The model in those coordinates, with a note for each vector of effects. One whose scale is
/// well known stays as it is. Nothing if all do. `centre` is where the mass lies.
struct Recentred {
  std::optional<Model> model;
  std::vector<std::string> notes;
};
[[nodiscard]] Recentred recentre(const Model& model, const Energy& energy, Vector centre);

}  // namespace ritzkit::bayes
