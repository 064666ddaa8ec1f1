#include <ritzkit/stochastic/inverse/coverage.hpp>
#include <ritzkit/stochastic/inversion.hpp>
#include <ritzkit/stochastic/model/forward.hpp>
#include <ritzkit/stochastic/unsolvable.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

/// What the check must find. The rest of the promise is left for the error of the check itself.
constexpr double accepted_shift = 0.7 * most_forward_shift;

/// Where quadrature gives the posterior, it alone will do for a coarser basis.
std::vector<Task> for_answer_alone(const std::vector<Task>& tasks) {
  const auto exact = std::ranges::find_if(
      tasks, [](const Task& task) { return std::holds_alternative<Exact>(task.method); });
  if (exact == tasks.end()) return tasks;
  return {{.method = exact->method, .asked = false}};
}

Value forward_record(const ForwardRow& row, bool best) {
  return Value::Record{{"label", row.basis().label},
                       {"series", row.basis().series},
                       {"unknowns", row.map()->unknowns()},
                       {"free_unknowns", row.map()->free_unknowns()},
                       {"mean", row.summary["mean"]},
                       {"sd", row.summary["sd"]},
                       {"gap", row.gap},
                       {"shift", row.error ? Value(row.error->shift) : Value()},
                       {"converged", row.trustworthy},
                       {"best", best}};
}

class Inverter {
 public:
  Inverter(const Model& model, const std::vector<Task>& tasks, const Predictor* predictor,
           const Monitor& monitor, std::uint64_t seed)
      : model_(model), forward_(*model.forward), tasks_(tasks), monitor_(monitor), seed_(seed) {
    if (predictor && predictor->model().forward)
      predicted_ = predictor->model().forward->observables;
  }

  Inversion on_named_bases() {
    const std::vector<ForwardBasis>& bases = forward_.problem->named;
    Inversion found;
    std::vector<std::string> failures;
    double least_shift = infinity;
    bool has_best = false;
    for (std::size_t i = 0; i < bases.size(); ++i) {
      ForwardRow row = i == 0 ? as_posed() : on(bases[i]);
      const bool ends_series = i + 1 == bases.size() || bases[i + 1].series != bases[i].series;
      if (!ends_series) {
        fit_coarse(row, failures);
        found.rows.push_back(std::move(row));
        continue;
      }
      Comparison comparison = fit(row, tasks_);
      std::optional<PosteriorSample> sample = sample_of(row, row.map()->cost());
      if (sample) row.error = against_reference(*sample, row, row, visible_shift);
      const double shift = row.error ? row.error->shift : infinity;
      if (!has_best || shift < least_shift) {
        found.comparison = std::move(comparison);
        found.sample = std::move(sample);
        found.best = i;
        least_shift = shift;
        has_best = true;
      }
      found.rows.push_back(std::move(row));
    }
    std::ranges::move(failures, std::back_inserter(found.comparison.notes));
    measure_gaps(found);
    if (found.sample) note_coarseness(found.rows[found.best], found.comparison);
    return found;
  }

  Inversion on_automatic_basis() {
    Levels levels{0, as_posed(), at_level(1)};
    while (levels.finer && misses_part_of_prior(levels.current, *levels.finer)) climb(levels);

    ForwardRow& current = levels.current;
    std::optional<PosteriorSample> sample = rough_sample(current);
    constexpr int most_fits = 3;  // The second is needed only if the rough fit was far off.
    for (int fits = 1;; ++fits) {
      if (sample) {  // Both are set up again, for where the posterior lies.
        typical_ = sample->typical();
        levels = levels_at(fits == 1 ? levels.level : levels.level + 1);
        while (levels.finer && is_worth_refining(*sample, current, *levels.finer)) climb(levels);
      }
      Comparison comparison = fit(current, tasks_);
      const ForwardRow& better = levels.finer ? *levels.finer : current;
      sample = sample_of(current, better.map()->cost());
      if (sample) current.error = against_reference(*sample, current, better, accepted_shift);
      const bool too_coarse = current.error && !(current.error->shift <= accepted_shift);
      if (too_coarse && levels.finer && fits < most_fits) continue;
      if (current.trustworthy) current.gap = 0;
      hold_to_promise(current, comparison);
      return {std::move(comparison), {std::move(current)}, 0, std::move(sample)};
    }
  }

 private:
  /// An automatic basis, and the next one if there is any.
  struct Levels {
    int level = 0;
    ForwardRow current;
    std::optional<ForwardRow> finer;
  };

  [[nodiscard]] Levels levels_at(int level) const {
    return {level, at_level(level).value(), at_level(level + 1)};
  }

  void climb(Levels& levels) const {
    levels.current = std::move(*levels.finer);
    ++levels.level;
    levels.finer = at_level(levels.level + 1);
  }

  void tell(const std::string& text) const {
    if (monitor_.on_progress) monitor_.on_progress(text);
  }

