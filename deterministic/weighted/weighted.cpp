#include <ritzkit/common/core/text.hpp>
#include <ritzkit/deterministic/problem/reduction.hpp>
#include <ritzkit/deterministic/problem/value.hpp>
#include <ritzkit/deterministic/ritz/discretisation.hpp>
#include <ritzkit/deterministic/ritz/general.hpp>
#include <ritzkit/deterministic/weighted/by_hand.hpp>
#include <ritzkit/deterministic/weighted/reference.hpp>
#include <ritzkit/deterministic/weighted/weighted.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet {
namespace {

/// The distance to a check is taken this many times, so that a gap of twice the doubt is within a
/// factor of 2 even if the reference errs by that whole distance.
constexpr double check_margin = 6;

/// F and its scale for one function, and how far a coarser rule is from that.
Minimum functional_of(const PosedProblem& problem, const WeightedPotential& u) {
  const Functional functional = as_functional(problem);
  const auto on_level = [&](int level) {
    const FunctionalRule found =
        rule_for(problem.domain, functional, resolution_for(problem, {u.resolution()}, level));
    const DiscreteFunctional discrete(functional, found.rule);
    const Program jet(with_gradients({u.function()}, coordinates(problem.domain), functional.order),
                      coordinates(problem.domain));
    const Assessment assessed =
        assess(discrete, [&](Index b) { return jet(discrete.blocks()[b].points); });
    return Minimum{
        assessed.functional, found.complete ? 0 : HUGE_VAL, {assessed.energy, assessed.magnitude}};
  };
  Minimum fine = on_level(1);
  fine.doubt += std::abs(fine.value - on_level(0).value);
  return fine;
}

class WeightedFit {
 public:
  WeightedFit(const PosedProblem& problem, const WeightedResidual& method, const Monitor& monitor)
      : problem_(problem),
        method_(method),
        basis_(method.basis),
        monitor_(monitor),
        form_(residual_form(problem, method.location)) {}

  Fit run() {
    Series& series = fit_.series;
    const WeightingNames names = names_of(method_.weighting);
    series = {.method = names.key,
              .label = names.title,
              .size_name = basis_.terms.empty() && basis_.functions.empty() ? "degree" : "terms",
              .title = names.title};
    if (basis_.basis != Ritz{}.basis) series.label += " (" + basis_.basis + ")";
    if (!method_.label.empty()) series.label = method_.label;

    attempt(series, [&] { solve(); });
    attempt(series, [&] { measure(); });
    if (monitor_.on_row && !series.rows.empty()) monitor_.on_row(series);
    return std::move(fit_);
  }

 private:
  void climb(const std::vector<int>& sizes) {
    const Potential* near = nullptr;
    for (const int size : sizes) {
      const bool too_few = !basis_.functions.empty() && size != sizes.back() &&
                           std::ssize(weighted_trial(problem_, form_, method_, size).open) > size;
      if (too_few) continue;
      rows_.push_back(approximate(problem_, form_, method_, size, near, monitor_.stop));
      if (rows_.back().row.converged) near = rows_.back().potential.get();
    }
  }

  void solve() {
    if (const std::vector<int> sizes = given_sizes(problem_, form_, method_); !sizes.empty()) {
      climb(sizes);
      if (problem_.exact || !problem_.reference) return;
      try {
        reference_ =
            weighted_reference(problem_, form_, rows_.back().potential.get(), monitor_.stop);
      } catch (const SolveError& error) {
        fit_.series.notes.push_back(std::string("The errors are not known: ") + error.what());
      }
      return;
    }
    reference_ = weighted_reference(problem_, form_, nullptr, monitor_.stop);
    const bool is_reference = method_.weighting == Weighting::galerkin && !basis_.lift &&
                              basis_.basis == Ritz{}.basis && basis_.corners &&
                              !method_.solver.iterations && !method_.solver.step;
    if (is_reference) {
      rows_ = reference_.ladder;
    } else {
      // Equal parts are to a high degree what equal steps are to interpolation, and powers of x
      // become dependent.
      constexpr int highest_delicate = 16;
      const bool delicate = method_.weighting == Weighting::subdomain || basis_.basis == "monomial";
      std::vector<int> degrees;
      for (const Approximation& each : reference_.ladder) {
        if (!delicate || each.row.size <= highest_delicate)
          degrees.push_back(static_cast<int>(*each.row.size));
      }
      climb(degrees);
    }
    // Nobody asked for the low degrees, at which a nonlinear equation may well have no root.
    if (rows_.back().row.converged)
      std::erase_if(rows_, [](const Approximation& each) { return !each.row.converged; });
  }

