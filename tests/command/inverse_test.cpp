#include "command.hpp"

#include <cmath>
#include <numbers>

// Inverse problems with a solution in closed form, whose posterior a plain sum gives.
namespace ritzkit {
namespace {

using std::numbers::pi;
using testing::HasSubstr;

struct Known {
  double mean = 0, sd = 0, log_evidence = 0;
};

double log_normal(double x, double mean, double sd) {
  return -std::pow((x - mean) / sd, 2) / 2 - std::log(sd * std::sqrt(2 * pi));
}

/// By the midpoint rule, on an interval that holds the mass.
Known integrate(const std::function<double(double)>& log_joint, double from, double to) {
  constexpr int points = 4000;
  const double h = (to - from) / points;
  double mass = 0, first = 0, second = 0;
  for (int i = 0; i < points; ++i) {
    const double theta = from + (i + 0.5) * h, weight = h * std::exp(log_joint(theta));
    mass += weight;
    first += weight * theta;
    second += weight * theta * theta;
  }
  return {first / mass, std::sqrt(second / mass - std::pow(first / mass, 2)), std::log(mass)};
}

class Inverse : public Command {
 protected:
  /// To the hundredth of an sd that is promised.
  void expect_posterior(const std::string& name, const Known& known) {
    const json summary = results()["bayes"]["summary"];
    EXPECT_TRUE(summary["trustworthy"]);
    EXPECT_NEAR(summary["mean"][name], known.mean, 0.01 * known.sd);
    EXPECT_NEAR(summary["sd"][name], known.sd, 0.01 * known.sd);
    EXPECT_NEAR(summary["log_evidence"], known.log_evidence, 0.01);
  }
};

const std::string graded_rod = R"toml(
[bayes]
parameters = ["b"]
data = { at = [0.3, 0.7], T = [0.049, 0.027] }
model = """
b ~ normal(1, 2)
T ~ normal(phi(at), 0.001)
"""
[dirichlet]
domain.box = [[0, 1]]
conductivity = "exp(b*x)"
source = 1
)toml";

/// The posterior of that study if the solution is phi(x, b).
Known graded_posterior(const std::function<double(double, double)>& phi) {
  return integrate(
      [&](double b) {
        return log_normal(b, 1, 2) + log_normal(0.049, phi(0.3, b), 0.001) +
               log_normal(0.027, phi(0.7, b), 0.001);
      },
      1, 3);
}

/// k φ′ = C − x, with C such that φ(1) = 0.
double graded_solution(double x, double b) {
  const auto zeroth = [b](double s) { return -std::expm1(-b * s) / b; };
  const auto first = [b](double s) { return (1 - (1 + b * s) * std::exp(-b * s)) / (b * b); };
  return first(1) / zeroth(1) * zeroth(x) - first(x);
}

TEST_F(Inverse, WithNoMethodNamedThePosteriorIsThatOfTheEquation) {
  ASSERT_EQ(run(graded_rod), 0) << err;
  expect_posterior("b", graded_posterior(graded_solution));
}

TEST_F(Inverse, OneRitzTermHasItsOwnPosteriorAndIsCalledTooCoarse) {
  // φ = A x (1 − x), with A = (1/6) / ∫ exp(b x) (1 − 2x)².
  const auto one_term = [](double x, double b) {
    const double stiffness =
        (std::exp(b) * (b * b - 4 * b + 8) - (b * b + 4 * b + 8)) / (b * b * b);
    return x * (1 - x) / 6 / stiffness;
  };
  ASSERT_EQ(run(graded_rod + "[dirichlet.ritz]\ndegree = 0"), 0) << err;
  expect_posterior("b", graded_posterior(one_term));
  EXPECT_THAT(err, HasSubstr("too coarse"));
}

// The error of Q1 at a node is of order h², and the divergence is its square.
TEST_F(Inverse, TheGapOfLinearElementsFallsLikeTheFourthPowerOfH) {
  ASSERT_EQ(run(graded_rod + "[dirichlet.ritz]\ndegree = 14\n"
                             "[dirichlet.fem]\ndegree = 1\ncells = [20, 40]"),
            0)
      << err;
  const json rows = results()["bayes"]["forward"];
  EXPECT_TRUE(rows[0]["best"]);
  EXPECT_NEAR(std::log2(rows[1]["gap"].get<double>() / rows[2]["gap"].get<double>()), 4, 0.1);
}

TEST_F(Inverse, TheForwardProblemIsShownAtThePosteriorMean) {
  ASSERT_EQ(run(graded_rod + "probes = [0.5]"), 0) << err;
  const double b = results()["bayes"]["summary"]["mean"]["b"];
  EXPECT_NEAR(results()["dirichlet"]["summary"]["probes"][0], graded_solution(0.5, b), 1e-7);
}

// A beam under a uniform load sags by 5q / 384 EI, and a string has the eigenvalues n²π² T.
TEST_F(Inverse, AStiffnessIsFoundFromAnOutputOfATypedEquation) {
  ASSERT_EQ(run(R"toml(
[dirichlet]
domain.box = [[0, 1]]
equation = "(EI*w'')'' = 1"
conditions = ["w(0) = 0", "w(1) = 0", "w''(0) = 0", "w''(1) = 0"]
outputs = { sag = "w(0.5)" }
[bayes]
parameters = ["EI > 0"]
model = """
EI ~ normal(3, 0.5)
0.005 ~ normal(sag, 0.0003)
"""
)toml"),
            0)
      << err;
  const auto log_joint = [](double stiffness) {
    return log_normal(stiffness, 3, 0.5) + log_normal(0.005, 5 / (384 * stiffness), 0.0003);
  };
  expect_posterior("EI", integrate(log_joint, 1, 6));
}

TEST_F(Inverse, ATensionIsHeardInTheEigenvalues) {
  ASSERT_EQ(run(R"toml(
[dirichlet]
domain.box = [[0, 1]]
conductivity = "T"
modes = 2
[bayes]
parameters = ["T > 0"]
data = { heard = [20.1, 78.2] }
model = """
T ~ normal(3, 0.5)
heard ~ normal(eigenvalues, 0.5)
"""
)toml"),
            0)
      << err;
  const auto log_joint = [](double tension) {
    return log_normal(tension, 3, 0.5) + log_normal(20.1, pi * pi * tension, 0.5) +
           log_normal(78.2, 4 * pi * pi * tension, 0.5);
  };
  expect_posterior("T", integrate(log_joint, 1.8, 2.2));
}

// A string that is driven at the wave number w. A low degree has no peak at w = 20, and is accurate
// at the false one that it finds.
TEST_F(Inverse, APeakThatOnlyAFineBasisHasIsFound) {
  const auto response = [](double x, double w) {
    return (1 - std::cos(w * (x - 0.5)) / std::cos(w / 2)) / (w * w);
  };
  const std::vector places{0.1, 0.22, 0.35, 0.47};
  std::string model = "w ~ normal(5, 10)";
  for (const double x : places)
    model += fmt::format("\n{} ~ normal(u({}), 0.0003)", response(x, 20), x);
  ASSERT_EQ(run(fmt::format(R"toml(
[dirichlet]
domain.box = [[0, 1]]
equation = "u'' + w^2*u = 1"
conditions = ["u(0) = 0", "u(1) = 0"]
[bayes]
parameters = ["w > 0"]
model = """{}"""
)toml",
                            model)),
            0)
      << err;
  const auto log_joint = [&](double w) {
    double sum = log_normal(w, 5, 10);
    for (const double x : places) sum += log_normal(response(x, 20), response(x, w), 0.0003);
    return sum;
  };
  expect_posterior("w", integrate(log_joint, 18, 21.5));
}

