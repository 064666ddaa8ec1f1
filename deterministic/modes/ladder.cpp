#include <ritzkit/common/basis/refinement.hpp>
#include <ritzkit/deterministic/modes/judge.hpp>
#include <ritzkit/deterministic/modes/ladder.hpp>
#include <ritzkit/deterministic/modes/quotient.hpp>
#include <ritzkit/deterministic/problem/reduction.hpp>
#include <ritzkit/deterministic/problem/waves.hpp>
#include <ritzkit/deterministic/ritz/agreement.hpp>
#include <ritzkit/deterministic/ritz/residual.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>

namespace ritzkit::dirichlet {
namespace {

/// One mode as a rule gives it, judged by the next.
struct JudgedMode {
  Vector coefficients;  ///< With M = 1.
  double eigenvalue = 0;
  double round_off = 0;
  double quadrature_error = 0;
};

/// The modes on one level, ascending.
struct ModeSet {
  std::vector<JudgedMode> modes;
  double seconds = 0;

  [[nodiscard]] Index size() const { return std::ssize(modes); }

  [[nodiscard]] Array each(double JudgedMode::* number) const {
    Array all(size());
    for (Index i = 0; i < size(); ++i) all[i] = modes[i].*number;
    return all;
  }
  [[nodiscard]] Array eigenvalues() const { return each(&JudgedMode::eigenvalue); }
  [[nodiscard]] double round_off() const { return each(&JudgedMode::round_off).sum(); }
  [[nodiscard]] double quadrature_error() const {
    return each(&JudgedMode::quadrature_error).sum();
  }
};

JudgedMode judged(const Eigenpairs& pairs, Index i, const RayleighQuotient& quotient) {
  // Terms that cancel cost AᵀKA twice as many digits as they cost a sum point by point.
  constexpr double last_place = 1e-17;
  const double of_cancellation = std::sqrt(last_place * pairs.round_off[i] * quotient.magnitude);
  const double change = std::abs(quotient.value - pairs.values[i]);
  if (!std::isfinite(change) || !(quotient.mass > 0)) {
    throw SolveError(
        "a mode has no finite quotient on a finer rule. Check the formulas of the trial functions "
        "over the whole domain.");
  }
  return {pairs.vectors.col(i) / std::sqrt(quotient.mass), quotient.value,
          Scale::rounding * quotient.magnitude + of_cancellation,
          std::max(0.0, change - pairs.round_off[i])};
}

class ModesOnRule {
 public:
  ModesOnRule(const PosedProblem& problem, const ModeConventions& conventions,
              const LadderPlan& plan, DiscreteQuotient& coarse, const DiscreteQuotient& fine)
      : problem_(problem),
        conventions_(conventions),
        plan_(plan),
        coarse_(coarse),
        complete_(coarse.complete() && fine.complete()) {
    for (const int level : plan.levels) sets_[level];
    if (plan.reference) {
      for (const int level : extrapolated_levels(*plan.reference)) sets_[level];
    }
    solve(fine);
    keep_better();
  }

  /// Whether the two rules agree so on every level.
  [[nodiscard]] bool agrees(Agreement agreement) const {
    return std::ranges::all_of(sets_, [&](const auto& at) { return agrees(at.second, agreement); });
  }

  [[nodiscard]] Fit finish(Series series, int rule_level, int degree) {
    setting_ = std::make_shared<RitzSetting>(problem_, plan_.space, plan_.written, Principle::ritz,
                                             rule_level);
    Fit fit{std::move(series)};
    fit.minimum = plan_.minimum;
    if (!plan_.minimum && complete_ && is_full(finest())) fit.minimum = estimate_minimum(degree);
    for (const int level : plan_.levels) add_row(level, fit);
    add_conditions(fit.series, rule_level);
    assign_rates(fit.series);
    if (!complete_) {
      fit.series.notes.push_back(incomplete_rule_note());
    } else if (!agrees(for_a_bound)) {
      double error = 0;
      for (const auto& [level, set] : sets_) error = std::max(error, set.quadrature_error());
      fit.series.notes.push_back(unsettled_rule_note(error, coarse_.rule().points()));
    }
    return fit;
  }

 private:
  [[nodiscard]] Index count(int level) const { return plan_.space->basis().count(level); }
  [[nodiscard]] const ModeSet& finest() const { return sets_.rbegin()->second; }
  [[nodiscard]] bool is_full(const ModeSet& set) const {
    return set.size() == problem_.eigenproblem->modes;
  }

