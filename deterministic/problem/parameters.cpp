#include <ritzkit/common/core/text.hpp>
#include <ritzkit/deterministic/problem/parameters.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <set>

namespace ritzkit::dirichlet {
namespace {

/// "u" for "u[3]".
std::string stem_of(const std::string& name) { return name.substr(0, name.find('[')); }

/// Puts meanings in the place of parameters.
class Substitution {
 public:
  Substitution(const std::vector<std::string>& names, const std::vector<Formula>& meanings) {
    if (names.size() != meanings.size()) {
      throw InputError({}, fmt::format("there are {} for {}.", counted(meanings.size(), "value"),
                                       counted(names.size(), "parameter")));
    }
    for (std::size_t i = 0; i < names.size(); ++i) meanings_[names[i]] = meanings[i];
  }

  void keep_only(const std::vector<std::string>& names) {
    const std::set<std::string> kept(names.begin(), names.end());
    std::erase_if(meanings_, [&](const auto& each) { return !kept.contains(each.first); });
  }

  [[nodiscard]] const Formula& meaning(const std::string& name) const { return meanings_.at(name); }

  void apply(Formula& f) const {
    const auto is_replaced = [&](const std::string& name) { return meanings_.contains(name); };
    if (std::ranges::none_of(variables(f), is_replaced)) return;
    const Formula replaced = substitute(f, meanings_);
    f = f.location().source ? replaced.typed_as(f.syntax(), f.location()) : replaced;
  }

  void apply(std::optional<Formula>& f) const {
    if (f) apply(*f);
  }

 private:
  std::map<std::string, Formula> meanings_;
};

/// Makes it one of the problem's plain loads, if it is all numbers. A source that has left the
/// domain is dropped, as it adds nothing to it.
bool settle(const VariableLoad& load, Problem& problem) {
  std::vector<double> at;
  for (const Formula& x : load.at) {
    if (!x.constant()) return false;
    at.push_back(*x.constant());
  }
  if (!load.value.constant()) return false;
  constexpr double same_place = 1e-9;  // Of the domain, as for a probe.
  const bool fits = std::ssize(at) == dimension(problem.domain);
  if (fits && !contains(problem.domain, Points::Map(at.data(), 1, std::ssize(at)),
                        same_place * diameter(problem.domain))[0])
    return true;
  if (at.size() == 1) {
    problem.loads.push_back({at[0], *load.value.constant()});
  } else {
    problem.point_sources.push_back({at, *load.value.constant()});
  }
  return true;
}

void collect_names(const Syntax& syntax, const Scope& definitions, std::set<std::string>& names) {
  for (const Syntax& argument : syntax.arguments) collect_names(argument, definitions, names);
  if (syntax.kind == Syntax::Kind::number || syntax.kind == Syntax::Kind::operation) return;
  const std::string name(without_primes(syntax.text));
  const Syntax* definition = definitions.definition(name);
  if (syntax.kind == Syntax::Kind::call && !definition) return;
  if (names.insert(name).second && definition) collect_names(*definition, definitions, names);
}

}  // namespace

std::vector<std::string> element_names(const std::string& vector, int length) {
  std::vector<std::string> names;
  for (int i = 1; i <= length; ++i) names.push_back(fmt::format("{}[{}]", vector, i));
  return names;
}

std::vector<std::string> visible_parameters(std::vector<std::string> names, const Domain& domain) {
  const std::vector<std::string> position = boundary_variables(domain);
  std::erase_if(names, [&](const std::string& name) {
    return std::ranges::count(position, stem_of(name)) > 0;
  });
  return names;
}

Scope with_parameters(Scope scope, const std::vector<std::string>& names,
                      const std::vector<Formula>& meanings) {
  constexpr long longest = 10'000'000;
  std::map<std::string, std::vector<Formula>> vectors;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string stem = stem_of(names[i]);
    if (stem == names[i]) {
      scope.declare({stem, {}}, meanings[i], "a parameter");
      continue;
    }
    const long index = std::strtol(names[i].c_str() + stem.size() + 1, nullptr, 10);
    if (index < 1 || index > longest) {
      throw InputError({}, fmt::format("\"{}\" is no name of a parameter. Write \"b\", or for an "
                                       "element of a vector \"u[3]\".",
                                       names[i]));
    }
    std::vector<Formula>& elements = vectors[stem];
    if (std::ssize(elements) < index) elements.resize(index, NAN);
    elements[index - 1] = meanings[i];
  }
  for (auto& [name, elements] : vectors)
    scope.declare_vector({name, {}}, std::move(elements), "a parameter");
  return scope;
}

std::vector<std::string> parameters_in(const std::vector<Syntax>& formulas,
                                       const Scope& definitions,
                                       const std::vector<std::string>& names) {
  std::set<std::string> used;
  for (const Syntax& formula : formulas) collect_names(formula, definitions, used);
  std::vector<std::string> found = names;
  std::erase_if(found, [&](const std::string& name) { return !used.contains(stem_of(name)); });
  return found;
}

Problem with_parameters(Problem problem, const std::vector<std::string>& names,
                        const std::vector<Formula>& meanings) {
  Substitution substitution(names, meanings);
  const std::vector<std::string> visible = visible_parameters(names, problem.domain);
  substitution.keep_only(visible);
  std::vector<Formula> visible_meanings;
  for (const std::string& name : visible) visible_meanings.push_back(substitution.meaning(name));
  problem.definitions = with_parameters(std::move(problem.definitions), visible, visible_meanings);

  substitution.apply(problem.conductivity);
  substitution.apply(problem.reaction);
  substitution.apply(problem.source);
  substitution.apply(problem.density);
  substitution.apply(problem.exact);
  for (auto& [part, condition] : problem.boundary) {
    substitution.apply(condition.value);
    substitution.apply(condition.transfer);
  }
  for (VariableLoad load : std::exchange(problem.variable_loads, {})) {
    for (Formula& x : load.at) substitution.apply(x);
    substitution.apply(load.value);
    if (!settle(load, problem)) problem.variable_loads.push_back(std::move(load));
  }
  return problem;
}

Method with_parameters(Method method, const std::vector<std::string>& names,
                       const std::vector<Formula>& meanings) {
  Ritz* ritz = std::get_if<Ritz>(&method);
  if (auto* weighted = std::get_if<WeightedResidual>(&method)) ritz = &weighted->basis;
  if (ritz) Substitution(names, meanings).apply(ritz->lift);
  return method;
}

Problem at_parameters(const Problem& problem, const std::vector<std::string>& names,
                      const Vector& theta) {
  return with_parameters(problem, names, {theta.begin(), theta.end()});
}

std::vector<Method> at_parameters(std::vector<Method> methods,
                                  const std::vector<std::string>& names, const Vector& theta) {
  for (Method& method : methods)
    method = with_parameters(std::move(method), names, {theta.begin(), theta.end()});
  return methods;
}

}  // namespace ritzkit::dirichlet
