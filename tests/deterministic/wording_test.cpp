#include "common/report/wording.hpp"

#include <ritzkit/common/report/answer.hpp>
#include <ritzkit/deterministic/study/read.hpp>
#include <ritzkit/deterministic/study/readable.hpp>

#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

namespace ritzkit::dirichlet::wording_test {
namespace {

using namespace wording;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::IsSupersetOf;
using ::testing::Not;
using Trust = SectionAnswer::Trust;

const std::string rod = "[dirichlet]\ndomain.box = [[0, 1]]\nritz.degree = '0..2'\n";

TEST(Statement, ASweptNameStaysASymbolWhereItsTermVanishes) {
  const Results results =
      solved(kind(), "[sweep]\nc = [0, 1, 4]\nshow = [0]\n" + rod + "reaction = 'c'\nsource = 1");
  const Section& section = results.sections.at(0);
  EXPECT_THAT(texts(section.statement), IsSupersetOf({"−φ″ + cφ = f  in Ω = (0, 1)", "c is swept",
                                                      "F[φ] = ∫_Ω (φ′² + cφ² − 2fφ)"}));
  EXPECT_THAT(texts(section.statement), Not(Contains(HasSubstr("c = "))));
  EXPECT_THAT(section.answer.source, HasSubstr("c = 0"));
}

TEST(Statement, ASweptLengthLoadAndSlopeStaySymbols) {
  EXPECT_THAT(stated(kind(), R"(
      sweep = { L = [1, 2] }
      [dirichlet]
      domain.box = [[0, "L"]]
      loads = { at = "L/2", value = 3 }
      boundary = { xmin = 0, xmax = { slope = "L - 2" } }
      ritz.degree = 1
      reference = false)"),
              IsSupersetOf({"−φ″ = Σⱼ Pⱼ δ(x − xⱼ)  in Ω = (0, L)", "point load P₁ = 3  at x = L/2",
                            "φ′ = L − 2  at x = L"}));
}

TEST(Statement, SaysForWhichValueAnEquationWasWorkedOn) {
  EXPECT_THAT(stated(kind(), "sweep = { s = [0, 1], show = [0] }\n" + rod +
                                 "equation = \"-u'' + s*u = 1\""),
              IsSupersetOf({"−u″ + su = 1  in Ω = (0, 1)", "What follows holds at s = 0."}));
}

TEST(Statement, ManufacturedDataThatVanishAtOneValueStay) {
  EXPECT_THAT(stated(kind(), "sweep = { s = [0, 1], show = [0] }\n" + rod +
                                 "exact = 'x + s*cos(x)'\nmanufactured = true"),
              IsSupersetOf({"−φ″ = f  in Ω = (0, 1)", "φ = φ*  on the whole boundary"}));
}

TEST(Statement, GivesTheDefinitionsThatItUsesAndNoOthers) {
  const std::vector<std::string> lines = stated(kind(), R"toml(
      define = { w = "x * (1 - x)^n", n = 1, unused = 7 }
      [dirichlet]
      domain.box = [[0, 1]]
      source = 1
      ritz.functions = ["w"])toml");
  EXPECT_THAT(lines, IsSupersetOf({"w = x (1 − x)ⁿ", "n = 1"}));
  EXPECT_THAT(lines, Not(Contains(HasSubstr("unused"))));
}

TEST(Statement, ADiskIsCalledOne) {
  EXPECT_THAT(stated(kind(), "[dirichlet]\ndomain.ellipse = [2, 2]\nsource = 1\nritz.degree = 0"),
              Contains(HasSubstr("the disk of radius 2 about (0, 0)")));
}

TEST(Statement, NoLetterHasTwoMeanings) {
  const Section section =
      solved(kind(), "define = { k = 2, A = 3 }\n" + rod + "conductivity = 'k * A'\nsource = 1")
          .sections.at(0);
  EXPECT_THAT(texts(section.statement),
              IsSupersetOf({"−(κφ′)′ = f  in Ω = (0, 1)", "κ = kA", "k = 2"}));
  EXPECT_THAT(texts(section.derivations.at(0).system), Contains("Kᵢⱼ = ∫_Ω κΦᵢ′Φⱼ′"));
  EXPECT_THAT(stated(kind(), rod + "unknown = 'c'\nreaction = 2\nsource = 1"),
              Contains("−c″ + qc = f  in Ω = (0, 1)"));
}

TEST(Readable, OurOwnFormulasAreWrittenAsByHand) {
  const Formula x = Formula::variable("x");
  const auto text = [](const Formula& f) { return readable(f).value().text; };
  EXPECT_EQ(text((1 - x) * x * x), "(1 − x) x²");
  EXPECT_EQ(text(std::sinh(4.4) * call("sin", {2 * std::numbers::pi * x}) / std::sinh(4.4)),
            "sin(2πx)");
  EXPECT_EQ(text(call("cos", {1.5 * std::numbers::pi * x})), "cos(3πx/2)");
  EXPECT_EQ(text(2.5 * x * (2 * x) - 0.25), "5x² − 1/4");
  EXPECT_EQ(text(std::cosh(0.5) * (0.5 - x) + std::cosh(0.5) * (x + 0.5)), "1.12763");
  EXPECT_EQ(text(call("abs", {x - 1})), "|x − 1|");
}

// −φ″ = 1 has φ = x(1 − x)/2, ∫φ = 1/12 and F* = −1/12. One sine is 3% off at the centre.
TEST(Answer, ItsErrorsCoverTheTruthAndACoarseOneIsNotCalledChecked) {
  const std::string study = R"toml([dirichlet]
      domain.box = [[0, 1]]
      source = 1
      probes = [0.5]
      outputs = { area = "integral(phi)" }
      )toml";
  const Section fine = solved(kind(), study, true).sections.at(0);
  EXPECT_EQ(fine.answer.trust, Trust::checked);
  EXPECT_NEAR(answered(fine, "area").value.value(), 1.0 / 12, answered(fine, "area").error.value());
  EXPECT_NEAR(answered(fine, "φ(0.5)").value.value(), 0.125,
              answered(fine, "φ(0.5)").error.value());
  EXPECT_EQ(std::ranges::count(fine.figures, fine.answer.figure, &Figure::name), 1);

