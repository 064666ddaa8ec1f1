#pragma once

#include <ritzkit/common/report/series_table.hpp>
#include <ritzkit/common/study/run.hpp>
#include <ritzkit/common/study/study.hpp>

#include <algorithm>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

/// Reading what a section says.
namespace ritzkit::wording {

inline Results solved(const ProblemKind& kind, const std::string& text, bool figures = false) {
  const Study study(std::make_shared<Source>(Source{"study.toml", text}), {kind});
  return Run(study.outline(), study.sides(), {.figures = figures}).solve();
}

inline std::vector<std::string> texts(const std::vector<Math>& lines) {
  std::vector<std::string> all;
  for (const Math& line : lines) all.push_back(line.text);
  return all;
}

inline std::vector<std::string> stated(const ProblemKind& kind, const std::string& text) {
  return texts(solved(kind, text).sections.at(0).statement);
}

inline AnswerValue answered(const Section& section, const std::string& name) {
  const auto found = std::ranges::find(section.answer.values, name, &AnswerValue::name);
  if (found == section.answer.values.end()) throw std::out_of_range("no answer for " + name);
  return *found;
}

/// The headings of the shown tables that are neither in the glossary, nor a method, nor `plain`.
inline std::set<std::string> undefined_headings(const Results& results,
                                                std::set<std::string> plain) {
  plain.insert({"method", "remarks"});
  std::set<std::string> undefined;
  for (const Section& section : results.sections) {
    for (const Series& series : section.series) plain.insert(series_title(series));
    for (const TablePair& table : tables_of(section, results.sweep)) {
      for (const Column& column : table.shown.columns) {
        const auto defines_it = [&](const GlossaryEntry& entry) {
          return (", " + entry.symbol + ", ").find(", " + column.heading + ", ") !=
                 std::string::npos;
        };
        if (!plain.contains(column.heading) && std::ranges::none_of(section.glossary, defines_it))
          undefined.insert(column.heading);
      }
    }
  }
  return undefined;
}

}  // namespace ritzkit::wording
