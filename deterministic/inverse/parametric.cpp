#include <ritzkit/deterministic/equation/equation.hpp>
#include <ritzkit/deterministic/inverse/parametric.hpp>
#include <ritzkit/deterministic/outputs/read.hpp>
#include <ritzkit/deterministic/plan.hpp>
#include <ritzkit/deterministic/point_sources.hpp>
#include <ritzkit/deterministic/problem/parameters.hpp>
#include <ritzkit/deterministic/problem/quotient.hpp>
#include <ritzkit/deterministic/problem/terms.hpp>
#include <ritzkit/deterministic/typed/conditions.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>
#include <utility>

namespace ritzkit::dirichlet::inverse {
namespace {

std::vector<Formula> formulas_of(const Problem& problem, const std::vector<Method>& methods) {
  std::vector<Formula> all{problem.conductivity, problem.reaction, problem.source.value_or(0),
                           problem.density.value_or(1), problem.exact.value_or(0)};
  for (const auto& [part, condition] : problem.boundary)
    all.insert(all.end(), {condition.value, condition.transfer});
  for (const VariableLoad& load : problem.variable_loads) {
    all.insert(all.end(), load.at.begin(), load.at.end());
    all.push_back(load.value);
  }
  for (const Method& method : methods) {
    const Ritz* ritz = std::get_if<Ritz>(&method);
    if (const auto* weighted = std::get_if<WeightedResidual>(&method)) ritz = &weighted->basis;
    if (ritz && ritz->lift) all.push_back(*ritz->lift);
  }
  return all;
}

std::vector<Syntax> texts_of(const Problem& problem) {
  std::vector<Syntax> all = condition_sides(problem);
  if (problem.equation) std::ranges::move(equation_sides(problem), std::back_inserter(all));
  if (problem.functional) all.push_back(parse(*problem.functional));
  for (const Output& output : problem.outputs) all.push_back(parse(output.formula));
  return all;
}

std::vector<std::string> parameters_of(const Problem& problem, const std::vector<Method>& methods,
                                       const std::vector<std::string>& candidates) {
  std::vector<std::string> names = visible_parameters(candidates, problem.domain);
  const std::vector<std::string> in_texts =
      parameters_in(texts_of(problem), problem.definitions, names);
  std::set<std::string> used(in_texts.begin(), in_texts.end());
  const std::vector<std::string> position = boundary_variables(problem.domain);
  const std::set<std::string> known(names.begin(), names.end());
  for (const Formula& f : formulas_of(problem, methods)) {
    for (const std::string& name : variables(f)) {
      used.insert(name);
      if (known.contains(name) || std::ranges::count(position, name) > 0) continue;
      throw InputError(f.location(), fmt::format("the name \"{}\" is neither a coordinate nor "
                                                 "among the parameters. Add it to those.",
                                                 name));
    }
  }
  // Each name is kept once.
  std::erase_if(names, [&](const std::string& name) { return used.erase(name) == 0; });
  return names;
}

/// Numbers between ½ and 1 that all differ.
Array uneven(Index count) {
  Array numbers(count);
  for (Index i = 0; i < count; ++i)
    numbers[i] = 0.5 + 0.5 * std::fmod(static_cast<double>(i + 1) * std::numbers::phi, 1);
  return numbers;
}

/// The first rows, each moved a little.
std::vector<Vector> likely_values(const Points& typical) {
  constexpr Index most = 8;
  constexpr double little = 1e-3;  // Yet enough to make a step between two tiles.
  std::vector<Vector> rows;
  for (Index i = 0; i < typical.rows() && std::ssize(rows) < most; ++i) {
    if (!typical.row(i).allFinite()) continue;
    const Array theta = typical.row(i).transpose();
    const Array largest = typical.isFinite().select(typical.abs(), 0).colwise().maxCoeff();
    const Array size = (theta != 0).select(theta.abs(), (largest > 0).select(largest, 1));
    rows.emplace_back(theta + little * size * uneven(theta.size()));
  }
  return rows;
}

/// For when nothing is known of θ: first near 1, and then of other sizes and signs.
std::vector<Vector> plain_values(Index count) {
  constexpr std::array sizes{0.7, 3.0, 0.05, -0.7, 40.0, 2000.0};
  std::vector<Vector> rows;
  for (const double size : sizes) {
    rows.emplace_back(size * uneven(count));
    if (count > 1) rows.emplace_back(size * (1.5 - uneven(count)));
  }
  return rows;
}

/// Sets `likely` and `typical`.
void find_typical(const ParametricProblem& problem, const Points& typical,
                  const std::vector<Method>& methods, PosedPair& pair) {
  if (typical.rows() > 0 && typical.cols() != std::ssize(problem.names)) {
    throw InputError(problem.given.location,
                     fmt::format("the typical values have {} columns for {} parameters.",
                                 typical.cols(), problem.names.size()));
  }
  Problem fixed = problem.given;
  std::erase_if(fixed.variable_loads, moves);
  pair.likely = likely_values(typical);
  std::vector<Vector> candidates = pair.likely;
  std::ranges::move(plain_values(std::ssize(problem.names)), std::back_inserter(candidates));
  std::optional<InputError> first;
  bool always_alike = true;
  for (const Vector& theta : candidates) {
    try {
      pair.typical = pose(at_parameters(fixed, problem.names, theta));
      check(pair.typical, at_parameters(methods, problem.names, theta));
      std::erase(pair.likely, theta);
      pair.likely.insert(pair.likely.begin(), theta);
      return;
    } catch (const InputError& error) {
      if (!first) first = error;
      always_alike = always_alike && error.message() == first->message();
    }
  }
  if (always_alike) throw InputError(*first);
  constexpr std::size_t most_shown = 4;
  std::vector<std::string> shown;
  for (Index i = 0; i < candidates[0].size() && shown.size() < most_shown; ++i)
    shown.push_back(fmt::format("{} = {:.4g}", problem.names[i], candidates[0][i]));
  throw InputError(first->location(),
                   fmt::format("{} (That is for {}, and no other values of the parameters that "
                               "were tried gave a problem that can be solved.)",
                               first->message(), fmt::join(shown, ", ")));
}

/// `pose` prescribes φ where the transfer is huge. That holds for all θ if it rests on no
/// parameter.
void settle_penalties(PosedPair& pair) {
  constexpr double huge_beside_any = 1e18;  // Whatever the conductivity of a real material.
  for (std::size_t part = 0; part < pair.stated.conditions.size(); ++part) {
    Condition& condition = pair.stated.conditions[part];
    if (!condition.natural || pair.typical.conditions[part].natural) continue;
    const bool fixed = !has_parameters(condition.transfer) && !condition.transfer.is(0) &&
                       !has_parameters(pair.stated.conductivity);
    if (fixed || condition.transfer.constant() >= huge_beside_any) {
      condition = {condition.value / condition.transfer};
    } else {
      pair.typical.conditions[part] = {.natural = true};
    }
  }
}

void take_quotient(PosedPair& pair) {
  PosedProblem& stated = pair.stated;
  if (!stated.typed || !pair.typical.eigenproblem) return;
  const std::optional<Quotient> quotient = split_quotient(*stated.functional);
  if (!quotient && !stated.eigenproblem) {
    throw InputError(stated.typed->location,
                     "write this as one quotient of two quadratic forms, with the parameters in "
                     "those.");
  }
  if (!quotient) return;
  const Formula density = substitute(weighted_integrand(quotient->denominator), {{"u", 1}});
  stated.functional = quotient->numerator;
  stated.eigenproblem = {pair.typical.eigenproblem->modes, density, quotient->denominator};
}

void check_moving_sources(const PosedPair& pair, const Location& location) {
  const PosedProblem& stated = pair.stated;
  const bool uniform = !depends_on(stated.conductivity, coordinates(stated.domain));
  if (std::ranges::none_of(pair.loads, moves) ||
      (uniform && stated.reaction.is(0) && !pair.typical.floating &&
       std::ranges::none_of(stated.conditions, &Condition::periodic)))
    return;
  throw InputError(location,
                   "the place of a point source may be a parameter only with a uniform "
                   "conductivity, no reaction and a boundary that holds the solution. Otherwise "
                   "give it as a narrow source, such as exp(-((x - a)^2 + (y - b)^2)/0.005).");
}

void split_off_singular_loads(const Location& location, PosedPair& pair) {
  PosedProblem& stated = pair.stated;
  if (pair.loads.empty()) return;
  if (stated.eigenproblem)
    throw InputError(location, "an eigenvalue problem has no place for a point load. Remove it.");
  if (dimension(stated.domain) == 1) return;
  if (stated.fourth_order()) {
    if (std::ranges::none_of(pair.loads, moves)) return;
    throw InputError(location,
                     "the place of a point load on a plate cannot be a parameter. Give it as a "
                     "narrow pressure, such as exp(-((x - a)^2 + (y - b)^2)/0.005).");
  }
  if (stated.functional || !stated.has_functional) {
    throw InputError(location,
                     "a load at a point of the plane or of space needs the equation −∇·(k∇φ) + cφ "
                     "= f. Spread it over a small region instead.");
  }
  check_moving_sources(pair, location);
  if (pair.typical.floating) {
    throw InputError(location,
                     "with parameters, point sources need a boundary that holds the solution. "
                     "Prescribe it on one part, or give a transfer.");
  }
  for (VariableLoad& load : pair.loads) load.value = load_in_functional(stated, load);
  SplitProblem split = split_off_sources(stated, std::exchange(pair.loads, {}), pair.typical);
  stated = std::move(split.regular);
  pair.singular = split.singular.known;
  pair.blunted = split.singular.blunted;
  if (!pair.typical.point_sources.empty()) pair.typical = split_off_sources(pair.typical).regular;
}

Formula is_in_domain(const VariableLoad& load, const Domain& domain) {
  const auto holds = [domain](std::span<const double> x) {
    return contains_typed_point(domain, Points::Map(x.data(), 1, std::ssize(x))) ? 1.0 : 0.0;
  };
  return Formula::external(holds, load.at);
}

std::vector<PosedOutput> stated_outputs(const Problem& symbolic, const PosedProblem& stated) {
  // Whether a flux means anything takes numbers to tell, and the typical problem has passed.
  PosedProblem plain;
  plain.domain = stated.domain;
  plain.unknown = stated.unknown;
  plain.conductivity = 1;
  if (stated.eigenproblem) plain.eigenproblem = {stated.eigenproblem->modes};
  return read_outputs(symbolic, plain);
}

}  // namespace

bool has_parameters(const Formula& f) { return std::ranges::any_of(variables(f), is_parameter); }

bool moves(const VariableLoad& load) {
  return std::ranges::any_of(load.at, [](const Formula& x) { return !x.constant(); });
}

Formula at_load(const Formula& f, const VariableLoad& load) {
  std::map<std::string, Formula> there;
  for (std::size_t a = 0; a < load.at.size(); ++a) there[position_variables(3)[a]] = load.at[a];
  return substitute(f, there);
}

Formula load_in_functional(const PosedProblem& stated, const VariableLoad& load) {
  if (!stated.equation) return load.value;
  return load.value * at_load(stated.equation->sign * stated.equation->factor, load);
}

ParametricProblem::ParametricProblem(Problem problem, const std::vector<std::string>& candidates,
                                     const std::vector<Method>& methods)
    : given(std::move(problem)), names(parameters_of(given, methods, candidates)) {
  for (const std::string& name : names) variables.push_back(parameter_variable(name));
  symbolic = with_parameters(given, names, meanings());
  stated = as_stated(symbolic);
  loads = symbolic.variable_loads;
  for (const PointLoad& load : std::exchange(stated.loads, {}))
    loads.push_back({{load.at}, load.value});
  for (const PointSource& load : std::exchange(stated.point_sources, {}))
    loads.push_back({{load.at.begin(), load.at.end()}, load.value});
  const int d = dimension(stated.domain);
  for (const VariableLoad& load : loads) {
    const auto is_outside = [&] {
      Points at(1, d);
      for (int a = 0; a < d; ++a) at(a) = *load.at[a].constant();
      return !contains_typed_point(stated.domain, at);
    };
    if (std::ssize(load.at) != d || (!moves(load) && is_outside()))
      throw InputError(place(given, "loads"),
                       "a load is at no point of the domain. Move it inside.");
  }
}

std::vector<Formula> ParametricProblem::meanings() const {
  std::vector<Formula> all;
  for (const std::string& variable : variables) all.push_back(Formula::variable(variable));
  return all;
}

std::map<std::string, Formula> ParametricProblem::values(const Vector& theta) const {
  std::map<std::string, Formula> all;
  for (Index i = 0; const std::string& variable : variables) all[variable] = theta[i++];
  return all;
}

PosedPair pose_pair(const ParametricProblem& problem, const Points& typical,
                    const std::vector<Method>& methods) {
  PosedPair pair{.stated = problem.stated, .loads = problem.loads};
  find_typical(problem, typical, methods, pair);
  if (pair.stated.equation) {
    find_functional(problem.symbolic, pair.stated, problem.values(pair.likely[0]));
  } else {
    take_quotient(pair);
  }
  settle_penalties(pair);
  for (const VariableLoad& load : problem.loads) {
    if (moves(load)) pair.in_domain.push_back(is_in_domain(load, pair.stated.domain));
  }
  split_off_singular_loads(place(problem.given, "loads"), pair);
  pair.stated.outputs = stated_outputs(problem.symbolic, pair.stated);
  return pair;
}

}  // namespace ritzkit::dirichlet::inverse
