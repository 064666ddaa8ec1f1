#pragma once

#include <ritzkit/common/study/study.hpp>

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace ritzkit {

/// Takes each problem of a study through its sweep, and gathers the results.
class Run {
 public:
  /// Reads every problem at every swept value, and solves nothing. Throws InputError.
  Run(Study study, const std::vector<ProblemKind>& kinds, Request request = {});

  /// Solves; call it once. Throws InputError for a mistake that only solving shows.
  [[nodiscard]] Results solve();

  /// The rows finished so far, and a line on the work in hand. Any thread may ask, at any time.
  [[nodiscard]] Results so_far() const;
  [[nodiscard]] std::string progress() const;

 private:
  struct Note {
    std::string text;
    std::vector<double> at;
  };

  void solve_section(std::size_t index);
  void watch(const Series& series);
  void keep(const Comparison& comparison);
  void note(const std::string& text);
  [[nodiscard]] std::vector<std::string> notes() const;

  Study study_;
  Request request_;
  std::vector<std::unique_ptr<Side>> sides_;   ///< One for each section.
  std::vector<std::optional<double>> values_;  ///< Without a sweep, one that is nothing.
  std::vector<Note> notes_;
  std::map<std::string, std::size_t> note_index_;

  mutable std::mutex mutex_;  ///< Guards the members below against readers on other threads.
  Results results_;
  std::size_t section_ = 0;
  std::optional<double> at_;
  std::vector<Series> in_hand_;  ///< The rows of this section at this value.
};

/// Whether every method finished and every solve converged.
[[nodiscard]] bool succeeded(const Results& results);

}  // namespace ritzkit
