#include <ritzkit/common/machine.hpp>
#include <ritzkit/deterministic/bending/bending.hpp>
#include <ritzkit/deterministic/fem/fem.hpp>
#include <ritzkit/deterministic/findings.hpp>
#include <ritzkit/deterministic/minimum.hpp>
#include <ritzkit/deterministic/modes/judge.hpp>
#include <ritzkit/deterministic/modes/ritz.hpp>
#include <ritzkit/deterministic/plan.hpp>
#include <ritzkit/deterministic/ritz/general.hpp>
#include <ritzkit/deterministic/ritz/ritz.hpp>
#include <ritzkit/deterministic/summary.hpp>
#include <ritzkit/deterministic/typed/existence.hpp>
#include <ritzkit/deterministic/weighted/weighted.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet {
namespace {

Fit marked(Fit fit, const Method& method) {
  SeriesKind kind{.method = SeriesKind::trefftz, .by_degree = true};
  if (const auto* ritz = std::get_if<Ritz>(&method)) {
    kind = {.method = SeriesKind::ritz,
            .by_degree = ritz->terms.empty() && ritz->functions.empty() && !ritz->trial};
  } else if (const auto* elements = std::get_if<Fem>(&method)) {
    kind = {.method = SeriesKind::elements, .adaptive = elements->adapt.has_value()};
    fit.series.title = "FEM";
  } else if (const auto* weighted = std::get_if<WeightedResidual>(&method)) {
    const Ritz& basis = weighted->basis;
    kind = {.method = SeriesKind::weighted,
            .by_degree = basis.terms.empty() && basis.functions.empty()};
  }
  fit.series.kind = kind;
  return fit;
}

std::vector<Fit> run(const PosedProblem& problem, const Method& method, const Monitor& monitor) {
  if (problem.fourth_order() && bending::serves(method))
    return bending::fit(problem, method, monitor);
  const auto* ritz = std::get_if<Ritz>(&method);
  if (ritz && problem.eigenproblem) return {fit_modes(problem, *ritz, monitor)};
  return std::visit([&](const auto& options) { return fit(problem, options, monitor); }, method);
}

std::vector<Fit> run_all(const PosedProblem& problem, const std::vector<Method>& methods,
                         const Monitor& monitor) {
  std::vector<Fit> fits;
  for (const Method& method : methods) {
    // Only finite elements are shared among the ranks of a parallel run.
    if (process_rank().index > 0 && !std::holds_alternative<Fem>(method)) continue;
    const Method solved = equivalent_method(problem, method);
    for (Fit& each : run(problem, solved, monitor)) {
      if (solved.index() != method.index()) each.series.method = names_of(Weighting::galerkin).key;
      fits.push_back(marked(std::move(each), solved));
    }
  }
  return fits;
}

/// Whether the first choice has given as good an answer as Ritzkit asks of itself.
bool suffices(const PosedProblem& problem, const std::vector<Fit>& fits, const Minimum& minimum) {
  const std::optional<Verdict> verdict = judge(problem, fits, minimum);
  const auto succeeded = [](const Fit& fit) { return fit.series.succeeded(); };
  return verdict && verdict->trustworthy && std::ranges::all_of(fits, succeeded) &&
         is_good(fits[verdict->fit].series.rows[verdict->row], minimum);
}

/// On a mesh that is too large to refine, the reference may only repeat one of the rows. That is no
/// second solution, so it becomes the row's own, which is never taken for a check on it.
void recognise_repeat(const std::vector<Fit>& fits, Fit& reference) {
  if (reference.series.rows.size() != 1 || !reference.minimum) return;
  const Row& repeat = reference.series.rows[0];
  const double same = 100 * reference.minimum->scale.round_off();  // Two solves of one system.
  for (const Fit& fit : fits) {
    if (SeriesKind::of(fit.series).method != SeriesKind::elements) continue;
    for (const Row& row : fit.series.rows) {
      const double difference = row.functional.value_or(NAN) - repeat.functional.value_or(NAN);
      if (row.trial && row.unknowns == repeat.unknowns && std::abs(difference) <= same)
        reference.minimum->solution = row.trial;
    }
  }
}

/// What the bases converge to is not F* if spikes or wrinkles lower F further.
void withdraw_if_unattained(const PosedProblem& problem, const std::vector<Fit>& fits,
                            Minimum& minimum, std::vector<std::string>& notes) {
  std::shared_ptr<const TrialFunction> best = minimum.solution;
  for (const Fit& fit : fits) {
    if (!best && fit.minimum) best = fit.minimum->solution;
  }
  const auto* phi = dynamic_cast<const Potential*>(best.get());
  const bool wrinkles = phi && yields_to_wrinkles(problem, *phi);
  if (wrinkles) {
    notes.emplace_back(
        "The integrand is not convex in the gradient, and fine wrinkles in the best solution would "
        "lower F. So that is not the minimum, and F may have none.");
  }
  if (wrinkles || yields_to_spikes(problem)) minimum = {.doubt = HUGE_VAL, .scale = minimum.scale};
}

/// Nothing if the problem forbids it, or if it fails its own checks.
std::optional<Fit> unweighted_solution(const PosedProblem& problem, const Monitor& monitor) {
  if (!has_steep_factor(problem) || problem.eigenproblem || !(problem.reference || problem.exact))
    return std::nullopt;
  const PosedProblem plain = without_steep_functional(problem);
  const std::vector<Fit> fits = fit(plain, WeightedResidual{}, {monitor.stop});
  const Minimum least = best_minimum(plain, fits);
  if (!fits[0].minimum || !std::isfinite(fits[0].minimum->doubt)) return std::nullopt;
  return with_gaps(plain, fits, least)[0];
}

}  // namespace

