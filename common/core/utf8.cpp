#include <ritzkit/common/core/utf8.hpp>

#include <utf8proc.h>

namespace ritzkit {

std::optional<char32_t> take_character(std::string_view& text) {
  utf8proc_int32_t character = 0;
  const utf8proc_ssize_t bytes = utf8proc_iterate(
      reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &character);
  text.remove_prefix(bytes > 0 ? bytes : 1);
  if (bytes <= 0) return std::nullopt;
  return character;
}

}  // namespace ritzkit
