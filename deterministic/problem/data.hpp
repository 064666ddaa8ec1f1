#pragma once

#include <ritzkit/deterministic/problem/problem.hpp>

#include <vector>

/// The data of a functional: the parts of its integrands that are functions of position alone.
namespace ritzkit::dirichlet {

/// The largest such parts of an integrand, other than constants.
[[nodiscard]] std::vector<Formula> data_in(const Formula& integrand, const Functional& functional);

/// All of them, for the search for narrow features.
[[nodiscard]] std::vector<DomainDatum> domain_data(const Functional& functional);

/// The functions of position at whose zeros an integrand, of the domain or of a part, may jump.
[[nodiscard]] std::vector<Formula> data_switches(const Functional& functional,
                                                 bool on_boundary = false);

/// A function of position that jumps where ∇φ must: k, or its like in a general functional.
[[nodiscard]] Formula flux_coefficient(const PosedProblem& problem);

}  // namespace ritzkit::dirichlet
