#pragma once

#include <ritzkit/common/core/error.hpp>

/// What must be kept from toml++ 3.3.
namespace ritzkit {

/// It recurses once for each part of a dotted key, without limit. Throws InputError for a key of
/// more parts than any study has.
void require_short_keys(const std::shared_ptr<const Source>& source);

/// Its test for a space is undefined for Greek and some other letters. So it reads stand-ins from
/// an unassigned plane of Unicode, one for each character, which leaves the columns as they are.
[[nodiscard]] std::string with_stand_ins(std::string_view text);
[[nodiscard]] std::string without_stand_ins(std::string_view text);

}  // namespace ritzkit
