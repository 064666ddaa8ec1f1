#include <ritzkit/common/core/unicode.hpp>
#include <ritzkit/common/report/answer.hpp>
#include <ritzkit/common/report/digits.hpp>
#include <ritzkit/common/report/html_parts.hpp>
#include <ritzkit/common/report/table.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::html {
namespace {

constexpr const char* answer_part =
#include "answer.html.inc"
    ;
constexpr const char* figure_part =
#include "figure.html.inc"
    ;
constexpr const char* table_part =
#include "table.html.inc"
    ;
constexpr const char* image_part =
    R"({{#picture}}<img src="{{{address}}}" alt="{{description}}">{{/picture}})";
constexpr const char* part_styles =
#include "parts.css.inc"
    ;

/// A page is to stay small enough for an e-mail, so it carries no larger files than about these.
constexpr std::size_t most_saved_cells = 100'000;
constexpr std::size_t most_saved_figure_bytes = 200'000;

/// A data URL that can stand between double quotes. `reserved` are further characters to encode.
std::string data_address(std::string_view type, std::string_view text, std::string_view reserved) {
  std::string address = fmt::format("data:{},", type);
  for (const char c : text) {
    const bool control = c >= 0 && c < ' ';
    if (control || c == '%' || c == '#' || c == '"' || c == '&' ||
        reserved.find(c) != reserved.npos) {
      address += fmt::format("%{:02X}", int{c});
    } else {
      address += c;
    }
  }
  return address;
}

Object saved_file(const std::string& label, const std::string& name, std::string_view type,
                  std::string_view text) {
  return {{"label", label}, {"file", name}, {"address", data_address(type, text, "<>")}};
}

Object saved_csv(const std::string& label, const std::string& stem, std::string_view text) {
  return saved_file(label, stem + ".csv", "text/csv;charset=utf-8", text);
}

List saved_files(const TablePair& pair) {
  const Table whole = pair.data();
  const bool fits = whole.rows.size() * whole.columns.size() <= most_saved_cells;
  return {fits ? saved_csv("CSV", pair.name, to_csv(whole))
               : saved_csv("CSV of these rows", pair.name + "-shown", to_csv(pair.shown)),
          saved_latex(pair.name, to_latex(pair.shown))};
}

/// The text is in C's notation, which is what a reader copies. The style sheet hides each "-" and
/// "e" and draws a true minus sign and "×10" in its place.
std::string number_html(std::string_view number) {
  const auto with_sign = [](std::string_view digits) {
    if (!digits.starts_with('-')) return html_text(digits);
    return "<span class='minus'><span>-</span></span>" + html_text(digits.substr(1));
  };
  const std::size_t e = number.find('e');
  if (e == number.npos) return with_sign(number);
  const int exponent = std::stoi(std::string(number.substr(e + 1)));
  return fmt::format("{}<span class='times-ten'><span>e</span></span><span class='power'>{}</span>",
                     with_sign(number.substr(0, e)), with_sign(std::to_string(exponent)));
}

/// Blank digits after a number, by which the points of a column line up. They are not copied.
std::string padding_html(int digits) {
  return digits == 0 ? "" : fmt::format("<span style='margin-left: {}ch'></span>", digits);
}

Object table_row(const std::vector<FormattedColumn>& columns, std::size_t i) {
  const auto cell = [&](const FormattedColumn& column) {
    const Cell& each = column.cells[i];
    const std::string html =
        each.number ? number_html(each.text) : html_text(with_powers_of_ten(each.text));
    return Object{{"html", html + padding_html(each.padding)}, {"numeric", column.numeric}};
  };
  const auto says_so = [&](const FormattedColumn& column) {
    return column.cells[i].text.starts_with(not_converged);
  };
  return {{"cells", list(columns, cell)}, {"failed", std::ranges::any_of(columns, says_so)}};
}

std::string meaning_of(const std::string& symbol, const Section& section) {
  const auto found = std::ranges::find(section.glossary, symbol, &GlossaryEntry::symbol);
  return found == section.glossary.end() ? "" : found->meaning;
}

/// A template cannot test a string for being empty.
Data if_any(const std::string& text) { return text.empty() ? Data(false) : Data(text); }

Object answer(const Section& section, const SectionFigures& drawn, const Results& results,
              Saving saving) {
  const SectionAnswer& given = section.answer;
  const TablePair values = answer_table(section, results.appearance);
  const bool has_values = !values.shown.columns.empty();
  const TrustWords trust = words_for(given.trust);
  return {{"side", section.title},
          {"compares", !section.members.empty()},
          {"values", has_values ? table(values, section, saving) : Data(false)},
          {"source", if_any(has_values ? "" : given.source)},  // Else it heads the table.
          {"verdict", if_any(given.verdict)},
          {"trust", trust.name},
          {"headline", trust.headline},
          {"shortfalls", texts(shortfalls(section, results))},
          {"main", figures(drawn.main, saving)}};
}

}  // namespace

