#include <ritzkit/deterministic/ritz/ladder.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>

namespace ritzkit::dirichlet {
namespace {

using Clock = std::chrono::steady_clock;

/// The leading blocks of one system, each starting from the solution on the one before.
class NestedLadder : public Ladder {
 public:
  std::vector<Vector> solutions;
  std::vector<RitzSystem> systems;

  NestedLadder(const Galerkin& galerkin, const Basis& basis, std::vector<int> levels)
      : galerkin_(galerkin), basis_(basis), levels_(std::move(levels)) {}

  std::optional<Rung> next(const Solution* last) override {
    if (systems.size() == levels_.size()) return std::nullopt;
    const Index count = basis_.count(levels_[systems.size()]);
    systems.push_back(galerkin_.system(count));
    Vector start = Vector::Zero(count);
    if (last) start.head(last->coefficients.size()) = last->coefficients;
    return Rung{&systems.back(), start};
  }

  void measure(const Solution& solution, Row& row, Series& /*series*/) override {
    row.size = levels_[solutions.size()];
    solutions.push_back(solution.coefficients);
  }

 private:
  const Galerkin& galerkin_;
  const Basis& basis_;
  std::vector<int> levels_;
};

/// If the gap at level p goes as (p + 2)^(−s), the two last falls in F give s, and so the gap that
/// is left at the last of three levels.
double remaining_gap(const std::vector<int>& levels, double first_fall, double second_fall) {
  if (!(first_fall > 0 && second_fall > 0)) return 0;
  const auto gap = [&](int i, double s) {
    return std::pow((levels[2] + 2.0) / (levels[i] + 2.0), s);
  };
  double s = 0.8;
  while (s < 200 && (gap(0, s) - gap(1, s)) / (gap(1, s) - 1) < first_fall / second_fall) s *= 1.02;
  return second_fall / (gap(1, s) - 1);
}

/// The rows that one quadrature rule gives, judged by the next.
class Attempt {
 public:
  Attempt(const Ascent& ascent, const Functional& coarse, const Functional& fine, Series series,
          const std::stop_token& stop)
      : ascent_(ascent),
        problem_(coarse.problem()),
        galerkin_(coarse),
        ladder_(galerkin_, ascent.space->basis(), ascent.levels),
        series_(climb(ladder_, std::move(series), ascent.solver, {stop})),
        worth_(ladder_.solutions.empty() ? std::vector<Assessment>()
                                         : fine.assess(ladder_.solutions, true)) {
    for (std::size_t i = 0; i < worth_.size(); ++i) {
      Row& row = series_.rows[i];
      const double change = std::abs(worth_[i].functional - row.functional.value_or(0));
      doubts_.push_back(std::max(0.0, change - galerkin_.round_off(ladder_.solutions[i])));
      if (problem_.exact) row.gap = worth_[i].gap;
      if (const auto& minimum = ascent.minimum; minimum && std::isfinite(minimum->doubt)) {
        const double lowest =
            ascent.principle == Principle::ritz ? minimum->value : -minimum->value;
        row.gap = std::max(minimum->doubt, worth_[i].functional - lowest);
      }
    }
    if (!problem_.exact && ascent.reference) estimate_gaps(stop);
  }

  /// Whether, in every row, the two rules agree to this fraction of F or else of the gap.
  [[nodiscard]] bool agrees(double of_functional, double of_gap) const {
    for (std::size_t i = 0; i < doubts_.size(); ++i) {
      if (!agrees(i, of_functional, of_gap)) return false;
    }
    return true;
  }

  Climbed finish(const Functional& rule, const Functional& fine, int level) {
    complete_ = rule.complete() && fine.complete();
    std::optional<Galerkin> written;
    if (ascent_.written != ascent_.space) {
      try {
        written.emplace(Functional(problem_, *ascent_.written, ascent_.principle, level));
      } catch (const SolveError&) {  // It overflows, so it has no condition number to report.
      }
    }
    for (std::size_t i = 0; i < worth_.size(); ++i) {
      keep_better(i);
      complete(i);
      const Index count = ladder_.solutions[i].size();
      if (ascent_.written == ascent_.space) {
        describe(i, ladder_.systems[i]);
      } else if (written && count <= ascent_.written->size()) {
        describe(i, written->system(count));
      }
    }
    if (!complete_) {
      series_.notes.emplace_back(
          "The data have more fine detail than the quadrature of a global basis can follow, so F "
          "is no bound and has no gap. Finite elements follow them better.");
    } else if (!agrees(1e-9, 0.2)) {
      series_.notes.push_back(fmt::format(
          "Quadrature did not settle: F still changes by {:.1e} beyond {} points, so it is no sure "
          "bound. The data may be too singular, or too narrow for a global basis; finite elements "
          "follow them better.",
          std::ranges::max(doubts_), rule.points()));
    }
    assign_rates(series_);
    Climbed climbed{{series_, audits_}};
    if (worth_.empty()) return climbed;
    const Scale scale = audits_.back().scale;
    constexpr double least_size = 1e-6;  // Of F's terms; the gap would be round-off beside less.
    climbed.relative_gap =
        series_.rows.back().gap.value_or(0) /
        std::max(scale.beside(worth_.back().functional), least_size * scale.magnitude);
    if (complete_ && !problem_.exact && !ascent_.minimum) climbed.richest = richest(fine);
    return climbed;
  }

