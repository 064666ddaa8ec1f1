#include "common/report/wording.hpp"

#include <ritzkit/stochastic/ising/study/read.hpp>
#include <ritzkit/stochastic/study/read.hpp>

#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

namespace ritzkit::bayes::wording_test {
namespace {

using namespace wording;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::IsSupersetOf;
using ::testing::Not;
using Trust = SectionAnswer::Trust;

/// The posterior is normal(1, 1/√2), and Z is the density of normal(0, √2) at 2.
const std::string conjugate = R"toml([bayes]
    parameters = ["theta"]
    data = { y = 2 }
    model = "theta ~ normal(0, 1); y ~ normal(theta, 1)"
    )toml";

TEST(Statement, ABoundStandsBesideItsOwnParameterAndAVectorShowsItsElements) {
  EXPECT_THAT(stated(kind(), R"toml([bayes]
      parameters = ["a", "b", "sigma > 0", "0 < w < 1", "z[8]", "s[2] > 0"]
      data.y = [0.5, -1, 2]
      model = """
      a ~ normal(0, 1); b ~ normal(0, 1); sigma ~ gamma(3, 1); w ~ beta(2, 2)
      z ~ normal(0, 1); s ~ gamma(3, 1); y ~ normal(a + b, sigma)"""
      reference = false
      delta = {})toml"),
              IsSupersetOf({"parameters a, b", "parameter σ > 0", "parameter 0 < w < 1",
                            "parameters z[1], …, z[8]", "parameters s[1], s[2], with each s[i] > 0",
                            "data y = (0.5, −1, 2)"}));
}

TEST(Statement, ASweptDatumHasNoValue) {
  const std::vector<std::string> lines =
      stated(kind(), "sweep.y = [0, 1]\n" + conjugate + "gaussian = {}");
  EXPECT_THAT(lines, Contains("y is swept"));
  EXPECT_THAT(lines, Not(Contains(HasSubstr("y ="))));
}

TEST(Statement, ASweptTemperatureStaysASymbol) {
  const Results results =
      solved(ising::kind(), "sweep.T = [2, 2.5, 3]\n[ising]\nlattice = [4, 4]\nbeta = '1/T'");
  EXPECT_THAT(texts(results.sections.at(0).statement), IsSupersetOf({"β = 1/T", "T is swept"}));
  EXPECT_THAT(results.sections.at(0).answer.source, HasSubstr("T = 2.5"));
  EXPECT_THAT(undefined_headings(results, {"T"}), IsEmpty());
}

TEST(Answer, HasTheMeanItsSpreadAndTheEvidence) {
  const Results results = solved(kind(), conjugate, true);
  const Section& section = results.sections.at(0);
  EXPECT_EQ(section.answer.trust, Trust::checked);
  EXPECT_NEAR(answered(section, "θ").value.value(), 1, 1e-9);
  EXPECT_NEAR(answered(section, "θ").sd.value(), std::sqrt(0.5), 1e-9);
  const AnswerValue evidence = answered(section, "ln Z");
  EXPECT_NEAR(evidence.value.value(), -1 - std::log(4 * std::numbers::pi) / 2,
              evidence.error.value());
  EXPECT_EQ(std::ranges::count(section.figures, section.answer.figure, &Figure::name), 1);
  EXPECT_THAT(undefined_headings(results, {"quantity"}), IsEmpty());
}

TEST(Answer, AMeanFromDrawsHasItsMonteCarloError) {
  const Results results = solved(kind(), conjugate + "reference = false\nmcmc = {}");
  const AnswerValue mean = answered(results.sections.at(0), "θ");
  EXPECT_EQ(mean.error_kind, "Monte Carlo");
  EXPECT_NEAR(mean.value.value(), 1, 4 * mean.error.value());
  EXPECT_LT(*mean.error, *mean.sd / std::sqrt(3600.0));  // The least ESS that passes.
  EXPECT_THAT(undefined_headings(results, {"quantity"}), IsEmpty());
}

// The slope has the posterior normal(1, 1/√2), so at x = 3 a new y has the variance 9/2 + 1.
TEST(Answer, HasThePredictionsThatWereAskedFor) {
  const Section section = solved(kind(), R"toml([bayes]
      parameters = ["b", "unused"]
      data = { x = [1, 0], y = [2, 0] }
      model = "b ~ normal(0, 1); unused ~ normal(0, 1); y ~ normal(b * x, 1)"
      predict.x = [3])toml",
                                 true)
                              .sections.at(0);
  const AnswerValue predicted = answered(section, "predicted y at x = 3");
  EXPECT_NEAR(predicted.value.value(), 3, 1e-3);
  EXPECT_NEAR(predicted.sd.value(), std::sqrt(5.5), 1e-3);
  EXPECT_EQ(std::ranges::count(section.figures, section.answer.figure, &Figure::name), 1);
}

TEST(Answer, APointIsNotCalledAMeanNorChecked) {
  const SectionAnswer answer =
      solved(kind(), conjugate + "reference = false\ndelta = {}").sections.at(0).answer;
  EXPECT_THAT(answer.source, HasSubstr("most probable point"));
  EXPECT_EQ(answer.trust, Trust::unchecked);
}

// y = 2 has the density normal(0, √2) under one model and normal(2, √2) under the other.
TEST(Answer, NamesTheMostProbableModel) {
  const auto model = [](const std::string& label, const std::string& mean) {
    return "[[bayes]]\nlabel = '" + label +
           "'\nparameters = ['m']\ndata.y = 2\nmodel = 'm ~ normal(" + mean +
           ", 1); y ~ normal(m, 1)'\n";
  };
  const Section section = solved(kind(), model("far", "0") + model("near", "2")).sections.back();
  EXPECT_EQ(answered(section, "most probable model").text, "near");
  EXPECT_NEAR(answered(section, "P(near)").value.value(), 1 / (1 + std::exp(-1)), 1e-9);
}

// A single spin in a field has the magnetisation tanh βh.
TEST(Answer, GivesTheMagnetisation) {
  const Section section =
      solved(ising::kind(), "[ising]\nlattice = [2, 2]\ncoupling = 0\nbeta = 0.5\nfield = 1")
          .sections.at(0);
  EXPECT_NEAR(answered(section, "magnetisation").value.value(), std::tanh(0.5), 1e-12);
  EXPECT_EQ(section.answer.trust, Trust::checked);
}

}  // namespace
}  // namespace ritzkit::bayes::wording_test