  [[nodiscard]] ForwardRow row_of(Model model) const {
    ForwardRow row{std::make_shared<const Model>(std::move(model))};
    if (!predicted_.empty()) row.predicting = row.basis().discretise(predicted_, typical_);
    return row;
  }

  /// A model is posed on its first basis.
  [[nodiscard]] ForwardRow as_posed() const { return row_of(model_); }

  [[nodiscard]] ForwardRow on(const ForwardBasis& basis) const {
    if (monitor_.stop.stop_requested()) throw Cancelled();
    tell("setting up " + basis.label);
    return row_of(with_forward_basis(model_, basis, typical_));
  }

  [[nodiscard]] std::optional<ForwardRow> at_level(int level) const {
    const std::optional<ForwardBasis> basis = forward_.problem->automatic(level);
    return basis ? std::optional(on(*basis)) : std::nullopt;
  }

  [[nodiscard]] Comparison run(const std::shared_ptr<const Model>& model,
                               const std::vector<Task>& tasks) const {
    const std::string label = "on " + model->forward->basis.label;
    Monitor monitor = monitor_;
    if (monitor_.on_progress) {
      monitor.on_progress = [label, outer = monitor_.on_progress](const std::string& text) {
        outer(label + ", " + text);
      };
    }
    tell(label);
    return compare(model, tasks, monitor, seed_);
  }

  Comparison fit(ForwardRow& row, const std::vector<Task>& tasks) const {
    Comparison comparison = run(row.model, tasks);
    if (const Row* best = comparison.best_row()) row.answer = *best;
    row.summary = comparison.summary;
    row.trustworthy = comparison.trustworthy();
    return comparison;
  }

  /// A small basis may not feel a parameter at all, and so leave its posterior improper.
  void fit_coarse(ForwardRow& row, std::vector<std::string>& failures) const {
    try {
      fit(row, for_answer_alone(tasks_));
    } catch (const InputError& error) {
      failures.push_back(
          fmt::format("There is no posterior under {}: {}", row.basis().label, error.message()));
    }
  }

