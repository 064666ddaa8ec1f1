#pragma once

#include <ritzkit/common/core/error.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace ritzkit {

/// A formula as it was written, before its names mean anything.
struct Syntax {
  enum class Kind : std::uint8_t {
    number,     ///< `value`
    name,       ///< `text`, with its primes; a name in backquotes may hold any character.
    operation,  ///< `text` is one of + - * / ^ < <= > >= == != and or not; "-" may be unary.
    call,       ///< `text(arguments…)`; or with primes alone for its text, `(arguments[0])'`.
    index,      ///< `text[arguments[0]]`
  };

  Kind kind = Kind::number;
  std::string text;
  double value = 0;
  std::vector<Syntax> arguments;
  Location location;
};

/// A line of a model: `left ~ right` or `left = right`.
struct Statement {
  Syntax left;
  Syntax right;
  bool random = false;  ///< Whether the sign is ~.
  Text text;
};

/// A chain `a < b < c` reads as `a < b and b < c`. Throws InputError.
[[nodiscard]] Syntax parse(const Text& formula);

/// Statements, one a line, with # comments. A line goes on while a bracket is open or after an
/// operator. Throws InputError.
[[nodiscard]] std::vector<Statement> parse_statements(const Text& model);

/// Text that parses back to the same tree, with no more brackets than that takes.
[[nodiscard]] std::string to_text(const Syntax& syntax);

/// Whether argument `i` of an operation needs brackets when it is written in line.
[[nodiscard]] bool needs_brackets(const Syntax& operation, std::size_t i);

/// A name without the primes at its end.
[[nodiscard]] std::string_view without_primes(std::string_view name);

/// Whether the name is u, u'', u_xy or the like, for the unknown u.
[[nodiscard]] bool is_in_jet_of(const std::string& unknown, std::string_view name);

/// Whether `text` is a name as it stands, without backquotes.
[[nodiscard]] bool is_name(std::string_view text);

}  // namespace ritzkit