// With c = −w², u = (cos w(x − ½) / cos ½w − 1) / w². The first resonance is at w = π.
TEST_F(Inverse, AReactionIsFoundPastTheFirstResonance) {
  ASSERT_EQ(run(R"toml(
[dirichlet]
domain.box = [[0, 1]]
equation = "-u'' + c*u = 1"
conditions = ["u(0) = 0", "u(1) = 0"]
[bayes]
parameters = ["c"]
model = """
c ~ normal(0, 20)
-0.172 ~ normal(u(0.25), 0.01)
-0.253 ~ normal(u(0.5), 0.01)
"""
)toml"),
            0)
      << err;
  const auto log_joint = [](double c) {
    const double w = std::sqrt(-c);
    const auto u = [&](double x) { return (std::cos(w * (x - 0.5)) / std::cos(w / 2) - 1) / -c; };
    return log_normal(c, 0, 20) + log_normal(-0.172, u(0.25), 0.01) +
           log_normal(-0.253, u(0.5), 0.01);
  };
  expect_posterior("c", integrate(log_joint, -18, -13));
}

// φ = q (x/9 − x¹⁰/90). Every basis has φ(1) = q/10 exactly, so the fit asks nothing of it.
TEST_F(Inverse, TheBasisIsGoodEnoughWhereItPredicts) {
  ASSERT_EQ(run(R"toml(
[dirichlet]
domain.box = [[0, 1]]
source = "q*x^8"
boundary = { xmin = 0, xmax = "free" }
[bayes]
parameters = ["q"]
data = { at = [1], T = [1] }
model = """
q ~ normal(10, 5)
T ~ normal(phi(at), 0.0001)
"""
predict = { at = [0, 0.4] }
)toml"),
            0)
      << err;
  const json predicted = results()["bayes"]["summary"]["predicted"]["T"];
  EXPECT_NEAR(predicted["mean"][0], 0, 1e-6);
  EXPECT_NEAR(predicted["mean"][1], 10 * (0.4 / 9 - std::pow(0.4, 10) / 90), 1e-6);
}

