#include <ritzkit/common/core/error.hpp>
#include <ritzkit/stochastic/divergence.hpp>

#include <cmath>

namespace ritzkit::bayes {

double divergence(const Array& q, const Array& p) {
  const auto is_distribution = [](const Array& w) {
    return w.allFinite() && (w >= 0).all() && w.sum() > 0;
  };
  if (q.size() != p.size() || !is_distribution(q) || !is_distribution(p)) {
    throw InputError({},
                     "a divergence needs two lists of one length, with weights that are not "
                     "negative and not all zero.");
  }
  const Array a = q / q.sum(), b = p / p.sum();
  double sum = 0;
  for (Index i = 0; i < a.size(); ++i) {
    if (a(i) > 0) sum += a(i) * (std::log(a(i)) - std::log(b(i)));
  }
  return sum;
}

double divergence(const DensityFunction& q, const DensityFunction& p, const Rule& rule) {
  return divergence(rule.weights * q(rule.points), rule.weights * p(rule.points));
}

}  // namespace ritzkit::bayes
