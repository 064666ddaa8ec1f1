#include <ritzkit/stochastic/bayes.hpp>

#include <gtest/gtest.h>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

void expect_same_rows(const Series& alone, const Series& among_others) {
  SCOPED_TRACE(alone.label);
  ASSERT_FALSE(alone.rows.empty()) << alone.failure;
  ASSERT_EQ(alone.rows.size(), among_others.rows.size());
  for (std::size_t i = 0; i < alone.rows.size(); ++i) {
    const Row &a = alone.rows[i], &b = among_others.rows[i];
    EXPECT_EQ(a.history, b.history);
    EXPECT_EQ(a.functional, b.functional);
    EXPECT_EQ(a.gap, b.gap);
    EXPECT_EQ(a.details["mean"].vector(), b.details["mean"].vector());
  }
}

// The loose fit stops visibly short of the best Gaussian. A method that took it for its frame
// would have other points and other draws.
TEST(Independence, AMethodsRowsAreTheSameWhicheverOthersRunInWhicheverOrder) {
  const Problem skewed{.parameters = {"a", "b"}, .energy = "exp(a) - 2*a + (b - a/2)^2 + b^4/4"};
  std::vector<Method> methods{Gaussian{.solver = {.tolerance = 1e-3}},
                              Laplace{},
                              Diagonal{},
                              MeanField{},
                              Ritz{.degree = {2, 4}},
                              Fem{.cells = {8}},
                              Transport{.degree = {1, 2}},
                              Mcmc{.draws = 400},
                              Exact{}};
  std::vector<Series> alone;
  for (const Method& method : methods) alone.push_back(solve(skewed, {method}).series.at(0));
  const Comparison forwards = solve(skewed, methods);
  std::ranges::reverse(methods);
  const Comparison backwards = solve(skewed, methods);
  for (const Series& series : alone) {
    expect_same_rows(series, forwards[series.label]);
    expect_same_rows(series, backwards[series.label]);
  }
}

}  // namespace
}  // namespace ritzkit::bayes
