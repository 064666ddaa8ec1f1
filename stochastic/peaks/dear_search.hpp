#pragma once

#include <ritzkit/stochastic/peaks/minima.hpp>

namespace ritzkit::bayes {

/// Whether each step of a descent takes so many solves of a forward problem that the rounds of
/// `find_minima`, with their scans along every axis, would cost more than the fit itself.
[[nodiscard]] bool is_dear_to_search(const Energy& energy);

/// In their place: descents from independent draws of the prior, until several in a row bring no
/// new mass and some have come back to a heavy peak. Around each heavy peak it tries the mirror
/// image, and the lowest dips of one coarse scan along each axis. Returns whether it is settled.
[[nodiscard]] bool search_from_prior(const Model& model, const Energy& energy, Minima& minima);

}  // namespace ritzkit::bayes
