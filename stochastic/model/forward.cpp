#include <ritzkit/stochastic/model/algebra.hpp>
#include <ritzkit/stochastic/model/energy.hpp>
#include <ritzkit/stochastic/model/forward.hpp>
#include <ritzkit/stochastic/model/names.hpp>

#include <algorithm>

namespace ritzkit::bayes {

std::vector<DeclaredName> declared_names(Problem problem) {
  problem.forward = nullptr;
  Model model;
  Names names(problem, model);
  std::vector<DeclaredName> all;
  for (const Declaration& d : names.declarations()) {
    all.push_back({{d.name(), d.subject.location}});
    if (d.subject.kind == Syntax::Kind::index) all.back().length = d.count;
  }
  for (const Statement& line : model.statements) {
    if (line.random) continue;
    try {
      const Index rows = names.rows({names.lower(line.left)}, line.text.location);
      if (rows > most_parameters) continue;
      all.push_back({.name = {line.left.text, line.left.location}, .is_defined = true});
      if (rows > 1) all.back().length = static_cast<int>(rows);
    } catch (const InputError&) {  // It needs the forward problem, or `pose` reports it.
    }
  }
  return all;
}

Model with_forward_basis(Model model, ForwardBasis basis, Points typical) {
  Forward& forward = model.forward.value();
  forward.map = basis.discretise(forward.observables, typical);
  forward.basis = std::move(basis);
  forward.typical = std::move(typical);
  model.one_peak = model.one_peak && forward.map->is_linear();
  return model;
}

Points forward_parameters(const Model& model, const Points& own) {
  const std::vector<Formula>& theta = model.forward.value().theta;
  return theta.empty() ? Points(own.rows(), 0) : Quantities(model, theta)(own);
}

Formula stand_in_for_observables(const Model& model) {
  const Forward& forward = model.forward.value();
  const Formula linear = forward.theta.empty() ? Formula(1) : total(forward.theta);
  return !forward.map || forward.map->is_linear() ? linear : Formula::apply(Op::atan, {linear});
}

Formula without_observables(const Model& model, const Formula& f) {
  if (!model.forward) return f;
  std::map<std::string, Formula> replaced;
  std::optional<Formula> stand_in;
  for (const std::string& name : variables(f)) {
    if (!model.variables.at(name).is_observable()) continue;
    if (!stand_in) stand_in = stand_in_for_observables(model);
    replaced.emplace(name, *stand_in);
  }
  return substitute(f, replaced);
}

}  // namespace ritzkit::bayes
