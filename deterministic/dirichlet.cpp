#include <ritzkit/common/machine.hpp>
#include <ritzkit/deterministic/checks/checks.hpp>
#include <ritzkit/deterministic/details.hpp>
#include <ritzkit/deterministic/dirichlet.hpp>
#include <ritzkit/deterministic/findings.hpp>
#include <ritzkit/deterministic/floating.hpp>
#include <ritzkit/deterministic/modes/judge.hpp>
#include <ritzkit/deterministic/outputs/outputs.hpp>
#include <ritzkit/deterministic/outputs/probes.hpp>
#include <ritzkit/deterministic/plan.hpp>
#include <ritzkit/deterministic/point_sources.hpp>
#include <ritzkit/deterministic/summary.hpp>
#include <ritzkit/deterministic/weighted/weighted.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace ritzkit::dirichlet {
namespace {

constexpr const char* unanswered =
    "No method gave an answer that could be checked, so do not rely on these rows. The solution "
    "may be too singular, or its data too fine; see \"What stays unanswered\" in the manual.";

constexpr const char* infinite_at_sources =
    "The solution is infinite at a point source, and so is its energy, so F is not reported. The "
    "known singular part is split off, and the methods solve for the rest; the gap is theirs.";

/// The last solution of any series, or null.
const Potential* any_solution(const std::vector<Fit>& fits) {
  const Potential* found = nullptr;
  for (const Fit& fit : fits) {
    for (const Row& row : fit.series.rows) {
      if (row.trial) found = dynamic_cast<const Potential*>(row.trial.get());
    }
  }
  return found;
}

/// What fluxes alone leave to be done once there is a mesh to integrate on.
void settle_constant(const PosedProblem& stated, const Findings& found, KnownPart& singular,
                     std::vector<std::string>& notes) {
  const Potential* phi = any_solution(found.fits);
  if (!phi) return;
  const bool meshed = std::holds_alternative<Mesh>(stated.domain);
  if (meshed && !stated.functional) notes.push_back(check_balance(stated, *phi));
  if (singular.sources.empty()) return;
  const ZeroPotential none;
  singular.known = singular.known - mean_of(singular, stated, meshed ? *phi : none);
}

void learn_outputs(Findings& found, Outputs& outputs) {
  if (found.unweighted) return outputs.learn_from(*found.unweighted);
  const auto learn = [&] {
    for (const Fit& fit : found.fits) outputs.learn_from(fit);
    if (found.reference) outputs.learn_from(*found.reference);
  };
  learn();
  if (!outputs.need_reference()) return;
  found.consult_reference();
  learn();
}

/// Whether the gaps, and all that is estimated from them, hardly see a part of the domain.
bool has_blind_gaps(const PosedProblem& problem) {
  return problem.equation && problem.has_functional && problem.equation->steep &&
         !problem.eigenproblem;
}

std::string blind_gaps_note(const Findings& found) {
  return std::string(
             "F and the gaps are weighted by the integrating factor μ, which varies more than a "
             "thousandfold, so they hardly see the error in a part of the domain. ") +
         (found.unweighted ? "The answer is the row whose values are nearest to a finer solution "
                             "over the whole domain, and need not have the least gap."
                           : "There is no finer solution to show which row is best there.");
}

/// From the solutions that the run has anyway.
Value estimate_probe_errors(const PosedProblem& problem, const Findings& found, const Row& row) {
  ProbeErrors errors(problem);
  if (found.unweighted) {
    errors.learn_from(*found.unweighted);
    errors.learn_from(*found.unweighted->minimum);
  } else if (!has_blind_gaps(problem)) {
    for (const Fit& fit : found.fits) errors.learn_from(fit);
    if (found.reference) errors.learn_from(*found.reference);
    if (!problem.eigenproblem) errors.learn_from(found.minimum);
  }
  return errors.of(row);
}

/// An answer is trustworthy only if its outputs are.
void judge_outputs(Outputs& outputs, Findings& found, Verdict& verdict) {
  const Row& row = found.fits[verdict.fit].series.rows[verdict.row];
  const std::vector<std::string> doubtful = outputs.unconfirmed(row);
  if (doubtful.empty() || !verdict.trustworthy) return;
  verdict.trustworthy = false;
  found.notes.push_back(fmt::format(
      "The solution passed its checks, but these outputs could not be shown to be right to 0.5%: "
      "{}. They may be infinite, like the gradient at a re-entrant corner, the flux beside a jump "
      "in the boundary values, or the solution at a point source.",
      fmt::join(doubtful, ", ")));
}

}  // namespace

Comparison compare(const PosedProblem& stated, const std::vector<Method>& methods,
                   const Monitor& monitor) {
  const bool named = !methods.empty(), has_sources = !stated.point_sources.empty();
  if (!named && has_steep_factor(stated))
    return compare(without_steep_functional(stated), methods, monitor);
  SplitProblem split = has_sources ? split_off_sources(stated) : SplitProblem();
  const PosedProblem& problem = has_sources ? split.regular : stated;
  Comparison comparison{.notes = stated.notes};
  if (has_sources) comparison.notes.emplace_back(infinite_at_sources);

  Findings found(problem, methods, monitor);
  if (process_rank().index > 0) return comparison;  // The first rank reports.
  if (const auto plain = named ? std::nullopt : without_unbounded_functional(stated, found.fits))
    return compare(*plain, methods, monitor);
  if (problem.floating) settle_constant(stated, found, split.singular, comparison.notes);
  Outputs outputs(problem, split.singular);
  learn_outputs(found, outputs);

  const TrialFunction* truth =
      found.unweighted ? found.unweighted->minimum->solution.get() : nullptr;
  std::optional<Verdict> verdict = judge(problem, found.fits, found.minimum, truth);
  if (has_blind_gaps(problem)) found.notes.push_back(blind_gaps_note(found));
  if (!named && !(verdict && verdict->trustworthy)) found.notes.emplace_back(unanswered);
  if (verdict) judge_outputs(outputs, found, *verdict);
  if (verdict && has_sources) verdict->error.reset();
  Value probe_errors;
  if (verdict && problem.probes.rows() > 0 && !stated.exact) {
    const Row& best = found.fits[verdict->fit].series.rows[verdict->row];
    probe_errors = estimate_probe_errors(problem, found, best);
  }
  std::ranges::move(found.notes, std::back_inserter(comparison.notes));

  const std::vector<bool> smooth = has_gradient(stated);
  Labels labels;
  for (Fit& fit : found.fits) {
    shift(fit, problem.offset);
    if (problem.eigenproblem) add_eigenvalues(found.minimum, fit);
    outputs.describe(fit.series);
    if (has_sources) restore_sources(split.singular.known, fit.series);
    complete(stated, smooth, fit.series);
    fit.series.label = labels(fit.series.label);
    comparison.series.push_back(std::move(fit.series));
  }
  summarise(verdict, named, comparison);
  if (probe_errors.defined()) comparison.summary.set("probe_error_estimates", probe_errors);
  if (found.minimum_is_local()) comparison.summary.set("local_minimum", true);
  if (problem.eigenproblem) summarise_eigenvalues(found.minimum, comparison);
  return comparison;
}

Comparison solve(const Problem& problem, std::vector<Method> methods, const Monitor& monitor) {
  const PosedProblem posed = pose(problem);
  check(posed, methods);
  return compare(posed, methods, monitor);
}

const Potential& potential(const Row& row) {
  const auto* phi = dynamic_cast<const Potential*>(row.trial.get());
  if (!phi) throw InputError({}, "the row holds no potential. Take it from dirichlet::solve.");
  return *phi;
}

}  // namespace ritzkit::dirichlet
