#include <ritzkit/stochastic/families/sampling.hpp>
#include <ritzkit/stochastic/model/distributions.hpp>
#include <ritzkit/stochastic/model/forward.hpp>
#include <ritzkit/stochastic/sparse/recentre.hpp>
#include <ritzkit/stochastic/unsolvable.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace ritzkit::bayes {
namespace {

/// The priors alone, in coordinates without funnels. θ is still a formula in those, and nothing is
/// solved.
std::shared_ptr<const Model> prior_alone(const Model& model) {
  Model prior = model;
  prior.likelihood.clear();
  prior.parameters.clear();
  prior.derived.clear();
  prior.forward->map = nullptr;
  prior.reference = false;
  prior.surely_proper = true;
  prior.one_peak = std::ranges::all_of(prior.prior, [](const Line& line) {
    return line.is_jacobian || (line.distribution && line.distribution->one_peak);
  });
  if (has_hierarchy(prior)) {
    std::optional<Model> standard =
        recentre(prior, Energy(prior), Vector::Zero(prior.dimension)).model;
    if (standard) prior = std::move(*standard);
  }
  prior.derived.clear();
  return std::make_shared<const Model>(std::move(prior));
}

/// 1 for each row of θ at which there is no solution, and otherwise 0.
Array failures(const ForwardMap& map, const Points& theta) {
  Array fails(theta.rows());
  constexpr Index at_once = 32 * ForwardMap::lanes;  // The observables may be many.
  for (Index first = 0; first < theta.rows(); first += at_once) {
    const Index n = std::min(at_once, theta.rows() - first);
    fails.segment(first, n) =
        observe(map, theta.middleRows(first, n)).col(0).isNaN().cast<double>();
  }
  return fails;
}

/// The same, but sooner. Newton's method takes tens of times longer to fail than to converge, and
/// all its lanes wait for the slowest. So the rows are taken in the order of a linear score that
/// tells the failures among the first few from the rest.
Array failures_in_order(const ForwardMap& map, const Points& theta) {
  constexpr Index pilot = 256;  // It finds the failures if they are common enough to cost time.
  if (theta.rows() <= 2 * pilot) return failures(map, theta);
  const Array first = failures(map, theta.topRows(pilot));
  const Points centred = theta.topRows(pilot).rowwise() - theta.topRows(pilot).colwise().mean();
  const Array slopes =
      (centred.colwise() * first).colwise().sum() / centred.square().colwise().sum();
  const Array score = theta.matrix() * slopes.matrix();
  std::vector<Index> rest(theta.rows() - pilot);
  std::iota(rest.begin(), rest.end(), pilot);
  if (score.allFinite()) std::ranges::stable_sort(rest, {}, [&](Index i) { return score(i); });
  Array fails(theta.rows());
  fails.head(pilot) = first;
  fails(rest) = failures(map, theta(rest, Eigen::all));
  return fails;
}

UnsolvableShare share_of_draws(const Posterior& prior, const ForwardMap& map, int draws) {
  const Model& model = prior.model();
  const Sample sample = sample_posterior(prior, {.draws = draws});
  const Array fails = failures_in_order(map, forward_parameters(model, model.own(sample.draws)));
  const double share = fails.mean();
  if (share == 0 || share == 1) return {share};
  constexpr Index chains = MarkovSampler::chains;
  const double effective = mixing(fails.reshaped(chains, fails.size() / chains).transpose()).ess;
  return {share, 2 * std::sqrt(share * (1 - share) / std::max(effective, 1.0))};
}

}  // namespace

std::optional<UnsolvableShare> unsolvable_share(const Model& model, const Monitor& monitor) {
  constexpr double worth_telling = 1e-3;
  // A first look takes a tenth of a second, and one that has found something a little more.
  constexpr double operations_to_look = 5e8, operations_to_count = 1.5e9;
  constexpr double fewest = 128, most_to_look = 4096, most_to_count = 131072;
  constexpr double most_entries = 1e7;  // Of the draws.
  const auto solves = [&](const Line& line) { return uses_observables(model, line.term); };
  if (!may_lack_a_solution(model) || !model.comparability.improper.empty() || model.actions() > 0 ||
      std::ranges::any_of(model.prior, solves))
    return std::nullopt;

  const double cost = Energy(model).cost();
  const auto affordable = [&](double operations, double most) {
    return static_cast<int>(
        std::clamp(std::min(operations / cost, most_entries / model.dimension), fewest, most));
  };
  try {
    const Posterior prior(prior_alone(model), {monitor.stop});
    const ForwardMap& map = *model.forward->map;
    UnsolvableShare cut = share_of_draws(prior, map, affordable(operations_to_look, most_to_look));
    if (cut.share > 0)
      cut = share_of_draws(prior, map, affordable(operations_to_count, most_to_count));
    if (cut.share >= worth_telling) return cut;
  } catch (const SolveError&) {  // The chains found no start in the prior.
  }
  return std::nullopt;
}

std::string note_on(const UnsolvableShare& cut) {
  constexpr const char* cure =
      " To leave nothing out, give a prior under which there is always a solution, such as a "
      "lognormal one for a conductivity.";
  if (cut.share == 1) {
    return std::string(
               "The forward solver finds no solution on nearly all of the prior's mass, and there "
               "the density is zero. So the prior is in effect a small part of the one written, "
               "and ln Z is unfit for comparing models.") +
           cure;
  }
  return fmt::format(
      "The forward solver finds no solution on {:.3g}% (± {:.1g}) of the prior's mass, and there "
      "the density is zero. So the prior is cut off. ln Z is that of the prior as it is written; "
      "for the rest of it scaled to 1, add {:.2g}.{}",
      100 * cut.share, 100 * cut.error, -std::log1p(-cut.share), cure);
}

}  // namespace ritzkit::bayes
