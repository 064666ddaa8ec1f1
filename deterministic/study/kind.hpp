#pragma once

#include <ritzkit/common/study/side.hpp>

namespace ritzkit::dirichlet {

/// A study's [dirichlet] table.
[[nodiscard]] ProblemKind kind();

}  // namespace ritzkit::dirichlet
