#include <ritzkit/stochastic/families/assess.hpp>
#include <ritzkit/stochastic/families/sampling.hpp>
#include <ritzkit/stochastic/one_evidence.hpp>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

/// An error in ln Z that is worth no more work: a twentieth of a Bayes factor.
constexpr double small_error = 0.05;

void keep_better(std::optional<Evidence>& best, const std::optional<Evidence>& other) {
  if (other && (!best || other->error < best->error)) best = other;
}

std::optional<Evidence> from_own_chains(const Posterior& posterior, std::uint64_t seed) {
  try {
    const Sample sample = sample_posterior(posterior, {.draws = 2048, .seed = seed});
    return sample.has_mixed() ? sample.evidence : std::nullopt;
  } catch (const SolveError&) {  // Then ln Z is not known.
    return std::nullopt;
  }
}

std::optional<Evidence> best_evidence(const Posterior& posterior, const std::vector<Row*>& rows,
                                      std::uint64_t seed) {
  if (!posterior.survey().settled || !posterior.survey().improper.empty()) return std::nullopt;
  if (const std::optional<Evidence> exact = posterior.exact_evidence()) return exact;
  std::optional<Evidence> best;
  bool sampled = false, fitted = false;
  for (const Row* row : rows) {
    keep_better(best, diagnostics(*row).evidence);
    sampled = sampled || diagnostics(*row).chains;
    fitted = fitted || diagnostics(*row).functional_error;
  }
  if (!fitted || (best && (posterior.is_very_costly() || best->error < small_error))) return best;
  // Draws around the peaks miss the ridges between them, and their error does not show it.
  const bool one_peak = posterior.survey().peaks.size() <= 1;
  if (one_peak) keep_better(best, posterior.estimated_evidence());
  const bool can_sample = posterior.model().reference && !posterior.energy().has_dear_hessian();
  if (!best && !sampled && can_sample) best = from_own_chains(posterior, seed);
  if (!best && !sampled) best = posterior.estimated_evidence();
  return best;
}

}  // namespace

std::optional<Evidence> settle_evidence(const Posterior& posterior, Comparison& comparison,
                                        std::uint64_t seed) {
  std::vector<Row*> rows;
  for (Series& series : comparison.series) {
    for (Row& row : series.rows) {
      if (row.trial) rows.push_back(&row);
    }
  }
  if (rows.empty() || posterior.model().actions() > 0) return std::nullopt;
  const std::optional<Evidence> evidence = best_evidence(posterior, rows, seed);
  if (!evidence) return evidence;
  const GapKind kind = posterior.exact_evidence() ? GapKind::exact : GapKind::estimate;
  for (Row* row : rows) {
    const Diagnostics& checks = diagnostics(*row);
    if (!row->functional || !checks.functional_error) continue;
    constexpr double own_precision = 0.1;  // Relative, of a gap from the row's own draws.
    const double doubt = *checks.functional_error + evidence->error;
    if (checks.has_own_gap && doubt >= own_precision * (*row->functional + evidence->log)) continue;
    if (row->gap && row->gap_kind == GapKind::exact) continue;
    row->gap.reset();
    set_gap_if_clear(*row, *checks.functional_error, *evidence, kind);
  }
  for (Series& series : comparison.series) assign_rates(series);
  return evidence;
}

}  // namespace ritzkit::bayes
