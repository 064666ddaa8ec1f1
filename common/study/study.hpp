#pragma once

#include <ritzkit/common/machine.hpp>
#include <ritzkit/common/study/as_typed.hpp>
#include <ritzkit/common/study/entry.hpp>
#include <ritzkit/common/study/forward_side.hpp>
#include <ritzkit/common/study/side.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace ritzkit {

/// A problem's table, and the study's definitions, at one swept value.
struct Reading {
  const Entry& table;  ///< Valid until the next reading.
  Scope scope;
  Symbols symbols;  ///< The names that stay names in the statement.
};
using Reader = std::function<Reading(double at)>;

/// A kind of problem: a top-level table of a study.
struct ProblemKind {
  std::string key;
  std::function<Side(Reader)> side;

  /// A file format of this side's own (".dat"), and its translation into the text of a study.
  /// What the user should be told goes into `notes`.
  std::string extension;
  std::function<std::string(const std::shared_ptr<const Source>&, std::vector<std::string>& notes)>
      translate;

  /// If this kind can share a solve among the processes of a launcher such as `mpirun`: unites this
  /// process with those that give the same `job`, and returns its rank among them.
  std::function<Rank(std::string_view job)> join_team;

  /// If a study may list several problems of this kind, as [[bayes]]: their sides.
  std::function<std::vector<Side>(const std::vector<Reader>&)> several;

  /// If a model may use this kind's solution: the names by which it would, and this kind's part.
  std::function<SolutionNames(const Reading&)> solution_names;
  std::function<ForwardSide(Reader)> forward;

  /// If this kind has models: the same kind, with a forward problem that they may use.
  std::function<ProblemKind(const ForwardSide&)> inverse;
};

/// A study file, read as far as it is the same for every kind of problem: the title, the
/// definitions and the sweep.
class Study {
 public:
  /// `source` is TOML, or in the format of one of the `kinds`. Each of the `settings` reads
  /// "NAME=VALUE". Throws InputError.
  Study(std::shared_ptr<const Source> source, std::vector<ProblemKind> kinds,
        const std::vector<std::string>& settings = {});

  /// The same from a table that a program has built. It has this `title` unless it gives one.
  Study(Entry root, std::string title, std::vector<ProblemKind> kinds,
        const std::vector<std::string>& settings = {});

  /// Title, description, sweep and notes.
  [[nodiscard]] const Results& outline() const { return outline_; }

  /// One for each problem. They outlive the study.
  [[nodiscard]] std::vector<Side> sides() const;

 private:
  [[nodiscard]] Reader reader(const ProblemKind& kind) const;
  [[nodiscard]] std::vector<Side> sides_of(const ProblemKind& kind) const;
  [[nodiscard]] bool uses_solution(const ProblemKind& model, const ProblemKind& forward) const;
  void read_outline(const std::vector<std::string>& settings);

  /// The entry in [define] and the single numbers in `data` tables that have this name.
  [[nodiscard]] std::vector<Entry*> adjustable(const std::string& name);
  [[nodiscard]] Scope definitions() const;
  [[nodiscard]] Reading read(const std::string& key, double at);
  void apply_setting(const std::string& setting);
  void read_sweep(const Entry& table);

  std::vector<ProblemKind> kinds_;  ///< Those that it has.
  Entry root_;
  Results outline_;
};

}  // namespace ritzkit
