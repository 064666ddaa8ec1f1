#include <ritzkit/common/variational/solve.hpp>
#include <ritzkit/stochastic/model/algebra.hpp>
#include <ritzkit/stochastic/model/energy.hpp>
#include <ritzkit/stochastic/model/forward.hpp>
#include <ritzkit/stochastic/model/names.hpp>
#include <ritzkit/stochastic/model/sensitivity.hpp>

#include <algorithm>

namespace ritzkit::bayes {
namespace {

class InterruptibleMap : public WrappedMap {
 public:
  InterruptibleMap(std::shared_ptr<const ForwardMap> map, std::stop_token stop)
      : WrappedMap(std::move(map)), stop_(std::move(stop)) {}

  [[nodiscard]] std::unique_ptr<ForwardSolution> solve(const Points& theta) const override {
    if (stop_.stop_requested()) throw Cancelled();
    return inner_->solve(theta);
  }

 private:
  std::stop_token stop_;
};

}  // namespace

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
  forward.map = tabulated_if_linear(basis.discretise(forward.observables, typical),
                                    std::ssize(forward.theta), std::ssize(forward.observables));
  forward.basis = std::move(basis);
  forward.typical = std::move(typical);
  model.one_peak = model.one_peak && forward.map->is_linear();
  return model;
}

Model with_first_basis(Model model) {
  if (!model.forward) return model;
  const ForwardProblem& problem = *model.forward->problem;
  ForwardBasis basis = problem.named.empty() ? problem.automatic(0).value() : problem.named[0];
  return with_forward_basis(std::move(model), std::move(basis));
}

Model interruptible(Model model, std::stop_token stop) {
  std::shared_ptr<const ForwardMap>& map = model.forward.value().map;
  map = std::make_shared<const InterruptibleMap>(map, std::move(stop));
  return model;
}

Points forward_parameters(const Model& model, const Points& own) {
  const std::vector<Formula>& theta = model.forward.value().theta;
  return theta.empty() ? Points(own.rows(), 0) : Quantities(model, theta)(own);
}

bool may_lack_a_solution(const Model& model) {
  return model.forward && model.forward->map && !model.forward->map->is_linear();
}

Index affordable_points(const Model& model) {
  constexpr double operations = 5e10, fewest = 1024, any_number = 1e9;
  const double cost = model.forward && model.forward->map ? model.forward->map->cost() : 0;
  return static_cast<Index>(std::clamp(operations / (cost + 1), fewest, any_number));
}

bool uses_observables(const Model& model, const Formula& f) {
  return model.forward && std::ranges::any_of(variables(f), [&](const std::string& name) {
           const Variable& variable = model.variables.at(name);
           if (variable.is_data()) return false;
           const Index sum = variable.inputs[0] - std::ssize(model.coordinates);
           return variable.is_observable() ||
                  (sum >= 0 && uses_observables(model, model.sums[sum].term));
         });
}

std::vector<int> coordinates_behind(const Model& model, std::vector<Formula> formulas) {
  std::set<int> coordinates;
  std::set<std::string> seen;
  while (!formulas.empty()) {
    const Formula f = without_observables(model, formulas.back());
    formulas.pop_back();
    for (const std::string& name : variables(f)) {
      const Variable& variable = model.variables.at(name);
      if (variable.is_data() || !seen.insert(name).second) continue;
      if (const Index sum = variable.inputs[0] - std::ssize(model.coordinates); sum >= 0) {
        formulas.push_back(model.sums[sum].term);
      } else {
        coordinates.insert(variable.inputs.begin(), variable.inputs.end());
      }
    }
  }
  return {coordinates.begin(), coordinates.end()};
}

std::vector<bool> field_coordinates(const Model& model) {
  std::vector<bool> in_field(model.coordinates.size());
  if (!model.forward) return in_field;
  for (const int j : coordinates_behind(model, model.forward->theta))
    in_field[j] = model.coordinates[j].name != model.coordinates[j].declared();
  return in_field;
}

Formula stand_in_for_observables(const Model& model) {
  const Forward& forward = model.forward.value();
  const Formula linear = forward.theta.empty() ? Formula(1) : balanced_sum(forward.theta);
  return may_lack_a_solution(model) ? Formula::apply(Op::atan, {linear}) : linear;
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
