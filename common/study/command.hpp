#pragma once

#include <ritzkit/common/study/examples.hpp>
#include <ritzkit/common/study/study.hpp>

#include <vector>

namespace ritzkit {

/// The `ritzkit` command. Returns its exit status: 0 done, 1 a solve failed, 2 the input is wrong.
int command(int argc, const char* const* argv, const std::vector<ProblemKind>& kinds,
            const std::vector<ExampleFile>& examples);

}  // namespace ritzkit
