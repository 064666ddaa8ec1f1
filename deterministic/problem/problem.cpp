#include <ritzkit/deterministic/domain/crossings.hpp>
#include <ritzkit/deterministic/problem/data.hpp>
#include <ritzkit/deterministic/problem/problem.hpp>
#include <ritzkit/deterministic/problem/reduction.hpp>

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
  if (problem.functional) return data_switches(*problem.functional);
  return all_switches({problem.conductivity, problem.reaction, problem.source});
}

std::vector<double> break_points(const PosedProblem& problem) {
  const auto [from, to] = bounds(problem.domain).axes[0];
  std::vector<Formula> levels = interfaces(problem);
  for (const PointValue& point : as_functional(problem).points) {
    levels.push_back(Formula::variable("x") - point.at[0]);
  }
  std::vector<double> points = zeros(levels, from, to);
  points.insert(points.begin(), from);
  points.push_back(to);
  return points;
}

}  // namespace ritzkit::dirichlet
