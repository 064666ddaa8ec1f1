#include <ritzkit/common/core/limits.hpp>
#include <ritzkit/common/formula/lexer.hpp>
#include <ritzkit/common/formula/syntax.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

namespace ritzkit {
namespace {

/// How tightly an operator binds.
enum Precedence { none, either, both, denial, comparison, sum, product, signed_term, power, atom };

Precedence infix(std::string_view symbol) {
  if (symbol == "or") return either;
  if (symbol == "and") return both;
  if (symbol == "+" || symbol == "-") return sum;
  if (symbol == "*" || symbol == "/") return product;
  if (symbol == "^") return power;
  if (symbol == "<" || symbol == ">" || (symbol.size() == 2 && symbol[1] == '=')) return comparison;
  return none;
}

Precedence precedence(const Syntax& syntax) {
  if (syntax.kind != Syntax::Kind::operation) return atom;
  if (syntax.arguments.size() == 2) return infix(syntax.text);
  return syntax.text == "not" ? denial : signed_term;
}

/// Precedence climbing.
class Parser {
 public:
  Parser(const Text& text, bool by_lines)
      : text_(text), tokens_(tokenize(text)), by_lines_(by_lines) {}

  Syntax whole_formula() {
    Syntax formula = expression(either).syntax;
    if (peek().kind != Token::Kind::end) unexpected();
    return formula;
  }

  std::vector<Statement> statements() {
    std::vector<Statement> all;
    while (peek().kind != Token::Kind::end) {
      if (at_separator()) {
        take();
      } else {
        all.push_back(statement());
      }
    }
    return all;
  }

 private:
  struct Tree {
    Syntax syntax;
    int depth = 1;
  };

  Statement statement() {
    const Token& first = peek();
    Statement statement{.left = expression(either).syntax};
    statement.random = accept("~");
    if (!statement.random && !accept("=")) {
      if (!at_separator()) unexpected();
      fail(first,
           "a line of a model reads \"left ~ distribution(…)\" or \"name = formula\". To "
           "continue a line, end it with an operator.");
    }
    statement.right = expression(either).syntax;
    if (!at_separator()) unexpected();
    statement.text = {text_.value.substr(first.begin, last_->end - first.begin), place(first)};
    return statement;
  }

  /// The longest expression whose operators bind at least as tightly as `least`.
  Tree expression(Precedence least) {
    if (++nesting_ > 2 * limits::brackets) {
      fail(peek(), fmt::format("the formula is nested too deeply; the limit is {} levels.",
                               limits::brackets));
    }
    Tree left = operand();
    std::optional<Tree> compared;  // The right side of the comparison just read.
    while (peek().kind == Token::Kind::symbol && infix(peek().text) >= least) {
      const Token& symbol = take();
      const Precedence level = infix(symbol.text);
      Tree right = expression(level == power ? signed_term : static_cast<Precedence>(level + 1));
      std::optional<Tree> middle = std::exchange(compared, std::nullopt);
      if (level == comparison) compared = shared_with_next(right);
      if (level == comparison && middle) {
        right = operation(symbol.text, symbol, std::move(*middle), std::move(right));
        left = operation("and", symbol, std::move(left), std::move(right));
      } else {
        left = operation(symbol.text, symbol, std::move(left), std::move(right));
      }
    }
    --nesting_;
    return left;
  }

  /// A copy of b if this is a chain a < b < c. Chains within b would double it again and again.
  std::optional<Tree> shared_with_next(const Tree& middle) {
    if (peek().kind != Token::Kind::symbol || infix(peek().text) != comparison) return {};
    if (middle.depth > 12) fail(peek(), "join these long comparisons with \"and\".");
    return middle;
  }

