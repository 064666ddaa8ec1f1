#include <ritzkit/common/machine.hpp>
#include <ritzkit/stochastic/reference/chains.hpp>

#include <algorithm>

namespace ritzkit::bayes {

void Chains::lengthen(Index count) {
  constexpr Index chains = MarkovSampler::chains;
  const Index iterations = (count / stride_ + chains - 1) / chains, back = iterations / 2;
  Points all(draws_.rows() + iterations * chains, past_->dimension());
  const Index known = draws_.rows();
  if (known > 0) all.middleRows(back * chains, known) = draws_;
  draws_ = std::move(all);
  const auto draw = [&](MarkovSampler& sampler, Index row) {
    for (Index skipped = 1; skipped < stride_; ++skipped) static_cast<void>(sampler.next());
    draws_.middleRows<chains>(row) = sampler.next();
  };
  both(
      true,
      [&] {
        for (Index i = back - 1; i >= 0; --i) draw(*past_, i * chains);
      },
      [&] {
        constexpr Index reports = 100;
        for (Index i = back; i < iterations; ++i) {
          const Index done = known + 2 * (i - back) * chains;  // The other end keeps pace.
          if (report_ && (i - back) % (1 + back / reports) == 0) report_(done * stride_, size());
          draw(*future_, known + i * chains);
        }
      });
}

void Chains::thin() {
  constexpr Index chains = MarkovSampler::chains;
  std::vector<Index> kept;
  for (Index row = 0; row < draws_.rows(); ++row) {
    if (row / chains % 2 == 0) kept.push_back(row);
  }
  draws_ = draws_(kept, Eigen::all).eval();
  stride_ *= 2;
}

Mixing mixing(const Points& draws) {
  const Index n = draws.rows() / 2;
  Points halves(n, 2 * draws.cols());
  halves << draws.topRows(n), draws.bottomRows(n);
  const auto length = static_cast<double>(n), count = static_cast<double>(halves.cols());

  const Array means = halves.colwise().mean();
  halves.rowwise() -= means.transpose();
  const double within = halves.square().sum() / (count * (length - 1));
  const double pooled =
      within * (length - 1) / length + (means - means.mean()).square().sum() / (count - 1);
  if (!(within > 0)) return {std::numeric_limits<double>::infinity(), 0};

  const auto correlation = [&](Index lag) {
    const double covariance =
        (halves.topRows(n - lag) * halves.bottomRows(n - lag)).sum() / (count * length);
    return lag == 0 ? 1 : 1 - (within - covariance) / pooled;
  };
  double time = -1, last = 2;
  for (Index lag = 0; lag + 1 < std::min<Index>(n, 2000); lag += 2) {
    last = std::min(last, correlation(lag) + correlation(lag + 1));
    if (last <= 0) break;
    time += 2 * last;
  }
  return {std::sqrt(pooled / within),
          count * length / std::max(time, 1 / std::log10(count * length))};
}

}  // namespace ritzkit::bayes
