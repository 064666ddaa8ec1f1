// The two sides meet. A rod has the unknown conductivity k and the uniform source 1:
//
//     −k φ″ = 1 on (0, 1), with φ = 0 at both ends.
//
// Three thermometers read φ with noise, and we infer the resistivity r = 1 / k.

#include <ritzkit/deterministic/dirichlet.hpp>
#include <ritzkit/stochastic/bayes.hpp>

#include <cmath>
#include <cstdio>

int main() {
  using namespace ritzkit;

  // 1. The forward problem has the variable r, and the model calls its solution phi.
  const dirichlet::Problem rod{
      .domain = dirichlet::Box{{{0, 1}}}, .conductivity = "1 / r", .source = 1};
  const bayes::Problem problem{.parameters = {"r > 0"},
                               .data = {{"at", {0.25, 0.5, 0.75}}, {"T", {0.19, 0.24, 0.20}}},
                               .model = "T ~ normal(phi(at), 0.01)",
                               .forward = dirichlet::forward_problem(rod, {"r"})};

  // 2. With no methods named, each side picks its own.
  const Value posterior = bayes::solve(problem).summary;
  const double mean = posterior["mean"]["r"].number(), sd = posterior["sd"]["r"].number();
  std::printf("r = %.4f ± %.4f, by %s\n", mean, sd,
              posterior["forward"][0]["label"].text().c_str());

  // Here φ = r g with g = x (1 − x) / 2, so least squares gives the same.
  const Vector g{{0.09375, 0.125, 0.09375}}, readings{{0.19, 0.24, 0.20}};
  const bool agrees = std::abs(mean - g.dot(readings) / g.squaredNorm()) < 1e-6 &&
                      std::abs(sd - 0.01 / g.norm()) < 1e-6;
  return agrees ? 0 : 1;
}
