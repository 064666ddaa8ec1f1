#include <ritzkit/common/machine.hpp>
#include <ritzkit/stochastic/reference/chains.hpp>

#include <algorithm>

namespace ritzkit::bayes {

void Chains::lengthen(Index count) {
  constexpr Index chains = Hamiltonian::chains;
  const Index iterations = (count + chains - 1) / chains, back = iterations / 2;
  Points earlier, later;
  both(
      true, [&] { earlier = past_.sample(back); },
      [&] { later = future_.sample(iterations - back); });
  Points all(draws_.rows() + iterations * chains, later.cols());
  for (Index i = 0; i < back; ++i)
    all.middleRows(i * chains, chains) = earlier.middleRows((back - 1 - i) * chains, chains);
  if (draws_.size() > 0) all.middleRows(earlier.rows(), draws_.rows()) = draws_;
  all.bottomRows(later.rows()) = later;
  draws_ = std::move(all);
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
