// The two methods that minimise nothing, and share only the row with the rest.

#include <ritzkit/stochastic/families/assess.hpp>
#include <ritzkit/stochastic/families/family.hpp>
#include <ritzkit/stochastic/families/sampling.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

Series fit(const Posterior& posterior, const Exact& /*method*/, Series series) {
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

    constexpr double worth_a_note = 1e-5;  // It shows in the printed digits.
    if (quadrature.error > worth_a_note) {
      so_far.notes.push_back(fmt::format(
          "The posterior is hard to integrate: with {} points, ln Z is good to about {:.0e}.",
          quadrature.lattice->size(), quadrature.error));
    }
  });
}

void plan(Exact& /*method*/, const Limits& limits) { limits.parameters(most_on_lattice, "mcmc"); }

Series fit(const Posterior& posterior, const Mcmc& method, Series series) {
  series.size_name = "draws";
  return with_row(std::move(series), posterior.monitor(), [&](Row& row, Series& so_far) {
    posterior.require_proper();
    const Sample run = sample_posterior(posterior, method);
    const auto [worst, error] = run.diagnosis;
    const Index n = run.draws.rows();
    row.size = method.draws.value_or(n);
    row.iterations = static_cast<int>(n / Hamiltonian::chains);
    // Vehtari et al. ask for the first R̂; beyond the second the chains have plainly not mixed.
    constexpr double good_rhat = 1.01, most_rhat = 1.05;
    row.converged = worst.rhat < most_rhat && run.divergences * 100 < n;
    describe(posterior, std::make_shared<Draws>(posterior.shared_model(), run.draws), row);
    const ChainCheck check{worst.rhat, std::round(worst.ess), run.divergences, error};
    diagnostics(row).chains = check;
    row.details.set("rhat", check.rhat);
    row.details.set("ess", check.ess);
    row.details.set("divergences", check.divergences);
    row.details.set("standard_error", check.standard_error);

    if (run.collapsed) {
      so_far.notes.emplace_back(
          "The chains ran with the Gaussian parameters integrated out, and those were then drawn "
          "exactly. On all parameters together they did not mix well.");
    }
    if (worst.rhat >= good_rhat) {
      so_far.notes.push_back(fmt::format(
          "The chains disagree: R̂ is {:.3f}, and should be below 1.01. Ask for more draws.",
          worst.rhat));
    }
    if (run.divergences > 0) {
      so_far.notes.push_back(fmt::format(
          "{} of {} transitions diverged.{}", run.divergences, n,
          run.divergences * 1000 < n ? " So few do little harm."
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

const Family<Exact> Exact::family{"exact", fit, plan};
const Family<Mcmc> Mcmc::family{"mcmc", fit, plan, "MCMC"};

}  // namespace ritzkit::bayes