  Tree operand() {
    while (tokens_[next_].kind == Token::Kind::line_end) ++next_;
    const Token& token = peek();
    if (accept("+")) return expression(signed_term);
    if (accept("-")) return operation("-", token, expression(signed_term));
    if (accept("not")) return operation("not", token, expression(denial));
    if (accept("√")) return node(Syntax::Kind::call, "sqrt", token, expression(atom));
    if (accept("(")) {
      ++open_;
      Tree inside = expression(either);
      close(")", token);
      return with_primes(std::move(inside));
    }
    if (token.kind == Token::Kind::number) {
      return {{Syntax::Kind::number, token.text, take().value, {}, place(token)}};
    }
    if (token.kind != Token::Kind::name) missing_operand();
    take();
    if (accept("(")) return with_primes(arguments(Syntax::Kind::call, token, ")"));
    if (accept("[")) return arguments(Syntax::Kind::index, token, "]");
    return node(Syntax::Kind::name, token.text, token);
  }

  Tree with_primes(Tree bracketed) {
    const Token& first = peek();
    std::string primes;
    while (at("'") || at("''")) primes += take().text;
    if (primes.empty()) return bracketed;
    Tree derivative = node(Syntax::Kind::call, primes, first, std::move(bracketed));
    if (const Token& opener = peek(); accept("(")) {  // At a point, as in (EI*w'')'(1).
      ++open_;
      adopt(derivative, expression(either));
      close(")", opener);
    }
    return derivative;
  }

  Tree arguments(Syntax::Kind kind, const Token& name, std::string_view closer) {
    const Token& opener = *last_;
    Tree tree = node(kind, name.text, name);
    ++open_;
    if (kind == Syntax::Kind::index || !at(closer)) {
      do {
        adopt(tree, expression(either));
      } while (kind == Syntax::Kind::call && accept(","));
    }
    close(closer, opener);
    return tree;
  }

  void close(std::string_view closer, const Token& opener) {
    if (peek().kind == Token::Kind::end || at("~")) {
      fail(opener, fmt::format("this bracket is never closed. Add a \"{}\".", closer));
    }
    if (!accept(closer)) unexpected();
    --open_;
  }

  Tree node(Syntax::Kind kind, const std::string& text, const Token& token, auto... arguments) {
    Tree tree{{kind, text, 0, {}, place(token)}};
    (adopt(tree, std::move(arguments)), ...);
    return tree;
  }

  Tree operation(const std::string& symbol, const Token& token, auto... arguments) {
    return node(Syntax::Kind::operation, symbol, token, std::move(arguments)...);
  }

  static void adopt(Tree& parent, Tree child) {
    parent.depth = std::max(parent.depth, child.depth + 1);
    parent.syntax.arguments.push_back(std::move(child.syntax));
    if (parent.depth > limits::formula_depth) {
      throw InputError(parent.syntax.location,
                       fmt::format("the formula chains more than {} operations, which is the "
                                   "limit. Group its terms with brackets.",
                                   limits::formula_depth));
    }
  }

  [[noreturn]] void missing_operand() {
    if (!last_ && peek().kind == Token::Kind::end)
      fail(peek(), "the formula is empty. Write 0 for zero.");
    if (peek().kind == Token::Kind::end) {
      fail(*last_, fmt::format("something is missing after \"{}\". Add a number or a name.",
                               typed(*last_)));
    }
    fail(peek(), fmt::format("a number or a name is missing before \"{}\".{}", typed(peek()),
                             at("[") ? " Group with round brackets." : ""));
  }

  /// Explains a token that cannot follow a complete expression.
  [[noreturn]] void unexpected() {
    const Token& token = peek();
    const std::string before = typed(*last_), after = typed(token);
    const bool numbers = last_->kind == Token::Kind::number;
    if (token.kind != Token::Kind::symbol || at("(") || at("√")) {
      const bool maybe_function = last_->kind == Token::Kind::name && before.size() > 2;
      fail(token,
           fmt::format(
               "an operator is missing before \"{1}\". For a product write {0}*{1}{2}.", before,
               after,
               maybe_function ? fmt::format(", and for a function {}({})", before, after) : ""));
    }
    if (at(",") && numbers && tokens_[next_ + 1].kind == Token::Kind::number) {
      fail(token, fmt::format("formulas take a decimal point. Write {}.{}.", before,
                              tokens_[next_ + 1].text));
    }
    if (at("="))
      fail(token,
           "\"=\" cannot stand in a formula. Give the right side alone, or compare with \"==\".");
    if (at(")") || at("]"))
      fail(token, "this bracket closes nothing that is open. Remove it, or add its partner.");
    fail(token, fmt::format("\"{}\" cannot stand here. Remove it.", after));
  }

