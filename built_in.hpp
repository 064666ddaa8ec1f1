#pragma once

#include <ritzkit/common/study/examples.hpp>
#include <ritzkit/deterministic/study/read.hpp>
#include <ritzkit/stochastic/ising/study/read.hpp>
#include <ritzkit/stochastic/study/read.hpp>

#include <vector>

/// What the command and the Python module are made of. Only this file knows both sides.
namespace ritzkit {

inline std::vector<ProblemKind> built_in_kinds() {
  return {dirichlet::kind(), bayes::kind(), ising::kind()};
}

inline std::vector<ExampleFile> built_in_examples() {
  return {
#include "examples.inc"
  };
}

}  // namespace ritzkit
