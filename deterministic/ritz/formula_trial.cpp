#include <ritzkit/common/variational/general.hpp>
#include <ritzkit/deterministic/problem/modes.hpp>
#include <ritzkit/deterministic/problem/reduction.hpp>
#include <ritzkit/deterministic/ritz/formula_trial.hpp>
#include <ritzkit/deterministic/ritz/general.hpp>
#include <ritzkit/deterministic/ritz/geometry.hpp>
#include <ritzkit/deterministic/ritz/start.hpp>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet {
namespace {

std::vector<std::string> coefficient_names(const Ritz& method) {
  std::vector<std::string> names;
  for (const auto& [name, value] : method.start) names.push_back(name);
  return names;
}

/// For a trial function whose kinks move with its coefficients, like a tent of unknown width. The
/// rule has to move with them, which the exact derivatives on a fixed rule would miss. So the
/// derivatives are central differences.
class DifferencedSystem : public StationaritySystem {
 public:
  DifferencedSystem(std::function<Assessment(const Vector&)> assess, const Vector& start)
      : assess_(std::move(assess)), sizes_((start.array() == 0).select(1, start.array().abs())) {}

  [[nodiscard]] double functional(const Vector& coefficients) const override {
    return assess_(coefficients).functional;
  }

  [[nodiscard]] Linearisation linearise(const Vector& coefficients) const override {
    const Assessment here = assess_(coefficients);
    Linearisation result =
        with_hessian(here.functional, gradient(coefficients), [=, this]() -> Matrix {
          Matrix second(coefficients.size(), coefficients.size());
          for (Index i = 0; i < second.cols(); ++i) {
            const Vector h = step(coefficients, i, second_step);
            second.col(i) = (gradient(coefficients + h) - gradient(coefficients - h)) / (2 * h[i]);
          }
          return (second + second.transpose()) / 2;
        });
    result.magnitude = here.magnitude;
    return result;
  }

 private:
  /// Of a coefficient. The first balances truncation and round-off, at about ten digits.
  static constexpr double first_step = 1e-5, second_step = 1e-3;

  [[nodiscard]] Vector step(const Vector& coefficients, Index i, double share) const {
    constexpr double least_size = 1e-2;  // Of the start, for a coefficient that passes through 0.
    return share * std::max(std::abs(coefficients[i]), least_size * sizes_[i]) *
           Vector::Unit(coefficients.size(), i);
  }

  [[nodiscard]] Vector gradient(const Vector& coefficients) const {
    Vector first(coefficients.size());
    for (Index i = 0; i < first.size(); ++i) {
      const Vector h = step(coefficients, i, first_step);
      first[i] = (functional(coefficients + h) - functional(coefficients - h)) / (2 * h[i]);
    }
    return first;
  }

  std::function<Assessment(const Vector&)> assess_;
  Array sizes_;
};

/// One rung, solved on ever finer rules until a sum that is adapted to the solution confirms F.
class FormulaLadder : public Ladder {
 public:
  FormulaLadder(const PosedProblem& problem, const Ritz& method)
      : problem_(problem),
        method_(method),
        functional_(as_functional(problem)),
        family_(*method.trial, dimension(problem.domain), coefficient_names(method),
                functional_.order) {}

  std::optional<Rung> next(const Solution* last) override {
    if (audit_) return std::nullopt;
    if (last) ++level_;
    const Vector start = start_of(method_);
    const Formula latest = trial_at(method_, last && last->converged ? last->coefficients : start);
    std::vector<DomainDatum> data = data_of(problem_);
    data.push_back({latest});
    features_ = Features(problem_.domain, data);
    if (has_moving_kinks()) {
      system_ = std::make_unique<DifferencedSystem>(
          [this](const Vector& a) { return assess_at(a); }, start);
    } else {
      system_ = std::make_unique<GeneralSystem>(family_, discrete_for(latest));
    }
    return Rung{system_.get(), start};
  }

  void measure(const Solution& solution, Row& row, Series& series) override {
    // Shares of F's terms: where refining stops, what a bound needs, and what a row needs.
    constexpr double settled = 1e-12, bounded = 1e-9, converged = 1e-6;
    constexpr int finest_level = 4;
    if (runs_away(*system_, solution)) {
      throw SolveError(
          "F has no minimum among these trial functions: it goes on falling as their coefficients "
          "grow without limit.");
    }
    const Domain& domain = problem_.domain;
    const Formula u = trial_at(method_, solution.coefficients);
    const ConfirmedValue confirmed = value_of(domain, functional_, u);
    const double value = confirmed.evaluation.outer.value,
                 magnitude = confirmed.evaluation.magnitude;
    const double difference = std::abs(value - solution.functional);
    if (difference > std::max(settled * magnitude, confirmed.error) && level_ < finest_level)
      return;

    const double error = difference + confirmed.error;
    row.size = static_cast<double>(row.unknowns);
    row.functional.reset();
    if (std::isfinite(value)) row.functional = row.history.back() = value;
    row.upper_bound = error <= bounded * magnitude;
    row.converged = row.converged && error <= converged * magnitude;
    if (solution.converged && !row.upper_bound) {
      series.notes.emplace_back(
          "Quadrature did not settle on this trial function, so F is no sure bound. Its energy may "
          "be infinite.");
    }
    row.gap_kind = GapKind::estimate;
    if (problem_.exact) compare_with_exact(u, value, row);
    row.details.set("coefficients", Value::list(solution.coefficients));
    row.trial = std::make_shared<FormulaPotential>(domain, method_, solution.coefficients);
    audit_ = Audit{.level = row.functional,
                   .doubt = error,
                   .scale = {assess_at(solution.coefficients).energy, magnitude}};
  }

