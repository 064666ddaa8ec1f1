#include <ritzkit/common/core/files.hpp>
#include <ritzkit/common/core/limits.hpp>
#include <ritzkit/common/core/text.hpp>
#include <ritzkit/common/data/csv.hpp>
#include <ritzkit/common/data/data_file.hpp>
#include <ritzkit/common/data/numeral.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <span>

namespace ritzkit {
namespace {

bool one_of(std::string_view cell, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, lower_case(cell)) != words.end();
}

/// The rows of a CSV from `first` on.
std::vector<std::size_t> rows_from(const Csv& csv, std::size_t first) {
  std::vector<std::size_t> rows(csv.rows() - first);
  std::iota(rows.begin(), rows.end(), first);
  return rows;
}

std::optional<Numeral> number_in(std::string_view cell) {
  if (std::optional<Numeral> numeral = read_numeral(cell)) return numeral;
  if (one_of(cell, {"true", "false"})) return Numeral{cell.size() == 4 ? 1.0 : 0.0};
  return {};
}

/// Letters and digits alone, in lower case.
std::string bare(std::string_view header) {
  std::string result = lower_case(header);
  std::erase_if(result, [](char c) { return (c & 0x80) == 0 && !is_letter(c) && !is_digit(c); });
  return result;
}

bool has_number(const Csv& csv, std::size_t row) {
  for (std::size_t column = 0; column < csv.width(row); ++column) {
    if (number_in(csv.cell(row, column))) return true;
  }
  return false;
}

/// The header is the fullest row of words that has numbers below it. Of equals it is the last
/// before the numbers begin, since titles stand above it. Without such a row it is the first.
std::size_t find_header(const Csv& csv) {
  constexpr std::size_t reach = 50;
  std::size_t header = 0, candidate = 0, most = 0;
  bool numbers_since = false;
  for (std::size_t row = 0; row < std::min(csv.rows(), reach); ++row) {
    if (has_number(csv, row)) {
      header = candidate;
      numbers_since = true;
      continue;
    }
    std::size_t filled = 0;
    for (std::size_t column = 0; column < csv.width(csv.rows() - 1); ++column) {
      filled += !is_missing(csv.cell(row, column));
    }
    if (filled < most + numbers_since) continue;
    candidate = row;
    most = filled;
    numbers_since = false;
  }
  return header;
}

/// The numbers of one column in some rows. A mark that could also separate thousands is
/// settled by the other cells, then by the custom of the delimiter, and else refused.
class NumberReader {
 public:
  NumberReader(const Csv& csv, std::span<const std::size_t> rows, std::size_t column,
               std::string_view name, std::string_view other_cure = "")
      : csv_(csv), rows_(rows), column_(column), name_(name), other_cure_(other_cure) {}

  Array read() {
    std::vector<Numeral> numerals;
    numerals.reserve(rows_.size());
    for (const std::size_t row : rows_) {
      const std::optional<Numeral> numeral = number_in(csv_.cell(row, column_));
      if (!numeral) refuse_word(row);
      numerals.push_back(*numeral);
      learn(*numeral);
    }
    Array values(numerals.size());
    for (std::size_t i = 0; i < numerals.size(); ++i) {
      values(static_cast<Index>(i)) =
          numerals[i].ambiguous ? settled(numerals[i], rows_[i]) : numerals[i].value;
    }
    return values;
  }

  [[noreturn]] void refuse_word(std::size_t row) const {
    const std::string_view cell = csv_.cell(row, column_);
    throw InputError(
        csv_.location(row, column_),
        is_missing(cell)
            ? fmt::format("{} has no value in this row{}. Fill it in, or delete the row.{}", name_,
                          cell.empty() ? "" : fmt::format(" (\"{}\")", cell), other_cure_)
            : fmt::format("{} holds numbers, but \"{}\" is none. Write the number alone, or delete "
                          "the row.",
                          name_, cell));
  }

