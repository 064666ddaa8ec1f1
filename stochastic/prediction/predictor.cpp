#include <ritzkit/stochastic/model/algebra.hpp>
#include <ritzkit/stochastic/model/forward.hpp>
#include <ritzkit/stochastic/model/joint.hpp>
#include <ritzkit/stochastic/prediction/predictor.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

using Kind = Syntax::Kind;

/// The new data have no value for something that a line needs.
class LackingPredictor : public InputError {
 public:
  using InputError::InputError;
};

[[noreturn]] void refuse(const Observed& given, const std::string& complaint) {
  throw InputError(given.name.location,
                   fmt::format("in predict, \"{}\" {}", given.name.value, complaint));
}

/// What is predicted is the value itself, and not whether it will be seen.
const Syntax& uncensored(const Syntax& call) {
  return call.text == "censored" && !call.arguments.empty() ? call.arguments[0] : call;
}

}  // namespace

bool Target::is_censored() const { return &uncensored(line.right) != &line.right; }

/// The scope in which the predictors have the values of one new row.
class Predictor::NewRow {
 public:
  NewRow(Predictor& predictor, const Target& target, const std::vector<Observed>& data, Index row)
      : predictor_(predictor),
        names_(predictor.names_),
        model_(predictor.model_),
        target_(target),
        data_(data),
        row_(row),
        scope_(predictor.definitions_) {
    scope_.extend([this](const Syntax& syntax, Scope&) { return meaning(syntax); });
    scope_.overload(
        [this](const Syntax& syntax, Scope& scope) { return names_.operation(syntax, scope); });
  }

  Conditional read() {
    Conditional result;
    if (target_.line.random) {
      const Law law = law_of(target_.line.right);
      const LogTails tails = law.tails(Formula::variable(new_value));
      result = {.mean = single(law.spread.mean),
                .variance = single(law.spread.variance),
                .has_spread = !law.truncated,
                .tails = LogTails{single(tails.below), single(tails.above)},
                .discrete = law.outcome.whole,
                .confined = law.is_confined(),
                .moments = moments_below(single(law.spread.tail_power))};
    } else {
      result.mean = single(scope_.lower(target_.line.left));
      const Bounds range = range_of(model_, result.mean);
      result.confined = std::isfinite(range.upper - range.lower);
    }
    result.effects = std::move(effects_);
    return result;
  }

 private:
  /// A power that is a parameter never reaches its bound.
  [[nodiscard]] int moments_below(const Formula& power) const {
    const double least = range_of(model_, power).lower;
    const auto exists = [&](int order) {
      return power.constant() ? least > order : least >= order;
    };
    if (exists(2)) return 2;
    return exists(1) ? 1 : 0;
  }

  Law law_of(const Syntax& call) {
    const Law law =
        read_law(uncensored(call), 1, names_, [this](const Syntax& s) { return scope_.lower(s); });
    for (const Slot& argument : law.arguments) {
      const std::optional<double> value = single(argument.formula).constant();
      if (!value || argument.support.contains(*value)) continue;
      throw InputError(
          argument.syntax.location,
          fmt::format("in row {} of predict, \"{}\" is {:g}, but as {} it must be {}.", row_ + 1,
                      to_text(argument.syntax), *value, argument.role, argument.support.words));
    }
    return law;
  }

  [[noreturn]] void lacks(const std::string& name) const {
    throw LackingPredictor(
        data_.empty() ? target_.line.text.location : data_[0].name.location,
        fmt::format("to predict {}, predict needs a value of \"{}\" too.", target_.name, name));
  }

  std::optional<Formula> meaning(const Syntax& syntax) {
    if (syntax.kind == Kind::index) return element(syntax);
    if (Names::reduces(syntax)) return names_.lower(syntax);
    if (syntax.kind == Kind::call) return names_.extension(syntax, scope_);
    const auto given =
        std::ranges::find_if(data_, [&](const Observed& o) { return o.name.value == syntax.text; });
    if (given != data_.end()) return value_of(*given);
    if (target_.predictors.contains(syntax.text) && is_column(names_.lower(syntax)))
      lacks(syntax.text);
    return names_.lower(syntax);
  }

