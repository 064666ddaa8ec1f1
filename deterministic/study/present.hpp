#pragma once

#include <ritzkit/common/report/results.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>

namespace ritzkit::dirichlet {

/// The statement, derivations, findings, tables and worked solutions.
[[nodiscard]] Section present(const PosedProblem& problem, const Comparison& comparison);

/// A list of fractions or numbers as text. A number below this share of the largest is shown as 0.
[[nodiscard]] std::vector<std::string> entries(const Value& list, double round_off = 1e-14);

/// A sentence on sure bounds, rounded outwards to two digits of their distance.
[[nodiscard]] std::string interval_text(double lower, double upper, std::string_view name);

}  // namespace ritzkit::dirichlet
