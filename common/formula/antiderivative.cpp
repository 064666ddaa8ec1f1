#include <ritzkit/common/formula/antiderivative.hpp>
#include <ritzkit/common/formula/products.hpp>

#include <algorithm>
#include <cmath>

namespace ritzkit {
namespace {

constexpr std::size_t most_guesses = 36;  ///< All their triples are tried.
constexpr int most_combined = 3;

/// A function G, or with `logarithm` the function ln|G|, times a weight.
struct Guess {
  Formula function;
  bool logarithm = false;
  double weight = 1;
};

class Integrator {
 public:
  Integrator(std::string variable, const IdentityTest& test, std::vector<Formula> hints = {})
      : name_(std::move(variable)), test_(test), hints_(std::move(hints)) {}

  /// The terms of an antiderivative.
  [[nodiscard]] std::optional<std::vector<Guess>> operator()(const Formula& f) const {
    std::vector<Guess> all;
    for (const Formula& term : summands(f)) {
      const std::optional<std::vector<Guess>> found = of_product(term);
      if (!found) return found;
      all.insert(all.end(), found->begin(), found->end());
    }
    return all;
  }

  /// The same, for terms that can only be integrated together.
  [[nodiscard]] std::optional<std::vector<Guess>> as_a_whole(const Formula& f) const {
    return by_guessing(f);
  }

  [[nodiscard]] Formula sum(const std::vector<Guess>& terms) const {
    Formula total;
    for (const auto& [function, logarithm, weight] : terms)
      total = total + weight * (logarithm ? call("log", {positive(function)}) : function);
    return total;
  }

  /// |f|, without the bars if f has one sign. If it has both, the branch about 0 is meant.
  [[nodiscard]] Formula positive(const Formula& f) const {
    const Points values = test_.values({f, substitute(f, {{name_, 0}})});
    if (!(values.col(0) < 0).any()) return f;
    if (!(values.col(0) > 0).any()) return simplified(-f);
    if ((values.col(1) > 0).all()) return f;
    return (values.col(1) < 0).all() ? simplified(-f) : call("abs", {f});
  }

 private:
  [[nodiscard]] bool varies(const Formula& f) const { return variables(f).contains(name_); }

  /// The factors without the variable go in front.
  [[nodiscard]] std::optional<std::vector<Guess>> of_product(const Formula& term) const {
    PowerProduct front(term), rest;
    for (const auto& [base, exponent] : front.powers) {
      if (varies(base)) rest.powers.push_back({base, exponent});
    }
    std::erase_if(front.powers, [&](const auto& power) { return varies(power.base); });
    std::optional<std::vector<Guess>> found = of_bare(rest);
    if (!found) return found;
    if (!front.powers.empty()) return std::vector{Guess{front.formula() * sum(*found)}};
    for (Guess& each : *found) each.weight *= front.factor;
    return found;
  }

  [[nodiscard]] std::optional<std::vector<Guess>> of_bare(const PowerProduct& product) const {
    const Formula v = Formula::variable(name_), f = product.formula();
    if (product.powers.empty()) return std::vector{Guess{v}};
    if (const auto& [base, n] = product.powers[0];
        product.powers.size() == 1 && base.op() == Op::variable) {
      return std::vector{n == -1 ? Guess{v, true} : Guess{pow(v, n + 1), false, 1 / (n + 1)}};
    }
    if (f.op() == Op::select && !varies(f.arguments()[0])) {
      const auto one = (*this)(f.arguments()[1]), other = (*this)(f.arguments()[2]);
      if (!one || !other) return std::nullopt;
      return std::vector{Guess{select(f.arguments()[0], sum(*one), sum(*other))}};
    }
    return by_guessing(f);
  }

