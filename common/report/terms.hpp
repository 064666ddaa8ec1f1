#pragma once

#include <ritzkit/common/report/results.hpp>

#include <initializer_list>
#include <string>
#include <string_view>

/// What the sides share in filling a section's glossary and answer.
namespace ritzkit {

/// Adds an entry to the glossary, unless the symbol has one.
void define_term(Section& section, std::string symbol, std::string meaning);

/// Adds a column to the table of each series, and its meaning if some row has a value for it.
void add_detail(Section& section, const Comparison& comparison, Detail detail, std::string meaning);

/// Defines the columns that the tables of these series have on every side, but for F and the gap.
void define_series_columns(Section& section, const Comparison& comparison);

/// A method's name beside numbers from one of its rows, with a warning if that did not converge.
[[nodiscard]] std::string title_with_state(const Series& series, const Row& row);

/// The number, if it is one and is finite.
[[nodiscard]] std::optional<double> if_known(const Value& value);

/// Makes the first of these figures that the section has the picture of its answer.
void choose_picture(Section& section, std::initializer_list<std::string_view> names);

}  // namespace ritzkit
