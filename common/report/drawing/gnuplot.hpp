#pragma once

#include <ritzkit/common/report/drawing/figure.hpp>

#include <filesystem>
#include <string>
#include <vector>

namespace ritzkit::drawing {

struct Drawn {
  std::vector<std::string> pictures;  ///< The SVG text of each panel; empty where there is none.
  std::string trouble;                ///< What to tell the user if gnuplot is missing or failed.
};

/// Writes the data and the script of each figure into `folder` and draws it there in the
/// `formats`, with one gnuplot process a thread. The `panels` are drawn too, but leave no files.
[[nodiscard]] Drawn draw(const std::vector<Figure>& figures,
                         const std::vector<const Panel*>& panels,
                         const std::filesystem::path& folder,
                         const std::vector<std::string>& formats);

}  // namespace ritzkit::drawing
