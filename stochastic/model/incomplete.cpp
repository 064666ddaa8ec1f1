#include <ritzkit/common/formula/kernels.hpp>
#include <ritzkit/stochastic/model/algebra.hpp>
#include <ritzkit/stochastic/model/incomplete.hpp>

#include <cmath>
#include <numbers>

namespace ritzkit::bayes {
namespace incomplete {
namespace {

/// Near the mean the terms needed grow as the root of the shape, so this serves shapes up to 10⁸.
constexpr int most_terms = 100'000;
constexpr double last_digit = 3e-16;

double ln_gamma(double x) { return kernel(Op::lgamma).point(x, 0, 0); }
double ln_logistic(double x) { return -kernel(Op::softplus).point(-x, 0, 0); }
double log_odds(double ln_p) { return ln_p - std::log(-std::expm1(ln_p)); }

struct Link {
  double numerator, denominator;
};

/// b₀ + a₁/(b₁ + a₂/(b₂ + …)) by Lentz's method, where link(n) = (aₙ, bₙ). NaN if it does not
/// settle.
template <class Links>
double continued_fraction(double first, const Links& link) {
  constexpr double tiny = 1e-300;  // In place of a zero that is divided by.
  const auto not_zero = [=](double x) { return x == 0 ? tiny : x; };
  double value = not_zero(first), c = value, d = 0;
  for (int n = 1; n <= most_terms && !std::isnan(value); ++n) {
    const auto [a, b] = link(n);
    d = 1 / not_zero(b + a * d);
    c = not_zero(b + a / c);
    value *= c * d;
    if (std::abs(c * d - 1) < last_digit) return value;
  }
  return NAN;
}

/// The series of P below the mean, and Legendre's fraction for 1 − P above it.
double gamma(double a, double ln_x) {
  const double x = std::exp(ln_x);
  if (x == HUGE_VAL) return x;
  const double ln_front = a * ln_x - x - ln_gamma(a);
  if (!(x < a + 1)) {
    const auto link = [&](int n) { return Link{n * (a - n), x + 2 * n + 1 - a}; };
    return -log_odds(ln_front - std::log(continued_fraction(x + 1 - a, link)));
  }
  double term = 1 / a, sum = term;
  for (int n = 1; n <= most_terms; ++n) {
    term *= x / (a + n);
    sum += term;
    if (!(term > last_digit * sum)) return log_odds(ln_front + std::log(sum));
  }
  return NAN;
}

/// ln Iₓ(a, b) by a fraction that settles quickly below the mean.
double ln_lower_beta(double a, double b, double logit_x) {
  const double ln_x = ln_logistic(logit_x), x = std::exp(ln_x);
  const auto link = [&](int n) {
    const int m = n / 2;
    const double factor = n % 2 == 0 ? m * (b - m) : -(a + m) * (a + b + m);
    return Link{factor * x / ((a + n - 1) * (a + n)), 1};
  };
  return a * ln_x + b * ln_logistic(-logit_x) + ln_gamma(a + b) - ln_gamma(a) - ln_gamma(b) -
         std::log(a * continued_fraction(1, link));
}

double beta(double a, double b, double logit_x) {
  const bool below_mean = logit_x < std::log((a + 1) / (b + 1));
  return below_mean ? log_odds(ln_lower_beta(a, b, logit_x))
                    : -log_odds(ln_lower_beta(b, a, -logit_x));
}

/// P(|T| > |t|) = Iₓ(ν/2, ½) at x = ν / (ν + t²).
double student(double nu, double t) {
  const double both_tails =
      ln_logistic(beta(nu / 2, 0.5, std::log(nu) - 2 * std::log(std::abs(t))));
  return std::copysign(log_odds(both_tails - std::numbers::ln2), t);
}

}  // namespace
}  // namespace incomplete

Formula gamma_odds(const Formula& a, const Formula& ln_x) {
  const auto odds = [](std::span<const double> v) {
    const double shape = std::exp(v[0]);
    return incomplete::gamma(shape, v[0] + v[1] / std::sqrt(1 + shape));
  };
  return Formula::external(odds, {ln(a), (ln_x - ln(a)) * pow(1 + a, 0.5)});
}

Formula beta_odds(const Formula& a, const Formula& b, const Formula& logit_x) {
  const auto odds = [](std::span<const double> v) {
    const double p = std::exp(v[0]), q = std::exp(v[1]);
    return incomplete::beta(p, q, v[0] - v[1] + v[2] / std::sqrt(1 + p * q / (p + q)));
  };
  return Formula::external(
      odds, {ln(a), ln(b), (logit_x - ln(a) + ln(b)) * pow(1 + a * b / (a + b), 0.5)});
}

Formula student_odds(const Formula& nu, const Formula& t) {
  const auto odds = [](std::span<const double> v) {
    return incomplete::student(std::exp(v[0]), v[1]);
  };
  return Formula::external(odds, {ln(nu), t});
}

}  // namespace ritzkit::bayes
