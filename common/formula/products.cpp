#include <ritzkit/common/formula/fold.hpp>
#include <ritzkit/common/formula/products.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

namespace ritzkit {
namespace {

/// These walks do not remember shared nodes, so a formula that is longer written out is left alone.
bool is_short(const Formula& f, int& room) {
  return --room >= 0 &&
         std::ranges::all_of(f.arguments(), [&](const Formula& a) { return is_short(a, room); });
}

bool is_short(const Formula& f) {
  int room = 2000;
  return is_short(f, room);
}

bool is_sum(const Formula& f) { return f.op() == Op::add || f.op() == Op::subtract; }

bool is_whole(double exponent) { return exponent == std::round(exponent); }

bool same_powers(const PowerProduct& a, const PowerProduct& b) {
  return std::ranges::is_permutation(a.powers, b.powers, [](const auto& p, const auto& q) {
    return p.exponent == q.exponent && same_formula(p.base, q.base);
  });
}

void add_summands(const Formula& f, double sign, std::vector<PowerProduct>& terms) {
  if (is_sum(f)) {
    add_summands(f.arguments()[0], sign, terms);
    add_summands(f.arguments()[1], f.op() == Op::add ? sign : -sign, terms);
    return;
  }
  PowerProduct product(f);
  product.factor *= sign;
  const auto is_bracket = [](const auto& power) {
    return is_sum(power.base) && power.exponent == 1;
  };
  if (std::ranges::count_if(product.powers, is_bracket) != 1) return terms.push_back(product);
  const auto bracket = std::ranges::find_if(product.powers, is_bracket);
  std::vector<PowerProduct> inner;
  add_summands(bracket->base, 1, inner);
  product.powers.erase(bracket);
  for (const PowerProduct& each : inner) {
    terms.push_back(product);
    terms.back().multiply(each.formula(), 1);
  }
}

}  // namespace

bool same_formula(const Formula& a, const Formula& b) {
  if (a.id() == b.id()) return true;
  if (a.op() != b.op()) return false;
  std::map<std::tuple<Op, double, std::string, const void*, std::vector<int>>, int> numbers;
  const auto found =
      fold<int>(std::vector{a, b}, [&](const Formula& node, std::span<const int> of) {
        std::vector<int> arguments(of.begin(), of.end());
        if (node.op() == Op::add || node.op() == Op::multiply) std::ranges::sort(arguments);
        const std::tuple key(node.op(), node.constant().value_or(0), node.name(),
                             node.function().get(), arguments);
        return numbers.emplace(key, static_cast<int>(numbers.size())).first->second;
      });
  return found[0] == found[1];
}

void PowerProduct::multiply(const Formula& f, double exponent) {
  if (exponent == 0) return;
  if (const std::optional<double> value = f.constant()) {
    factor = exponent == -1 ? factor / *value : factor * std::pow(*value, exponent);
    return;
  }
  // A root of a product is not the product of the roots, if the factors are negative.
  if (const std::span of = f.arguments(); is_whole(exponent) && is_short(f)) {
    if (f.op() == Op::multiply || f.op() == Op::divide) {
      multiply(of[0], exponent);
      return multiply(of[1], f.op() == Op::multiply ? exponent : -exponent);
    }
    if (f.op() == Op::negate) {
      multiply(-1, exponent);
      return multiply(of[0], exponent);
    }
    if (f.op() == Op::sqrt && !is_whole(exponent / 2)) return multiply(of[0], exponent / 2);
    if (f.op() == Op::power && of[1].constant()) {
      const double total = exponent * *of[1].constant();
      if (is_whole(total) == is_whole(*of[1].constant())) return multiply(of[0], total);
    }
  }
  const auto same =
      std::ranges::find_if(powers, [&](const Power& p) { return same_formula(p.base, f); });
  if (same == powers.end()) return powers.push_back({f, exponent});
  same->exponent += exponent;
  if (same->exponent == 0) powers.erase(same);
}

Formula PowerProduct::formula() const {
  Formula above = 1, below = 1;
  for (const auto& [base, exponent] : powers) {
    Formula& side = exponent > 0 ? above : below;
    const double size = std::abs(exponent);
    side = side * (size == 0.5 ? Formula::apply(Op::sqrt, {base}) : pow(base, size));
  }
  return factor * above / below;
}

std::vector<Formula> summands(const Formula& f) {
  if (!is_short(f)) return {f};
  std::vector<PowerProduct> terms, collected;
  add_summands(f, 1, terms);
  for (const PowerProduct& term : terms) {
    const auto like = std::ranges::find_if(
        collected, [&](const auto& other) { return same_powers(term, other); });
    if (like == collected.end()) {
      collected.push_back(term);
    } else {
      like->factor += term.factor;
    }
  }
  std::vector<Formula> all;
  for (const PowerProduct& term : collected) {
    if (term.factor != 0) all.push_back(term.formula());
  }
  return all;
}

Formula simplified(const Formula& f) {
  if (!is_short(f)) return f;
  Formula sum;
  for (const Formula& term : summands(f)) sum = sum + term;
  const Formula product = PowerProduct(f).formula();
  const auto length = [](const Formula& g) { return g.text().size(); };
  return length(sum) <= length(product) ? sum : product;
}

}  // namespace ritzkit
