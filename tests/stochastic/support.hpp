#pragma once

#include <ritzkit/stochastic/bayes.hpp>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numbers>

namespace ritzkit::bayes {

using std::numbers::pi;

inline double mean(const Row& row, const char* name) { return row.details["mean"][name].number(); }
inline double sd(const Row& row, const char* name) { return row.details["sd"][name].number(); }

/// The last row of a method, which must have succeeded.
inline const Row& last(const Comparison& result, const char* method) {
  EXPECT_TRUE(result[method].succeeded()) << method << ": " << result[method].failure;
  return result[method].rows.at(result[method].rows.size() - 1);
}

inline void expect_falls_to(const Series& series, double minimum, double last_gap) {
  ASSERT_TRUE(series.succeeded()) << series.label << ": " << series.failure;
  double before = infinity;
  for (const Row& row : series.rows) {
    EXPECT_LE(*row.functional, before + 1e-9) << series.label << " at " << *row.size;
    EXPECT_GE(*row.functional, minimum - 1e-8) << series.label << " at " << *row.size;
    before = *row.functional;
  }
  EXPECT_LT(before - minimum, last_gap) << series.label;
}

/// The paper's model with g = θ². Its −ln Z is from 30-digit quadrature.
inline Problem seen_squared() {
  return {.parameters = {"theta"}, .model = "theta ~ normal(3, 1) \n 2 ~ normal(theta^2, 1)"};
}
inline constexpr double seen_squared_minimum = 3.23675669884154;

inline Problem bioassay() {
  return {.parameters = {"a", "b"},
          .data = {{"dose", {-0.86, -0.30, -0.05, 0.73}}, {"deaths", {0, 1, 3, 5}}},
          .model = "deaths ~ binomial_logit(5, a + b * dose) \n ld50 = -a / b"};
}

/// Its −ln Z by the trapezoid rule, whose error falls exponentially for an analytic integrand. The
/// likelihood falls slowest along a = b/20, as exp(−b/4), so the box leaves out less than 10⁻¹².
inline double bioassay_minimum() {
  constexpr double h = 0.25;
  constexpr double binomials = 1 * 5 * 10 * 1;
  const auto logistic = [](double x) { return 1 / (1 + std::exp(-x)); };
  double sum = 0;
  for (double a = -15; a <= 45; a += h) {
    for (double b = -15; b <= 140; b += h) {
      double likelihood = binomials;
      for (const auto& [dose, deaths] : {std::pair{-0.86, 0}, {-0.30, 1}, {-0.05, 3}, {0.73, 5}}) {
        const double x = a + b * dose;
        likelihood *= std::pow(logistic(x), deaths) * std::pow(logistic(-x), 5 - deaths);
      }
      sum += likelihood;
    }
  }
  return -std::log(sum * h * h);
}

}  // namespace ritzkit::bayes
