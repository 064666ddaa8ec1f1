#include <ritzkit/stochastic/model/algebra.hpp>
#include <ritzkit/stochastic/model/support.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

using Kind = Syntax::Kind;

/// A longer derived vector of the data is a fitted value for each row, and is not reported.
constexpr Index most_fitted_values = 20;

class Poser {
 public:
  Poser(const Problem& problem, Model& model)
      : problem_(problem), model_(model), names_(problem, model) {}

  void pose() {
    declare();
    model_.statements = parse_statements(problem_.model);
    for (const Statement& line : model_.statements) {
      if (!line.random) define(line);
    }
    for (const Statement& line : model_.statements)
      line.random ? add_line(line) : add_derived(line);
    add_energy(problem_.energy, 1);
    add_energy(problem_.log_density, -1);
    refuse_unused();
    place_starts();
    add_notes();
  }

 private:
  void declare() {
    for (const Text& parameter : problem_.parameters) {
      names_.declare(parameter, "a parameter");
      if (model_.coordinates.size() > most_parameters) {
        throw InputError(parameter.location,
                         fmt::format("this makes {} parameters, and at most {} fit.",
                                     model_.coordinates.size(), most_parameters));
      }
      places_.resize(model_.coordinates.size(), parameter.location);
    }
    model_.dimension = static_cast<int>(model_.coordinates.size());
    if (model_.dimension == 0) {
      throw InputError(problem_.location,
                       "there are no parameters. Name at least one, as in "
                       "parameters = [\"mu\", \"sigma > 0\"].");
    }
    for (int j = 0; j < model_.dimension; ++j)
      model_.parameters.push_back({model_.coordinates[j].name, j});
    for (const Text& action : problem_.actions) {
      names_.declare(action, "an action");
      if (model_.actions() > most_actions) {
        throw InputError(action.location, fmt::format("at most {} actions fit.", most_actions));
      }
      places_.resize(model_.coordinates.size(), action.location);
    }
  }

  void define(const Statement& line) {
    if (line.left.kind != Kind::name) {
      throw InputError(
          line.left.location,
          fmt::format("only a name can stand left of =, and this is \"{}\".", to_text(line.left)));
    }
    if (line.right.kind == Kind::call && find_distribution(line.right.text)) {
      throw InputError(line.right.location,
                       fmt::format("{} is a distribution. Write \"{} ~ {}\", with ~ in place of =.",
                                   line.right.text, line.left.text, to_text(line.right)));
    }
    names_.define({line.left.text, line.left.location}, line.right);
  }

  [[nodiscard]] bool is_random(const Formula& f) const {
    return std::ranges::any_of(names_.inputs(f), [&](int input) {
      const int sum = input - static_cast<int>(model_.coordinates.size());
      return input < model_.dimension || (sum >= 0 && is_random(model_.sums[sum].term));
    });
  }

  static const Distribution& distribution_of(const Syntax& call) {
    const Distribution* found = find_distribution(call.text);
    if (found && call.kind == Kind::call) return *found;
    if (found) throw InputError(call.location, fmt::format("write {}.", found->signature()));
    std::vector<std::string> known;
    for (const Distribution& d : distributions()) known.emplace_back(d.name);
    throw InputError(call.location, fmt::format("\"{}\" is not a distribution.{}",
                                                call.kind == Kind::call ? call.text : to_text(call),
                                                suggestion(call.text, known)));
  }

  void add_line(const Statement& line) {
    const Distribution& distribution = distribution_of(line.right);
    const Formula outcome = names_.lower(line.left);
    std::vector<Formula> all = names_.arguments(line.right, distribution);
    const std::vector<Formula> arguments = all;
    all.push_back(outcome);
    const Index rows = names_.rows(all, line.text.location);

    const bool prior = is_random(outcome);
    if (prior &&
        (outcome.op() != Op::variable || names_.inputs(outcome).back() >= model_.dimension)) {
      throw InputError(
          line.left.location,
          fmt::format("\"{}\" is a formula of parameters, and a density for it would "
                      "need a Jacobian. Left of ~ put data or one parameter: make this "
                      "quantity the parameter, and define the others from it.",
                      to_text(line.left)));
    }
    check_support(line, distribution, outcome, arguments, names_, model_);
    (prior ? model_.prior : model_.likelihood)
        .push_back({.term = -distribution.log_density(outcome, arguments),
                    .rows = rows,
                    .distribution = &distribution,
                    .outcome = outcome,
                    .arguments = arguments});

    if (prior) {
      Prior& added = priors_.emplace_back(Prior{names_.inputs(outcome), unused()});
      for (const int input : added.of) model_.coordinates[input].has_prior = true;
      for (const Formula& argument : arguments) mark_used(argument, added.given);
    } else if (outcome.op() != Op::variable && !outcome.constant() &&
               names_.inputs(outcome).empty()) {
      transformed_.push_back(to_text(line.left));
    }
    mark_scales(distribution, arguments, prior);
    // A bound that another parameter sets is a wall, which Newton's method may end at.
    const auto is_wall = [&](std::optional<int> end) {
      return end && is_random(arguments[*end]) && (prior || arguments[*end].op() != Op::variable);
    };
    if (is_wall(distribution.least) || is_wall(distribution.greatest)) model_.one_peak = false;
    // A heavy-tailed prior for a scale is harmless; for a location it may contradict the data.
    const bool scale = prior && model_.coordinates[names_.inputs(outcome)[0]].bounds.any();
    model_.one_peak =
        model_.one_peak && (distribution.one_peak || scale) &&
        std::ranges::all_of(arguments, [&](const Formula& f) { return is_linear(f); });
  }

