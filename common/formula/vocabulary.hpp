#pragma once

#include <ritzkit/common/formula/formula.hpp>

#include <optional>
#include <string_view>
#include <vector>

/// The words and signs of the formula language, and the operations that they stand for.
namespace ritzkit {

/// The value of `pi`, `π` or `e`.
[[nodiscard]] std::optional<double> named_constant(std::string_view name);

/// What an operator of the syntax makes of its arguments.
[[nodiscard]] Formula operate(std::string_view symbol, const std::vector<Formula>& arguments);

/// A formula in the language. One too long to read comes out as a single name, "long formula".
[[nodiscard]] Syntax written_out(const Formula& formula);

}  // namespace ritzkit
