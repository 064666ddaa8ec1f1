#include <ritzkit/stochastic/model/algebra.hpp>
#include <ritzkit/stochastic/model/distributions.hpp>
#include <ritzkit/stochastic/model/incomplete.hpp>

#include <algorithm>
#include <cmath>

namespace ritzkit::bayes {
namespace laws {
namespace {

using Arguments = Distribution::Arguments;
using std::numbers::ln2;
using std::numbers::pi;
using std::numbers::sqrt2;

Formula square(const Formula& x) { return x * x; }
Formula ln1p(const Formula& x) { return Formula::apply(Op::log1p, {x}); }
Formula logistic(const Formula& x) { return Formula::apply(Op::logistic, {x}); }
Formula angle(const Formula& y, const Formula& x) { return Formula::apply(Op::atan2, {y, x}); }

/// n ln x, which is 0 for n = 0 even at x = 0.
Formula times_ln(const Formula& n, const Formula& x) { return select(equal(n, 0), 0, n * ln(x)); }

Formula ln_choose(const Formula& n, const Formula& k) {
  return ln_gamma(n + 1) - ln_gamma(k + 1) - ln_gamma(n - k + 1);
}

/// ln Γ(x + n) − ln Γ(x), which as a difference would lose all its digits for a large x. It is
/// Stirling's series some steps further up, where that is exact, and the recurrence back down.
Formula ln_rising(const Formula& x, const Formula& n) {
  constexpr int steps = 8;
  const auto correction = [](const Formula& z) {
    const Formula r = 1 / z;
    Formula series;
    for (const double c :
         {-691.0 / 360360, 1.0 / 1188, -1.0 / 1680, 1.0 / 1260, -1.0 / 360, 1.0 / 12})
      series = series * square(r) + c;
    return series * r;
  };
  Formula product = 1;
  for (int i = 0; i < steps; ++i) product = product * (1 + n / (x + i));
  const Formula z = x + steps;
  return (z + n - 0.5) * ln1p(n / z) + n * (ln(z) - 1) + correction(z + n) - correction(z) -
         ln1p(product - 1);
}

LogTails from_odds(const Formula& odds) { return {-softplus(-odds), -softplus(odds)}; }

/// From the cumulative hazard, −ln P(Y > y).
LogTails from_hazard(const Formula& hazard) { return {ln_complement(-hazard), -hazard}; }

struct Normal {
  static Formula log_density(const Formula& y, Arguments a) {
    return -0.5 * square((y - a[0]) / a[1]) - (ln(a[1]) + ln_2pi / 2);
  }
  static LogTails tails(const Formula& y, Arguments a) {
    const Formula x = (y - a[0]) / (sqrt2 * a[1]);
    return {ln_erfc(-x) - ln2, ln_erfc(x) - ln2};
  }
  static Spread spread(Arguments a) { return {a[0], square(a[1])}; }
};

struct HalfNormal {
  static Formula log_density(const Formula& y, Arguments a) {
    return Normal::log_density(y, {{0, a[0]}}) + ln2;
  }
  static LogTails tails(const Formula& y, Arguments a) {
    const Formula x = y / (sqrt2 * a[0]);
    return {ln(Formula::apply(Op::erf, {x})), ln_erfc(x)};
  }
  static Spread spread(Arguments a) {
    return {std::sqrt(2 / pi) * a[0], (1 - 2 / pi) * square(a[0])};
  }
};

struct Lognormal {
  static Formula log_density(const Formula& y, Arguments a) {
    return Normal::log_density(ln(y), a) - ln(y);
  }
  static LogTails tails(const Formula& y, Arguments a) { return Normal::tails(ln(y), a); }
  static Spread spread(Arguments a) {
    const Formula mean = exp(a[0] + square(a[1]) / 2);
    return {mean, square(mean) * Formula::apply(Op::expm1, {square(a[1])})};
  }
};

struct StudentT {
  static Formula log_density(const Formula& y, Arguments a) {
    const Formula& nu = a[0];
    return ln_gamma((nu + 1) / 2) - ln_gamma(nu / 2) - 0.5 * ln(pi * nu) - ln(a[2]) -
           (nu + 1) / 2 * ln1p(square((y - a[1]) / a[2]) / nu);
  }
  static LogTails tails(const Formula& y, Arguments a) {
    return from_odds(student_odds(a[0], (y - a[1]) / a[2]));
  }
  static Spread spread(Arguments a) { return {a[1], square(a[2]) * a[0] / (a[0] - 2), a[0]}; }
};

struct Cauchy {
  static Formula log_density(const Formula& y, Arguments a) {
    return -ln1p(square((y - a[0]) / a[1])) - ln(pi * a[1]);
  }
  static LogTails tails(const Formula& y, Arguments a) {
    return {ln(angle(a[1], a[0] - y) / pi), ln(angle(a[1], y - a[0]) / pi)};
  }
  static Spread spread(Arguments) { return {NAN, NAN, 1}; }
};

struct HalfCauchy : Cauchy {
  static Formula log_density(const Formula& y, Arguments a) {
    return Cauchy::log_density(y, {{0, a[0]}}) + ln2;
  }
  static LogTails tails(const Formula& y, Arguments a) {
    return {ln(2 / pi * angle(y, a[0])), ln(2 / pi * angle(a[0], y))};
  }
};

struct Laplace {
  static Formula log_density(const Formula& y, Arguments a) {
    return -call("abs", {(y - a[0]) / a[1]}) - ln(2 * a[1]);
  }
  static LogTails tails(const Formula& y, Arguments a) {
    const auto below = [](const Formula& z) {
      const Formula negative_part = select(less(z, 0), z, 0);
      return negative_part + ln1p(-0.5 * exp(negative_part - z));
    };
    return {below((y - a[0]) / a[1]), below((a[0] - y) / a[1])};
  }
  static Spread spread(Arguments a) { return {a[0], 2 * square(a[1])}; }
};

struct Exponential {
  static Formula log_density(const Formula& y, Arguments a) { return ln(a[0]) - a[0] * y; }
  static LogTails tails(const Formula& y, Arguments a) { return from_hazard(a[0] * y); }
  static Spread spread(Arguments a) { return {1 / a[0], 1 / square(a[0])}; }
};

struct Weibull {
  static Formula log_hazard(const Formula& y, Arguments a) { return a[0] * (ln(y) - ln(a[1])); }
  static Formula log_density(const Formula& y, Arguments a) {
    const Formula z = log_hazard(y, a);
    return ln(a[0]) - ln(y) + z - exp(z);
  }
  static LogTails tails(const Formula& y, Arguments a) {
    return from_hazard(exp(log_hazard(y, a)));
  }
  static Spread spread(Arguments a) {
    const Formula mean = a[1] * exp(ln_gamma(1 + 1 / a[0]));
    return {mean, square(a[1]) * exp(ln_gamma(1 + 2 / a[0])) - square(mean)};
  }
};

struct Gamma {
  static Formula log_density(const Formula& y, Arguments a) {
    return a[0] * ln(a[1]) - ln_gamma(a[0]) + (a[0] - 1) * ln(y) - a[1] * y;
  }
  static LogTails tails(const Formula& y, Arguments a) {
    return from_odds(gamma_odds(a[0], ln(a[1]) + ln(y)));
  }
  static Spread spread(Arguments a) { return {a[0] / a[1], a[0] / square(a[1])}; }
};

struct InverseGamma {
  static Formula log_density(const Formula& y, Arguments a) {
    return a[0] * ln(a[1]) - ln_gamma(a[0]) - (a[0] + 1) * ln(y) - a[1] * (1 / y);
  }
  static LogTails tails(const Formula& y, Arguments a) {
    return from_odds(-gamma_odds(a[0], ln(a[1]) - ln(y)));
  }
  static Spread spread(Arguments a) {
    const Formula mean = a[1] / (a[0] - 1);
    return {mean, square(mean) / (a[0] - 2), a[0]};
  }
};

struct Beta {
  static Formula log_density(const Formula& y, Arguments a) {
    return ln_gamma(a[0] + a[1]) - ln_gamma(a[0]) - ln_gamma(a[1]) + (a[0] - 1) * ln(y) +
           (a[1] - 1) * ln(1 - y);
  }
  static LogTails tails(const Formula& y, Arguments a) {
    return from_odds(beta_odds(a[0], a[1], ln(y) - ln(1 - y)));
  }
  static Spread spread(Arguments a) {
    const Formula sum = a[0] + a[1];
    return {a[0] / sum, a[0] * a[1] / (square(sum) * (sum + 1))};
  }
};

struct Uniform {
  static Formula log_density(const Formula& y, Arguments a) {
    return within(a[0], y, a[1], -ln(a[1] - a[0]));
  }
  static LogTails tails(const Formula& y, Arguments a) {
    return {ln((y - a[0]) / (a[1] - a[0])), ln((a[1] - y) / (a[1] - a[0]))};
  }
  static Spread spread(Arguments a) { return {(a[0] + a[1]) / 2, square(a[1] - a[0]) / 12}; }
};

struct BinomialLogit {
  static Formula log_density(const Formula& y, Arguments a) {
    return ln_choose(a[0], y) + y * a[1] - a[0] * softplus(a[1]);
  }
  static LogTails tails(const Formula& y, Arguments a) {
    return from_odds(beta_odds(a[0] - y, y + 1, -a[1]));
  }
  static Spread spread(Arguments a) {
    return {a[0] * logistic(a[1]), a[0] * logistic(a[1]) * logistic(-a[1])};
  }
};

struct Binomial {
  static Formula log_density(const Formula& y, Arguments a) {
    return within(0, a[1], 1,
                  ln_choose(a[0], y) + times_ln(y, a[1]) + times_ln(a[0] - y, 1 - a[1]));
  }
  static LogTails tails(const Formula& y, Arguments a) {
    return BinomialLogit::tails(y, {{a[0], ln(a[1]) - ln(1 - a[1])}});
  }
  static Spread spread(Arguments a) { return {a[0] * a[1], a[0] * a[1] * (1 - a[1])}; }
};

struct Bernoulli {
  static Formula log_density(const Formula& y, Arguments a) {
    return within(0, a[0], 1, select(y, ln(a[0]), ln(1 - a[0])));
  }
  static LogTails tails(const Formula&, Arguments a) { return {ln(1 - a[0]), ln(a[0])}; }
  static Spread spread(Arguments a) { return Binomial::spread({{1, a[0]}}); }
};

struct BernoulliLogit {
  static Formula log_density(const Formula& y, Arguments a) {
    return -softplus((1 - 2 * y) * a[0]);
  }
  static LogTails tails(const Formula&, Arguments a) { return from_odds(-a[0]); }
  static Spread spread(Arguments a) { return BinomialLogit::spread({{1, a[0]}}); }
};

struct PoissonLog {
  static Formula log_density(const Formula& y, Arguments a) {
    return y * a[0] - exp(a[0]) - ln_gamma(y + 1);
  }
  static LogTails tails(const Formula& y, Arguments a) {
    return from_odds(-gamma_odds(y + 1, a[0]));
  }
  static Spread spread(Arguments a) { return {exp(a[0]), exp(a[0])}; }
};

struct Poisson {
  static Formula log_density(const Formula& y, Arguments a) {
    return select(less_equal(0, a[0]), times_ln(y, a[0]) - a[0] - ln_gamma(y + 1), -infinity);
  }
  static LogTails tails(const Formula& y, Arguments a) {
    return PoissonLog::tails(y, {{ln(a[0])}});
  }
  static Spread spread(Arguments a) { return {a[0], a[0]}; }
};

/// The failures before φ successes, each of which has the odds φ / mean.
struct NegativeBinomial {
  static Formula log_density(const Formula& y, Arguments a) {
    const Formula odds = ln(a[1]) - ln(a[0]);
    return ln_rising(a[1], y) - ln_gamma(y + 1) - a[1] * softplus(-odds) - y * softplus(odds);
  }
  static LogTails tails(const Formula& y, Arguments a) {
    return from_odds(beta_odds(a[1], y + 1, ln(a[1]) - ln(a[0])));
  }
  static Spread spread(Arguments a) { return {a[0], a[0] + square(a[0]) / a[1]}; }
};

struct Traits {
  bool one_peak = true;
  std::optional<int> least, greatest;
};

template <class Formulas>
Distribution entry(std::string_view name, Support outcome,
                   std::vector<Distribution::Argument> arguments, Traits traits = {}) {
  return {name,
          outcome,
          std::move(arguments),
          Formulas::log_density,
          Formulas::tails,
          Formulas::spread,
          traits.one_peak,
          traits.least,
          traits.greatest};
}

std::vector<Distribution> table() {
  using namespace supports;
  constexpr Traits heavy{.one_peak = false}, up_to_trials{.greatest = 0};
  // clang-format off
  return {
      entry<Normal>("normal", real, {{"mean", real}, {"sd", positive}}),
      entry<HalfNormal>("half_normal", non_negative, {{"scale", positive}}),
      entry<Lognormal>("lognormal", positive, {{"log mean", real}, {"log sd", positive}}),
      entry<StudentT>("student_t", real, {{"degrees of freedom", positive}, {"location", real}, {"scale", positive}}, heavy),
      entry<Cauchy>("cauchy", real, {{"location", real}, {"scale", positive}}, heavy),
      entry<HalfCauchy>("half_cauchy", non_negative, {{"scale", positive}}, heavy),
      entry<Laplace>("laplace", real, {{"location", real}, {"scale", positive}}),
      entry<Exponential>("exponential", non_negative, {{"rate", positive}}),
      entry<Weibull>("weibull", positive, {{"shape", positive}, {"scale", positive}}),
      entry<Gamma>("gamma", positive, {{"shape", positive}, {"rate", positive}}),
      entry<InverseGamma>("inv_gamma", positive, {{"shape", positive}, {"scale", positive}}),
      entry<Beta>("beta", fraction, {{"first shape", positive}, {"second shape", positive}}),
      entry<Uniform>("uniform", real, {{"lower end", real}, {"upper end", real}}, {.least = 0, .greatest = 1}),
      entry<Bernoulli>("bernoulli", binary, {{"probability", probability}}),
      entry<BernoulliLogit>("bernoulli_logit", binary, {{"log odds", real}}),
      entry<Binomial>("binomial", count, {{"trials", count}, {"probability", probability}}, up_to_trials),
      entry<BinomialLogit>("binomial_logit", count, {{"trials", count}, {"log odds", real}}, up_to_trials),
      entry<Poisson>("poisson", count, {{"rate", non_negative}}),
      entry<PoissonLog>("poisson_log", count, {{"log rate", real}}),
      entry<NegativeBinomial>("neg_binomial", count, {{"mean", positive}, {"dispersion", positive}}),
  };
  // clang-format on
}

}  // namespace
}  // namespace laws

const std::vector<Distribution>& distributions() {
  static const std::vector<Distribution> all = laws::table();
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

/// F(b) − F(a) = F(b) S(a) − F(a) S(b) with S = 1 − F, which cancels in neither tail.
Formula log_between(const LogTails& a, const LogTails& b) {
  if (a.below.is(-infinity)) return b.below;
  if (b.above.is(-infinity)) return a.above;
  const Formula larger = b.below + a.above;
  return larger + ln_complement(a.below + b.above - larger);
}

LogTails extended(const LogTails& inside, const Formula& y, const Formula& low, const Formula& high,
                  bool discrete) {
  const auto reaches = discrete ? less_equal : less;
  const Formula from_low = low.is(-infinity) ? 1 : reaches(low, y);
  const Formula before_high = high.is(infinity) ? 1 : less(y, high);
  return {select(from_low, select(before_high, inside.below, 0), -infinity),
          select(from_low, select(before_high, inside.above, -infinity), 0)};
}

std::string Distribution::signature() const {
  std::string list;
  for (const Argument& argument : arguments) (list += list.empty() ? "" : ", ") += argument.name;
  return std::string(name) + "(" + list + ")";
}

Formula Distribution::density(const Formula& y, Arguments values) const {
  const auto below = outcome.closed ? less_equal : less;
  Formula inside = 1;
  if (outcome.bounds.lower > -infinity) inside = inside * below(outcome.bounds.lower, y);
  if (outcome.bounds.upper < infinity) inside = inside * below(y, outcome.bounds.upper);
  if (least) inside = inside * less_equal(values[*least], y);
  if (greatest) inside = inside * less_equal(y, values[*greatest]);
  return select(inside, exp(log_density(y, values)), 0);
}

LogTails Distribution::tails(const Formula& y, Arguments values) const {
  const Formula low = least ? values[*least] : outcome.bounds.lower;
  const Formula high = greatest ? values[*greatest] : outcome.bounds.upper;
  if (y.is(infinity)) return {0, -infinity};
  if (y.is(-infinity)) return {-infinity, 0};
  return extended(inner_tails(outcome.whole ? call("floor", {y}) : y, values), y, low, high,
                  outcome.whole);
}

}  // namespace ritzkit::bayes
