#include <ritzkit/common/basis/quadrature.hpp>
#include <ritzkit/common/core/control_groups.hpp>
#include <ritzkit/common/core/files.hpp>
#include <ritzkit/common/machine.hpp>

#include <gmock/gmock.h>

#include <atomic>
#include <cmath>
#include <map>
#include <thread>

namespace ritzkit {
namespace {

double memory_limit(const std::string& groups, const std::map<std::string, std::string>& files) {
  const TemporaryFolder root;
  write_text(root.path() / "proc/self/cgroup", groups);
  for (const auto& [name, text] : files) write_text(root.path() / "sys/fs/cgroup" / name, text);
  return control_group_memory(root.path());
}

TEST(Threads, ALoopFinishesAlthoughTheWorkBesideItThrows) {
  constexpr std::ptrdiff_t count = 200;
  std::atomic<std::ptrdiff_t> done = 0;
  const auto loop = [&] {
    for_chunks(count, 1, [&](std::ptrdiff_t, std::ptrdiff_t) {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
      ++done;
    });
  };
  const auto fail = [&] {  // Once the loop has begun, if there is a thread for it.
    for (int look = 0; look < 200 && done == 0; ++look)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    throw std::runtime_error("failed");
  };
  EXPECT_THROW(both(true, fail, loop), std::runtime_error);
  EXPECT_THAT(done.load(), testing::AnyOf(0, count));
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
