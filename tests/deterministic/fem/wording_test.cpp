#include "common/report/wording.hpp"

#include <ritzkit/deterministic/study/read.hpp>

#include <gmock/gmock.h>

namespace ritzkit::dirichlet::wording_test {
namespace {

// The interpolant of sin πx on two cells is a hat, with less energy than the sine needs.
TEST(Findings, SayWhyElementsCanLieBelowTheMinimum) {
  const Results results = wording::solved(kind(), R"toml([dirichlet]
      domain.box = [[0, 1], [0, 1]]
      exact = "sin(pi*x) * sinh(pi*y) / sinh(pi)"
      manufactured = true
      fem = { degree = 1, refine = [1, 2] }
      ritz.degree = 4)toml");
  const Section& section = results.sections.at(0);
  const auto is_elements = [](const Series& series) { return series.uniform; };
  ASSERT_LT(std::ranges::find_if(section.series, is_elements)->rows.at(0).functional,
            section.minimum);
  EXPECT_THAT(section.findings, ::testing::Contains(::testing::HasSubstr("below the minimum")));
  EXPECT_THAT(wording::undefined_headings(results, {}), ::testing::IsEmpty());
}

}  // namespace
}  // namespace ritzkit::dirichlet::wording_test
