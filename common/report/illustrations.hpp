#pragma once

#include <ritzkit/common/report/results.hpp>

#include <filesystem>
#include <string>
#include <vector>

/// The figures of a report once they are drawn.
namespace ritzkit {

/// One panel. A page lays the panels of a figure out for the width that it has.
struct Picture {
  std::string svg;  ///< Empty if it could not be drawn.
  std::string description;
};

struct DrawnFigure {
  std::string name;  ///< Of its files.
  std::string title;
  std::string caption;
  std::vector<Picture> pictures;
  int columns = 1;
  std::string csv;  ///< Its data; empty if a field makes them too many for a page to carry.
};

struct DrawnFrame {
  std::string label;
  bool converged = true;
  Picture picture;
};

struct SectionFigures {
  std::vector<DrawnFigure> main;  ///< The answer's, if it has one. It is not among the others.
  std::vector<DrawnFigure> convergence;
  std::vector<DrawnFigure> own;
  std::vector<DrawnFrame> frames;
};

struct Illustrations {
  std::vector<SectionFigures> sections;
  std::vector<InputError> mistakes;  ///< The user's settings that fit no figure.
  std::vector<std::string> notes;    ///< On labels that match nothing, and if gnuplot failed.
};

/// Draws every panel. Unless `formats` is empty, each figure also leaves its files in `folder`.
[[nodiscard]] Illustrations illustrate(const Results& results, const std::filesystem::path& folder,
                                       const std::vector<std::string>& formats);

}  // namespace ritzkit
