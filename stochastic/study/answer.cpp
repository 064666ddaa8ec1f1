#include <ritzkit/common/core/text.hpp>
#include <ritzkit/common/report/series_table.hpp>
#include <ritzkit/common/report/terms.hpp>
#include <ritzkit/stochastic/families/diagnostics.hpp>
#include <ritzkit/stochastic/families/family.hpp>
#include <ritzkit/stochastic/inversion.hpp>
#include <ritzkit/stochastic/study/answer.hpp>
#include <ritzkit/stochastic/study/estimates.hpp>
#include <ritzkit/stochastic/study/forward.hpp>
#include <ritzkit/stochastic/summary.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

using Trust = SectionAnswer::Trust;

constexpr std::size_t most_stated_means = 12, most_stated_predictions = 4;

/// The mean, or the median where there is no mean.
AnswerValue stated_estimate(const Model& model, const Estimate& estimate, const Series& series,
                            const Row& row, bool trusted) {
  const std::string name = display_name(model.label(estimate.name));
  if (!estimate.mean && !estimate.quantiles.empty())
    return {.name = "median of " + name,
            .value = without_round_off(estimate.quantiles[1], estimate),
            .quantity = name};
  AnswerValue stated{.name = name, .sd = estimate.sd};
  if (estimate.mean) stated.value = without_round_off(*estimate.mean, estimate);
  if (!estimate.sd || !trusted) return stated;
  const bool is_parameter =
      std::ranges::count(model.parameters, estimate.name, &Reported::name) > 0;
  if (diagnostics(row).chains) {
    stated.error = monte_carlo_error(estimate, row);
    stated.error_kind = "Monte Carlo";
  } else if (series.reference) {
    stated.error_kind = "not estimated";
  } else if (is_parameter) {  // The check of a fit leaves the derived quantities out.
    stated.error = promised_shift * *estimate.sd;
    stated.error_kind = "at most, by the checks";
  }
  return stated;
}

/// The name of the new data if they are one column of numbers, and else empty.
std::string sole_predictor(const Problem& problem) {
  if (problem.predict.size() != 1) return "";
  const Observed& given = problem.predict[0];
  return given.columns > 0 || !given.column.groups.empty() ? "" : display_name(given.name.value);
}

/// " at time = 5", or with several predictors the number of the new row.
std::string place_of_prediction(const Problem& problem, std::size_t row) {
  if (problem.predict.empty()) return "";
  const std::string predictor = sole_predictor(problem);
  if (predictor.empty()) return fmt::format(" in new row {}", row + 1);
  return fmt::format(" at {} = {:g}", predictor,
                     problem.predict[0].column.values(static_cast<Index>(row)));
}

/// A long list is left to its table and figure.
void add_predictions(const Problem& problem, const Value& predicted, SectionAnswer& stated) {
  std::vector<AnswerValue> all;
  for (const auto& [name, lists] : predicted.members()) {
    for (std::size_t row = 0; row < lists["mean"].items().size(); ++row) {
      if (!lists["mean"][row].defined()) continue;
      all.push_back({.name = "predicted " + display_name(name) + place_of_prediction(problem, row),
                     .value = if_known(lists["mean"][row]),
                     .error_kind = "not estimated",
                     .sd = if_known(lists["sd"][row]),
                     .quantity = display_name(name),
                     .predictor = sole_predictor(problem)});
    }
  }
  if (all.size() <= most_stated_predictions)
    stated.values.insert(stated.values.end(), all.begin(), all.end());
}

/// Nothing where it is only the bound −F, or where a flat prior leaves it an arbitrary constant.
std::optional<AnswerValue> stated_evidence(const Model& model, const Value& summary) {
  const bool arbitrary = !model.comparability.improper.empty() && !model.statements.empty();
  const std::optional<double> error = if_known(summary["log_evidence_error"]);
  if (arbitrary || !error) return std::nullopt;
  return AnswerValue{"ln Z", if_known(summary["log_evidence"]), error, "estimated"};
}

std::string source_of(const Series& series, const Row& row) {
  if (!density_of(row))
    return fmt::format("The most probable point, by {}.", title_with_state(series, row));
  if (series.reference && row.converged)
    return "Posterior means, by integrating the posterior itself (the method \"exact\").";
  if (diagnostics(row).chains)
    return fmt::format("Posterior means, by {} with {:.0f} draws.", title_with_state(series, row),
                       *row.size);
  return fmt::format("Posterior means, by {} with {}.", title_with_state(series, row),
                     counted(row.unknowns, "unknown"));
}

