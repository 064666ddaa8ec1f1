#pragma once

#include <ritzkit/common/core/unicode.hpp>

#include <string>

namespace ritzkit {

/// An exponent or an index for the terminal: as Unicode has it, "²", or failing that "^(1/3)".
[[nodiscard]] std::string script_text(const std::string& text, Script script);

}  // namespace ritzkit