  /// What the table of integrals has for a node g(w).
  [[nodiscard]] static std::vector<Guess> suggested_by(const Formula& node) {
    const Formula &w = node.arguments().front(), &last = node.arguments().back();
    // clang-format off
    switch (node.op()) {
      case Op::exp:    return {{node}};
      case Op::sin:    return {{call("cos", {w})}, {node, true}, {node * call("cos", {w})}, {pow(node, 2)}};
      case Op::cos:    return {{call("sin", {w})}, {node, true}, {node * call("sin", {w})}};
      case Op::tan:    return {{call("cos", {w}), true}, {call("sin", {w}), true}};
      case Op::sinh:   return {{call("cosh", {w})}, {node, true}};
      case Op::cosh:   return {{call("sinh", {w})}, {node, true}};
      case Op::tanh:   return {{call("cosh", {w}), true}};
      case Op::log:    return {{w * node}, {pow(node, 2)}};
      case Op::sqrt:   return {{node}, {pow(w, 1.5)}};
      case Op::power:  return {{pow(w, last + 1)}, {pow(w, 1 - last)}, {w, true}, {call("erf", {w})}};
      case Op::divide: return {{last, true}, {1 / last}};
      case Op::add:
      case Op::subtract: return {{node, true}};
      default:         return {};
    }
    // clang-format on
  }

  [[nodiscard]] std::vector<Guess> guesses_for(const Formula& f) const {
    const Formula v = Formula::variable(name_);
    std::vector<Guess> all{{v}, {pow(v, 2)}, {v, true}};
    const auto add = [&](const Guess& guess) {
      const auto same = [&](const Guess& other) {
        return other.logarithm == guess.logarithm && same_formula(other.function, guess.function);
      };
      if (varies(guess.function) && all.size() < most_guesses && std::ranges::none_of(all, same))
        all.push_back(guess);
    };
    for (const Formula& hint : hints_) add({hint, true});
    add({v * f});
    add({f});
    for (const Formula& node : nodes({&f, 1})) {
      if (node.arguments().empty() || !varies(node)) continue;
      const Formula rate = derivative(node.arguments()[0], name_);
      const bool scaled = !rate.constant() && !varies(rate);  // As in ∫ exp(x u) du.
      for (const Guess& guess : suggested_by(node))
        add(scaled && !guess.logarithm ? Guess{guess.function / rate} : guess);
    }
    for (const Formula& more : {pow(v, 3), pow(v, 4), 1 / v, call("atan", {v})}) add({more});
    return all;
  }

  [[nodiscard]] Formula slope_of(const Guess& guess) const {
    const Formula slope = derivative(guess.function, name_);
    return guess.logarithm ? slope / guess.function : slope;
  }

  /// Tries the guesses singly, in pairs, and in threes.
  [[nodiscard]] std::optional<std::vector<Guess>> by_guessing(const Formula& f) const {
    constexpr Index most_points = 48, least_points = 8;
    const std::vector<Guess> guesses = guesses_for(f);
    std::vector<Formula> columns{f};
    for (const Guess& guess : guesses) columns.push_back(slope_of(guess));
    const Points all = test_.values(columns);
    std::vector<Index> rows;
    for (Index i = 0; i < all.rows(); i += 1 + all.rows() / (2 * most_points)) {
      if (std::isfinite(all(i, 0))) rows.push_back(i);
    }
    if (std::ssize(rows) < least_points) return std::nullopt;
    const Matrix table = all(rows, Eigen::all);
    for (int count = 1; count <= most_combined; ++count) {
      std::vector<Index> chosen;
      if (auto found = search(f, guesses, table, count, chosen)) return found;
    }
    return std::nullopt;
  }

