#include "support.hpp"

#include <cmath>

// One reading 3 ~ normal(y, σ) of y = (1 + ε) a, with a flat prior. A basis has the error ε, so its
// posterior is the Gaussian with the mean 3 / (1 + ε) and the sd σ / (1 + ε).
namespace ritzkit::bayes {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

constexpr double noise = 0.01;

class Scaled : public ForwardSolution {
 public:
  Scaled(double gain, const Points& theta) : gain_(gain), values_(gain * theta) {}
  [[nodiscard]] const Points& values() const override { return values_; }
  [[nodiscard]] Points tangent(const Points& v) override { return gain_ * v; }
  [[nodiscard]] Points adjoint(const Points& w) override { return gain_ * w; }
  [[nodiscard]] Points curvature(const Points&, const Points& v) override { return 0 * v; }

 private:
  double gain_;
  Points values_;
};

class Scaling : public ForwardMap {
 public:
  explicit Scaling(double gain) : gain_(gain) {}
  [[nodiscard]] std::unique_ptr<ForwardSolution> solve(const Points& theta) const override {
    return std::make_unique<Scaled>(gain_, theta);
  }
  [[nodiscard]] Index unknowns() const override { return 1; }
  [[nodiscard]] Index free_unknowns() const override { return 1; }
  [[nodiscard]] double cost() const override { return 1e5; }
  [[nodiscard]] bool is_linear() const override { return true; }

 private:
  double gain_;
};

ForwardBasis basis_with_error(double error, const std::string& series = "test") {
  return {series, fmt::format("{} {:g}", series, error),
          [error](const std::vector<Observable>&, const Points&) {
            return std::make_shared<Scaling>(1 + error);
          },
          [](const std::vector<Observable>&, const Vector& theta, const std::stop_token&) {
            return std::optional(theta);
          }};
}

Comparison invert_with(ForwardProblem forward) {
  forward.parameters = {"a"};
  return solve({.parameters = {"a"},
                .model = fmt::format("3 ~ normal(phi(0.5), {})", noise),
                .forward = std::make_shared<ForwardProblem>(std::move(forward))});
}

double divergence_from_truth(double error) {
  const double ratio = 1 / (1 + error), distance = 3 * (ratio - 1) / noise;
  return (ratio * ratio - 1 + distance * distance) / 2 - std::log(ratio);
}

TEST(Inversion, EachBasisGetsItsPosteriorAndItsDivergenceFromTheBest) {
  const std::vector errors{0.1, 1e-3, 1e-6, 0.0};
  ForwardProblem forward;
  for (const double error : errors) forward.named.push_back(basis_with_error(error));
  const Comparison found = invert_with(forward);
  for (std::size_t i = 0; i < errors.size(); ++i) {
    const Value& row = found.summary["forward"][i];
    EXPECT_NEAR(row["mean"]["a"].number(), 3 / (1 + errors[i]), 1e-9);
    EXPECT_NEAR(row["sd"]["a"].number(), noise / (1 + errors[i]), 1e-9);
    EXPECT_NEAR(row["gap"].number(), divergence_from_truth(errors[i]),
                1e-3 * divergence_from_truth(errors[i]));
  }
  EXPECT_NEAR(found.summary["mean"]["a"].number(), 3, 1e-9);
  EXPECT_THAT(found.notes, Not(Contains(HasSubstr("too coarse"))));
}

TEST(Inversion, TheBestBasisIsTheMostAccurateOneAndNotTheLast) {
  const Comparison found =
      invert_with({.named = {basis_with_error(1e-7, "fine"), basis_with_error(1e-2, "rough")}});
  EXPECT_NEAR(found.summary["mean"]["a"].number(), 3, 1e-6);
}

TEST(Inversion, ANamedBasisThatIsTooCoarseIsToldHowFarItMovesThePosterior) {
  const Comparison found = invert_with({.named = {basis_with_error(0.01)}});
  const double shift = 3 * 0.01 / 1.01 / noise;
  EXPECT_NEAR(found.summary["forward"][0]["shift"].number(), shift, 0.01 * shift);
  EXPECT_THAT(found.notes, Contains(HasSubstr("about 3 standard deviations")));
}

TEST(Inversion, AnAutomaticBasisMovesTheMeanByLessThanAHundredthOfAnSd) {
  const Comparison found = invert_with(
      {.automatic = [](int level) { return basis_with_error(0.3 * std::pow(0.25, level)); }});
  EXPECT_TRUE(found.trustworthy());
  EXPECT_NEAR(found.summary["mean"]["a"].number(), 3, 0.01 * noise);
}

// Every level agrees with the next, so only the reference can show the error.
TEST(Inversion, ALadderThatSettlesOnAWrongSolutionIsNotTrusted) {
  const Comparison found = invert_with({.automatic = [](int) { return basis_with_error(1e-3); }});
  EXPECT_FALSE(found.trustworthy());
  EXPECT_TRUE(found.unanswered);
  EXPECT_THAT(found.notes, Contains(HasSubstr("by 0.3 standard deviations")));
}

TEST(Inversion, ABasisThatNothingChecksIsNotTrusted) {
  ForwardBasis basis = basis_with_error(0);
  basis.reference = [](const std::vector<Observable>&, const Vector&, const std::stop_token&) {
    return std::optional<Vector>();
  };
  const Comparison found = invert_with({.automatic = [basis](int) { return basis; }});
  EXPECT_TRUE(found.unanswered);
  EXPECT_FALSE(found.summary["forward"][0]["shift"].defined());
}

TEST(Inversion, ACheckAtTheCentreAloneIsNotEnough) {
  ForwardBasis basis = basis_with_error(0);
  basis.reference = [](const std::vector<Observable>&, const Vector& theta,
                       const std::stop_token&) {
    return std::abs(theta(0) - 3) < 1e-9 ? std::optional(theta) : std::nullopt;
  };
  EXPECT_TRUE(invert_with({.automatic = [basis](int) { return basis; }}).unanswered);
}

}  // namespace
}  // namespace ritzkit::bayes
