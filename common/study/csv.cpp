#include <ritzkit/common/study/csv.hpp>
#include <ritzkit/common/text.hpp>

#include <csv.h>

#include <algorithm>
#include <map>

namespace ritzkit {
namespace {

/// The first delimiter that gives most rows one width above 1. Commas come after semicolons and
/// tabs, since with those they are decimal commas.
char find_delimiter(const std::shared_ptr<const Source>& source) {
  for (const char delimiter : {'\t', ';', ',', '|', ' '}) {
    const Csv sample(source, delimiter, 1 << 12);
    std::map<std::size_t, std::size_t> rows_of_width;
    for (std::size_t row = 0; row < sample.rows(); ++row) ++rows_of_width[sample.width(row)];
    const std::size_t split = sample.rows() - rows_of_width[1];
    const bool last_is_split = sample.rows() > 0 && sample.width(sample.rows() - 1) > 1;
    if (2 * split > sample.rows() || (split >= 2 && last_is_split && delimiter != ' '))
      return delimiter;
  }
  return ',';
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
    if (!inside_row) open_.offset = at;
    csv_parse(&parser, line.data(), line.size(), on_cell, on_row, this);
    csv_parse(&parser, "\n", 1, on_cell, on_row, this);
    inside_row = open_.offset != std::string::npos;
  }
  if (inside_row && bytes == std::string::npos) {
    throw InputError({source_, open_.offset},
                     "a quote in this row is never closed. Close it or remove it.");
  }
}

void Csv::end_row() {
  rows_.push_back(open_);
  const bool blank = extent(rows_.size() - 1) == 0;
  if (blank) rows_.pop_back();
  open_ = {std::string::npos, static_cast<std::uint32_t>(ends_.size() - 1), 0, blank};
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
