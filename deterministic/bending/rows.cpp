#include <ritzkit/common/machine.hpp>
#include <ritzkit/deterministic/bending/rows.hpp>
#include <ritzkit/deterministic/bending/rung.hpp>
#include <ritzkit/deterministic/ritz/discretisation.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace ritzkit::dirichlet::bending {
namespace {

void note_once(Series& series, const std::string& note) {
  if (std::ranges::count(series.notes, note) == 0) series.notes.push_back(note);
}

/// One basis, solved on ever finer rules.
class RuleLadder : public Ladder {
 public:
  using MakeRung = std::function<std::unique_ptr<BendingRung>(const Setting&)>;

  RuleLadder(Setting setting, MakeRung make, bool shown)
      : setting_(std::move(setting)), make_(std::move(make)), shown_(shown) {}

  std::optional<Rung> next(const Solution* /*last*/) override {
    if (found_) return std::nullopt;
    rung_.reset();  // Its tables make room for the next.
    rung_ = make_(setting_);
    return rung_->rung();
  }

  void measure(const Solution& solution, Row& row, Series& series) override {
    // Shares of F's terms: where refining stops, what a bound needs, and what a row needs.
    constexpr double settled = 1e-12, bounded = 1e-9, converged = 1e-5;
    Setting finer{setting_.problem, setting_.basis, setting_.level + 1};
    row.upper_bound = true;
    Measurement found = rung_->measure(solution, finer.rule.rule, row);
    Audit& audit = found.audit;
    audit.doubt = std::max(0.0, audit.doubt - audit.scale.round_off());
    const auto is_within = [&](double share) {
      return audit.doubt <= share * audit.scale.magnitude;
    };
    const bool complete = setting_.rule.complete && finer.rule.complete;
    if (!is_within(settled) && complete && solution.converged &&
        affords(finer, is_within(bounded))) {
      setting_ = std::move(finer);
      return;
    }

    row.upper_bound = row.upper_bound && complete && is_within(bounded);
    row.converged = row.converged && is_within(converged);
    if (!complete || !solution.converged) audit.level.reset();
    if (!complete) {
      note_once(series,
                "The data have more fine detail than the quadrature can follow, so F is no bound "
                "and has no gap.");
    } else if (solution.converged && !is_within(bounded)) {
      note_once(series, "Quadrature did not settle to nine digits, so F is no sure bound.");
    }
    if (shown_) rung_->describe(solution, row);
    found_ = std::move(found);
  }

  [[nodiscard]] bool keeps_row() const override { return found_.has_value(); }
  [[nodiscard]] const std::optional<Measurement>& found() const { return found_; }

 private:
  /// Whether another solve is worth its cost. The last digits of a sure bound are worth less.
  [[nodiscard]] static bool affords(const Setting& finer, bool is_bound) {
    constexpr int finest_level = 6;
    constexpr double cheap = 1e5, affordable = 4e6;  // Points times the functions at each.
    const Points& points = finer.rule.rule.inside.points;
    const std::unique_ptr<SampledTrial> sample = finer.basis->at(points.topRows(1));
    // A product basis has its sums taken axis by axis.
    const double functions = sample->support() ? std::pow(sample->support()->size(), 0.5)
                                               : static_cast<double>(finer.basis->size());
    return finer.level < finest_level &&
           static_cast<double>(points.rows()) * functions < (is_bound ? cheap : affordable);
  }

  Setting setting_;
  MakeRung make_;
  bool shown_;
  std::unique_ptr<BendingRung> rung_;
  std::optional<Measurement> found_;
};

/// An element's row counts all its nodal unknowns, as those of other elements do.
void count_unknowns(const TrialBasis& basis, Row& row) {
  row.unknowns = basis.size();
  if (basis.mesh().empty()) return;
  row.details.set("free_unknowns", basis.size());
  row.unknowns = basis.size_with_restrained();
  if (basis.size() < row.unknowns) row.free_unknowns = basis.size();
  row.h = 0;
  for (const std::vector<double>& nodes : basis.mesh()) {
    for (std::size_t i = 1; i < nodes.size(); ++i)
      row.h = std::max(*row.h, nodes[i] - nodes[i - 1]);
  }
}

}  // namespace

std::vector<std::vector<Points>> jets_on(const DiscreteFunctional& rule, const TrialBasis& basis,
                                         const Matrix& coefficients) {
  constexpr Index blocks_at_once = 32;
  std::vector<std::vector<Points>> all(rule.blocks().size());
  for_chunks(std::ssize(all), blocks_at_once, [&](Index begin, Index end) {
    for (Index b = begin; b < end; ++b)
      all[b] = basis.jets(rule.blocks()[b].points, coefficients, bending_order);
  });
  return all;
}

double coefficient_round_off(const SparseMatrix& stiffness, const Vector& coefficients,
                             double energy) {
  constexpr double epsilon = std::numeric_limits<double>::epsilon();
  const double uncancelled = stiffness.diagonal().cwiseAbs().dot(coefficients.cwiseAbs2());
  const double noise = epsilon * std::sqrt(uncancelled);  // In the energy norm.
  // Its share along the solution is that of one unknown among all.
  const double along = std::sqrt(energy / static_cast<double>(1 + coefficients.size()));
  constexpr double margin = 10;
  return noise * (along + margin * noise);
}

Rows::Rows(const PosedProblem& problem, Series series, SolverOptions solver, Monitor monitor,
           bool shown)
    : problem_(std::make_shared<PosedProblem>(problem)),
      solver_(solver),
      monitor_(std::move(monitor)),
      shown_(shown),
      fit_{std::move(series)} {
  if (problem.eigenproblem) conventions_.emplace(problem);
}

bool Rows::add(const std::function<SharedBasis()>& make_basis, double size) {
  Series& series = fit_.series;
  const auto before = series.rows.empty() ? nullptr : series.rows.back().trial;
  const auto make_rung = [&](const Setting& setting) {
    return conventions_ ? modes_rung(setting, *conventions_, monitor_.stop)
                        : deflection_rung(setting, before.get());
  };
  try {
    attempt(series, [&] {
      const SharedBasis basis = make_basis();
      RuleLadder ladder({problem_, basis}, make_rung, shown_);
      series = climb(ladder, series, solver_, {monitor_.stop});
      if (!ladder.found()) return;
      series.rows.back().size = size;
      count_unknowns(*basis, series.rows.back());
      fit_.audits.push_back(ladder.found()->audit);
      lagrangians_ = ladder.found()->lagrangians;
      if (monitor_.on_row) monitor_.on_row(series);
    });
  } catch (const NoMinimum& error) {
    series.failure = error.what();
    fit_.unbounded = true;
  } catch (const NoMode&) {
    note_once(series, "A basis that has no mode has no row.");
  }
  return series.failure.empty();
}

Fit Rows::finish() {
  Series& series = fit_.series;
  if (series.rows.empty() && series.failure.empty()) {
    series.notes.clear();
    series.failure =
        "the denominator of the quotient is positive for none of these functions. Check its sign, "
        "or use a larger basis.";
  }
  return std::move(fit_);
}

Array Rows::levels(Index i) const {
  if (i < 0 || !fit_.audits[i].level) return {};
  if (conventions_) return eigenvalues_of(fit_.series.rows[i]);
  return Array::Constant(1, *fit_.audits[i].level);
}

Array Rows::sizes() const {
  const Array last = levels(count() - 1);
  if (conventions_) return conventions_->sizes(last);
  return last.unaryExpr([&](double f) { return fit_.audits.back().scale.beside(f); });
}

}  // namespace ritzkit::dirichlet::bending
