#pragma once

#include <ritzkit/common/study/side.hpp>

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace ritzkit {

/// Takes each problem through the sweep, and gathers the results for `write_report`.
///
///     Results results = Run({.title = "A bar"}, {dirichlet::side(bar)}).solve();
class Run {
 public:
  /// The `outline` gives the title, and the sweep if there is one; by default its middle value is
  /// shown. Poses every problem at every value, and solves nothing. Throws InputError.
  Run(Results outline, std::vector<Side> sides, Request request = {});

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

  [[nodiscard]] std::vector<Case> pose_all(const Side& side) const;
  [[nodiscard]] std::vector<Case> pose_batch(const Side& side, std::size_t first) const;
  void solve_section(std::size_t index);
  void move_to(std::size_t section, std::optional<double> at);
  void watch(const Series& series);
  void hear(const std::string& text);
  void keep(const Comparison& comparison, const std::string& label);
  void note(const std::string& text);
  [[nodiscard]] std::vector<std::string> notes() const;

  std::vector<Side> sides_;  ///< One for each section.
  Request request_;
  std::vector<std::vector<Case>> cases_;       ///< For each side, all its cases or none.
  std::vector<std::optional<double>> values_;  ///< Without a sweep, one that is nothing.
  std::vector<Note> notes_;
  std::map<std::string, std::size_t> note_index_;

  mutable std::mutex mutex_;  ///< Guards the members below against readers on other threads.
  Results results_;
  std::size_t section_ = 0;
  std::optional<double> at_;
  std::vector<Series> in_hand_;  ///< The rows of this section at this value.
  std::string within_row_;       ///< What a long row last said of itself.
};

/// Whether every method finished, every solve converged, and no problem was left unanswered.
[[nodiscard]] bool succeeded(const Results& results);

}  // namespace ritzkit