  /// F*, or without a functional the 0 from which the squared errors are counted.
  [[nodiscard]] Minimum minimum() const {
    // Squared errors keep twice the digits that F does.
    constexpr double finer_round_off = 1e-9;
    const WeightedPotential& truth = *reference_.solution;
    const double energy = distance(problem_, truth).energy;
    Minimum found;
    if (problem_.has_functional) {
      found = functional_of(problem_, truth);
      if (reference_.doubt > 0) found.doubt += found.scale.energy * reference_.doubt / energy;
      if (reference_.check)
        found.doubt += std::abs(functional_of(problem_, *reference_.check).value - found.value);
    } else {
      found = {0, check_margin * reference_.doubt, {energy, finer_round_off * energy}};
    }
    found.solution = reference_.solution;
    return found;
  }

  void measure() {
    if (problem_.exact) {
      reference_ = {.solution = std::make_shared<WeightedPotential>(problem_.domain,
                                                                    *problem_.exact, Resolution{}),
                    .doubt = 0};
    }
    if (reference_.solution) fit_.minimum = minimum();
    for (Approximation& each : rows_) {
      Row& row = each.row;
      Audit audit;
      if (basis_.functions.empty() && !basis_.terms.empty()) ++*row.size;
      if (row.converged) {
        if (problem_.has_functional) evaluate_functional(each, audit);
        if (fit_.minimum) compare(each, audit);
        row.details.set("residual", residual_size(problem_, form_, *each.potential).norm);
        work_out_weighted(problem_, *each.potential, row);
      } else {
        fit_.series.notes.push_back(fmt::format("The solve with {} did not converge: {}",
                                                counted(row.unknowns, "unknown"), each.reason));
      }
      fit_.series.rows.push_back(row);
      fit_.audits.push_back(audit);
    }
  }

  /// Every trial function meets the essential conditions, so its F bounds F*.
  void evaluate_functional(Approximation& each, Audit& audit) const {
    constexpr double confirmed = 1e-9;  // Of F, as for Ritz's bounds.
    const Minimum found = functional_of(problem_, *each.potential);
    if (!std::isfinite(found.value)) return;
    each.row.functional = found.value;
    each.row.upper_bound = found.doubt <= confirmed * found.scale.magnitude;
    audit = {.doubt = found.doubt, .scale = found.scale};
    if (std::isfinite(found.doubt)) audit.level = found.value;
  }

  void compare(Approximation& each, Audit& audit) const {
    constexpr double known = 25;  // Times the doubt, so that the errors are right to a fifth.
    const Distance error = distance(problem_, *each.potential, reference_.solution.get());
    if (!problem_.has_functional) audit = {.level = error.energy, .scale = fit_.minimum->scale};
    if (problem_.exact && audit.level) {
      const double gap = *audit.level - fit_.minimum->value;
      const double round_off = 10 * audit.scale.round_off();
      if (gap + round_off > 2 * (audit.doubt + fit_.minimum->doubt)) {
        each.row.gap = std::max(gap, 0.0);
        each.row.round_off = gap < round_off;
      }
    }
    if (each.potential == reference_.solution || !(error.energy >= known * reference_.doubt))
      return;
    each.potential->truth = reference_.solution;
    each.row.details.set("l2_error", error.l2);
    each.row.details.set("largest_error", error.largest);
  }

  const PosedProblem& problem_;
  const WeightedResidual& method_;
  const Ritz& basis_;
  const Monitor& monitor_;
  ResidualForm form_;
  std::vector<Approximation> rows_;
  WeightedReference reference_;
  Fit fit_;
};

}  // namespace

WeightingNames names_of(Weighting weighting) {
  switch (weighting) {
    case Weighting::collocation:
      return {"collocation", "Collocation"};
    case Weighting::least_squares:
      return {"least_squares", "Least squares"};
    case Weighting::subdomain:
      return {"subdomain", "Subdomain"};
    case Weighting::galerkin:
      break;
  }
  return {"galerkin", "Galerkin"};
}

std::vector<Fit> fit(const PosedProblem& problem, const WeightedResidual& method,
                     const Monitor& monitor) {
  return {WeightedFit(problem, method, monitor).run()};
}

}  // namespace ritzkit::dirichlet
