#pragma once

#include <ritzkit/common/algebra/linear_algebra.hpp>
#include <ritzkit/common/variational/value.hpp>

#include <any>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace ritzkit {

/// A trial function whose coefficients are known: a potential φ(x) or a density q(θ).
class TrialFunction {
 public:
  virtual ~TrialFunction() = default;

  /// Its value at each row of `points`.
  [[nodiscard]] virtual Array operator()(const Points& points) const = 0;
};

enum class GapKind { exact, estimate };

/// One solve, on any side.
struct Row {
  Index unknowns = 0;
  std::optional<double> size;        ///< Of the basis, as the user gave it.
  std::optional<double> h;           ///< The largest cell.
  std::optional<double> functional;  ///< F; nothing where it is infinite.
  std::optional<double> gap;         ///< The squared energy-norm error, or KL(q ‖ posterior).
  GapKind gap_kind = GapKind::exact;
  std::optional<double> rate;  ///< The order of √gap against the row before.
  bool upper_bound = false;    ///< Whether F is sure to be at least F*.
  bool round_off = false;      ///< Whether the gap has reached round-off.
  bool converged = false;
  int iterations = 0;
  std::vector<double> history;  ///< F at the start and after each iteration.
  double seconds = 0;
  std::optional<double> at;  ///< The swept value.

  /// What only one side has, by its name in results.json: `details["mean"]`. It is a view for
  /// output and for programs. The side's own decisions rest on `diagnostics`.
  Value details;
  std::shared_ptr<const TrialFunction> trial;  ///< The solution itself, where it is kept.
  bool lower_bound = false;                    ///< Whether F is sure to be at most F*.
  std::any diagnostics;                        ///< A struct of the side's own.

  std::optional<Index> free_unknowns;  ///< If not all are: some hold boundary values.
  bool timed_alone = true;  ///< Whether `seconds` is what this row would cost without the others.
};

/// One method on growing bases.
struct Series {
  std::string method;  ///< Its name in a study, for output alone.
  std::string label;
  std::string size_name = "size";  ///< What `Row::size` counts: "degree", "cells".
  bool uniform = false;            ///< Whether rates are in h rather than in 1/unknowns.
  std::vector<Row> rows;
  std::vector<std::string> notes;  ///< What the user should know about these rows.
  std::string failure;             ///< Why the method gave up; empty if it did not.

  std::string title;  ///< The method's name in a heading, if a capital letter does not make it.
  bool reference = false;  ///< Whether it is the exact answer, which the others approach.
  std::any kind;           ///< Which method it is, as a type of the side's own.

  /// Whether the method finished and every row converged.
  [[nodiscard]] bool succeeded() const;
};

/// Several methods on one problem.
struct Comparison {
  std::vector<Series> series;
  std::vector<std::string> notes;  ///< What the user should know about the problem.
  Value summary;                   ///< The most trustworthy answer, where a side picks one.

  /// No method was named, and none that the side chose gave a trustworthy answer. The run fails.
  bool unanswered = false;

  /// The row that the summary is of.
  struct Choice {
    std::size_t series = 0, row = 0;
    bool trustworthy = false;
  };
  std::optional<Choice> best;

  [[nodiscard]] bool trustworthy() const { return best && best->trustworthy; }

  /// Null if there is none.
  [[nodiscard]] const Row* best_row() const {
    return best ? &series[best->series].rows[best->row] : nullptr;
  }

  /// The first series with this label or else this method. Throws InputError if none.
  [[nodiscard]] const Series& operator[](std::string_view name) const;
};

/// Hands out the labels of a comparison's series: "Ritz", then "Ritz (2)".
class Labels {
 public:
  [[nodiscard]] std::string operator()(const std::string& wish);

 private:
  std::set<std::string> taken_;
};

/// The order at which an error falls between two rows of a series, or nothing if it has none.
[[nodiscard]] std::optional<double> observed_order(const Series& series, const Row& before,
                                                   const Row& after, double error_before,
                                                   double error_after);

/// Sets each row's rate from the gaps. A row at round-off, or unconverged, gets none.
void assign_rates(Series& series);

}  // namespace ritzkit
