#pragma once

#include <ritzkit/deterministic/problem/samples.hpp>

#include <optional>
#include <vector>

/// What `pose` verifies. Every tolerance is relative, so the user's units do not matter.
namespace ritzkit::dirichlet {

/// Throws InputError unless the data are finite, k is positive and the solution is unique.
/// Sets `indefinite`, and adds notes.
void check_coefficients(PosedProblem& problem, const Samples& samples);

/// Why a negative reaction or transfer is refused.
inline constexpr const char* no_minimum =
    "F has no minimum: the negative reaction or transfer reaches the lowest eigenvalue of "
    "−∇·(k∇φ) on this domain, so F falls without bound along its eigenfunction. Make it less "
    "negative. Mind the signs: the equation is −∇·(k∇φ) + cφ = f.";

/// k at points inside the domain. Throws InputError unless it is positive.
[[nodiscard]] Array positive_conductivity(const PosedProblem& problem, const Points& points);

/// Throws InputError unless the exact solution meets the equation and every condition, and it and
/// its flux are continuous where the data jump.
void check_exact(const PosedProblem& problem, const Samples& samples);

/// −∇·(k∇φ) + cφ
[[nodiscard]] Formula apply_operator(const PosedProblem& problem, const Formula& phi);

/// A point of a plane boundary at which the prescribed values, or their slope, jump.
struct Break {
  Wedge wedge;
  int edge = 0;  ///< The edge that leaves it, and where on that edge.
  double t = 0;
  double jump = 0;  ///< The value before it less the value after.
  double kink = 0;  ///< Where the boundary is smooth, the slope after it less the slope before.
};

[[nodiscard]] std::vector<Break> boundary_breaks(const PosedProblem& problem,
                                                 const Samples& samples);

/// A point at which the prescribed values jump, on any domain; or nothing.
[[nodiscard]] std::optional<Points> boundary_jump(const PosedProblem& problem,
                                                  const Samples& samples);

/// Likewise, but only within a part.
[[nodiscard]] std::optional<Points> jump_within_part(const PosedProblem& problem,
                                                     const Samples& samples);

/// Where a transfer a is so large that φ = h/a to nine digits, prescribes that instead, since a
/// system that holds both a and k loses k to round-off. Returns whether there was such a part.
bool prescribe_penalties(PosedProblem& problem, const Samples& samples);

/// Whether a comparison in k changes its outcome inside the domain.
[[nodiscard]] bool has_interface(const PosedProblem& problem, const Samples& samples);

/// A vertex near which the solution goes as r^λ, so that its gradient is unbounded if λ < 1.
struct Corner {
  Wedge wedge;
  double exponent = 0;  ///< π/α between like conditions and π/2α between unlike ones.
  bool pinned = true;   ///< Whether φ is prescribed at the vertex.
};

/// An exponent this near a whole number is that number, typed to six digits: r^λ is then smooth.
inline constexpr double whole_exponent = 1e-6;

/// The corners of a polygon whose exponents lie in a range.
[[nodiscard]] std::vector<Corner> corners_between(const PosedProblem& problem, double least,
                                                  double most);

/// For each probe, whether the solution has a gradient there. It has none where k jumps or a load
/// acts, and an infinite one at a re-entrant corner or where the boundary values jump or kink.
[[nodiscard]] std::vector<bool> has_gradient(const PosedProblem& problem);

/// The largest prescribed |φ|.
[[nodiscard]] double boundary_scale(const PosedProblem& problem, const Samples& samples);

}  // namespace ritzkit::dirichlet
