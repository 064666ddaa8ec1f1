#pragma once

#include <ritzkit/deterministic/inverse/forms.hpp>

#include <vector>

/// Jumps, kinks and point loads whose place is a parameter. On fixed points a jump would move in
/// steps, and no derivative would see it.
///
/// On an interval, a piecewise linear change of variable x = X(s; θ) keeps every break at a fixed
/// s. A value at a point whose s then depends on θ is an integral, u(a) = ∫ K(s; a) u(s) ds, where
/// K reproduces the polynomials of the piece that a is in.
namespace ritzkit::dirichlet::inverse {

/// Where the data jump or kink, as far as that depends on θ. Throws InputError for such a place
/// in more than one dimension, or where it is not given by a comparison of a low degree in x.
[[nodiscard]] std::vector<Formula> moving_jumps(const PosedPair& pair, const Forms& forms);

[[noreturn]] void refuse_moving_jump(const PosedPair& pair, const std::string& why);

/// The places of the point terms that move.
[[nodiscard]] std::vector<Formula> moving_points(const Forms& forms);

/// Takes the forms to the variable s, which runs over the same interval. Returns the breaks in s,
/// ends included, between which the basis must be of this degree.
[[nodiscard]] std::vector<double> pin_breaks(const Domain& domain,
                                             const std::vector<Formula>& moving, int degree,
                                             Forms& forms);

/// For a fixed basis of this degree between the nodes: makes an integral of each moving point term.
void spread_moving_points(const std::vector<double>& nodes, int degree, Forms& forms);

}  // namespace ritzkit::dirichlet::inverse
