#pragma once

#include <ritzkit/common/report/illustrations.hpp>
#include <ritzkit/common/report/series_table.hpp>

#include <kainjow/mustache.hpp>

#include <string>
#include <vector>

/// What the page and the notebook's view are both made of, as data for the templates in page/.
namespace ritzkit::html {

using Data = kainjow::mustache::data;
using List = kainjow::mustache::list;
using Object = kainjow::mustache::object;

template <class Items, class Convert>
[[nodiscard]] List list(const Items& items, const Convert& convert) {
  List result;
  for (const auto& item : items) result.emplace_back(convert(item));
  return result;
}

/// Whether tables and figures carry their files, for the reader to save.
enum class Saving { offered, not_offered };

[[nodiscard]] List texts(const std::vector<std::string>& items);
[[nodiscard]] Data saved_latex(const std::string& name, std::string_view text);
[[nodiscard]] Data picture(const Picture& picture);  ///< False if it was not drawn.
[[nodiscard]] List figures(const std::vector<DrawnFigure>& figures, Saving saving);
[[nodiscard]] Data table(const TablePair& table, const Section& section, Saving saving);

/// Of each section that has one. A comparison comes before what it compares.
[[nodiscard]] List answers(const Results& results, const Illustrations& drawn, Saving saving);

/// Fills in a template, which may use the parts `answer`, `figure`, `image` and `table`, and their
/// `part_styles`. Whatever is in double braces stays text.
[[nodiscard]] std::string render(const char* text, Object data);

}  // namespace ritzkit::html
