// What the answer says where several problems, or the command line, take part.

#include "command.hpp"

#include <cmath>

namespace ritzkit {
namespace {

using testing::HasSubstr;

// A flat prior on (0, 4) has the integral 4.
TEST_F(Command, AModelsAnswerTellsItsOwnEvidenceFromTheOneThatIsCompared) {
  const std::string model = "[[bayes]]\ndata.y = 1\nmodel = 'y ~ normal(m, 1)'\n";
  ASSERT_EQ(run(model + "parameters = ['0 < m < 4']\n" + model + "parameters = ['0 < m < 1']"), 0)
      << err;
  const json values = results()["bayes"]["answer"]["values"];
  EXPECT_EQ(values[1]["name"], "ln Z, prior as written");
  EXPECT_EQ(values[2]["name"], "ln Z, as compared");
  EXPECT_EQ(values[2]["value"], results()["models"][0]["log_evidence"]);
  EXPECT_NEAR(values[1]["value"].get<double>() - values[2]["value"].get<double>(), std::log(4),
              1e-9);
  EXPECT_THAT(out, HasSubstr("  ln Z   "));  // The second model has only one.
}

// −kφ″ = 1 has φ(½) = 1/8k.
TEST_F(Command, AnInverseProblemAnswersWithItsOutputsAtThePosteriorMean) {
  ASSERT_EQ(run(R"toml([dirichlet]
      domain.box = [[0, 1]]
      conductivity = "k"
      source = 1
      outputs.top = "phi(0.5)"
      ritz.degree = 1
      fem = { degree = 1, cells = 4 }
      [bayes]
      parameters = ["k > 0"]
      data.T = 0.05
      model = """
      k ~ lognormal(0, 1)
      T ~ normal(phi(0.25), 0.002)
      posterior_top = top
      """)toml",
                "--tables"),
            0)
      << err;
  const json answer = results()["dirichlet"]["answer"];
  ASSERT_EQ(answer["values"].size(), 1);
  const double k = results()["bayes"]["summary"]["mean"]["k"];
  EXPECT_NEAR(answer["values"][0]["value"].get<double>(), 1 / (8 * k), 1e-5);
  EXPECT_THAT(answer["source"].get<std::string>(), HasSubstr("posterior_top = top"));
  EXPECT_GT(results()["bayes"]["summary"]["sd"]["posterior_top"].get<double>(), 0);

  EXPECT_THAT(out, HasSubstr("FEM (P1), 4 cells"));
  EXPECT_THAT(results()["bayes"]["forward"].dump(), HasSubstr("fem P1, cells 4"));
}

TEST_F(Command, SetSaysThatAKeyHoldsAList) {
  const std::string study =
      "define.k = [1, 2]\n[dirichlet]\ndomain.box = [[0, 1]]\nsource = 'k[1]'\nritz.degree = [1, "
      "2]";
  for (const std::string name : {"k", "degree"}) {
    EXPECT_EQ(run(study, "--set " + name + "=3"), 2);
    EXPECT_THAT(err, HasSubstr('"' + name + "\" holds a list"));
  }
}

}  // namespace
}  // namespace ritzkit
