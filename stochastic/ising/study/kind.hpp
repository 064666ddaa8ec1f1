#pragma once

#include <ritzkit/common/study/side.hpp>

namespace ritzkit::ising {

/// A study's [ising] table.
[[nodiscard]] ProblemKind kind();

}  // namespace ritzkit::ising