 private:
  void learn(const Numeral& numeral) {
    if (numeral.mark && !numeral.ambiguous) marks_.insert(numeral.mark);
    grouped_ |= numeral.grouped;
  }

  void learn_from_whole_file() {
    for (const std::size_t row : rows_) {
      if (!marks_.empty() || csv_.delimiter() == ',') break;
      for (std::size_t column = 0; column < csv_.width(row); ++column) {
        if (const std::optional<Numeral> numeral = read_numeral(csv_.cell(row, column)))
          learn(*numeral);
      }
    }
    if (marks_.empty()) marks_.insert(csv_.delimiter() == ';' ? ',' : '.');
  }

  double settled(const Numeral& numeral, std::size_t row) {
    if (marks_.empty()) learn_from_whole_file();
    if (marks_.size() == 1 && marks_.contains(numeral.mark)) return numeral.value;
    const double thousands = std::round(1000 * numeral.value);
    if (marks_.size() == 1 && grouped_) return thousands;
    throw InputError(
        csv_.location(row, column_),
        fmt::format("\"{0}\" in {1} is ambiguous: it may be {2} or {3}. Write {3} without a "
                    "thousands separator, or {0}0 for the decimal.",
                    csv_.cell(row, column_), name_, numeral.value, thousands));
  }

  const Csv& csv_;
  std::span<const std::size_t> rows_;
  std::size_t column_;
  std::string_view name_;
  std::string_view other_cure_;  ///< For a missing value.
  std::set<char> marks_;
  bool grouped_ = false;
};

/// R writes no header above its row names, which are words, in quotes, or 1, 2, 3 ….
bool has_row_names(const Csv& csv, std::size_t header) {
  for (std::size_t row = header + 1; row < csv.rows(); ++row) {
    const Location start = csv.location(row, 0);
    const bool name = start.source->text[start.offset] == '"' || !read_numeral(csv.cell(row, 0)) ||
                      (csv.cell(row, 0) == std::to_string(row - header) && csv.width(header) > 1);
    if (!name || csv.width(row) != csv.width(header) + 1) return false;
  }
  return true;
}

/// One column with decimal commas looks like two columns under one header.
Csv split(const std::shared_ptr<const Source>& source) {
  Csv csv(source);
  if (csv.rows() < 2) {
    throw InputError({source},
                     "the file has no data. It needs a header and at least one row below it.");
  }
  const std::size_t header = find_header(csv);
  const bool one_column = csv.width(header) == 1 && !has_row_names(csv, header);
  const bool cuts_numbers = csv.delimiter() != '\t' && csv.delimiter() != ';';
  return one_column && cuts_numbers ? Csv(source, '\t') : csv;
}

}  // namespace

bool is_missing(std::string_view cell) {
  return one_of(cell, {"", "na", "n/a", "#n/a", "nan", "null", "-", "–", "—", ".", "?"});
}

struct DataFile::Cells {
  Csv csv;
  std::size_t header = find_header(csv);
  std::size_t skipped = has_row_names(csv, header);  ///< Columns without a header, on the left.
  std::vector<std::string> headers;
};

struct DataFile::Held {
  std::string name;
  std::vector<std::string> headers;
  std::vector<DataColumn> columns;

  /// There is no text to point into.
  [[nodiscard]] Location location(const std::string& part = "") const {
    return {std::make_shared<Source>(Source{name + part})};
  }
};

DataFile::DataFile(std::string name, std::vector<std::string> headers,
                   std::vector<DataColumn> columns)
    : held_(std::make_shared<Held>(Held{std::move(name), std::move(headers), std::move(columns)})) {
  const Index length = held_->columns.empty() ? 0 : held_->columns[0].values.size();
  if (length == 0) throw InputError(held_->location(), "the table needs at least one row of data.");
  const auto fits = [&](const DataColumn& column) { return column.values.size() == length; };
  if (held_->headers.size() != held_->columns.size() || !std::ranges::all_of(held_->columns, fits))
    throw InputError(held_->location(), "the table needs columns of one length, each with a name.");
  std::vector<std::size_t> all(length);
  std::iota(all.begin(), all.end(), 0);
  rows_ = std::make_shared<std::vector<std::size_t>>(std::move(all));
}

