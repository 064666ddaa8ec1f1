#include "known_posteriors.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

namespace ritzkit::bayes {
namespace {

using std::numbers::pi;
using Numbers = std::vector<double>;
using Quantities = std::map<std::string, KnownPosterior::Quantity>;

class Random {
 public:
  explicit Random(int seed) : engine_(seed) {}

  double uniform(double from, double to) {
    return from + (to - from) * (static_cast<double>(engine_() >> 11) + 0.5) * 0x1p-53;
  }
  double magnitude(double from, double to) { return from * std::pow(to / from, uniform(0, 1)); }
  int whole(int from, int to) { return static_cast<int>(std::floor(uniform(from, to + 1))); }
  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform(0, 1)));
    return radius * std::cos(uniform(0, 2 * pi));
  }

 private:
  std::mt19937_64 engine_;
};

double ln_normal(double x, double mean, double sd) {
  return -(x - mean) * (x - mean) / (2 * sd * sd) - std::log(sd * std::sqrt(2 * pi));
}

double phi(double z) { return std::exp(-z * z / 2) / std::sqrt(2 * pi); }
double big_phi(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

Observed column(const std::string& name, const Numbers& values) {
  return {name, Array(Array::Map(values.data(), std::ssize(values)))};
}

/// A part of a posterior: a component of a mixture, or one point of a grid.
struct Part {
  double log_mass = 0;
  Quantities moments;
};

KnownPosterior mixed(Problem problem, std::vector<Part> parts) {
  const double top = std::ranges::max(parts, {}, &Part::log_mass).log_mass;
  std::erase_if(parts, [&](const Part& part) { return part.log_mass < top - 60; });
  double total = 0;
  for (const Part& part : parts) total += std::exp(part.log_mass - top);
  KnownPosterior known{std::move(problem), top + std::log(total)};
  for (const auto& [name, unused] : parts[0].moments) {
    double mean = 0, variance = 0;
    for (const Part& part : parts)
      mean += std::exp(part.log_mass - known.log_evidence) * part.moments.at(name).mean;
    for (const Part& part : parts) {
      const auto [centre, sd] = part.moments.at(name);
      variance += std::exp(part.log_mass - known.log_evidence) *
                  (sd * sd + (centre - mean) * (centre - mean));
    }
    known.moments[name] = {mean, std::sqrt(variance)};
  }
  return known;
}

/// The midpoint rule. Cells that are not far below the highest are split until the peaks are
/// resolved: `first` of them must only be enough to see each peak's slopes.
KnownPosterior on_grid(Problem problem, double from, double to, int first,
                       const std::function<Part(double)>& at) {
  constexpr int split = 16;
  const double h = (to - from) / first;
  Numbers heights(first);
  for (int i = 0; i < first; ++i) heights[i] = at(from + (i + 0.5) * h).log_mass;
  const double top = std::ranges::max(heights);
  std::vector<Part> parts;
  for (int i = 0; i < first; ++i) {
    if (std::max({heights[std::max(i - 1, 0)], heights[i], heights[std::min(i + 1, first - 1)]}) <
        top - 40)
      continue;
    for (int k = 0; k < split; ++k) {
      parts.push_back(at(from + (i + (k + 0.5) / split) * h));
      parts.back().log_mass += std::log(h / split);
    }
  }
  return mixed(std::move(problem), std::move(parts));
}

/// y = Σ bⱼ xⱼ + noise with bⱼ ~ N(0, prior²), by one Kalman update for each row. The mass is the
/// evidence, and the coefficients are named b1, b2, …
Part regression(const std::vector<Numbers>& x, const Numbers& y, double prior, double noise) {
  const std::size_t k = x.size();
  Numbers mean(k), gain(k), covariance(k * k);
  for (std::size_t j = 0; j < k; ++j) covariance[j * k + j] = prior * prior;
  Part part;
  for (std::size_t i = 0; i < y.size(); ++i) {
    double forecast = 0, variance = noise * noise;
    for (std::size_t a = 0; a < k; ++a) {
      gain[a] = 0;
      for (std::size_t b = 0; b < k; ++b) gain[a] += covariance[a * k + b] * x[b][i];
      forecast += mean[a] * x[a][i];
      variance += gain[a] * x[a][i];
    }
    part.log_mass += ln_normal(y[i], forecast, std::sqrt(variance));
    for (std::size_t a = 0; a < k; ++a) {
      mean[a] += gain[a] * (y[i] - forecast) / variance;
      for (std::size_t b = 0; b < k; ++b) covariance[a * k + b] -= gain[a] * gain[b] / variance;
    }
  }
  for (std::size_t j = 0; j < k; ++j)
    part.moments["b" + std::to_string(j + 1)] = {mean[j], std::sqrt(covariance[j * k + j])};
  return part;
}

/// Adds the coefficients b1 … bk and their priors.
void add_coefficients(Problem& problem, int k, double prior) {
  for (int j = 1; j <= k; ++j) {
    problem.parameters.emplace_back(fmt::format("b{}", j));
    problem.model.value += fmt::format("b{} ~ normal(0, {})\n", j, prior);
  }
}

/// One to five Poisson rates with gamma priors, in any units.
KnownPosterior conjugate_rates(Random& random) {
  KnownPosterior known;
  for (int j = random.whole(1, 5); j > 0; --j) {
    const double shape = random.magnitude(0.7, 20), rate = random.magnitude(1e-4, 1e4);
    const double exposure = rate * random.magnitude(0.1, 100);
    const int events = random.whole(0, 30);
    const std::string name = fmt::format("r{}", j);
    known.problem.parameters.emplace_back(name + " > 0");
    known.problem.model.value += fmt::format("{0} ~ gamma({1}, {2})\n{3} ~ poisson({4} * {0})\n",
                                             name, shape, rate, events, exposure);
    const double a = shape + events, b = rate + exposure;
    known.moments[name] = {a / b, std::sqrt(a) / b};
    known.log_evidence += shape * std::log(rate) + events * std::log(exposure) - a * std::log(b) +
                          std::log(std::tgamma(a) / std::tgamma(shape) / std::tgamma(events + 1));
  }
  return known;
}

/// Two to four Gaussian peaks of unlike widths and masses, in one to five dimensions.
KnownPosterior separate_peaks(Random& random) {
  const int d = random.whole(1, 5);
  const double unit = random.magnitude(0.01, 100), apart = random.magnitude(2, 50);
  Problem problem;
  for (int j = 0; j < d; ++j) problem.parameters.emplace_back(fmt::format("x{}", j));
  std::vector<Part> parts(random.whole(2, 4));
  std::vector<std::string> terms;
  for (Part& part : parts) {
    const double weight = random.magnitude(0.05, 1), width = unit * random.magnitude(0.1, 1);
    part.log_mass = std::log(weight);
    terms.push_back(fmt::format("{}", weight));
    for (const Text& name : problem.parameters) {
      const double mean = unit * apart * random.normal(), sd = width * random.magnitude(0.5, 2);
      part.moments[name.value] = {mean, sd};
      terms.back() += fmt::format(" * normal_pdf({}, {}, {})", name.value, mean, sd);
    }
  }
  problem.energy = fmt::format("-log({})", fmt::join(terms, " + "));
  return mixed(std::move(problem), std::move(parts));
}

/// A regression whose intercept is about as far from its prior as gives σ two peaks of like mass.
KnownPosterior prior_against_data(Random& random) {
  const int k = random.whole(1, 5), n = random.whole(12, 40);
  const double prior = random.magnitude(3, 30);
  const double intercept =
      prior * std::sqrt(2 * n * std::log(10 * prior)) * random.uniform(0.6, 1.2);
  Problem problem{.parameters = {"sigma > 0"}, .model = "sigma ~ half_cauchy(5)\n"};
  add_coefficients(problem, k, prior);
  std::vector<Numbers> x(k, Numbers(n, 1));
  Numbers y(n);
  for (double& value : y) value = intercept + random.normal();
  problem.model.value += "y ~ normal(b1";
  for (int j = 1; j < k; ++j) {
    for (double& value : x[j]) value = random.normal();
    problem.data.push_back(column(fmt::format("x{}", j), x[j]));
    problem.model.value += fmt::format(" + b{} * x{}", j + 1, j);
  }
  problem.model.value += ", sigma)";
  problem.data.push_back(column("y", y));
  return on_grid(std::move(problem), -4, 12, 160, [&](double ln_sigma) {
    const double sigma = std::exp(ln_sigma);
    Part part = regression(x, y, prior, sigma);
    part.log_mass += std::log(sigma * 2 / (5 * pi * (1 + sigma * sigma / 25)));
    part.moments["sigma"] = {sigma};
    return part;
  });
}

using Shape = std::function<double(double w, double t)>;

/// y = b1 f₁(w, t) + b2 f₂(w, t) + noise, with w uniform between the `ends`.
KnownPosterior curve_fit(Random& random, const std::string& curve, const std::vector<Shape>& shapes,
                         const Numbers& t, std::array<double, 2> ends, double truth, double noise) {
  const double size = random.magnitude(0.01, 1000), prior = size * random.magnitude(1, 30);
  const auto table = [&](double w) {
    std::vector<Numbers> x(shapes.size(), t);
    for (std::size_t j = 0; j < x.size(); ++j) {
      for (double& value : x[j]) value = shapes[j](w, value);
    }
    return x;
  };
  Numbers y(t.size());
  for (const Numbers& f : table(truth)) {
    const double b = size * random.uniform(0.5, 1);
    for (std::size_t i = 0; i < y.size(); ++i) y[i] += b * f[i];
  }
  for (double& value : y) value += size * noise * random.normal();
  Problem problem{.parameters = {"w"},
                  .data = {column("t", t), column("y", y)},
                  .model = fmt::format("w ~ uniform({}, {})\ny ~ normal({}, {})\n", ends[0],
                                       ends[1], curve, size * noise)};
  add_coefficients(problem, static_cast<int>(shapes.size()), prior);
  return on_grid(std::move(problem), ends[0], ends[1], 2000, [&](double w) {
    Part part = regression(table(w), y, prior, size * noise);
    part.log_mass -= std::log(ends[1] - ends[0]);
    part.moments["w"] = {w};
    return part;
  });
}

Numbers times(Random& random, int count, double span) {
  Numbers t(count);
  for (double& value : t) value = random.uniform(0, span);
  return t;
}

/// A frequency among up to 50 cycles, from strong to all but lost in the noise.
KnownPosterior unknown_frequency(Random& random) {
  const double span = random.magnitude(1, 1000), most = random.uniform(50, 300) / span;
  const Numbers t = times(random, random.whole(12, 30), span);
  const double truth = most * random.uniform(0.1, 0.9), noise = random.magnitude(0.2, 1.5);
  return curve_fit(random, "b1 * sin(w * t) + b2 * cos(w * t)",
                   {[](double w, double s) { return std::sin(w * s); },
                    [](double w, double s) { return std::cos(w * s); }},
                   t, {0, most}, truth, noise);
}

/// A narrow line somewhere on a level background.
KnownPosterior unknown_place(Random& random) {
  const double span = random.magnitude(1, 1000), width = span * random.magnitude(0.02, 0.1);
  const Numbers t = times(random, 40, span);
  const double truth = span * random.uniform(0.1, 0.9), noise = random.magnitude(0.05, 0.5);
  return curve_fit(
      random, fmt::format("b1 + b2 * exp(-((t - w) / {})^2)", width),
      {[](double, double) { return 1.0; },
       [=](double w, double s) { return std::exp(-(s - w) * (s - w) / (width * width)); }},
      t, {0, span}, truth, noise);
}

/// A curve that saturates, which leaves a curved ridge and a plateau.
KnownPosterior unknown_rate(Random& random) {
  const double span = random.magnitude(0.01, 1e4), truth = random.magnitude(0.5, 5) / span;
  const Numbers t = times(random, random.whole(6, 20), span);
  const double noise = random.magnitude(0.01, 0.2);
  return curve_fit(random, "b1 * (1 - exp(-w * t))",
                   {[](double w, double s) { return -std::expm1(-w * s); }}, t, {0, 30 / span},
                   truth, noise);
}

/// Two to six groups with unit noise, written with its funnel or without.
KnownPosterior hierarchy(Random& random) {
  const int groups = random.whole(2, 6);
  const double spread = random.magnitude(0.3, 5), prior = random.magnitude(1, 10);
  const bool centred = random.whole(0, 1) == 1;
  Numbers y(groups);
  for (double& value : y) value = 1 + spread * random.normal();
  Problem problem{.parameters = {"tau > 0", fmt::format("z[{}]", groups)},
                  .data = {column("y", y)},
                  .model = centred ? "z ~ normal(b1, tau)\ny ~ normal(z, 1)\n"
                                   : "z ~ normal(0, 1)\ny ~ normal(b1 + tau * z, 1)\n"};
  problem.model.value += fmt::format("tau ~ half_normal({})\n", prior);
  add_coefficients(problem, 1, prior);
  return on_grid(std::move(problem), 0, 12 * prior, 200, [&](double tau) {
    Part part = regression({Numbers(groups, 1)}, y, prior, std::hypot(1, tau));
    part.log_mass += std::log(2) + ln_normal(tau, 0, prior);
    part.moments["tau"] = {tau};
    return part;
  });
}

/// Cauchy readings in clusters, a censored one, and the probability of a narrow interval.
KnownPosterior outliers(Random& random) {
  Numbers y(random.whole(2, 6));
  const double apart = random.magnitude(1, 30), limit = apart * random.normal();
  for (double& value : y) value = apart * random.whole(-1, 1) + random.normal();
  const double side = random.whole(0, 1) == 0 ? -1 : 1, low = std::round(y[0]), high = low + 0.125;
  Problem problem{
      .parameters = {"m"},
      .data = {column("y", y)},
      .model =
          fmt::format("m ~ normal(0, 20)\ny ~ cauchy(m, 1)\ninside = {} < m and m < {}", low, high),
      .energy = fmt::format("-log(0.5 + {} * erf((m - {}) / (8 * sqrt(2))))", side / 2, limit)};
  KnownPosterior known = on_grid(std::move(problem), -200, 200, 400, [&](double m) {
    Part part{ln_normal(m, 0, 20) + std::log(big_phi(side * (m - limit) / 8))};
    for (const double value : y) part.log_mass -= std::log(pi * (1 + (value - m) * (value - m)));
    part.moments = {{"m", {m}}, {"inside", {low < m && m < high ? 1.0 : 0.0}}};
    return part;
  });
  constexpr double too_rare = 1e-4;  // For an sd that is more than the error of the sums.
  if (known.moments.at("inside").sd < too_rare) known.moments.erase("inside");
  return known;
}

/// a < b, beside up to three free parameters. The difference is a truncated normal.
KnownPosterior ordered_pair(Random& random) {
  const double sd = random.magnitude(0.01, 100), mean = 10 * sd * random.normal();
  const double z = random.uniform(-2, 2), lead = z * sd * std::numbers::sqrt2;
  KnownPosterior known{
      {.parameters = {"a", "b"},
       .model = fmt::format("a ~ normal({0}, {2})\nb ~ normal({1}, {2})\n", mean, mean + lead, sd),
       .energy = "-log(a < b)"},
      std::log(big_phi(z))};
  add_coefficients(known.problem, random.whole(0, 3), 1);
  const double hazard = phi(z) / big_phi(z), push = sd * hazard / std::numbers::sqrt2;
  const double spread = sd * std::sqrt(1 - hazard * (z + hazard) / 2);
  known.moments = {{"a", {mean - push, spread}}, {"b", {mean + lead + push, spread}}};
  return known;
}

}  // namespace

KnownPosterior known_posterior(int seed) {
  constexpr std::array<KnownPosterior (*)(Random&), known_kinds> kinds{
      conjugate_rates, separate_peaks, prior_against_data, unknown_frequency, unknown_place,
      unknown_rate,    hierarchy,      outliers,           ordered_pair};
  Random random(seed);
  return kinds.at(seed % known_kinds)(random);
}

}  // namespace ritzkit::bayes
