#include <ritzkit/stochastic/density/normal.hpp>
#include <ritzkit/stochastic/density/pareto.hpp>
#include <ritzkit/stochastic/model/bounds.hpp>

#include <algorithm>
#include <cmath>

namespace ritzkit::bayes {

double pareto_shape(Array values) {
  constexpr double round_off = 1e-9;  // Relative, of the exponential of a large energy.
  if (values.maxCoeff() - values.minCoeff() <= round_off * values.maxCoeff()) return 0;
  const double count = static_cast<double>(values.size());
  const Index n = static_cast<Index>(std::min(count / 5, 3 * std::sqrt(count)));
  const auto threshold = values.end() - n - 1;
  std::nth_element(values.begin(), threshold, values.end());
  std::sort(threshold + 1, values.end());
  const double greatest = values(values.size() - 1);
  if (n < 5 || !(greatest - *threshold > round_off * std::abs(*threshold)))
    return 0;  // There is no tail.
  const Index above = values.end() - std::upper_bound(threshold + 1, values.end(), *threshold);
  if (above <= 4) return infinity;
  const Array tail = values.tail(above) - *threshold;

  // With b = k / scale given, the likelihood is largest at k = mean ln(1 + b x). Average over b.
  const auto shape = [&](double b) { return (1 + b * tail).log().mean(); };
  const double quartile = tail(above / 4 - 1);
  const double size = static_cast<double>(above);
  Array b(30), log_likelihood(30);
  for (int j = 0; j < b.size(); ++j) {
    b(j) = (std::sqrt(30 / (j + 0.5)) - 1) / (3 * quartile) - 1 / tail(above - 1);
    const double k = shape(b(j));
    log_likelihood(j) = k == 0 ? -infinity : size * (std::log(b(j) / k) - k - 1);
  }
  const double k = shape((b * exp_or_zero(log_likelihood - log_sum_exp(log_likelihood))).sum());
  return (size * k + 5) / (size + 10);  // Vehtari et al.'s weak prior, around ½.
}

double pareto_limit(Index count) { return std::min(1 - 1 / std::log10(count), 0.7); }

}  // namespace ritzkit::bayes
