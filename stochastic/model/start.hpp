#pragma once

#include <ritzkit/stochastic/model/model.hpp>

namespace ritzkit::bayes {

/// Gives the problem's starts to the user's parameters and actions, before any change of
/// coordinates. Throws InputError for an unknown name or a value out of bounds.
void place_starts(const Problem& problem, Model& model);

/// Gives its guesses to the coordinates that they fit, and ignores the others.
void place_guesses(const Problem& problem, Model& model);

}  // namespace ritzkit::bayes
