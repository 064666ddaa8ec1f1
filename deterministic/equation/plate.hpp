#pragma once

#include <ritzkit/deterministic/equation/divergence.hpp>

#include <vector>

namespace ritzkit::dirichlet {

/// What multiplies each component of the jet of v in the weak form of a plate's equation.
///
/// The energy of a plate is D [(Δw)² − 2(1 − ν)(w_xx w_yy − w_xy²)]. The term with Poisson's ratio
/// ν leaves no trace in the equation. Its integral vanishes if every edge is clamped, or straight
/// and supported. With any other edge the equation does not determine the problem, and this throws
/// InputError.
[[nodiscard]] std::vector<Formula> plate_by_parts(const PosedProblem& problem,
                                                  const Derivatives& derivatives,
                                                  const EquationSamples& samples);

}  // namespace ritzkit::dirichlet
