// Torsion of a square bar: −Δφ = 2 on (−1, 1)², with φ = 0 on the boundary. Ritz's method gives F
// from above and Trefftz's from below; then the bar gets a stiffer core, written as a lambda.

#include <ritzkit/deterministic/dirichlet.hpp>

#include <cmath>
#include <cstdio>

int main() {
  using namespace ritzkit::dirichlet;

  Problem bar{.domain = Box{{{-1, 1}, {-1, 1}}}, .source = 2, .probes = {{0, 0}}};
  const ritzkit::Comparison bounds =
      solve(bar, {Ritz{.degree = {0, 2, 4, 8, 16}}, Trefftz{.degree = {0, 4, 8, 16}}});
  for (const ritzkit::Series& series : bounds.series) {
    for (const ritzkit::Row& row : series.rows) {
      std::printf("%-8s %4td unknowns   F = %.10f\n", series.method.c_str(), row.unknowns,
                  *row.functional);
    }
  }

  bar.conductivity = [](double x, double y) { return 1 + std::exp(-4 * (x * x + y * y)); };
  const ritzkit::Value best = solve(bar).summary;  // By the default methods.
  std::printf("with the core, φ(0, 0) = %.8f\n", best["probes"].items()[0].number());

  const double minimum = -2.2492322392824594;  // Of the plain bar, by Fourier series.
  const ritzkit::Value::List& interval = bounds.summary["interval"].items();
  return interval[0].number() < minimum && minimum < interval[1].number() ? 0 : 1;
}
