#pragma once

#include <ritzkit/deterministic/dirichlet.hpp>
#include <ritzkit/deterministic/fem/fem.hpp>
#include <ritzkit/deterministic/plan.hpp>

#include <gmock/gmock.h>

#include <numbers>

namespace ritzkit::dirichlet {

using std::numbers::pi;
using testing::HasSubstr;

inline const Box interval{{{0, 1}}}, square{{{0, 1}, {0, 1}}}, cube{{{0, 1}, {0, 1}, {0, 1}}};
inline const Polygon l_shape{{{0, 0}, {1, 0}, {1, 1}, {-1, 1}, {-1, -1}, {0, -1}}};

/// r^(2/3) sin(2θ/3), which vanishes on the two edges at the L-shape's re-entrant corner.
inline const char* const corner_solution =
    "(x^2 + y^2)^(1/3) * sin(2/3 * (3*pi/4 + atan2(-x - y, y - x)))";

inline Problem solved_by(Domain domain, const char* exact) {
  return {.domain = std::move(domain), .exact = exact, .manufactured = true};
}

/// The one series of a method, which must succeed.
inline std::vector<Row> rows(const Problem& problem, const Fem& method) {
  const std::vector<Series> all = solve(problem, {method}).series;
  EXPECT_EQ(all.size(), 1U);
  EXPECT_TRUE(all.at(0).succeeded()) << all[0].failure;
  return all[0].rows;
}

inline Row last_row(const Problem& problem, const Fem& method) {
  const std::vector<Row> all = rows(problem, method);
  return all.at(all.size() - 1);
}

inline const FemPotential& elements(const Row& row) {
  return dynamic_cast<const FemPotential&>(*row.trial);
}

/// φ and then ∇φ.
inline Array at(const Row& row, const std::vector<double>& point) {
  const Points points = Eigen::Map<const Points>(point.data(), 1, std::ssize(point));
  return elements(row).with_gradient(points).transpose();
}

inline bool trustworthy(const Comparison& found) {
  return std::get<bool>(found.summary["trustworthy"].data());
}

struct Tally {
  int rows = 0, bounds = 0, gaps = 0;
};

/// No bound or interval is false, and the gap of each bound is within a factor of 2 or absent.
inline void expect_honest(const Comparison& found, double minimum, double slack,
                          Tally* tally = nullptr) {
  if (const Value& interval = found.summary["interval"]; interval.defined()) {
    EXPECT_LE(interval[0].number(), minimum + slack);
    EXPECT_GE(interval[1].number(), minimum - slack);
  }
  Tally unused;
  Tally& counts = tally ? *tally : unused;
  for (const Series& series : found.series) {
    for (const Row& row : series.rows) {
      ++counts.rows;
      if (!row.upper_bound && !row.lower_bound) continue;
      SCOPED_TRACE(series.label + " with " + std::to_string(row.unknowns) + " unknowns");
      const double gap = row.upper_bound ? *row.functional - minimum : minimum - *row.functional;
      ++counts.bounds;
      EXPECT_GE(gap, -slack);
      if (!row.gap) continue;
      ++counts.gaps;
      EXPECT_GE(*row.gap, gap / 2 - slack);
      EXPECT_LE(*row.gap, 2 * gap + slack);
    }
  }
}

inline auto refused(const std::string& words) {
  return testing::ThrowsMessage<InputError>(HasSubstr(words));
}

}  // namespace ritzkit::dirichlet
