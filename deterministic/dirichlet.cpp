#include <ritzkit/common/machine.hpp>
#include <ritzkit/deterministic/bending/bending.hpp>
#include <ritzkit/deterministic/checks/checks.hpp>
#include <ritzkit/deterministic/dirichlet.hpp>
#include <ritzkit/deterministic/fem/fem.hpp>
#include <ritzkit/deterministic/floating.hpp>
#include <ritzkit/deterministic/minimum.hpp>
#include <ritzkit/deterministic/modes/judge.hpp>
#include <ritzkit/deterministic/modes/ritz.hpp>
#include <ritzkit/deterministic/modes/small.hpp>
#include <ritzkit/deterministic/outputs/outputs.hpp>
#include <ritzkit/deterministic/plan.hpp>
#include <ritzkit/deterministic/point_sources.hpp>
#include <ritzkit/deterministic/ritz/ritz.hpp>
#include <ritzkit/deterministic/ritz/worked.hpp>
#include <ritzkit/deterministic/summary.hpp>
#include <ritzkit/deterministic/typed/existence.hpp>
#include <ritzkit/deterministic/weighted/weighted.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet {
namespace {

void add_probes(const PosedProblem& problem, const Array& exact, const std::vector<bool>& smooth,
                Row& row) {
  const auto* phi = dynamic_cast<const Potential*>(row.trial.get());
  if (!phi || problem.probes.rows() == 0) return;
  const Points found = phi->with_gradient(problem.probes);
  Value::List gradients;
  for (Index i = 0; i < found.rows(); ++i) {
    const Array slope = found.row(i).tail(found.cols() - 1);
    gradients.push_back(smooth[i] ? Value::list(slope) : Value(Value::List(slope.size())));
  }
  Value::List values;  // There is none at a point source.
  for (const double value : found.col(0)) values.push_back(std::isfinite(value) ? value : Value());
  row.details.set("probes", values);
  row.details.set("probe_gradients", gradients);
  if (problem.exact) row.details.set("probe_errors", Value::list(Array(found.col(0) - exact)));
}

/// The details that the rows of every method have, null where they are undefined.
void complete(const PosedProblem& problem, const std::vector<bool>& smooth, Series& series) {
  if (SeriesKind::of(series).method == SeriesKind::elements && !problem.fourth_order())
    attempt(series, [&] { work_out_elements(problem, series); });
  if (problem.eigenproblem) attempt(series, [&] { write_out_modes(series); });
  const Array exact = evaluate(problem.exact.value_or(0), problem.domain, problem.probes);
  for (const Row* before = nullptr; Row & row : series.rows) {
    const Value own = std::exchange(row.details, {});
    for (const char* name : {"energy_error", "l2_error", "l2_rate", "probes", "condition"}) {
      row.details.set(name, {});
    }
    for (const auto& [name, value] : own.members()) row.details.set(name, value);
    if (!own["free_unknowns"].defined() && SeriesKind::of(series).method != SeriesKind::elements) {
      row.details.set("free_unknowns", row.unknowns);
    }
    if (row.lower_bound) row.details.set("lower_bound", true);
    if (row.gap && !problem.eigenproblem)
      row.details.set("energy_error", std::sqrt(std::max(0.0, *row.gap)));
    if (row.rate && before && own["l2_error"].defined()) {
      row.details.set("l2_rate",
                      observed_order(series, *before, row, before->details["l2_error"].number(),
                                     own["l2_error"].number()));
    }
    add_probes(problem, exact, smooth, row);
    before = &row;
  }
}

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
    for (Fit& each : run(problem, method, monitor)) fits.push_back(marked(std::move(each), method));
  }
  return fits;
}

/// The reference solution is the answer from here on. A first choice that failed only misleads.
void adopt(Fit reference, std::vector<Fit>& fits, std::vector<std::string>& notes) {
  // It fails only at a limit, which the verdict on its rows allows for.
  if (!reference.series.rows.empty()) reference.series.failure.clear();
  if (!fits.empty()) {
    notes.push_back(
        fmt::format("{} alone could not be shown to be accurate to a millionth of the energy, so "
                    "adaptive elements were added.",
                    fits.back().series.label));
  }
  std::erase_if(fits, [](const Fit& fit) { return !fit.series.succeeded(); });
  for (Fit& fit : fits) fit.series.notes.clear();
  const Fem adaptive{.adapt = 0};  // Its goal stands in for the tolerance.
  fits.push_back(marked(std::move(reference), adaptive));
}

