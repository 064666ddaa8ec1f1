#include <ritzkit/stochastic/model/algebra.hpp>
#include <ritzkit/stochastic/model/forward.hpp>
#include <ritzkit/stochastic/model/prior_mass.hpp>
#include <ritzkit/stochastic/model/start.hpp>
#include <ritzkit/stochastic/model/support.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

/// A longer derived vector of the data is a fitted value for each row, and is not reported.
constexpr Index most_fitted_values = 20;

class Poser {
 public:
  Poser(const Problem& problem, Model& model)
      : model_(model), names_(problem, model), problem_(names_.problem()), mass_(names_) {}

  void pose() {
    for (const Statement& line : model_.statements) {
      if (line.random) add_line(line);
    }
    for (const Statement& line : model_.statements) {
      if (!line.random) add_derived(line);
    }
    add_energy(problem_.energy, 1);
    add_energy(problem_.log_density, -1);
    refuse_unused();
    place_starts(problem_, model_);
    mass_.conclude(priors_have_an_order(true), model_.comparability);
    add_notes();
    constrain();
    place_guesses(problem_, model_);
  }

  void pose_prior() {
    for (const Statement& line : model_.statements) {
      if (line.random && names_.is_random(names_.lower(line.left))) add_line(line);
    }
    model_.surely_proper = priors_have_an_order();
    constrain();
  }

 private:
  void constrain() {
    for (const Declaration& d : names_.declarations()) {
      model_.one_peak =
          model_.one_peak && is_linear(d.low.value_or(0)) && is_linear(d.high.value_or(0));
    }
    impose_constraints(names_.declarations(), model_);
  }

  void add_line(const Statement& line) {
    const Formula outcome = outcome_of(line, names_);
    const bool prior = names_.is_random(outcome);
    if (prior &&
        (outcome.op() != Op::variable || names_.inputs(outcome).back() >= model_.dimension)) {
      throw InputError(
          line.left.location,
          fmt::format("\"{}\" is a formula of parameters, and a density for it would "
                      "need a Jacobian. Left of ~ put data or one parameter: make this "
                      "quantity the parameter, and define the others from it.",
                      to_text(line.left)));
    }
    const Slot left{line.left, outcome, "the outcome of " + line.right.text};
    const std::vector<Formula> arguments =
        is_joint(line.right) ? add_joint(line, left, prior) : add_scalar(line, left, prior);
    model_.one_peak = model_.one_peak && std::ranges::all_of(arguments, [&](const Formula& f) {
                        return is_linear(f);
                      });
    if (!prior) return;
    Prior& added = priors_.emplace_back(Prior{names_.inputs(outcome)});
    for (const int input : added.of) model_.coordinates[input].has_prior = true;
    std::vector<bool> given = unused();
    for (const Formula& argument : arguments) mark_used(argument, given);
    for (int j = 0; j < model_.dimension; ++j) {
      if (given[j]) added.given.push_back(j);
    }
  }

  Lowering lowering() {
    return [this](const Syntax& syntax) { return names_.lower(syntax); };
  }

