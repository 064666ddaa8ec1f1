#include <ritzkit/common/core/text.hpp>
#include <ritzkit/common/formula/vocabulary.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace ritzkit {
namespace {

struct Word {
  std::string_view text;
  Op op;
  std::size_t arity = 1;
};

// clang-format off
constexpr Word operators[] = {
    {"+", Op::add, 2}, {"-", Op::subtract, 2}, {"*", Op::multiply, 2}, {"/", Op::divide, 2},
    {"^", Op::power, 2}, {"-", Op::negate}, {"<", Op::less, 2}, {"<=", Op::less_equal, 2},
    {"==", Op::equal, 2}};

constexpr Word built_ins[] = {
    {"sqrt", Op::sqrt}, {"exp", Op::exp}, {"log", Op::log}, {"ln", Op::log},
    {"sin", Op::sin}, {"cos", Op::cos}, {"tan", Op::tan},
    {"asin", Op::asin}, {"acos", Op::acos}, {"atan", Op::atan}, {"atan2", Op::atan2, 2},
    {"sinh", Op::sinh}, {"cosh", Op::cosh}, {"tanh", Op::tanh},
    {"erf", Op::erf}, {"lgamma", Op::lgamma}, {"logistic", Op::logistic},
    {"log1p", Op::log1p}, {"expm1", Op::expm1}, {"softplus", Op::softplus}, {"if", Op::select, 3}};

/// What other functions and derivatives are made of. These are written, and never read.
constexpr Word ingredients[] = {
    {"polygamma", Op::polygamma, 2}, {"log_erfc", Op::log_erfc}, {"round", Op::round}};
// clang-format on

Formula truth(const Formula& a) {
  const bool already = a.op() == Op::less || a.op() == Op::less_equal || a.op() == Op::equal;
  return already ? a : 1 - equal(a, 0);
}

/// min and max choose so that a NaN in either argument comes through.
Formula extreme(bool least, const std::vector<Formula>& arguments) {
  Formula best = arguments[0];
  for (const Formula& next : std::span(arguments).subspan(1)) {
    best = select(least ? less_equal(best, next) : less_equal(next, best), best,
                  select(equal(best, best), next, best));
  }
  return best;
}

/// The jump is a comparison, so that whatever looks for jumps finds it.
Formula rounded_down(const Formula& x) {
  const Formula nearest = Formula::apply(Op::round, {x});
  return nearest - less(x, nearest);
}

Syntax write(const Formula& f, int& room) {
  using Kind = Syntax::Kind;
  if (--room < 0) return {};
  if (const std::optional<double> value = f.constant()) {
    if (*value < 0) return {Kind::operation, "-", 0, {write(-*value, room)}};
    if (*value == std::numbers::pi) return {Kind::name, "pi"};
    return {Kind::number, fmt::format("{}", std::abs(*value)), std::abs(*value)};
  }
  if (f.op() == Op::variable) return {Kind::name, f.name()};

  Syntax syntax{Kind::call, "function"};
  if (const Word* word = std::ranges::find(built_ins, f.op(), &Word::op);
      word != std::end(built_ins)) {
    syntax.text = word->text;
  } else if (word = std::ranges::find(ingredients, f.op(), &Word::op);
             word != std::end(ingredients)) {
    syntax.text = word->text;
  } else if (word = std::ranges::find(operators, f.op(), &Word::op); word != std::end(operators)) {
    syntax = {Kind::operation, std::string(word->text)};
  }
  for (const Formula& argument : f.arguments()) syntax.arguments.push_back(write(argument, room));
  return syntax;
}

}  // namespace

std::optional<double> named_constant(std::string_view name) {
  if (name == "pi" || name == "π") return std::numbers::pi;
  if (name == "e") return std::numbers::e;
  return {};
}

Formula operate(std::string_view symbol, const std::vector<Formula>& arguments) {
  for (const Word& word : operators) {
    if (word.text == symbol && word.arity == arguments.size())
      return Formula::apply(word.op, arguments);
  }
  const Formula &a = arguments.front(), &b = arguments.back();
  if (symbol == ">") return less(b, a);
  if (symbol == ">=") return less_equal(b, a);
  if (symbol == "!=") return 1 - equal(a, b);
  if (symbol == "and") return select(a, truth(b), 0);
  if (symbol == "or") return select(a, 1, truth(b));
  return equal(a, 0);  // not
}

Formula call(std::string_view function, const std::vector<Formula>& arguments,
             const Location& location) {
  const auto require = [&](std::size_t arity, bool or_more = false) {
    if (arguments.size() == arity || (or_more && arguments.size() > arity)) return;
    const char* hint = arguments.size() > arity ? " Decimals take a point, not a comma." : "";
    if (function == "if") hint = " Write if(condition, a, b).";
    throw InputError(location,
                     fmt::format("{} takes {}{}, not {}.{}", function, or_more ? "at least " : "",
                                 counted(arity, "argument"), arguments.size(), hint));
  };
  if (function == "abs") {
    require(1);
    return select(less(arguments[0], 0), -arguments[0], arguments[0]);
  }
  if (function == "erfc") {
    require(1);
    return Formula::apply(Op::exp, {Formula::apply(Op::log_erfc, arguments)});
  }
  if (function == "floor") {
    require(1);
    return rounded_down(arguments[0]);
  }
  if (function == "min" || function == "max") {
    require(2, true);
    return extreme(function == "min", arguments);
  }
  const Word* word = std::ranges::find(built_ins, function, &Word::text);
  if (word == std::end(built_ins)) {
    throw InputError(location, fmt::format("there is no function \"{}\".{}", function,
                                           suggestion(function, function_names())));
  }
  require(word->arity);
  return Formula::apply(word->op, arguments);
}

const std::vector<std::string>& function_names() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all{"abs", "min", "max", "floor", "erfc"};
    for (const Word& word : built_ins) all.emplace_back(word.text);
    return all;
  }();
  return names;
}

Syntax written_out(const Formula& formula) {
  int room = 2000;  // Shared subexpressions can make the text exponentially longer than the graph.
  Syntax syntax = write(formula, room);
  return room < 0 ? Syntax{Syntax::Kind::name, "long formula"} : std::move(syntax);
}

}  // namespace ritzkit
