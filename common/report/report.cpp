#include <ritzkit/common/core/files.hpp>
#include <ritzkit/common/machine.hpp>
#include <ritzkit/common/report/convergence.hpp>
#include <ritzkit/common/report/drawing/gnuplot.hpp>
#include <ritzkit/common/report/html.hpp>
#include <ritzkit/common/report/report.hpp>
#include <ritzkit/common/report/series_table.hpp>
#include <ritzkit/common/report/table.hpp>

namespace ritzkit {
namespace {

namespace fs = std::filesystem;

void write_tables(const Section& section, const std::optional<Sweep>& sweep,
                  const fs::path& folder) {
  for (const TablePair& table : tables_of(section, sweep)) {
    write_text(folder / (table.name + ".csv"), to_csv(table.data()));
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

void write_sections(const Results& results, const fs::path& folder) {
  for (const Section& section : results.sections) {
    write_tables(section, results.sweep, folder / "tables");
    for (const Attachment& attachment : section.attachments) {
      fs::create_directories((folder / attachment.name).parent_path());
      attachment.write(folder / attachment.name);
    }
  }
}

/// Draws the figures, and then the report from the pictures of their panels.
void write_figures(Results& results, const fs::path& folder,
                   const std::vector<std::string>& formats) {
  FileNames names;
  std::vector<Figure> files;
  const Figure pair = compares_sections(results) ? Figure() : side_by_side(results);
  if (!pair.panels.empty()) {
    files.push_back(pair);
    files.back().name = names(pair.name);
  }
  std::vector<SectionFigures> figures(results.sections.size());
  std::vector<const Panel*> panels;
  for (std::size_t i = 0; i < figures.size(); ++i) {
    const Section& section = results.sections[i];
    figures[i] = {convergence_figures(section, results.sweep), section.figures};
    for (std::vector<Figure>* group : {&figures[i].convergence, &figures[i].own}) {
      std::erase_if(*group, [](const Figure& figure) { return figure.panels.empty(); });
      for (Figure& figure : *group) {
        figure.name = names(qualified(section, figure.name));
        files.push_back(figure);
        for (const Panel& panel : figure.panels) panels.push_back(&panel);
      }
    }
    for (Figure& figure : figures[i].convergence) {  // On the page, the sides share one scale.
      if (pair.panels.empty() || figure.name != qualified(section, pair.name)) continue;
      figure.panels.front() = pair.panels[i];
      figure.name = pair.name;
    }
    for (const Frame& frame : section.frames) panels.push_back(&frame.panel);
  }

  drawing::Drawn drawn = drawing::draw(files, panels, folder / "figures", formats);
  if (!drawn.trouble.empty()) results.notes.push_back(drawn.trouble);
  std::map<const Panel*, std::string> pictures;
  for (std::size_t i = 0; i < panels.size(); ++i)
    pictures[panels[i]] = std::move(drawn.pictures[i]);
  write_text(folder / "report.html", to_html(results, figures, pictures));
}

}  // namespace

void write_report(Results& results, const fs::path& folder,
                  const std::vector<std::string>& formats) {
  for (const std::string& format : formats) {
    if (format == "svg" || format == "pdf" || format == "png") continue;
    throw InputError({}, "\"" + format + "\" is no format for figures. Choose from svg, pdf, png.");
  }
  if (!formats.empty()) write_figures(results, folder, formats);  // This may add a note.
  fs::create_directories(folder / "tables");
  both(
      results.sweep.has_value(), [&] { write_sections(results, folder); },
      [&] { write_text(folder / "results.json", to_json(results)); });
}

}  // namespace ritzkit
