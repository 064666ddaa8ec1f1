#include <ritzkit/common/data/csv.hpp>
#include <ritzkit/common/data/delimiter.hpp>
#include <ritzkit/common/data/numeral.hpp>

#include <algorithm>
#include <span>

namespace ritzkit {
namespace {

/// Commas come after semicolons and tabs, since with those they are decimal commas.
constexpr char delimiters[] = {'\t', ';', ',', '|', ' '};
constexpr std::size_t sample_bytes = 1 << 14;

std::size_t numbers_in(const Csv& csv, std::size_t row) {
  std::size_t count = 0;
  for (std::size_t column = 0; column < csv.width(row); ++column) {
    if (read_numeral(csv.cell(row, column))) ++count;
  }
  return count;
}

/// How well the sample reads as a table: the most numbers below a row of several words, where the
/// next row and nearly all the others are split too. A mark within text, or within numbers, does
/// not split the header.
std::size_t numbers_under_header(const Csv& sample) {
  constexpr double nearly_all = 0.8;
  std::size_t most = 0, numbers = 0, split = 0;
  for (std::size_t below = 0; below < sample.rows(); ++below) {
    const std::size_t row = sample.rows() - 1 - below, here = numbers_in(sample, row);
    const bool heads = here == 0 && sample.width(row) > 1 && below > 0 && sample.width(row + 1) > 1;
    if (heads && split >= nearly_all * below) most = numbers;
    numbers += here;
    if (sample.width(row) > 1) ++split;
  }
  return most;
}

/// The test for a table without a header or without numbers.
bool splits_most_rows(const Csv& sample) {
  std::size_t split = 0;
  for (std::size_t row = 0; row < sample.rows(); ++row) {
    if (sample.width(row) > 1) ++split;
  }
  if (2 * split > sample.rows()) return true;
  return sample.delimiter() != ' ' && split >= 2 && sample.width(sample.rows() - 1) > 1;
}

}  // namespace

char find_delimiter(const std::shared_ptr<const Source>& source) {
  std::vector<Csv> samples;
  for (const char delimiter : delimiters) samples.emplace_back(source, delimiter, sample_bytes);
  // Spaces come last, for text is full of them.
  std::vector<std::size_t> scores(samples.size() - 1);
  std::ranges::transform(std::span(samples).first(scores.size()), scores.begin(),
                         numbers_under_header);
  const auto best = std::ranges::max_element(scores);
  if (*best > 0) return delimiters[best - scores.begin()];
  if (numbers_under_header(samples.back()) > 0 && splits_most_rows(samples.back())) return ' ';
  const auto found = std::ranges::find_if(samples, splits_most_rows);
  return found == samples.end() ? ',' : found->delimiter();
}

}  // namespace ritzkit