  /// From Laplace's Gaussian, if there is one.
  [[nodiscard]] std::optional<PosteriorSample> rough_sample(const ForwardRow& row) const {
    const auto alone = std::make_shared<Model>(*row.model);
    alone->reference = false;
    alone->one_peak = true;  // Any peak will do, so the search for others is spared.
    try {
      const Comparison comparison = run(alone, plan(*alone, {Laplace{}}));
      const Row* best = comparison.best_row();
      if (best && density_of(*best))
        return PosteriorSample(*best, false, row.map()->cost(), monitor_.stop);
    } catch (const InputError&) {  // The methods that the user asked for report it.
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<PosteriorSample> sample_of(const ForwardRow& row, double cost) const {
    if (!row.answer) return std::nullopt;
    if (!density_of(*row.answer)) return rough_sample(row);
    return PosteriorSample(*row.answer, row.trustworthy, cost, monitor_.stop);
  }

  [[nodiscard]] bool misses_part_of_prior(const ForwardRow& row, const ForwardRow& finer) const {
    constexpr double most_cost =
        2e6;  // Operations. A dearer basis would slow every method too much.
    return finer.map()->cost() <= most_cost &&
           !covers_prior(*row.model, *finer.model, monitor_.stop);
  }

  [[nodiscard]] ForwardError error_of(const PosteriorSample& sample, const ForwardRow& row,
                                      const ForwardRow& better) const {
    ForwardError error = sample.error(row.map(), better.map());
    if (row.predicting)
      error.shift += sample.misreading(predicted_, *row.predicting, *better.predicting);
    return error;
  }

  /// A basis that costs next to nothing is taken well past the promise, for ln Z too.
  [[nodiscard]] bool is_worth_refining(const PosteriorSample& sample, const ForwardRow& row,
                                       const ForwardRow& finer) const {
    constexpr double cheap = 3e4;  // Operations: quadrature in two parameters stays instant.
    constexpr double unseen = 1e-4;
    const ForwardError error = error_of(sample, row, finer);
    if (finer.map()->cost() <= cheap)
      return !(error.shift <= unseen && error.log_evidence <= unseen);
    return !(error.shift <= accepted_shift / 2);  // The levels after the next may add as much.
  }

  /// The row with its maps corrected to meet the reference at θ; nothing if there is no reference.
  [[nodiscard]] std::optional<ForwardRow> corrected_at(const ForwardRow& row,
                                                       const Vector& theta) const {
    std::vector<Observable> all = forward_.observables;
    all.insert(all.end(), predicted_.begin(), predicted_.end());
    const std::optional<Vector> values = row.basis().reference(all, theta, monitor_.stop);
    if (!values) return std::nullopt;
    const auto model = std::make_shared<Model>(*row.model);
    model->forward->map =
        corrected(row.map(), theta, values->head(std::ssize(forward_.observables)));
    if (!row.predicting) return ForwardRow{model};
    return ForwardRow{model,
                      corrected(row.predicting, theta, values->tail(std::ssize(predicted_)))};
  }

  /// The `better` row, corrected at some θ, stands for the true solution. That is done at the
  /// centre, and unless the error there is past the `limit` at two draws as well: a basis may be
  /// exact for k = exp(b x) at b = 0 alone. Nothing if the centre or no draw could be checked.
  [[nodiscard]] std::optional<ForwardError> against_reference(const PosteriorSample& sample,
                                                              const ForwardRow& row,
                                                              const ForwardRow& better,
                                                              double limit) const {
    tell("checking " + row.basis().label);
    const Points typical = sample.typical();
    const auto error_at = [&](Index i) -> std::optional<ForwardError> {
      const std::optional<ForwardRow> truth = corrected_at(better, typical.row(i).transpose());
      return truth ? std::optional(error_of(sample, row, *truth)) : std::nullopt;
    };
    constexpr int draws_wanted = 2;
    std::optional<ForwardError> worst = error_at(0);
    int draws = 0;
    for (Index i = 1; i < typical.rows() && draws < draws_wanted; ++i) {
      if (!worst || !(worst->shift <= limit)) return worst;
      if (const std::optional<ForwardError> error = error_at(i)) {
        worst = worst->or_worse(*error);
        ++draws;
      }
    }
    return draws > 0 ? worst : std::nullopt;
  }

  void measure_gaps(Inversion& found) const {
    ForwardRow& best = found.rows[found.best];
    if (!best.trustworthy) return;
    for (ForwardRow& row : found.rows) {
      if (&row == &best || !row.trustworthy) continue;
      const PosteriorSample sample(*row.answer, true, best.map()->cost(), monitor_.stop);
      row.gap = sample.divergence(
          best.map(), best.summary["log_evidence"].number() - row.summary["log_evidence"].number(),
          std::hypot(best.summary["log_evidence_error"].number(),
                     row.summary["log_evidence_error"].number()));
    }
    best.gap = 0;
  }

  static void note_coarseness(const ForwardRow& row, Comparison& comparison) {
    if (!row.error) {
      comparison.notes.push_back(fmt::format(
          "The error of the forward basis ({}) is not known, because no finer solution could be "
          "checked. Name several sizes, and see whether the posterior settles.",
          row.basis().label));
    } else if (!(row.error->shift <= visible_shift)) {
      comparison.notes.push_back(fmt::format(
          "The forward basis ({}) is too coarse for this noise: its error moves the posterior by "
          "about {:.2g} standard deviations. The results are those of this basis, not of the "
          "equation. Name a larger one, or none.",
          row.basis().label, row.error->shift));
    }
  }

  /// With no basis named, the results are those of the equation itself, or are not to be trusted.
  static void hold_to_promise(const ForwardRow& row, Comparison& comparison) {
    if (!comparison.best) return;
    if (row.error && row.error->shift <= accepted_shift) {
      const double error = comparison.summary["log_evidence_error"].number();
      if (!std::isnan(error))
        comparison.summary.set("log_evidence_error", std::hypot(error, row.error->log_evidence));
      return;
    }
    comparison.best->trustworthy = false;
    comparison.summary.set("trustworthy", false);
    comparison.summary.set("log_evidence_error", {});
    comparison.unanswered = true;
    const std::string why = row.error ? fmt::format(
                                            "its error may still move a mean by {:.2g} standard "
                                            "deviations, where {:g} is the aim",
                                            row.error->shift, accepted_shift)
                                      : "it could not be checked by other means";
    comparison.notes.push_back(fmt::format(
        "Do not rely on this posterior. The forward basis grew to {}, and {}. Allow for more "
        "noise, or name a method under the forward problem to get the posterior under it.",
        row.basis().label, why));
  }

  const Model& model_;
  const Forward& forward_;
  const std::vector<Task>& tasks_;
  const Monitor& monitor_;
  std::uint64_t seed_;
  std::vector<Observable> predicted_;
  Points typical_;
};

}  // namespace

Inversion invert(const Model& model, const std::vector<Task>& tasks, const Predictor* predictor,
                 const Monitor& monitor, std::uint64_t seed) {
  Inverter inverter(model, tasks, predictor, monitor, seed);
  Inversion found = model.forward->problem->named.empty() ? inverter.on_automatic_basis()
                                                          : inverter.on_named_bases();
  Comparison& comparison = found.comparison;
  if (const auto cut = unsolvable_share(*found.rows[found.best].model, monitor)) {
    comparison.notes.push_back(note_on(*cut));
    if (const auto& best = comparison.best)
      diagnostics(comparison.series[best->series].rows[best->row]).unsolvable = *cut;
  }
  Value::List records;
  for (const ForwardRow& row : found.rows)
    records.push_back(forward_record(row, &row == &found.rows[found.best]));
  comparison.summary.set("forward", std::move(records));
  return found;
}

}  // namespace ritzkit::bayes
