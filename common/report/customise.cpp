#include <ritzkit/common/report/customise.hpp>
#include <ritzkit/common/report/series_table.hpp>
#include <ritzkit/common/report/table.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

namespace ritzkit {
namespace {

bool is_named_by(const std::string& text, const NamedQuantity& quantity) {
  const Appearance alone{.quantities = {{.name = quantity.name, .unit = "any"}}};
  return !alone.unit(text).empty();
}

}  // namespace

void FigureCustomiser::relabel(std::string& label, const std::string& unit_of) {
  quantities_.insert(unit_of.empty() ? label : unit_of);
  label = appearance_.labelled(label, unit_of);
}

void FigureCustomiser::apply(Panel& panel) {
  for (Axis* axis : {&panel.x, &panel.y}) {
    relabel(axis->label, axis->unit_of);
    for (std::string& name : axis->names) relabel(name);
  }
  if (panel.fill) relabel(panel.fill->label, panel.fill->unit_of);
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
  const auto has = [&](const std::string& name) { return std::ranges::count(names_, name) > 0; };
  std::vector<InputError> all = refused_ranges_;
  for (const FigureSettings& settings : appearance_.figures) {
    // Whether times can be measured depends on the machine, and a study is right on any or on none.
    std::string name = settings.name.value;
    if (const std::size_t at = name.rfind("-time"); at != name.npos && !has(name)) {
      name.replace(at, std::strlen("-time"), "-convergence");
    }
    if (has(name)) continue;
    const std::string others =
        names_.empty() ? "It draws none." : fmt::format("Choose from {}.", fmt::join(names_, ", "));
    all.emplace_back(settings.name.location, fmt::format("this study draws no figure \"{}\". {}",
                                                         settings.name.value, others));
  }
  return all;
}

std::vector<std::string> FigureCustomiser::notes(const Results& results) const {
  if (appearance_.quantities.empty()) return {};
  std::set<std::string> shown = quantities_;
  for (const Section& section : results.sections) {
    for (const AnswerValue& value : section.answer.values)
      shown.insert({value.name, value.quantity, value.predictor});
    for (const TablePair& table : tables_of(section, results.sweep)) {
      for (const Column& column : table.shown.columns)
        shown.insert({column.heading, column.unit_of});
      for (const std::vector<Value>& row : table.shown.rows) shown.insert(cell_of(row, 0).text());
    }
  }
  std::vector<std::string> all;
  for (const NamedQuantity& quantity : appearance_.quantities) {
    const auto is_it = [&](const std::string& text) { return is_named_by(text, quantity); };
    if (std::ranges::any_of(shown, is_it)) continue;
    all.push_back(
        fmt::format("\"{}\" is on no axis and in no table, so its entry in [units] or [labels] "
                    "changes nothing.",
                    quantity.name.value));
  }
  return all;
}

}  // namespace ritzkit
