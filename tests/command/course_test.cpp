// What docs/course.md tells the reader to notice, exercise by exercise.

#include "command.hpp"

#include <cmath>
#include <numbers>
#include <stdexcept>

namespace ritzkit {
namespace {

class Course : public Command {
 protected:
  json exercise(const std::string& name) {
    EXPECT_EQ(shell("ritzkit run " + name + " --figures none --out a-results"), 0) << err;
    return results();
  }

  static json labelled(const json& list, const std::string& label) {
    for (const json& item : list) {
      if (item.at("label") == label) return item;
    }
    throw std::out_of_range("nothing has the label " + label);
  }

  static json rows(const json& side, const std::string& label) {
    return labelled(side.at("series"), label).at("rows");
  }

  static json row_of_size(const json& rows, int size) {
    for (const json& row : rows) {
      if (row.at("size") == size) return row;
    }
    throw std::out_of_range(fmt::format("no row has the size {}", size));
  }
};

// The twisted square bar, from its Fourier series.
constexpr double square_minimum = -2.24923224;
constexpr double square_centre = 0.58937083;

TEST_F(Course, FIsMoreAccurateThanTheSolution) {
  const json one_term = exercise("by-hand")["dirichlet"]["series"][0]["rows"][0];
  EXPECT_NEAR(one_term["coefficients"][0], 5.0 / 8, 1e-13);
  EXPECT_NEAR(one_term["functional"], -20.0 / 9, 1e-13);
  EXPECT_NEAR(1 - double(one_term["functional"]) / square_minimum, 0.012, 0.0005);
  EXPECT_NEAR(double(one_term["probes"][0]) / square_centre - 1, 0.06, 0.005);
}

TEST_F(Course, TheLeastResidualIsNotTheLeastError) {
  const json side = exercise("weighted-residuals")["dirichlet"];
  const json galerkin = rows(side, "Galerkin").back(), squares = rows(side, "Least squares").back();
  for (const json& series : side["series"]) {
    const json& row = series["rows"].back();
    EXPECT_LE(double(squares["residual"]), double(row["residual"]));
    EXPECT_GE(double(squares["l2_error"]), double(row["l2_error"]));
    EXPECT_LE(double(galerkin["l2_error"]), double(row["l2_error"]));
    EXPECT_LE(double(galerkin["functional"]), double(row["functional"]));
  }
}

TEST_F(Course, TheIntervalsAreNestedAboutTheMinimum) {
  const json series = exercise("bounds")["dirichlet"]["series"];
  double upper = HUGE_VAL, lower = -HUGE_VAL;
  for (const int degree : {4, 8, 16}) {
    const double ritz = row_of_size(series[0]["rows"], degree)["functional"];
    const double trefftz = row_of_size(series[1]["rows"], degree)["functional"];
    EXPECT_TRUE(lower < trefftz && trefftz < square_minimum) << degree;
    EXPECT_TRUE(square_minimum < ritz && ritz < upper) << degree;
    upper = ritz;
    lower = trefftz;
  }
}

TEST_F(Course, ElementsHaveTheirOrderAndAGlobalBasisBeatsThem) {
  const json side = exercise("paired")["dirichlet"];
  const auto gap = [&](const std::string& label, int size) -> double {
    return row_of_size(rows(side, label), size)["gap"];
  };
  EXPECT_NEAR(gap("Q1", 5) / gap("Q1", 6), 4, 0.05);
  EXPECT_NEAR(gap("Q2", 5) / gap("Q2", 6), 16, 0.05);
  EXPECT_LT(gap("Legendre", 6), gap("Q2", 6));
}

TEST_F(Course, EigenvaluesLieAboveAndFollowTheirSymmetry) {
  constexpr double pi_squared = std::numbers::pi * std::numbers::pi;
  const json found = exercise("string")["dirichlet"]["series"][0]["rows"];
  const auto lambda = [&](int terms, int mode) -> double {
    return row_of_size(found, terms)["eigenvalues"][mode - 1];
  };
  EXPECT_NEAR(lambda(2, 1), lambda(1, 1), 1e-12);
  EXPECT_NEAR(lambda(3, 2), lambda(2, 2), 1e-12);
  EXPECT_LT(lambda(3, 1), lambda(2, 1));
  EXPECT_GT(lambda(3, 1), pi_squared);
  EXPECT_GT(lambda(3, 2), 4 * pi_squared);
}

TEST_F(Course, TheBestGaussianLeavesTheMode) {
  const json side = exercise("three-approximations")["bayes"];
  const json laplace = rows(side, "laplace")[0], gaussian = rows(side, "gaussian")[0];
  const json exact = rows(side, "exact")[0];
  EXPECT_LT(double(gaussian["mean"]["theta"]), double(laplace["mean"]["theta"]));
  EXPECT_LT(double(exact["mean"]["theta"]), double(gaussian["mean"]["theta"]));
  EXPECT_NEAR(double(gaussian["gap"]) / double(laplace["gap"]), 0.5, 0.05);
  for (const json& fit : {laplace, gaussian}) {
    EXPECT_LT(double(fit["sd"]["theta"]), double(exact["sd"]["theta"]));
  }
}

TEST_F(Course, ABasisWithoutTheRightShapeStalls) {
  const json found = exercise("corner-and-peaks");
  const json plain = rows(found["dirichlet"], "Ritz, plain");
  const double before = row_of_size(plain, 8)["gap"], last = row_of_size(plain, 10)["gap"];
  EXPECT_NEAR((before - last) / last, 0.1, 0.02);
  EXPECT_LT(double(rows(found["dirichlet"], "Ritz with corner terms").back()["gap"]), last / 100);

  const json gaussian = rows(found["bayes"], "gaussian")[0];
  EXPECT_LT(double(gaussian["mean"]["x"]) + 4 * double(gaussian["sd"]["x"]), 0);
  EXPECT_LT(double(rows(found["bayes"], "ritz").back()["gap"]), 1e-6);
}

TEST_F(Course, ADiagonalGaussianIsTooNarrowUnlessTheLoadIsCentred) {
  const auto slope = [](const json& side, const std::string& label, const char* field) -> double {
    return rows(side, label)[0][field]["b"];
  };
  const json side = exercise("regression")["bayes"];
  EXPECT_NEAR(slope(side, "diagonal", "mean"), slope(side, "exact", "mean"), 1e-4);
  EXPECT_LT(slope(side, "diagonal", "sd"), slope(side, "exact", "sd") / 2);

  ASSERT_EQ(shell("ritzkit examples spring.csv > spring.csv && ritzkit examples regression"
                  " | sed 's/b \\* load/b * (load - mean(load))/' > centred.toml"),
            0);
  const json centred = exercise("centred.toml")["bayes"];
  EXPECT_NEAR(slope(centred, "diagonal", "sd"), slope(centred, "gaussian", "sd"), 1e-5);
}

TEST_F(Course, TheEvidenceTellsApartModelsThatFitAlike) {
  const json models = exercise("model-choice")["models"];
  const json drag = labelled(models, "drag"), polynomial = labelled(models, "polynomial");
  EXPECT_GT(double(drag["probability"]), 50 * double(polynomial["probability"]));
  const double noise = drag["summary"]["mean"]["sigma"];
  EXPECT_NEAR(polynomial["summary"]["mean"]["sigma"], noise, noise / 10);
}

TEST_F(Course, ACoarseForwardSolverMisplacesThePosterior) {
  const json forward = exercise("rod")["bayes"]["forward"];
  const json coarse = labelled(forward, "fem P1, cells 4");
  const json fine = labelled(forward, "ritz, degree 12");
  EXPECT_GT(std::abs(double(coarse["mean"]["a"]) - double(fine["mean"]["a"])),
            4 * double(coarse["sd"]["a"]));
  EXPECT_NEAR(fine["mean"]["a"], -1, 2 * double(fine["sd"]["a"]));
}

}  // namespace
}  // namespace ritzkit
