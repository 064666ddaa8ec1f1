// A functional of your own: a soap film between two rings of radius cosh(½), at x = ±½, has the
// least area
//
//     F[r] = 2π ∫ r √(1 + r′²) dx.
//
// It is the catenoid r = cosh x, with F* = π (1 + sinh 1).

#include <ritzkit/common/variational/general.hpp>
#include <ritzkit/common/variational/language.hpp>
#include <ritzkit/deterministic/dirichlet.hpp>

#include <cmath>
#include <cstdio>
#include <numbers>

using namespace ritzkit;

const char* const area = "2*pi * integral(r * sqrt(1 + r'^2))";

/// As a problem. The basis, the rule and the gaps are then Ritzkit's affair.
double by_ladder() {
  const dirichlet::Problem film{.domain = dirichlet::Box{{{-0.5, 0.5}}},
                                .functional = area,
                                .conditions = {"r(-0.5) = r(0.5) = cosh(0.5)"}};
  const Series series = dirichlet::solve(film, {dirichlet::Ritz{.degree = {0, 2, 4, 6}}})["ritz"];
  for (const Row& row : series.rows) {
    std::printf("%td terms: F = %.14f, gap = %.1e\n", row.unknowns, *row.functional,
                row.gap.value_or(NAN));
  }
  return *series.rows.back().functional;
}

/// From the parts: trial function, functional and rule make a stationarity system.
double by_hand() {
  const FormulaSpace space({"1 - 4*x^2", "(1 - 4*x^2) * x^2", "(1 - 4*x^2) * x^4"}, {"x"});
  const LinearTrial trial(std::cosh(0.5), space);
  const Functional functional = read_functional(area, {.unknown = "r"});
  const GeneralSystem system(trial, functional, {gauss_legendre(40, -0.5, 0.5)});

  const Solution solution = solve(system, Vector::Zero(space.size()));
  std::printf("by hand: F = %.14f after %d Newton steps\n", solution.functional,
              solution.iterations);
  return solution.functional;
}

int main() {
  const double least = std::numbers::pi * (1 + std::sinh(1));
  return std::abs(by_ladder() - least) < 1e-13 && std::abs(by_hand() - least) < 1e-13 ? 0 : 1;
}
