#include <ritzkit/common/basis/quadrature.hpp>
#include <ritzkit/common/core/control_groups.hpp>
#include <ritzkit/common/core/files.hpp>

#include <gtest/gtest.h>

#include <cmath>
#include <map>

namespace ritzkit {
namespace {

double memory_limit(const std::string& groups, const std::map<std::string, std::string>& files) {
  const TemporaryFolder root;
  write_text(root.path() / "proc/self/cgroup", groups);
  for (const auto& [name, text] : files) write_text(root.path() / "sys/fs/cgroup" / name, text);
  return control_group_memory(root.path());
}

TEST(ControlGroups, TheLeastLimitOnTheWayDownToOurGroupHolds) {
  EXPECT_EQ(memory_limit("0::/\n", {{"memory.max", "500\n"}}), 500);
  EXPECT_EQ(memory_limit("0::/\n", {{"memory.max", "max\n"}}), HUGE_VAL);
  EXPECT_EQ(memory_limit("0::/job/step/task\n", {{"job/memory.max", "300\n"},
                                                 {"job/step/memory.max", "max\n"},
                                                 {"job/step/task/memory.max", "400\n"},
                                                 {"other/memory.max", "1\n"}}),
            300);
}

TEST(ControlGroups, VersionOneIsReadOnAHostAndInAContainer) {
  const std::string groups = "5:cpu,cpuacct:/other\n4:memory:/docker/1f\n0::/\n";
  EXPECT_EQ(memory_limit(groups, {{"memory/memory.limit_in_bytes", "9223372036854771712\n"},
                                  {"memory/docker/1f/memory.limit_in_bytes", "200\n"}}),
            200);
  EXPECT_EQ(memory_limit(groups, {{"memory/memory.limit_in_bytes", "100\n"}}), 100);
}

// The first 2ᵏ points have one coordinate in each of 2ᵏ equal intervals.
TEST(Sobol, PointsStayInTheCubeAndEvenlySpreadPastTheScrambledBits) {
  constexpr int n = 1 << 18;
  Points points = sobol_points(3, n);
  ASSERT_GT(points.minCoeff(), 0);
  for (auto x : points.colwise()) {
    std::sort(x.begin(), x.end());
    EXPECT_TRUE(((x * n).floor() == Array::LinSpaced(n, 0, n - 1)).all());
  }
}

}  // namespace
}  // namespace ritzkit
