#include <ritzkit/common/basis/refinement.hpp>
#include <ritzkit/common/basis/space.hpp>
#include <ritzkit/deterministic/problem/data.hpp>
#include <ritzkit/deterministic/problem/samples.hpp>
#include <ritzkit/deterministic/problem/value.hpp>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet {

FunctionalRule rule_for(const Domain& domain, const Functional& functional, Resolution resolution) {
  FunctionalRule found;
  std::ranges::move(data_switches(functional), std::back_inserter(resolution.switches));
  for (const PointValue& point : functional.points) {
    if (functional.dimension == 1)
      resolution.switches.push_back(Formula::variable("x") - point.at[0]);
  }
  Piece inside = std::move(interior_rule(domain, resolution)[0]);
  found.rule.inside = std::move(inside.rule);
  found.complete = inside.complete;

  std::map<int, std::vector<Rule>> pieces;
  for (const Integral& integral : functional.integrals) {
    if (integral.part) pieces[*integral.part];
  }
  if (pieces.empty()) return found;
  std::ranges::move(data_switches(functional, true), std::back_inserter(resolution.switches));
  for (const Piece& piece : boundary_rule(domain, resolution)) {
    if (!pieces.contains(piece.part)) continue;
    pieces[piece.part].push_back({with_normals(piece), piece.rule.weights});
    found.complete = found.complete && piece.complete;
  }
  for (const auto& [part, rules] : pieces) found.rule.parts[part] = join(rules);
  return found;
}

ConfirmedValue value_of(const Domain& domain, const Functional& functional, const Formula& u) {
  constexpr double round_off = 1e-14;          // Of the terms of F.
  constexpr int first_graded = 2, finest = 4;  // Levels; graded rules suit a singular boundary.
  constexpr Index most_points = 1'000'000;
  std::vector<DomainDatum> data = domain_data(functional);
  data.push_back({u});
  const Features features(domain, data);
  const Program jet(with_gradients({u}, coordinates(domain), functional.order),
                    coordinates(domain));

  struct Sum {
    Evaluation evaluation;
    Index points;
    bool complete;
  };
  const auto sum_at = [&](int level) {
    const double points = std::array{64, 20, 12}[functional.dimension - 1] * std::pow(1.4, level);
    const auto [rule, complete] = rule_for(domain, functional,
                                           {.points = static_cast<int>(points),
                                            .switches = switches(u),
                                            .graded = level >= first_graded,
                                            .features = features});
    const DiscreteFunctional discrete(functional, rule);
    return Sum{discrete([&](Index b) { return jet(discrete.blocks()[b].points); }),
               discrete.points(), complete};
  };
  return refine_until_agreed(
      sum_at, [&](const Sum& coarse, const Sum& fine, int level) -> std::optional<ConfirmedValue> {
        if (!fine.complete) return ConfirmedValue{fine.evaluation, HUGE_VAL};
        const double error = std::abs(fine.evaluation.outer.value - coarse.evaluation.outer.value);
        const bool agreed = error <= round_off * fine.evaluation.magnitude;
        if (!agreed && level + 1 < finest && fine.points < most_points) return std::nullopt;
        return ConfirmedValue{fine.evaluation, error};
      });
}

}  // namespace ritzkit::dirichlet