DataFile::DataFile(const std::filesystem::path& file, const Location& named_at)
    : DataFile(read_text(file, limits::data_bytes, named_at)) {}

DataFile::DataFile(std::shared_ptr<const Source> source) {
  const auto cells = std::make_shared<Cells>(Cells{split(source)});
  cells_ = cells;
  const Csv& csv = cells->csv;
  const std::size_t header = cells->header, last = csv.rows() - 1;
  bool named = false;
  for (std::size_t column = 0; column < csv.width(header); ++column) {
    cells->headers.emplace_back(csv.cell(header, column));
    named |= !csv.cell(header, column).empty() && !read_numeral(csv.cell(header, column));
  }
  if (!named || header == last) {
    throw InputError(csv.location(header, 0),
                     "the file needs a header, a row that names the columns, and data below it.");
  }

  rows_ = std::make_shared<std::vector<std::size_t>>(rows_from(csv, header + 1));

  std::size_t blanks = 0;
  for (std::size_t row = header + 2; row <= last; ++row) blanks += csv.follows_blank(row);
  for (std::size_t row = header + 1; row <= last; ++row) {
    if (const std::size_t width = csv.width(header) + cells->skipped; csv.extent(row) > width) {
      throw InputError(
          csv.location(row, width),
          fmt::format("this row has {} cells, but the header names {}. Put quotes around a "
                      "cell that holds a \"{}\", or name every column.",
                      csv.extent(row), width, csv.delimiter()));
    }
    if (!blank_ && csv.width(header) == 1 && csv.follows_blank(row) && blanks < last - header - 1)
      blank_ = Location{source, csv.location(row, 0).offset - 1};
  }
  if (one_of(csv.cell(last, 0),
             {"total", "totals", "total:", "grand total", "sum", "mean", "average"})) {
    throw InputError(
        csv.location(last, 0),
        fmt::format("the row \"{}\" sums up the others, and would count as data. Delete it.",
                    csv.cell(last, 0)));
  }
}

Index DataFile::rows() const { return std::ssize(*rows_); }

const std::vector<std::string>& DataFile::headers() const {
  return held_ ? held_->headers : cells_->headers;
}

std::optional<int> DataFile::find(const Text& name) const {
  using Spelling = std::string (*)(std::string_view);
  constexpr Spelling spellings[] = {
      [](std::string_view h) { return std::string(h); }, bare,
      [](std::string_view h) { return bare(h.substr(0, h.find_first_of("(["))); }};
  for (const Spelling spelt : spellings) {
    const std::string wanted = spelt == spellings[0] ? name.value : bare(name.value);
    std::optional<int> found;
    for (int i = 0; i < std::ssize(headers()) && !wanted.empty(); ++i) {
      if (spelt(headers()[i]) != wanted) continue;
      if (found) {
        throw InputError(
            held_ ? held_->location() : cells_->csv.location(cells_->header, i),
            fmt::format("\"{}\" could mean column {}, \"{}\", or column {}, \"{}\". Give them "
                        "headers that differ.",
                        name.value, *found + 1, headers()[*found], i + 1, headers()[i]));
      }
      found = i;
    }
    if (found) return found;
  }
  return {};
}

/// The groups are numbered anew, since one may have lost all its rows.
DataColumn DataFile::held_column(int index) const {
  const DataColumn& all = held_->columns[index];
  DataColumn kept{all.values(*rows_)};
  std::vector<double> new_numbers(all.groups.size());
  for (Index i = 0; i < rows(); ++i) {
    double& value = kept.values(i);
    if (!std::isfinite(value)) {
      const char* trouble = std::isnan(value)
                                ? "has no value in this row. Fill it in, or leave such rows out "
                                  "with missing = \"drop\""
                                : "is infinite in this row. Mend it, or delete the row";
      throw InputError(location(i, index),
                       fmt::format("the column \"{}\" {}.", headers()[index], trouble));
    }
    if (all.groups.empty()) continue;
    const auto group = static_cast<std::size_t>(value) - 1;
    if (new_numbers.at(group) == 0) {
      kept.groups.push_back(all.groups[group]);
      new_numbers[group] = static_cast<double>(kept.groups.size());
    }
    value = new_numbers[group];
  }
  return kept;
}

