#include <ritzkit/common/report/answer.hpp>
#include <ritzkit/common/report/convergence.hpp>
#include <ritzkit/common/report/customise.hpp>
#include <ritzkit/common/report/drawing/alt_text.hpp>
#include <ritzkit/common/report/drawing/gnuplot.hpp>
#include <ritzkit/common/report/drawing/script.hpp>
#include <ritzkit/common/report/illustrations.hpp>

#include <algorithm>
#include <map>

namespace ritzkit {
namespace {

/// What the page shows of one section, before it is drawn.
struct SectionPlan {
  std::vector<Figure> main, convergence, own;
  std::vector<Frame> frames;
};

/// Gives all figures their final names and the user's settings, and their places on the page.
class FigurePlanner {
 public:
  explicit FigurePlanner(const Results& results)
      : results_(results), customiser_(results.appearance) {
    if (!compares_sections(results)) pair_ = side_by_side(results);
    if (!pair_.panels.empty()) add_file(pair_, pair_.name);
    for (const Section& section : results.sections) sections_.push_back(plan(section));
  }

  [[nodiscard]] const std::vector<Figure>& files() const { return files_; }
  [[nodiscard]] const std::vector<SectionPlan>& sections() const { return sections_; }
  [[nodiscard]] std::vector<InputError> mistakes() const { return customiser_.mistakes(); }
  [[nodiscard]] std::vector<std::string> notes() const { return customiser_.notes(results_); }

 private:
  void add_file(Figure& figure, const std::string& wished_name) {
    figure.name = names_(wished_name);
    customiser_.apply(figure);
    files_.push_back(figure);
  }

  SectionPlan plan(const Section& section) {
    SectionPlan planned{.frames = section.frames};
    const auto place = [&](std::vector<Figure> figures, std::vector<Figure>& group) {
      for (Figure& figure : figures) {
        if (figure.panels.empty()) continue;
        // Where models are compared, the comparison has the main picture.
        const bool main = figure.name == section.answer.figure && planned.main.empty() &&
                          !is_member(section, results_);
        add_file(figure, qualified(section, figure.name));
        share_scale_with_other_sides(figure, section);
        (main ? planned.main : group).push_back(std::move(figure));
      }
    };
    place(convergence_figures(section, results_.sweep), planned.convergence);
    place(section.figures, planned.own);
    for (Frame& frame : planned.frames) customiser_.apply(frame.panel);
    return planned;
  }

  /// A side's gap is shown as its panel of the pair, unless the user has styled the side's own.
  void share_scale_with_other_sides(Figure& figure, const Section& section) const {
    if (pair_.panels.empty() || figure.name != qualified(section, pair_.name)) return;
    const auto styles_it = [&](const FigureSettings& each) {
      return each.name.value == figure.name;
    };
    if (std::ranges::any_of(results_.appearance.figures, styles_it)) return;
    figure.panels.front() = pair_.panels.at(&section - results_.sections.data());
    figure.name = pair_.name;
  }

  const Results& results_;
  FigureCustomiser customiser_;
  FileNames names_;
  Figure pair_;
  std::vector<Figure> files_;
  std::vector<SectionPlan> sections_;
};

std::vector<const Panel*> panels_of(const std::vector<SectionPlan>& sections) {
  std::vector<const Panel*> panels;
  for (const SectionPlan& section : sections) {
    for (const std::vector<Figure>* group : {&section.main, &section.convergence, &section.own}) {
      for (const Figure& figure : *group) {
        for (const Panel& panel : figure.panels) panels.push_back(&panel);
      }
    }
    for (const Frame& frame : section.frames) panels.push_back(&frame.panel);
  }
  return panels;
}

using PictureOfPanel = std::map<const Panel*, Picture>;

std::vector<DrawnFigure> drawn_figures(const std::vector<Figure>& figures,
                                       const PictureOfPanel& pictures) {
  const auto has_field = [](const Panel& panel) { return panel.fill || !panel.contours.empty(); };
  std::vector<DrawnFigure> all;
  for (const Figure& figure : figures) {
    DrawnFigure drawn{.name = figure.name,
                      .title = figure.title,
                      .caption = figure.caption,
                      .columns = std::max(figure.columns, 1)};
    for (const Panel& panel : figure.panels) drawn.pictures.push_back(pictures.at(&panel));
    if (std::ranges::none_of(figure.panels, has_field)) drawn.csv = drawing::to_csv(figure);
    all.push_back(std::move(drawn));
  }
  return all;
}

}  // namespace

Illustrations illustrate(const Results& results, const std::filesystem::path& folder,
                         const std::vector<std::string>& formats) {
  const FigurePlanner planner(results);
  const std::vector<const Panel*> panels = panels_of(planner.sections());
  const std::vector<Figure> no_files;
  drawing::Drawn drawn =
      drawing::draw(formats.empty() ? no_files : planner.files(), panels, folder, formats);
  PictureOfPanel pictures;
  for (std::size_t i = 0; i < panels.size(); ++i) {
    pictures[panels[i]] = {std::move(drawn.pictures[i]), drawing::alt_text(*panels[i])};
  }

  Illustrations result{.mistakes = planner.mistakes(), .notes = planner.notes()};
  if (!drawn.trouble.empty()) result.notes.push_back(drawn.trouble);
  for (const SectionPlan& plan : planner.sections()) {
    SectionFigures figures{.main = drawn_figures(plan.main, pictures),
                           .convergence = drawn_figures(plan.convergence, pictures),
                           .own = drawn_figures(plan.own, pictures)};
    for (const Frame& frame : plan.frames) {
      figures.frames.push_back({frame.label, frame.converged, pictures.at(&frame.panel)});
    }
    result.sections.push_back(std::move(figures));
  }
  return result;
}

}  // namespace ritzkit
