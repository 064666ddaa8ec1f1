#pragma once

#include <ritzkit/common/report/appearance.hpp>
#include <ritzkit/common/report/results.hpp>

#include <set>
#include <string>
#include <vector>

namespace ritzkit {

/// Gives the figures of one report the appearance that the user asked for.
class FigureCustomiser {
 public:
  explicit FigureCustomiser(const Appearance& appearance) : appearance_(appearance) {}

  /// Applies the labels and units, and the settings under the figure's name, which is final.
  void apply(Figure& figure);

  /// Applies the labels and units to a panel of no figure: a frame of the slider.
  void apply(Panel& panel);

  /// The settings that could not be applied, once all figures are through. Which figures there are
  /// and which of their axes are logarithmic shows only after solving, so these are not thrown:
  /// they must not cost the results.
  [[nodiscard]] std::vector<InputError> mistakes() const;

  /// A note on each name in [units] or [labels] that neither those figures nor the tables show.
  [[nodiscard]] std::vector<std::string> notes(const Results& results) const;

 private:
  void relabel(std::string& label, const std::string& unit_of = "");
  void set_range(Axis& axis, const AskedRange& asked, const std::string& figure);

  const Appearance& appearance_;
  std::vector<std::string> names_;    ///< Of the figures so far.
  std::set<std::string> quantities_;  ///< That they show.
  std::vector<InputError> refused_ranges_;
};

}  // namespace ritzkit