Findings::Findings(const PosedProblem& problem, const std::vector<Method>& methods, Monitor monitor)
    : problem_(problem),
      named_(!methods.empty()),
      monitor_(std::move(monitor)),
      as_run_(run_all(problem, named_ ? methods : first_choice(problem), monitor_)) {
  if (process_rank().index > 0) return;  // The first rank judges.
  unweighted = unweighted_solution(problem, monitor_);
  minimum = best_minimum(problem, as_run_);
  const bool in_doubt = named_ ? needs_check(problem, as_run_, minimum)
                               : !suffices(problem, with_gaps(problem, as_run_, minimum), minimum);
  if (in_doubt) consult_reference();
  if (!consulted_) settle();
}

bool Findings::minimum_is_local() const {
  return std::ranges::any_of(as_run_, found_local_minimum, &Fit::series);
}

void Findings::consult_reference() {
  const bool unbounded =
      yields_to_spikes(problem_) || std::ranges::any_of(as_run_, &Fit::unbounded);
  if (consulted_ || (named_ && !problem_.reference) || !problem_.has_functional || unbounded)
    return;
  consulted_ = true;
  const Monitor watching = named_ ? Monitor{monitor_.stop} : monitor_;
  if (problem_.fourth_order()) {
    reference = bending::reference_solution(problem_, as_run_, named_, watching);
  } else if (fem_available()) {
    reference = reference_solution(problem_, reference_goal(problem_, as_run_, named_), watching);
  }
  if (reference) recognise_repeat(as_run_, *reference);
  minimum = best_minimum(problem_, as_run_);
  if (reference) minimum = combined(minimum, best_minimum(problem_, {*reference}));
  settle();
}

void Findings::settle() {
  notes.clear();
  withdraw_if_unattained(problem_, as_run_, minimum, notes);
  if (problem_.eigenproblem) withdraw_if_undercut(as_run_, minimum);
  fits = with_gaps(problem_, as_run_, minimum);
  if (!reference) return;
  reference = with_gaps(problem_, {*reference}, minimum)[0];
  if (!named_ && !suffices(problem_, fits, minimum)) adopt_reference();
}

/// The reference solution is the answer from here on. A first choice that failed only misleads.
void Findings::adopt_reference() {
  Fit answer = *std::exchange(reference, std::nullopt);
  // It fails only at a limit, which the verdict on its rows allows for.
  if (!answer.series.rows.empty()) answer.series.failure.clear();
  if (!fits.empty()) {
    notes.push_back(
        fmt::format("{} alone could not be shown to be accurate to a millionth of the energy, so "
                    "adaptive elements were added.",
                    fits.back().series.label));
  }
  std::erase_if(fits, [](const Fit& fit) { return !fit.series.succeeded(); });
  for (Fit& fit : fits) fit.series.notes.clear();
  const Fem adaptive{.adapt = 0};  // Its goal stands in for the tolerance.
  fits.push_back(marked(std::move(answer), adaptive));
}

}  // namespace ritzkit::dirichlet
