#pragma once

#include <string>
#include <string_view>
#include <vector>

/// Unicode text on its way out. Whatever a string holds, it stays text where it is written.
namespace ritzkit {

/// The characters of UTF-8 text. A malformed byte becomes U+FFFD and a control character a space.
[[nodiscard]] std::u32string characters(std::string_view text);
[[nodiscard]] std::string utf8(std::u32string_view characters);

/// The text on one line, without anything that a terminal would take for a command.
[[nodiscard]] std::string printable(std::string_view text);

/// The cells that the text fills on a terminal: none for an accent, two for a Chinese character.
[[nodiscard]] int display_width(std::string_view text);

/// The pieces of a text between its blank lines, each on one line.
[[nodiscard]] std::vector<std::string> paragraphs(std::string_view text);

[[nodiscard]] std::string html_text(std::string_view text);

/// For text mode. It compiles under pdfLaTeX, which shows a character that it lacks by its number.
[[nodiscard]] std::string latex_text(std::string_view text);

/// The math-mode command for a Greek letter or a symbol; empty for any other character.
[[nodiscard]] std::string_view latex_symbol(char32_t character);

/// The letter that "theta" or "Omega" names; 0 for any other name.
[[nodiscard]] char32_t greek_letter(std::string_view name);

/// Unicode has raised and lowered forms of some characters: x², Aᵢ.
enum class Script { lower, upper };
[[nodiscard]] char32_t to_script(char32_t character, Script script);    ///< 0 if it has none.
[[nodiscard]] char32_t from_script(char32_t character, Script script);  ///< 0 if it is none.

}  // namespace ritzkit
