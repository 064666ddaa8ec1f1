// The two methods that minimise nothing, and share only the row with the rest.

#include <ritzkit/common/machine.hpp>
#include <ritzkit/stochastic/families/assess.hpp>
#include <ritzkit/stochastic/families/family.hpp>
#include <ritzkit/stochastic/reference/chains.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

constexpr Index chains = Hamiltonian::chains;

/// Of one parameter; a sum of them is the worst of each.
struct Diagnosis {
  Mixing worst;
  double error = 0;  ///< The largest standard error of a mean or an sd, in units of the sd.

  void operator+=(const Diagnosis& other) {
    worst = {std::max(worst.rhat, other.worst.rhat), std::min(worst.ess, other.worst.ess)};
    error = std::max(error, other.error);
  }
};

Diagnosis diagnose(const Model& model, const Points& draws) {
  return sum_chunks<Diagnosis>(draws.cols(), 1, [&](Index j, Index /*end*/) {
    const Points u = Points::Map(draws.col(j).data(), chains, draws.rows() / chains).transpose();
    const Mixing centre = mixing(u), spread = mixing((u - u.mean()).abs());
    const Array own = model.coordinates[j].bounds.own(Array(draws.col(j)));
    const Array squares = (own - own.mean()).square();
    const double kurtosis = squares.square().mean() / (squares.mean() * squares.mean());
    return Diagnosis{
        {std::max({1.0, centre.rhat, spread.rhat}), centre.ess},
        std::max(1 / std::sqrt(centre.ess), std::sqrt((kurtosis - 1) / (4 * spread.ess)))};
  });
}

/// Doubles the draws until 0.05 sd is four standard errors, or until that would take too long.
Chains sample_enough(const Posterior& posterior, Hamiltonian& sampler) {
  constexpr double most_operations = 2e10, overhead = 3000;
  const auto affordable = [&] {
    return static_cast<Index>(
        std::clamp(most_operations / ((2 * posterior.energy().cost() + overhead) * sampler.steps()),
                   4000.0, 170000.0));
  };
  sampler.warm_up(affordable() > 10000 ? 300 : 100, 0.85);
  Chains run(sampler, std::min<Index>(10000, affordable()));
  if (run.divergences() * 1000 > run.size()) {  // Shorter steps may get into the narrow places.
    sampler.warm_up(150, 0.98);
    run = Chains(sampler, std::min<Index>(10000, affordable()));
  }
  while (2 * run.size() <= affordable() && run.divergences() * 100 < run.size() &&
         diagnose(posterior.model(), run.draws()).error > 0.0125) {
    run.lengthen(run.size());
  }
  return run;
}

Series fit(Posterior& posterior, const Exact& /*method*/, Series series) {
  return with_row(std::move(series), posterior.monitor(), [&](Row& row, Series& so_far) {
    if (const std::optional<Peak>& gaussian = posterior.closed_form()) {
      row = {.functional = -gaussian->log_mass, .gap = 0, .converged = true};
      return describe(posterior,
                      std::make_shared<NormalDensity>(posterior.shared_model(), gaussian->normal),
                      row);
    }
    const Quadrature& quadrature = posterior.quadrature();
    const double log_evidence = quadrature.log_evidence;
    row.functional = -log_evidence;
    row.converged = quadrature.converged();
    const LogDensity log_density = [energy = posterior.energy(),
                                    log_evidence](const Points& u) -> Array {
      return -energy(u) - log_evidence;
    };
    describe(posterior,
             std::make_shared<LatticeDensity>(posterior.shared_model(), quadrature.lattice,
                                              quadrature.lattice->log_mass, log_density),
             row);
    row.details.set("points", quadrature.lattice->size());
    if (row.converged) row.gap = 0;

    if (quadrature.error > 1e-5) {
      so_far.notes.push_back(fmt::format(
          "The posterior is hard to integrate: with {} points, ln Z is good to about {:.0e}.{}",
          quadrature.lattice->size(), quadrature.error, row.converged ? "" : " Use mcmc."));
    }
  });
}

void plan(Exact& /*method*/, const Limits& limits) { limits.parameters(most_on_lattice, "mcmc"); }

Series fit(Posterior& posterior, const Mcmc& method, Series series) {
  series.size_name = "draws";
  return with_row(std::move(series), posterior.monitor(), [&](Row& row, Series& so_far) {
    posterior.require_proper();
    const Survey& survey = posterior.survey();
    // The Gaussian fit may straddle several peaks, and the steps must suit one.
    const Normal& frame = survey.shares()(0) < 0.99 ? survey.peaks[0].normal : posterior.frame();
    Hamiltonian sampler(posterior.energy(), frame, survey, method.seed);
    if (method.draws) sampler.warm_up(*method.draws <= 4000 ? 100 : 300, 0.85);
    const Chains run =
        method.draws ? Chains(sampler, *method.draws) : sample_enough(posterior, sampler);

    const auto [worst, error] = diagnose(posterior.model(), run.draws());
    const Index n = run.size();
    row.size = method.draws.value_or(n);
    row.iterations = static_cast<int>(n / chains);
    row.converged = worst.rhat < 1.05 && run.divergences() * 100 < n;
    describe(posterior, std::make_shared<Draws>(posterior.shared_model(), run.draws()), row);
    row.details.set("rhat", worst.rhat);
    row.details.set("ess", std::round(worst.ess));
    row.details.set("divergences", run.divergences());
    row.details.set("standard_error", error);

    if (worst.rhat >= 1.01) {
      so_far.notes.push_back(fmt::format(
          "The chains disagree: R̂ is {:.3f}, and should be below 1.01. Ask for more draws.",
          worst.rhat));
    }
    if (run.divergences() > 0) {
      so_far.notes.push_back(fmt::format(
          "{} of {} transitions diverged.{}", run.divergences(), n,
          run.divergences() * 1000 < n ? " So few do little harm."
                                       : " The draws may miss a narrow part of the posterior. In a "
                                         "hierarchical model, write each effect as mu + tau * z "
                                         "with z ~ normal(0, 1)."));
    }
  });
}

void plan(Mcmc& method, const Limits& limits) {
  const int most = 100'000'000 / std::max(limits.model.dimension, 10);
  if (!method.draws || (*method.draws >= 100 && *method.draws <= most)) return;
  limits.fail(fmt::format("takes from 100 to {} draws here, not {}.", most, *method.draws));
}

}  // namespace

const Family<Exact> Exact::family{"exact", fit, nullptr, plan};
const Family<Mcmc> Mcmc::family{"mcmc", fit, nullptr, plan};

}  // namespace ritzkit::bayes
