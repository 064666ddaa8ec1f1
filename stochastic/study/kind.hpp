#pragma once

#include <ritzkit/common/study/side.hpp>

namespace ritzkit::bayes {

/// The table `[bayes]` of a study, and the paper's input file.
[[nodiscard]] ProblemKind kind();

}  // namespace ritzkit::bayes
