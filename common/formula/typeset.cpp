#include <ritzkit/common/core/unicode.hpp>
#include <ritzkit/common/formula/typeset.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

// Each function here returns one MathML element, so that any of them can be another's argument.
namespace ritzkit {
namespace {

using Kind = Syntax::Kind;

Math set(const Syntax& syntax, bool small);

Math markup(const std::string& latex, const std::string& mathml) { return {"", latex, mathml}; }
Math row(const Math& content) { return markup("", "<mrow>") + content + markup("", "</mrow>"); }

Math pair(const std::string& tag, const std::string& latex, const Math& a, const Math& b) {
  return markup(fmt::format(fmt::runtime(latex), a.latex, b.latex),
                fmt::format("<{0}>{1}{2}</{0}>", tag, a.mathml, b.mathml));
}
Math raised(const Math& a, const Math& b) { return pair("msup", "{}^{{{}}}", a, b); }
Math lowered(const Math& a, const Math& b) { return pair("msub", "{{{}}}_{{{}}}", a, b); }
Math fraction(const Math& a, const Math& b) { return pair("mfrac", "\\frac{{{}}}{{{}}}", a, b); }

/// Brackets grow only around something tall.
Math bracketed(const Math& content, const std::string& open = "(", const std::string& close = ")") {
  if (content.mathml.find("<mfrac>") == std::string::npos &&
      content.mathml.find("<mtable") == std::string::npos) {
    return row(notation(open) + content + notation(close));
  }
  return row(markup("\\left" + open, "<mo>" + open + "</mo>") + content +
             markup("\\right" + close, "<mo>" + close + "</mo>"));
}

Math number(double value) {
  if (!std::isfinite(value)) return words(fmt::format("{}", value));
  const std::string digits = fmt::format("{:.12g}", value);
  const std::size_t e = digits.find('e');
  if (e == std::string::npos) return row(notation(digits));
  const std::string mantissa = digits.substr(0, e);
  return row(notation(fmt::format("{}10^{{{}}}", mantissa == "1" ? "" : mantissa + "×",
                                  std::stoi(digits.substr(e + 1)))));
}

/// The single letter that a name stands for, or 0.
char32_t letter(const std::string& name) {
  const std::u32string all = characters(name);
  if (all.size() != 1) return greek_letter(name);
  return all[0] > 0x7F || std::isalpha(static_cast<int>(all[0])) ? all[0] : 0;
}

Math primed(const Math& stem, std::size_t primes) {
  Math marks;
  for (std::size_t i = 0; i < primes; ++i) marks = marks + markup("\\prime ", "<mi>′</mi>");
  Math whole = raised(markup("{", "") + stem + markup("}", ""), row(marks));
  whole.mathml = row(stem + marks).mathml;  // In a browser the character is raised already.
  return whole;
}

/// theta is θ, x1 is x₁ and b_dist has a subscript; any other name is set as a word.
Math name(const std::string& text) {
  if (const std::string stem(without_primes(text)); !stem.empty() && stem != text) {
    return primed(name(stem), text.size() - stem.size());
  }
  if (const char32_t c = letter(text)) return row(notation(utf8({&c, 1})));
  const std::size_t split = text.find_first_of("_0123456789");
  if (split != std::string::npos && letter(text.substr(0, split))) {
    const std::string suffix = text.substr(split + (text[split] == '_'));
    if (!suffix.empty()) return lowered(name(text.substr(0, split)), name(suffix));
  }
  return words(text);
}

bool is_operation(const Syntax& syntax, std::string_view sign) {
  return syntax.kind == Kind::operation && syntax.text == sign;
}

/// Whether a factor would run into the one before it without a dot between them.
bool needs_dot(const Syntax& factor) {
  if (factor.kind == Kind::number) return true;
  if (factor.kind == Kind::name) return name(factor.text).mathml.starts_with("<mtext>");
  return factor.kind == Kind::operation &&
         (factor.text == "/" || (!needs_brackets(factor, 0) && needs_dot(factor.arguments[0])));
}

Math cases(const Syntax& call, bool small) {
  Math rows;
  const auto add = [&](const Syntax& value, const Math& condition) {
    rows = std::move(rows) + markup("", "<mtr><mtd>") + set(value, small) +
           markup(" & ", "</mtd><mtd>") + condition + markup(" \\\\{} ", "</mtd></mtr>");
  };
  const Syntax* rest = &call;
  for (; rest->kind == Kind::call && rest->text == "if" && rest->arguments.size() == 3;
       rest = &rest->arguments[2]) {
    add(rest->arguments[1], words("if ") + set(rest->arguments[0], small));
  }
  add(*rest, words("otherwise"));
  rows.latex.resize(rows.latex.rfind("\\\\"));
  return row(markup("\\begin{cases}", "<mo>{</mo><mtable class='cases'>") + rows +
             markup("\\end{cases}", "</mtable>"));
}

/// integral(f) is over Ω, and integral(f, part) over that part.
Math integral(const Syntax& call, bool small) {
  const Syntax& integrand = call.arguments[0];
  const Math region =
      call.arguments.size() == 1 ? row(notation("Ω")) : words(to_text(call.arguments[1]));
  const bool sum = is_operation(integrand, "+") || is_operation(integrand, "-");
  const Math inside = set(integrand, small);
  return row(pair("msub", "{}_{{{}}}", notation("∫"), region) + (sum ? bracketed(inside) : inside));
}

Math call(const Syntax& call, bool small) {
  const std::size_t count = call.arguments.size();
  if (call.text == "if" && count == 3) return cases(call, small);
  if (call.text == "integral" && (count == 1 || count == 2)) return integral(call, small);
  if (without_primes(call.text).empty() && count == 2) {
    return row(primed(bracketed(set(call.arguments[0], small)), call.text.size()) +
               bracketed(set(call.arguments[1], small)));
  }
  Math arguments;
  for (std::size_t i = 0; i < count; ++i) {
    arguments = std::move(arguments) + notation(i > 0 ? ", " : "") + set(call.arguments[i], small);
  }
  if (call.text == "abs" && count == 1) return bracketed(arguments, "|", "|");
  if (call.text == "sqrt" && count == 1) {
    return markup("\\sqrt{", "<msqrt>") + arguments + markup("}", "</msqrt>");
  }
  const std::string stem(without_primes(call.text));
  if (stem.empty()) return primed(bracketed(arguments), call.text.size());
  if (stem != call.text || letter(stem)) return row(name(call.text) + bracketed(arguments));
  return row(words(call.text == "log" ? "ln" : call.text) + bracketed(arguments));
}

Math sign(const std::string& text) {
  if (text == "and" || text == "or") return words(" " + text + " ");
  if (text == "not") return words("not ");
  if (text == "-") return markup("-", "<mo>−</mo>");
  if (text == "+") return markup("+", "<mo>+</mo>");
  if (text == "==") return notation("=");
  if (text == "<=") return notation("≤");
  if (text == ">=") return notation("≥");
  if (text == "!=") return notation("≠");
  return notation(text);
}

/// A stacked fraction needs no brackets but as a base, nor a product among factors, and two signs
/// never meet.
bool is_bracketed(const Syntax& operation, std::size_t i, bool small) {
  const Syntax& argument = operation.arguments[i];
  if (argument.kind == Kind::call && argument.text == "integral") {  // It would run on.
    return i == 0 && operation.text.find_first_of("*^") == 0;
  }
  if (!small && is_operation(argument, "/")) return operation.text == "^";
  if (operation.text == "*" && is_operation(argument, "*") && argument.arguments[0].text != "-")
    return false;
  const bool negative = (is_operation(argument, "-") && argument.arguments.size() == 1) ||
                        (argument.kind == Kind::number && argument.value < 0);
  return needs_brackets(operation, i) ||
         (negative && i > 0 && operation.text.find_first_of("+-*") == 0);
}

/// In an exponent or an index, which are `small`, a quotient is written with a slash.
Math operation(const Syntax& syntax, bool small) {
  const std::vector<Syntax>& arguments = syntax.arguments;
  const auto operand = [&](std::size_t i) {
    const Math argument = set(arguments[i], small);
    return is_bracketed(syntax, i, small) ? bracketed(argument) : argument;
  };
  if (arguments.size() == 1) return row(sign(syntax.text) + operand(0));
  if (syntax.text == "/" && !small) {
    return fraction(set(arguments[0], false), set(arguments[1], false));
  }
  if (syntax.text == "^") {
    const Math base = operand(0);
    return raised(markup("{", "") + base + markup("}", ""), set(arguments[1], true));
  }
  if (syntax.text == "*") {
    const bool dot = !is_bracketed(syntax, 1, small) && needs_dot(arguments[1]);
    const bool letters = arguments[1].kind == Kind::name && arguments[0].kind != Kind::call;
    const Math gap = letters ? Math{} : markup("\\,", "<mspace width='0.17em'/>");
    return row(operand(0) + (dot ? notation("·") : gap) + operand(1));
  }
  return row(operand(0) + sign(syntax.text) + operand(1));
}

Math set(const Syntax& syntax, bool small) {
  switch (syntax.kind) {
    case Kind::number:
      return number(syntax.value);
    case Kind::name:
      return name(syntax.text);
    case Kind::operation:
      return operation(syntax, small);
    case Kind::call:
      return call(syntax, small);
    case Kind::index:
      return lowered(name(syntax.text), set(syntax.arguments[0], true));
  }
  return {};
}

}  // namespace

Math typeset(const Syntax& syntax) {
  Math result = set(syntax, false);
  result.text = printable(to_text(syntax));
  return result;
}

std::string display_name(std::string_view name) {
  const std::size_t end = std::min(name.find_first_of("_[0123456789"), name.size());
  const char32_t c = greek_letter(name.substr(0, end));
  return c ? utf8({&c, 1}).append(name.substr(end)) : std::string(name);
}

}  // namespace ritzkit