std::string checks_passed(const Series& series, const Row& row) {
  if (series.reference)
    return "The integrals no longer change when their rule is refined, and the search for other "
           "peaks has settled.";
  if (const std::optional<ChainCheck>& chains = diagnostics(row).chains) {
    return fmt::format(
        "Independent chains agree (R̂ = {:.3f}) and are worth {:.0f} independent draws, which gives "
        "each mean to {:g} sd.",
        chains->rhat, chains->ess, promised_shift);
  }
  return fmt::format(
      "Its divergence from the posterior is {}{:.2g}, and weighting it by the true posterior moves "
      "no "
      "mean by {:g} sd.",
      row.gap_kind == GapKind::exact ? "" : "about ", row.gap.value_or(NAN), promised_shift);
}

void judge_answer(const Comparison& comparison, const Series& series, const Row& row,
                  SectionAnswer& stated) {
  stated.trust = Trust::doubtful;
  if (comparison.trustworthy()) {
    stated.trust = Trust::checked;
    stated.verdict = checks_passed(series, row);
  } else if (!row.converged) {
    stated.verdict = "The method did not converge, so do not rely on these numbers.";
  } else if (!density_of(row)) {
    stated.trust = Trust::unchecked;
    stated.verdict =
        "A single point says nothing of the uncertainty, and need not lie near the mean.";
  } else {
    stated.verdict = fmt::format(
        "The means could not be shown to be right to {:g} sd. The notes say why, and what to try.",
        promised_shift);
  }
}

/// The checks above are of the posterior under one forward basis, which may itself be too coarse.
void judge_forward_basis(const Value& bases, SectionAnswer& stated) {
  const auto is_best = [](const Value& basis) {
    const bool* best = std::get_if<bool>(&basis["best"].data());
    return best && *best;
  };
  const auto best = std::ranges::find_if(bases.items(), is_best);
  if (best == bases.items().end() || stated.trust != Trust::checked) return;
  const std::string label = basis_title((*best)["label"].text());
  const std::optional<double> shift = if_known((*best)["shift"]);
  if (!shift) {
    stated.trust = Trust::unchecked;
    stated.verdict += fmt::format(" But the error of the forward solver, {}, is not known.", label);
  } else if (*shift > visible_shift) {
    stated.trust = *shift < 1 ? Trust::rough : Trust::doubtful;  // Within the spread, or not.
    stated.verdict += fmt::format(
        " But the error of the forward solver, {}, moves a mean by about {:.2g} sd: enlarge its "
        "basis.",
        label, *shift);
  } else {
    stated.verdict +=
        fmt::format(" The error of the forward solver moves no mean by more than {:g} sd.",
                    *shift <= most_forward_shift ? most_forward_shift : visible_shift);
  }
}

/// A model without parameters has its likelihood for its evidence.
SectionAnswer answer_without_a_row(const Value& summary) {
  if (const std::optional<double> evidence = if_known(summary["log_evidence"])) {
    const double error = summary["log_evidence_error"].number();  // That of a forward solver.
    SectionAnswer stated{.source = "The model has no parameters, so Z is its likelihood.",
                         .values = {{"ln Z", evidence, {}, "round-off only"}}};
    if (error > 0) stated.values = {{"ln Z", evidence, error, "estimated"}};
    if (!std::isnan(error)) return stated;
    stated.values = {{"ln Z", evidence, {}, "not known"}};
    stated.trust = Trust::doubtful;
    stated.verdict = "Do not rely on this. The forward solution could not be checked.";
    return stated;
  }
  return {.trust = Trust::doubtful, .verdict = "No method gave a result."};
}

}  // namespace

SectionAnswer answer(const Problem& problem, const Model& model, const Comparison& comparison) {
  if (!comparison.best) return answer_without_a_row(comparison.summary);
  const Series& series = comparison.series[comparison.best->series];
  const Row& row = series.rows[comparison.best->row];
  const Estimates& estimates = diagnostics(row).summary;
  SectionAnswer stated{.source = source_of(series, row)};

  const std::vector<Reported> reported = model.reported();
  for (const std::string& name : leading(reported, most_stated_means)) {
    const Estimate& estimate = *std::ranges::find(estimates, name, &Estimate::name);
    stated.values.push_back(
        stated_estimate(model, estimate, series, row, comparison.trustworthy()));
  }
  if (reported.size() > most_stated_means)
    stated.source += fmt::format(" These are {} of {}; the table of estimates has all.",
                                 most_stated_means, reported.size());
  for (const auto& [action, value] : comparison.summary["actions"].members()) {
    const std::string name = display_name(model.label(action));
    stated.values.push_back({.name = "action " + name,
                             .value = if_known(value),
                             .error_kind = "not estimated",
                             .quantity = name});
  }
  add_predictions(problem, comparison.summary["predicted"], stated);
  if (const auto evidence = stated_evidence(model, comparison.summary))
    stated.values.push_back(*evidence);

  judge_answer(comparison, series, row, stated);
  judge_forward_basis(comparison.summary["forward"], stated);
  return stated;
}

}  // namespace ritzkit::bayes
