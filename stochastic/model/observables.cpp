#include <ritzkit/common/core/text.hpp>
#include <ritzkit/common/variational/language.hpp>
#include <ritzkit/stochastic/model/names.hpp>
#include <ritzkit/stochastic/model/observables.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

constexpr const char* eigenvalues_name = "eigenvalues";

int jet_component(const ForwardProblem& problem, const Syntax& call) {
  const Formula component = read_pointwise(
      {Syntax::Kind::name, call.text, 0, {}, call.location},
      {.unknown = problem.unknown, .dimension = problem.dimension, .most_order = highest_order});
  const std::vector<std::string> jet = jet_variables(problem.dimension, highest_order);
  return static_cast<int>(std::ranges::find(jet, component.name()) - jet.begin());
}

/// "phi(px, py)"
std::string example_call(const std::string& function, int dimension) {
  const std::vector<std::string> columns{"px", "py", "pz"};
  return fmt::format("{}({})", function,
                     fmt::join(columns.begin(), columns.begin() + dimension, ", "));
}

}  // namespace

const ForwardProblem* Observables::problem() const { return names_.problem().forward.get(); }

std::vector<std::string> Observables::names() const {
  if (!problem()) return {};
  std::vector<std::string> all = problem()->outputs;
  if (problem()->modes > 0) all.emplace_back(eigenvalues_name);
  return all;
}

std::optional<Formula> Observables::named(const Syntax& name) {
  if (!problem()) return std::nullopt;
  const std::vector<std::string>& outputs = problem()->outputs;
  if (const auto output = std::ranges::find(outputs, name.text); output != outputs.end()) {
    const int number = static_cast<int>(output - outputs.begin());
    return variable(name, {{.kind = Observable::output, .number = number}});
  }
  if (name.text == eigenvalues_name) {
    if (problem()->modes == 0) {
      throw InputError(name.location,
                       "the forward problem has no eigenvalues. Ask it for some, as in modes = 3.");
    }
    std::vector<Observable> modes;
    for (int k = 0; k < problem()->modes; ++k)
      modes.push_back({.kind = Observable::eigenvalue, .number = k});
    return variable(name, std::move(modes));
  }
  if (!is_in_jet_of(problem()->unknown, name.text)) return std::nullopt;
  throw InputError(name.location,
                   fmt::format("{} has a value at each point of the domain. Say where, by numbers "
                               "or columns of the data: {}.",
                               name.text, example_call(name.text, problem()->dimension)));
}

std::optional<Formula> Observables::point_value(const Syntax& call, Scope& scope) {
  if (!problem()) return std::nullopt;
  if (!is_in_jet_of(problem()->unknown, call.text)) {
    if (!is_in_jet_of(ForwardProblem{}.unknown, call.text)) return std::nullopt;
    throw InputError(
        call.location,
        fmt::format("the forward problem calls its unknown {}. Write {}.", problem()->unknown,
                    example_call(problem()->unknown, problem()->dimension)));
  }
  const int component = jet_component(*problem(), call);
  const Points points = points_of(call, scope);
  std::vector<Observable> rows;
  for (const auto point : points.rowwise())
    rows.push_back({.at = {point.begin(), point.end()}, .component = component});
  return variable(call, std::move(rows));
}

Points Observables::points_of(const Syntax& call, Scope& scope) const {
  const int dimension = problem()->dimension;
  if (std::ssize(call.arguments) != dimension) {
    throw InputError(call.location,
                     fmt::format("a point of the domain has {}, and this has {}. Write {}.",
                                 counted(dimension, "coordinate"), call.arguments.size(),
                                 example_call(call.text, dimension)));
  }
  std::vector<Formula> coordinates;
  for (const Syntax& argument : call.arguments) {
    coordinates.push_back(scope.lower(argument));
    if (names_.inputs(coordinates.back()).empty()) continue;
    throw InputError(argument.location,
                     fmt::format("the coordinate \"{}\" depends on a parameter. The solution is "
                                 "read at points that are fixed before it is solved for, so give "
                                 "numbers or columns of the data.",
                                 to_text(argument)));
  }
  Points points(names_.rows(coordinates, call.location), dimension);
  for (int axis = 0; axis < dimension; ++axis) {
    const Array values = names_.values(coordinates[axis]);
    if (!values.allFinite()) {
      throw InputError(call.arguments[axis].location,
                       fmt::format("the coordinate \"{}\" is not a finite number in every row.",
                                   to_text(call.arguments[axis])));
    }
    points.col(axis) = values.replicate(points.rows() / values.size(), 1);
  }
  return points;
}

Formula Observables::variable(const Syntax& syntax, std::vector<Observable> rows) {
  const std::string label = to_text(syntax);
  if (!theta_) {
    throw InputError(syntax.location,
                     fmt::format("{} is a result of the forward problem, so it cannot stand in "
                                 "the declaration of a parameter, nor in a name that the forward "
                                 "problem uses.",
                                 label));
  }
  Model& model = names_.model();
  if (!model.forward) model.forward = {.problem = names_.problem().forward, .theta = *theta_};
  std::vector<Observable>& known = model.forward->observables;
  Variable variable{.label = label};
  for (Observable& row : rows) {
    const auto [found, is_new] = inputs_.try_emplace({row.kind, row.component, row.number, row.at},
                                                     first_observable + std::ssize(known));
    variable.inputs.push_back(found->second);
    row.location = syntax.location;
    if (is_new) known.push_back(std::move(row));
  }
  return add_variable(model, "observable #", std::move(variable));
}

}  // namespace ritzkit::bayes