List texts(const std::vector<std::string>& items) {
  return list(items, [](const std::string& text) { return text; });
}

Data saved_latex(const std::string& name, std::string_view text) {
  return saved_file("LaTeX", name + ".tex", "text/x-tex;charset=utf-8", text);
}

// As an image, an SVG keeps its names to itself and can run nothing.
Data picture(const Picture& picture) {
  if (picture.svg.empty()) return false;
  std::string svg = picture.svg;
  std::erase(svg, '\t');
  std::ranges::replace(svg, '\n', ' ');
  return Object{{"address", data_address("image/svg+xml", svg, "")},
                {"description", picture.description}};
}

List figures(const std::vector<DrawnFigure>& figures, Saving saving) {
  return list(figures, [&](const DrawnFigure& figure) {
    const auto panel = [](const Picture& each) { return Object{{"picture", picture(each)}}; };
    List files;
    const bool fits = !figure.csv.empty() && figure.csv.size() <= most_saved_figure_bytes;
    if (saving == Saving::offered && fits) {
      files.emplace_back(saved_csv("CSV", figure.name, figure.csv));
    }
    return Object{{"name", figure.name},
                  {"heading", if_any(figure.title)},
                  {"caption", figure.caption},
                  {"several", figure.pictures.size() > 1},
                  {"columns", std::to_string(figure.columns)},
                  {"panels", list(figure.pictures, panel)},
                  {"files", files}};
  });
}

Data table(const TablePair& table, const Section& section, Saving saving) {
  const std::vector<FormattedColumn> columns = formatted(table.shown);
  const auto heading = [&](const FormattedColumn& column) {
    return Object{{"heading", column.heading},
                  {"meaning", if_any(meaning_of(column.heading, section))},
                  {"numeric", column.numeric}};
  };
  List rows;
  for (std::size_t i = 0; i < table.shown.rows.size(); ++i)
    rows.emplace_back(table_row(columns, i));
  return Object{{"name", table.name},
                {"caption", table.shown.caption},
                {"columns", list(columns, heading)},
                {"rows", rows},
                {"files", saving == Saving::offered ? saved_files(table) : List()}};
}

List answers(const Results& results, const Illustrations& drawn, Saving saving) {
  List all;
  for (std::size_t i = 0; i < results.sections.size(); ++i) {
    const Section& section = results.sections[i];
    if (!has_answer(section) && drawn.sections[i].main.empty()) continue;
    all.insert(section.members.empty() ? all.end() : all.begin(),
               answer(section, drawn.sections[i], results, saving));
  }
  return all;
}

std::string render(const char* text, Object data) {
  for (const auto& [name, part] : {std::pair("answer", answer_part),
                                   {"figure", figure_part},
                                   {"table", table_part},
                                   {"image", image_part}}) {
    data.emplace(name, kainjow::mustache::partial([content = part] { return content; }));
  }
  data.emplace("part_styles", part_styles);
  kainjow::mustache::mustache filled(text);
  filled.set_custom_escape(
      [](const std::string& each) { return html_text(with_powers_of_ten(each)); });
  return filled.render(Data(data));
}

}  // namespace ritzkit::html