  const Token& peek() {
    while (tokens_[next_].kind == Token::Kind::line_end && (open_ > 0 || !by_lines_)) ++next_;
    return tokens_[next_];
  }
  const Token& take() {
    last_ = &peek();
    ++next_;
    return *last_;
  }
  bool at(std::string_view symbol) {
    return peek().kind == Token::Kind::symbol && peek().text == symbol;
  }
  bool accept(std::string_view symbol) { return at(symbol) && (take(), true); }
  bool at_separator() {
    return peek().kind == Token::Kind::line_end || peek().kind == Token::Kind::end || at(";");
  }

  [[nodiscard]] Location place(const Token& token) const {
    return text_.location.advanced(token.begin);
  }
  [[nodiscard]] std::string typed(const Token& token) const {
    return text_.value.substr(token.begin, token.end - token.begin);
  }
  [[noreturn]] void fail(const Token& token, const std::string& message) const {
    throw InputError(place(token), message);
  }

  const Text& text_;
  const std::vector<Token> tokens_;
  const bool by_lines_;
  std::size_t next_ = 0;
  const Token* last_ = nullptr;
  int open_ = 0;  ///< Brackets.
  int nesting_ = 0;
};

}  // namespace

Syntax parse(const Text& formula) { return Parser(formula, false).whole_formula(); }

std::vector<Statement> parse_statements(const Text& model) {
  return Parser(model, true).statements();
}

bool needs_brackets(const Syntax& operation, std::size_t i) {
  const Precedence outer = precedence(operation), inner = precedence(operation.arguments[i]);
  if (operation.arguments.size() == 1) return inner < outer;
  if (outer == power) return i == 0 ? inner < atom : inner < power;
  return i == 0 && outer != comparison ? inner < outer : inner <= outer;
}

std::string_view without_primes(std::string_view name) {
  while (name.ends_with('\'')) name.remove_suffix(1);
  return name;
}

bool is_in_jet_of(const std::string& unknown, std::string_view name) {
  if (without_primes(name) == unknown) return true;
  const std::string stem = unknown + "_";
  return name.starts_with(stem) && name.size() > stem.size() &&
         name.find_first_not_of("xyz", stem.size()) == std::string_view::npos;
}

std::string to_text(const Syntax& syntax) {
  if (syntax.kind == Syntax::Kind::number) return fmt::format("{}", syntax.value);
  if (syntax.kind == Syntax::Kind::operation) {
    const auto argument = [&](std::size_t i) {
      const std::string text = to_text(syntax.arguments[i]);
      return needs_brackets(syntax, i) ? "(" + text + ")" : text;
    };
    if (syntax.arguments.size() == 1) return (syntax.text == "-" ? "-" : "not ") + argument(0);
    return argument(0) + (syntax.text == "^" ? "^" : " " + syntax.text + " ") + argument(1);
  }
  const std::string_view stem = without_primes(syntax.text);
  if (stem.empty() && syntax.kind == Syntax::Kind::call && !syntax.arguments.empty()) {
    const std::string point =
        syntax.arguments.size() > 1 ? "(" + to_text(syntax.arguments[1]) + ")" : "";
    return "(" + to_text(syntax.arguments[0]) + ")" + syntax.text + point;
  }
  std::string text = is_name(stem) ? syntax.text : "`" + syntax.text + "`";
  if (syntax.kind == Syntax::Kind::name) return text;
  text += syntax.kind == Syntax::Kind::call ? '(' : '[';
  for (const Syntax& argument : syntax.arguments) {
    text += (&argument == syntax.arguments.data() ? "" : ", ") + to_text(argument);
  }
  return text + (syntax.kind == Syntax::Kind::call ? ')' : ']');
}

}  // namespace ritzkit
