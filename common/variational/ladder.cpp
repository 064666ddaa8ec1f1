#include <ritzkit/common/core/error.hpp>
#include <ritzkit/common/core/text.hpp>
#include <ritzkit/common/variational/ladder.hpp>

#include <fmt/format.h>

#include <chrono>
#include <cmath>
#include <new>

namespace ritzkit {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point began) {
  return std::chrono::duration<double>(Clock::now() - began).count();
}

void add_row(Series& series, Row row, const Monitor& monitor) {
  series.rows.push_back(std::move(row));
  assign_rates(series);
  if (monitor.on_row) monitor.on_row(series);
}

Row row_of(const Solution& solution) {
  Row row;
  row.unknowns = solution.coefficients.size();
  if (std::isfinite(solution.functional)) row.functional = solution.functional;
  row.converged = solution.converged;
  row.iterations = solution.iterations;
  row.history = solution.history;
  return row;
}

}  // namespace

Series climb(Ladder& ladder, Series series, const SolverOptions& options, const Monitor& monitor) {
  attempt(series, [&] {
    std::optional<Solution> last;
    auto began = Clock::now();
    while (std::optional<Rung> rung = ladder.next(last ? &*last : nullptr)) {
      last = rung->solve ? rung->solve()
                         : solve(*rung->system, std::move(rung->start), options, monitor.stop);

      Row row = row_of(*last);
      row.seconds = seconds_since(began);
      ladder.measure(*last, row, series);
      if (!ladder.keeps_row()) continue;
      if (!last->converged) {
        series.notes.push_back(fmt::format("The solve with {} did not converge: {}",
                                           counted(row.unknowns, "unknown"), last->reason));
      }
      add_row(series, std::move(row), monitor);
      began = Clock::now();
    }
  });
  return series;
}

Series with_row(Series series, const Monitor& monitor,
                const std::function<void(Row&, Series&)>& work) {
  attempt(series, [&] {
    const auto began = Clock::now();
    Row row;
    work(row, series);
    row.seconds = seconds_since(began);
    add_row(series, std::move(row), monitor);
  });
  return series;
}

void attempt(Series& series, const std::function<void()>& work) {
  try {
    work();
  } catch (const SolveError& error) {
    series.failure = error.what();
  } catch (const std::bad_alloc&) {
    series.failure = "the memory ran out. Ask for a smaller size.";
  }
}

}  // namespace ritzkit
