#pragma once

#include <ritzkit/common/formula/formula.hpp>

#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <optional>

namespace ritzkit::dirichlet {

/// A polynomial in x, y, z with coefficients that are doubles or fractions.
template <class Number>
struct Polynomial {
  using Exponents = std::array<int, 3>;
  std::map<Exponents, Number> terms;  ///< None is zero.

  Polynomial() = default;
  explicit Polynomial(const Number& factor, Exponents exponents = {}) { add(exponents, factor); }

  void add(const Exponents& exponents, const Number& factor) {
    if ((terms[exponents] += factor) == 0) terms.erase(exponents);
  }

  [[nodiscard]] int degree() const {
    int most = 0;
    for (const auto& [e, factor] : terms) most = std::max(most, e[0] + e[1] + e[2]);
    return most;
  }

  [[nodiscard]] Polynomial derivative(int axis) const {
    Polynomial result;
    for (const auto& [exponents, factor] : terms) {
      Exponents lower = exponents;
      if (--lower[axis] >= 0) result.add(lower, factor * exponents[axis]);
    }
    return result;
  }

  friend Polynomial operator+(Polynomial a, const Polynomial& b) {
    for (const auto& [exponents, factor] : b.terms) a.add(exponents, factor);
    return a;
  }

  friend Polynomial operator*(const Polynomial& a, const Polynomial& b) {
    Polynomial result;
    for (const auto& [e, p] : a.terms) {
      for (const auto& [f, q] : b.terms) result.add({e[0] + f[0], e[1] + f[1], e[2] + f[2]}, p * q);
    }
    return result;
  }

  friend Polynomial operator-(const Polynomial& a, const Polynomial& b) {
    return a + Polynomial(Number(-1)) * b;
  }
};

/// Multiplies formulas out, where they are polynomials of moderate degree.
template <class Number>
class Expander {
 public:
  using Result = std::optional<Polynomial<Number>>;
  static constexpr int most_degree = 30;

  /// The coefficient that a constant stands for, if any.
  std::function<std::optional<Number>(double)> number = [](double value) { return Number(value); };
  /// Whether a comparison holds, where that is the same over the region in question.
  std::function<std::optional<bool>(const Formula&)> decide = [](const Formula&) {
    return std::optional<bool>();
  };

  [[nodiscard]] Result operator()(const Formula& f) {
    if (const auto known = done_.find(f.id()); known != done_.end()) return known->second.second;
    return done_.try_emplace(f.id(), f, expand(f)).first->second.second;
  }

 private:
  using P = Polynomial<Number>;

  Result expand(const Formula& f) {
    const std::span arguments = f.arguments();
    if (const auto value = f.constant()) {
      const std::optional<Number> factor = number(*value);
      return factor ? Result(P(*factor)) : Result();
    }
    if (f.op() == Op::variable) {
      const auto axis = std::string("xyz").find(f.name());
      if (axis > 2) return {};
      typename P::Exponents exponents{};
      exponents[axis] = 1;
      return P(Number(1), exponents);
    }
    if (f.op() == Op::less || f.op() == Op::less_equal || f.op() == Op::equal) {
      const std::optional<bool> holds = decide(f);
      if (!holds) return {};
      return *holds ? P(Number(1)) : P();
    }
    const Result a = arguments.empty() ? Result() : (*this)(arguments[0]);
    if (!a) return a;
    if (f.op() == Op::negate) return P() - *a;
    if (f.op() == Op::select && a->degree() == 0)
      return (*this)(arguments[a->terms.empty() ? 2 : 1]);
    if (f.op() == Op::power) return power(*a, arguments[1].constant().value_or(-1));
    const Result b = arguments.size() == 2 ? (*this)(arguments[1]) : Result();
    if (!b) return b;
    if (f.op() == Op::add) return *a + *b;
    if (f.op() == Op::subtract) return *a - *b;
    if (f.op() == Op::multiply && a->degree() + b->degree() <= most_degree) return *a * *b;
    if (f.op() == Op::divide && b->degree() == 0 && !b->terms.empty()) {
      return *a * P(Number(1) / b->terms.begin()->second);
    }
    return {};
  }

  static Result power(const P& base, double exponent) {
    if (exponent < 0 || exponent != std::floor(exponent)) return {};
    if (exponent * std::max(base.degree(), 1) > most_degree) return {};
    P result(Number(1));
    for (int i = 0; i < exponent; ++i) result = result * base;
    return result;
  }

  /// Holding the formula keeps its id from being used again.
  std::map<const void*, std::pair<Formula, Result>> done_;
};

}  // namespace ritzkit::dirichlet
