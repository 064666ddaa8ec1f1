#include <ritzkit/common/core/unicode.hpp>
#include <ritzkit/common/report/html.hpp>
#include <ritzkit/common/report/series_table.hpp>
#include <ritzkit/common/report/table.hpp>

#include <fmt/core.h>
#include <kainjow/mustache.hpp>

#include <algorithm>

namespace ritzkit {
namespace {

using Data = kainjow::mustache::data;
using Object = kainjow::mustache::object;
using Pictures = std::map<const Panel*, std::string>;

constexpr const char* page =
#include "report.html.inc"
    ;

/// The pieces that the page uses in several places.
Data partial(const char* text) {
  return kainjow::mustache::partial([text] { return text; });
}
constexpr const char* formula_partial = R"(<div class="formula">{{{.}}}</div>)";
constexpr const char* picture_partial =
    R"({{#picture}}<img src="{{{address}}}" alt="{{description}}">{{/picture}})";
constexpr const char* figure_partial =
    R"(<figure{{#several}} class="several"{{/several}}>)"
    R"(<div class="figures">{{#panels}}{{>image}}{{/panels}}</div>)"
    R"(<figcaption>{{caption}} <span class="file">{{name}}</span></figcaption></figure>)";

template <class Items, class Convert>
Data list(const Items& items, const Convert& convert) {
  kainjow::mustache::list result;
  for (const auto& item : items) result.emplace_back(convert(item));
  return result;
}

std::string replaced(std::string text, std::string_view old, std::string_view by) {
  for (std::size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += by.size()) {
    text.replace(at, old.size(), by);
  }
  return text;
}

Data texts(const std::vector<std::string>& items) {
  return list(items, [](const std::string& text) { return text; });
}

/// Browsers never break a line inside MathML. So the words and wide gaps that are part of no other
/// element are lifted out of it.
std::string breakable(std::string_view mathml) {
  constexpr std::string_view open = "<math displaystyle='true'>", close = "</math>";
  std::string html(open);
  for (int depth = 0; !mathml.empty();) {
    const std::string_view tag = mathml.substr(0, mathml.find('>') + 1);
    std::string piece(mathml.substr(0, mathml.find('<', 1)));  // The tag and the text after it.
    mathml.remove_prefix(piece.size());
    if (depth == 0 && tag == "<mtext>") {
      mathml.remove_prefix(mathml.find('>') + 1);
      html += fmt::format("{}{}{}", close, replaced(piece.substr(tag.size()), "\u00A0", " "), open);
    } else if (depth == 0 && tag == "<mspace width='1em'/>") {
      html += fmt::format("{}&emsp;{}", close, open);
    } else {
      if (tag.starts_with("</")) {
        --depth;
      } else if (!tag.ends_with("/>")) {
        ++depth;
      }
      html += piece;
    }
  }
  return replaced(html.append(close), std::string(open).append(close), "");
}

Data formulas(const std::vector<Math>& lines) {
  return list(lines, [](const Math& line) { return breakable(line.mathml); });
}

/// As an image, an SVG keeps its names to itself and can run nothing.
std::string data_address(std::string_view svg) {
  std::string address = "data:image/svg+xml,";
  for (const char c : svg) {
    if (c == '\t') continue;
    if (c == '\n') {
      address += ' ';
    } else if (c == '%' || c == '#' || c == '"' || c == '&') {
      address += fmt::format("%{:X}", int{c});
    } else {
      address += c;
    }
  }
  return address;
}

/// False if the panel was not drawn.
Data picture(const Panel& panel, const Pictures& pictures) {
  const auto found = pictures.find(&panel);
  if (found == pictures.end() || found->second.empty()) return false;
  const std::string& shown = panel.fill ? panel.fill->label : panel.y.label;
  return Object{{"address", data_address(found->second)},
                {"description", fmt::format("{} against {}", shown, panel.x.label)}};
}

Data figures(const std::vector<Figure>& all, const Pictures& pictures) {
  return list(all, [&](const Figure& figure) {
    const auto panel = [&](const Panel& each) {
      return Object{{"picture", picture(each, pictures)}};
    };
    return Object{{"name", figure.name},
                  {"caption", figure.caption},
                  {"several", figure.panels.size() > 1},
                  {"panels", list(figure.panels, panel)}};
  });
}

/// Digits with a true minus sign and a raised power, in the font of the table.
std::string number_html(const std::string& number) {
  std::string html = html_text(number);
  if (const std::size_t e = html.find('e'); e != std::string::npos) {
    html = fmt::format("{}×10<sup>{}</sup>", html.substr(0, e), std::stoi(html.substr(e + 1)));
  }
  return replaced(html, "-", "−");
}

Data table(const TablePair& pair) {
  const std::vector<FormattedColumn> columns = formatted(pair.shown);
  kainjow::mustache::list rows;
  for (std::size_t i = 0; i < pair.shown.rows.size(); ++i) {
    bool failed = false;
    const Data cells = list(columns, [&](const FormattedColumn& column) {
      const Cell& cell = column.cells[i];
      failed = failed || cell.text.starts_with(not_converged);
      return Object{{"html", cell.number ? number_html(cell.text) : html_text(cell.text)},
                    {"numeric", column.numeric}};
    });
    rows.emplace_back(Object{{"cells", cells}, {"failed", failed}});
  }
  const auto heading = [](const FormattedColumn& column) {
    return Object{{"heading", column.heading}, {"numeric", column.numeric}};
  };
  return Object{{"name", pair.name},
                {"caption", pair.shown.caption},
                {"columns", list(columns, heading)},
                {"rows", rows}};
}

Data derivation(const Derivation& steps) {
  return Object{{"method", steps.method},
                {"trial", formulas(steps.trial_function)},
                {"system", formulas(steps.system)},
                {"solve", steps.solve}};
}

Data worked(const WorkedSolution& solution) {
  return Object{{"caption", solution.caption},
                {"setting", formulas(solution.setting)},
                {"system", formulas(typeset(solution))},
                {"conclusion", formulas(solution.conclusion)}};
}

Data section(const Section& section, const std::optional<Sweep>& sweep, const SectionFigures& drawn,
             const Pictures& pictures) {
  std::vector<TablePair> tables = tables_of(section, sweep);
  std::erase_if(tables, [](const TablePair& each) { return each.shown.columns.empty(); });
  std::vector<std::string> failures;
  for (const Series& series : section.series) {
    if (series.failure.empty()) continue;
    failures.push_back(series_title(series) + " failed: " + series.failure);
  }
  const auto frame = [&](const Frame& each) {
    return Object{{"label", each.label},
                  {"hidden", &each != &section.frames.front()},
                  {"picture", picture(each.panel, pictures)}};
  };
  return Object{{"side", section.title},

                {"statement", formulas(section.statement)},
                {"derivations", list(section.derivations, derivation)},
                {"worked", list(section.worked, worked)},
                {"frames", list(section.frames, frame)},
                {"convergence", figures(drawn.convergence, pictures)},
                {"figures", figures(drawn.own, pictures)},
                {"tables", list(tables, table)},
                {"failures", texts(failures)},
                {"any_findings", !section.findings.empty()},
                {"findings", texts(section.findings)}};
}

}  // namespace

std::string to_html(const Results& results, const std::vector<SectionFigures>& figures,
                    const Pictures& pictures) {
  Data sections = Data::type::list;
  std::size_t stops = 0;
  bool any_figures = false, any_convergence = false, any_derivations = false, any_worked = false;
  for (std::size_t i = 0; i < figures.size(); ++i) {
    const Section& each = results.sections[i];
    sections.push_back(section(each, results.sweep, figures[i], pictures));
    stops = std::max(stops, each.frames.size());
    any_figures = any_figures || !figures[i].own.empty();
    any_convergence = any_convergence || !figures[i].convergence.empty();
    any_derivations = any_derivations || !each.derivations.empty();
    any_worked = any_worked || !each.worked.empty();
  }
  const Data root =
      Object{{"title", results.title.empty() ? "Ritzkit study" : results.title},
             {"paragraphs", texts(paragraphs(results.description))},
             {"sides", std::to_string(compares_sections(results) ? 1 : figures.size())},
             {"sections", sections},
             {"last_stop", stops > 1 ? Data(std::to_string(stops - 1)) : Data(false)},
             {"any_derivations", any_derivations},
             {"any_convergence", any_convergence},
             {"any_figures", any_figures},
             {"any_worked", any_worked},
             {"any_notes", !results.notes.empty()},
             {"notes", texts(results.notes)},
             {"formula", partial(formula_partial)},
             {"image", partial(picture_partial)},
             {"figure", partial(figure_partial)},
             {"version", RITZKIT_VERSION}};
  kainjow::mustache::mustache html(page);
  html.set_custom_escape([](const std::string& text) { return html_text(text); });
  return html.render(root);
}

}  // namespace ritzkit
