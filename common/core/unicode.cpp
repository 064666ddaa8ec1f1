#include <ritzkit/common/core/unicode.hpp>
#include <ritzkit/common/core/utf8.hpp>

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <span>

namespace ritzkit {
namespace {

struct Symbol {
  char32_t character;
  std::string_view latex;
};

// clang-format off
constexpr Symbol greek[] = {
    {U'α', "\\alpha"}, {U'β', "\\beta"}, {U'γ', "\\gamma"}, {U'δ', "\\delta"},
    {U'ϵ', "\\epsilon"}, {U'ε', "\\varepsilon"}, {U'ζ', "\\zeta"}, {U'η', "\\eta"},
    {U'θ', "\\theta"}, {U'ϑ', "\\vartheta"}, {U'ι', "\\iota"}, {U'κ', "\\kappa"},
    {U'λ', "\\lambda"}, {U'μ', "\\mu"}, {U'ν', "\\nu"}, {U'ξ', "\\xi"}, {U'π', "\\pi"},
    {U'ρ', "\\rho"}, {U'σ', "\\sigma"}, {U'ς', "\\varsigma"}, {U'τ', "\\tau"},
    {U'υ', "\\upsilon"}, {U'φ', "\\phi"}, {U'ϕ', "\\phi"}, {U'χ', "\\chi"}, {U'ψ', "\\psi"},
    {U'ω', "\\omega"}, {U'Γ', "\\Gamma"}, {U'Δ', "\\Delta"}, {U'Θ', "\\Theta"},
    {U'Λ', "\\Lambda"}, {U'Ξ', "\\Xi"}, {U'Π', "\\Pi"}, {U'Σ', "\\Sigma"}, {U'Υ', "\\Upsilon"},
    {U'Φ', "\\Phi"}, {U'Ψ', "\\Psi"}, {U'Ω', "\\Omega"}};

constexpr Symbol signs[] = {
    {U'−', "-"}, {U'×', "\\times"}, {U'·', "\\cdot"}, {U'±', "\\pm"}, {U'≤', "\\le"},
    {U'≥', "\\ge"}, {U'≠', "\\ne"}, {U'≈', "\\approx"}, {U'∝', "\\propto"}, {U'∼', "\\sim"},
    {U'≡', "\\equiv"}, {U'∈', "\\in"}, {U'⊂', "\\subset"}, {U'∖', "\\setminus"},
    {U'∪', "\\cup"}, {U'→', "\\to"}, {U'←', "\\leftarrow"}, {U'⇒', "\\Rightarrow"},
    {U'↦', "\\mapsto"}, {U'⇔', "\\Leftrightarrow"}, {U'∫', "\\int"}, {U'∮', "\\oint"}, {U'∑', "\\sum"}, {U'∏', "\\prod"},
    {U'∇', "\\nabla"}, {U'∂', "\\partial"}, {U'∞', "\\infty"}, {U'√', "\\surd"},
    {U'‖', "\\|"}, {U'⟨', "\\langle"}, {U'⟩', "\\rangle"}, {U'…', "\\ldots"},
    {U'⋯', "\\cdots"}, {U'⋮', "\\vdots"}, {U'′', "{}'"}, {U'″', "{}''"}, {U'∘', "\\circ"},
    {U'⊗', "\\otimes"}, {U'½', "\\frac{1}{2}"}, {U'¼', "\\frac{1}{4}"}, {U'ℓ', "\\ell"},
    {U'µ', "\\mu"}, {U'°', "{}^\\circ"}, {U'ℝ', "\\mathbf{R}"}, {U'𝒩', "\\mathcal{N}"},
    {U'<', "<"}, {U'>', ">"}, {U'|', "|"}, {U'\\', "\\backslash"}, {U'~', "\\sim"}};
// clang-format on

/// Plain characters, and at the same positions their lowered or raised forms.
struct ScriptForms {
  std::u32string_view plain, moved;
};

ScriptForms forms(Script script) {
  if (script == Script::lower) {
    return {U"0123456789+−-=()aehijklmnoprstuvx", U"₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ"};
  }
  return {U"0123456789+−-=()ijkmnpxT", U"⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁱʲᵏᵐⁿᵖˣᵀ"};
}

char32_t translate(char32_t c, std::u32string_view from, std::u32string_view to) {
  const std::size_t position = from.find(c);
  return position == std::u32string_view::npos ? 0 : to[position];
}

bool within(char32_t c, char32_t first, char32_t last) { return first <= c && c <= last; }

/// Whether pdfLaTeX reads the character as it stands, with no package.
bool latex_knows(char32_t c) {
  constexpr std::u32string_view need_other_fonts = U"ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲųſ";
  constexpr std::u32string_view punctuation = U"–—‘’“”§£€©¡¿†•\u00A0";
  return c < 0x7F || punctuation.find(c) != std::u32string_view::npos ||
         (within(c, 0xC0, 0x17F) && need_other_fonts.find(c) == std::u32string_view::npos);
}

std::string latex_character(char32_t c) {
  if (const std::string_view symbol = latex_symbol(c); !symbol.empty()) {
    return fmt::format("\\ensuremath{{{}}}", symbol);
  }
  const std::string text = utf8({&c, 1});
  if (c == '^') return "\\textasciicircum{}";
  if (c == '"') return "\\texttt{\\char34}";
  if (c == '`') return "\\textasciigrave{}";
  if (std::u32string_view(U"#$%&_{}").find(c) != std::u32string_view::npos) return "\\" + text;
  if (latex_knows(c)) return text;
  return fmt::format("\\ifdefined\\Umathchar {}\\else[U+{:04X}]\\fi{{}}", text, unsigned{c});
}

}  // namespace

std::u32string characters(std::string_view text) {
  std::u32string result;
  while (!text.empty()) {
    const char32_t c = take_character(text).value_or(replacement_character);
    result += c < 0x20 || within(c, 0x7F, 0x9F) || within(c, 0xFFFE, 0xFFFF) ? U' ' : c;
  }
  return result;
}

std::string utf8(std::u32string_view characters) {
  std::string result;
  for (const char32_t c : characters) {
    utf8proc_uint8_t bytes[4];
    result.append(bytes, bytes + utf8proc_encode_char(static_cast<utf8proc_int32_t>(c), bytes));
  }
  return result;
}

std::string printable(std::string_view text) {
  const bool plain = std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
  return plain ? std::string(text) : utf8(characters(text));
}

int display_width(std::string_view text) {
  int width = 0;
  for (const char32_t c : characters(text))
    width += utf8proc_charwidth(static_cast<utf8proc_int32_t>(c));
  return width;
}

std::vector<std::string> paragraphs(std::string_view text) {
  std::vector<std::string> result;
  while (text.find_first_not_of(" \n") != std::string_view::npos) {
    text.remove_prefix(text.find_first_not_of(" \n"));
    const std::string_view piece = text.substr(0, text.find("\n\n"));
    result.push_back(printable(piece.substr(0, piece.find_last_not_of(" \n") + 1)));
    text.remove_prefix(piece.size());
  }
  return result;
}

std::string html_text(std::string_view text) {
  std::string result;
  for (const char c : printable(text)) {
    if (std::string_view("&<>\"'").find(c) == std::string_view::npos) {
      result += c;
    } else {
      result += fmt::format("&#{};", int{c});
    }
  }
  return result;
}

std::string latex_text(std::string_view text) {
  const std::u32string all = characters(text);
  std::string result;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Script script = from_script(all[i], Script::lower) ? Script::lower : Script::upper;
    std::u32string moved;
    for (; i < all.size() && from_script(all[i], script); ++i) moved += from_script(all[i], script);
    if (!moved.empty()) {
      std::ranges::replace(moved, U'−', U'-');
      result += fmt::format("\\ensuremath{{{}{{{}}}}}", script == Script::lower ? "{}_" : "{}^",
                            utf8(moved));
      --i;
    } else if (i + 1 < all.size() && all[i + 1] == 0x302) {  // The hat of an estimate.
      result += fmt::format("\\ensuremath{{\\hat{{\\mbox{{{}}}}}}}", latex_character(all[i++]));
    } else {
      result += latex_character(all[i]);
    }
  }
  return result;
}

std::string_view latex_symbol(char32_t character) {
  for (const std::span<const Symbol> table : {std::span<const Symbol>(greek), {signs}}) {
    const auto found = std::ranges::find(table, character, &Symbol::character);
    if (found != table.end()) return found->latex;
  }
  return {};
}

char32_t greek_letter(std::string_view name) {
  for (const Symbol& letter : greek) {
    if (letter.latex.substr(1) == name) return letter.character;
  }
  return 0;
}

char32_t to_script(char32_t character, Script script) {
  return translate(character, forms(script).plain, forms(script).moved);
}

char32_t from_script(char32_t character, Script script) {
  return character < 0x80 ? 0 : translate(character, forms(script).moved, forms(script).plain);
}

}  // namespace ritzkit
