#include <ritzkit/common/formula/kernels.hpp>

#include <boost/math/special_functions/polygamma.hpp>
#include <xsimd/xsimd.hpp>

#include <cmath>
#include <numbers>
#include <stdexcept>

namespace ritzkit {
namespace {

using Batch = xsimd::batch<double>;
constexpr int width = Batch::size;
static_assert(lanes % width == 0);

// With these, one lambda serves a number and a batch.
using std::abs, std::acos, std::asin, std::atan, std::atan2, std::cos, std::cosh, std::erf,
    std::exp, std::expm1, std::log, std::log1p, std::pow, std::sin, std::sinh, std::sqrt, std::tan,
    std::tanh;
double choose(bool condition, double a, double b) { return condition ? a : b; }
Batch choose(const Batch::batch_bool_type& condition, const Batch& a, const Batch& b) {
  return xsimd::select(condition, a, b);
}

template <class F, class T>
T invoke(const T& a, const T& b, const T& c) {
  if constexpr (std::is_invocable_v<F, T>) {
    return F()(a);
  } else if constexpr (std::is_invocable_v<F, T, T>) {
    return F()(a, b);
  } else {
    return F()(a, b, c);
  }
}

template <class F>
double at_point(double a, double b, double c) {
  return invoke<F>(a, b, c);
}

template <class F>
void point_by_point(const std::array<Operand, 3>& x, int begin, int end, double* result) {
  for (int i = begin; i < end; ++i) {
    result[i] =
        invoke<F>(x[0].data[i & x[0].mask], x[1].data[i & x[1].mask], x[2].data[i & x[2].mask]);
  }
}

/// `Unsure` picks the batches that are left to the C library, which is exact at the edges.
template <class F, class Unsure>
void on_block(const std::array<Operand, 3>& arguments, int count, double* result) {
  const std::array<Operand, 3> x = arguments;
  for (int i = 0; i < count; i += width) {
    const auto load = [&](int k) { return Batch::load_aligned(x[k].data + (i & x[k].mask)); };
    const Batch a = load(0), b = load(1), value = invoke<F>(a, b, load(2));
    if (Unsure()(a, b, value)) [[unlikely]] {
      point_by_point<F>(x, i, std::min(i + width, count), result);
    } else {
      value.store_aligned(result + i);
    }
  }
}

constexpr auto never = [](const Batch&, const Batch&, const Batch&) { return false; };
constexpr auto not_finite = [](const Batch&, const Batch&, const Batch& value) {
  return !xsimd::all(xsimd::abs(value) < Batch(HUGE_VAL));
};
constexpr auto zero_or_not_finite = [](const Batch& a, const Batch& b, const Batch& value) {
  return xsimd::any(a * b == Batch(0.0)) || not_finite(a, b, value);
};

constexpr auto not_positive_or_not_finite = [](const Batch& a, const Batch& b, const Batch& value) {
  return xsimd::any(a <= Batch(0.0)) || not_finite(a, b, value);
};

template <class F, class Unsure = decltype(not_finite)>
Kernel vectorised(F, Unsure = {}) {
  return {at_point<F>, on_block<F, Unsure>};
}

template <class F>
Kernel scalar(F) {
  return {at_point<F>, [](const std::array<Operand, 3>& x, int count, double* result) {
            point_by_point<F>(x, 0, count, result);
          }};
}

/// ln(1 + x) for 0 ≤ x ≤ 1, as the series of 2 atanh(x / (2 + x)). With no range to reduce, it is
/// twice as fast as log1p, and a logistic regression spends half its time here.
template <class T>
T log1p_of_fraction(T x) {
  const T s = x / (T(2.0) + x), s2 = s * s, s4 = s2 * s2;
  T even(0.0), odd(0.0);
#pragma GCC unroll 8
  for (int k = 29; k > 0; k -= 4) {
    even = even * s4 + T(2.0 / k);
    odd = odd * s4 + T(2.0 / (k + 2));
  }
  return s * (even + s2 * odd);
}

/// Further out, the vectorised erfc loses digits.
constexpr auto in_erfc_tail = [](const Batch& a, const Batch& b, const Batch& value) {
  return xsimd::any(a > Batch(5.0)) || not_finite(a, b, value);
};

Batch log_erfc(const Batch& x) { return log(xsimd::erfc(x)); }

/// Where erfc is about to underflow, six terms of its asymptotic series give all digits.
double log_erfc(double x) {
  constexpr double asymptotic = 25;
  if (!(x > asymptotic)) return std::log(std::erfc(x));
  const double t = 1 / (2 * x * x);
  const double series = 1 - t * (1 - 3 * t * (1 - 5 * t * (1 - 7 * t * (1 - 9 * t))));
  return -x * x + std::log(series * std::numbers::inv_sqrtpi / x);
}

double polygamma(double order, double x) {
  namespace policies = boost::math::policies;
  using Quiet = policies::policy<
      policies::domain_error<policies::ignore_error>, policies::pole_error<policies::ignore_error>,
      policies::overflow_error<policies::ignore_error>,
      policies::evaluation_error<policies::ignore_error>,
      policies::rounding_error<policies::ignore_error>, policies::promote_double<false>>;
  if (!std::isfinite(x)) return NAN;
  return boost::math::polygamma(static_cast<int>(order), x, Quiet());
}

}  // namespace

Kernel kernel(Op op) {
  // clang-format off
  switch (op) {
    case Op::add:        return vectorised([](auto a, auto b) { return a + b; }, never);
    case Op::subtract:   return vectorised([](auto a, auto b) { return a - b; }, never);
    case Op::multiply:   return vectorised([](auto a, auto b) { return a * b; }, never);
    case Op::divide:     return vectorised([](auto a, auto b) { return a / b; }, never);
    case Op::negate:     return vectorised([](auto a) { return -a; }, never);
    case Op::power:      return vectorised([](auto a, auto b) { return pow(a, b); }, not_positive_or_not_finite);
    case Op::less:       return vectorised([]<class T>(T a, T b) { return choose(a < b, T(1.0), T(0.0)); }, never);
    case Op::less_equal: return vectorised([]<class T>(T a, T b) { return choose(a <= b, T(1.0), T(0.0)); }, never);
    case Op::equal:      return vectorised([]<class T>(T a, T b) { return choose(a == b, T(1.0), T(0.0)); }, never);
    case Op::select:     return vectorised([]<class T>(T c, T a, T b) { return choose(c == T(0.0), b, a); }, never);
    case Op::sqrt:       return vectorised([](auto a) { return sqrt(a); }, never);
    case Op::exp:        return vectorised([](auto a) { return exp(a); });
    case Op::expm1:      return vectorised([](auto a) { return expm1(a); });
    case Op::round:      return scalar([](double a) { return std::round(a); });
    case Op::log:        return vectorised([](auto a) { return log(a); });
    case Op::log1p:      return vectorised([](auto a) { return log1p(a); });
    case Op::sin:        return vectorised([](auto a) { return sin(a); });
    case Op::cos:        return vectorised([](auto a) { return cos(a); });
    case Op::tan:        return vectorised([](auto a) { return tan(a); });
    case Op::asin:       return vectorised([](auto a) { return asin(a); });
    case Op::acos:       return vectorised([](auto a) { return acos(a); });
    case Op::atan:       return vectorised([](auto a) { return atan(a); });
    case Op::atan2:      return vectorised([](auto a, auto b) { return atan2(a, b); }, zero_or_not_finite);
    case Op::sinh:       return vectorised([](auto a) { return sinh(a); });
    case Op::cosh:       return vectorised([](auto a) { return cosh(a); });
    case Op::tanh:       return vectorised([](auto a) { return tanh(a); });
    case Op::erf:        return vectorised([](auto a) { return erf(a); });
    case Op::logistic:   return vectorised([]<class T>(T a) { return T(1.0) / (T(1.0) + exp(-a)); });
    case Op::softplus:   return vectorised([]<class T>(T a) { return choose(a < T(0.0), T(0.0), a) + log1p_of_fraction(exp(-abs(a))); });
    case Op::lgamma:     return scalar([](double a) { int sign = 0; return lgamma_r(a, &sign); });
    case Op::log_erfc:   return vectorised([](auto a) { return log_erfc(a); }, in_erfc_tail);
    case Op::polygamma:  return scalar([](double n, double a) { return polygamma(n, a); });
    case Op::constant: case Op::variable: case Op::external: break;
  }
  // clang-format on
  throw std::logic_error("this operation has no kernel");
}

}  // namespace ritzkit
