#include <ritzkit/stochastic/factors/sweeps.hpp>
#include <ritzkit/stochastic/families/assess.hpp>
#include <ritzkit/stochastic/families/many_factors.hpp>
#include <ritzkit/stochastic/maps/sparse_density.hpp>

#include <fmt/format.h>

namespace ritzkit::bayes {
namespace {

struct Independent {
  Vector mean;
  Array sd;
};

/// The user's start, and otherwise the mean field of a Gaussian near the posterior.
Independent first_factors(const Posterior& posterior) {
  const Model& model = posterior.model();
  Independent start;
  if (posterior.is_large() || model.one_peak) {
    const SparseNormal& normal = posterior.centre().normal;
    start = {normal.mean, conditional_sd(normal)};
  } else {
    const Normal& normal = posterior.survey().peaks[0].normal;
    start = {normal.mean, normal.conditional_sd()};
  }
  constexpr double widest_logarithm = 1;  // Wider, and the means of its exponentials are absurd.
  start.mean = with_start(model, std::move(start.mean));
  for (int j = 0; j < model.dimension; ++j) {
    const Coordinate& c = model.coordinates[j];
    if (c.is_logarithm()) start.sd(j) = std::min(start.sd(j), widest_logarithm);
    if (c.start_sd) start.sd(j) = *c.start_sd * std::exp(-c.bounds.log_slope(start.mean(j)));
  }
  return start;
}

void add_sweeps(const Model& model, const Solution& solution, Row& row) {
  std::vector<std::string> headings;
  for (const char* moment : {"mean of ", "variance of "}) {
    for (int j = 0; j < std::min(model.dimension, most_followed); ++j)
      headings.push_back(moment + model.coordinates[j].name);
  }
  add_iterates(solution, headings, std::identity(), row);
}

}  // namespace

Series fit_many_factors(const Posterior& posterior, const MeanField& method, Series series) {
  return with_row(std::move(series), posterior.monitor(), [&](Row& row, Series& so_far) {
    const Energy& energy = posterior.energy();
    const auto [mean, sd] = first_factors(posterior);
    auto [factors, solution, error, exact] = sweep_factors(
        posterior.model(), posterior.actions(), mean, sd, !energy.has_kinks() && !energy.may_jump(),
        method.solver, posterior.monitor().stop);
    if (!std::isfinite(solution.functional)) throw SolveError(mass_where_posterior_has_none);
    for (const Factor& factor : factors) row.unknowns += factor.masses().size();
    row.functional = solution.functional;
    row.converged = solution.converged;
    row.iterations = solution.iterations;
    row.history = solution.history;
    row.upper_bound = exact && error < most_error_of_a_bound;
    if (!solution.converged)
      so_far.notes.push_back("The sweeps did not converge: " + solution.reason);
    constexpr double worth_a_note = 1e-6;  // It shows in the printed digits.
    if (error > worth_a_note)
      so_far.notes.push_back(fmt::format("The factors' rules give F to about {:.0e}.", error));
    assess(posterior,
           std::make_shared<ProductDensity>(posterior.shared_model(), std::move(factors)), error,
           row);
    constexpr int most_tabulated = 100;
    if (method.solver.keep_iterates || solution.iterations < most_tabulated)
      add_sweeps(posterior.model(), solution, row);
  });
}

}  // namespace ritzkit::bayes
