#include <ritzkit/common/core/text.hpp>
#include <ritzkit/deterministic/modes/ladder.hpp>
#include <ritzkit/deterministic/modes/ritz.hpp>
#include <ritzkit/deterministic/modes/temple.hpp>
#include <ritzkit/deterministic/ritz/formula_trial.hpp>
#include <ritzkit/deterministic/ritz/geometry.hpp>
#include <ritzkit/deterministic/ritz/plans.hpp>
#include <ritzkit/deterministic/ritz/ritz.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::dirichlet {
namespace {

class RayleighRitz {
 public:
  RayleighRitz(const PosedProblem& problem, const Monitor& monitor)
      : problem_(problem), conventions_(problem), monitor_(monitor) {}

  [[nodiscard]] Fit on_basis(const Ritz& method) const {
    Fit found = climb(method, empty_series(method));
    count_terms(method, found.series);
    work_out_rows(problem_, found.series);
    if (found.series.rows.empty()) return found;
    const Row& last = found.series.rows.back();
    if (const auto* phi = dynamic_cast<const RitzPotential*>(last.trial.get()))
      add_temple_bounds(problem_, phi->written().basis().resolution, found.series);
    note_missing_modes(last, found.series);
    return found;
  }

  /// A trial formula minimises the quotient, and so gives the first eigenvalue.
  [[nodiscard]] Fit on_formula(const Ritz& method) const {
    PosedProblem unchecked = problem_;
    unchecked.reference = false;  // The true eigenvalues are found below.
    Fit found = fit(unchecked, method, {monitor_.stop})[0];
    if (found.series.rows.empty()) return found;
    const Formula phi = trial_at(method, found.series.rows[0].details["coefficients"].vector());
    add_temple_bounds(problem_, {.switches = switches(phi)}, found.series);
    if (problem_.reference) found.minimum = estimate_minimum();
    return found;
  }

 private:
  [[nodiscard]] Fit climb(const Ritz& method, const Series& series) const {
    if (method.functions.empty() && method.degree.empty() && method.terms.empty())
      return climb_until_resolved(method, series);
    LadderPlan plan = ladder_plan(problem_, method, {});
    if (!plan.reference) plan.minimum = estimate_minimum();
    return solve_modes(problem_, conventions_, plan, plan.reference.value_or(0), series, monitor_);
  }

  /// The largest error that these eigenvalues may have, each beside its own size.
  [[nodiscard]] double relative_error(const Vector& eigenvalues, const Fit& fit) const {
    if (!fit.minimum || eigenvalues.size() != fit.minimum->eigenvalues.size()) return HUGE_VAL;
    const Vector errors = eigenvalues - fit.minimum->eigenvalues + fit.minimum->eigenvalue_doubts;
    const double round_off = fit.minimum->scale.round_off();
    return ((errors.array() - round_off) / conventions_.sizes(eigenvalues)).maxCoeff();
  }

  /// Many modes need more functions than one solution, so where they are smooth there is a further
  /// stage.
  [[nodiscard]] std::vector<int> mode_stages() const {
    std::vector<int> tops = stages(problem_);
    const int d = dimension(problem_.domain);
    if (d == 1) tops.push_back(most_degree);
    const bool round = std::holds_alternative<Ellipse>(problem_.domain) ||
                       std::holds_alternative<Annulus>(problem_.domain);
    if (d == 2 && round && !problem_.functional) tops.push_back(30);
    return tops;
  }

  [[nodiscard]] Fit climb_until_resolved(Ritz method, const Series& empty) const {
    Fit found{empty};
    for (const int top : mode_stages()) {
      method.degree = degrees_up_to(top);
      attempt(found.series, [&] { found = climb(method, empty); });
      if (!found.series.failure.empty()) break;  // With the rows of the stage before.
      const Row& last = found.series.rows.back();
      const Vector eigenvalues = eigenvalues_of(last);
      const bool misses_data =
          eigenvalues.size() == problem_.eigenproblem->modes && !found.audits.back().level;
      if (misses_data || relative_error(eigenvalues, found) <= small_gap(problem_)) break;
    }
    return found;
  }

  /// The true eigenvalues, from a good basis: Legendre's with corner terms, or on a broken interval
  /// polynomials between the breaks. Nothing is known if that fails.
  [[nodiscard]] Minimum estimate_minimum() const {
    if (estimate_) return *estimate_;
    Fit found;
    if (is_broken_interval(problem_)) {
      attempt(found.series, [&] { found = on_pieces(); });
    } else {
      Ritz best = best_basis(problem_);
      if (singular_corners(problem_).size() > 1) best.degree = {8};  // Elements do better there.
      attempt(found.series, [&] { found = climb(best, {}); });
    }
    estimate_ = found.minimum.value_or(Minimum{.doubt = HUGE_VAL});
    return *estimate_;
  }

  [[nodiscard]] Fit on_pieces() const {
    constexpr int most_functions_on_pieces = 800;
    const int pieces = static_cast<int>(break_points(problem_).size()) - 1;
    const int highest = std::max(2, most_functions_on_pieces / pieces);
    Fit found;
    for (const int stage : {16, 32, 64}) {
      const int degree = std::min(stage, highest);
      found = solve_modes(problem_, conventions_, piecewise_plan(problem_, {}, degree), degree, {},
                          monitor_);
      const double error = relative_error(eigenvalues_of(found.series.rows.back()), found);
      if (error <= small_gap(problem_) || degree == highest) break;
    }
    return found;
  }

  void note_missing_modes(const Row& last, Series& series) const {
    const Index found = eigenvalues_of(last).size();
    if (found == problem_.eigenproblem->modes) return;
    series.notes.push_back(fmt::format(
        "The largest basis gives {} of the {} that are asked for, so F is no bound and has no gap. "
        "Each takes one more independent function.",
        counted(found, "eigenvalue"), problem_.eigenproblem->modes));
  }

  const PosedProblem& problem_;
  ModeConventions conventions_;
  const Monitor& monitor_;
  mutable std::optional<Minimum> estimate_;  ///< Each stage of a ladder asks for it.
};

}  // namespace

Fit fit_modes(const PosedProblem& problem, const Ritz& method, const Monitor& monitor) {
  Fit found{empty_series(method)};
  attempt(found.series, [&] {
    const RayleighRitz solver(problem, monitor);
    found = method.trial ? solver.on_formula(method) : solver.on_basis(method);
  });
  if (monitor.on_row && !found.series.rows.empty()) monitor.on_row(found.series);
  return found;
}

}  // namespace ritzkit::dirichlet
