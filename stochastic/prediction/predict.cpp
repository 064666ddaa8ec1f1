#include <ritzkit/stochastic/prediction/predict.hpp>
#include <ritzkit/stochastic/prediction/predictive.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

void add_predictions(const Predictor& predictor, Comparison& comparison) {
  // Points of the posterior, for all new rows together and at the least for each. The least still
  // give a mean to a sixtieth of the fit's standard deviation.
  constexpr Index budget = 400'000, least_points = 4096;
  std::vector<std::string>& notes = comparison.notes;
  notes.insert(notes.end(), predictor.notes().begin(), predictor.notes().end());
  const Row* best = comparison.best_row();
  if (!best || !density_of(*best)) {
    comparison.summary.set("predicted", {});
    notes.emplace_back(
        "Nothing is predicted, since no method gave a posterior with a spread. Add one, such as "
        "gaussian.");
    return;
  }
  const Index rows = std::ssize(predictor.asked()[0].rows);
  constexpr Index cost_of_integrals = 16;  // Against that of the quantiles.
  const bool integrates = std::ranges::any_of(
      predictor.asked(), [](const auto& asked) { return !asked.rows[0].has_spread; });
  const Index points = budget / rows / (integrates ? cost_of_integrals : 1);
  Predictive predictive(predictor.model(), *best, std::max(points, least_points));
  Value::Record predicted;
  for (const auto& [target, conditionals] : predictor.asked()) {
    Value::List mean, sd, quantiles;
    for (const Conditional& given : conditionals) {
      const Estimate estimate = predictive.outcome(given);
      mean.emplace_back(estimate.mean);
      sd.emplace_back(estimate.sd);
      quantiles.push_back(Value::list(estimate.quantiles));
    }
    if (!std::ranges::all_of(sd, &Value::defined)) {
      notes.push_back(fmt::format(
          "The predicted {} has a tail too heavy for its {}. Use its quantiles.", target.name,
          std::ranges::all_of(mean, &Value::defined) ? "standard deviation"
                                                     : "mean and standard deviation"));
    }
    predicted.emplace_back(target.name,
                           Value::Record{{"mean", mean}, {"sd", sd}, {"quantiles", quantiles}});
  }
  comparison.summary.set("predicted", std::move(predicted));
}

}  // namespace

std::shared_ptr<Predictor> predictor_for(const Problem& problem) {
  if (problem.predict.empty() && !problem.predict_anyway) return nullptr;
  return std::make_shared<Predictor>(problem);
}

void relate_to_data(const Model& model, const Predictor* predictor, Comparison& comparison) {
  Value::Record groups;
  for (const auto& [vector, names] : model.groups) {
    if (comparison.summary["mean"][vector + "[1]"].defined() ||
        comparison.summary["quantiles"][vector + "[1]"].defined())
      groups.emplace_back(vector, Value::list(names));
  }
  if (!groups.empty()) comparison.summary.set("groups", std::move(groups));
  comparison.summary.set("rows_left_out", model.rows_left_out);
  if (predictor) add_predictions(*predictor, comparison);
}

}  // namespace ritzkit::bayes
