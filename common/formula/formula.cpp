#include <ritzkit/common/core/limits.hpp>
#include <ritzkit/common/formula/fold.hpp>
#include <ritzkit/common/formula/formula.hpp>
#include <ritzkit/common/formula/kernels.hpp>
#include <ritzkit/common/formula/scope.hpp>
#include <ritzkit/common/formula/vocabulary.hpp>

#include <boost/container/small_vector.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace ritzkit {

struct Formula::Node {
  Op op = Op::constant;
  int depth = 1;
  double value = 0;
  boost::container::small_vector<Formula, 2> arguments;
  std::string name;
  std::shared_ptr<const Function> function;
};

struct Formula::Origin {
  Syntax syntax;
  Location location;
};

namespace {

bool all_constant(std::span<const Formula> arguments) {
  return std::ranges::all_of(arguments, [](const Formula& a) { return a.op() == Op::constant; });
}

template <class Visit>
void for_nodes(std::span<const Formula> formulas, const Visit& visit) {
  fold<bool>(formulas, [&](const Formula& node, std::span<const bool>) {
    visit(node);
    return true;
  });
}

/// ln eˣ and ln logistic(±x) without the detour, which would overflow.
std::optional<Formula> simpler_log(const Formula& a) {
  const std::span inner = a.arguments();
  if (a.op() == Op::exp) return inner[0];
  if (a.op() == Op::logistic) return -Formula::apply(Op::softplus, {-inner[0]});
  if (a.op() == Op::subtract && inner[0].is(1) && inner[1].op() == Op::logistic) {
    return -Formula::apply(Op::softplus, inner[1].arguments());
  }
  return {};
}

std::optional<Formula> simpler_product(const Formula& a, const Formula& b) {
  if (b.constant()) return b * a;
  if (a.is(0)) return 0;
  if (a.is(1)) return b;
  if (a.is(-1)) return -b;
  if (a.constant() && b.op() == Op::negate) return -a * b.arguments()[0];
  if (a.constant() && b.op() == Op::multiply && b.arguments()[0].constant()) {
    return a * b.arguments()[0] * b.arguments()[1];
  }
  return {};
}

/// The rules that keep derivatives small. Not all arguments are constant.
std::optional<Formula> simpler(Op op, std::span<const Formula> arguments) {
  const Formula &a = arguments.front(), &b = arguments.back();
  switch (op) {
    case Op::add:
      if (a.is(0)) return b;
      if (b.is(0)) return a;
      if (b.op() == Op::negate) return a - b.arguments()[0];
      break;
    case Op::subtract:
      if (a.is(0)) return -b;
      if (b.is(0)) return a;
      if (b.op() == Op::negate) return a + b.arguments()[0];
      break;
    case Op::multiply:
      return simpler_product(a, b);
    case Op::divide:
      if (a.is(0) || b.is(1)) return a;
      break;
    case Op::power:
      if (b.is(0)) return 1;
      if (b.is(1)) return a;
      if (a.is(std::numbers::e)) return Formula::apply(Op::exp, {b});
      break;
    case Op::negate:
      if (a.op() == Op::negate) return a.arguments()[0];
      break;
    case Op::select:
      if (a.constant()) return arguments[a.is(0) ? 2 : 1];
      if (b.constant() && arguments[1].is(*b.constant())) return b;
      break;
    case Op::log:
      return simpler_log(a);
    default:
      break;
  }
  return {};
}

}  // namespace

std::shared_ptr<Formula::Node> Formula::make_node(Op op, std::span<const Formula> arguments) {
  auto node = std::make_shared<Node>();
  node->op = op;
  for (const Formula& argument : arguments) {
    node->depth = std::max(node->depth, argument.node_->depth + 1);
    node->arguments.push_back(Formula(argument.node_));
  }
  if (node->depth > limits::graph_depth) {
    throw InputError({}, fmt::format("a formula chains more than {} operations, with its "
                                     "definitions and derivatives; that is the limit.",
                                     limits::graph_depth));
  }
  return node;
}

Formula::Formula(double value) {
  // Derivatives are mostly made of these two. Nobody owns them, so threads share no counter.
  static const Node zero{}, one{.value = 1};
  if (value == 1 || (value == 0 && !std::signbit(value))) {
    node_ = {std::shared_ptr<void>(), value == 1 ? &one : &zero};
  } else {
    auto node = make_node(Op::constant, {});
    node->value = value;
    node_ = std::move(node);
  }
}

