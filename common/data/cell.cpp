#include <ritzkit/common/core/unicode.hpp>
#include <ritzkit/common/data/cell.hpp>

namespace ritzkit {

std::string csv_text(std::string_view text) {
  std::string plain = printable(text);
  const std::size_t first = plain.find_first_not_of(' ');
  if (first != std::string::npos && plain.find_first_of("=+-@") == first) plain.insert(0, "'");
  if (plain.find_first_of("\",;#") == std::string::npos) return plain;
  std::string quoted = "\"";
  for (const char c : plain) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + "\"";
}

}  // namespace ritzkit
