// A forward map in a model, against the same model with the map's closed form typed in.
#include <ritzkit/stochastic/model/energy.hpp>
#include <ritzkit/stochastic/model/forward.hpp>

#include "stochastic/layered_rod.hpp"
#include "stochastic/support.hpp"

namespace ritzkit::bayes {
namespace {

using testing::HasSubstr;

const Array places{{0.1, 0.3, 0.3, 0.55, 0.9}};

/// With `NODE` in the model for φ at the places, and `DROP` for φ(1).
std::pair<Problem, Problem> with_node_and_typed(const LayeredRod& rod, Problem problem,
                                                const std::string& resistivities) {
  problem.data.emplace_back("at", places);
  problem.data.push_back({"T", {0.08, 0.31, 0.27, 0.52, 1.1}});
  const auto with = [&](const std::string& node, const std::string& drop) {
    Problem written = problem;
    written.model = problem.model.value + "\n NODE = " + node + "\n DROP = " + drop;
    return written;
  };
  Problem node = with("phi(at)", "drop");
  Problem typed = with("W * (" + resistivities + ")", "mean(" + resistivities + ")");
  node.forward = rod.problem();
  typed.data.push_back(Observed::matrix("W", rod.weights(places)));
  return {node, typed};
}

Points irregular(Index rows, Index columns, double phase) {
  const Array k = Array::LinSpaced(rows * columns, 1, static_cast<double>(rows * columns));
  return 0.6 * (phase * k.square()).sin().reshaped(rows, columns);
}

void expect_close(const Points& a, const Points& b) {
  ASSERT_EQ(a.rows(), b.rows());
  ASSERT_EQ(a.cols(), b.cols());
  EXPECT_LT((a - b).abs().maxCoeff<Eigen::PropagateNaN>(), 1e-11 * (1 + b.abs().maxCoeff()));
}

void expect_same_energy(const std::pair<Problem, Problem>& both) {
  const Model model = pose(both.first);
  const Vector actions = Vector::Constant(model.actions(), 0.3);
  const Energy node = Energy(model).at(actions), typed = Energy(pose(both.second)).at(actions);
  const Index d = typed.dimension();
  for (const Index n : {1, 3, 8, 21}) {
    const Points x = irregular(n, d, 0.7), v = irregular(n, d, 1.3);
    const Jet ours = node.curvature(x, v), theirs = typed.curvature(x, v);
    expect_close(node(x), theirs.value);
    expect_close(node.gradient_alone(x), theirs.gradient);
    expect_close(ours.gradient, theirs.gradient);
    expect_close(ours.curvature, theirs.curvature);
    expect_close(node.hessians(x), typed.hessians(x));
  }
  const Vector x = irregular(d, 1, 2.1);
  expect_close(Matrix(node.sparse_hessian(x)), Matrix(typed.sparse_hessian(x)));
  EXPECT_EQ(node.pattern().nonZeros(), node.sparse_hessian(x).nonZeros());
  EXPECT_EQ(node.is_quadratic(), typed.is_quadratic());
}

TEST(ForwardNode, DerivativesPassThroughBoundsAndAnUnknownNoise) {
  expect_same_energy(with_node_and_typed(
      {elements("k", 3), "1 / t"},
      {.parameters = {"k[3] > 0", "s > 0"},
       .model = "k ~ lognormal(0, 1) \n s ~ exponential(1) \n T ~ normal(NODE, s)"},
      "1 / k"));
}

TEST(ForwardNode, ThetaFollowsAChangeOfCoordinates) {
  for (const char* declaration : {"ordered k[4]", "simplex k[4]"}) {
    expect_same_energy(with_node_and_typed(
        {elements("k", 4), "exp(-t)"},
        {.parameters = {"a", declaration, "b > a"},
         .model = "a ~ normal(0, 1) \n b ~ normal(0, 1) \n T ~ student_t(4, a + b * NODE, 0.3)"},
        "exp(-k)"));
  }
}

TEST(ForwardNode, SumsMayStandBeforeAndAfterIt) {
  expect_same_energy(with_node_and_typed(
      {elements("k", 10), "exp(-t)"},
      {.parameters = {"z[10]", "offset[5]", "tau > 0"},
       .model = "k = tau * (z - mean(z^3)) \n z ~ normal(0, 1) \n offset ~ normal(DROP, tau) \n"
                "T ~ normal(offset + NODE / sum(NODE^2), 0.5)",
       .energy = "DROP^4"},
      "exp(-k)"));
}

TEST(ForwardNode, ThetaMayHoldAnAction) {
  expect_same_energy(with_node_and_typed({elements("k", 2), "exp(-t)"},
                                         {.parameters = {"z[2]"},
                                          .model = "k = z + heating \n T ~ normal(NODE, 0.5)",
                                          .actions = {"heating"}},
                                         "exp(-k)"));
}

TEST(ForwardNode, ALinearMapLeavesAQuadraticEnergy) {
  for (const double cost : {1.0, 1e6}) {  // Solved each time, and tabulated.
    const auto both = with_node_and_typed(
        {elements("r", 6), "1 + 2*t", cost},
        {.parameters = {"r[6]"}, .model = "r ~ normal(0, 1) \n T ~ normal(NODE, 0.1)"}, "1 + 2*r");
    expect_same_energy(both);
    EXPECT_TRUE(Energy(pose(both.first)).is_quadratic());
  }
}

TEST(ForwardNode, GaussNewtonIsTheJacobiansGramMatrix) {
  for (const int layers : {3, 9}) {  // By tangents, and by adjoints.
    const LayeredRod rod{elements("u", layers), "exp(-t)"};
    const Problem problem{.parameters = {fmt::format("u[{}]", layers)},
                          .model = "u ~ normal(0, 1) \n T ~ normal(NODE, 0.5)"};
    const Vector u = irregular(layers, 1, 0.4);
    const Matrix jacobian = -rod.weights(places) * (-u).array().exp().matrix().asDiagonal();
    const Matrix expected = Matrix::Identity(layers, layers) + 4 * gram(jacobian);
    const Energy energy(pose(with_node_and_typed(rod, problem, "u").first));
    expect_close(Matrix(energy.gauss_newton(u)), Matrix(expected.triangularView<Eigen::Lower>()));
  }
}

TEST(ForwardNode, AllDerivativesAtAPointShareOneSolve) {
  const LayeredRod rod{elements("u", 40), "exp(-t)"};
  const Problem problem{.parameters = {"u[40]"}, .model = "T ~ normal(NODE, 0.5)"};
  const Energy energy(pose(with_node_and_typed(rod, problem, "u").first));
  const Points x = irregular(1, 40, 0.9);
  EXPECT_TRUE(energy(x).allFinite() && energy.gradient(x).gradient.allFinite() &&
              energy.hessians(x).allFinite());
  EXPECT_EQ(*rod.solves, 1);
}

TEST(ForwardNode, EffectsThatThetaLacksStaySparse) {
  const Array at = Array::LinSpaced(300, 0, 1);
  const Energy energy(pose({.parameters = {"a", "b", "bias[300]"},
                            .data = {{"at", at}, {"T", at}},
                            .model = "bias ~ normal(0, 1) \n T ~ normal(bias + phi(at), 1)",
                            .forward = LayeredRod{{"a", "b"}, "exp(t)"}.problem()}));
  EXPECT_EQ(energy.pattern().nonZeros(), 3 + 3 * 300);
}

Problem two_layers(const std::string& model) {
  return {.parameters = {"a", "b"},
          .data = {{"at", places}, {"mode", {3, 1}}},
          .model = "a ~ normal(1, 1) \n b ~ normal(1, 1) \n" + model,
          .forward = LayeredRod{{"a", "b"}, "sqrt(t)"}.problem()};
}

TEST(ForwardLanguage, EachObservableHasItsValueAndIsListedOnce) {
  const Model model = pose(
      two_layers("v = phi(at) \n same = phi(0.3) \n slope = phi'(0.75) \n by_name = phi_x(0.75) \n"
                 "whole = drop \n second = eigenvalues[2] \n picked = eigenvalues[mode]"));
  EXPECT_EQ(model.forward->observables.size(), 4U + 1 + 1 + 3);
  std::vector<Formula> formulas;
  for (const Derived& derived : model.derived) formulas.push_back(derived.formula);
  // The resistivities are 2 and 4.
  expect_close(Quantities(model, formulas)(Points{{4, 16}}),
               Points{{0.2, 0.6, 0.6, 1.2, 2.6, 0.6, 4, 4, 3, 12, 27, 3}});
}

TEST(ForwardLanguage, TheDensityIsZeroWithoutASolutionEvenIfNoLineAsksForIt) {
  const Model model = pose(two_layers("whole = drop"));
  const Array energies = Energy(model)(Points{{1, 1}, {-1, 1}, {2, 1}});
  EXPECT_NEAR(energies(0), std::log(2 * pi), 1e-14);
  EXPECT_EQ(energies(1), infinity);
  EXPECT_NEAR(energies(2), std::log(2 * pi) + 0.5, 1e-14);
  EXPECT_FALSE(pose(two_layers("")).forward);
}

TEST(ForwardLanguage, WhatCannotBeReadIsRefusedWithTheReason) {
  for (const auto& [line, reason] :
       {std::pair{"v = phi(at, at)", "has 1 coordinate, and this has 2"},
        {"v = phi(a)", "depends on a parameter"},
        {"v = phi", "Say where"},
        {"v = phi_y(at)", "no axis y"},
        {"v = phi(log(at - 1))", "not a finite number"},
        {"v = eigenvalues[4]", "has 3 elements"},
        {"v = dorp", "drop"},
        {"drop = 2", "another name"},
        {"phi(0.5) ~ normal(0, 1)", "Left of ~"}}) {
    EXPECT_THAT([line = line] { std::ignore = pose(two_layers(line)); },
                testing::ThrowsMessage<InputError>(HasSubstr(reason)))
        << line;
  }
  const Problem circular{.parameters = {"a"},
                         .model = "k = a * phi(1) \n 1 ~ normal(k, 1)",
                         .forward = LayeredRod{{"k"}, "t"}.problem()};
  EXPECT_THAT(
      [&] { std::ignore = pose(circular); },
      testing::ThrowsMessage<InputError>(HasSubstr("a name that the forward problem uses")));
}

TEST(ForwardLanguage, DeclaredNamesHaveTheirLengthsFromTheData) {
  const std::vector<DeclaredName> names =
      declared_names({.parameters = {"s > 0", "u[n + 1]"},
                      .data = {{"n", 2}},
                      .model = "k = exp(u) \n fit = phi(0.5) \n 1 ~ normal(fit, s)",
                      .actions = {"push"}});
  std::vector<std::pair<std::string, int>> found;
  for (const DeclaredName& each : names)
    found.emplace_back(each.name.value, each.length.value_or(0));
  EXPECT_EQ(found, (decltype(found){{"s", 0}, {"u", 3}, {"push", 0}, {"k", 3}}));
}

}  // namespace
}  // namespace ritzkit::bayes
