#include <ritzkit/common/machine.hpp>
#include <ritzkit/deterministic/ritz/jets.hpp>

#include <algorithm>
#include <map>
#include <numeric>

namespace ritzkit::dirichlet {
namespace {

/// The axes of each derivative, in alphabetical order: "" for u, and "xy" for u_xy.
std::vector<std::string> derivative_axes(int dimension, int order) {
  std::vector<std::string> all;
  for (const std::string& name : jet_variables(dimension, order))
    all.push_back(name.size() > 1 ? name.substr(2) : "");
  return all;
}

/// The factors of a function but its first.
std::array<int, 2> other_factors(const Basis::Function& function) {
  return {function.factors[1], function.factors[2]};
}

}  // namespace

BasisJets::BasisJets(const TrialSpace& space, int order) : space_(space), order_(space.size()) {
  const std::vector<std::string> axes = derivative_axes(dimension(space.domain()), order);
  const auto index = [&](const std::string& each) {
    return std::ranges::find(axes, each) - axes.begin();
  };
  components_ = std::ssize(axes);

  // Each ∂ of a derivative falls on f or on g.
  std::map<std::array<Index, 3>, double> ways;
  for (const std::string& each : axes) {
    for (unsigned choice = 0; choice < 1U << each.size(); ++choice) {
      std::array<std::string, 2> parts;
      for (std::size_t k = 0; k < each.size(); ++k) parts[(choice >> k) & 1] += each[k];
      ++ways[{index(each), index(parts[0]), index(parts[1])}];
    }
  }
  for (const auto& [at, weight] : ways) terms_.push_back({at[0], at[1], at[2], weight});

  std::vector<std::vector<Formula>> derived{space.basis().factors};
  derived[0].push_back(space.lift().function);
  for (const std::string& each : std::span(axes).subspan(1)) {
    const Index lower = index(each.substr(0, each.size() - 1));
    derived.push_back(derivatives(derived[lower], {each.back()}));
  }
  std::vector<Formula> outputs;
  for (std::size_t factor = 0; factor < derived[0].size(); ++factor) {
    for (const std::vector<Formula>& component : derived) outputs.push_back(component[factor]);
  }
  factors_ = Program(outputs, coordinates(space.domain()));

  std::iota(order_.begin(), order_.end(), 0);
  std::ranges::stable_sort(order_, {},
                           [&](Index i) { return other_factors(space.basis().functions[i]); });
}

Points BasisJets::times(const Points& f, const Eigen::Ref<const Points>& g) const {
  Points product = Points::Zero(f.rows(), components_);
  for (const auto& [sum, left, right, weight] : terms_)
    product.col(sum) += weight * f.col(left) * g.col(right);
  return product;
}

Points BasisJets::on_chunk(const Points& points, const Vector& unmixed) const {
  const Points factors = factors_(points);
  const auto jet = [&](Index factor) {
    return factors.middleCols(factor * components_, components_);
  };
  const std::vector<Basis::Function>& functions = space_.basis().functions;
  Points sum = factors.rightCols(components_);
  for (auto next = order_.begin(); next != order_.end();) {
    const std::array<int, 2> shared = other_factors(functions[*next]);
    Points group;
    for (; next != order_.end() && other_factors(functions[*next]) == shared; ++next) {
      if (*next >= unmixed.size() || unmixed[*next] == 0) continue;
      if (group.size() == 0) group.setZero(points.rows(), components_);
      group += unmixed[*next] * jet(functions[*next].factors[0]);
    }
    if (group.size() == 0) continue;
    for (const int factor : shared) {
      if (factor >= 0) group = times(group, jet(factor));
    }
    sum += group;
  }
  return sum;
}

Points BasisJets::operator()(const Points& points, const Vector& coefficients) const {
  const Index n = coefficients.size();
  Vector unmixed = coefficients;
  if (space_.mixed()) unmixed = product(space_.mixing().topLeftCorner(n, n), coefficients);
  Points all(points.rows(), components_);
  for_chunks(points.rows(), Evaluator::block, [&](Index begin, Index end) {
    all.middleRows(begin, end - begin) = on_chunk(points.middleRows(begin, end - begin), unmixed);
  });
  return all;
}

}  // namespace ritzkit::dirichlet