  /// Whether it has a value for each row of the target.
  [[nodiscard]] bool is_column(const Formula& datum) const {
    if (datum.op() != Op::variable) return false;
    const Variable& variable = model_.variables.at(datum.name());
    return variable.rows() / std::max<Index>(variable.columns, 1) == target_.rows;
  }

  Formula value_of(const Observed& predictor) {
    const std::string& name = predictor.name.value;
    predictor_.used_.insert(name);
    const Index row = predictor.rows() == 1 ? 0 : row_;
    const DataColumn& column = predictor.column;
    if (!column.groups.empty()) {
      const std::string& group = column.groups[std::lround(column.values(row)) - 1];
      return names_.groups().add("new " + name + " #", {Array::Ones(1), {group}});
    }
    const Index width = std::max<Index>(predictor.columns, 1);
    return add_variable(model_, "new data #",
                        {.label = name,
                         .values = column.values.segment(row * width, width),
                         .columns = predictor.columns});
  }

  Formula element(const Syntax& syntax) {
    const Syntax vector{Kind::name, syntax.text, 0, {}, syntax.location};
    const Syntax& where = syntax.arguments[0];
    if (names_.means_nothing(where, scope_)) return names_.lower(syntax);  // A group by its name.
    const Formula whole = names_.lower(vector), position = scope_.lower(where);
    const Index length = names_.rows({whole}, syntax.location);
    std::string group;
    if (const DataColumn* text = names_.groups().column(position)) {
      if (text->values.size() > 1) lacks(to_text(where));
      group = text->groups[0];
      if (const std::optional<int> known = names_.groups().element(whole, length, group))
        return names_.pick(whole, {*known});
    } else {
      const double number = single(position).constant().value_or(0);
      if (number <= static_cast<double>(length) || number != std::round(number))
        return names_.extension(syntax, scope_).value();
      group = fmt::format("{:g}", number);
    }
    predictor_.new_groups_.insert(fmt::format("{}[{}]", syntax.text, group));
    return length == 1 ? new_effect(syntax.text, group) : single(scope_.lower(vector), group);
  }

  /// The formula with nothing in it that has rows. A whole vector of parameters stands for the
  /// effect of a new group.
  Formula single(const Formula& f, const std::string& group = "") {
    std::map<std::string, Formula> values;
    for (const std::string& name : variables(f)) {
      if (name == new_value) continue;
      const Variable& variable = model_.variables.at(name);
      if (variable.text && variable.rows() == 1)
        static_cast<void>(names_.rows({Formula::variable(name)}, place()));
      if (variable.is_data() && variable.rows() > 1) lacks(variable.label);
      if (variable.is_data()) values.emplace(name, variable.values(0));
      if (variable.inputs.size() > 1) values.emplace(name, new_effect(name, group));
    }
    return substitute(f, values);
  }

  [[nodiscard]] Location place() const { return target_.line.text.location; }

  Formula new_effect(const std::string& vector, const std::string& group) {
    const std::string name = fmt::format("new {} {} #", vector, group);
    if (std::ranges::count(effects_, name, &NewEffect::variable) > 0)
      return Formula::variable(name);
    const auto declared = std::ranges::find(names_.declarations(), vector, &Declaration::name);
    const auto prior = std::ranges::find_if(model_.statements, [&](const Statement& line) {
      return line.random && line.left.kind == Kind::name && line.left.text == vector;
    });
    if (declared == names_.declarations().end() || prior == model_.statements.end() ||
        is_joint(prior->right) || declared->constraint != Constraint::none || declared->low ||
        declared->high || !begun_.insert(name).second) {
      throw InputError(place(),
                       fmt::format("a new row of {0} needs a new element of \"{1}\", and nothing "
                                   "says how to draw one. Predict for a group of the data, or "
                                   "add a line such as {1} ~ normal(mu, tau).",
                                   target_.name, vector.substr(0, vector.find(" #"))));
    }
    const Law law =
        read_law(prior->right, 1, names_, [&](const Syntax& s) { return scope_.lower(s); });
    const LogTails low = law.tails(declared->bounds.lower),
                   high = law.tails(declared->bounds.upper);
    const Formula y = Formula::variable(new_value);
    const Formula inside = exp(log_between(low, law.tails(y)) - log_between(low, high));
    NewEffect effect{name, single(select(less(declared->bounds.lower, y), inside, 0), group)};
    if (law.plain == find_distribution("normal") && !declared->bounds.any())
      effect.normal = Spread{single(law.spread.mean, group), single(law.spread.variance, group)};
    effects_.push_back(std::move(effect));
    model_.variables[name] = {name, {}, {declared->first}};  // It has the bounds of the others.
    return Formula::variable(name);
  }

