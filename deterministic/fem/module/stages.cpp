#include <ritzkit/common/core/text.hpp>
#include <ritzkit/deterministic/fem/module/ladders.hpp>
#include <ritzkit/deterministic/fem/module/lead_in.hpp>
#include <ritzkit/deterministic/fem/module/results/estimate.hpp>
#include <ritzkit/deterministic/fem/module/results/extrapolation.hpp>

#include <fmt/format.h>

namespace ritzkit::dirichlet::fem {
namespace {

/// Past this many unknowns of the higher degree, a gap is extrapolated from coarser meshes.
constexpr double most_enriched = 1.5e6;

bool too_large_to_enrich(const Plan& plan, const Stage& stage) {
  return plan.cost_of_unknown() * plan.unknowns(plan.cells(stage), stage.degree + 1) >
         most_enriched;
}

/// The two finest coarser stages that can be enriched, the coarser first; or none.
std::vector<Stage> stand_ins(const Plan& plan, const Stage& stage) {
  std::optional<Stage> fine = stage;
  while (fine && too_large_to_enrich(plan, *fine)) fine = coarser(*fine);
  if (!fine || !coarser(*fine) || !too_large_to_enrich(plan, stage)) return {};
  return {*coarser(*fine), *fine};
}

/// Three nested stages whose estimates together cost a small share of this one's solve, the
/// coarsest first; or none, if its own estimate is quick or no such stages suit the data.
std::vector<Stage> cheap_stand_ins(const Job& job, const Stage& stage) {
  constexpr double quick_enriched = 3e5;  // Unknowns, which take a few hundredths of a second.
  constexpr double most_share = 0.26;     // Of the stage's unknowns, in the finest enrichment.
  constexpr double least_cells = 8;       // On fewer, an estimate takes two degrees more.
  const Plan& plan = job.plan;
  const auto enriched = [&](const Stage& of) {
    return plan.unknowns(plan.cells(of), of.degree + 1);
  };
  const auto too_costly = [&](const Stage& of) {
    return enriched(of) > most_share * plan.unknowns(stage);
  };
  if (job.ranks.count > 1 || plan.cost_of_unknown() * enriched(stage) <= quick_enriched) return {};

  Stage finest = stage;
  if (stage.per_side > 0) {  // A box can have any number of cells.
    constexpr int ample_per_side = 4;
    const int sixteenth = (stage.per_side << stage.halvings) / 16;
    finest = {stage.degree, std::max(sixteenth, ample_per_side), 2};
    while (finest.per_side > 1 && too_costly(finest)) --finest.per_side;
  } else {
    while (finest.halvings > 2 && too_costly(finest)) --finest.halvings;
  }
  if (finest.halvings < 2 || too_costly(finest)) return {};
  std::vector<Stage> stages(3, finest);
  stages[0].halvings -= 2;
  stages[1].halvings -= 1;
  if (plan.cells(stages[0]) < least_cells || !has_plain_data(job, stages[0])) return {};
  return stages;
}

class StageLadder : public FemLadder {
 public:
  StageLadder(const Job& job, const std::vector<Stage>& stages) : FemLadder(job), stages_(stages) {}

  std::optional<Rung> next(const Solution*) override {
    if (noted.size() == stages_.size()) return std::nullopt;
    const Stage& stage = stages_[noted.size()];
    const bool needs_start = noted.empty() || !builds_on_last_row();
    lead_up_to(stage, needs_start ? lead_in(job_, stage) : std::vector<Stage>());
    return rung(stage.degree);
  }

  void measure(const Solution& solution, Row& row, Series& series) override {
    const Stage& stage = stages_[noted.size()];
    describe(solution, row, series);
    row.size = stage.size;
    // Without the reference solution to confirm it, an estimate is never shown.
    const bool wanted = stands_in_ || job_.problem.reference ||
                        (bound_rests_on_gap() && !job_.problem.eigenproblem);
    int higher = 0;
    if (lacks_eigenvalues()) {
      series.notes.push_back(fmt::format(
          "The mesh with {} is too coarse for all the modes: it has {}.",
          counted(row.unknowns, "unknown"), counted(std::ssize(eigenvalues_), "eigenvalue")));
    } else if (!row.gap && row.functional && wanted && !extrapolate(stage, row) &&
               stand_ins(job_.plan, stage).empty()) {
      higher = enrich(stage, row, series);
    }
    noted.push_back({wanted, higher, round_off_});
  }

  struct Note {
    bool wants_estimate;
    int higher_degree;  ///< 0 if the row was not enriched.
    double round_off;
  };
  std::vector<Note> noted;  ///< For each row.

 private:
  /// Gives the row its gap to a higher degree, and returns that degree.
  int enrich(const Stage& stage, Row& row, Series& series) {
    // On few cells, symmetry can make every other degree useless.
    const bool few = cell_count() <= (series.uniform ? 4 : 64) && !job_.plan.shape.simplex;
    const int higher = stage.degree + (few ? 2 : 1);
    if (!fits_on_all_ranks(cell_count(), higher)) {
      series.notes.emplace_back(
          "A gap is left out: there is no memory for the solution of "
          "higher degree that would estimate it.");
    } else if (std::optional<Enrichment> found = estimate(higher)) {
      set_gap(row, job_.ranks.sum(found->shares.sum()), GapKind::estimate);
      audits_.back().eigenvalue_gaps = found->eigenvalue_gaps;
      if (stands_in_) shares_.push_back(std::move(found->shares));
    }
    return higher;
  }

