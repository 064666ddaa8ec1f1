#include <ritzkit/common/basis/refinement.hpp>
#include <ritzkit/deterministic/ritz/agreement.hpp>
#include <ritzkit/deterministic/ritz/ladder.hpp>
#include <ritzkit/deterministic/ritz/worked.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>

namespace ritzkit::dirichlet {
namespace {

using Clock = std::chrono::steady_clock;

/// Shares of F's terms below which a gap is round-off. A squared norm has twice the digits of a
/// difference of two F, but one that has stopped falling has met the basis's own round-off.
constexpr double round_off_if_stalled = 1e-17;
constexpr double round_off_of_norm = 1e-27;

constexpr double shown_as_zero = 1e-13;  ///< An entry this far below its neighbours.

/// The leading blocks of one system, each starting from the solution on the one before.
class NestedLadder : public Ladder {
 public:
  std::vector<Vector> solutions;

  NestedLadder(NestedSystems& systems, const Basis& basis, std::vector<int> levels,
               Vector start = {})
      : systems_(systems), basis_(basis), levels_(std::move(levels)), start_(std::move(start)) {}

  std::optional<Rung> next(const Solution* last) override {
    if (solutions.size() == levels_.size()) return std::nullopt;
    return systems_.rung(basis_.count(levels_[solutions.size()]),
                         last ? last->coefficients : start_);
  }

  void measure(const Solution& solution, Row& row, Series& series) override {
    systems_.inspect(solution, series);
    row.size = levels_[solutions.size()];
    solutions.push_back(systems_.with_mean_zero(solution.coefficients));
  }

 private:
  NestedSystems& systems_;
  const Basis& basis_;
  std::vector<int> levels_;
  Vector start_;
};

/// The rows that one quadrature rule gives, judged by the next.
class RowsOnRule {
 public:
  RowsOnRule(const PosedProblem& problem, const LadderPlan& plan, const Discretisation& coarse,
             const Discretisation& fine, Series series, const std::stop_token& stop)
      : plan_(plan),
        problem_(problem),
        fine_(fine),
        complete_(coarse.complete() && fine.complete()) {
    const auto started = Clock::now();
    systems_ = coarse.systems(plan.solver);
    assembly_seconds_ = std::chrono::duration<double>(Clock::now() - started).count();

    NestedLadder ladder(*systems_, plan.space->basis(), plan.levels);
    series_ = climb(ladder, std::move(series), plan.solver, {stop});
    solutions_ = std::move(ladder.solutions);
    if (!solutions_.empty()) assessments_ = fine.assess(solutions_, true);
    for (std::size_t i = 0; i < assessments_.size(); ++i) {
      Row& row = series_.rows[i];
      quadrature_errors_.push_back(
          quadrature_error(solutions_[i], row.functional.value_or(NAN), assessments_[i]));
      if (problem_.exact && !std::isnan(assessments_[i].gap)) row.gap = assessments_[i].gap;
      if (const auto& minimum = plan.minimum; minimum && std::isfinite(minimum->doubt)) {
        const double lowest = plan.principle == Principle::ritz ? minimum->value : -minimum->value;
        row.gap = std::max(minimum->doubt, assessments_[i].functional - lowest);
      }
    }
    if (!problem_.exact && plan.reference) estimate_gaps(stop);
  }

  /// Whether the two rules agree so in every row that has an F on the first.
  [[nodiscard]] bool agrees(Agreement agreement) const {
    for (std::size_t i = 0; i < assessments_.size(); ++i) {
      if (series_.rows[i].functional && !agrees(i, agreement)) return false;
    }
    return true;
  }

  LadderResult finish(int level, Index points) {
    setting_ =
        std::make_shared<RitzSetting>(problem_, plan_.space, plan_.written, plan_.principle, level);
    for (std::size_t i = 0; i < assessments_.size(); ++i) {
      keep_better(i);
      complete(i);
    }
    describe_systems(level);
    if (!complete_) {
      series_.notes.push_back(incomplete_rule_note());
    } else if (!agrees(for_a_bound)) {
      series_.notes.push_back(unsettled_rule_note(std::ranges::max(quadrature_errors_), points));
    }
    assign_rates(series_);
    LadderResult result{{series_, audits_}};
    if (assessments_.empty()) return result;
    const Scale scale = audits_.back().scale;
    constexpr double least_size = 1e-6;  // Of F's terms; the gap would be round-off beside less.
    result.relative_gap =
        series_.rows.back().gap.value_or(0) /
        std::max(scale.beside(assessments_.back().functional), least_size * scale.magnitude);
    if (complete_ && !problem_.exact && !plan_.minimum) result.finest = finest();
    return result;
  }

 private:
  /// How far the two rules differ in F; infinite if either has none.
  [[nodiscard]] double quadrature_error(const Vector& coefficients, double on_coarse,
                                        const Assessment& on_fine) const {
    const double change = std::abs(on_fine.functional - on_coarse);
    return std::isfinite(change) ? std::max(0.0, change - systems_->round_off(coefficients))
                                 : HUGE_VAL;
  }