  const Section coarse =
      solved(kind(), study + "exact = 'x*(1 - x)/2'\nritz = { basis = 'sine', terms = 1 }")
          .sections.at(0);
  EXPECT_EQ(coarse.answer.trust, Trust::rough);
  const double pi = std::numbers::pi;
  EXPECT_NEAR(answered(coarse, "φ(0.5)").error.value(), 4 / std::pow(pi, 3) - 0.125, 1e-12);
  const double gap = 1.0 / 12 - 8 / std::pow(pi, 4);
  EXPECT_GE(answered(coarse, "F").error.value(), gap);
  EXPECT_LT(answered(coarse, "F").error.value(), 2 * gap);
}

TEST(Answer, GivesEachEigenvalueWithItsError) {
  const Section section =
      solved(kind(), "[dirichlet]\ndomain.box = [[0, 1]]\nmodes = 2").sections.at(0);
  const AnswerValue second = answered(section, "λ₂");
  EXPECT_NEAR(second.value.value(), 4 * std::pow(std::numbers::pi, 2), second.error.value());
  EXPECT_LT(second.error.value(), 1e-5 * *second.value);
}

TEST(Answer, ASolveThatStoppedShortGivesNoneAndIsMarkedAtTheProbes) {
  const Section section = solved(kind(), R"toml([dirichlet]
      domain.box = [[0, 1]]
      functional = "integral(u'^2 + u'^4 - 100*u)"
      probes = [0.5]
      reference = false
      ritz = { degree = 2, iterations = 1 })toml")
                              .sections.at(0);
  EXPECT_EQ(section.answer.trust, Trust::doubtful);
  EXPECT_THAT(section.answer.values, IsEmpty());
  EXPECT_THAT(section.tables.at(0).rows.at(0).at(0).text(), HasSubstr(std::string(not_converged)));
}

// −0.05 T″ + T′ = 1 with zero ends has T = x − (e²⁰ˣ − 1)/(e²⁰ − 1), and μ = e⁻²⁰ˣ.
TEST(Answer, IsChosenOverTheWholeDomainWhereTheGapIsWeightedSteeply) {
  const std::string layer = R"toml([dirichlet]
      domain.box = [[0, 1]]
      equation = "-0.05*T'' + T' = 1"
      probes = [0.5]
      )toml";
  const double exact = 0.5 - std::expm1(10) / std::expm1(20);
  for (const char* rival : {"least_squares.degree = 4", "ritz.degree = 2"}) {
    const Section section = solved(kind(), layer + "galerkin.degree = 5\n" + rival).sections.at(0);
    EXPECT_THAT(section.answer.source, HasSubstr("Galerkin")) << rival;
    EXPECT_THAT(section.gap_meaning, HasSubstr("weighted by μ"));
    const AnswerValue probe = answered(section, "T(0.5)");
    EXPECT_NEAR(probe.error.value(), std::abs(probe.value.value() - exact), 1e-6);
  }
  const Section alone =
      solved(kind(), layer + "reference = false\nritz.degree = '0..6'").sections.at(0);
  EXPECT_FALSE(answered(alone, "T(0.5)").error);
  EXPECT_THAT(alone.answer.verdict, Not(HasSubstr("The errors above")));
}

