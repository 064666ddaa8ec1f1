// A dose-response curve: of five animals at each dose, how many die?
//
//     deaths ~ binomial(5, logistic(a + b · dose)),   flat priors,   ld50 = −a / b.
//
// The Gaussian of least free energy misses the skew of this posterior. The Ritz family begins with
// it and takes F down to −ln Z.

#include <ritzkit/stochastic/bayes.hpp>

#include <cstdio>

int main() {
  using namespace ritzkit;

  // 1. The problem, as a model in text.
  const bayes::Problem bioassay{
      .parameters = {"a", "b"},
      .data = {{"dose", {-0.86, -0.30, -0.05, 0.73}}, {"deaths", {0, 1, 3, 5}}},
      .model = R"(deaths ~ binomial_logit(5, a + b * dose)
                  ld50 = -a / b)"};

  // 2. Two families. The exact posterior is added, since there are at most three parameters.
  const Comparison result =
      bayes::solve(bioassay, {bayes::Gaussian{}, bayes::Ritz{.degree = {4, 8, 12}}});

  std::printf("%-9s %8s %12s %10s %12s\n", "method", "unknowns", "F", "KL", "median ld50");
  for (const Series& series : result.series) {
    for (const Row& row : series.rows) {
      std::printf("%-9s %8td %12.8f %10.2e %12.5f\n", series.label.c_str(), row.unknowns,
                  *row.functional, *row.gap, row.details["quantiles"]["ld50"][1].number());
    }
  }

  // 3. A density may also be any C++ function of a vector. This one is bent like a banana.
  const bayes::Problem banana{.parameters = {"x", "y"}, .log_density = [](const Vector& p) {
                                const double off = p(1) - p(0) * p(0) / 2;
                                return -(p(0) * p(0) + off * off) / 2;
                              }};
  const Comparison fitted = bayes::solve(banana, {bayes::Gaussian{}});
  const auto [mean, covariance] = bayes::moments(fitted["gaussian"].rows[0]);
  std::printf("\nbanana: mean (%.4f, %.4f), variances (%.4f, %.4f)\n", mean(0), mean(1),
              covariance(0, 0), covariance(1, 1));

  return result["ritz"].succeeded() && fitted["gaussian"].succeeded() ? 0 : 1;
}
