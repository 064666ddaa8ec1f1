#pragma once

#include <ritzkit/deterministic/problem/problem.hpp>

#include <string>

/// A deflection is admissible if it has a continuous slope and meets the essential conditions.
namespace ritzkit::dirichlet::bending {

/// What a function must be where the deflection or the slope is prescribed.
enum class AtSupports { as_prescribed, zero };

/// Throws InputError, which calls f "the `noun`", unless it is admissible.
void require_admissible(const PosedProblem& problem, const Formula& f, const std::string& noun,
                        AtSupports wanted);

/// A smooth function with the prescribed values and slopes. For a plate that is the formula of one
/// of its edges, and InputError is thrown if none serves for all.
[[nodiscard]] Formula default_lift(const PosedProblem& problem);

}  // namespace ritzkit::dirichlet::bending
