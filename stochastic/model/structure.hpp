#pragma once

#include <ritzkit/stochastic/model/model.hpp>

#include <vector>

/// What a model's formulas tell about its parameters, before any number is put in.
namespace ritzkit::bayes {

/// As many parameters as can be found that are jointly Gaussian given the others: they have no
/// bounds, and the energy is a quadratic in them. Ascending.
[[nodiscard]] std::vector<int> gaussian_parameters(const Model& model);

/// The same for the likelihood alone, and with or without bounds: the coefficients that a
/// regression is linear in, whatever their priors.
[[nodiscard]] std::vector<int> linear_parameters(const Model& model);

/// The first `count` coordinates without the `excluded`.
[[nodiscard]] std::vector<int> all_but(const std::vector<int>& excluded, int count);

/// Whether the coordinate stands in a sine, a cosine or a tangent.
[[nodiscard]] bool oscillates(const Model& model, int coordinate);

/// Where each bump that is written into the energy lies, by coordinate: in a term of a sum that
/// holds an exponential, θ − c puts θ at c. However narrow such a peak is, it is found from there.
[[nodiscard]] std::set<std::map<int, double>> centres_of_bumps(const Model& model);

}  // namespace ritzkit::bayes
