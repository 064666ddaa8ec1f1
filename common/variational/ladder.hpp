#pragma once

#include <ritzkit/common/variational/row.hpp>
#include <ritzkit/common/variational/solve.hpp>

#include <functional>
#include <optional>
#include <stop_token>

namespace ritzkit {

/// The caller's view of long work.
struct Monitor {
  std::stop_token stop;                       ///< A request throws `Cancelled` out of the work.
  std::function<void(const Series&)> on_row;  ///< Called when a series has gained a row.

  /// Called now and then within one long row, from any thread: "mcmc, 1200 of 4000 draws".
  std::function<void(const std::string&)> on_progress;
};

/// The stationarity system of one basis, and where to start on it.
struct Rung {
  const StationaritySystem* system = nullptr;  ///< The ladder's; valid until its next rung.
  Vector start;

  /// In place of both: a rung that solves itself, as an eigenvalue problem does.
  std::function<Solution()> solve;
};

/// A sequence of growing bases. Each may depend on the solution in the one before, so adaptive
/// refinement is a ladder like any other.
class Ladder {
 public:
  virtual ~Ladder() = default;

  /// The next basis, starting from the `last` solution (null at first); nothing at the top.
  [[nodiscard]] virtual std::optional<Rung> next(const Solution* last) = 0;

  /// Completes the row of the current rung. It arrives with the number of coefficients, F and
  /// how the solve went; the ladder adds the size, the gap and the details, and may correct
  /// the rest. `series` takes notes.
  virtual void measure(const Solution& solution, Row& row, Series& series) = 0;

  /// Whether that row joins the series. If not, its time goes to the next: that is how a ladder
  /// solves a rung again on a finer quadrature rule.
  [[nodiscard]] virtual bool keeps_row() const { return true; }
};

/// Solves on each rung in turn and adds the rows, with their rates, to `series`. A failure ends
/// the climb and keeps the rows before it.
[[nodiscard]] Series climb(Ladder& ladder, Series series, const SolverOptions& options = {},
                           const Monitor& monitor = {});

/// For a method that minimises nothing: adds the one row that `work` fills, with its time.
[[nodiscard]] Series with_row(Series series, const Monitor& monitor,
                              const std::function<void(Row&, Series&)>& work);

/// Runs `work`, and records a SolveError or a lack of memory as the failure of `series`.
void attempt(Series& series, const std::function<void()>& work);

}  // namespace ritzkit
