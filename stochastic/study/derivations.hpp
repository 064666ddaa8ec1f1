#pragma once

#include <ritzkit/common/report/results.hpp>
#include <ritzkit/stochastic/methods.hpp>

namespace ritzkit::bayes {

[[nodiscard]] Derivation derivation(const Method& method);

}  // namespace ritzkit::bayes