  /// Extends the `chosen` columns of the table in every way to `count` of them.
  [[nodiscard]] std::optional<std::vector<Guess>> search(const Formula& f,
                                                         const std::vector<Guess>& guesses,
                                                         const Matrix& table, int count,
                                                         std::vector<Index>& chosen) const {
    if (std::ssize(chosen) == count) return fitted(f, guesses, table, chosen);
    for (Index next = chosen.empty() ? 1 : chosen.back() + 1; next < table.cols(); ++next) {
      if (!table.col(next).allFinite()) continue;
      chosen.push_back(next);
      if (auto found = search(f, guesses, table, count, chosen)) return found;
      chosen.pop_back();
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<std::vector<Guess>> fitted(const Formula& f,
                                                         const std::vector<Guess>& guesses,
                                                         const Matrix& table,
                                                         const std::vector<Index>& chosen) const {
    constexpr double worth_a_test = 1e-9;  // Of f.
    const Matrix columns = table(Eigen::all, chosen);
    const Vector weights = least_squares(columns, table.col(0));
    if (!((columns * weights - table.col(0)).norm() <= worth_a_test * table.col(0).norm()))
      return std::nullopt;
    std::vector<Guess> terms;
    Formula rest = f;
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      Guess& term = terms.emplace_back(guesses[chosen[i] - 1]);
      term.weight = snapped(weights[static_cast<Index>(i)]);
      rest = rest - term.weight * slope_of(term);
      if (!is_continuous(term.function)) return std::nullopt;
    }
    return test_.vanishes(rest) ? std::optional(terms) : std::nullopt;
  }

  /// A guess with a step in it has the right derivative on either side, and is still wrong. So a
  /// comparison must be linear in the variable, and the guess must not jump there.
  [[nodiscard]] bool is_continuous(const Formula& g) const {
    constexpr double step = 1e-9, no_jump = 1e-6;
    return std::ranges::all_of(switches(g), [&](const Formula& level) {
      if (!varies(level)) return true;
      const Formula rate = derivative(level, name_);
      if (varies(rate)) return false;
      const Formula root = -substitute(level, {{name_, 0}}) / rate;
      const Points sides = test_.values(
          {substitute(g, {{name_, root - step}}) - substitute(g, {{name_, root + step}}), g});
      return sides.col(0).abs().maxCoeff() <= no_jump * sides.col(1).abs().mean();
    });
  }

  std::string name_;
  const IdentityTest& test_;
  std::vector<Formula> hints_;
};

}  // namespace

std::optional<Formula> antiderivative(const Formula& f, const std::string& variable,
                                      const IdentityTest& test) {
  const Integrator integrate(variable, test);
  const std::optional<std::vector<Guess>> terms = integrate(f);
  return terms ? std::optional(simplified(integrate.sum(*terms))) : std::nullopt;
}

std::optional<Formula> exp_of_integral(const Formula& f, const std::string& variable,
                                       const IdentityTest& test,
                                       const std::vector<Formula>& hints) {
  const Integrator integrate(variable, test, hints);
  std::optional<std::vector<Guess>> terms = integrate(f);
  if (!terms) terms = integrate.as_a_whole(f);
  if (!terms) return std::nullopt;
  PowerProduct product;
  for (const Guess& term : *terms) {
    if (term.logarithm) product.multiply(integrate.positive(term.function), term.weight);
  }
  std::erase_if(*terms, [](const Guess& term) { return term.logarithm; });
  product.multiply(call("exp", {simplified(integrate.sum(*terms))}), 1);
  return product.formula();
}

std::optional<Formula> potential_of(const std::vector<Formula>& slopes,
                                    const std::vector<std::string>& variables,
                                    const IdentityTest& test) {
  Formula sum;
  for (std::size_t i = 0; i < slopes.size(); ++i) {
    const Formula rest = slopes[i] - derivative(sum, variables[i]);
    if (test.vanishes(rest)) continue;
    const std::vector<std::string> done(variables.begin(), variables.begin() + std::ptrdiff_t(i));
    const auto matters = [&](const std::string& name) { return test.varies_with(rest, name); };
    if (std::ranges::any_of(done, matters)) return std::nullopt;
    const auto more = antiderivative(test.without_idle(rest, done), variables[i], test);
    if (!more) return std::nullopt;
    sum = sum + *more;
  }
  return sum;
}

}  // namespace ritzkit
