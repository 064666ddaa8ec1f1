// Does a spring lengthen in proportion to its load? Two models of six readings,
//
//     length ~ normal(a + b · load, 0.5)   and   length ~ normal(a + b · load + c · load², 0.5),
//
// are weighed by their evidence, and the better one predicts the length under new loads.

#include <ritzkit/stochastic/choice/choice.hpp>

#include <cmath>
#include <cstdio>

int main() {
  using namespace ritzkit;

  // 1. The models. An evidence needs a proper prior on every parameter.
  const std::vector<bayes::Observed> readings{{"load", {1, 2, 3, 4, 5, 6}},
                                              {"length", {12.1, 13.8, 16.2, 18.1, 19.7, 22.2}}};
  const bayes::Problem line{.parameters = {"a", "b"}, .data = readings, .model = R"(
      a ~ normal(0, 20)
      b ~ normal(0, 5)
      length ~ normal(a + b * load, 0.5))"};
  const bayes::Problem parabola{.parameters = {"a", "b", "c"}, .data = readings, .model = R"(
      a ~ normal(0, 20)
      b ~ normal(0, 5)
      c ~ normal(0, 1)
      length ~ normal(a + b * load + c * load^2, 0.5))"};

  // 2. Their probabilities.
  const bayes::Choice choice = bayes::compare_models({{"line", line}, {"parabola", parabola}});
  const double odds =
      choice.standings[0].probability->value / choice.standings[1].probability->value;
  std::printf("The line is %.2f times as probable as the parabola.\n", odds);

  // 3. A prediction, with the noise of a new reading in it.
  bayes::Problem problem = line;
  problem.predict = {{"load", {4.5, 12}}};
  const Value predicted = bayes::solve(problem).summary["predicted"]["length"];
  std::printf("Under a load of 12 the length is %.2f ± %.2f.\n", predicted["mean"][1].number(),
              predicted["sd"][1].number());

  // The line is the parabola at c = 0, so by Savage and Dickey the odds are the posterior density
  // of c there over its prior density. Both are Gaussian.
  const Value& fit = choice.fits[1].summary;
  const double mean = fit["mean"]["c"].number(), sd = fit["sd"]["c"].number();
  const double density_ratio = std::exp(-mean * mean / (2 * sd * sd)) / sd;
  return std::abs(odds / density_ratio - 1) < 1e-6 ? 0 : 1;
}
