#include <ritzkit/common/study/run.hpp>
#include <ritzkit/stochastic/study/read.hpp>

#include <gmock/gmock.h>

#include <numbers>

namespace ritzkit::bayes {
namespace {

using testing::Contains;
using testing::HasSubstr;

Results results_of(const std::string& text, const std::string& file = "study.toml") {
  const Study study(std::make_shared<Source>(Source{file, text}), {kind()});
  return Run(study.outline(), study.sides()).solve();
}

std::string refusal_of(const std::string& text, const std::string& file = "study.toml") {
  try {
    static_cast<void>(results_of(text, file));
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

const Table& table_named(const Results& results, const std::string& name) {
  const std::vector<Table>& tables = results.sections.at(0).tables;
  return tables.at(
      std::ranges::find_if(tables, [&](const Table& t) { return t.name.ends_with(name); }) -
      tables.begin());
}

/// Three cells for θ on [−3, 3] and two for φ on [−4, 4]; μ̄ = 1, and variances 1 and 3.
const std::string settings =
    "a 3 b 2 c 20 d 3 e 4 f 1 g 1.0 h 3e0\r\ni -2 j 1 k 1e-6 l 1e-6 m 0.25 n 0";

TEST(PaperInput, IsReadByPositionAndGivesItsTablesOnItsGrids) {
  for (const std::string memo : {"memo\n", "2027.01.03\n", "a longer memo\n", ""}) {
    const Results results = results_of(memo + settings, "input.dat");
    EXPECT_THAT(results.notes, Contains(HasSubstr("not needed")));
    // At φ = 2 the posterior has mean 7/4 and variance 3/4, and the marginal is N(1, 4).
    const std::vector<Value>& line = table_named(results, "mean-and-variance").rows.at(1);
    EXPECT_NEAR(line[1].number(), 1.75, 1e-12);
    EXPECT_NEAR(line[2].number(), 0.75, 1e-12);
    const double z = table_named(results, "marginal").rows.at(1)[1].number();
    EXPECT_NEAR(z, std::exp(-0.125) / std::sqrt(8 * std::numbers::pi), 1e-12);
    const auto at_two = [&](const char* name) {
      return table_named(results, name).rows.at(2).at(2).number();
    };
    EXPECT_NEAR(at_two("likelihood") * at_two("prior"), at_two("joint"), 1e-14);
    EXPECT_NEAR(at_two("posterior-exact"), at_two("joint") / z, 1e-12);
    EXPECT_NEAR(at_two("posterior-gaussian"), at_two("joint") / z, 1e-12);
  }
}

TEST(PaperInput, AMissingOrWrongValueIsNamed) {
  EXPECT_THAT(refusal_of("memo\na 3 b 2 c 20 d 3", "input.dat"),
              HasSubstr("before the value of Phi"));
  EXPECT_THAT(refusal_of("memo\na 3 b 2 c 20 d 3 e 4 f 1\ng -1", "input.dat"),
              HasSubstr("input.dat:3:3"));
}

TEST(Study, TextGroupsIndexAVectorAsTheyFirstAppear) {
  const Results results = results_of(R"toml([bayes]
parameters = ["z[town]"]
data = { town = ["Ulm", "Aue", "Ulm"], y = [1, 5, "6/2"] }
model = "y ~ normal(z[town], 1)"
[bayes.gaussian])toml");
  EXPECT_NEAR(results.sections[0].summary["mean"]["z[1]"].number(), 2, 1e-10);
  EXPECT_THAT(results.notes, Contains(HasSubstr("1 = Ulm, 2 = Aue")));
}

TEST(Study, ASweepChangesToTheDeeperWell) {
  const Results results = results_of(R"toml(sweep.tilt = [-1, 1]
[bayes]
parameters = ["x"]
energy = "6 * (x^2 - 1)^2 + tilt * x"
[bayes.gaussian])toml");
  for (const Row& row : results.sections[0].series[0].rows) {
    EXPECT_LT(*row.at * row.details["mean"]["x"].number(), -0.9);
  }
}

TEST(Study, AMistakeIsShownInItsPlace) {
  const std::string head = "[bayes]\nparameters = [\"m\"]\ndata.y = [1,\n-2]\n";
  EXPECT_THAT(refusal_of(head + "model = '''\nm ~ normal(0, 1)\ny ~ normal(n, 1)'''"),
              HasSubstr("study.toml:7:12"));
  EXPECT_THAT(refusal_of(head + "model = 'y ~ lognormal(m, 1)'"), HasSubstr("study.toml:4:1"));
  EXPECT_THAT(refusal_of(head + "energy = '(y - m)^2'"), HasSubstr("sum(…)"));
  EXPECT_THAT(refusal_of(head + "energy = 'm^2'\nstart.n = 1"), HasSubstr("study.toml:6:7"));
  EXPECT_THAT(refusal_of(head + "energy = 'm^2'\n[bayes.gausian]"), HasSubstr("\"gaussian\""));
}

TEST(Study, TermsCountsTheListedFunctions) {
  const Results results = results_of(R"toml([bayes]
parameters = ["e"]
model = "e ~ normal(1, 2)"
ritz = { functions = ["e^2", "e", "e^3"], terms = 2 })toml");
  const std::vector<Row>& rows = results.sections[0].series[0].rows;
  ASSERT_EQ(rows.size(), 2U);
  EXPECT_TRUE(rows[1].details["coefficients"].vector().isApprox(Vector{{-0.125, 0.25}}, 1e-8));
}

// These values are solved several at a time.
TEST(Study, ASweepKeepsItsOrder) {
  const Results results = results_of(R"toml(sweep.y = "1..200"
bayes = { parameters = ["m"], model = "m ~ normal(0, 1) \n y ~ normal(m, 1)", gaussian = {} })toml");
  const std::vector<Row>& rows = results.sections[0].series[0].rows;
  ASSERT_EQ(rows.size(), 200U);
  for (int y = 1; const Row& row : rows) {
    EXPECT_EQ(*row.at, y);
    EXPECT_NEAR(row.details["mean"]["m"].number(), y++ / 2.0, 1e-10);
  }
}

TEST(Study, ASweepThatNoFormulaUsesIsRefused) {
  EXPECT_THAT(
      refusal_of(
          "title = 'k'\nsweep.k = [1, 2]\nbayes = { parameters = ['kink'], energy = 'kink^2' }"),
      HasSubstr("no formula uses"));
}

}  // namespace
}  // namespace ritzkit::bayes
