#include <ritzkit/common/formula/fold.hpp>
#include <ritzkit/common/formula/rewrite.hpp>
#include <ritzkit/stochastic/model/algebra.hpp>

#include <algorithm>
#include <cmath>

namespace ritzkit::bayes {
namespace {

constexpr int no_polynomial = 1000;

/// mantissa · e^exponent
struct Scaled {
  Formula mantissa, exponent;
};

/// 1 − σ(y), or σ(x) − σ(y) = σ(x) σ(−y) (1 − eʸ⁻ˣ), for the logistic function σ.
std::optional<Scaled> logistic_difference(const Formula& f) {
  const std::span a = f.arguments();
  if (f.op() != Op::subtract || a[1].op() != Op::logistic) return std::nullopt;
  const Formula& y = a[1].arguments()[0];
  if (a[0].is(1)) return Scaled{1, -softplus(y)};
  if (a[0].op() != Op::logistic) return std::nullopt;
  const Formula& x = a[0].arguments()[0];
  return Scaled{-Formula::apply(Op::expm1, {y - x}), -softplus(-x) - softplus(y)};
}

Scaled scaled_node(const Formula& f, std::span<const Scaled> parts) {
  const std::span a = f.arguments();
  if (f.op() == Op::exp) return {1, a[0]};
  if (const std::optional<Scaled> difference = logistic_difference(f)) return *difference;
  if (std::ranges::all_of(parts, [](const Scaled& s) { return s.exponent.is(0); })) return {f, 0};
  const Scaled& x = parts.front();
  const Scaled& y = parts.back();
  switch (f.op()) {
    case Op::multiply:
      return {x.mantissa * y.mantissa, x.exponent + y.exponent};
    case Op::divide:
      return {x.mantissa / y.mantissa, x.exponent - y.exponent};
    case Op::power:
      if (!a[1].is(2)) return {f, 0};
      return {x.mantissa * x.mantissa, 2 * x.exponent};
    case Op::select:
      return {select(a[0], parts[1].mantissa, y.mantissa),
              select(a[0], parts[1].exponent, y.exponent)};
    case Op::add: {
      const Formula second = less(x.exponent, y.exponent);  // Whether the second is the larger.
      const Formula ratio = exp(select(second, x.exponent - y.exponent, y.exponent - x.exponent));
      return {select(second, x.mantissa * ratio + y.mantissa, x.mantissa + y.mantissa * ratio),
              select(second, y.exponent, x.exponent)};
    }
    default:
      return {f, 0};
  }
}

/// constant + Σ factor · term, where each term is an erf or an exp.
struct Combination {
  double constant = 0;
  std::vector<std::pair<double, Formula>> terms;