  /// One pass over the finer rule serves the modes of all levels.
  void solve(const DiscreteQuotient& fine) {
    using Clock = std::chrono::steady_clock;
    std::vector<Eigenpairs> found;
    std::vector<Vector> all;
    const auto began = Clock::now();  // Each level is charged with the assembly and those before.
    for (auto& [level, set] : sets_) {
      found.push_back(coarse_.lowest(count(level)));
      set.seconds = std::chrono::duration<double>(Clock::now() - began).count();
      for (const auto& column : found.back().vectors.colwise()) all.emplace_back(column);
    }
    const std::vector<RayleighQuotient> quotients = fine.quotients(all);
    auto quotient = quotients.begin();
    for (auto pairs = found.begin(); auto& [level, set] : sets_) {
      for (Index i = 0; i < pairs->values.size(); ++i)
        set.modes.push_back(judged(*pairs, i, *quotient++));
      std::ranges::stable_sort(set.modes, {}, &JudgedMode::eigenvalue);
      ++pairs;
    }
  }

  /// Functions that are dependent to round-off can only do harm. The modes before are in this
  /// space too, and stay if they are better.
  void keep_better() {
    for (const ModeSet* before = nullptr; auto& [level, set] : sets_) {
      if (before && before->size() == set.size() &&
          set.eigenvalues().sum() > before->eigenvalues().sum() + set.round_off()) {
        set.modes = before->modes;
        for (JudgedMode& mode : set.modes)
          mode.coefficients = padded(mode.coefficients, count(level));
      }
      before = &set;
    }
  }

  [[nodiscard]] Scale scale(const ModeSet& set) const {
    const double size = conventions_.sizes(set.eigenvalues()).sum();
    Scale found{size, size};
    found.raise_round_off(set.round_off());
    return found;
  }

  /// As far as it shows before the rule is final: how far the set lies above better modes, or for
  /// the finest, the fall that led to it.
  [[nodiscard]] double rough_gap(const ModeSet& set) const {
    Array other = finest().eigenvalues();
    if (plan_.minimum && plan_.minimum->eigenvalues.size() > 0) {
      other = plan_.minimum->eigenvalues;
    } else if (&set == &finest() && sets_.size() > 1) {
      other = std::next(sets_.rbegin())->second.eigenvalues();
    }
    const Index shared = std::min(set.size(), other.size());
    return std::abs((set.eigenvalues().head(shared) - other.head(shared)).sum());
  }

  [[nodiscard]] bool agrees(const ModeSet& set, Agreement agreement) const {
    return agreement.holds(set.quadrature_error(), scale(set).magnitude, rough_gap(set));
  }

  [[nodiscard]] std::shared_ptr<const Modes<RitzSolution>> potential(const ModeSet& set) const {
    std::vector<std::shared_ptr<const RitzSolution>> shapes;
    for (const JudgedMode& mode : set.modes) {
      const double sign = conventions_.sign(RitzSolution(setting_, mode.coefficients));
      shapes.push_back(std::make_shared<RitzSolution>(setting_, sign * mode.coefficients));
    }
    return std::make_shared<Modes<RitzSolution>>(std::move(shapes), set.eigenvalues());
  }

  /// What eigenvalue i of the finest level has left to fall, as far as its last falls show.
  struct Remainder {
    Extrapolation expected;
    double at_most = 0;
  };
  [[nodiscard]] Remainder left_to_fall(Index i, double noise) const {
    if (!plan_.reference) return {};
    const std::vector<int> levels = extrapolated_levels(*plan_.reference);
    if (!is_full(sets_.at(levels[0])) || !is_full(sets_.at(levels[1]))) return {{.slowing = false}};
    const auto fall = [&](int k) {
      return std::max(0.0, sets_.at(levels[k]).modes[i].eigenvalue -
                               sets_.at(levels[k + 1]).modes[i].eigenvalue);
    };
    const Extrapolation expected = extrapolate(levels, fall(0), fall(1), noise);
    // Corner terms leave a trace of the singularity, which falls slowly once the rest has gone.
    const bool has_tail = !plan_.space->basis().resolution.singularities.empty() && fall(1) > noise;
    return {expected, has_tail ? slowest_gap(levels, fall(1)) : expected.gap};
  }

  [[nodiscard]] Minimum estimate_minimum(int degree) {
    const ModeSet& set = finest();
    const auto modes = potential(set);
    const Array sizes = conventions_.sizes(set.eigenvalues());
    Minimum minimum{.scale = scale(set), .solution = modes};
    minimum.eigenvalues = minimum.eigenvalue_doubts = Vector(set.size());
    confirmed_ = true;
    for (int i = 0; i < set.size(); ++i) {
      const JudgedMode& mode = set.modes[i];
      Scale own{sizes[i], sizes[i]};
      own.raise_round_off(mode.round_off);
      const auto [left, at_most] = left_to_fall(i, round_off_of_difference * own.magnitude);
      const double residual =
          residual_of(at_eigenvalue(problem_, mode.eigenvalue), *modes->mode(i), degree);
      const auto [confirmed, doubt] = weigh_by_residual({at_most, left.slowing}, residual, sizes[i],
                                                        own, promised_eigenvalue_share / 3);
      confirmed_ = confirmed_ && confirmed && at_most == left.gap;
      minimum.eigenvalues[i] = mode.eigenvalue - left.gap;
      minimum.eigenvalue_doubts[i] = doubt + mode.quadrature_error;
    }
    constexpr int boundary_degree = 2;  // Of the factor that vanishes there.
    const LocalWaves waves(problem_, set.modes.back().eigenvalue);
    if (!waves.followed_on_domain(degree + boundary_degree)) {
      minimum.eigenvalue_doubts.setConstant(HUGE_VAL);
      confirmed_ = false;
    }
    minimum.value = minimum.eigenvalues.sum();
    minimum.doubt = minimum.eigenvalue_doubts.sum();
    return minimum;
  }

