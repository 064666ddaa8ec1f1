#pragma once

#include <ritzkit/common/study/side.hpp>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace ritzkit {

/// A study file, read as far as it is the same for every kind of problem: the title, the
/// definitions and the sweep.
class Study {
 public:
  /// `source` is TOML, or in the format of one of the `kinds`. Each of the `settings` reads
  /// "NAME=VALUE". Throws InputError.
  Study(std::shared_ptr<const Source> source, const std::vector<ProblemKind>& kinds,
        const std::vector<std::string>& settings = {});

  /// Title, description, sweep, notes, and an empty section for each problem.
  [[nodiscard]] const Results& outline() const { return outline_; }

  /// Hands the table `key` to its side, at a value of the sweep if there is one.
  void read(const std::string& key, Side& side, std::optional<double> at);

 private:
  /// The entry in [define], or else the single number in a `data` table, that has this name.
  [[nodiscard]] Entry* adjustable(const std::string& name);
  [[nodiscard]] Scope definitions() const;
  void apply_setting(const std::string& setting);
  void read_sweep(const Entry& table);

  Entry root_;
  Results outline_;
};

}  // namespace ritzkit
