#pragma once

#include <ritzkit/common/study/study.hpp>

namespace ritzkit::ising {

/// Reads a study's table [ising].
[[nodiscard]] ProblemKind kind();

}  // namespace ritzkit::ising