  /// The terms of a quadratic form that are squared count by their own value.
  [[nodiscard]] static double residual_of(const PosedProblem& shifted, const Potential& mode,
                                          int degree) {
    if (!shifted.functional) return residual_energy(shifted, mode, degree);
    const Functional& form = *shifted.functional;
    const OuterFormula outer(form);
    const Index integrals = std::ssize(form.integrals);
    Vector terms = Vector::Zero(form.terms());
    if (!outer(terms).hessian.topRows(integrals).isZero(0)) return HUGE_VAL;
    for (Index k = integrals; const PointValue& point : form.points)
      terms[k++] = mode.with_gradient(Points::Map(point.at.data(), 1, form.dimension))(0);
    return residual_energy(shifted, mode, degree, outer(terms).gradient);
  }

  void add_row(int level, Fit& fit) const {
    const ModeSet& set = sets_.at(level);
    Row& row = fit.series.rows.emplace_back();
    Audit& audit = fit.audits.emplace_back();
    row.unknowns = count(level);
    row.size = level;
    row.iterations = 1;
    row.seconds = set.seconds;
    row.timed_alone = false;  // The rows share one assembly.
    row.converged = agrees(set, for_a_result);
    if (set.size() == 0) return;
    row.upper_bound = complete_ && agrees(set, for_a_bound);
    const auto modes = potential(set);
    audit = conventions_.record(modes, set.round_off(), row);
    audit.doubt = set.quadrature_error();
    add_coefficients(*modes, row);
    if (!complete_) audit.level.reset();

    if (!audit.level || !fit.minimum || !std::isfinite(fit.minimum->doubt)) return;
    row.gap = std::max(0.0, *audit.level - fit.minimum->value);
    row.round_off = *row.gap <= round_off_of_difference * audit.scale.magnitude;
    if (confirmed_ || *row.gap > 2 * fit.minimum->doubt)
      audit.estimate = Audit::Estimate::confirmed;
  }

  /// Those of the first mode, in the basis as it was written.
  void add_coefficients(const RitzSolution& first, Row& row) const {
    constexpr Index most_listed = 100;
    const Index n = row.unknowns;
    if (n > std::min(most_listed, plan_.written->size())) return;
    Vector coefficients = first.coefficients();
    if (plan_.space->mixed()) {
      coefficients = product(plan_.space->mixing().topLeftCorner(n, n), coefficients);
    } else if (plan_.written != plan_.space) {  // Both span the same, so a fit to samples is exact.
      const Points points = Samples(problem_).interior;
      coefficients = least_squares(plan_.written->table(points, n).topRows(points.rows()),
                                   first(points).matrix());
    }
    row.details.set("coefficients", Value::list(coefficients));
  }

  void add_conditions(Series& series, int rule_level) {
    constexpr Index most_conditioned = 2500;
    std::optional<DiscreteQuotient> written;
    if (plan_.written != plan_.space)
      written.emplace(problem_, *plan_.written, rule_level, std::stop_token());
    for (Row& row : series.rows) {
      if (row.unknowns == 0 || row.unknowns > std::min(most_conditioned, plan_.written->size()))
        continue;
      row.details.set("condition", (written ? *written : coarse_).condition(row.unknowns));
    }
  }

  const PosedProblem& problem_;
  const ModeConventions& conventions_;
  const LadderPlan& plan_;
  DiscreteQuotient& coarse_;
  bool complete_;                ///< Whether both rules see all the data.
  std::map<int, ModeSet> sets_;  ///< By level: those of the rows, and of the reference.

  std::shared_ptr<const RitzSetting> setting_;
  bool confirmed_ = false;  ///< Whether the residuals bear out the gaps of the finest modes.
};

}  // namespace

Fit solve_modes(const PosedProblem& problem, const ModeConventions& conventions,
                const LadderPlan& plan, int degree, const Series& series, const Monitor& monitor) {
  const auto rule = [&](int level) {
    return std::make_unique<DiscreteQuotient>(problem, *plan.space, level, monitor.stop);
  };
  return refine_until_agreed(
      rule, [&](const auto& coarse, const auto& fine, int level) -> std::optional<Fit> {
        ModesOnRule modes(problem, conventions, plan, *coarse, *fine);
        const bool last = is_last_rule(fine->rule(), level) || !fine->complete();
        if (!modes.agrees(sought_on(fine->rule())) && !last) return std::nullopt;
        return modes.finish(series, level, degree);
      });
}

}  // namespace ritzkit::dirichlet
