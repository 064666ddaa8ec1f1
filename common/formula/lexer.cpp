#include <ritzkit/common/core/text.hpp>
#include <ritzkit/common/formula/lexer.hpp>
#include <ritzkit/common/formula/syntax.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <span>
#include <string_view>

namespace ritzkit {
namespace {

struct Spelling {
  std::string_view typed, meaning;
};

// clang-format off
/// Longer spellings come first. An empty meaning is a space.
constexpr Spelling symbols[] = {
    {"**", "^"}, {"<=", "<="}, {">=", ">="}, {"==", "=="}, {"!=", "!="}, {"&&", "and"}, {"||", "or"},
    {"+", "+"}, {"-", "-"}, {"*", "*"}, {"/", "/"}, {"^", "^"}, {"<", "<"}, {">", ">"}, {"=", "="},
    {"~", "~"}, {"(", "("}, {")", ")"}, {"[", "["}, {"]", "]"}, {",", ","}, {";", ";"},
    {"−", "-"}, {"–", "-"}, {"×", "*"}, {"·", "*"}, {"⋅", "*"}, {"∗", "*"}, {"÷", "/"}, {"∕", "/"},
    {"≤", "<="}, {"≥", ">="}, {"≠", "!="}, {"∼", "~"}, {"√", "√"},
    {"\t", ""}, {"\r", ""}, {"\u00A0", ""}, {"\u2009", ""}, {"\u200B", ""}, {"\u202F", ""}};

constexpr Spelling superscripts[] = {
    {"⁰", "0"}, {"¹", "1"}, {"²", "2"}, {"³", "3"}, {"⁴", "4"}, {"⁵", "5"}, {"⁶", "6"}, {"⁷", "7"},
    {"⁸", "8"}, {"⁹", "9"}, {"⁻", "-"}};

constexpr Spelling primes[] = {{"'", "'"}, {"′", "'"}, {"’", "'"}, {"″", "''"}};

/// Characters that people try, and what to write instead.
constexpr Spelling cures[] = {
    {"|", "Write abs(x) for |x|, and \"or\" for either of two conditions."},
    {"&", "Write \"and\"."},
    {"!", "Write \"not\" to deny a condition, and exp(lgamma(n + 1)) for a factorial."},
    {"{", "Use round brackets."}, {"}", "Use round brackets."},
    {"\\", "Formulas are not LaTeX: write sin(pi*x) / 2, for example."},
    {"?", "Write if(condition, a, b)."},
    {"`", "A name in backquotes needs a second one to close it."},
    {"\"", "Leave the quotes out."}, {"'", "Leave the quotes out."}, {"“", "Leave the quotes out."},
    {"”", "Leave the quotes out."}, {"‘", "Leave the quotes out."}, {"’", "Leave the quotes out."}};
// clang-format on

const Spelling* match(std::span<const Spelling> spellings, std::string_view rest) {
  const auto found = std::ranges::find_if(spellings, [&](const Spelling& s) {
    return rest.starts_with(s.typed[0]) && rest.starts_with(s.typed);
  });
  return found == spellings.end() ? nullptr : &*found;
}

std::string_view first_character(std::string_view rest) {
  std::size_t size = 1;
  while (size < rest.size() && !starts_character(rest[size])) ++size;
  return rest.substr(0, size);
}

/// Letters of any alphabet, and subscripts. UTF-8 sorts as the characters do.
bool is_alphabetic(std::string_view character) {
  if (character.size() == 1) return is_letter(character[0]) || character[0] == '_';
  const auto within = [&](std::string_view first, std::string_view last) {
    return first <= character && character <= last;
  };
  return character == "µ" || within("₀", "ₜ") || within("ℂ", "ⅉ") || character >= "\u3040" ||
         (within("À", "\u1FFF") && character != "×" && character != "÷");
}

/// The length of the name that starts the text. A dot may join its parts, as in Sepal.Length.
std::size_t name_length(std::string_view rest) {
  std::size_t size = 0;
  while (size < rest.size()) {
    const std::size_t dot = size > 0 && rest[size] == '.' && size + 1 < rest.size();
    const std::string_view next = first_character(rest.substr(size + dot));
    if (!is_alphabetic(next) && !(size > 0 && is_digit(next[0]))) break;
    size += dot + next.size();
  }
  return size;
}

bool is_keyword(std::string_view word) { return word == "and" || word == "or" || word == "not"; }

class Lexer {
 public:
  explicit Lexer(const Text& text) : text_(text) {}

