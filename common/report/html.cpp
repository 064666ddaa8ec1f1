#include <ritzkit/common/core/unicode.hpp>
#include <ritzkit/common/report/answer.hpp>
#include <ritzkit/common/report/html.hpp>
#include <ritzkit/common/report/html_formula.hpp>
#include <ritzkit/common/report/html_parts.hpp>
#include <ritzkit/common/report/table.hpp>
#include <ritzkit/common/report/worked_names.hpp>

#include <algorithm>
#include <functional>
#include <map>
#include <set>

namespace ritzkit::html {
namespace {

constexpr const char* page_template =
#include "report.html.inc"
    ;
constexpr const char* fragment_template =
#include "notebook.html.inc"
    ;
constexpr const char* page_styles =
#include "report.css.inc"
    ;
constexpr const char* page_script =
#include "report.js.inc"
    ;
constexpr const char* mathematics_font =
#include "font.css.inc"
    ;

/// A part of the page under one heading, with a column for each side that has something to show.
class Chapter {
 public:
  void add(const std::string& side, const List& items) {
    if (!items.empty()) sides_.emplace_back(Object{{"side", side}, {"items", items}});
  }

  /// False if no side has anything.
  [[nodiscard]] Data data() const {
    return sides_.empty() ? Data(false) : Data(Object{{"sides", sides_}});
  }

 private:
  List sides_;
};

Data chapter(const Results& results, const std::function<List(const Section&)>& items) {
  Chapter result;
  for (const Section& section : results.sections) result.add(section.title, items(section));
  return result.data();
}

Data chapter(const Results& results, const Illustrations& drawn,
             const std::function<List(const SectionFigures&)>& items) {
  Chapter result;
  for (std::size_t i = 0; i < results.sections.size(); ++i) {
    result.add(results.sections[i].title, items(drawn.sections[i]));
  }
  return result.data();
}

std::string formulas(const std::vector<Math>& lines) {
  std::string html;
  for (const Math& line : lines)
    html += "<div class='formula'><p>" + to_html(line) + "</p></div>\n";
  return html;
}

/// One step of the derivations, in HTML. Methods that share it are named together.
using Step = std::string (*)(const Derivation&);

List distinct_steps(const std::vector<Derivation>& derivations, Step step) {
  struct Shared {
    std::string html;
    std::vector<std::string> methods;
  };
  std::vector<Shared> steps;
  for (const Derivation& derivation : derivations) {
    const std::string html = step(derivation);
    if (html.empty()) continue;
    auto same = std::ranges::find(steps, html, &Shared::html);
    if (same == steps.end()) same = steps.insert(same, {html});
    if (std::ranges::count(same->methods, derivation.method) == 0) {
      same->methods.push_back(derivation.method);
    }
  }
  return list(steps, [](const Shared& each) {
    std::string methods;
    for (const std::string& method : each.methods)
      methods += (methods.empty() ? "" : "; ") + method;
    return Object{{"methods", methods}, {"html", each.html}};
  });
}

/// Models that are compared are solved by the same methods, so they share one column.
Data derivation_chapter(const Results& results, Step step) {
  Chapter result;
  std::vector<Derivation> of_models;
  for (const Section& section : results.sections) {
    if (is_member(section, results)) {
      of_models.insert(of_models.end(), section.derivations.begin(), section.derivations.end());
    } else {
      result.add(section.title, distinct_steps(section.derivations, step));
    }
  }
  result.add("The models", distinct_steps(of_models, step));
  return result.data();
}

/// Each side's own entries, and after them those that several sides have.
Data glossary_chapter(const Results& results) {
  using Key = std::pair<std::string, std::string>;
  std::map<Key, std::set<const Section*>> users;
  for (const Section& section : results.sections) {
    for (const auto& [symbol, meaning] : section.glossary)
      users[{symbol, meaning}].insert(&section);
  }
  Chapter result;
  List shared;
  std::set<Key> shown;
  for (const Section& section : results.sections) {
    List own;
    for (const auto& [symbol, meaning] : section.glossary) {
      if (!shown.emplace(symbol, meaning).second) continue;
      List& entries = users[{symbol, meaning}].size() > 1 ? shared : own;
      entries.emplace_back(Object{{"symbol", symbol}, {"meaning", meaning}});
    }
    result.add(section.title, own);
  }
  result.add("In common", shared);
  return result.data();
}

List statement(const Section& section) {
  return section.statement.empty() ? List() : List{formulas(section.statement)};
}

/// Those that the answer has not given already.
List findings(const Section& section) {
  std::vector<std::string> sentences = section.findings;
  std::erase_if(sentences, [&](const std::string& each) {
    return section.answer.verdict.find(each) != std::string::npos;
  });
  return texts(sentences);
}

List worked_solutions(const Section& section) {
  const std::vector<std::string> names = worked_names(section);
  List all;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const WorkedSolution& worked = section.worked[i];
    const std::string html =
        formulas(worked.setting) + formulas(typeset(worked)) + formulas(worked.conclusion);
    all.emplace_back(Object{{"name", names[i]},
                            {"caption", worked.caption},
                            {"html", html},
                            {"files", saved_latex(names[i], to_latex(worked))}});
  }
  return all;
}

List shown_tables(const Section& section, const Results& results) {
  List all;
  for (const TablePair& each : tables_of(section, results.sweep, results.appearance)) {
    if (!each.shown.columns.empty()) all.push_back(table(each, section, Saving::offered));
  }
  return all;
}

List frames(const SectionFigures& drawn) {
  return list(drawn.frames, [&](const DrawnFrame& frame) {
    return Object{{"label", frame.label},
                  {"hidden", &frame != &drawn.frames.back()},
                  {"failed", !frame.converged},
                  {"picture", picture(frame.picture)}};
  });
}

std::size_t last_stop(const Illustrations& drawn) {
  std::size_t stops = 1;
  for (const SectionFigures& each : drawn.sections) stops = std::max(stops, each.frames.size());
  return stops - 1;
}

/// What the page and the fragment both begin with.
Object opening(const Results& results, const Illustrations& drawn, Saving saving) {
  const List given = answers(results, drawn, saving);
  std::vector<std::string> notes = results.notes;
  notes.insert(notes.end(), drawn.notes.begin(), drawn.notes.end());
  for (const InputError& mistake : drawn.mistakes) {
    notes.push_back("A setting was left out: " + std::string(mistake.message()));
  }
  return {{"title", results.title.empty() ? "Ritzkit study" : results.title},
          {"several_sides", results.sections.size() > 1},
          {"any_answers", !given.empty()},
          {"answers", given},
          {"any_notes", !notes.empty()},
          {"notes", texts(notes)}};
}

}  // namespace

