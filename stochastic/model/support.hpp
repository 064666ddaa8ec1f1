#pragma once

#include <ritzkit/stochastic/model/joint.hpp>
#include <ritzkit/stochastic/model/law.hpp>

namespace ritzkit::bayes {

/// Checks the line `outcome ~ law`: data must lie in the support, fixed arguments must be
/// admissible, weights must add up to 1, and a parameter must be declared with the bounds that its
/// place needs. The ends of a uniform or truncated distribution become bounds of the model's
/// parameters, since the posterior is zero beyond them anyway. Throws InputError.
void check_support(const Slot& outcome, const Law& law, Names& names);
void check_support(const JointDensity& joint, Names& names);

}  // namespace ritzkit::bayes