  [[nodiscard]] bool agrees(std::size_t i, Agreement agreement) const {
    return agreement.holds(quadrature_errors_[i], assessments_[i].magnitude,
                           series_.rows[i].gap.value_or(0));
  }

  [[nodiscard]] std::shared_ptr<const RitzPotential> potential(const Vector& coefficients) const {
    return std::make_shared<RitzSolution>(setting_, coefficients);
  }

  [[nodiscard]] std::optional<FinestSolution> finest() const {
    if (!plan_.reference && std::isfinite(quadrature_errors_.back())) {
      return FinestSolution{potential(solutions_.back()), plan_.levels.back(), assessments_.back(),
                            0, quadrature_errors_.back()};
    }
    if (!reference_) return std::nullopt;
    const auto& [coefficients, functional, gap, slowing] = *reference_;
    const bool is_last_row =
        coefficients.size() == solutions_.back().size() && series_.rows.back().converged;
    const Assessment assessment =
        is_last_row ? assessments_.back() : fine_.assess({coefficients}, false)[0];
    if (!std::isfinite(assessment.functional)) return std::nullopt;
    return FinestSolution{potential(coefficients),
                          *plan_.reference,
                          assessment,
                          gap,
                          quadrature_error(coefficients, functional, assessment),
                          slowing};
  }

  /// The gap is the excess over a solution on a larger basis, plus that one's own gap.
  void estimate_gaps(const std::stop_token& stop) {
    const Basis& basis = plan_.space->basis();
    const std::vector<int> levels = extrapolated_levels(*plan_.reference);
    Vector start;
    for (std::size_t i = 0; i < solutions_.size(); ++i) {
      if (series_.rows[i].converged && solutions_[i].size() <= basis.count(levels[0]))
        start = solutions_[i];
    }
    NestedLadder larger(*systems_, basis, levels, start);
    const Series found = climb(larger, {}, {}, {stop});
    if (!found.failure.empty()) throw SolveError(found.failure);
    if (!found.succeeded()) return;

    const Vector& best = larger.solutions[2];
    const auto excess = [&](const Vector& coefficients) {
      return systems_->excess(coefficients, best);
    };
    const double last_fall = excess(larger.solutions[1]);
    const double first_fall = excess(larger.solutions[0]) - last_fall;
    constexpr double invisible = 1e-15;  // A fall that F itself cannot show.
    const double noise = problem_.functional ? round_off_of_difference : invisible;
    const double magnitude = assessments_.empty() ? 0 : assessments_.back().magnitude;
    const auto [left, slowing] = extrapolate(levels, first_fall, last_fall, noise * magnitude);
    for (std::size_t i = 0; i < assessments_.size(); ++i) {
      if (series_.rows[i].functional) series_.rows[i].gap = excess(solutions_[i]) + left;
    }
    reference_ = {best, *found.rows.back().functional, left, slowing};
  }

  /// Functions that are dependent to round-off can only do harm. The solution before is in this
  /// space too, and stays if it is better.
  void keep_better(std::size_t i) {
    if (i == 0 || !series_.rows[i].converged) return;
    const double rise = assessments_[i].functional - assessments_[i - 1].functional;
    if (!(rise > round_off_of_difference * assessments_[i].magnitude)) return;
    solutions_[i] = padded(solutions_[i - 1], solutions_[i].size());
    assessments_[i] = assessments_[i - 1];
    series_.rows[i].gap = series_.rows[i - 1].gap;
  }

  /// The share of F's terms below which the gap of a row is round-off.
  [[nodiscard]] double round_off_share(std::size_t i) const {
    const bool gap_is_norm = !problem_.functional && (problem_.exact || plan_.reference);
    if (!gap_is_norm) return round_off_of_difference;
    const bool stalled =
        i >= 2 && series_.rows[i].gap > series_.rows[i - 2].gap.value_or(HUGE_VAL) / 2;
    return stalled ? round_off_if_stalled : round_off_of_norm;
  }

  void complete(std::size_t i) {
    Row& row = series_.rows[i];
    const Assessment& assessment = assessments_[i];
    const bool ritz = plan_.principle == Principle::ritz,
               confirmed = complete_ && agrees(i, for_a_bound);
    const double sign = ritz ? 1 : -1;
    for (double& each : row.history) each *= sign;
    row.functional.reset();
    if (std::isfinite(assessment.functional))
      row.functional = row.history.back() = sign * assessment.functional;
    row.seconds += assembly_seconds_;  // The rows share it, and each is charged with all of it.
    row.timed_alone = false;
    row.upper_bound = ritz && confirmed;
    row.converged = row.converged && agrees(i, for_a_result);
    row.lower_bound = !ritz && confirmed;
    row.gap_kind = problem_.exact ? GapKind::exact : GapKind::estimate;
    if (row.gap) row.round_off = !(*row.gap / assessment.magnitude > round_off_share(i));
    if (problem_.exact) row.details.set("l2_error", std::sqrt(assessment.l2_squared));
    if (!complete_) row.gap.reset();
    audits_.push_back({.level = complete_ ? row.functional : std::nullopt,
                       .from_below = !ritz,
                       .doubt = quadrature_errors_[i],
                       .scale = {assessment.energy, assessment.magnitude}});
    row.trial = potential(solutions_[i]);
  }

