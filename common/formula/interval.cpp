#include <ritzkit/common/core/hash_map.hpp>
#include <ritzkit/common/formula/interval.hpp>
#include <ritzkit/common/formula/kernels.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace ritzkit {
namespace intervals {
namespace {

using std::numbers::pi;
constexpr Interval anything{-HUGE_VAL, HUGE_VAL}, undecided{0, 1};
constexpr Interval surely_true{1, 1}, surely_false{0, 0};

bool holds(Interval a, double x) { return a.low <= x && x <= a.high; }

Interval hull(std::initializer_list<double> values) {
  if (std::ranges::any_of(values, [](double v) { return std::isnan(v); })) return anything;
  return {std::min(values), std::max(values)};
}

Interval add(Interval a, Interval b) { return hull({a.low + b.low, a.high + b.high}); }
Interval negate(Interval a) { return {-a.high, -a.low}; }

Interval multiply(Interval a, Interval b) {
  const auto times = [](double x, double y) { return x == 0 || y == 0 ? 0 : x * y; };
  return hull(
      {times(a.low, b.low), times(a.low, b.high), times(a.high, b.low), times(a.high, b.high)});
}

Interval reciprocal(Interval a) {
  if (!holds(a, 0)) return {1 / a.high, 1 / a.low};
  if (a.low == 0 && a.high > 0) return {1 / a.high, HUGE_VAL};
  if (a.high == 0 && a.low < 0) return {-HUGE_VAL, 1 / a.low};
  return anything;
}

Interval absolute(Interval a) {
  if (holds(a, 0)) return {0, std::max(-a.low, a.high)};
  return a.low > 0 ? a : negate(a);
}

/// For a function that only rises or only falls on its domain.
Interval monotone(Op op, Interval a, Interval domain = anything) {
  const auto at = [&](double x) {
    return kernel(op).point(std::clamp(x, domain.low, domain.high), 0, 0);
  };
  return hull({at(a.low), at(a.high)});
}

Interval power(Interval a, Interval b) {
  if (b.width() != 0) {
    return monotone(Op::exp, multiply(b, monotone(Op::log, a, {0, HUGE_VAL})));
  }
  const double n = b.low;
  if (n < 0) return reciprocal(power(a, negate(b)));
  if (std::fmod(n, 2) == 0) a = absolute(a);
  if (n != std::floor(n)) a = {std::max(a.low, 0.0), std::max(a.high, 0.0)};
  return hull({std::pow(a.low, n), std::pow(a.high, n)});
}

/// Whether the interval holds one of phase + n · period.
bool meets(Interval a, double phase, double period) {
  return !(phase + period * std::ceil((a.low - phase) / period) > a.high);
}

/// For the sine or the cosine, which is 1 at `crest`.
Interval wave(Op op, Interval a, double crest) {
  if (!(a.width() < 2 * pi)) return {-1, 1};
  const Interval ends = monotone(op, a);
  return {meets(a, crest + pi, 2 * pi) ? -1 : ends.low, meets(a, crest, 2 * pi) ? 1 : ends.high};
}

bool crosses_branch_cut(Interval y, Interval x) { return x.low <= 0 && holds(y, 0); }

Interval angle(Interval y, Interval x) {
  if (crosses_branch_cut(y, x)) return {-pi, pi};
  return hull({std::atan2(y.low, x.low), std::atan2(y.low, x.high), std::atan2(y.high, x.low),
               std::atan2(y.high, x.high)});
}

Interval log_gamma(Interval a) {
  constexpr double lowest_at = 1.4616321449683623;
  if (a.low <= 0) return anything;
  const Interval ends = monotone(Op::lgamma, a);
  return {holds(a, lowest_at) ? std::lgamma(lowest_at) : ends.low, ends.high};
}

Interval polygamma(double order, Interval a) {
  const auto at = [&](double x) { return kernel(Op::polygamma).point(order, x, 0); };
  return a.low > 0 ? hull({at(a.low), at(a.high)}) : anything;
}

Interval truth(bool always, bool never) {
  if (always) return surely_true;
  return never ? surely_false : undecided;
}

Interval choose(Interval condition, Interval a, Interval b) {
  if (!holds(condition, 0)) return a;
  if (condition.width() == 0) return b;
  return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

Interval image(Op op, Interval a, Interval b, Interval c) {
  // clang-format off
  switch (op) {
    case Op::add:        return add(a, b);
    case Op::subtract:   return add(a, negate(b));
    case Op::multiply:   return multiply(a, b);
    case Op::divide:     return multiply(a, reciprocal(b));
    case Op::power:      return power(a, b);
    case Op::negate:     return negate(a);
    case Op::less:       return truth(a.high < b.low, a.low >= b.high);
    case Op::less_equal: return truth(a.high <= b.low, a.low > b.high);
    case Op::equal:      return truth(a.low == b.high && a.high == b.low, a.high < b.low || b.high < a.low);
    case Op::select:     return choose(a, b, c);
    case Op::sqrt:
    case Op::log:        return monotone(op, a, {0, HUGE_VAL});
    case Op::log1p:      return monotone(op, a, {-1, HUGE_VAL});
    case Op::asin:
    case Op::acos:       return monotone(op, a, {-1, 1});
    case Op::exp: case Op::atan: case Op::sinh: case Op::tanh: case Op::erf: case Op::logistic:
    case Op::softplus: case Op::expm1: case Op::round:
    case Op::log_erfc:   return monotone(op, a);
    case Op::cosh:       return monotone(op, absolute(a));
    case Op::sin:        return wave(op, a, pi / 2);
    case Op::cos:        return wave(op, a, 0);
    case Op::tan:        return meets(a, pi / 2, pi) ? anything : monotone(op, a);
    case Op::atan2:      return angle(a, b);
    case Op::lgamma:     return log_gamma(a);
    case Op::polygamma:  return polygamma(a.low, b);
    default:             return anything;
  }
  // clang-format on
}

/// Whether an operation may jump within the box, so that the mean value theorem does not hold.
bool may_jump(Op op, Interval a, Interval b, Interval result) {
  if (op == Op::atan2) return crosses_branch_cut(a, b);
  if (op == Op::less || op == Op::less_equal || op == Op::equal || op == Op::round)
    return result.width() > 0;
  if (op == Op::select) return holds(a, 0) && a.width() > 0;
  return !std::isfinite(result.width());
}

}  // namespace
}  // namespace intervals

IntervalProgram::IntervalProgram(const std::vector<Formula>& outputs,
                                 const std::vector<std::string>& inputs, std::size_t varying) {
  HashMap<const void*, int> places;
  std::vector<Formula> compiled;  // Keeps the nodes, and so their identities, alive.
  const auto compile = [&](const std::vector<Formula>& formulas) {
    for (const Formula& node : nodes(formulas)) {
      if (!places.emplace(node.id(), static_cast<int>(code_.size())).second) continue;
      Instruction instruction{.op = node.op(), .constant = node.constant().value_or(0)};
      if (node.op() == Op::variable) {
        const auto input = std::ranges::find(inputs, node.name());
        if (input == inputs.end()) throw InputError({}, "nothing is known of " + node.name());
        instruction.arguments[0] = static_cast<int>(input - inputs.begin());
      } else if (node.op() != Op::external) {
        std::ranges::transform(node.arguments(), instruction.arguments.begin(),
                               [&](const Formula& argument) { return places.at(argument.id()); });
      }
      code_.push_back(instruction);
      compiled.push_back(node);
    }
    std::vector<int> found;
    for (const Formula& formula : formulas) found.push_back(places.at(formula.id()));
    return found;
  };
  outputs_ = compile(outputs);
  own_ = code_.size();
  const std::vector<Formula> own = compiled;
  for (std::size_t a = 0; a < varying; ++a) slopes_.push_back(compile(derivatives(own, inputs[a])));
}

Interval IntervalProgram::run(const Instruction& instruction, const std::vector<Interval>& values,
                              std::span<const Interval> box) {
  const auto [a, b, c] = instruction.arguments;
  if (instruction.op == Op::constant) return {instruction.constant, instruction.constant};
  if (instruction.op == Op::variable) return box[a];
  if (instruction.op == Op::multiply && a == b) return intervals::power(values[a], {2, 2});
  return intervals::image(instruction.op, values[a], values[b], values[c]);
}

std::vector<Interval> IntervalProgram::operator()(std::span<const Interval> box) const {
  std::vector<Interval> centre;
  for (const Interval& side : box) centre.push_back({side.middle(), side.middle()});
  std::vector<Interval> loose(code_.size()), at_centre(own_), tight(own_);
  for (std::size_t i = 0; i < code_.size(); ++i) loose[i] = run(code_[i], loose, box);

  std::vector<bool> jumps(own_);
  for (std::size_t i = 0; i < own_; ++i) {
    const Instruction& instruction = code_[i];
    at_centre[i] = run(instruction, at_centre, centre);
    tight[i] = run(instruction, tight, box);
    if (instruction.op == Op::constant || instruction.op == Op::variable) continue;

    const auto [a, b, c] = instruction.arguments;
    jumps[i] = jumps[a] || jumps[b] || jumps[c] ||
               intervals::may_jump(instruction.op, tight[a], tight[b], tight[i]);
    if (jumps[i]) continue;
    Interval form = at_centre[i];
    for (std::size_t axis = 0; axis < slopes_.size(); ++axis) {
      const double reach = box[axis].width() / 2;
      form = intervals::add(form, intervals::multiply(loose[slopes_[axis][i]], {-reach, reach}));
    }
    const Interval both{std::max(tight[i].low, form.low), std::min(tight[i].high, form.high)};
    if (both.low <= both.high) tight[i] = both;
  }
  std::vector<Interval> found;
  for (const int output : outputs_) found.push_back(tight[output]);
  return found;
}

}  // namespace ritzkit