// −φ″ = eˣ with zero ends has φ = 1 − eˣ + (e − 1)x.
TEST(Answer, GivesAProbeAnErrorNearItsTrueOne) {
  const double exact = 1 - std::exp(0.3) + 0.3 * std::expm1(1);
  for (const char* method : {"ritz.degree = 0", "ritz.degree = '0..3'", "collocation.degree = 1"}) {
    const std::string study =
        "[dirichlet]\ndomain.box = [[0, 1]]\nsource = 'exp(x)'\nprobes = [0.3]\n";
    const AnswerValue probe = answered(solved(kind(), study + method).sections.at(0), "φ(0.3)");
    const double error = std::abs(probe.value.value() - exact);
    EXPECT_GE(probe.error.value(), error) << method;
    EXPECT_LT(probe.error.value(), 2 * error) << method;
  }
}

// Bratu's problem has a local minimum up to c = 3.51, and none beyond.
TEST(Answer, SaysThatAMinimumIsLocalAndWhereASweepFailed) {
  const Section section = solved(kind(), "sweep = { c = [3, 4], show = [3] }\nunits.c = 'W'\n" +
                                             rod + "equation = \"-u'' = c*exp(u)\"")
                              .sections.at(0);
  EXPECT_THAT(section.answer.source, HasSubstr("At c = 3 W."));
  EXPECT_THAT(section.answer.verdict, HasSubstr("is only local"));
  EXPECT_THAT(section.answer.verdict, Not(HasSubstr("its minimum")));
  EXPECT_THAT(section.series.at(0).failure, HasSubstr("at c = 4 W, F has no minimum"));
  EXPECT_THAT(solved(kind(), rod + "source = 1").sections.at(0).answer.verdict,
              Not(HasSubstr("local")));
}

TEST(Answer, TakesUnitsAndLabelsByTheNamesOfTheStudy) {
  const Results results =
      solved(kind(), "units = { omega2 = 'Hz²', y = 'm' }\nlabels.y = 'sway'\n" + rod +
                         "equation = \"-y'' = omega2*y\"\neigenvalue = 'omega2'\nprobes = [0.5]");
  const Table table = answer_table(results.sections.at(0), results.appearance).shown;
  EXPECT_EQ(table.rows.at(0).at(0).text(), "λ₁ (Hz²)");
  EXPECT_EQ(table.rows.at(1).at(0).text(), "sway(0.5) (m)");
}

TEST(Readable, ARecurrenceIsAPlainPolynomialAndEIsNoDecimal) {
  const Formula x = Formula::variable("x"), t = x - 1;
  const Formula second = 1.5 * t * t - 0.5, third = 5 * t * second / 3 - 2 * t / 3;  // Legendre's.
  EXPECT_EQ(readable_basis_function(x * third).value().text, "x (5 (x − 1)³ / 2 − 3 (x − 1) / 2)");
  EXPECT_THAT(readable(std::numbers::e * x).value().text, HasSubstr("exp(1)"));
}

TEST(Glossary, DefinesEveryHeading) {
  const std::set<std::string> plain{"x", "exact", "N = 1", "N = 2", "N = 3"};
  for (const char* problem :
       {"source = 'x'\nexact = '(x - x^3)/6'\noutputs.J = 'integral(phi)'", "modes = 2",
        "source = 'x'\ngalerkin.terms = [1, 2]\ncollocation.terms = [1, 2]"}) {
    EXPECT_THAT(undefined_headings(solved(kind(), rod + problem), plain), IsEmpty()) << problem;
  }
}

}  // namespace
}  // namespace ritzkit::dirichlet::wording_test
