#include <ritzkit/common/core/unicode.hpp>
#include <ritzkit/common/formula/scripts.hpp>
#include <ritzkit/common/formula/typeset.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

namespace ritzkit {
namespace {

using Characters = std::u32string_view;

bool among(char32_t c, Characters set) { return set.find(c) != Characters::npos; }
bool is_digit(char32_t c) { return c >= '0' && c <= '9'; }
bool is_latin(char32_t c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
bool is_letter(char32_t c) { return is_latin(c) || (c >= U'Α' && c <= U'ϵ') || among(c, U"ℓℝ𝒩"); }

bool is_listed(const std::string& word, std::string_view list) {
  return list.find(" " + word + " ") != std::string_view::npos;
}

constexpr std::string_view functions =
    " ln log exp sin cos tan sinh cosh tanh asinh atanh logit det tr diag min max Re Im "
    "Cov Var KL ";
constexpr std::string_view prose = " in on at for with where and or if else otherwise const ";

/// Reads notation from left to right, one atom with its scripts at a time.
class Reader {
 public:
  explicit Reader(Characters text) : rest_(text) {}

  Math read() {
    Math result;
    while (!rest_.empty()) {
      result = std::move(result) + (next() == ' ' ? space() : with_scripts(atom()));
    }
    return result;
  }

 private:
  enum class Last { sign, operand, word };

  [[nodiscard]] char32_t next() const { return rest_.empty() ? 0 : rest_.front(); }

  Characters take(std::size_t count) {
    const Characters taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  template <class Test>
  [[nodiscard]] Characters run_of(Test test) const {
    return {rest_.begin(), std::ranges::find_if_not(rest_, test)};
  }

  /// One space parts two factors a little and two words fully; several part two statements.
  Math space() {
    const std::string text = utf8(take(rest_.find_first_not_of(' ')));
    if (text.size() > 1) {
      last_ = Last::sign;
      return {text, "\\quad ", "<mspace width='1em'/>"};
    }
    if (last_ == Last::word || next() == '"' || is_listed(utf8(run_of(is_latin)), prose)) {
      return {text, "\\ ", "<mspace width='0.3em'/>"};
    }
    const bool factor = is_letter(next()) || among(next(), U"∂∇(");
    if (last_ == Last::operand && factor) return {text, "\\,", "<mspace width='0.17em'/>"};
    return {text, " ", ""};
  }

  Math atom() {
    const Last before = std::exchange(last_, Last::operand);
    if (next() == '_' || next() == '^') return {"", "{}", "<mrow></mrow>"};
    if (next() == '"') {
      take(1);
      const Characters quoted = take(rest_.find('"'));
      take(1);
      last_ = Last::word;
      return words(utf8(quoted));
    }
    if (is_digit(next())) {
      Characters digits = run_of([](char32_t c) { return is_digit(c) || c == '.'; });
      const std::string number = utf8(take(digits.find_last_not_of('.') + 1));
      return {number, number, "<mn>" + number + "</mn>"};
    }
    const std::string word = utf8(run_of(is_latin));
    if (is_listed(word, functions)) {
      take(word.size());
      return {word, "\\operatorname{" + word + "}", "<mi>" + word + "</mi>"};
    }
    if (is_listed(word, prose)) {
      last_ = Last::word;
      return words(utf8(take(word.size())));
    }
    return symbol(take(1).front(), before);
  }

  /// Whether the Σ or Π just read is a sum or a product, and not a letter.
  [[nodiscard]] bool has_summand() const {
    const Characters after = rest_.substr(next() == ' ' ? 1 : 0);
    return !after.empty() && (is_letter(after[0]) || after[0] == '_' ||
                              from_script(after[0], Script::lower) || rest_.starts_with(U" ("));
  }

  Math symbol(char32_t c, Last before) {
    const std::string text = utf8({&c, 1});
    if (among(c, U"ΣΠ") && has_summand()) c = c == U'Σ' ? U'∑' : U'∏';
    if (c == '-') c = U'−';
    if (c == '~') c = U'∼';
    const std::string html = html_text(utf8({&c, 1}));
    std::string latex(latex_symbol(c));
    if (latex.empty()) latex = c < 0x7F ? latex_text(text) : words(text).latex;
    if (latex.starts_with('\\')) latex += ' ';

    if (is_letter(c) || among(c, U"∇∂∞…½¼/")) {
      const bool upright = (c >= U'Α' && c <= U'Ω') || c == U'∇';
      return {text, latex,
              fmt::format("<mi{}>{}</mi>", upright ? " mathvariant='normal'" : "", html)};
    }
    if (!among(c, U")]}⟩|′″")) last_ = Last::sign;
    const char* form = "";
    if (among(c, U"()[]{}⟨⟩|‖′″")) form = " stretchy='false' lspace='0' rspace='0'";
    if (among(c, U"−+±") && before == Last::sign && !rest_.starts_with(' ')) {
      form = " form='prefix'";
    }
    return {text, latex, fmt::format("<mo{}>{}</mo>", form, html)};
  }

  /// What follows `_` or `^`: one character or a group in braces.
  Characters group() {
    if (next() != '{') return take(1);
    std::size_t length = 1;
    for (int depth = 1; length < rest_.size() && depth > 0; ++length) {
      depth += (rest_[length] == '{') - (rest_[length] == '}');
    }
    return take(length).substr(1, length - 2);
  }

  std::optional<Math> script(Script which) {
    std::u32string source;
    if (next() == (which == Script::lower ? '_' : '^')) {
      take(1);
      source = group();
    } else if (which == Script::upper && next() == '*') {
      source = take(1);
    } else {
      while (from_script(next(), which)) source += from_script(take(1).front(), which);
    }
    if (source.empty()) return std::nullopt;
    Math result = Reader(source).read();
    result.text = script_text(result.text, which);
    return result;
  }

  Math with_scripts(Math base) {
    if (next() == 0x302) {
      base = {base.text + utf8(take(1)), "\\hat{" + base.latex + "}",
              "<mover accent='true'>" + base.mathml + "<mo stretchy='false'>^</mo></mover>"};
    }
    std::optional<Math> lower = script(Script::lower);
    const std::optional<Math> upper = script(Script::upper);
    if (!lower) lower = script(Script::lower);
    if (!lower && !upper) return base;

    const std::string tag = std::string("m") + (lower ? "sub" : "") + (upper ? "sup" : "");
    const auto attached = [](const std::optional<Math>& script, const std::string& mark) {
      if (!script) return Math{};
      return Math{script->text, mark + "{" + script->latex + "}",
                  "<mrow>" + script->mathml + "</mrow>"};
    };
    return Math{.mathml = "<" + tag + ">"} + base + attached(lower, "_") + attached(upper, "^") +
           Math{.mathml = "</" + tag + ">"};
  }

  Characters rest_;
  Last last_ = Last::sign;
};

}  // namespace

std::string script_text(const std::string& text, Script script) {
  std::u32string moved = characters(text);
  for (char32_t& c : moved) c = to_script(c, script);
  if (!among(0, moved)) return utf8(moved);
  if (text == "*") return text;
  const char* mark = script == Script::lower ? "_" : "^";
  return moved.size() == 1 ? mark + text : fmt::format("{}({})", mark, text);
}

Math operator+(Math a, const Math& b) {
  a.text += b.text;
  a.latex += b.latex;
  a.mathml += b.mathml;
  return a;
}

Math notation(std::string_view text) { return Reader(characters(text)).read(); }

Math words(std::string_view text) {
  std::u32string unbroken = characters(text);  // MathML drops ordinary spaces at either end.
  std::ranges::replace(unbroken, U' ', U'\u00A0');
  return {printable(text), "\\text{" + latex_text(text) + "}",
          "<mtext>" + html_text(utf8(unbroken)) + "</mtext>"};
}

}  // namespace ritzkit
