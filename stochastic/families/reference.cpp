// The two methods that minimise nothing, and share only the row with the rest.

#include <ritzkit/stochastic/families/assess.hpp>
#include <ritzkit/stochastic/families/family.hpp>
#include <ritzkit/stochastic/families/sampling.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

Series fit(const Posterior& posterior, const Exact& /*method*/, Series series) {
  return with_row(std::move(series), posterior.monitor(), [&](Row& row, Series& so_far) {
    if (const std::optional<Peak>& gaussian = posterior.closed_form()) {
      row = {.functional = -gaussian->log_mass, .gap = 0, .converged = true};
      diagnostics(row).evidence = {gaussian->log_mass};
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
    if (row.converged) diagnostics(row).evidence = {log_evidence, quadrature.error};

    constexpr double worth_a_note = lattice_tolerance / 10;  // No lattice aims so low.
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
    Sample run = sample_posterior(posterior, method);
    const auto [worst, error] = run.diagnosis;
    const Index n = run.transitions;
    row.size = method.draws.value_or(run.draws.rows());
    row.iterations = static_cast<int>(n / Draws::chains);
    constexpr double good_rhat = 1.01;  // As Vehtari et al. ask.
    row.converged = run.has_mixed();
    const ChainCheck check{worst.rhat, std::round(worst.ess), run.divergences, error, run.passes()};
    describe(posterior, std::make_shared<Draws>(posterior.shared_model(), std::move(run.draws)),
             row);
    diagnostics(row).chains = check;
    diagnostics(row).evidence = run.evidence;
    row.details.set("rhat", check.rhat);
    row.details.set("ess", check.ess);
    row.details.set("divergences", check.divergences);
    row.details.set("standard_error", check.standard_error);

    if (run.collapsed) {
      so_far.notes.emplace_back(
          "The chains ran with the Gaussian parameters integrated out, and those were then drawn "
          "exactly. On all parameters together they did not mix well.");
    }
    if (run.contradicted) {
      so_far.notes.emplace_back(
          "The chains agree with each other, but not with the energy's gradient: they keep out of "
          "some part of the posterior, or it ends at a wall. Declare any such wall as a bound.");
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
                                     : " The draws may miss a narrow part of the posterior. Give "
                                       "the scales priors that keep them away from zero."));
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
