#pragma once

#include <ritzkit/common/report/appearance.hpp>
#include <ritzkit/common/report/results.hpp>

namespace ritzkit {

/// The remark beside a row whose solve fell short.
inline constexpr std::string_view not_converged = "NOT CONVERGED";

/// Whether a user who writes `name` means this column: "theta" is θ, and case does not matter.
[[nodiscard]] bool is_called(const Column& column, const std::string& name);

/// Keeps the `wanted` columns, in their order, unless the table has none of them. A first column
/// of words stays, since it names the rows, and so does one that says a row did not converge.
void keep_columns(Table& table, const std::vector<Text>& wanted);

/// Applies the digits of [tables], and puts labels and units into the headings and the rows' names.
void apply_digits_and_units(Table& table, const Appearance& appearance);

/// In column `j`. A value gets these digits whatever its error, unless it is 0 within that. An
/// error or an order never gets more than it had.
void set_digits(Table& table, std::size_t j, int digits);

}  // namespace ritzkit
