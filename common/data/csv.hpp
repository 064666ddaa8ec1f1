#pragma once

#include <ritzkit/common/core/error.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace ritzkit {

/// The cells of a delimited text, with no meaning given to any. Blank rows and # comments are
/// left out.
class Csv {
 public:
  /// Finds the delimiter: a tab, a semicolon, a comma, a bar or spaces. Throws InputError.
  explicit Csv(const std::shared_ptr<const Source>& source);

  /// Splits the first `bytes` of the source by a given delimiter.
  Csv(std::shared_ptr<const Source> source, char delimiter, std::size_t bytes = std::string::npos);

  [[nodiscard]] char delimiter() const { return delimiter_; }
  [[nodiscard]] std::size_t rows() const { return rows_.size(); }
  [[nodiscard]] std::size_t width(std::size_t row) const { return rows_[row].width; }

  /// Up to the last cell that is not empty.
  [[nodiscard]] std::size_t extent(std::size_t row) const;

  /// Without quotes and surrounding spaces; empty beyond the end of the row.
  [[nodiscard]] std::string_view cell(std::size_t row, std::size_t column) const;
  [[nodiscard]] Location location(std::size_t row, std::size_t column) const;
  [[nodiscard]] bool follows_blank(std::size_t row) const { return rows_[row].follows_blank; }

 private:
  struct Line {
    std::size_t offset = 0;              ///< In the source.
    std::uint32_t first = 0, width = 0;  ///< Its cells.
    bool follows_blank = false;
  };
  void end_row();
  void end_row_unsplit(std::string_view line);

  std::shared_ptr<const Source> source_;
  char delimiter_;
  std::string contents_;                ///< All cells, one after another.
  std::vector<std::uint32_t> ends_{0};  ///< Cell k is from ends_[k] to ends_[k + 1].
  std::vector<Line> rows_;
  Line open_;  ///< The row being read.
};

}  // namespace ritzkit
