#include <ritzkit/stochastic/choice/weigh.hpp>
#include <ritzkit/stochastic/families/diagnostics.hpp>
#include <ritzkit/stochastic/inversion.hpp>
#include <ritzkit/stochastic/model/energy.hpp>
#include <ritzkit/stochastic/plan.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <tuple>

namespace ritzkit::bayes {
namespace {

/// Whether a formula calls one of the densities, which have their constants.
bool calls_a_density(const Syntax& syntax, const Problem& problem, const Model& model) {
  if (syntax.kind == Syntax::Kind::call &&
      (syntax.text.ends_with("_pdf") || syntax.text.ends_with("_cdf")))
    return true;
  const auto calls = [&](const Syntax& part) { return calls_a_density(part, problem, model); };
  if (syntax.kind != Syntax::Kind::name) return std::ranges::any_of(syntax.arguments, calls);
  if (const Syntax* definition = problem.definitions.definition(syntax.text))
    return calls(*definition);
  return std::ranges::any_of(model.statements, [&](const Statement& line) {
    return !line.random && line.left.text == syntax.text && calls(line.right);
  });
}

/// One outcome: whether it is counted, how it is censored, and its value.
using Reading = std::tuple<bool, double, double>;

/// In one order, however the lines of the model share them out.
std::vector<Reading> readings(const Entrant& entrant) {
  std::vector<Reading> all;
  for (const Outcomes& sample : entrant.samples) {
    for (Index row = 0; row < sample.values.size(); ++row) {
      const double side = sample.censoring(std::min(row, sample.censoring.size() - 1));
      all.emplace_back(sample.discrete, side, sample.values(row));
    }
  }
  std::ranges::sort(all);
  return all;
}

std::string outcomes(const Entrant& entrant) {
  std::vector<std::string> labels;
  for (const Outcomes& sample : entrant.samples) {
    if (std::ranges::count(labels, sample.label) == 0) labels.push_back(sample.label);
  }
  return labels.empty() ? "no data" : fmt::format("{}", fmt::join(labels, ", "));
}

/// Empty if the data are the same.
std::string difference(const std::vector<Reading>& a, const std::vector<Reading>& b) {
  constexpr double round_off = 1e-12;  // Two formulas for one value may differ in the last digits.
  if (a.size() != b.size())
    return fmt::format("one has {} values and the other {}. Give both the same rows", a.size(),
                       b.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    const auto [counted, side, value] = a[i];
    const auto [other_counted, other_side, other_value] = b[i];
    if (counted != other_counted)
      return "one gives probabilities of counts and the other a density. Use distributions of one "
             "kind";
    if (side != other_side)
      return "the values are not censored alike. Censor the same rows in both";
    if (std::abs(value - other_value) > round_off * std::abs(value)) {
      return "the values differ. Put the same outcome left of ~ in both: y ~ lognormal(…) in place "
             "of log(y) ~ normal(…)";
    }
  }
  return "";
}

std::optional<Measured> evidence_of(const Comparison& comparison) {
  constexpr double round_off = 1e-12;  // Of a sum over many rows, which no rule's estimate sees.
  const double value = comparison.summary["log_evidence"].number();
  const double error = comparison.summary["log_evidence_error"].number();
  if (!std::isfinite(value + error)) return std::nullopt;
  return Measured{value, std::max(error, round_off * (1 + std::abs(value)))};
}

/// The integral of the prior is the evidence of no data.
std::optional<Measured> log_prior_mass(const Problem& problem, const Model& model,
                                       std::uint64_t seed) {
  if (model.comparability.log_prior_mass) return Measured{*model.comparability.log_prior_mass};
  const auto prior = std::make_shared<const Model>(pose_prior(problem));
  return evidence_of(compare(prior, plan(*prior, {}), {}, seed));
}

}  // namespace

Model pose_sharp(Problem problem, const std::vector<Method>& methods) {
  if (!methods.empty() || !problem.predict.empty() || problem.predict_anyway) {
    throw InputError(problem.location,
                     "a model with no parameters has no posterior, so it takes no method and no "
                     "predict. Remove them.");
  }
  problem.parameters = {idle_parameter};
  return pose(problem);
}

Comparison solve_sharp(const Model& model, const Monitor& monitor) {
  if (model.forward) {  // Its basis is chosen and checked like any other's.
    const Comparison found = invert(model, plan(model, {Exact{}}), nullptr, monitor).comparison;
    Value::Record summary;
    for (const char* key : {"trustworthy", "log_evidence", "log_evidence_error"})
      summary.emplace_back(key, found.summary[key]);
    return {.summary = std::move(summary), .unanswered = found.unanswered};
  }
  const double log_likelihood = -Energy(model, {.free = false}).at_point(Vector::Constant(1, 0.5));
  return {.summary = Value::Record{{"trustworthy", std::isfinite(log_likelihood)},
                                   {"log_evidence", log_likelihood},
                                   {"log_evidence_error", 0}}};
}

Entrant enter(const std::string& label, const Problem& problem, const Model& model) {
  const auto refuse = [&](const std::string& reason) {
    throw InputError(
        problem.location,
        fmt::format("the model \"{}\" cannot be compared by its evidence: {}", label, reason));
  };
  if (const std::vector<std::string>& flat = model.comparability.improper; !flat.empty()) {
    refuse(fmt::format(
        "no line gives a prior for {}. A flat prior is improper, so it has an arbitrary "
        "constant, and so would a Bayes factor. Add a line such as {} ~ normal(0, 10).",
        fmt::join(flat, ", "), flat[0]));
  }
  if (model.actions() > 0)
    refuse("its actions are fitted to the data and have no prior. Make them parameters.");
  Entrant entrant{label, model.comparability.samples, false, problem.location};
  for (const Expression* energy : {&problem.energy, &problem.log_density}) {
    if (std::holds_alternative<std::monostate>(energy->form)) continue;
    entrant.has_energy = true;
    const Text* text = std::get_if<Text>(&energy->form);
    const bool is_log_density =
        energy == &problem.log_density;  // Its constant is the caller's word.
    if (!is_log_density && !(text && calls_a_density(parse(*text), problem, model))) {
      refuse(
          "an energy has an arbitrary constant, and so would a Bayes factor. Write it as lines "
          "with ~, or with the _pdf functions.");
    }
  }
  return entrant;
}

void require_same_data(const Entrant& earlier, const Entrant& later) {
  if (earlier.has_energy || later.has_energy) return;
  const std::string how = difference(readings(earlier), readings(later));
  if (how.empty()) return;
  throw InputError(
      later.location,
      fmt::format("a Bayes factor compares models of the same data. \"{}\" explains {} and \"{}\" "
                  "explains {}, and these are different data: {}.",
                  earlier.label, outcomes(earlier), later.label, outcomes(later), how));
}

std::optional<Measured> normalised_evidence(const Problem& problem, const Model& model,
                                            Comparison& fit, std::uint64_t seed) {
  constexpr double unnoticed = 1e-9;
  if (!model.comparability.improper.empty()) return std::nullopt;
  const std::optional<Measured> evidence = evidence_of(fit);
  const std::optional<Measured> mass =
      evidence ? log_prior_mass(problem, model, seed) : std::nullopt;
  if (!mass) return std::nullopt;
  if (std::abs(mass->value) > unnoticed) {
    fit.notes.push_back(fmt::format(
        "Within the declared bounds, the prior as it is written has the integral {:.4g}. "
        "For the comparison of models the evidence is divided by that.",
        std::exp(mass->value)));
  }
  const Row* best = fit.best_row();
  const UnsolvableShare cut = best ? diagnostics(*best).unsolvable : UnsolvableShare{};
  if (cut.share == 1) return std::nullopt;
  if (cut.share > 0) {
    fit.notes.emplace_back(
        "For the comparison of models the evidence is divided by the share of the prior on which "
        "the forward problem has a solution.");
  }
  return Measured{evidence->value - mass->value - std::log1p(-cut.share),
                  std::hypot(evidence->error, mass->error, cut.error / (1 - cut.share))};
}

void weigh(std::vector<Standing>& standings) {
  if (standings.size() == 1) standings[0].probability = {1, 0};
  if (!std::ranges::all_of(standings, [](const Standing& s) { return s.log_evidence.has_value(); }))
    return;
  const Index count = std::ssize(standings);
  Array log_z(count), errors(count);
  for (Index i = 0; i < count; ++i) {
    log_z(i) = standings[i].log_evidence->value;
    errors(i) = standings[i].log_evidence->error;
  }
  Index best = 0;
  log_z -= log_z.maxCoeff(&best);
  const Array odds = log_z.unaryExpr([](double x) { return std::exp(x); }), p = odds / odds.sum();
  for (Index i = 0; i < count; ++i) {
    Array slopes = -p(i) * p;  // ∂pᵢ/∂ ln Zⱼ = pᵢ (δᵢⱼ − pⱼ)
    slopes(i) += p(i);
    standings[i].probability = {p(i), (slopes * errors).matrix().norm()};
    standings[i].log_bayes_factor = {log_z(i), i == best ? 0 : std::hypot(errors(i), errors(best))};
  }
}

Choice compare_models(const std::vector<Candidate>& candidates, const Monitor& monitor) {
  if (candidates.empty()) throw InputError({}, "there are no models to compare.");
  std::vector<Model> models;
  std::vector<Entrant> entrants;
  for (const auto& [label, problem, methods] : candidates) {
    const Entrant entrant = enter(
        label, problem,
        models.emplace_back(is_sharp(problem) ? pose_sharp(problem, methods) : pose(problem)));
    for (const Entrant& earlier : entrants) require_same_data(earlier, entrant);
    entrants.push_back(entrant);
  }
  Choice choice;
  for (auto model = models.begin(); const auto& [label, problem, methods] : candidates) {
    Comparison& fit = choice.fits.emplace_back(
        is_sharp(problem) ? solve_sharp(*model, monitor) : solve(problem, methods, monitor));
    choice.standings.push_back({label, normalised_evidence(problem, *model++, fit, 1)});
  }
  weigh(choice.standings);
  return choice;
}

}  // namespace ritzkit::bayes
