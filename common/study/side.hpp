#pragma once

#include <ritzkit/common/formula/scope.hpp>
#include <ritzkit/common/report/results.hpp>
#include <ritzkit/common/study/entry.hpp>
#include <ritzkit/common/variational/ladder.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace ritzkit {

/// What the user asked of a run, beyond the study.
struct Request {
  bool figures = true;
  bool fields = false;
  std::uint64_t seed = 1;
  std::optional<Sweep> sweep;
};

/// The thin layer between one table of a study and the library that solves it. One object lives
/// through a whole sweep, so it may keep files that it has read and the solution before.
///
/// A run calls `read` at every swept value first, so that a mistake costs no time. Then at each
/// value it calls `read` (again, if there are several), `solve` and, if the value is shown,
/// `present`; and at the end `conclude`.
class Side {
 public:
  virtual ~Side() = default;

  /// Turns the table into a problem and its methods, and checks all that can be checked without
  /// solving. `scope` holds the study's definitions. Throws InputError.
  virtual void read(const Entry& table, const Scope& scope) = 0;

  /// Runs the methods last read. The series have the same labels at every swept value.
  [[nodiscard]] virtual Comparison solve(const Monitor& monitor) = 0;

  /// The statement, derivations, findings, tables and figures of that solve: a section but for
  /// its key, series and summary. The run joins the sections of several shown values.
  [[nodiscard]] virtual Section present(const Comparison& comparison) = 0;

  /// Adds what spans the whole sweep to the finished section, whose rows no longer hold their
  /// trial functions.
  virtual void conclude(Section& /*section*/) {}
};

/// A kind of problem: a top-level table of a study.
struct ProblemKind {
  std::string key;
  std::function<std::unique_ptr<Side>(const Request&)> make;

  /// A file format of this side's own (".dat"), and its translation into the text of a study.
  /// What the user should be told goes into `notes`.
  std::string extension;
  std::function<std::string(const std::shared_ptr<const Source>&, std::vector<std::string>& notes)>
      translate;
};

}  // namespace ritzkit
