#include <ritzkit/common/formula/fold.hpp>
#include <ritzkit/deterministic/problem/data.hpp>

#include <algorithm>
#include <set>

namespace ritzkit::dirichlet {
namespace {

/// f for one u that has no special value, so that no term of f drops out.
Formula at_ordinary_jet(const Formula& f, const Functional& functional) {
  std::vector<Formula> numbers{0.61, 0.37, 0.29, 0.23, 0.19, 0.17, 0.13, 0.11, 0.07, 0.05};
  numbers.resize(functional.jet().size(), 0.03);
  return at_jet(f, functional.jet(), numbers);
}

/// Σ ∂L/∂(∇u) over the axes.
Formula flux_of(const Formula& integrand, const Functional& functional) {
  const std::vector<std::string> jet = functional.jet();
  Formula sum;
  for (const std::string& slope : std::span(jet).subspan(1))
    sum = sum + derivative(integrand, slope);
  return sum;
}

}  // namespace

std::vector<Formula> data_in(const Formula& integrand, const Functional& functional) {
  const std::vector<std::string> jet = functional.jet();
  std::vector<Formula> data;
  std::set<const void*> seen;
  const auto add = [&](const Formula& f) {
    if (!f.constant() && seen.insert(f.id()).second) data.push_back(f);
  };
  const bool has_unknown =
      fold<bool>(integrand, [&](const Formula& node, std::span<const bool> of) {
        if (node.op() == Op::variable) return std::ranges::count(jet, node.name()) > 0;
        if (std::ranges::none_of(of, std::identity())) return false;
        for (std::size_t i = 0; i < of.size(); ++i) {
          if (!of[i]) add(node.arguments()[i]);
        }
        return true;
      });
  if (!has_unknown) add(integrand);
  return data;
}

std::vector<DomainDatum> domain_data(const Functional& functional) {
  std::vector<DomainDatum> all;
  for (const Integral& integral : functional.integrals) {
    const int part = integral.part.value_or(-1);
    for (const Formula& datum : data_in(integral.integrand, functional))
      all.push_back({datum, Role::density, part});
    // A feature may arise only in company with u, as in exp(u − 1000 x²).
    all.push_back({at_ordinary_jet(integral.integrand, functional), Role::density, part});
    const Formula curvature = flux_of(flux_of(integral.integrand, functional), functional);
    if (!integral.part) all.push_back({at_ordinary_jet(curvature, functional), Role::coefficient});
  }
  return all;
}

std::vector<Formula> data_switches(const Functional& functional, bool on_boundary) {
  const std::vector<std::string> x = position_variables(functional.dimension);
  const auto is_coordinate = [&](const std::string& name) {
    return std::ranges::count(x, name) > 0;
  };
  std::vector<Formula> levels;
  for (const Integral& integral : functional.integrals) {
    if (integral.part.has_value() != on_boundary) continue;
    for (const Formula& level : switches(integral.integrand)) {
      if (std::ranges::all_of(variables(level), is_coordinate)) levels.push_back(level);
    }
  }
  return levels;
}

Formula flux_coefficient(const PosedProblem& problem) {
  if (!problem.functional) return problem.conductivity;
  const Functional& functional = *problem.functional;
  const Formula integrand = combined_integrand(functional, Vector::Ones(functional.terms()));
  return at_ordinary_jet(flux_of(integrand, functional), functional);
}

}  // namespace ritzkit::dirichlet