std::string page(const Results& results, const Illustrations& drawn) {
  const auto trial = [](const Derivation& each) { return formulas(each.trial_function); };
  const auto system = [](const Derivation& each) { return formulas(each.system); };
  const auto solve = [](const Derivation& each) { return "<p>" + html_text(each.solve) + "</p>"; };
  const auto tables = [&](const Section& each) { return shown_tables(each, results); };
  const auto convergence = [](const SectionFigures& each) {
    return figures(each.convergence, Saving::offered);
  };
  const auto solution = [](const SectionFigures& each) {
    return figures(each.own, Saving::offered);
  };
  constexpr std::size_t columns_of_models = 2;
  const std::size_t columns =
      compares_sections(results) ? columns_of_models : results.sections.size();

  Object data = opening(results, drawn, Saving::offered);
  data.merge(Object{{"page_columns", std::to_string(columns)},
                    {"paragraphs", texts(paragraphs(results.description))},
                    {"problem", chapter(results, statement)},
                    {"trial", derivation_chapter(results, trial)},
                    {"system", derivation_chapter(results, system)},
                    {"solve", derivation_chapter(results, solve)},
                    {"findings", chapter(results, findings)},
                    {"frames", chapter(results, drawn, frames)},
                    {"last_stop", std::to_string(last_stop(drawn))},
                    {"convergence", chapter(results, drawn, convergence)},
                    {"solution", chapter(results, drawn, solution)},
                    {"worked", chapter(results, worked_solutions)},
                    {"tables", chapter(results, tables)},
                    {"glossary", glossary_chapter(results)},
                    {"font", mathematics_font},
                    {"page_styles", page_styles},
                    {"script", page_script},
                    {"version", RITZKIT_VERSION}});
  return render(page_template, std::move(data));
}

std::string fragment(const Results& results, const Illustrations& drawn) {
  const auto others = [](const SectionFigures& each) {
    std::vector<DrawnFigure> all = each.own;
    all.insert(all.end(), each.convergence.begin(), each.convergence.end());
    return figures(all, Saving::not_offered);
  };
  Object data = opening(results, drawn, Saving::not_offered);
  data.emplace("other_figures", chapter(results, drawn, others));
  return render(fragment_template, std::move(data));
}

}  // namespace ritzkit::html
