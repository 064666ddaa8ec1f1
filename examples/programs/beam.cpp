// A beam over two spans under a uniform load, and then the load at which the same beam buckles.

#include <ritzkit/deterministic/dirichlet.hpp>

#include <cmath>
#include <cstdio>
#include <numbers>

int main() {
  using namespace ritzkit::dirichlet;

  Problem beam{.domain = Box{{{0, 2}}},
               .functional = "integral(w''^2 / 2 - w)",
               .conditions = {"w(0) = 0", "w(1) = 0", "w(2) = 0"}};
  const ritzkit::Comparison bent = solve(beam, {Fem{.degree = {4}, .cells = {2}}});
  const ritzkit::Points support = ritzkit::Points::Constant(1, 1, 1.0);
  const double moment = -potential(bent["fem"].rows.back()).jet(support, 2)(2);  // −1/8
  std::printf("the moment over the middle support is %.10f\n", moment);

  beam.functional = "integral(w''^2) / integral(w'^2)";
  const double load = solve(beam).summary["functional"].number();
  std::printf("the buckling load is %.10f\n", load);

  const double euler = std::numbers::pi * std::numbers::pi;  // Each span is a pinned column.
  return std::abs(moment + 0.125) < 1e-12 && std::abs(load - euler) < 1e-6 ? 0 : 1;
}
