// Ritz's method on a basis of your own: a bar that is fixed at x = 0, pulled at x = 1 and four
// times as stiff on its first third. Polynomials cannot follow the kink in its displacement, and
// one function that has it makes the solution exact: F* = −3/4.

#include <ritzkit/deterministic/dirichlet.hpp>

#include <cstdio>

int main() {
  using namespace ritzkit::dirichlet;

  const Problem bar{.domain = Box{{{0, 1}}},
                    .conductivity = "if(x < 1/3, 4, 1)",
                    .boundary = {{"xmin", {.value = 0}}, {"xmax", {.value = 1, .natural = true}}}};
  const Ritz own{.functions = {"x", "x^2", "x^3", "min(x, 1/3)"}};

  const ritzkit::Comparison found = solve(bar, {own});
  for (const ritzkit::Row& row : found["ritz"].rows) {
    std::printf("%td functions   F = %.10f = %s\n", row.unknowns, *row.functional,
                row.details["worked"]["functional"].text().c_str());
  }
  return found["ritz"].rows.back().details["worked"]["functional"].text() == "-3/4" ? 0 : 1;
}
