#include <ritzkit/common/core/text.hpp>
#include <ritzkit/common/data/csv.hpp>
#include <ritzkit/common/data/delimiter.hpp>
#include <ritzkit/common/data/numeral.hpp>

#include <csv.h>

#include <algorithm>

namespace ritzkit {
namespace {

constexpr const char* stray_quote =
    "this row has a stray quote. Remove it, or put the whole cell in quotes and double those "
    "within: \"a \"\"big\"\" one\".";
constexpr const char* joined_rows =
    "a quote in this row is closed only in a later one, which would join the rows into one cell. "
    "Remove both quotes.";
constexpr const char* unclosed_quote =
    "a quote in this row is never closed. Close it or remove it.";

/// Whether a cell of the line starts with a quote. If none does, a quote is a mere character, as
/// in 5" nail.
bool has_quoted_cell(std::string_view line, char delimiter) {
  char before = delimiter;
  for (const char c : line) {
    if (c == '"' && before == delimiter) return true;
    if (c != ' ' || c == delimiter) before = c;
  }
  return false;
}

/// Whether each of the lines of one row would make a row by itself, as between two ditto marks.
bool looks_like_rows(std::string_view lines, char delimiter, std::size_t width) {
  bool numbers = false;
  for (std::size_t at = 0, end = 0; at < lines.size(); at = end + 1) {
    end = std::min(lines.find('\n', at), lines.size());
    std::size_t cells = 0;
    for (std::size_t from = at, to = 0; from <= end; from = to + 1, ++cells) {
      to = std::min(lines.find(delimiter, from), end);
      if (at > 0 && read_numeral(lines.substr(from, to - from))) numbers = true;
    }
    if (cells < width && end > at) return false;
  }
  return numbers;
}

}  // namespace

Csv::Csv(const std::shared_ptr<const Source>& source) : Csv(source, find_delimiter(source)) {}

Csv::Csv(std::shared_ptr<const Source> source, char delimiter, std::size_t bytes)
    : source_(std::move(source)), delimiter_(delimiter) {
  csv_parser parser{};
  csv_init(&parser, 0);
  const std::unique_ptr<csv_parser, decltype(&csv_free)> release(&parser, csv_free);
  csv_set_delim(&parser, delimiter);
  csv_set_term_func(&parser, [](unsigned char c) -> int { return c == '\n'; });
  csv_set_space_func(&parser, [](unsigned char c) -> int { return c == ' ' || c == '\r'; });
  const auto on_cell = [](void* data, std::size_t size, void* self) {
    Csv& csv = *static_cast<Csv*>(self);
    if (size == 0 && csv.delimiter_ == ' ') return;  // A run of spaces is one delimiter.
    csv.contents_ += trimmed({static_cast<const char*>(data), size});
    csv.ends_.push_back(static_cast<std::uint32_t>(csv.contents_.size()));
    ++csv.open_.width;
  };
  const auto on_row = [](int, void* self) { static_cast<Csv*>(self)->end_row(); };

  // In a sample, which may have the wrong delimiter, a faulty row counts as one that is not split.
  const bool sample = bytes != std::string::npos;
  const auto refuse_row = [&](std::size_t start, const char* reason) {
    if (!sample) throw InputError({source_, start}, reason);
  };

  // Line by line, so that each row knows where it starts.
  const std::string_view text = source_->text;
  bool inside_row = false;
  for (std::size_t at = 0, end = 0; at < text.size() && at < bytes; at = end + 1) {
    end = std::min(text.find('\n', at), text.size());
    const std::string_view line = text.substr(at, end - at);
    if (!inside_row && line.starts_with("# ")) continue;
    if (!inside_row && trimmed(line).empty()) {
      open_.follows_blank = true;
      continue;
    }
    if (!inside_row) {
      open_.offset = at;
      csv_set_opts(&parser, has_quoted_cell(line, delimiter) ? CSV_STRICT : 0);
    }
    const std::size_t start = open_.offset, rows_before = rows();
    if (csv_parse(&parser, line.data(), line.size(), on_cell, on_row, this) < line.size()) {
      refuse_row(start, stray_quote);
      csv_fini(&parser, nullptr, nullptr, nullptr);
      end_row_unsplit(line);
    }
    csv_parse(&parser, "\n", 1, on_cell, on_row, this);
    inside_row = open_.offset != std::string::npos;
    if (start < at && rows() > rows_before &&
        looks_like_rows(text.substr(start, end - start), delimiter, width(rows_before))) {
      refuse_row(start, joined_rows);
    }
  }
  if (inside_row) refuse_row(open_.offset, unclosed_quote);
}

void Csv::end_row() {
  rows_.push_back(open_);
  const bool blank = extent(rows_.size() - 1) == 0;
  if (blank) rows_.pop_back();
  open_ = {std::string::npos, static_cast<std::uint32_t>(ends_.size() - 1), 0, blank};
}

void Csv::end_row_unsplit(std::string_view line) {
  ends_.resize(open_.first + 1);
  contents_.resize(ends_.back());
  ends_.push_back(static_cast<std::uint32_t>(contents_.append(line).size()));
  open_.width = 1;
  end_row();
}

std::size_t Csv::extent(std::size_t row) const {
  std::size_t count = width(row);
  while (count > 0 && cell(row, count - 1).empty()) --count;
  return count;
}

std::string_view Csv::cell(std::size_t row, std::size_t column) const {
  if (column >= width(row)) return {};
  const std::size_t k = rows_[row].first + column;
  return std::string_view(contents_).substr(ends_[k], ends_[k + 1] - ends_[k]);
}

Location Csv::location(std::size_t row, std::size_t column) const {
  const std::string& text = source_->text;
  std::size_t at = rows_[row].offset;
  for (bool quoted = false; column > 0 && at < text.size() && (quoted || text[at] != '\n'); ++at) {
    if (text[at] == '"') quoted = !quoted;
    if (text[at] == delimiter_ && !quoted) --column;
  }
  return {source_, at};
}

}  // namespace ritzkit
