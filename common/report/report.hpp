#pragma once

#include <ritzkit/common/report/results.hpp>

#include <filesystem>
#include <string>
#include <vector>

namespace ritzkit {

/// The problems, their aligned tables and the findings, for a terminal. Notes are not included.
[[nodiscard]] std::string to_terminal(const Results& results, bool colour = false);

/// The text of results.json.
[[nodiscard]] std::string to_json(const Results& results);

/// Writes results.json, tables/ and the attachments into `folder`, and unless `formats` (of
/// "svg", "pdf", "png") is empty, figures/ and report.html. If gnuplot is missing or fails, the
/// rest is still written and a note in `results` says what to do. Throws std::system_error if a
/// file cannot be written.
void write_report(Results& results, const std::filesystem::path& folder,
                  const std::vector<std::string>& formats = {"svg", "pdf", "png"});

}  // namespace ritzkit