 private:
  [[nodiscard]] bool agrees(std::size_t i, double of_functional, double of_gap) const {
    const double size = worth_[i].magnitude;
    const double gap = std::min(series_.rows[i].gap.value_or(0), 1e-3 * size);
    return doubts_[i] <= std::max(of_functional * size, of_gap * gap);
  }

  [[nodiscard]] Richest richest(const Functional& fine) const {
    const auto potential = [&](const Vector& coefficients) {
      return std::make_shared<RitzPotential>(ascent_.space, ascent_.written, coefficients);
    };
    if (!reference_)
      return {potential(ladder_.solutions.back()), ascent_.levels.back(), worth_.back(), 0,
              doubts_.back()};
    const Vector& coefficients = reference_->coefficients;
    const bool is_last_row =
        coefficients.size() == ladder_.solutions.back().size() && series_.rows.back().converged;
    const Assessment worth = is_last_row ? worth_.back() : fine.assess({coefficients}, false)[0];
    const double change = std::abs(worth.functional - reference_->functional);
    return {potential(coefficients), *ascent_.reference, worth, reference_->left,
            std::max(0.0, change - galerkin_.round_off(coefficients))};
  }

  /// The gap is the distance to a richer solution, and by Pythagoras that one's own gap.
  void estimate_gaps(const std::stop_token& stop) {
    const int top = *ascent_.reference, step = std::max(2, top / 10 * 2);
    const std::vector<int> levels{top - 2 * step, top - step, top};
    NestedLadder richer(galerkin_, ascent_.space->basis(), levels);
    if (const Series found = climb(richer, {}, {}, {stop}); !found.failure.empty()) {
      throw SolveError(found.failure);
    }
    const auto distance = [&](const Vector& coefficients) {
      Vector difference = richer.solutions[2];
      difference.head(coefficients.size()) -= coefficients;
      return std::abs(difference.dot(richer.systems[2].stiffness(difference)));
    };
    const double last_fall = distance(richer.solutions[1]);
    double left = remaining_gap(levels, distance(richer.solutions[0]) - last_fall, last_fall);
    // Near round-off the falls are noise, and what is left is no more than the last of them.
    if (!worth_.empty() && last_fall < 1e-15 * worth_.back().magnitude)
      left = std::min(left, last_fall);
    for (std::size_t i = 0; i < worth_.size(); ++i) {
      series_.rows[i].gap = distance(ladder_.solutions[i]) + left;
    }
    reference_ = {richer.solutions[2], richer.systems[2].functional(richer.solutions[2]), left};
  }

  /// Functions that are dependent to round-off can only do harm. The solution before is in this
  /// space too, and stays if it is better.
  void keep_better(std::size_t i) {
    if (i == 0 || !series_.rows[i].converged) return;
    if (worth_[i].functional <= worth_[i - 1].functional + 1e-13 * worth_[i].magnitude) return;
    Vector& solution = ladder_.solutions[i];
    solution.setZero().head(ladder_.solutions[i - 1].size()) = ladder_.solutions[i - 1];
    worth_[i] = worth_[i - 1];
    series_.rows[i].gap = series_.rows[i - 1].gap;
  }

