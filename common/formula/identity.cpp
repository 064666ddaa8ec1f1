#include <ritzkit/common/formula/identity.hpp>
#include <ritzkit/common/formula/program.hpp>
#include <ritzkit/common/formula/rewrite.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace ritzkit {
namespace {

/// Numbers between −4 and 4 that crowd about 0. Each name has a sequence of its own.
Array scattered(const std::string& name, Index count) {
  double step = std::numbers::phi;
  for (const char letter : name)
    step = std::fmod(step * std::numbers::e + std::sqrt(letter & 127), 1);
  Array values(count);
  for (Index i = 0; i < count; ++i) {
    const auto n = static_cast<double>(i + 1);
    const double t = 2 * std::fmod(n * n * step + n * std::numbers::phi, 1) - 1;
    values[i] = t + 3 * t * t * t;
  }
  return values;
}

}  // namespace

IdentityTest::IdentityTest(std::map<std::string, Array> known)
    : known_(std::move(known)), count_(known_.empty() ? 64 : known_.begin()->second.size()) {}

Points IdentityTest::values(const std::vector<Formula>& formulas) const {
  return values(formulas, Spread::moderate);
}

Points IdentityTest::values(const std::vector<Formula>& formulas, Spread spread) const {
  std::set<std::string> used;
  for (const Formula& f : formulas) used.merge(variables(f));
  Points inputs(count_, used.size());
  for (Index j = 0; const std::string& name : used) {
    Array column = known_.contains(name) ? known_.at(name) : scattered(name, count_);
    if (spread == Spread::wide && !known_.contains(name))
      column = column.sign() * Eigen::pow(10.0, 2.5 * column.abs() - 4);
    inputs.col(j++) = column;
  }
  return Program(formulas, {used.begin(), used.end()})(inputs);
}

bool IdentityTest::vanishes(const Formula& f) const {
  constexpr double round_off = 1e-11;  // Of the terms, with room for a few derivatives.
  if (f.constant()) return f.is(0);
  const auto size_of = [](const Formula& node, std::span<const Formula> sizes) {
    if (node.op() == Op::select) return select(node.arguments()[0], sizes[1], sizes[2]);
    return call("abs", {node});
  };
  if (has_threshold(f)) return false;
  const std::vector<Formula> with_size{f, without_cancellation(f, size_of)};
  Points found(2 * count_, 2);
  found << values(with_size, Spread::moderate), values(with_size, Spread::wide);
  return (found.col(0).isFinite() && found.col(1) > 0).any() &&
         !(found.col(0).abs() > round_off * found.col(1) + std::numeric_limits<double>::min())
              .any();
}

/// A comparison of another variable with anything but 0.
bool IdentityTest::has_threshold(const Formula& f) const {
  return std::ranges::any_of(switches(f), [&](const Formula& level) {
    std::map<std::string, Formula> zeros;
    for (const std::string& name : variables(level)) {
      if (!known_.contains(name)) zeros[name] = 0;
    }
    return !zeros.empty() && !substitute(level, zeros).is(0);
  });
}

bool IdentityTest::varies_with(const Formula& f, const std::string& variable) const {
  if (!variables(f).contains(variable)) return false;
  // A step has no derivative, so its comparison is looked at too.
  const auto decides = [&](const Formula& level) { return variables(level).contains(variable); };
  return std::ranges::any_of(switches(f), decides) || !vanishes(derivative(f, variable));
}

Formula IdentityTest::without_idle(Formula f, const std::vector<std::string>& variables) const {
  for (const std::string& name : variables) {
    if (!ritzkit::variables(f).contains(name) || varies_with(f, name)) continue;
    const double ordinary = known_.contains(name) ? known_.at(name)[count_ / 3] : 0.5;
    for (const double number : {0.0, 1.0, ordinary}) {
      const Formula fixed = substitute(f, {{name, number}});
      const Points both = values({f, fixed});
      if ((both.col(0).isFinite() && !both.col(1).isFinite()).any()) continue;
      if (number != ordinary && !vanishes(f - fixed)) continue;
      f = fixed;
      break;
    }
  }
  return f;
}

double snapped(double value) {
  constexpr int largest_denominator = 120;
  constexpr double round_off = 1e-11;  // Of a number that comes from a fit.
  for (int q = 1; q <= largest_denominator; ++q) {
    const double p = std::round(value * q);
    if (std::abs(value * q - p) <= round_off * std::abs(p)) return p / q;
  }
  return value;
}

}  // namespace ritzkit
