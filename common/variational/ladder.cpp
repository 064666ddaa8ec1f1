#include <ritzkit/common/error.hpp>
#include <ritzkit/common/variational/ladder.hpp>

#include <fmt/core.h>

#include <chrono>
#include <cmath>
#include <new>

namespace ritzkit {
namespace {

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
  using Clock = std::chrono::steady_clock;
  attempt(series, [&] {
    std::optional<Solution> last;
    auto began = Clock::now();
    while (std::optional<Rung> rung = ladder.next(last ? &*last : nullptr)) {
      last = solve(*rung->system, std::move(rung->start), options, monitor.stop);

      Row row = row_of(*last);
      row.seconds = std::chrono::duration<double>(Clock::now() - began).count();
      ladder.measure(*last, row, series);
      if (!last->converged) {
        series.notes.push_back(fmt::format("The solve with {} unknown{} did not converge: {}",
                                           row.unknowns, row.unknowns == 1 ? "" : "s",
                                           last->reason));
      }
      series.rows.push_back(std::move(row));
      assign_rates(series);
      if (monitor.on_row) monitor.on_row(series);
      began = Clock::now();
    }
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