  std::vector<Token> run() {
    while (!rest().empty()) scan();
    add(Token::Kind::end, "", 0);
    return std::move(tokens_);
  }

 private:
  using Kind = Token::Kind;

  [[nodiscard]] std::string_view rest() const { return std::string_view(text_.value).substr(at_); }

  [[noreturn]] void fail(const std::string& message) const {
    throw InputError(text_.location.advanced(at_), message);
  }

  void add(Kind kind, std::string_view text, std::size_t length, double value = 0) {
    tokens_.push_back({kind, std::string(text), value, at_, at_ + length});
    at_ += length;
  }

  void scan() {
    const std::string_view s = rest();
    if (s[0] == ' ') return void(++at_);
    if (s[0] == '\n') return add(Kind::line_end, "", 1);
    if (is_digit(s[0]) || (s[0] == '.' && s.size() > 1 && is_digit(s[1]))) return number();
    if (const std::size_t length = name_length(s)) {
      const std::string_view word = s.substr(0, length);
      if (is_keyword(word)) return add(Kind::symbol, word, length);
      return name(word, length);
    }
    if (const Spelling* prime = match(primes, s); prime && follows_bracket()) {
      return add(Kind::symbol, prime->meaning, prime->typed.size());
    }
    if (s[0] == '`') {
      const std::size_t close = s.find_first_of("`\n", 1);
      if (close != s.npos && close > 1 && s[close] == '`') {
        return add(Kind::name, s.substr(1, close - 1), close + 1);
      }
    }
    if (match(superscripts, s)) return superscript();

    if (s[0] == '#') {
      at_ += std::min(s.find('\n'), s.size());
    } else if (const Spelling* symbol = match(symbols, s); !symbol) {
      const Spelling* cure = match(cures, s);
      fail(fmt::format("\"{}\" has no meaning in a formula. {}", first_character(s),
                       cure ? cure->meaning : "The operators are + - * / ^ and comparisons."));
    } else if (symbol->meaning.empty()) {
      at_ += symbol->typed.size();
    } else {
      add(Kind::symbol, symbol->meaning, symbol->typed.size());
    }
  }

  [[nodiscard]] bool follows_bracket() const {
    if (tokens_.empty() || tokens_.back().kind != Kind::symbol) return false;
    return tokens_.back().text == ")" || tokens_.back().text.starts_with('\'');
  }

  /// The primes after a name are a part of it.
  void name(std::string_view word, std::size_t length) {
    std::string text(word);
    while (const Spelling* prime = match(primes, rest().substr(length))) {
      text += prime->meaning;
      length += prime->typed.size();
    }
    add(Kind::name, text, length);
  }

  void number() {
    const std::string_view s = rest();
    double value = 0;
    const auto [end, error] = std::from_chars(s.data(), s.data() + s.size(), value);
    const std::string_view digits(s.data(), end);
    if (error != std::errc()) {
      fail(fmt::format("{} is out of range. Numbers go from about 1e-308 to 1e308.", digits));
    }
    add(Kind::number, digits, digits.size(), value);
  }

  /// x⁻² is x^-2.
  void superscript() {
    add(Kind::symbol, "^", 0);
    if (rest().starts_with("⁻")) add(Kind::symbol, "-", std::string_view("⁻").size());
    std::string digits;
    std::size_t length = 0;
    double value = 0;
    for (const Spelling* s;
         (s = match(superscripts, rest().substr(length))) && s->meaning != "-";) {
      digits += s->meaning;
      length += s->typed.size();
      value = 10 * value + (s->meaning[0] - '0');
    }
    if (digits.empty() || digits.size() > 15)
      fail("this exponent cannot be read. Write it with ^.");
    add(Kind::number, digits, length, value);
  }

  const Text& text_;
  std::size_t at_ = 0;
  std::vector<Token> tokens_;
};

}  // namespace

std::vector<Token> tokenize(const Text& text) { return Lexer(text).run(); }

bool is_name(std::string_view text) {
  return !text.empty() && name_length(text) == text.size() && !is_keyword(text);
}

}  // namespace ritzkit