  /// What each row says of its system, in the basis as it was written.
  void describe_systems(int level) {
    std::unique_ptr<Discretisation> rule;
    std::unique_ptr<NestedSystems> written;
    if (plan_.written != plan_.space) {
      try {
        rule = discretise(problem_, *plan_.written, plan_.principle, level);
        written = rule->systems(plan_.solver);
      } catch (const SolveError&) {  // It overflows, so it has no condition number to report.
        return;
      }
    }
    for (std::size_t i = 0; i < assessments_.size(); ++i) {
      if (solutions_[i].size() <= plan_.written->size() && series_.rows[i].functional)
        describe(i, written ? *written : *systems_);
    }
  }

  void describe(std::size_t i, NestedSystems& written) {
    constexpr Index most_conditioned = 10'000, most_listed = 100;  // Unknowns.
    Row& row = series_.rows[i];
    Vector coefficients = solutions_[i];
    const Index n = coefficients.size();
    if (n == 0 || n > most_conditioned) return;
    if (plan_.space->mixed())
      coefficients = product(plan_.space->mixing().topLeftCorner(n, n), coefficients);
    const RitzSystem system = written.quadratic_model(coefficients);
    if (system.inverse && !problem_.floating) row.details.set("condition", system.condition());
    if (plan_.principle != Principle::ritz || n > most_listed) return;
    if (plan_.written != plan_.space && !plan_.space->mixed())
      coefficients = written.with_mean_zero(solve(system, Vector::Zero(n)).coefficients);
    row.details.set("coefficients", Value::list(coefficients));
    if (n <= most_shown) write_out(problem_, system, row);
  }

  const LadderPlan& plan_;
  const PosedProblem& problem_;
  const Discretisation& fine_;
  bool complete_;  ///< Whether both rules see all the data.
  std::unique_ptr<NestedSystems> systems_;
  double assembly_seconds_ = 0;
  std::shared_ptr<const RitzSetting> setting_;  ///< Once the rule is final.

  Series series_;
  std::vector<Vector> solutions_;          ///< These four have one entry for each row.
  std::vector<Assessment> assessments_;    ///< By the finer rule.
  std::vector<double> quadrature_errors_;  ///< In F.
  std::vector<Audit> audits_;

  struct Reference {
    Vector coefficients;
    double functional, gap;
    bool slowing;
  };
  std::optional<Reference> reference_;
};

}  // namespace

LadderResult solve_ladder(const PosedProblem& problem, const LadderPlan& plan, const Series& series,
                          const Monitor& monitor) {
  const auto rule = [&](int level) {
    return discretise(problem, *plan.space, plan.principle, level, monitor.stop);
  };
  return refine_until_agreed(
      rule, [&](const auto& coarse, const auto& fine, int level) -> std::optional<LadderResult> {
        RowsOnRule rows(problem, plan, *coarse, *fine, series, monitor.stop);
        if (!rows.agrees(sought_on(*fine)) && !is_last_rule(*fine, level)) return std::nullopt;
        return rows.finish(level, coarse->points());
      });
}

void work_out_rows(const PosedProblem& problem, Series& series) {
  Index count = 0;
  const RitzPotential* phi = nullptr;
  for (const Row& row : series.rows) {
    if (!row.trial || row.unknowns > most_shown) continue;
    count = row.unknowns;
    phi = static_cast<const RitzPotential*>(row.trial.get());
  }
  if (count == 0) return;
  const TrialSpace& space = phi->written();
  std::vector<Formula> functions;
  for (Index i = 0; i < count; ++i) functions.push_back(space.basis().function(i));
  work_out(problem, space.lift().function, functions, series.rows);
}

Matrix without_round_off(const Matrix& matrix) {
  const Vector size = matrix.diagonal().cwiseAbs().cwiseSqrt();
  const Matrix beside = size * size.transpose();
  return (matrix.array().abs() < shown_as_zero * beside.array()).select(0, matrix);
}

Value rows_of(const Matrix& matrix) {
  Value::List lines;
  for (Index i = 0; i < matrix.rows(); ++i) lines.push_back(Value::list(Vector(matrix.row(i))));
  return lines;
}

void write_out(const PosedProblem& problem, const RitzSystem& system, Row& row) {
  if (problem.functional && !is_quadratic(*problem.functional)) return;
  const Matrix matrix = system.matrix();
  const Array size = matrix.diagonal().cwiseAbs().cwiseSqrt(), load = system.load;
  const double largest_load = (size > 0).select(load.abs() / size, 0).maxCoeff();
  const Array rhs = (load.abs() < shown_as_zero * size * largest_load).select(0, load);
  row.details.set("system", Value::Record{{"matrix", rows_of(without_round_off(matrix))},
                                          {"rhs", Value::list(rhs)}});
}

}  // namespace ritzkit::dirichlet
