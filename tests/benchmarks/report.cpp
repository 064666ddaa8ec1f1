#include <ritzkit/common/core/files.hpp>
#include <ritzkit/common/report/report.hpp>

#include <benchmark/benchmark.h>

namespace ritzkit {
namespace {

/// One ladder whose gap falls as a power.
Results ladder_of(Index rows) {
  Series series{.method = "ritz"};
  for (Index n = 1; n <= rows; ++n) {
    const double gap = 1 / static_cast<double>(n * n);
    series.rows.push_back({.unknowns = n, .functional = gap - 1, .gap = gap, .converged = true});
  }
  return {.sections = {{.key = "dirichlet", .series = {series}}}};
}

void report_writing(benchmark::State& state, const std::vector<std::string>& formats) {
  const TemporaryFolder folder;
  Results results = ladder_of(state.range(0));
  for (auto _ : state) write_report(results, folder.path(), formats);
}

BENCHMARK_CAPTURE(report_writing, tables, {})->Arg(10)->Arg(10'000)->UseRealTime();
BENCHMARK_CAPTURE(report_writing, svg, {"svg"})->Arg(10)->UseRealTime();
BENCHMARK_CAPTURE(report_writing, png, {"png"})->Arg(10)->UseRealTime();

}  // namespace
}  // namespace ritzkit
