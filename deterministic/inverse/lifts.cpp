#include <ritzkit/deterministic/bending/admissible.hpp>
#include <ritzkit/deterministic/checks/checks.hpp>
#include <ritzkit/deterministic/inverse/lifts.hpp>
#include <ritzkit/deterministic/inverse/separation.hpp>

#include <algorithm>

namespace ritzkit::dirichlet::inverse {
namespace {

std::vector<Formula> essential_values(const PosedProblem& problem) {
  std::vector<Formula> values;
  for (const Condition& condition : problem.conditions)
    values.push_back(condition.natural ? 0 : condition.value);
  return values;
}

}  // namespace

PosedProblem with_values(PosedProblem problem, const std::vector<Formula>& values) {
  for (std::size_t part = 0; part < values.size(); ++part)
    problem.conditions[part].value = problem.conditions[part].natural ? 0 : values[part];
  return problem;
}

bool has_separated_values(const PosedPair& pair) {
  return separated(essential_values(pair.stated)).has_value();
}

Lift second_order_lift(const PosedPair& pair, const Location& location) {
  const auto terms = separated(essential_values(pair.stated));
  if (!terms) {
    if (!std::holds_alternative<Box>(pair.stated.domain) || pair.typical.infinite_energy) {
      throw InputError(location,
                       "a global basis has no lift for these boundary values. They must be a sum "
                       "of parameters times functions of position, such as a + b*x, unless they "
                       "are continuous and on a box. Use [dirichlet.fem].");
    }
    return {transfinite_lift(pair.stated)};
  }
  const Samples samples(pair.typical);
  Lift sum;
  for (const auto& [factor, values] : *terms) {
    PosedProblem one = with_values(pair.typical, values);
    one.infinite_energy = boundary_jump(one, samples).has_value();
    const auto [function, needs] = boundary_lift(one, samples);
    sum.function = sum.function + factor * function;
    Resolution& all = sum.resolution;
    all.points = std::max(all.points, needs.points);
    all.graded = all.graded || needs.graded;
    std::ranges::copy(needs.switches, std::back_inserter(all.switches));
    for (const Singularity& each : needs.singularities) {
      if (std::ranges::count(all.singularities, each.at, &Singularity::at) == 0)
        all.singularities.push_back(each);
    }
  }
  return sum;
}

Formula prescribed_value(const PosedProblem& stated, double at, int derivative) {
  const std::vector<std::string> jet = jet_variables(1, highest_order);
  for (const EndCondition& each : stated.stated) {
    if (each.at != at || each.order != derivative) continue;
    if (std::ranges::any_of(gradient(each.given, jet), has_parameters)) {
      throw InputError(each.location,
                       "every trial function has to meet this condition, so a parameter may be in "
                       "its data but cannot multiply the unknown.");
    }
    return at_jet(each.given, jet, std::vector<Formula>(jet.size()));
  }
  if (derivative > 0) return 0;
  const int part = at == bounds(stated.domain).axes[0][0] ? 0 : 1;
  return substitute(stated.conditions[part].value, {{"x", at}});
}

Formula bending_lift(const PosedPair& pair,
                     const std::function<Formula(const std::vector<Restraint>&)>& of_beam) {
  Formula sum;
  if (dimension(pair.stated.domain) == 1) {
    std::vector<Restraint> unit = pair.typical.restraints;
    for (Restraint& each : unit) each.value = 0;
    for (Restraint& each : unit) {
      const Formula value = prescribed_value(pair.stated, each.at, each.derivative);
      if (value.is(0)) continue;
      each.value = 1;
      sum = sum + value * of_beam(unit);
      each.value = 0;
    }
    return sum;
  }
  const auto terms = separated(essential_values(pair.stated));
  if (!terms) {
    throw InputError(pair.stated.location,
                     "the deflections of a plate's edges must be a sum of parameters times "
                     "functions of position, such as a + b*x.");
  }
  for (const auto& [factor, values] : *terms)
    sum = sum + factor * bending::default_lift(with_values(pair.typical, values));
  return sum;
}

std::vector<Formula> nodal_values(const PosedPair& pair, const TabulatedBasis& basis) {
  const Points& nodes = basis.fixed_nodes;
  std::vector<Formula> all(nodes.rows());
  if (all.empty()) return all;
  const std::vector<Formula> values = essential_values(pair.stated);
  if (const auto terms = separated(values)) {
    for (const auto& [factor, fields] : *terms) {
      const Vector at_nodes = basis.boundary_values(with_values(pair.typical, fields));
      for (Index i = 0; i < nodes.rows(); ++i) all[i] = all[i] + at_nodes[i] * factor;
    }
    return all;
  }
  // A node has the mean of the formulas of the parts that it is on.
  const std::vector<std::string> axes = coordinates(pair.stated.domain);
  for (std::size_t part = 0; part < values.size(); ++part) {
    if (values[part].is(0)) continue;
    std::vector<Formula> indicator(values.size());
    indicator[part] = 1;
    const Vector shares = basis.boundary_values(with_values(pair.typical, indicator));
    for (Index i = 0; i < nodes.rows(); ++i) {
      if (shares[i] == 0) continue;
      std::map<std::string, Formula> there;
      for (Index a = 0; a < nodes.cols(); ++a) there[axes[a]] = nodes(i, a);
      all[i] = all[i] + shares[i] * substitute(values[part], there);
    }
  }
  return all;
}

}  // namespace ritzkit::dirichlet::inverse
