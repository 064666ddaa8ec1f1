#include <ritzkit/common/report/customise.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit {

void FigureCustomiser::apply(Panel& panel) const {
  for (Axis* axis : {&panel.x, &panel.y}) {
    axis->label = appearance_.labelled(axis->label, axis->unit_of);
    for (std::string& name : axis->names) name = appearance_.labelled(name);
  }
  if (panel.fill) panel.fill->label = appearance_.labelled(panel.fill->label, panel.fill->unit_of);
}

void FigureCustomiser::apply(Figure& figure) {
  names_.push_back(figure.name);
  for (Panel& panel : figure.panels) apply(panel);
  for (const FigureSettings& settings : appearance_.figures) {
    if (settings.name.value != figure.name) continue;
    figure.width = settings.width;
    figure.height = settings.height;
    if (settings.title) {
      (figure.panels.size() == 1 ? figure.panels.front().title : figure.title) = *settings.title;
    }
    for (Panel& panel : figure.panels) {
      if (settings.xlabel) panel.x.label = *settings.xlabel;
      if (settings.ylabel) panel.y.label = *settings.ylabel;
      if (settings.xrange) set_range(panel.x, *settings.xrange, figure.name);
      if (settings.yrange) set_range(panel.y, *settings.yrange, figure.name);
    }
  }
}

void FigureCustomiser::set_range(Axis& axis, const AskedRange& asked, const std::string& figure) {
  const auto refuse = [&](const std::string& reason) {
    const bool told = !refused_ranges_.empty() &&
                      refused_ranges_.back().location().offset == asked.location.offset;
    if (!told) refused_ranges_.emplace_back(asked.location, reason);
  };
  const auto [from, to] = asked.range;
  if (!axis.names.empty()) {
    refuse(
        fmt::format("this axis of {} lists names, so it has no range. Remove the line.", figure));
  } else if (axis.logarithmic && from <= 0) {
    refuse(
        fmt::format("this axis of {} is logarithmic, so it cannot show {:g}, and it keeps its own "
                    "range. Give two positive numbers.",
                    figure, from));
  } else {
    axis.range = axis.negated ? Range{-to, -from} : asked.range;
  }
}

std::vector<InputError> FigureCustomiser::mistakes() const {
  std::vector<InputError> all = refused_ranges_;
  for (const FigureSettings& settings : appearance_.figures) {
    if (std::ranges::find(names_, settings.name.value) != names_.end()) continue;
    const std::string others =
        names_.empty() ? "It draws none." : fmt::format("Choose from {}.", fmt::join(names_, ", "));
    all.emplace_back(settings.name.location, fmt::format("this study draws no figure \"{}\". {}",
                                                         settings.name.value, others));
  }
  return all;
}

}  // namespace ritzkit
