#pragma once

#include <ritzkit/common/report/results.hpp>
#include <ritzkit/stochastic/families/methods.hpp>

namespace ritzkit::bayes {

/// Trial function → stationarity system → solve. Nothing for a method that minimises nothing.
[[nodiscard]] std::optional<Derivation> derivation_of(const Method& method);

}  // namespace ritzkit::bayes