  /// These two return the arguments.
  std::vector<Formula> add_scalar(const Statement& line, Slot left, bool prior) {
    const Formula& outcome = left.formula;
    const Location& place = line.text.location;
    const Law law = read_law(line.right, names_.rows({outcome}, place), names_, lowering());
    std::vector<Formula> arguments;
    for (const Slot& argument : law.arguments) arguments.push_back(argument.formula);
    std::vector<Formula> all = arguments;
    all.push_back(outcome);
    const Index rows = names_.rows(all, place);
    if (prior && !law.censoring.is(0)) {
      throw InputError(line.right.location,
                       "censored is for data. To keep a parameter within "
                       "bounds, write truncated(…, lower, upper).");
    }
    left.role = "the outcome of " + law.name;
    left.support = law.outcome;
    check_support(left, law, names_);
    (prior ? model_.prior : model_.likelihood)
        .push_back({.term = -law.log_density(outcome),
                    .rows = rows,
                    .distribution = law.plain,
                    .outcome = outcome,
                    .arguments = law.plain ? arguments : std::vector<Formula>()});
    if (prior) {
      mass_.add(outcome, law);
    } else {
      add_sample(line, outcome, law.outcome.whole, law.censoring);
    }

    mark_scales(law.arguments, prior);
    // A bound that another parameter sets is a wall, which Newton's method may end at.
    const auto is_wall = [&](const Slot& end) {
      return names_.is_random(end.formula) && (prior || end.formula.op() != Op::variable);
    };
    // A heavy-tailed prior for a scale is harmless; for a location it may contradict the data.
    const bool scale =
        prior && law.plain && model_.coordinates[names_.inputs(outcome)[0]].bounds.any();
    model_.one_peak = model_.one_peak && (law.one_peak || scale) &&
                      std::ranges::none_of(law.least, is_wall) &&
                      std::ranges::none_of(law.greatest, is_wall);
    return arguments;
  }

  std::vector<Formula> add_joint(const Statement& line, const Slot& left, bool prior) {
    const JointDensity joint = read_joint(line.right, left, names_, lowering());
    check_support(joint, names_);
    std::vector<Line>& lines = prior ? model_.prior : model_.likelihood;
    lines.push_back({-joint.each.term, joint.each.rows});
    if (joint.pairs) lines.push_back({-joint.pairs->term, joint.pairs->rows});
    if (prior) {
      mass_.add_joint(left.formula, joint.totals.empty() ? Constraint::none : Constraint::simplex);
    } else if (const Variable* matrix = names_.matrix_in(left.formula)) {
      for (int j = 0; j < matrix->columns; ++j)
        add_sample(line, names_.matrix_column(left.formula, j, line.left.location), false, 0);
    } else {
      add_sample(line, left.formula, false, 0);
    }
    return joint.arguments;
  }

  void add_sample(const Statement& line, const Formula& outcome, bool discrete,
                  const Formula& censoring) {
    if (!names_.inputs(outcome + censoring).empty()) return;  // An action moves it.
    const std::string label = to_text(line.left);
    model_.comparability.samples.push_back(
        {label, names_.values(outcome), discrete, names_.values(censoring)});
    if (outcome.op() != Op::variable && !outcome.constant() && !discrete &&
        std::ranges::count(transformed_, label) == 0)
      transformed_.push_back(label);
  }