/// Whether the first choice has given as good an answer as Ritzkit asks of itself.
bool suffices(const PosedProblem& problem, const std::vector<Fit>& fits, const Minimum& minimum) {
  const std::optional<Verdict> verdict = judge(problem, fits, minimum);
  const auto succeeded = [](const Fit& fit) { return fit.series.succeeded(); };
  return verdict && verdict->trustworthy && std::ranges::all_of(fits, succeeded) &&
         is_good(fits[verdict->fit].series.rows[verdict->row], minimum);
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

constexpr const char* unanswered =
    "No method gave an answer that could be checked, so do not rely on these rows. The solution "
    "may "
    "be too singular, or its data too fine; see \"What stays unanswered\" in the manual.";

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

/// The rows of a run with their gaps, and what they are judged by.
struct Findings {
  std::vector<Fit> fits;
  Minimum minimum;
  std::optional<Fit> reference;  ///< Unless it is among the fits.
  bool has_reference = false;
};

/// Finds F* and every gap, by a reference solution if that is needed or `wanted` anyway. For named
/// methods the reference only checks. Otherwise it may become the answer.
Findings find_gaps(const PosedProblem& problem, std::vector<Fit> fits, bool named, bool wanted,
                   const Monitor& monitor, std::vector<std::string>& notes) {
  Minimum minimum = best_minimum(problem, fits);
  std::optional<Fit> reference;
  const bool needed = named ? needs_check(problem, fits, minimum)
                            : !suffices(problem, with_gaps(problem, fits, minimum), minimum);
  const bool unbounded = yields_to_spikes(problem) || std::ranges::any_of(fits, &Fit::unbounded);
  if ((needed || wanted) && problem.has_functional && !unbounded) {
    const Monitor watching = named ? Monitor{monitor.stop} : monitor;
    if (problem.fourth_order()) {
      reference = bending::reference_solution(problem, fits, named, watching);
    } else if (fem_available()) {
      reference = reference_solution(problem, reference_goal(problem, fits, named), watching);
    }
  }
  if (reference) minimum = combined(minimum, best_minimum(problem, {*reference}));
  withdraw_if_unattained(problem, fits, minimum, notes);
  fits = with_gaps(problem, std::move(fits), minimum);
  const bool has_reference = reference.has_value();
  if (reference) reference = with_gaps(problem, {*reference}, minimum)[0];
  if (reference && !named && !suffices(problem, fits, minimum)) {
    adopt(*std::exchange(reference, std::nullopt), fits, notes);
  }
  return {std::move(fits), minimum, std::move(reference), has_reference};
}

/// What needs a solution's mesh to integrate on.
void settle_constant(const PosedProblem& stated, const Potential& phi, KnownPart& singular,
                     std::vector<std::string>& notes) {
  const bool meshed = std::holds_alternative<Mesh>(stated.domain);
  if (meshed && !stated.functional) notes.push_back(check_balance(stated, phi));
  if (singular.sources.empty()) return;
  const ZeroPotential none;
  singular.known = singular.known - mean_of(singular.known, stated, meshed ? phi : none);
}

/// An answer is trustworthy only if its outputs are.
void judge_outputs(Outputs& outputs, const Row& row, Verdict& verdict,
                   std::vector<std::string>& notes) {
  const std::vector<std::string> doubtful = outputs.unconfirmed(row);
  if (doubtful.empty() || !std::exchange(verdict.trustworthy, false)) return;
  notes.push_back(fmt::format(
      "The solution passed its checks, but these outputs could not be shown to be right to 0.5%: "
      "{}. A gradient is infinite at a re-entrant corner, and the solution itself at a point "
      "source.",
      fmt::join(doubtful, ", ")));
}

constexpr const char* infinite_at_sources =
    "The solution is infinite at a point source, and so is its energy, so F is not reported. The "
    "known singular part is split off, and the methods solve for the rest; the gap is theirs.";

}  // namespace

Comparison compare(const PosedProblem& stated, const std::vector<Method>& methods,
                   const Monitor& monitor) {
  if (methods.empty() && has_steep_factor(stated))
    return compare(without_steep_functional(stated), methods, monitor);
  const bool named = !methods.empty(), has_sources = !stated.point_sources.empty();
  SplitProblem split = has_sources ? split_off_sources(stated) : SplitProblem();
  const PosedProblem& problem = has_sources ? split.regular : stated;
  Comparison comparison{.notes = stated.notes};
  if (has_sources) comparison.notes.emplace_back(infinite_at_sources);
  std::vector<Fit> fits = run_all(problem, named ? methods : first_choice(problem), monitor);
  if (process_rank().index > 0) return comparison;  // The first rank judges, and reports.

  Findings found = find_gaps(problem, fits, named, false, monitor, comparison.notes);
  if (const Potential* phi = any_solution(found.fits); phi && problem.floating) {
    settle_constant(stated, *phi, split.singular, comparison.notes);
  }
  Outputs outputs(problem, split.singular);
  for (const Fit& fit : found.fits) outputs.learn_from(fit);
  if (outputs.need_reference() && !found.has_reference && (problem.reference || !named)) {
    found = find_gaps(problem, std::move(fits), named, true, monitor, comparison.notes);
    if (!found.reference && found.has_reference) outputs.learn_from(found.fits.back());
  }
  if (found.reference) outputs.learn_from(*found.reference);

  std::optional<Verdict> verdict = judge(problem, found.fits, found.minimum);
  if (verdict) {
    judge_outputs(outputs, found.fits[verdict->fit].series.rows[verdict->row], *verdict,
                  comparison.notes);
    if (has_sources) verdict->error.reset();
  }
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
  summarise(verdict, comparison);
  if (problem.eigenproblem) summarise_eigenvalues(found.minimum, comparison);
  comparison.unanswered = !named && !comparison.trustworthy();
  if (comparison.unanswered) comparison.notes.emplace_back(unanswered);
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
