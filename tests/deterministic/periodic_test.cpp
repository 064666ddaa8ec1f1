#include "deterministic/support.hpp"

namespace ritzkit::dirichlet::testing {
namespace {

const Condition joined{.natural = true, .periodic = true};

/// φ = g on the bottom of the unit square and 0 on its top, with the sides joined.
Problem periodic_strip(const Formula& g) {
  return {.domain = unit_square,
          .boundary = {{"xmin", joined}, {"xmax", joined}, {"ymin", {g}}, {"ymax", {0}}},
          .probes = {{0.25, 0.25}},
          .reference = false};
}

// φ = sin(2πx + 1) sinh 2π(1 − y) / sinh 2π, whose slope across the sides is not 0.
TEST(Periodic, EachBasisFallsToTheEnergyOfAWave) {
  const double minimum = pi / std::tanh(2 * pi);
  const Problem wave = periodic_strip("sin(2*pi*x + 1)");
  const std::vector<Row> legendre = rows(wave, Ritz{.degree = {0, 2, 4, 8, 16}});
  expect_falls(legendre, minimum);
  EXPECT_NEAR(*legendre.back().functional, minimum, 1e-10);
  expect_falls(rows(wave, Ritz{.degree = {2, 8}, .basis = "sine"}), minimum);
  EXPECT_NEAR(*last(wave, Ritz{.degree = {4}, .basis = "monomial"}).functional,
              *legendre[2].functional, 1e-10);
}

// −φ″ + φ = x has φ = x − sinh(x − ½) / 2 sinh ½. Its source jumps where the ends are joined.
TEST(Periodic, PolynomialsNeedNoPeriodicData) {
  const Problem ring{.domain = unit_interval,
                     .reaction = 1,
                     .source = "x",
                     .boundary = {{"rest", joined}},
                     .exact = "x - sinh(x - 0.5) / (2 * sinh(0.5))"};
  EXPECT_LT(*last(ring, Ritz{.degree = {10}}).gap, 1e-20);
}

// The sawtooth x is ½ − Σ sin 2πnx / πn, and each wave decays on its own.
TEST(Periodic, ValuesMayJumpWhereTheSidesAreJoined) {
  double expected = 0.5 * 0.75;
  for (int n = 1; n < 40; ++n) {
    expected -= std::sin(pi * n / 2) / (pi * n) * std::sinh(1.5 * pi * n) / std::sinh(2 * pi * n);
  }
  const Row row = last(periodic_strip("x"), Ritz{.degree = {16}});
  EXPECT_FALSE(row.functional);
  EXPECT_NEAR(probe(row), expected, 1e-7);
}

// Perrins, McKenzie and McPhedran's series for a square array of insulating cylinders.
TEST(Periodic, ACellWithAHoleConductsAsRayleighFound) {
  const double f = pi * 0.3 * 0.3;
  const double expected =
      1 - 2 * f / (1 + f - 0.305827 * std::pow(f, 4) - 0.013362 * std::pow(f, 8));
  // The sides are no mirrors of this cell, so free ones would give less.
  const Problem cell{
      .domain = Perforated{unit_square, {Circle{{0.5, 0.4}, 0.3}}},
      .boundary = {{"xmin", {1}}, {"xmax", {0}}, {"hole1", insulated}, {"rest", joined}},
      .reference = false};
  EXPECT_NEAR(*last(cell, Ritz{.degree = {10}}).functional, expected, 2e-5);
}

TEST(Periodic, RefusesFunctionsAndSolutionsThatAreNot) {
  using ::testing::HasSubstr, ::testing::ThrowsMessage;
  Problem ring{.domain = unit_interval, .reaction = 1, .source = 1, .boundary = {{"rest", joined}}};
  EXPECT_THAT([&] { std::ignore = solve(ring, {Ritz{.functions = {"x"}}}); },
              ThrowsMessage<InputError>(HasSubstr("periodic")));
  ring.exact = "1 + cosh(x - 0.5)";
  EXPECT_THAT([&] { std::ignore = pose(ring); }, ThrowsMessage<InputError>(HasSubstr("its flux")));
}

}  // namespace
}  // namespace ritzkit::dirichlet::testing
