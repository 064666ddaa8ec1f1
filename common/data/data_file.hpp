#pragma once

#include <ritzkit/common/algebra/linear_algebra.hpp>
#include <ritzkit/common/core/error.hpp>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ritzkit {

/// A column of a data file, as numbers.
struct DataColumn {
  Array values;  ///< TRUE and FALSE are 1 and 0. Text groups count from 1, as they first appear.
  std::vector<std::string> groups;  ///< The names of the groups, if the column is text.
};

/// A table as spreadsheets and R save it: commas, semicolons or tabs, decimal commas, quotes, a
/// title above the header, blank rows, row names. A column is judged only when it is asked for,
/// so an unused one may hold anything. All failures are InputErrors that point into the file.
class DataFile {
 public:
  explicit DataFile(std::shared_ptr<const Source> source);
  explicit DataFile(const std::filesystem::path& file, const Location& named_at = {});

  /// A table that a program holds, such as a pandas frame: columns of one length, in which NaN is
  /// a missing value. Errors point at "NAME, row 3".
  DataFile(std::string name, std::vector<std::string> headers, std::vector<DataColumn> columns);

  [[nodiscard]] Index rows() const;
  [[nodiscard]] const std::vector<std::string>& headers() const;

  /// The column with this header. Failing that, the one whose header differs only in case and
  /// punctuation, or by a unit in brackets: `dose_mg` and `dose` both name "Dose (mg)".
  [[nodiscard]] std::optional<int> find(const Text& name) const;

  /// Refuses a missing value, an ambiguous number, and text among numbers.
  [[nodiscard]] DataColumn column(int index) const;

  /// The file without the rows in which one of these columns has no value.
  [[nodiscard]] DataFile complete_rows(const std::vector<int>& columns) const;

  /// How many rows that has left out.
  [[nodiscard]] Index rows_left_out() const { return left_out_; }

  [[nodiscard]] Location location(Index row, int column) const;

 private:
  struct Cells;
  struct Held;

  [[nodiscard]] DataColumn held_column(int index) const;
  [[nodiscard]] bool lacks(std::size_t row, int column) const;

  std::shared_ptr<const Cells> cells_;                    ///< Either this
  std::shared_ptr<const Held> held_;                      ///< or this.
  std::shared_ptr<const std::vector<std::size_t>> rows_;  ///< Those of the CSV that count.
  std::optional<Location> blank_;  ///< In a file of one column, a line that may be a missing value.
  Index left_out_ = 0;
};

/// Whether a cell says that there is no value: empty, "NA", "?" and the like.
[[nodiscard]] bool is_missing(std::string_view cell);

/// A file of numbers alone, or with a header row and row names, which are skipped.
[[nodiscard]] Matrix read_matrix(const std::filesystem::path& file, const Location& named_at = {});

}  // namespace ritzkit