  Predictor& predictor_;
  Names& names_;
  Model& model_;
  const Target& target_;
  const std::vector<Observed>& data_;
  Index row_;
  Scope scope_;
  std::vector<NewEffect> effects_;
  std::set<std::string> begun_;  ///< Effects, so that one is not drawn in terms of itself.
};

Predictor::Predictor(Problem problem)
    : problem_(std::move(problem)), names_(problem_, model_), definitions_(problem_.definitions) {
  for (const Statement& line : model_.statements) {
    if (!line.random) definitions_.define({line.left.text, line.left.location}, line.right);
  }
  find_targets();
  if (!problem_.predict.empty() || problem_.predict_anyway) read_request();
}

/// The lines are read in the order of the fit, so that groups get the elements they got there.
void Predictor::find_targets() {
  const auto add = [&](const Statement& line, Index rows, const Syntax& formula, bool predictable) {
    Target target{to_text(line.left), line, rows};
    std::set<std::string> seen;
    add_predictors(formula, false, target, seen);
    indices_.insert(target.indices.begin(), target.indices.end());
    if (predictable && std::ranges::count(targets_, target.name, &Target::name) == 0)
      targets_.push_back(std::move(target));
  };
  for (const Statement& line : model_.statements) {
    if (!line.random) continue;
    const Formula outcome = outcome_of(line, names_);
    const bool observed = names_.inputs(outcome).empty();
    if (is_joint(line.right)) {
      if (observed)
        notes_.push_back(
            fmt::format("{} is not predicted, since its distribution is that of a whole vector.",
                        to_text(line.left)));
      continue;
    }
    const Index rows = names_.rows({outcome}, line.text.location);
    static_cast<void>(
        read_law(line.right, rows, names_, [&](const Syntax& s) { return names_.lower(s); }));
    add(line, rows, uncensored(line.right), observed);
  }
  for (const Statement& line : model_.statements) {
    if (line.random) continue;
    const Formula f = names_.lower(line.left);
    if (names_.is_random(f) && !names_.matrix_in(f))
      add(line, names_.rows({f}, line.text.location), line.right, true);
  }
}

void Predictor::add_predictors(const Syntax& syntax, bool in_index, Target& target,
                               std::set<std::string>& seen) {
  if (Names::reduces(syntax)) return;
  for (const Syntax& argument : syntax.arguments)
    add_predictors(argument, in_index || syntax.kind == Kind::index, target, seen);
  if (syntax.kind != Kind::name) return;
  if (const Syntax* definition = definitions_.definition(syntax.text)) {
    if (seen.insert(syntax.text).second) add_predictors(*definition, in_index, target, seen);
  } else if (names_.is_datum({syntax.text, syntax.location})) {
    target.predictors.insert(syntax.text);
    if (in_index) target.indices.insert(syntax.text);
  }
}

