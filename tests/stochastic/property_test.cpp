// The promise, on random problems whose answers are known by other means: no bound is false, no gap
// is off by more than a factor of 2, and no trustworthy mean by more than 0.05 sd.
// RITZKIT_PROPERTY_CASES sets how many problems are drawn, and RITZKIT_PROPERTY_FIRST the first
// seed.

#include "known_posteriors.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cstdlib>

namespace ritzkit::bayes {
namespace {

int from_environment(const char* name, int otherwise) {
  const char* text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets any.
  return text ? std::stoi(text) : otherwise;
}

/// What the result says that is not so.
std::string faults_in(const Comparison& result, const KnownPosterior& known) {
  constexpr double slack = 2e-5;  // The error of the known ln Z.
  std::string faults;
  for (const Series& series : result.series) {
    for (const Row& row : series.rows) {
      if (!row.functional || !row.converged || series.method == "exact") continue;
      const double gap = *row.functional + known.log_evidence;
      if (row.upper_bound && gap < -slack)
        faults += fmt::format("{} is no bound: F + ln Z = {:g}. ", series.label, gap);
      // F by Sobol points is good to 0.001 for each parameter.
      const double doubt =
          slack +
          (row.upper_bound ? 0 : 1e-3 * static_cast<double>(known.problem.parameters.size()));
      if (row.gap && (*row.gap < (gap - doubt) / 2 || *row.gap > 2 * (gap + doubt)))
        faults += fmt::format("The gap of {} is {:g}, not {:g}. ", series.label, gap, *row.gap);
    }
  }
  if (!std::get<bool>(result.summary["trustworthy"].data())) return faults;
  for (const auto& [name, moments] : known.moments) {
    const double mean = result.summary["mean"][name].number();
    const double sd = result.summary["sd"][name].number();
    if (!(std::abs(mean - moments.mean) <= 0.05 * moments.sd) ||
        std::abs(sd / moments.sd - 1) > 0.2) {
      faults += fmt::format("{} is {:g} ± {:g}, not {:g} ± {:g} as {} says. ", name, moments.mean,
                            moments.sd, mean, sd, result.summary["label"].text());
    }
  }
  return faults;
}

TEST(Property, NoBoundIsFalseAndNoTrustworthyAnswerWrong) {
  const int count = from_environment("RITZKIT_PROPERTY_CASES", known_kinds);
  const int first = from_environment("RITZKIT_PROPERTY_FIRST", 0);
  int right = 0, untrustworthy = 0, refused = 0, wrong = 0;
  for (int seed = first; seed < first + count; ++seed) {
    const KnownPosterior known = known_posterior(seed);
    SCOPED_TRACE(fmt::format("seed {}:\n{}", seed, known.problem.model.value));
    try {
      const Comparison result = solve(known.problem);
      const std::string faults = faults_in(result, known) +
                                 faults_in(solve(known.problem, {Diagonal{}, Gaussian{}}), known);
      EXPECT_EQ(faults, "");
      if (!faults.empty()) {
        ++wrong;
      } else if (result.unanswered) {
        ++untrustworthy;
        fmt::print("seed {}: no trustworthy answer\n", seed);
      } else {
        ++right;
      }
    } catch (const InputError& error) {
      ++refused;
      ADD_FAILURE() << "a proper posterior is refused: " << error.message();
    }
  }
  fmt::print("{} right, {} said untrustworthy, {} refused, {} wrong\n", right, untrustworthy,
             refused, wrong);
  EXPECT_LE(untrustworthy, 1 + count / 20);  // Never to answer would keep the promise too.
}

}  // namespace
}  // namespace ritzkit::bayes