  /// Adds factor · f. False if that is no such sum, or a long one.
  bool add(double factor, const Formula& f, int depth = 8) {
    const std::span a = f.arguments();
    if (f.constant()) {
      constant += factor * *f.constant();
      return true;
    }
    if (depth-- == 0) return false;
    switch (f.op()) {
      case Op::erf:
      case Op::exp:
        terms.emplace_back(factor, f);
        return true;
      case Op::add:
        return add(factor, a[0], depth) && add(factor, a[1], depth);
      case Op::subtract:
        return add(factor, a[0], depth) && add(-factor, a[1], depth);
      case Op::negate:
        return add(-factor, a[0], depth);
      case Op::multiply:
        return a[0].constant() && add(factor * *a[0].constant(), a[1], depth);
      case Op::divide:
        return a[1].constant() && add(factor / *a[1].constant(), a[0], depth);
      default:
        return false;
    }
  }
};

/// erf b − erf a for a < b, as the difference of the two tails that are the smaller.
Formula between_tails(const Formula& a, const Formula& b) {
  const Formula right = less(0, a + b);
  const Formula larger = ln_erfc(select(right, a, -b)), smaller = ln_erfc(select(right, b, -a));
  return exp(larger) * (1 - exp(smaller - larger));
}

/// The probability of a tail or an interval, if `f` is one, without the subtraction from 1 that
/// would round it to 0.
std::optional<Formula> as_tail(const Formula& f) {
  Combination sum;
  if (f.op() == Op::exp || !sum.add(1, f) || sum.terms.empty()) return std::nullopt;
  const auto& [k, first] = sum.terms.front();
  const auto& [other_k, last] = sum.terms.back();
  const Formula &x = first.arguments()[0], &y = last.arguments()[0];
  if (sum.terms.size() == 1 && first.op() == Op::exp && sum.constant == 0) return k * first;
  if (first.op() != Op::erf || last.op() != Op::erf) return std::nullopt;
  if (sum.terms.size() == 1 && std::abs(sum.constant) == std::abs(k))
    return sum.constant * exp(ln_erfc(sum.constant == k ? -x : x));
  if (sum.terms.size() == 2 && sum.constant == 0 && k == -other_k)
    return std::abs(k) * (k > 0 ? between_tails(y, x) : between_tails(x, y));
  return std::nullopt;
}

/// Whether the node picks the larger or the smaller of its two branches.
bool is_kink(const Formula& f, const std::set<std::string>& names) {
  if (f.op() != Op::select) return false;
  const std::span a = f.arguments();
  if (a[0].op() != Op::less && a[0].op() != Op::less_equal) return false;
  const auto same = [](const Formula& x, const Formula& y) { return x.id() == y.id(); };
  const auto opposite = [&](const Formula& x, const Formula& y) {
    return x.op() == Op::negate && same(x.arguments()[0], y);
  };
  const Formula &left = a[0].arguments()[0], &right = a[0].arguments()[1];
  const bool extremum =
      (same(left, a[1]) && same(right, a[2])) || (same(left, a[2]) && same(right, a[1]));
  const bool absolute =
      (left.is(0) || right.is(0)) && (opposite(a[1], a[2]) || opposite(a[2], a[1]));
  return (extremum || absolute) && degree(a[0], names) > 0;
}

void add_factors(const Formula& f, std::vector<Formula>& factors) {
  const std::span a = f.arguments();
  if (f.op() == Op::multiply) {
    for (const Formula& factor : a) add_factors(factor, factors);
  } else if (f.op() == Op::power && a[1].constant() > 0) {
    add_factors(a[0], factors);
  } else if (is_absolute(f)) {
    add_factors(a[2], factors);
  } else if (!f.constant()) {
    factors.push_back(f);
  }
}

}  // namespace

Formula within(const Formula& low, const Formula& x, const Formula& high,
               const Formula& log_density) {
  const Formula from_low = low.is(-HUGE_VAL) ? 1 : less_equal(low, x);
  const Formula to_high = high.is(HUGE_VAL) ? 1 : less_equal(x, high);
  return select(from_low * to_high, log_density, -HUGE_VAL);
}

bool is_absolute(const Formula& f) {
  const std::span a = f.arguments();
  return f.op() == Op::select && a[0].op() == Op::less && a[0].arguments()[1].is(0) &&
         a[0].arguments()[0].id() == a[2].id() &&
         ((a[1].op() == Op::negate && a[1].arguments()[0].id() == a[2].id()) ||
          (a[2].op() == Op::negate && a[2].arguments()[0].id() == a[1].id()));
}

int degree(const Formula& f, const std::set<std::string>& names) {
  return fold<int>(f, [&](const Formula& node, std::span<const int> d) {
    if (d.empty()) return node.op() == Op::variable && names.contains(node.name()) ? 1 : 0;
    const int most = std::ranges::max(d);
    switch (node.op()) {
      case Op::add:
      case Op::subtract:
      case Op::negate:
        return most;
      case Op::multiply:
        return std::min(d[0] + d[1], no_polynomial);
      case Op::divide:
        return d[1] == 0 ? most : no_polynomial;
      case Op::select:
        return d[0] == 0 ? most : no_polynomial;
      case Op::power:
        if (node.arguments()[1].is(2)) return std::min(2 * d[0], no_polynomial);
        [[fallthrough]];
      default:
        return most == 0 ? 0 : no_polynomial;
    }
  });
}

Formula stabilise(const Formula& f) {
  if (std::ranges::count(nodes({&f, 1}), Op::log, &Formula::op) == 0) return f;
  return rewrite(f, [](const Formula&, const Formula& now) {
    if (now.op() != Op::log) return now;
    const Formula argument = rewrite(
        now.arguments()[0],
        [](const Formula& old, const Formula& part) { return as_tail(old).value_or(part); });
    const auto [mantissa, exponent] = fold<Scaled>(argument, scaled_node);
    return exponent.is(0) ? now : exponent + ln(mantissa);
  });
}

bool has_kinks(const Formula& f, const std::set<std::string>& names) {
  return std::ranges::any_of(nodes({&f, 1}), [&](const Formula& n) { return is_kink(n, names); });
}

bool may_jump(const Formula& f, const std::set<std::string>& names) {
  const auto compares = [&](const Formula& g) {
    return std::ranges::any_of(switches(g), [&](const Formula& s) { return degree(s, names) > 0; });
  };
  return compares(f) && compares(rewrite(f, [&](const Formula& old, const Formula& now) {
           if (now.op() != Op::select) return now;
           const std::span a = now.arguments();
           if (std::isinf(a[2].constant().value_or(0))) return a[1];
           return is_kink(old, names) ? a[1] * a[2] : now;
         }));
}

Formula round_kinks(const Formula& f, const std::set<std::string>& names, double radius) {
  return rewrite(f, [&](const Formula& old, const Formula& now) {
    if (!is_kink(old, names) || now.op() != Op::select) return now;
    const std::span a = now.arguments();
    const Formula half = 0.5 * (a[1] - a[2]);
    const Formula size = Formula::apply(Op::sqrt, {half * half + radius * radius});
    // The branch that is taken lies above the mean of the two for a maximum, below for a minimum.
    const Formula above = equal(a[0], less(0, half));
    return 0.5 * (a[1] + a[2]) + select(above, size, -size);
  });
}

std::vector<Formula> denominators(const Formula& f) {
  using List = std::vector<Formula>;
  return fold<List>(f, [](const Formula& node, std::span<const List> inner) {
    List found;
    const Op op = node.op();
    const bool bounded = op == Op::less || op == Op::less_equal || op == Op::equal ||
                         op == Op::logistic || op == Op::tanh || op == Op::atan || op == Op::erf ||
                         op == Op::sin || op == Op::cos || op == Op::log || op == Op::select;
    if (bounded) return found;
    for (const List& list : inner) {
      for (const Formula& g : list) {
        if (std::ranges::count(found, g.id(), &Formula::id) == 0) found.push_back(g);
      }
    }
    const std::span a = node.arguments();
    if (op == Op::tan) found.push_back(Formula::apply(Op::cos, {a[0]}));
    if (op == Op::divide) add_factors(a[1], found);
    if (op == Op::power && a[1].constant().value_or(0) <= -1) add_factors(a[0], found);
    return found;
  });
}

}  // namespace ritzkit::bayes
