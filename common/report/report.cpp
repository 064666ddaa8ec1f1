#include <ritzkit/common/files.hpp>
#include <ritzkit/common/report/report.hpp>
#include <ritzkit/common/report/series_table.hpp>
#include <ritzkit/common/report/table.hpp>

namespace ritzkit {
namespace {

namespace fs = std::filesystem;

void write_tables(const Section& section, const std::optional<Sweep>& sweep,
                  const fs::path& folder) {
  for (const TablePair& table : tables_of(section, sweep)) {
    write_text(folder / (table.name + ".csv"), to_csv(table.data));
    if (table.shown.columns.empty()) continue;
    write_text(folder / (table.name + ".tex"), to_latex(table.shown));
  }
  FileNames names;
  for (const WorkedSolution& worked : section.worked) {
    const bool marked = worked.name.find("worked") != std::string::npos;
    const std::string name = names(qualified(section, (marked ? "" : "worked-") + worked.name));
    write_text(folder / (name + ".tex"), to_latex(worked));
  }
}

}  // namespace

void write_report(Results& results, const fs::path& folder, const std::vector<std::string>&) {
  for (const Section& section : results.sections) {
    write_tables(section, results.sweep, folder / "tables");
    for (const Attachment& attachment : section.attachments) {
      fs::create_directories((folder / attachment.name).parent_path());
      attachment.write(folder / attachment.name);
    }
  }
  write_text(folder / "results.json", to_json(results));
}

}  // namespace ritzkit
