#pragma once

#include <ritzkit/common/report/appearance.hpp>
#include <ritzkit/common/report/results.hpp>
#include <ritzkit/common/report/table_settings.hpp>

#include <array>
#include <functional>
#include <set>
#include <string>
#include <vector>

namespace ritzkit {

/// Hands out names for files: lower-case ASCII with hyphens, and never the same one twice.
class FileNames {
 public:
  [[nodiscard]] std::string operator()(std::string_view wish);

 private:
  std::set<std::string> taken_;
};

/// The name of a section's table or figure among those of all sections.
[[nodiscard]] std::string qualified(const Section& section, const std::string& name);

/// The unknowns that a row was solved for: all but those that hold boundary values.
[[nodiscard]] inline Index solved_unknowns(const Row& row) {
  return row.free_unknowns.value_or(row.unknowns);
}

/// What a series is called in a caption or a legend: its label, and its method unless the label
/// says it.
[[nodiscard]] std::string series_title(const Series& series);

/// A label of a row, followed by "(not converged)" if it is not.
[[nodiscard]] std::string with_outcome(std::string label, const Row& row);

/// A number from the last row at each swept value, where that row converged.
[[nodiscard]] Curve against_sweep(const Series& series, int look,
                                  const std::function<double(const Row&)>& number);

/// For the caption of such curves: a sentence, with a space before it, if any row did not converge.
[[nodiscard]] std::string sweep_remark(const Section& section);

/// The axis of the swept values. It is logarithmic if they step through decades.
[[nodiscard]] Axis sweep_axis(const Sweep& sweep);

/// For the caption: a sentence, with a space before it, if that axis leaves out the value 0.
[[nodiscard]] std::string sweep_axis_remark(const Sweep& sweep);

/// At most `most` of the indices 0 … count − 1, evenly spaced, with the first and the last.
[[nodiscard]] std::vector<std::size_t> spaced(std::size_t count, std::size_t most);

/// The numbers and flags that a row has on every side, by their names in results.json.
[[nodiscard]] std::array<std::pair<const char*, Value>, 13> core_fields(const Row& row);

/// One table in its two forms.
struct TablePair {
  std::string name;             ///< Of its files; unique in the section.
  std::function<Table()> data;  ///< Makes every row, for programs, while the section lives.
  Table shown;  ///< For people; long ones are abridged. It has no columns if it is not shown.
};

/// All tables of a section: those of its series, then its own. Methods with a single row share
/// one table where people read them.
[[nodiscard]] std::vector<TablePair> tables_of(const Section& section,
                                               const std::optional<Sweep>& sweep,
                                               const Appearance& appearance = {});

/// A line for each series: its last row, at the first shown value of a sweep. It has no columns if
/// there are no rows.
[[nodiscard]] Table last_rows(const Section& section, const std::optional<Sweep>& sweep,
                              const Appearance& appearance = {});

/// The columns in [tables] that no table of the results has.
[[nodiscard]] std::vector<InputError> unknown_columns(const Results& results,
                                                      const Appearance& appearance);

}  // namespace ritzkit
