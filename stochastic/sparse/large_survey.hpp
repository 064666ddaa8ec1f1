#pragma once

#include <ritzkit/stochastic/peaks/survey.hpp>
#include <ritzkit/stochastic/sparse/centre.hpp>

namespace ritzkit::bayes {

/// What can be afforded of a search for peaks among many parameters.
struct Centres {
  Centre best;
  bool has_rival = false;  ///< Whether another peak was found that may have mass.
};

/// A generalised linear model is searched from one start, and any other from several.
[[nodiscard]] Centres find_centres(const Model& model, const Energy& energy,
                                   const Sparsity& sparsity);

/// Whether a large posterior is proper and has one peak. The survey lists no peaks.
[[nodiscard]] Survey survey(const Model& model, const Energy& energy, const Sparsity& sparsity,
                            const Centres& centres);

}  // namespace ritzkit::bayes
