#pragma once

#include <ritzkit/common/study/forward_side.hpp>
#include <ritzkit/stochastic/inversion.hpp>

/// What a report says of an inverse problem.
namespace ritzkit::bayes {

/// Adds the posterior under each forward basis, and how far the fits lie from the best answer.
void add_forward(const Inversion& inversion, bool figures, Section& section);

/// For the side of the forward problem. The inversion must have a sample.
[[nodiscard]] Inferred inferred(const Inversion& inversion);

}  // namespace ritzkit::bayes
