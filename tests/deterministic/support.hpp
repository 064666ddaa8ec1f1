#pragma once

#include <ritzkit/deterministic/dirichlet.hpp>
#include <ritzkit/deterministic/plan.hpp>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numbers>
#include <numeric>
#include <string>
#include <vector>

namespace ritzkit::dirichlet::testing {

using std::numbers::pi;

inline const Box unit_interval{{{0, 1}}};
inline const Box unit_square{{{0, 1}, {0, 1}}};
inline const Box unit_cube{{{0, 1}, {0, 1}, {0, 1}}};
inline const Polygon l_shape{{{0, 0}, {1, 0}, {1, 1}, {-1, 1}, {-1, -1}, {0, -1}}};
inline const Condition insulated{.natural = true};

/// −Δφ = 2 on (−1, 1)², and its F* by Fourier series.
inline const Problem torsion{.domain = Box{{{-1, 1}, {-1, 1}}}, .source = 2};
constexpr double torsion_minimum = -2.2492322392824594;

/// −Δφ = 1 on the L-shape, by graded hp elements.
constexpr double l_shape_minimum = -0.2140758026865;

inline std::vector<int> range(int from, int to) {
  std::vector<int> sizes(to - from + 1);
  std::iota(sizes.begin(), sizes.end(), from);
  return sizes;
}

inline std::vector<Row> rows(const Problem& problem, const Method& method) {
  const Series series = solve(problem, {method}).series.at(0);
  EXPECT_TRUE(series.succeeded()) << series.failure;
  return series.rows;
}

inline Row last(const Problem& problem, const Method& method) {
  const std::vector<Row> all = rows(problem, method);
  return all.at(all.size() - 1);
}

inline double probe(const Row& row, std::size_t i = 0) { return row.details["probes"][i].number(); }

inline std::vector<std::string> texts(const Value& list) {
  std::vector<std::string> all;
  for (const Value& item : list.items()) all.push_back(item.text());
  return all;
}

/// F never rises with the basis, and never passes the minimum.
inline void expect_falls(const std::vector<Row>& ladder, double minimum, double slack = 1e-12) {
  double before = HUGE_VAL;
  for (const Row& row : ladder) {
    EXPECT_TRUE(row.upper_bound) << row.unknowns << " unknowns";
    EXPECT_LE(*row.functional, before + slack) << row.unknowns << " unknowns";
    EXPECT_GE(*row.functional, minimum - slack) << row.unknowns << " unknowns";
    before = *row.functional;
  }
}

}  // namespace ritzkit::dirichlet::testing
