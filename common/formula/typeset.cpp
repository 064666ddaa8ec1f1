#include <ritzkit/common/core/unicode.hpp>
#include <ritzkit/common/formula/scripts.hpp>
#include <ritzkit/common/formula/typeset.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

// Each function here returns one MathML element, so that any of them can be another's argument.
namespace ritzkit {
namespace {

using Kind = Syntax::Kind;

Math set(const Syntax& syntax, bool small);

Math markup(const std::string& latex, const std::string& mathml) { return {"", latex, mathml}; }
Math row(const Math& content) { return markup("", "<mrow>") + content + markup("", "</mrow>"); }

Math plain(const std::string& text) { return {.text = text}; }  ///< For the terminal alone.

Math with_text(Math math, std::string text) {
  math.text = std::move(text);
  return math;
}

Math pair(const std::string& tag, const std::string& latex, const Math& a, const Math& b) {
  return markup(fmt::format(fmt::runtime(latex), a.latex, b.latex),
                fmt::format("<{0}>{1}{2}</{0}>", tag, a.mathml, b.mathml));
}
Math raised(const Math& a, const Math& b) {
  return pair("msup", "{}^{{{}}}", a, b) + plain(a.text + script_text(b.text, Script::upper));
}
Math lowered(const Math& a, const Math& b) { return pair("msub", "{{{}}}_{{{}}}", a, b); }

/// Brackets grow only around something tall.
Math bracketed(const Math& content, const std::string& open = "(", const std::string& close = ")") {
  if (content.mathml.find("<mfrac>") == std::string::npos &&
      content.mathml.find("<mtable") == std::string::npos) {
    return row(notation(open) + content + notation(close));
  }
  return row(Math{open, "\\left" + open, "<mo>" + open + "</mo>"} + content +
             Math{close, "\\right" + close, "<mo>" + close + "</mo>"});
}

Math number(double value) {
  if (!std::isfinite(value)) return words(fmt::format("{}", value));
  const std::string digits = fmt::format("{:.12g}", std::abs(value));
  const std::size_t e = digits.find('e');
  const std::string minus = value < 0 ? "−" : "";
  if (e == std::string::npos) return row(notation(minus + digits));
  const std::string mantissa = digits.substr(0, e);
  return row(notation(fmt::format("{}{}10^{{{}}}", minus, mantissa == "1" ? "" : mantissa + "×",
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
  for (std::size_t i = 0; i < primes; ++i) marks = marks + Math{"′", "\\prime ", "<mi>′</mi>"};
  Math whole = raised(markup("{", "") + stem + markup("}", ""), row(marks));
  whole.mathml = row(stem + marks).mathml;  // In a browser the character is raised already.
  constexpr std::array ligatures{"", "′", "″", "‴"};
  whole.text = stem.text + (primes < ligatures.size() ? ligatures[primes] : marks.text);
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
    if (!suffix.empty())
      return lowered(name(text.substr(0, split)), name(suffix)) +
             plain(printable(display_name(text)));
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
    const Math start{rows.text.empty() ? "" : "; ", "", "<mtr><mtd>"};
    rows = std::move(rows) + start + set(value, small) + Math{" ", " & ", "</mtd><mtd>"} +
           condition + markup(" \\\\{} ", "</mtd></mtr>");
  };
  const Syntax* rest = &call;
  for (; rest->kind == Kind::call && rest->text == "if" && rest->arguments.size() == 3;
       rest = &rest->arguments[2]) {
    add(rest->arguments[1], words("if ") + set(rest->arguments[0], small));
  }
  add(*rest, words("otherwise"));
  rows.latex.resize(rows.latex.rfind("\\\\"));
  return row(Math{"{", "\\begin{cases}", "<mo>{</mo><mtable class='cases'>"} + rows +
             Math{"}", "\\end{cases}", "</mtable>"});
}

/// integral(f) is over Ω, and integral(f, part) over that part.
Math integral(const Syntax& call, bool small) {
  const Syntax& integrand = call.arguments[0];
  const Math region =
      call.arguments.size() == 1 ? row(notation("Ω")) : words(to_text(call.arguments[1]));
  const bool sum = is_operation(integrand, "+") || is_operation(integrand, "-");
  const Math inside = set(integrand, small);
  return row(pair("msub", "{}_{{{}}}", notation("∫"), region) + plain("∫_" + region.text + " ") +
             (sum ? bracketed(inside) : inside));
}

const std::map<std::string, std::string> operator_signs{
    {"laplacian", "Δ"}, {"grad", "∇"}, {"div", "∇·"}};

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
  if (const auto sign = operator_signs.find(call.text);
      sign != operator_signs.end() && count == 1) {
    const bool bare =
        call.arguments[0].kind == Kind::name || operator_signs.contains(call.arguments[0].text);
    return row(notation(sign->second) + (bare ? arguments : bracketed(arguments)));
  }
  if (call.text == "abs" && count == 1) return bracketed(arguments, "|", "|");
  if (call.text == "sqrt" && count == 1) {
    const bool bare = call.arguments[0].arguments.empty();
    return with_text(markup("\\sqrt{", "<msqrt>") + arguments + markup("}", "</msqrt>"),
                     "√" + (bare ? arguments : bracketed(arguments)).text);
  }
  const std::string stem(without_primes(call.text));
  if (stem.empty()) return primed(bracketed(arguments), call.text.size());
  const bool is_distribution = count == 2 && (stem == "gamma" || stem == "beta");
  if (stem != call.text || (letter(stem) && !is_distribution))
    return row(name(call.text) + bracketed(arguments));
  return row(words(call.text == "log" ? "ln" : call.text) + bracketed(arguments));
}

Math sign(const std::string& text) {
  if (text == "and" || text == "or") return words(" " + text + " ");
  if (text == "not") return words("not ");
  if (text == "-") return {"−", "-", "<mo>−</mo>"};
  if (text == "+") return {"+", "+", "<mo>+</mo>"};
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
  if (argument.kind == Kind::call && operator_signs.contains(argument.text))  // So would Δu.
    return i == 0 && operation.text.find_first_of("*^") == 0;
  if (!small && is_operation(argument, "/")) return operation.text == "^";
  const bool takes_a_product =
      operation.text == "*" || (operation.text == "-" && operation.arguments.size() == 1);
  if (takes_a_product && is_operation(argument, "*") && argument.arguments[0].text != "-")
    return false;
  const bool negative = (is_operation(argument, "-") && argument.arguments.size() == 1) ||
                        (argument.kind == Kind::number && argument.value < 0);
  return needs_brackets(operation, i) ||
         (negative && i > 0 && operation.text.find_first_of("+-*") == 0);
}

Math operand(const Syntax& operation, std::size_t i, bool small) {
  const Math argument = set(operation.arguments[i], small);
  return is_bracketed(operation, i, small) ? bracketed(argument) : argument;
}

Math to_the_power(const Math& base, const Math& exponent) {
  return raised(markup("{", "") + base + markup("}", ""), exponent);
}

/// Stacked, and in the terminal with a slash.
Math fraction(const Syntax& quotient) {
  const Math above = set(quotient.arguments[0], false), below = set(quotient.arguments[1], false);
  const std::string left = needs_brackets(quotient, 0) ? "(" + above.text + ")" : above.text;
  const std::string right = needs_brackets(quotient, 1) ? "(" + below.text + ")" : below.text;
  const bool wide = (left + right).find(' ') != std::string::npos;
  return pair("mfrac", "\\frac{{{}}}{{{}}}", above, below) +
         plain(left + (wide ? " / " : "/") + right);
}

/// Whether it is a number or a letter, or a product or power of those, such as 2πx².
bool is_monomial(const Syntax& syntax) {
  if (syntax.kind == Kind::name) return letter(std::string(without_primes(syntax.text))) != 0;
  if (is_operation(syntax, "-") && syntax.arguments.size() == 1)
    return is_monomial(syntax.arguments[0]);
  return syntax.kind == Kind::number || ((is_operation(syntax, "*") || is_operation(syntax, "^")) &&
                                         std::ranges::all_of(syntax.arguments, is_monomial));
}

Math juxtaposed(const Syntax& syntax, bool small) {
  const Syntax &first = syntax.arguments[0], &second = syntax.arguments[1];
  if (first.kind == Kind::name && second.kind == Kind::name && first.text == second.text)
    return to_the_power(name(first.text), number(2));
  const auto factor = [&](std::size_t i) {
    const Math math = operand(syntax, i, small);
    const bool slashed = is_operation(syntax.arguments[i], "/") && !is_bracketed(syntax, i, small);
    return slashed ? with_text(math, "(" + math.text + ")") : math;
  };
  const Math left = factor(0), right = factor(1);
  if (!is_bracketed(syntax, 1, small) && needs_dot(second))
    return row(left + notation("·") + right);
  const bool letters = second.kind == Kind::name && first.kind != Kind::call;
  const Math gap = letters ? Math{} : markup("\\,", "<mspace width='0.17em'/>");
  // In the terminal an exponent such as ^b would run into the next letter.
  const bool close = is_monomial(syntax) && left.text.find('^') == std::string::npos;
  return row(left + gap + plain(close ? "" : " ") + right);
}

bool is_comparison(const Syntax& syntax) {
  return syntax.kind == Kind::operation && syntax.text.find_first_of("<>") == 0;
}

/// Whether it is `a < b and b < c`, which is how the chain a < b < c is read.
bool is_chain(const Syntax& syntax) {
  if (!is_operation(syntax, "and")) return false;
  const Syntax &before = syntax.arguments[0], &last = syntax.arguments[1];
  const Syntax& link = is_operation(before, "and") ? before.arguments[1] : before;
  return is_comparison(link) && is_comparison(last) &&
         to_text(link.arguments[1]) == to_text(last.arguments[0]);
}

Math infix(const std::string& text) {
  const Math between = sign(text);
  const bool needs_no_spaces = text == "/" || between.text.starts_with(' ');
  return needs_no_spaces ? between : plain(" ") + between + plain(" ");
}

/// In an exponent or an index, which are `small`, a quotient is written with a slash.
Math operation(const Syntax& syntax, bool small) {
  const std::vector<Syntax>& arguments = syntax.arguments;
  if (arguments.size() == 1) return row(sign(syntax.text) + operand(syntax, 0, small));
  if (syntax.text == "/" && !small) return fraction(syntax);
  if (syntax.text == "^") return to_the_power(operand(syntax, 0, small), set(arguments[1], true));
  if (syntax.text == "*") return juxtaposed(syntax, small);
  const Syntax& last = is_chain(syntax) ? arguments[1] : syntax;
  return row(operand(syntax, 0, small) + infix(last.text) + operand(last, 1, small));
}

/// A subscript, and in the terminal z[3].
Math element(const Syntax& syntax) {
  const Math vector = name(syntax.text), index = set(syntax.arguments[0], true);
  return lowered(vector, index) + plain(vector.text + "[" + index.text + "]");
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
      return element(syntax);
  }
  return {};
}

}  // namespace

Math typeset(const Syntax& syntax) { return set(syntax, false); }

std::string display_name(std::string_view name) {
  const std::size_t end = std::min(name.find_first_of("_[0123456789"), name.size());
  const char32_t c = greek_letter(name.substr(0, end));
  return c ? utf8({&c, 1}).append(name.substr(end)) : std::string(name);
}

}  // namespace ritzkit