  void mark_scales(const Distribution& distribution, const std::vector<Formula>& arguments,
                   bool prior) {
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const Support& support = distribution.arguments[i].support;
      const std::vector<int> inputs = names_.inputs(arguments[i]);
      if (!support.bounds.any() || support.closed || inputs.size() != 1) continue;
      if (inputs[0] >= model_.dimension) continue;
      Coordinate& c = model_.coordinates[inputs[0]];
      const bool of_data = std::ranges::any_of(
          variables(arguments[i]),
          [&](const std::string& name) { return model_.variables.at(name).is_data(); });
      if (arguments[i].op() == Op::exp && !of_data && !c.bounds.any()) c.is_log_scale = true;
      if (!prior && c.is_logarithm()) c.is_scale = true;
    }
  }

  /// Whether an energy is the logarithm of powers of positive parameters, as Jeffreys' priors are.
  [[nodiscard]] bool is_power_prior(const Formula& energy) const {
    std::map<std::string, Formula> exponentials;
    for (const std::string& name : variables(energy)) {
      const Variable& v = model_.variables.at(name);
      if (v.is_data() || v.inputs[0] >= model_.dimension) return false;
      if (model_.coordinates[v.inputs[0]].bounds.lower != 0) return false;
      exponentials.emplace(name, exp(Formula::variable(name)));
    }
    return degree(stabilise(substitute(energy, exponentials)), variables(energy)) <= 1;
  }

  /// In the parameters; or, in a hierarchical model, in the effects and in their scales apart.
  [[nodiscard]] bool is_linear(const Formula& f) const {
    std::set<std::string> effects, scales;
    for (const std::string& name : variables(f)) {
      const Variable& v = model_.variables.at(name);
      if (v.is_data()) continue;
      if (v.inputs[0] >= std::ssize(model_.coordinates)) return false;  // A sum may hide anything.
      const bool scale = model_.dimension > 3 && model_.coordinates[v.inputs[0]].bounds.any();
      (scale ? scales : effects).insert(name);
    }
    return degree(f, effects) <= 1 && (scales.empty() || degree(f, scales) <= 1);
  }

  void add_derived(const Statement& line) {
    const Formula f = names_.lower(line.left);
    const Index rows = names_.rows({f}, line.text.location);
    const bool of_data = std::ranges::any_of(
        variables(f), [&](const std::string& name) { return model_.variables.at(name).is_data(); });
    if (!is_random(f) || rows > (of_data ? most_fitted_values : most_parameters)) return;
    if (rows == 1) return model_.derived.push_back({line.left.text, f});
    for (int i = 0; i < rows; ++i) {
      model_.derived.push_back({fmt::format("{}[{}]", line.left.text, i + 1), names_.pick(f, {i})});
    }
  }

  Formula lower(const Expression& expression) {
    if (const auto* text = std::get_if<Text>(&expression.form)) {
      const Formula f = names_.lower(parse(*text));
      if (const Index rows = names_.rows({f}, text->location); rows > 1) {
        throw InputError(text->location,
                         fmt::format("the energy must be a single number, and this has {} rows. "
                                     "Put sum(…) around the part that runs over them.",
                                     rows));
      }
      return f;
    }
    if (const auto* formula = std::get_if<Formula>(&expression.form)) {
      model_.require_coordinates(*formula);
      return *formula;
    }
    // As a function of the free coordinates, so that its differences never step over a bound.
    std::vector<Formula> free;
    std::vector<Bounds> bounds;
    for (const Coordinate& c : model_.coordinates) {
      free.push_back(c.bounds.free(Formula::variable(c.name)));
      bounds.push_back(c.bounds);
    }
    return Formula::external(
        [bounds,
         function = std::get<Expression::Function>(expression.form)](std::span<const double> u) {
          Vector theta(u.size());
          for (Index j = 0; j < theta.size(); ++j)
            theta(j) = bounds[j].any() ? bounds[j].own(u[j]) : u[j];
          return function(theta);
        },
        free);
  }

  void add_energy(const Expression& expression, double sign) {
    if (std::holds_alternative<std::monostate>(expression.form)) return;
    model_.likelihood.push_back({sign * lower(expression)});
    model_.one_peak = model_.one_peak && is_power_prior(model_.likelihood.back().term);
    has_energy_ = true;
  }

  [[nodiscard]] std::vector<bool> unused() const {
    return std::vector<bool>(model_.coordinates.size() + model_.sums.size());
  }

  /// Whether the parameters can be drawn from their priors one after the other. Priors that are
  /// given each other in a circle need not have a finite integral.
  [[nodiscard]] bool priors_have_an_order() const {
    std::vector<bool> drawn(model_.dimension);
    for (std::size_t round = 0; round < priors_.size(); ++round) {
      for (const Prior& prior : priors_) {
        bool ready = true;
        for (int j = 0; j < model_.dimension; ++j) ready = ready && (drawn[j] || !prior.given[j]);
        for (const int input : prior.of) drawn[input] = drawn[input] || ready;
      }
    }
    return std::ranges::count(drawn, false) == 0;
  }

  void mark_used(const Formula& f, std::vector<bool>& used) const {
    for (const int input : names_.inputs(f)) {
      const int sum = input - static_cast<int>(model_.coordinates.size());
      if (sum >= 0 && !used[input]) mark_used(model_.sums[sum].term, used);
      used[input] = true;
    }
  }

  void refuse_unused() const {
    if (model_.prior.empty() && model_.likelihood.empty()) {
      throw InputError(problem_.location,
                       "nothing gives a density. Add a model with lines such as "
                       "\"y ~ normal(mu, 1)\", or an energy.");
    }
    std::vector<bool> used = unused();
    for (const Line& line : model_.prior) mark_used(line.term, used);
    for (const Line& line : model_.likelihood) mark_used(line.term, used);
    for (int j = 0; const Coordinate& c : model_.coordinates) {
      const bool random = j < model_.dimension;
      const bool confined = std::isfinite(c.bounds.upper - c.bounds.lower);
      if (!used[j] && !(random && confined)) {
        throw InputError(
            places_[j],
            fmt::format("the density does not depend on \"{}\", so {}. Use it in the "
                        "model, or remove it.",
                        c.name, random ? "the posterior is improper" : "it cannot be chosen"));
      }
      ++j;
    }
  }

  /// The coordinates that a start names.
  std::vector<Coordinate*> named(const Text& name) {
    std::vector<Coordinate*> found;
    std::vector<std::string> known;
    for (Coordinate& c : model_.coordinates) {
      if (c.name == name.value || c.name.starts_with(name.value + "[")) found.push_back(&c);
      known.push_back(c.name);
    }
    if (!found.empty()) return found;
    throw InputError(name.location, fmt::format("\"{}\" is not a parameter or an action.{}",
                                                name.value, suggestion(name.value, known)));
  }

  void place_starts() {
    for (const Start& start : problem_.start) {
      for (Coordinate* c : named(start.name)) {
        if (!c->bounds.contains(start.mean) || !(start.sd.value_or(1) > 0)) {
          throw InputError(start.name.location,
                           fmt::format("\"{}\" cannot start at {:g}. A start must lie strictly "
                                       "within \"{}\", and its sd must be positive.",
                                       c->name, start.mean, c->bounds.declaration(c->name)));
        }
        c->start = start.mean;
        c->start_sd = start.sd;
      }
    }
    for (const Start& guess : problem_.guess) {
      for (Coordinate& c : model_.coordinates) {
        if (c.name == guess.name.value && c.bounds.contains(guess.mean)) c.guess = guess.mean;
      }
    }
  }

  void add_notes() {
    std::vector<std::string> flat;
    for (int j = 0; j < model_.dimension; ++j) {
      const std::string whole = model_.coordinates[j].declared();
      if (!model_.coordinates[j].has_prior && (flat.empty() || flat.back() != whole)) {
        flat.push_back(whole);
      }
    }
    model_.surely_proper = !has_energy_ && priors_have_an_order();
    // An energy with no statement beside it is physics, where nobody speaks of priors.
    if (!flat.empty() && model_.likelihood.size() + model_.prior.size() > (has_energy_ ? 1 : 0)) {
      model_.notes.push_back(fmt::format(
          "No line gives a prior for {}, so it is flat{}. Then ln Z has an arbitrary constant and "
          "is unfit for comparing models.",
          fmt::join(flat, ", "), has_energy_ ? " but for the energy" : ""));
    }
    if (!transformed_.empty()) {
      model_.notes.push_back(fmt::format(
          "ln Z is the evidence of the transformed data {}, with no Jacobian. It is unfit for "
          "comparing with a model of the data as they were.",
          fmt::join(transformed_, ", ")));
    }
  }

  struct Prior {
    std::vector<int> of;
    std::vector<bool> given;  ///< For each input.
  };

  const Problem& problem_;
  Model& model_;
  Names names_;
  std::vector<Location> places_;  ///< Of each coordinate's declaration.
  std::vector<std::string> transformed_;
  std::vector<Prior> priors_;
  bool has_energy_ = false;
};

}  // namespace

Model pose(const Problem& problem) {
  Model model{.reference = problem.reference, .location = problem.location};
  Poser(problem, model).pose();
  return model;
}

}  // namespace ritzkit::bayes
