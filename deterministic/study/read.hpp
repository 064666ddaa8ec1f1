#pragma once

#include <ritzkit/common/study/study.hpp>

namespace ritzkit::dirichlet {

/// Reads a study's table [dirichlet].
[[nodiscard]] ProblemKind kind();

}  // namespace ritzkit::dirichlet
