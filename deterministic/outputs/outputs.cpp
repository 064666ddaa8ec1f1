#include <ritzkit/deterministic/outputs/outputs.hpp>

#include <algorithm>

namespace ritzkit::dirichlet {
namespace {

/// Whether it is made of integrals, fluxes and eigenvalues, in which errors of either sign cancel.
bool is_integral(const PosedOutput& output) {
  return output.functional.points.empty() &&
         std::ranges::all_of(output.terms, [](const OutputTerm& term) {
           return term.kind == OutputTerm::flux || term.kind == OutputTerm::eigenvalue;
         });
}

}  // namespace

Outputs::Outputs(const PosedProblem& problem, const KnownPart& singular)
    : problem_(problem), limits_(problem.outputs.size()) {
  exact_ = problem.exact && !problem.eigenproblem && !problem.floating &&
           singular.sources.empty() && !std::holds_alternative<Mesh>(problem.domain);
  for (std::size_t i = 0; const PosedOutput& output : problem.outputs) {
    meters_.push_back(meter_for(problem, output, singular));
    if (!exact_) continue;
    const Measured truth = meter_for(problem, output, {*problem.exact, 0})(ZeroPotential());
    const bool exists = std::isfinite(truth.value + truth.doubt);
    limits_[i++] = {truth.value, exists ? truth.doubt + output_round_off * truth.size : HUGE_VAL,
                    truth.size, !exists};
  }
}

Measured Outputs::reading(const Row& row, std::size_t output) {
  const auto* phi = dynamic_cast<const Potential*>(row.trial.get());
  if (!phi) return {NAN};
  const auto [found, is_new] = readings_.try_emplace({row.trial, output});
  if (is_new) found->second = meters_[output](*phi);
  return found->second;
}

void Outputs::learn_from(const Fit& fit) {
  for (std::size_t i = 0; !exact_ && i < limits_.size(); ++i) {
    const auto read = [&](const Row& row) { return reading(row, i); };
    limits_[i].take_in(limit_of(fit.series, read, is_integral(problem_.outputs[i])));
  }
}

bool Outputs::need_reference() const {
  return std::ranges::any_of(limits_, [](const Limit& limit) {
    return !limit.hopeless && !(limit.doubt <= confirmed_share / 2 * limit.size);
  });
}

std::optional<double> Outputs::error(const Row& row, std::size_t output) {
  return row.converged ? limits_[output].error_of(reading(row, output).value) : std::nullopt;
}

void Outputs::describe(Series& series) {
  if (meters_.empty()) return;
  for (const Row* before = nullptr; Row & row : series.rows) {
    Value values = Value::Record{}, errors = values, orders = values;
    for (std::size_t i = 0; i < meters_.size(); ++i) {
      const std::string& name = problem_.outputs[i].name;
      const double value = reading(row, i).value, doubt = limits_[i].doubt;
      values.set(name, std::isfinite(value) ? Value(value) : Value());
      errors.set(name, error(row, i));
      // An order needs both errors to stand clear of the doubt in them.
      const auto is_sharp = [&](const Row& each) { return error(each, i) > 4 * doubt; };
      std::optional<double> order;
      if (before && is_sharp(*before) && is_sharp(row)) {
        order = observed_order(series, *before, row, *error(*before, i) - doubt,
                               *error(row, i) - doubt);
      }
      orders.set(name, order);
    }
    row.details.set("outputs", values);
    row.details.set("output_errors", errors);
    row.details.set("output_orders", orders);
    before = &row;
  }
}

std::vector<std::string> Outputs::unconfirmed(const Row& row) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < meters_.size(); ++i) {
    const bool confirmed = error(row, i).value_or(HUGE_VAL) <= confirmed_share * limits_[i].size;
    if (!confirmed) names.push_back(problem_.outputs[i].name);
  }
  return names;
}

}  // namespace ritzkit::dirichlet
