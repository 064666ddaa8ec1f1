#include <ritzkit/common/core/files.hpp>
#include <ritzkit/common/machine.hpp>
#include <ritzkit/common/report/answer.hpp>
#include <ritzkit/common/report/html.hpp>
#include <ritzkit/common/report/report.hpp>
#include <ritzkit/common/report/series_table.hpp>
#include <ritzkit/common/report/table.hpp>
#include <ritzkit/common/report/worked_names.hpp>

namespace ritzkit {
namespace {

namespace fs = std::filesystem;

void write_tables(const Section& section, const Results& results, const fs::path& folder) {
  std::vector<TablePair> tables = tables_of(section, results.sweep, results.appearance);
  if (!section.answer.values.empty()) tables.push_back(answer_table(section, results.appearance));
  for (const TablePair& table : tables) {
    write_text(folder / (table.name + ".csv"), to_csv(table.data()));
    if (table.shown.columns.empty()) continue;
    write_text(folder / (table.name + ".tex"), to_latex(table.shown));
  }
  const std::vector<std::string> names = worked_names(section);
  for (std::size_t i = 0; i < names.size(); ++i) {
    write_text(folder / (names[i] + ".tex"), to_latex(section.worked[i]));
  }
}

void write_sections(const Results& results, const fs::path& folder) {
  for (const Section& section : results.sections) {
    write_tables(section, results, folder / "tables");
    for (const Attachment& attachment : section.attachments) {
      fs::create_directories((folder / attachment.name).parent_path());
      attachment.write(folder / attachment.name);
    }
  }
}

/// Fills an empty folder, and returns the settings that fit no figure.
std::vector<InputError> write_files(Results& results, const fs::path& folder,
                                    const std::vector<std::string>& formats) {
  Illustrations drawn;
  if (!formats.empty()) {
    drawn = illustrate(results, folder / "figures", formats);
    write_text(folder / "report.html", html::page(results, drawn));
    results.notes.insert(results.notes.end(), drawn.notes.begin(), drawn.notes.end());
  }
  both(
      results.sweep.has_value(), [&] { write_sections(results, folder); },
      [&] { write_text(folder / "results.json", to_json(results)); });
  return drawn.mistakes;
}

}  // namespace

std::string to_notebook(const Results& results) {
  const TemporaryFolder scratch;
  return html::fragment(results, illustrate(results, scratch.path(), {}));
}

Written write_report(Results& results, const fs::path& folder,
                     const std::vector<std::string>& formats) {
  ResultsFolder shared(folder);
  return write_report(results, shared, formats);
}

Written write_report(Results& results, ResultsFolder& folder,
                     const std::vector<std::string>& formats) {
  for (const std::string& format : formats) {
    if (format == "svg" || format == "pdf" || format == "png") continue;
    throw InputError({}, "\"" + format + "\" is no format for figures. Choose from svg, pdf, png.");
  }
  Written written;
  const std::vector<std::string> kept = folder.replace(
      [&](const fs::path& staged) { written.mistakes = write_files(results, staged, formats); });
  results.notes.insert(results.notes.end(), kept.begin(), kept.end());
  written.kept_files = !kept.empty();
  for (const InputError& mistake : unknown_columns(results, results.appearance)) {
    written.mistakes.push_back(mistake);
  }
  return written;
}

}  // namespace ritzkit
