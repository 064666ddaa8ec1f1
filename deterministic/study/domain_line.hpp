#pragma once

#include <ritzkit/deterministic/study/statement.hpp>

namespace ritzkit::dirichlet {

/// "Ω = (0, 1) × (0, 2)", or the like in words.
[[nodiscard]] Math domain_line(const Domain& domain);

}  // namespace ritzkit::dirichlet
