#pragma once

#include <ritzkit/common/report/results.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

#include <string>
#include <string_view>

namespace ritzkit::dirichlet {

/// The numbers of the best row, and whether to trust them.
[[nodiscard]] SectionAnswer answer(const PosedProblem& problem, const Comparison& comparison);

/// A sentence on a pair of sure bounds, rounded outwards to two digits of their distance.
[[nodiscard]] std::string interval_text(const Value& bounds, std::string_view name);

}  // namespace ritzkit::dirichlet
