#pragma once

#include <ritzkit/deterministic/outputs/meter.hpp>
#include <ritzkit/deterministic/problem/potential.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

#include <string>

/// With fluxes alone and no reaction, what the sources give must leave through the boundary. Then φ
/// is fixed up to a constant. The solution that these functions take only lends them its mesh.
namespace ritzkit::dirichlet {

/// Throws InputError unless ∫ f + ∮ h + the loads is zero. Returns a note for the user.
[[nodiscard]] std::string check_balance(const PosedProblem& problem, const Potential& on);

/// Over the domain.
[[nodiscard]] double mean_of(const KnownPart& part, const PosedProblem& problem,
                             const Potential& on);

}  // namespace ritzkit::dirichlet