DataColumn DataFile::column(int index) const {
  if (held_) return held_column(index);
  const Csv& csv = cells_->csv;
  if (blank_) {
    throw InputError(
        *blank_,
        fmt::format("in a file of one column, this blank line may be a missing value of {}. "
                    "Fill it in, or delete the line.",
                    headers()[0]));
  }
  const std::size_t column = index + cells_->skipped;
  const std::string name = fmt::format("the column \"{}\"", headers()[index]);
  NumberReader numbers(csv, *rows_, column, name,
                       " With missing = \"drop\", such rows are left out.");

  DataColumn groups{Array(rows())};
  std::map<std::string_view, double> known;
  for (Index i = 0; const std::size_t row : *rows_) {
    const std::string_view cell = csv.cell(row, column);
    if (number_in(cell)) return {numbers.read()};
    if (is_missing(cell)) numbers.refuse_word(row);
    if (known.emplace(cell, known.size() + 1).second) groups.groups.emplace_back(cell);
    groups.values(i++) = known[cell];
  }
  return groups;
}

bool DataFile::lacks(std::size_t row, int column) const {
  if (held_) return std::isnan(held_->columns[column].values(static_cast<Index>(row)));
  return is_missing(cells_->csv.cell(row, column + cells_->skipped));
}

DataFile DataFile::complete_rows(const std::vector<int>& columns) const {
  const auto kept = std::make_shared<std::vector<std::size_t>>(*rows_);
  DataFile complete = *this;
  complete.left_out_ += static_cast<Index>(std::erase_if(*kept, [&](std::size_t row) {
    return std::ranges::any_of(columns, [&](int column) { return lacks(row, column); });
  }));
  if (blank_) {
    const Csv& csv = cells_->csv;
    complete.left_out_ += std::count_if(rows_->begin() + 1, rows_->end(),
                                        [&](std::size_t row) { return csv.follows_blank(row); });
  }
  complete.rows_ = kept;
  complete.blank_.reset();
  return complete;
}

Location DataFile::location(Index row, int column) const {
  if (held_) return held_->location(fmt::format(", row {}", (*rows_)[row] + 1));
  return cells_->csv.location((*rows_)[row], column + cells_->skipped);
}

Matrix read_matrix(const std::filesystem::path& file, const Location& named_at) {
  const std::shared_ptr<const Source> source = read_text(file, limits::data_bytes, named_at);
  const Csv csv(source);
  std::size_t top = 0, width = 0;
  while (top < csv.rows() && !has_number(csv, top)) ++top;
  if (top == csv.rows())
    throw InputError({source}, "the file holds no numbers. It should be a matrix, one row a line.");
  for (std::size_t row = top; row < csv.rows(); ++row) width = std::max(width, csv.extent(row));
  // pandas heads its columns with numbers, and leaves the corner above its row names empty.
  const bool empty_corner = csv.cell(0, 0).empty() && csv.rows() > 1;
  if (top == 0 && empty_corner) top = 1;
  const std::size_t left =
      empty_corner || !number_in(csv.cell(top, 0)) || csv.width(0) + 1 == width;

  const std::vector<std::size_t> rows = rows_from(csv, top);
  std::vector<Array> columns;
  for (std::size_t column = left; column < width; ++column) {
    columns.push_back(NumberReader(csv, rows, column, fmt::format("column {}", column + 1)).read());
  }
  Matrix matrix(csv.rows() - top, columns.size());
  for (Index j = 0; j < matrix.cols(); ++j) matrix.col(j) = columns[j];
  return matrix;
}

}  // namespace ritzkit
