#pragma once

#include <ritzkit/common/study/forward_side.hpp>
#include <ritzkit/stochastic/inversion.hpp>

/// What a report says of an inverse problem.
namespace ritzkit::bayes {

/// The label of a forward basis as the report calls a row: "FEM (P1), 4 cells" for "fem P1, cells
/// 4".
[[nodiscard]] std::string basis_title(std::string label);

/// Adds the posterior under each forward basis, and how far the fits lie from the best answer.
void add_forward(const Inversion& inversion, bool figures, Section& section);

/// For the side of the forward problem. The inversion must have a sample.
[[nodiscard]] Inferred inferred(const Inversion& inversion);

}  // namespace ritzkit::bayes