/// Returns the number of new rows.
Index Predictor::check_new_data() {
  Index rows = 1;
  for (const Observed& given : problem_.predict) {
    if (!names_.is_datum(given.name)) {
      std::set<std::string> known;
      for (const Target& target : targets_)
        known.insert(target.predictors.begin(), target.predictors.end());
      refuse(given,
             "is not in the data." +
                 (known.empty() ? "" : suggestion(given.name.value, {known.begin(), known.end()})));
    }
    const Index length = given.rows();
    if (length == 0 || !given.column.values.allFinite())
      refuse(given, "needs at least one value, and finite ones only.");
    if (length > most_new_rows)
      refuse(given, fmt::format("has {} values, and at most {} fit.", length, most_new_rows));
    if (length > 1 && rows > 1 && length != rows)
      refuse(
          given,
          fmt::format(
              "has {} values and another predictor has {}. Give each as many, or one for all rows.",
              length, rows));
    rows = std::max(rows, length);

    const Formula old = names_.lower({Kind::name, given.name.value, 0, {}, given.name.location});
    const Variable* matrix = names_.matrix_in(old);
    if (given.columns != (matrix ? matrix->columns : 0))
      refuse(given, matrix ? fmt::format("must be a list of rows of {} numbers, as in the data.",
                                         matrix->columns)
                           : "is no matrix in the data.");
    check_groups(given, old);
  }
  return rows;
}

/// Only an index can take a group that the data lack.
void Predictor::check_groups(const Observed& given, const Formula& old) {
  const std::string& name = given.name.value;
  const DataColumn* text = names_.groups().column(old);
  if (!text && !given.column.groups.empty())
    refuse(given, "is text, and in the data it holds numbers.");
  if (!text) return;
  const bool is_index = indices_.contains(name);
  const bool is_answer = !model_.variables.at(old.name()).text;
  if (given.column.groups.empty() && (is_index || !is_answer))
    refuse(given, "holds numbers, and in the data it names groups. Give the names.");
  if (is_answer && !is_index) return;
  for (const std::string& group : given.column.groups) {
    if (std::ranges::count(text->groups, group) > 0) continue;
    std::vector<std::string> all = text->groups;
    all.push_back(group);
    const auto alike = look_alikes(all);
    if (!is_index || (alike && alike->second == group))
      refuse(given, fmt::format("has no group \"{}\" in the data.{}", group,
                                suggestion(group, text->groups)));
  }
}

void Predictor::read_request() {
  const Index rows = check_new_data();
  std::optional<InputError> first_lack;
  for (const Target& target : targets_) {
    const auto is_used = [&](const Observed& given) {
      return target.predictors.contains(given.name.value);
    };
    const bool concerned = std::ranges::any_of(problem_.predict, is_used);
    if (!target.line.random && !concerned) continue;
    const std::set<std::string> used_before = used_;
    try {
      Asked asked{target};
      for (Index row = 0; row < rows; ++row)
        asked.rows.push_back(at(target, problem_.predict, row));
      asked_.push_back(std::move(asked));
    } catch (const LackingPredictor& lack) {
      if (concerned && target.line.random) throw;
      used_ = used_before;
      if (!first_lack) first_lack = lack;
      notes_.push_back(fmt::format("{} is left out: {}", target.name, lack.message()));
    }
  }
  for (const Observed& given : problem_.predict) {
    if (used_.contains(given.name.value)) continue;
    if (first_lack) throw InputError(*first_lack);
    throw InputError(given.name.location,
                     fmt::format("no prediction depends on \"{}\". Give predict the "
                                 "data that stand right of ~.",
                                 given.name.value));
  }
  if (asked_.empty()) {
    throw first_lack.value_or(InputError(problem_.location,
                                         "there is nothing to predict. That takes a line such as y "
                                         "~ normal(mu, sigma), with data on its left."));
  }
  static_cast<void>(with_first_basis(model_));  // It refuses a new point outside the domain.
  if (!new_groups_.empty()) {
    notes_.push_back(
        fmt::format("The data have no group for {}. A new group's effect is drawn from its prior, "
                    "given the other parameters.",
                    fmt::join(new_groups_, ", ")));
  }
}

Conditional Predictor::at(const Target& target, const std::vector<Observed>& data, Index row) {
  return NewRow(*this, target, data, row).read();
}

std::optional<DataColumn> Predictor::observed(const std::string& name) {
  const Formula f = names_.lower({Kind::name, name});
  if (names_.matrix_in(f)) return std::nullopt;
  const DataColumn* text = names_.groups().column(f);
  return text ? *text : DataColumn{names_.values(f)};
}

Array Predictor::outcomes(const Target& target) {
  return names_.values(outcome_of(target.line, names_));
}

}  // namespace ritzkit::bayes
