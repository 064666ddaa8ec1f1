#pragma once

#include <optional>
#include <string_view>

namespace ritzkit {

inline constexpr char32_t replacement_character = 0xFFFD;

/// Removes the first character from `text`, which is not empty. If that is not UTF-8, removes one
/// byte and returns nothing.
[[nodiscard]] std::optional<char32_t> take_character(std::string_view& text);

}  // namespace ritzkit