  /// Gives a large row its gap from three much coarser meshes, if they are regular enough.
  bool extrapolate(const Stage& stage, Row& row) {
    const std::vector<Stage> stages =
        stands_in_ ? std::vector<Stage>() : cheap_stand_ins(job_, stage);
    if (stages.empty()) return false;
    const Monitor unseen{job_.monitor.stop};
    const Job quietly{job_.problem, job_.method, job_.plan, unseen, job_.ranks};
    StageLadder small(quietly, stages);
    small.stands_in_ = true;
    Fit fit;
    try {
      fit = small.climb({.uniform = true});
    } catch (const InputError&) {
      return false;  // As in `solve_ahead`: the data need only suit the row's own mesh.
    }
    if (!fit.series.succeeded() || small.shares_.size() < stages.size()) return false;

    const Row& finest = fit.series.rows.back();
    const double halvings = std::log2(*finest.h / *row.h);
    const std::optional<double> gap = extrapolated_gap(
        {{small.shares_[0], small.shares_[1], small.shares_[2]}, stage.degree}, halvings);
    if (!gap || finest.round_off) return false;
    set_gap(row, *gap, GapKind::estimate);
    const Array before = fit.audits[1].eigenvalue_gaps, last = fit.audits[2].eigenvalue_gaps;
    audits_.back().eigenvalue_gaps =
        (last < before).select(last * (last / before).pow(halvings), last);
    return true;
  }

  std::vector<Stage> stages_;
  bool stands_in_ = false;      ///< Whether these rows only serve to estimate the gap of another.
  std::vector<Vector> shares_;  ///< If so, each cell's share of each row's gap.
};

/// Scales the estimates up by what the higher degree still misses, as the last two reveal it.
void allow_for_singularity(Series& series, const std::vector<Stage>& stages,
                           const std::vector<StageLadder::Note>& noted) {
  std::vector<std::size_t> estimated;
  for (std::size_t i = 0; i < series.rows.size(); ++i) {
    if (noted[i].higher_degree > 0 && series.rows[i].gap && !series.rows[i].round_off)
      estimated.push_back(i);
  }
  if (estimated.size() < 2) return;
  const std::size_t a = estimated.end()[-2], b = estimated.back();
  const double fall = std::log(*series.rows[a].gap / *series.rows[b].gap);
  const auto middle = [&](std::size_t i) { return stages[i].degree + noted[i].higher_degree; };
  // What one more degree gains is like h^(2·order) p^(−4·order − 1).
  const double order = series.uniform ? fall / std::log(*series.rows[a].h / *series.rows[b].h) / 2
                                      : (fall / std::log(1.0 * middle(b) / middle(a)) - 1) / 4;
  for (const std::size_t i : estimated) {
    *series.rows[i].gap /= share_found(stages[i].degree, noted[i].higher_degree, order);
  }
}

/// The rows of these stages: those of `series` if it has them, or else new ones.
std::vector<Row> rows_of(const Job& job, const std::vector<Stage>& wanted,
                         const SeriesPlan& series_plan, const Series& series) {
  std::vector<Row> rows;
  for (const Stage& stage : wanted) {
    for (std::size_t i = 0; i < series.rows.size(); ++i) {
      Stage solved = series_plan.stages[i];
      solved.size = stage.size;
      if (solved != stage) continue;
      rows.push_back(series.rows[i]);
      break;
    }
  }
  if (rows.size() == wanted.size()) return rows;
  const Monitor unseen{job.monitor.stop};
  return climb_stages({job.problem, job.method, job.plan, unseen, job.ranks},
                      {{.uniform = true}, wanted})
      .series.rows;
}

}  // namespace

Fit climb_stages(const Job& job, const SeriesPlan& series_plan) {
  Fit fit;
  Series& series = fit.series;
  std::vector<StageLadder::Note> noted;
  {
    StageLadder ladder(job, series_plan.stages);
    fit = ladder.climb(series_plan.series);
    noted = ladder.noted;
  }
  allow_for_singularity(series, series_plan.stages, noted);
  for (std::size_t i = 0; i < series.rows.size(); ++i) {
    Row& row = series.rows[i];
    Vector& gaps = fit.audits[i].eigenvalue_gaps;
    if (gaps.sum() > 0) gaps *= *row.gap / gaps.sum();  // They too allow for the singularity.
    if (row.gap || !row.functional || noted[i].higher_degree > 0 || !noted[i].wants_estimate)
      continue;
    const std::vector<Row> known =
        rows_of(job, stand_ins(job.plan, series_plan.stages[i]), series_plan, series);
    if (known.size() < 2 || !known[0].gap || !known[1].gap) continue;
    const double halvings = std::log(*known[1].h / *row.h) / std::log(*known[0].h / *known[1].h);
    const double fall = known[1].round_off ? 1 : std::min(1.0, *known[1].gap / *known[0].gap);
    row.gap = *known[1].gap * std::pow(fall, halvings);
    row.gap_kind = GapKind::estimate;
    row.round_off = *row.gap <= noted[i].round_off;
    if (known[1].upper_bound) row.upper_bound = true;
  }
  assign_rates(series);
  return fit;
}

}  // namespace ritzkit::dirichlet::fem