// φ(½) = 1/8k
TEST_F(Inverse, AHypothesisWithNoParameterHasItsLikelihoodForEvidence) {
  ASSERT_EQ(run(R"toml(
[dirichlet]
domain.box = [[0, 1]]
conductivity = "k"
source = 1
[[bayes]]
parameters = ["k > 0"]
model = """
k ~ lognormal(0, 1)
0.06 ~ normal(phi(0.5), 0.002)
"""
[[bayes]]
parameters = []
model = """
k = 2
0.06 ~ normal(phi(0.5), 0.002)
"""
)toml"),
            0)
      << err;
  EXPECT_NEAR(results()["models"][1]["log_evidence"], log_normal(0.06, 1.0 / 16, 0.002), 1e-7);
}

// Far from the source, φ is Green's function x(1 − a).
TEST_F(Inverse, ANarrowSourceIsLocatedAndChecked) {
  ASSERT_EQ(run(R"toml(
[dirichlet]
domain.box = [[0, 1]]
source = "exp(-((x - a)/0.01)^2) / (0.01*sqrt(pi))"
[bayes]
parameters = ["0.3 < a < 0.9"]
model = "0.1 ~ normal(phi(0.2), 0.001)"
)toml"),
            0)
      << err;
  const json summary = results()["bayes"]["summary"];
  EXPECT_NEAR(summary["mean"]["a"], 0.5, 5e-5);
  EXPECT_NEAR(summary["sd"]["a"], 0.005, 5e-5);
}

// The data fix q / (c + π²) or so, and the ridge is too mild to be straightened.
TEST_F(Inverse, QuadratureResolvesAMildRidge) {
  ASSERT_EQ(run(R"toml(
[dirichlet]
domain.box = [[0, 1]]
reaction = "c"
source = "q"
[bayes]
parameters = ["c > 0", "q"]
data = { at = [0.1, 0.3, 0.5, 0.7, 0.9], T = [0.0245, 0.053, 0.06, 0.0506, 0.0236] }
model = """
c ~ lognormal(2, 0.5)
q ~ normal(1, 0.3)
T ~ normal(phi(at), 0.002)
"""
[bayes.exact]
)toml"),
            0)
      << err;
  // Given c the readings are linear in q, which is integrated out.
  const auto log_joint = [](double c) {
    double precision = 1 / 0.09, pull = 1 / 0.09, at_zero = log_normal(0, 1, 0.3);
    for (const auto& [x, reading] : std::map<double, double>{
             {0.1, 0.0245}, {0.3, 0.053}, {0.5, 0.06}, {0.7, 0.0506}, {0.9, 0.0236}}) {
      const double unit =
          (1 - std::cosh(std::sqrt(c) * (x - 0.5)) / std::cosh(std::sqrt(c) / 2)) / c;
      precision += unit * unit / 4e-6;
      pull += unit * reading / 4e-6;
      at_zero += log_normal(reading, 0, 0.002);
    }
    return log_normal(std::log(c), 2, 0.5) - std::log(c) + at_zero + pull * pull / precision / 2 +
           std::log(2 * pi / precision) / 2;
  };
  expect_posterior("c", integrate(log_joint, 0, 80));
}

TEST_F(Inverse, AModelThatNeverCallsTheSolutionIsToldItsName) {
  EXPECT_EQ(run(R"toml([dirichlet]
domain.box = [[0, 1]]
conductivity = "k"
[bayes]
parameters = ["k > 0"]
model = "0.1 ~ normal(T(0.5), 0.01)"
)toml"),
            2);
  EXPECT_THAT(err, HasSubstr("a.toml:3:"));
  EXPECT_THAT(err, HasSubstr("called phi"));
}

TEST_F(Inverse, AParameterInTheShapeIsRefusedAtItsPlace) {
  EXPECT_EQ(run(R"toml([dirichlet]
domain.box = [[0, "L"]]
source = 1
[bayes]
parameters = ["L > 0"]
model = "0.1 ~ normal(phi(0.5), 0.01)"
)toml"),
            2);
  EXPECT_THAT(err, HasSubstr("a.toml:2:"));
  EXPECT_THAT(err, HasSubstr("shape"));
}

TEST_F(Inverse, TablesThatOnlyShareANameStayApart) {
  ASSERT_EQ(run(R"toml(
[dirichlet]
domain.box = [[0, 1]]
functional = "integral(u'^2 - 2*u)"
[bayes]
parameters = ["u", "x"]
model = """
u ~ normal(1, 1)
x ~ normal(u, 1)
"""
)toml"),
            0)
      << err;
  EXPECT_NEAR(results()["dirichlet"]["summary"]["functional"], -1.0 / 12, 1e-12);
  EXPECT_FALSE(results()["bayes"].contains("forward"));
}

}  // namespace
}  // namespace ritzkit
