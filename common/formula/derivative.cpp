#include <ritzkit/common/formula/fold.hpp>
#include <ritzkit/common/formula/program.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace ritzkit {
namespace {

Formula of(Op op, const Formula& a) { return Formula::apply(op, {a}); }

/// The fourth-order central difference in argument i.
Formula difference(const Formula& f, std::size_t i) {
  const auto slope = [function = f.function(), i](std::span<const double> point) {
    std::vector<double> x(point.begin(), point.end());
    const double h = std::ldexp(1.0, std::ilogb(std::max(1.0, std::abs(point[i]))) - 11);
    const auto at = [&](double steps) {
      x[i] = point[i] + steps * h;
      return (*function)(x);
    };
    return (8 * (at(1) - at(-1)) - (at(2) - at(-2))) / (12 * h);
  };
  return Formula::external(slope, {f.arguments().begin(), f.arguments().end()});
}

/// ∂f/∂(argument i) times that argument's derivative d.
Formula chain(const Formula& f, std::size_t i, const Formula& d) {
  const Formula &a = f.arguments().front(), &b = f.arguments().back();
  // clang-format off
  switch (f.op()) {
    case Op::add:       return d;
    case Op::subtract:  return i == 0 ? d : -d;
    case Op::multiply:  return d * (i == 0 ? b : a);
    case Op::divide:    return i == 0 ? d / b : -(d * f / b);
    case Op::power:     return i == 0 ? b * d * pow(a, b - 1) : d * select(equal(f, 0), 0, f * of(Op::log, a));
    case Op::negate:    return -d;
    case Op::sqrt:      return 0.5 * d / f;
    case Op::exp:       return d * f;
    case Op::expm1:     return d * of(Op::exp, a);
    case Op::log:       return d / a;
    case Op::log1p:     return d / (1 + a);
    case Op::sin:       return d * of(Op::cos, a);
    case Op::cos:       return -(d * of(Op::sin, a));
    case Op::tan:       return d * (1 + f * f);
    case Op::asin:      return d / of(Op::sqrt, 1 - a * a);
    case Op::acos:      return -(d / of(Op::sqrt, 1 - a * a));
    case Op::atan:      return d / (1 + a * a);
    case Op::atan2:     return d * (i == 0 ? b : -a) / (a * a + b * b);
    case Op::sinh:      return d * of(Op::cosh, a);
    case Op::cosh:      return d * of(Op::sinh, a);
    case Op::tanh:      return d * (1 - f * f);
    case Op::erf:       return 2 * std::numbers::inv_sqrtpi * d * of(Op::exp, -(a * a));
    case Op::log_erfc:  return -2 * std::numbers::inv_sqrtpi * d * of(Op::exp, -(a * a) - f);
    case Op::lgamma:    return d * Formula::apply(Op::polygamma, {0, a});
    case Op::polygamma: return d * Formula::apply(Op::polygamma, {a + 1, b});
    case Op::logistic:  return d * (f * (1 - f));
    case Op::softplus:  return d * of(Op::logistic, a);
    case Op::external:  return d * difference(f, i);
    default:            return 0;  // A comparison is constant but for its jump.
  }
  // clang-format on
}

/// Forward mode: the derivative of a node from those of its arguments. A choice between values
/// becomes a choice between their derivatives, so the branch not taken is never multiplied by zero.
Formula forward(const Formula& f, std::span<const Formula> d, const std::string& variable) {
  if (f.op() == Op::variable) return f.name() == variable ? 1 : 0;
  if (f.op() == Op::select) return select(f.arguments()[0], d[1], d[2]);
  Formula sum;
  for (std::size_t i = 0; i < d.size(); ++i) {
    if (d[i].is(0)) continue;
    sum = sum.is(0) ? chain(f, i, d[i]) : sum + chain(f, i, d[i]);
  }
  return sum.is(0) ? 0 : sum;  // Not −0.
}

/// What the users of a node pass back to it. A branch that is not taken may hold a NaN, which no
/// factor of 0 would undo. So each part comes with the condition under which it counts.
struct Adjoint {
  struct Part {
    Formula value, condition;
  };
  std::vector<Part> parts;

  /// As one part. The conditions are applied as late as can be: where two different ones meet.
  [[nodiscard]] Part total() const {
    const auto is_like_first = [&](const Part& part) {
      return part.condition.id() == parts[0].condition.id();
    };
    const bool alike = std::ranges::all_of(parts, is_like_first);
    Part sum{0, alike ? parts[0].condition : Formula(0)};
    for (const auto& [value, condition] : parts) {
      sum.value = sum.value + (alike ? value : where(condition, value));
      if (!alike && !sum.condition.is(1))
        sum.condition = condition.is(1) ? condition : sum.condition + condition;
    }
    return sum;
  }

  static Formula where(const Formula& condition, const Formula& value) {
    return condition.is(1) ? value : select(condition, value, 0);
  }
};

}  // namespace

std::map<std::string, Formula> reverse_gradient(
    const Formula& f, const std::function<bool(const std::string&)>& wanted) {
  const std::vector<Formula> all = nodes({&f, 1});
  HashMap<const void*, Adjoint> adjoints;  // Of the nodes that depend on a wanted variable.
  const auto depends = [&](const Formula& g) { return adjoints.contains(g.id()); };
  for (const Formula& node : all) {
    if (node.op() == Op::variable ? wanted(node.name())
                                  : std::ranges::any_of(node.arguments(), depends))
      adjoints[node.id()] = {};
  }
  if (depends(f)) adjoints[f.id()].parts.push_back({1, 1});

  std::map<std::string, Formula> gradient;
  for (auto node = all.rbegin(); node != all.rend(); ++node) {
    if (!depends(*node) || adjoints[node->id()].parts.empty()) continue;
    const auto [value, condition] = adjoints[node->id()].total();
    if (node->op() == Op::variable)
      gradient[node->name()] = gradient[node->name()] + Adjoint::where(condition, value);
    const std::span arguments = node->arguments();
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (!depends(arguments[i])) continue;
      std::vector<Adjoint::Part>& parts = adjoints[arguments[i].id()].parts;
      if (node->op() != Op::select) {
        if (const Formula part = chain(*node, i, value); !part.is(0))
          parts.push_back({part, condition});
      } else if (i == 1) {
        parts.push_back({value, select(arguments[0], condition, 0)});
      } else if (i == 2) {
        parts.push_back({value, select(arguments[0], 0, condition)});
      }
    }
  }
  std::erase_if(gradient, [](const auto& entry) { return entry.second.is(0); });
  return gradient;
}

Formula derivative(const Formula& f, const std::string& variable) {
  return derivatives({&f, 1}, variable)[0];
}

std::vector<Formula> derivatives(std::span<const Formula> formulas, const std::string& variable) {
  const auto slopes = fold<Formula>(formulas, [&](const Formula& f, std::span<const Formula> d) {
    return forward(f, d, variable);
  });
  return {slopes.begin(), slopes.end()};
}

std::vector<Formula> gradient(const Formula& f, const std::vector<std::string>& variables) {
  std::vector<Formula> result;
  result.reserve(variables.size());
  for (const std::string& variable : variables) result.push_back(derivative(f, variable));
  return result;
}

}  // namespace ritzkit