Formula::Formula(const std::string& text) {
  Scope scope;
  scope.extend([](const Syntax& syntax, Scope&) -> std::optional<Formula> {
    if (syntax.kind != Syntax::Kind::name || named_constant(syntax.text)) return {};
    return variable(syntax.text);
  });
  *this = scope.formula(text);
}

Formula::Formula(std::function<double(double)> function)
    : Formula(external([f = std::move(function)](auto p) { return f(p[0]); }, {"x"})) {}

Formula::Formula(std::function<double(double, double)> function)
    : Formula(external([f = std::move(function)](auto p) { return f(p[0], p[1]); },
                       {variable("x"), variable("y")})) {}

Formula::Formula(std::function<double(double, double, double)> function)
    : Formula(external([f = std::move(function)](auto p) { return f(p[0], p[1], p[2]); },
                       {"x", "y", "z"})) {}

Formula Formula::variable(std::string name) {
  auto node = make_node(Op::variable, {});
  node->name = std::move(name);
  return Formula(std::move(node));
}

Formula Formula::apply(Op op, std::span<const Formula> arguments) {
  if (all_constant(arguments)) {
    std::array<double, 3> x{};
    std::ranges::transform(arguments, x.begin(), [](const Formula& a) { return *a.constant(); });
    return kernel(op).point(x[0], x[1], x[2]);
  }
  if (std::optional<Formula> result = simpler(op, arguments)) {
    return Formula(std::move(result->node_));
  }
  return Formula(make_node(op, arguments));
}

Formula Formula::external(Function function, const std::vector<Formula>& arguments) {
  if (all_constant(arguments)) {
    std::vector<double> x(arguments.size());
    std::ranges::transform(arguments, x.begin(), [](const Formula& a) { return *a.constant(); });
    return function(x);
  }
  auto node = make_node(Op::external, arguments);
  node->function = std::make_shared<const Function>(std::move(function));
  return Formula(std::move(node));
}

Op Formula::op() const { return node_->op; }
std::span<const Formula> Formula::arguments() const {
  return {node_->arguments.data(), node_->arguments.size()};
}
const std::string& Formula::name() const { return node_->name; }
const std::shared_ptr<const Formula::Function>& Formula::function() const {
  return node_->function;
}

std::optional<double> Formula::constant() const {
  return op() == Op::constant ? std::optional(node_->value) : std::nullopt;
}

Syntax Formula::syntax() const { return origin_ ? origin_->syntax : written_out(*this); }
std::string Formula::text() const { return to_text(syntax()); }
Location Formula::location() const { return origin_ ? origin_->location : Location(); }

Formula Formula::typed_as(Syntax syntax, Location location) const {
  Formula typed = *this;
  typed.origin_ = std::make_shared<const Origin>(Origin{std::move(syntax), std::move(location)});
  return typed;
}

// clang-format off
Formula operator+(const Formula& a, const Formula& b)  { return Formula::apply(Op::add, {a, b}); }
Formula operator-(const Formula& a, const Formula& b)  { return Formula::apply(Op::subtract, {a, b}); }
Formula operator*(const Formula& a, const Formula& b)  { return Formula::apply(Op::multiply, {a, b}); }
Formula operator/(const Formula& a, const Formula& b)  { return Formula::apply(Op::divide, {a, b}); }
Formula operator-(const Formula& a)                    { return Formula::apply(Op::negate, {a}); }
Formula pow(const Formula& base, const Formula& exponent) { return Formula::apply(Op::power, {base, exponent}); }
Formula less(const Formula& a, const Formula& b)       { return Formula::apply(Op::less, {a, b}); }
Formula less_equal(const Formula& a, const Formula& b) { return Formula::apply(Op::less_equal, {a, b}); }
Formula equal(const Formula& a, const Formula& b)      { return Formula::apply(Op::equal, {a, b}); }
// clang-format on

Formula select(const Formula& condition, const Formula& a, const Formula& b) {
  return Formula::apply(Op::select, {condition, a, b});
}

std::vector<Formula> nodes(std::span<const Formula> formulas) {
  std::vector<Formula> order;
  for_nodes(formulas, [&](const Formula& node) { order.push_back(node); });
  return order;
}

std::set<std::string> variables(const Formula& f) {
  std::set<std::string> names;
  for_nodes({&f, 1}, [&](const Formula& node) {
    if (node.op() == Op::variable) names.insert(node.name());
  });
  return names;
}

std::vector<Formula> switches(const Formula& f) {
  std::vector<Formula> found;
  for (const Formula& node : nodes({&f, 1})) {
    if (node.op() == Op::less || node.op() == Op::less_equal) {
      found.push_back(node.arguments()[0] - node.arguments()[1]);
    }
  }
  return found;
}

}  // namespace ritzkit