  [[nodiscard]] bool keeps_row() const override { return audit_.has_value(); }
  [[nodiscard]] const std::optional<Audit>& audit() const { return audit_; }

 private:
  [[nodiscard]] bool has_moving_kinks() const {
    return std::ranges::any_of(switches(*method_.trial), [&](const Formula& level) {
      return depends_on(level, coefficient_names(method_)) &&
             depends_on(level, coordinates(problem_.domain));
    });
  }

  [[nodiscard]] DiscreteFunctional discrete_for(const Formula& u) const {
    Resolution needs{.switches = switches(u)};
    if (!problem_.fourth_order()) {
      for (const Corner& corner : singular_corners(problem_))
        needs.singularities.push_back({corner.wedge.tip});
    }
    Resolution resolution = resolution_for(problem_, {needs}, level_);
    resolution.features = features_;
    return {functional_, rule_for(problem_.domain, functional_, resolution).rule};
  }

  [[nodiscard]] Assessment assess_at(const Vector& coefficients) const {
    const DiscreteFunctional discrete = discrete_for(trial_at(method_, coefficients));
    return assess(discrete, [&](Index b) {
      return family_.at(discrete.blocks()[b].points)->jet(coefficients);
    });
  }

  void compare_with_exact(const Formula& u, double value, Row& row) const {
    const Domain& domain = problem_.domain;
    const ConfirmedValue minimum = value_of(domain, functional_, *problem_.exact);
    if (const double gap = gap_above(minimum, value); !std::isnan(gap)) {
      row.gap = gap;
      row.gap_kind = GapKind::exact;
      row.round_off = gap <= 10 * Scale{.magnitude = minimum.evaluation.magnitude}.round_off();
    }
    const Functional squared_error{
        .dimension = dimension(domain),
        .integrals = {{pow(Formula::variable("u") - *problem_.exact, 2)}},
        .outer = Formula::variable(term_variable(0))};
    row.details.set("l2_error",
                    std::sqrt(value_of(domain, squared_error, u).evaluation.outer.value));
  }

  const PosedProblem& problem_;
  const Ritz& method_;
  Functional functional_;
  FormulaTrial family_;
  int level_ = 0;
  Features features_;  ///< Of the data, and of the latest solution.
  std::unique_ptr<StationaritySystem> system_;
  std::optional<Audit> audit_;  ///< Of the row, once it is final.
};

/// A trial formula as it was typed, whose one mode is the same with M = 1.
class FormulaMode : public FormulaPotential {
 public:
  FormulaMode(const FormulaPotential& typed, std::shared_ptr<const Potential> normalised,
              double eigenvalue)
      : FormulaPotential(typed), normalised_(std::move(normalised)), eigenvalue_(eigenvalue) {}

  [[nodiscard]] Vector eigenvalues() const override { return Vector::Constant(1, eigenvalue_); }
  [[nodiscard]] std::shared_ptr<const Potential> mode(int i) const override {
    return i == 0 ? normalised_ : nullptr;
  }

 private:
  std::shared_ptr<const Potential> normalised_;
  double eigenvalue_;
};

Fit fit_quotient(const PosedProblem& problem, const Ritz& method, const Series& series,
                 const Monitor& monitor) {
  Fit found = fit_formula(as_quotient(problem), method, series, monitor);
  if (found.series.rows.empty() || !found.series.rows[0].functional) return found;
  Row& row = found.series.rows[0];
  const Vector coefficients = row.details["coefficients"].vector();
  const double mass =
      value_of(problem.domain, mass_functional(problem), trial_at(method, coefficients))
          .evaluation.outer.value;
  Ritz normalised = method;
  normalised.trial =
      ModeConventions(problem).sign(*row.trial) / std::sqrt(std::abs(mass)) * *method.trial;
  row.trial = std::make_shared<FormulaMode>(
      static_cast<const FormulaPotential&>(*row.trial),
      std::make_shared<FormulaPotential>(problem.domain, normalised, coefficients),
      *row.functional);
  if (problem.eigenproblem->modes > 1) {
    row.upper_bound = false;
    found.audits[0].level.reset();
    found.series.notes.emplace_back("A trial formula gives only the first eigenvalue.");
  }
  return found;
}

}  // namespace

FormulaPotential::FormulaPotential(const Domain& domain, const Ritz& method,
                                   const Vector& coefficients)
    : trial_(*method.trial),
      solution_(trial_at(method, coefficients)),
      names_(coefficient_names(method)),
      jet_(dirichlet::with_gradient(solution_, domain), coordinates(domain)) {}

Points FormulaPotential::jet(const Points& points, int order) const {
  if (order == 1) return jet_(points);
  const std::vector<std::string> x = position_variables(jet_.inputs());
  return Program(with_gradients({solution_}, x, order), x)(points);
}

Vector start_of(const Ritz& method) {
  Vector start(method.start.size());
  for (Index i = 0; i < start.size(); ++i) start[i] = method.start[i].second;
  return start;
}

Formula trial_at(const Ritz& method, const Vector& coefficients) {
  std::map<std::string, Formula> values;
  for (Index i = 0; i < coefficients.size(); ++i) values[method.start[i].first] = coefficients[i];
  return substitute(*method.trial, values)
      .typed_as(method.trial->syntax(), method.trial->location());
}

Fit fit_formula(const PosedProblem& problem, const Ritz& method, const Series& series,
                const Monitor& monitor) {
  if (problem.eigenproblem) return fit_quotient(problem, method, series, monitor);
  FormulaLadder ladder(problem, method);
  Fit found{climb(ladder, series, method.solver, {monitor.stop})};
  if (!found.series.rows.empty()) found.audits = {*ladder.audit()};
  return found;
}

}  // namespace ritzkit::dirichlet
