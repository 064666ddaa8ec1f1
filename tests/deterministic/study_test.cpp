#include <ritzkit/deterministic/plan.hpp>
#include <ritzkit/deterministic/study/read.hpp>

#include "deterministic/support.hpp"

namespace ritzkit::dirichlet::testing {
namespace {

using ::testing::HasSubstr;

/// The case in a [dirichlet] table with this text.
Case read(const std::string& text) {
  const Entry table = parse_toml(std::make_shared<Source>(Source{"study.toml", text}));
  return kind().side([&](double) { return Reading{table}; }).pose(0, {});
}

Section run(const std::string& text) {
  const Case posed = read(text);
  const Comparison comparison = posed.solve({});
  Section section = posed.present(comparison);
  section.series = comparison.series;
  return section;
}

const std::string line = "domain.box = [[0, 1]]\n";
const std::string square = "domain.box = [[0, 1], [0, 1]]\n";
const std::string cube = "domain.box = [[0, 1], [0, 1], [0, 1]]\n";

struct Mistake {
  std::string study;
  int line;  ///< Where the message must point.
  std::string words;
};

void expect_refused(const std::vector<Mistake>& mistakes) {
  for (const Mistake& mistake : mistakes) {
    try {
      read(mistake.study);
      ADD_FAILURE() << "accepted:\n" << mistake.study;
    } catch (const InputError& error) {
      EXPECT_THAT(error.message(), HasSubstr(mistake.words)) << mistake.study;
      EXPECT_EQ(error.location().line(), mistake.line) << error.what();
    }
  }
}

TEST(Refuses, MalformedDomains) {
  expect_refused({
      {"domain.box = [[1, 0]]", 1, "smaller number first"},
      {"domain.box = [[0, 1, 2]]", 1, "two numbers"},
      {"domain.box = [[0, 1], [0, 1], [0, 1], [0, 1]]", 1, "4 axes"},
      {square + "domain.annulus = [1, 2]", 2, "already"},
      {"domain.annulus = [1, 2]\ndomain.holes = [{ center = [0, 1.5], radius = 0.1 }]", 2, "holes"},
      {"domain.annulus = [2, 1]", 1, "inner one first"},
      {"domain.ellipse = [1]", 1, "semi-axes"},
      {"domain.polygon = [[0, 0], [1, 0]]", 1, "three vertices"},
      {"domain.polygon = [[0, 0], [1, 0], [2, 0]]", 1, "touches itself"},
      {"domain.polygon = [[0, 0], [1, 1], [1, 0], [0, 1]]", 1, "crosses"},
      {"domain.polygon = [[0, 0], [1, 0], [1, 0], [0, 1]]", 1, "twice"},
      {"domain.polygon = [[0, 0], [1, 0], [0, 1]]\ndomain.holes = [[[2, 2], [3, 2], [2, 3]]]", 2,
       "outside"},
  });
}

TEST(Refuses, DataThatLeaveNoUniqueMinimum) {
  expect_refused({
      {square + "conductivity = 'x - 1e-5'", 2, "positive"},
      {line + "conductivity = 'if(abs(x - 0.3) < 1e-4, -1, 1)'", 2, "positive"},
      {line + "source = 'sqrt(x - 0.5)'", 2, "not a number"},
      {line + "reaction = -12", 2, "no minimum"},
      {square + "reaction = '-2 * pi^2'", 2, "no minimum"},
      {square + "boundary = { flux = 1 }", 1, "imbalance of 4"},
  });
}

TEST(Refuses, MisplacedPartsProbesAndLoads) {
  expect_refused({
      {square + "boundary = { xmin = 0, xmax = 0, ymax = 1 }", 2, "ymin"},
      {square + "boundary = { xmni = 0, rest = 1 }", 2, "xmin"},
      {square + "boundary = { xmin = { slope = 1 }, rest = 0 }", 2, "one dimension"},
      {square + "probes = [[0.5, 0.5],\n[2, 0.5]]", 3, "outside"},
      {square + "probes = [[0.5]]", 2, "coordinate"},
      {square + "loads = [{ at = 0.5, value = 1 }]", 2, "2 coordinates"},
      {square + "loads = { at = [0.5, 0.5], value = 1 }\n[galerkin]", 3, "point source"},
      {square + "cuts = [{ from = [2, 0], to = [2, 1] }]", 2, "outside"},
      {line + "loads = [{ at = 2, value = 1 }]", 2, "outside"},
  });
}

TEST(Refuses, AnExactSolutionThatIsNone) {
  expect_refused({
      {line + "exact = 'x * (1 - x)'\nsource = -2", 2, "minus sign"},
      {line + "exact = '1e-12 * x * (1 - x)'\nsource = 3e-12", 2, "equation"},
      {line + "exact = 'x'", 2, "xmax"},
      {line + "exact = 'x'\nboundary = { xmin = { flux = 1 }, xmax = 1 }", 2, "outward"},
      {line + "exact = 'x'\nconductivity = 'if(x < 0.4, 1, 2)'\nmanufactured = true", 2, "flux"},
      {line + "exact = 'min(0.7 * x, 0.3 * (1 - x))'\nloads = { at = 0.3, value = 2 }", 2, "load"},
      {"domain.annulus = [1, 2]\nexact = 'atan2(y, x)'\nmanufactured = true", 2, "branch cut"},
      {line + "manufactured = true", 2, "exact"},
  });
}

TEST(Refuses, MethodsThatDoNotSuit) {
  expect_refused({
      {line + "ritz.functions = ['x * (1 - x)',\n'x^2']", 3, "vanish"},
      {line + "ritz.functions = ['if(x < 0.5, x, 0)']", 2, "jumps"},
      {line + "ritz.functions = 'sin(i * pi * x)'", 2, "terms"},
      {line + "ritz = { functions = ['x * (1 - x)'], terms = 2 }", 2, "only 1"},
      {line + "ritz.lift = '1 - x'", 2, "prescribed value"},
      {line + "ritz.functions = ['x * (1 - x)']\nboundary = { xmin = 0, xmax = { flux = 0 } }", 2,
       "xmax"},
      {"domain.ellipse = [1, 1]\nritz = { basis = 'sine' }", 2, "box"},
      {cube + "conductivity = '1 + x'\nritz = { degree = 40 }", 3, "largest that fits is 17"},
      {cube + "boundary = 'if(x < 0.4, 1, 0)'\nritz = {}", 3, "fem"},
      {square + "reaction = 1\ntrefftz = {}", 3, "reaction"},
      {square + "source = 'sin(x)'\ntrefftz = {}", 3, "polynomial"},
      {line + "ritz = [{ label = 'a' },\n{ label = 'a' }]", 3, "label"},
  });
}

// φ′ = 2 at the left end is an outward flux of −2k.
TEST(Study, SlopeIsTheDerivativeAtEitherEnd) {
  for (const char* ends : {"xmin = { slope = 2 }, xmax = 2", "xmin = 0, xmax = { slope = 2 }"}) {
    const Section section =
        run(line + "conductivity = 3\nprobes = 0.25\nboundary = { " + ends + " }");
    EXPECT_NEAR(probe(section.series.at(0).rows.back()), 0.5, 1e-13) << ends;
  }
}

TEST(Study, ClosedPolygonAndBareIntervalAreUnderstood) {
  const auto first_f = [](const std::string& domain) {
    return *run(domain + "\nsource = 2\nritz.degree = 0").series.at(0).rows.at(0).functional;
  };
  EXPECT_NEAR(first_f("domain.polygon = [[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]]"), -20.0 / 9,
              1e-13);
  EXPECT_NEAR(first_f("domain.box = [0, 1]"), -1.0 / 3, 1e-15);
}

TEST(Study, WorkedSolutionShowsBothFAndItsHalf) {
  const Section section =
      run(line + "source = 1\nritz = { functions = 'x^i * (1 - x)', terms = 1 }");
  const WorkedSolution& worked = section.worked.at(0);
  EXPECT_THAT(worked.coefficients, ::testing::ElementsAre("1/2"));
  EXPECT_THAT(worked.conclusion.at(0).text, HasSubstr("1/12"));
  EXPECT_THAT(worked.conclusion.at(1).text, HasSubstr("1/24"));
}

TEST(Study, MapOfAnAnnulusLeavesTheHoleEmpty) {
  const Section section = run("domain.annulus = [1, 2]\nboundary = { inner = 1, outer = 0 }");
  const Points& values = section.figures.at(0).panels.at(0).fill->values;
  const Index middle = values.rows() / 2;
  EXPECT_TRUE(std::isnan(values(middle, middle)));
  EXPECT_NEAR(values(middle, middle / 4), std::log(2 / 1.5) / std::log(2), 1e-3);
}

}  // namespace
}  // namespace ritzkit::dirichlet::testing
