// An equation as it is set, x²y″ + xy′ − y = 2x², which is not self-adjoint as it stands. Ritz's
// method minimises the functional that is found for it, and collocation needs none.

#include <ritzkit/deterministic/dirichlet.hpp>

#include <cmath>
#include <cstdio>

int main() {
  using namespace ritzkit::dirichlet;

  const Problem problem{.domain = Box{{{1, 2}}},
                        .conditions = {"y(1) = 0", "y'(2) + y(2) = 49/18"},
                        .probes = {{1.5}},
                        .equation = "x^2*y'' + x*y' - y = 2*x^2"};
  const WeightedResidual collocation{Weighting::collocation, {.degree = {2, 12}}};
  const ritzkit::Comparison found = solve(problem, {Ritz{.degree = {2, 12}}, collocation});

  const double exact = 17.0 / 54;  // y = 2x²/3 − 8x/9 + 2/(9x)
  double error = 0;
  for (const ritzkit::Series& series : found.series) {
    const double y = series.rows.back().details["probes"][0].number();
    std::printf("%-12s y(1.5) = %.12f\n", series.method.c_str(), y);
    error += std::abs(y - exact);
  }
  return error < 1e-9 ? 0 : 1;
}
