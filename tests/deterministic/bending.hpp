#pragma once

#include "support.hpp"

/// What the tests of beams and of plates share.
namespace ritzkit::dirichlet::testing {

/// The best row with no method named, which must have passed its checks.
inline Row trusted(const Problem& problem) {
  const Comparison found = solve(problem);
  EXPECT_TRUE(found.trustworthy());
  return found.series.at(found.best.value().series).rows.at(found.best->row);
}

inline std::string bending_refusal(const Problem& problem,
                                   const Method& method = Ritz{.degree = {1}}) {
  try {
    check(pose(problem), {method});
  } catch (const InputError& error) {
    return error.message();
  }
  return "accepted";
}

}  // namespace ritzkit::dirichlet::testing