  void complete(std::size_t i) {
    Row& row = series_.rows[i];
    const Assessment& worth = worth_[i];
    const bool ritz = ascent_.principle == Principle::ritz,
               confirmed = complete_ && agrees(i, 1e-9, 0.2);
    row.functional = ritz ? worth.functional : -worth.functional;
    for (double& each : row.history) each = ritz ? each : -each;
    row.history.back() = *row.functional;
    row.seconds += assembly_.count();  // The rows share it, and each is charged with all of it.
    row.upper_bound = ritz && confirmed;
    row.converged = row.converged && agrees(i, 1e-6, 0.2);
    if (!ritz && confirmed) row.details.set("lower_bound", true);
    row.gap_kind = problem_.exact ? GapKind::exact : GapKind::estimate;
    if (row.gap) {
      // A gap that is a difference of two F has half the digits of one that is a norm.
      const double relative = *row.gap / worth.magnitude;
      const bool stalled = i >= 2 && *row.gap > 0.5 * *series_.rows[i - 2].gap;
      const bool difference = !problem_.exact && !ascent_.reference;
      row.round_off = !(relative > (difference ? 1e-13 : stalled ? 1e-17 : 1e-27));
    }
    if (problem_.exact) row.details.set("l2_error", std::sqrt(worth.l2_squared));
    if (!complete_) row.gap.reset();
    audits_.push_back({.level = complete_ ? row.functional : std::nullopt,
                       .from_below = !ritz,
                       .doubt = doubts_[i],
                       .scale = {worth.energy, worth.magnitude}});

    row.trial =
        std::make_shared<RitzPotential>(ascent_.space, ascent_.written, ladder_.solutions[i]);
  }

  /// What the row says of its system, in the basis as it was written.
  void describe(std::size_t i, const RitzSystem& system) {
    Row& row = series_.rows[i];
    const Index n = system.load.size();
    if (n > 0 && n <= 10'000) row.details.set("condition", system.condition());
    if (ascent_.principle != Principle::ritz || n > 100) return;
    Vector coefficients = ladder_.solutions[i];
    if (ascent_.space->mixed()) {
      coefficients = product(ascent_.space->mixing().topLeftCorner(n, n), coefficients);
    } else if (ascent_.written != ascent_.space) {
      coefficients = solve(system, Vector::Zero(n)).coefficients;
    }
    row.details.set("coefficients", Value::list(coefficients));
    if (n <= most_shown) write_out(system, row);
  }

  const Ascent& ascent_;
  const PosedProblem& problem_;
  Clock::time_point started_ = Clock::now();
  Galerkin galerkin_;
  std::chrono::duration<double> assembly_ = Clock::now() - started_;
  NestedLadder ladder_;
  Series series_;
  std::vector<Assessment> worth_;  ///< By the finer rule.
  std::vector<double> doubts_;     ///< How far the two rules differ in F.
  std::vector<Audit> audits_;
  bool complete_ = true;  ///< Whether both rules see all the data.

  struct Reference {
    Vector coefficients;
    double functional, left;
  };
  std::optional<Reference> reference_;
};

}  // namespace

Climbed ascend(const PosedProblem& problem, const Ascent& ascent, const Series& series,
               const Monitor& monitor) {
  // Operations worth spending on the last digits of F, and on a sure bound.
  constexpr double cheap = 5e8, affordable = 5e10;
  constexpr int finest = 6;
  const auto rule = [&](int level) {
    return std::make_unique<Functional>(problem, *ascent.space, ascent.principle, level,
                                        monitor.stop);
  };
  std::unique_ptr<Functional> coarse = rule(0);
  for (int level = 0;; ++level) {
    std::unique_ptr<Functional> fine = rule(level + 1);
    Attempt attempt(ascent, *coarse, *fine, series, monitor.stop);
    const bool settled =
        fine->cost() < cheap ? attempt.agrees(1e-13, 0) : attempt.agrees(1e-10, 0.1);
    const bool exhausted =
        level == finest || fine->cost() > affordable || fine->points() > 2'000'000;
    if (settled || exhausted || !fine->complete()) {
      return attempt.finish(*coarse, *fine, level);
    }
    coarse = std::move(fine);
  }
}

void write_out(const RitzSystem& system, Row& row) {
  const Matrix matrix = system.matrix();
  const Vector size = matrix.diagonal().cwiseAbs().cwiseSqrt();
  const double largest_load = system.load.cwiseQuotient(size).cwiseAbs().maxCoeff();
  const auto clean = [](double value, double scale) {
    return std::abs(value) < 1e-13 * scale ? 0 : value;
  };
  Value::List lines, rhs;
  for (Index i = 0; i < matrix.rows(); ++i) {
    Value::List line;
    for (Index j = 0; j < matrix.cols(); ++j)
      line.emplace_back(clean(matrix(i, j), size[i] * size[j]));
    lines.emplace_back(std::move(line));
    rhs.emplace_back(clean(system.load[i], size[i] * largest_load));
  }
  row.details.set("system", Value::Record{{"matrix", lines}, {"rhs", rhs}});
}

}  // namespace ritzkit::dirichlet
