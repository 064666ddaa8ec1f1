#pragma once

#include <ritzkit/common/report/results.hpp>

#include <map>
#include <string>
#include <vector>

namespace ritzkit {

/// The figures of one section under the names of their files.
struct SectionFigures {
  std::vector<Figure> convergence;
  std::vector<Figure> own;
};

/// The report: one page that needs no other file. There are `figures` for each section, and
/// `pictures` has the SVG text of those panels and frames that could be drawn.
[[nodiscard]] std::string to_html(const Results& results,
                                  const std::vector<SectionFigures>& figures,
                                  const std::map<const Panel*, std::string>& pictures);

}  // namespace ritzkit
