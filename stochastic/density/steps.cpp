#include <ritzkit/common/formula/rewrite.hpp>
#include <ritzkit/stochastic/density/steps.hpp>
#include <ritzkit/stochastic/model/algebra.hpp>

#include <cmath>

namespace ritzkit::bayes {
namespace {

bool is_square(const Formula& f) { return f.op() == Op::power && f.arguments()[1].is(2); }

}  // namespace

std::optional<StepFunction> as_step_function(const Formula& f,
                                             const std::set<std::string>& unknowns) {
  const std::string name = "argument #";
  const Formula t = Formula::variable(name);
  std::optional<Formula> argument;
  std::set<double> breaks;
  const auto is_argument = [&](const Formula& g) {
    if (!argument) argument = g;
    return argument->id() == g.id() || argument->text() == g.text();
  };
  const auto is_smooth = [&](const Formula& g) {
    return !may_jump(g, unknowns) && !has_kinks(g, unknowns);
  };
  std::set<const void*> signs;  // The comparisons inside abs.
  for (const Formula& node : nodes({&f, 1})) {
    if (is_absolute(node)) signs.insert(node.arguments()[0].id());
  }

  // Each comparison of the argument with a number becomes one of t.
  const Formula in_t = rewrite(f, [&](const Formula& old, const Formula& now) {
    if ((old.op() != Op::less && old.op() != Op::less_equal) || signs.contains(old.id()))
      return now;
    const Formula &left = old.arguments()[0], &right = old.arguments()[1];
    const bool number_first = left.constant().has_value();
    const double number = number_first ? *left.constant() : right.constant().value_or(0);
    Formula side = number_first ? right : left;
    if (!number_first && !right.constant()) side = left - right;

    const bool even = is_absolute(side) || is_square(side);
    const double at = is_square(side) ? std::copysign(std::sqrt(std::abs(number)), number) : number;
    if (even) side = is_square(side) ? side.arguments().front() : side.arguments().back();
    if (!is_smooth(side) || !is_argument(side)) return now;
    breaks.insert({at, even ? -at : at});
    const Formula size = even ? call("abs", {t}) : t;
    return number_first ? less(at, size) : less(size, at);
  });
  if (variables(in_t) != std::set{name}) return std::nullopt;

  StepFunction steps{*argument, {breaks.begin(), breaks.end()}};
  const auto add_level = [&](double at) {
    steps.levels.push_back(substitute(in_t, {{name, at}}).constant().value());
  };
  add_level(-HUGE_VAL);
  for (std::size_t i = 1; i < breaks.size(); ++i)
    add_level((steps.breaks[i - 1] + steps.breaks[i]) / 2);
  add_level(HUGE_VAL);
  return steps;
}

}  // namespace ritzkit::bayes
