// A paired study with a sweep, and its report, from a program: `report FOLDER`.
//
// A string on a bed of springs, −φ″ + cφ = 1, has φ(½) = (1 − 1/cosh(√c/2)) / c. Beside it, θ has
// the prior N(0, 1/c) and is measured as 1 with unit variance, so its mean is 1 / (1 + c).

#include <ritzkit/common/report/report.hpp>
#include <ritzkit/common/study/run.hpp>
#include <ritzkit/deterministic/study/side.hpp>
#include <ritzkit/stochastic/study/side.hpp>

#include <cmath>
#include <iostream>

int main(int argc, char** argv) {
  using namespace ritzkit;

  const Side string = dirichlet::side([](double c) -> dirichlet::Setup {
    return {{.domain = dirichlet::Box{{{0, 1}}}, .reaction = c, .source = 1, .probes = {{0.5}}}};
  });
  const Side belief = bayes::side([](double c) -> bayes::Setup {
    return {{.parameters = {"theta"},
             .data = {{"c", c}},
             .model = "theta ~ normal(0, 1 / sqrt(c)) \n 1 ~ normal(theta, 1)"}};
  });
  Results results =
      Run({.title = "Stiffer and surer", .sweep = Sweep{"c", {1, 4, 16}}}, {string, belief})
          .solve();
  std::cout << to_terminal(results);
  if (argc > 1) write_report(results, argv[1]);

  // The summaries are those of the middle value.
  const double middle = results.sections[0].summary["probes"][0].number();
  const double mean = results.sections[1].summary["mean"]["theta"].number();
  return std::abs(middle - (1 - 1 / std::cosh(1.0)) / 4) + std::abs(mean - 0.2) < 1e-10 ? 0 : 1;
}
