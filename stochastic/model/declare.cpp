// The members of Names that bring in the parameters, the actions and the defined names.
#include <ritzkit/common/core/text.hpp>
#include <ritzkit/stochastic/model/law.hpp>
#include <ritzkit/stochastic/model/names.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace ritzkit::bayes {

void Names::declare_all() {
  for (const Text& parameter : problem_.parameters) {
    declare(parameter, "a parameter");
    if (model_.coordinates.size() > most_parameters) {
      throw InputError(parameter.location,
                       fmt::format("this makes {} parameters, and at most {} fit.",
                                   model_.coordinates.size(), most_parameters));
    }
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
    declare(action, "an action");
    if (model_.actions() > most_actions)
      throw InputError(action.location, fmt::format("at most {} actions fit.", most_actions));
  }
  declared_ = true;

  model_.statements = parse_statements(problem_.model);
  for (const Statement& line : model_.statements) {
    if (!line.random) define(line);
  }
  for (Declaration& declaration : declarations_) read_bounds(declaration);
  for (const std::size_t k : order_of_bounds(declarations_, model_)) enclose(declarations_[k]);
}

void Names::declare(const Text& text, const std::string& role) {
  Declaration d = parse_declaration(text, role, [&](const std::string& name) {
    const bool header = problem_.file && std::ranges::count(problem_.file->headers(), name) > 0;
    return !scope_.has(name) && !header;
  });
  const Text name(d.name(), d.subject.location);
  refuse_column(name);
  d.first = static_cast<int>(model_.coordinates.size());
  d.count = 1;

  // A length is a number, or a column of groups, which stands for how many there are.
  const bool vector = d.subject.kind == Syntax::Kind::index;
  if (vector) {
    const Syntax& size = d.subject.arguments[0];
    const Formula f = lower(size);
    double n = inputs(f).empty() ? values(f).maxCoeff() : 0;
    if (const DataColumn* column = groups_.column(f)) {
      model_.groups[name.value] = column->groups;
      n = static_cast<double>(column->groups.size());
    }
    const int least = d.constraint == Constraint::simplex ? 2 : 1;
    const int most = d.constraint == Constraint::none ? most_parameters : most_coupled;
    if (!(n >= least && n <= most && n == std::round(n))) {
      throw InputError(size.location,
                       fmt::format("the length of this vector must be a whole number "
                                   "from {} to {}, and this is {:g}.",
                                   least, most, n));
    }
    d.count = static_cast<int>(n);
  }

  scope_.declare(name, Formula::variable(vector && d.count == 1 ? name.value + "[1]" : name.value),
                 role);
  Variable whole{name.value};
  for (int i = 0; i < d.count; ++i) {
    const std::string element = vector ? fmt::format("{}[{}]", name.value, i + 1) : name.value;
    whole.inputs.push_back(d.first + i);
    model_.coordinates.push_back({element});
    model_.variables[element] = {element, {}, {d.first + i}};
  }
  if (d.count > 1) model_.variables[name.value] = std::move(whole);
  declarations_.push_back(std::move(d));
}

void Names::define(const Statement& line) {
  if (line.left.kind != Syntax::Kind::name) {
    throw InputError(
        line.left.location,
        fmt::format("only a name can stand left of =, and this is \"{}\".", to_text(line.left)));
  }
  if (line.right.kind == Syntax::Kind::call &&
      std::ranges::count(law_names(), line.right.text) > 0) {
    throw InputError(line.right.location,
                     fmt::format("{} is a distribution. Write \"{} ~ {}\", with ~ in place of =.",
                                 line.right.text, line.left.text, to_text(line.right)));
  }
  const Text name(line.left.text, line.left.location);
  refuse_column(name);
  scope_.define(name, line.right);
}

void Names::read_theta() {
  for (const std::string& name : observables_.names()) {
    const Syntax* definition = scope_.definition(name);
    const bool header = problem_.file && std::ranges::count(problem_.file->headers(), name) > 0;
    if (!scope_.has(name) && !header) continue;
    throw InputError(definition ? definition->location : problem_.location,
                     fmt::format("\"{}\" is a result of the forward problem, and also a name in "
                                 "the model or its data. Give one of the two another name.",
                                 name));
  }
  std::vector<Formula> theta;
  for (const std::string& entry : problem_.forward->parameters) {
    const std::size_t bracket = entry.find('[');
    const Location& place = problem_.forward->location;
    const Formula whole = lower({Syntax::Kind::name, entry.substr(0, bracket), 0, {}, place});
    const Index length = rows({whole}, place);
    const bool is_element = bracket != std::string::npos;
    const int element = is_element ? std::atoi(entry.c_str() + bracket + 1) : 1;
    if (element < 1 || element > length || (length > 1 && !is_element)) {
      throw InputError(place,
                       fmt::format("the forward problem has \"{}\" for one number, and in "
                                   "the model \"{}\" has {}.",
                                   entry, entry.substr(0, bracket), counted(length, "element")));
    }
    theta.push_back(pick(whole, {element - 1}));
  }
  observables_.allow(std::move(theta));
}

void Names::read_bounds(Declaration& d) {
  const auto read = [&](const std::vector<Syntax>& ends, const char* tighter, double& number,
                        std::optional<Formula>& moving) {
    if (ends.empty()) return;
    Formula end = lower(ends[0]);
    if (ends.size() > 1) end = call(tighter, {end, lower(ends[1])});
    const Index n = rows({end}, ends[0].location);
    if (n != 1 && n != d.count) {
      throw InputError(ends[0].location,
                       fmt::format("the bound \"{0}\" has {1} rows, and \"{2}\" has {3}. For a "
                                   "single bound write {4}({0}).",
                                   to_text(ends[0]), n, d.name(), d.count, tighter));
    }
    if (end.constant()) {
      number = *end.constant();
    } else {
      moving = end;
    }
  };
  read(d.lower, "max", d.bounds.lower, d.low);
  read(d.upper, "min", d.bounds.upper, d.high);

  const bool constrained = d.constraint != Constraint::none, moves = d.low || d.high;
  if (d.first >= model_.dimension && (constrained || moves))
    throw InputError(d.text.location, "an action takes only fixed numbers as its bounds.");
  if (constrained && moves) {
    throw InputError(d.text.location,
                     "an ordered vector takes only fixed numbers as its bounds, and a simplex "
                     "none. Declare its elements one by one: \"a > c\", \"b > a\".");
  }
  if (d.constraint != Constraint::simplex) return;
  if (d.bounds.lower > 0 || d.bounds.upper < 1)
    throw InputError(d.text.location, "a simplex lies between 0 and 1, and takes no other bounds.");
  d.bounds = {0, 1};
}

/// The checks of a line then know that b > a is positive if a is.
void Names::enclose(Declaration& d) {
  if (d.low) d.bounds.lower = range_of(model_, *d.low).lower;
  if (d.high) d.bounds.upper = range_of(model_, *d.high).upper;
  const bool crossed =
      d.low && d.high && inputs(*d.high - *d.low).empty() && !(values(*d.high - *d.low) > 0).all();
  if (!(d.bounds.lower < d.bounds.upper) || crossed) {
    throw InputError(
        d.text.location,
        fmt::format("no number meets the bounds {}. The lower must be below the upper.",
                    d.low || d.high ? d.text.value : d.bounds.declaration(d.name())));
  }
  for (int j = d.first; j < d.first + d.count; ++j) model_.coordinates[j].bounds = d.bounds;
}

}  // namespace ritzkit::bayes
