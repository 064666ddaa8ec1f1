#include <ritzkit/deterministic/domain/crossings.hpp>
#include <ritzkit/deterministic/problem/data.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>
#include <ritzkit/deterministic/problem/reduction.hpp>
#include <ritzkit/deterministic/problem/weak_form.hpp>

#include <algorithm>

namespace ritzkit::dirichlet {

Location place(const Problem& problem, const std::string& key) {
  const auto found = problem.places.find(key);
  return found == problem.places.end() ? problem.location : found->second;
}

std::optional<int> find_part(const Domain& domain, const std::string& name) {
  const std::vector<std::string> names = parts(domain);
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return static_cast<int>(found - names.begin());
  if (const auto* mesh = std::get_if<Mesh>(&domain)) {
    for (int i = 0; i < std::ssize(mesh->part_numbers); ++i) {
      if (std::to_string(mesh->part_numbers[i]) == name) return i;
    }
  }
  return std::nullopt;
}

std::vector<DomainDatum> data_of(const PosedProblem& problem) {
  std::vector<DomainDatum> data{
      {problem.conductivity, Role::coefficient}, {problem.reaction}, {problem.source}};
  if (problem.functional) data = domain_data(*problem.functional);
  if (!problem.has_functional) data = domain_data(residual_integral(problem));
  if (const auto& eigen = problem.eigenproblem) {
    const auto more =
        eigen->mass ? domain_data(*eigen->mass) : std::vector<DomainDatum>{{eigen->density}};
    data.insert(data.end(), more.begin(), more.end());
  }
  for (int part = 0; const Condition& condition : problem.conditions) {
    data.push_back({condition.value, condition.natural ? Role::density : Role::value, part});
    data.push_back({condition.transfer, Role::density, part++});
  }
  return data;
}

std::vector<std::string> boundary_variables(const Domain& domain) {
  return position_variables(dimension(domain), true);
}

std::vector<Formula> interfaces(const PosedProblem& problem) {
  std::vector<Formula> fields{problem.conductivity, problem.reaction, problem.source};
  if (problem.eigenproblem) fields.push_back(problem.eigenproblem->density);
  std::vector<Formula> levels = all_switches(fields);
  const auto add = [&](const std::optional<Functional>& functional) {
    if (functional) std::ranges::move(data_switches(*functional), std::back_inserter(levels));
  };
  add(problem.has_functional ? problem.functional : residual_integral(problem));
  if (problem.eigenproblem) add(problem.eigenproblem->mass);
  return levels;
}

std::vector<double> break_points(const PosedProblem& problem) {
  const auto [from, to] = bounds(problem.domain).axes[0];
  std::vector<Formula> levels = interfaces(problem);
  const Formula x = Formula::variable("x");
  const auto add = [&](const Functional& functional) {
    for (const PointValue& point : functional.points) levels.push_back(x - point.at[0]);
  };
  add(as_functional(problem));
  if (problem.eigenproblem && problem.eigenproblem->mass) add(*problem.eigenproblem->mass);
  for (const Restraint& restraint : problem.restraints) {
    if (restraint.at > from && restraint.at < to) levels.push_back(x - restraint.at);
  }
  std::vector<double> points = zeros(levels, from, to);
  points.insert(points.begin(), from);
  points.push_back(to);
  return points;
}

}  // namespace ritzkit::dirichlet
