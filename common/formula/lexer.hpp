#pragma once

#include <ritzkit/common/core/error.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace ritzkit {

struct Token {
  enum class Kind : std::uint8_t { number, name, symbol, line_end, end };

  Kind kind = Kind::end;
  std::string text;  ///< A symbol in its plain spelling: × is *, and ** is ^.
  double value = 0;
  std::size_t begin = 0, end = 0;  ///< Its bytes in the text.
};

/// The tokens of a text, without spaces and # comments; the last is `end`. Throws InputError.
[[nodiscard]] std::vector<Token> tokenize(const Text& text);

}  // namespace ritzkit
