#include <ritzkit/stochastic/model/algebra.hpp>
#include <ritzkit/stochastic/model/distributions.hpp>

#include <algorithm>
#include <cmath>

namespace ritzkit::bayes {
namespace {

using Arguments = std::span<const Formula>;
using std::numbers::ln2;
using std::numbers::pi;

constexpr Support real{"a finite number", {}};
constexpr Support positive{"positive", {.lower = 0}};
constexpr Support non_negative{"zero or more", {.lower = 0}, true};
constexpr Support fraction{"between 0 and 1, and neither of them", {0, 1}};
constexpr Support probability{"from 0 to 1", {0, 1}, true};
constexpr Support binary{"0 or 1", {0, 1}, true, true};
constexpr Support count{"a whole number, zero or more", {.lower = 0}, true, true};

Formula square(const Formula& x) { return x * x; }
Formula ln1p(const Formula& x) { return Formula::apply(Op::log1p, {x}); }
Formula ln_gamma(const Formula& x) { return Formula::apply(Op::lgamma, {x}); }

/// n ln x, which is 0 for n = 0 even at x = 0.
Formula times_ln(const Formula& n, const Formula& x) { return select(equal(n, 0), 0, n * ln(x)); }

Formula within(const Formula& low, const Formula& x, const Formula& high, const Formula& value) {
  return select(less_equal(low, x) * less_equal(x, high), value, -infinity);
}

Formula ln_choose(const Formula& n, const Formula& k) {
  return ln_gamma(n + 1) - ln_gamma(k + 1) - ln_gamma(n - k + 1);
}

Formula normal(const Formula& y, Arguments a) {
  return -0.5 * square((y - a[0]) / a[1]) - (ln(a[1]) + ln_2pi / 2);
}

Formula half_normal(const Formula& y, Arguments a) { return normal(y, {{0, a[0]}}) + ln2; }

Formula lognormal(const Formula& y, Arguments a) { return normal(ln(y), a) - ln(y); }

Formula student_t(const Formula& y, Arguments a) {
  const Formula& nu = a[0];
  return ln_gamma((nu + 1) / 2) - ln_gamma(nu / 2) - 0.5 * ln(pi * nu) - ln(a[2]) -
         (nu + 1) / 2 * ln1p(square((y - a[1]) / a[2]) / nu);
}

Formula cauchy(const Formula& y, Arguments a) {
  return -ln1p(square((y - a[0]) / a[1])) - ln(pi * a[1]);
}

Formula half_cauchy(const Formula& y, Arguments a) { return cauchy(y, {{0, a[0]}}) + ln2; }

Formula laplace(const Formula& y, Arguments a) {
  return -call("abs", {(y - a[0]) / a[1]}) - ln(2 * a[1]);
}

Formula exponential(const Formula& y, Arguments a) { return ln(a[0]) - a[0] * y; }

Formula gamma(const Formula& y, Arguments a) {
  return a[0] * ln(a[1]) - ln_gamma(a[0]) + (a[0] - 1) * ln(y) - a[1] * y;
}

Formula inv_gamma(const Formula& y, Arguments a) {
  return a[0] * ln(a[1]) - ln_gamma(a[0]) - (a[0] + 1) * ln(y) - a[1] * (1 / y);
}

Formula beta(const Formula& y, Arguments a) {
  return ln_gamma(a[0] + a[1]) - ln_gamma(a[0]) - ln_gamma(a[1]) + (a[0] - 1) * ln(y) +
         (a[1] - 1) * ln(1 - y);
}

Formula uniform(const Formula& y, Arguments a) { return within(a[0], y, a[1], -ln(a[1] - a[0])); }

Formula binomial(const Formula& y, Arguments a) {
  return within(0, a[1], 1, ln_choose(a[0], y) + times_ln(y, a[1]) + times_ln(a[0] - y, 1 - a[1]));
}

Formula binomial_logit(const Formula& y, Arguments a) {
  return ln_choose(a[0], y) + y * a[1] - a[0] * softplus(a[1]);
}

Formula bernoulli(const Formula& y, Arguments a) {
  return within(0, a[0], 1, select(y, ln(a[0]), ln(1 - a[0])));
}

Formula bernoulli_logit(const Formula& y, Arguments a) { return -softplus((1 - 2 * y) * a[0]); }

Formula poisson(const Formula& y, Arguments a) {
  return select(less_equal(0, a[0]), times_ln(y, a[0]) - a[0] - ln_gamma(y + 1), -infinity);
}

Formula poisson_log(const Formula& y, Arguments a) {
  return y * a[0] - exp(a[0]) - ln_gamma(y + 1);
}

}  // namespace

const std::vector<Distribution>& distributions() {
  static const std::vector<Distribution> all{
      {"normal", real, {{"mean", real}, {"sd", positive}}, normal},
      {"half_normal", non_negative, {{"scale", positive}}, half_normal},
      {"lognormal", positive, {{"log mean", real}, {"log sd", positive}}, lognormal},
      {"student_t",
       real,
       {{"degrees of freedom", positive}, {"location", real}, {"scale", positive}},
       student_t,
       false},
      {"cauchy", real, {{"location", real}, {"scale", positive}}, cauchy, false},
      {"half_cauchy", non_negative, {{"scale", positive}}, half_cauchy, false},
      {"laplace", real, {{"location", real}, {"scale", positive}}, laplace},
      {"exponential", non_negative, {{"rate", positive}}, exponential},
      {"gamma", positive, {{"shape", positive}, {"rate", positive}}, gamma},
      {"inv_gamma", positive, {{"shape", positive}, {"scale", positive}}, inv_gamma},
      {"beta", fraction, {{"first shape", positive}, {"second shape", positive}}, beta},
      {"uniform", real, {{"lower end", real}, {"upper end", real}}, uniform, true, 0, 1},
      {"bernoulli", binary, {{"probability", probability}}, bernoulli},
      {"bernoulli_logit", binary, {{"log odds", real}}, bernoulli_logit},
      {"binomial", count, {{"trials", count}, {"probability", probability}}, binomial, true, {}, 0},
      {"binomial_logit",
       count,
       {{"trials", count}, {"log odds", real}},
       binomial_logit,
       true,
       {},
       0},
      {"poisson", count, {{"rate", non_negative}}, poisson},
      {"poisson_log", count, {{"log rate", real}}, poisson_log},
  };
  return all;
}

const Distribution* find_distribution(std::string_view name) {
  const auto found = std::ranges::find(distributions(), name, &Distribution::name);
  return found == distributions().end() ? nullptr : &*found;
}

bool Support::contains(double value) const {
  const bool at_end = std::isfinite(value) && (value == bounds.lower || value == bounds.upper);
  return (bounds.contains(value) || (closed && at_end)) && (!whole || value == std::round(value));
}

std::string Distribution::signature() const {
  std::string list;
  for (const Argument& argument : arguments) (list += list.empty() ? "" : ", ") += argument.name;
  return std::string(name) + "(" + list + ")";
}

Formula Distribution::density(const Formula& y, std::span<const Formula> values) const {
  const auto below = outcome.closed ? less_equal : less;
  Formula inside = 1;
  if (outcome.bounds.lower > -infinity) inside = inside * below(outcome.bounds.lower, y);
  if (outcome.bounds.upper < infinity) inside = inside * below(y, outcome.bounds.upper);
  if (least) inside = inside * less_equal(values[*least], y);
  if (greatest) inside = inside * less_equal(y, values[*greatest]);
  return select(inside, exp(log_density(y, values)), 0);
}

}  // namespace ritzkit::bayes