  void mark_scales(const std::vector<Slot>& arguments, bool prior) {
    for (const auto& [syntax, argument, role, support] : arguments) {
      const std::vector<int> inputs = names_.inputs(argument);
      if (!support.bounds.any() || support.closed || inputs.size() != 1) continue;
      if (inputs[0] >= model_.dimension) continue;
      Coordinate& c = model_.coordinates[inputs[0]];
      const bool of_data = std::ranges::any_of(variables(argument), [&](const std::string& name) {
        return model_.variables.at(name).is_data();
      });
      if (argument.op() == Op::exp && !of_data && !c.bounds.any()) c.is_log_scale = true;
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
  /// A forward map counts as linear until it is made.
  [[nodiscard]] bool is_linear(const Formula& with_observables) const {
    const Formula f = without_observables(model_, with_observables);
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
    const std::string& name = line.left.text;
    const Formula f = names_.lower(line.left);
    if (names_.matrix_in(f)) {
      if (names_.is_random(f))
        model_.notes.push_back(fmt::format("\"{}\" is a matrix, and is not reported.", name));
      return;
    }
    if (names_.groups().column(f)) return;  // Another name for a column of groups.
    const Index rows = names_.rows({f}, line.text.location);
    if (!names_.is_random(f)) return;
    if (rows == 1) return model_.derived.push_back({name, f});

    // With a whole vector of parameters in it, it is an effect for each group, and no fitted value.
    const bool of_groups =
        std::ranges::any_of(names_.declarations(), [&, used = variables(f)](const Declaration& d) {
          return d.count == rows && used.contains(d.name());
        });
    if (!of_groups && rows > most_fitted_values) {
      return fitted_.push_back(name);
    }
    if (std::vector<std::string> groups = names_.groups().of(f); !groups.empty())
      model_.groups[name] = std::move(groups);
    for (int i = 0; i < rows; ++i)
      model_.derived.push_back({fmt::format("{}[{}]", name, i + 1), names_.pick(f, {i})});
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

  [[nodiscard]] std::vector<bool> unused() const { return std::vector<bool>(model_.input_count()); }

  /// Whether the parameters can be drawn from their priors one after the other. Priors that are
  /// given each other in a circle need not have a finite integral.
  [[nodiscard]] bool priors_have_an_order(bool flat_will_do = false) const {
    std::vector<bool> drawn(model_.dimension);
    for (int j = 0; j < model_.dimension; ++j)
      drawn[j] = flat_will_do && !model_.coordinates[j].has_prior;
    for (bool progress = true; progress;) {
      progress = false;
      for (const Prior& prior : priors_) {
        const auto is_drawn = [&](int input) -> bool { return drawn[input]; };
        if (std::ranges::all_of(prior.of, is_drawn)) continue;
        if (!std::ranges::all_of(prior.given, is_drawn)) continue;
        for (const int input : prior.of) drawn[input] = true;
        progress = true;
      }
    }
    return std::ranges::count(drawn, false) == 0;
  }

  void mark_used(const Formula& f, std::vector<bool>& used) const {
    for (const int input : names_.inputs(without_observables(model_, f))) {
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
    for (const Declaration& d : names_.declarations()) {
      if (d.low && d.high) mark_used(*d.high - *d.low, used);
    }
    for (int j = 0; const Coordinate& c : model_.coordinates) {
      const bool random = j < model_.dimension;
      const bool confined = std::isfinite(c.bounds.upper - c.bounds.lower);
      if (!used[j] && !(random && confined)) {
        throw InputError(
            std::ranges::find_if(names_.declarations(),
                                 [j](const Declaration& d) { return d.holds(j); })
                ->text.location,
            fmt::format("the density does not depend on \"{}\", so {}. Use it in the "
                        "model, or remove it.",
                        c.name, random ? "the posterior is improper" : "it cannot be chosen"));
      }
      ++j;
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
      const bool improper = !model_.comparability.improper.empty();
      model_.notes.push_back(fmt::format(
          "No line gives a prior for {}, so it is flat{}.{}", fmt::join(flat, ", "),
          has_energy_ ? " but for the energy" : "",
          improper ? " Then ln Z has an arbitrary constant and is unfit for comparing models."
                   : ""));
    }
    if (!fitted_.empty()) {
      model_.notes.push_back(fmt::format(
          "A fitted value for each of more than {} rows is not reported: {}. For one row define a "
          "name such as first = {}[1], and for new rows use predict.",
          most_fitted_values, fmt::join(fitted_, ", "), fitted_[0]));
    }
    if (!transformed_.empty()) {
      model_.notes.push_back(fmt::format(
          "ln Z is the evidence of the transformed data {}, with no Jacobian. It is unfit for "
          "comparing with a model of the data as they were.",
          fmt::join(transformed_, ", ")));
    }
  }

  struct Prior {
    std::vector<int> of, given;
  };

  Model& model_;
  Names names_;
  const Problem& problem_;
  PriorMass mass_;
  std::vector<std::string> transformed_, fitted_;
  std::vector<Prior> priors_;
  bool has_energy_ = false;
};

}  // namespace

Model pose(const Problem& problem) {
  Model model{.reference = problem.reference, .location = problem.location};
  Poser(problem, model).pose();
  return with_first_basis(std::move(model));
}

Model pose_prior(const Problem& problem) {
  Model model{.location = problem.location};
  Poser(problem, model).pose_prior();
  return with_first_basis(std::move(model));
}

}  // namespace ritzkit::bayes
