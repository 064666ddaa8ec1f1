#pragma once

#include <ritzkit/common/report/results.hpp>
#include <ritzkit/common/report/results_folder.hpp>

#include <filesystem>
#include <string>
#include <vector>

namespace ritzkit {

/// How much of the work a terminal is shown.
enum class Length {
  brief,  ///< The problems, and the last row of each method.
  full,   ///< The description, the problems, all tables, the worked solutions and the findings.
};

/// For a terminal: the work, the answers, and the two in full. Notes are not included.
[[nodiscard]] std::string work_to_terminal(const Results& results, Length length,
                                           bool colour = false);
[[nodiscard]] std::string answers_to_terminal(const Results& results, bool colour = false);
[[nodiscard]] std::string to_terminal(const Results& results, bool colour = false);

/// The text of results.json.
[[nodiscard]] std::string to_json(const Results& results);

/// The answers, the notes and the figures as one HTML element, for a notebook. It needs no other
/// file, has no script, and its styles reach nothing outside it. It runs gnuplot.
[[nodiscard]] std::string to_notebook(const Results& results);

struct Written {
  bool kept_files = false;  ///< Whether a file of the user's stood where one of ours belongs.

  /// The settings in `Results::appearance` that fit no figure or table, and were left out.
  std::vector<InputError> mistakes;
};

/// Writes results.json, tables/ and the attachments into `folder`, and unless `formats` (of
/// "svg", "pdf", "png") is empty, figures/ and report.html. They replace those of an earlier
/// report, but never a file of the user's or a script that the user has edited. A note in `results`
/// says so, as it does if gnuplot is missing or fails; the rest is then still written. Throws
/// std::system_error if a file cannot be written.
Written write_report(Results& results, const std::filesystem::path& folder,
                     const std::vector<std::string>& formats = {"svg", "pdf", "png"});
Written write_report(Results& results, ResultsFolder& folder,
                     const std::vector<std::string>& formats);

}  // namespace ritzkit
