#pragma once

#include <ritzkit/deterministic/fem/fem.hpp>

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
  const std::vector<Series> all = fit(pose(problem), method);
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

inline auto refused(const std::string& words) {
  return testing::ThrowsMessage<InputError>(HasSubstr(words));
}

}  // namespace ritzkit::dirichlet
