#include <ritzkit/common/basis/refinement.hpp>
#include <ritzkit/common/formula/rewrite.hpp>
#include <ritzkit/deterministic/outputs/flux.hpp>
#include <ritzkit/deterministic/outputs/quadrature.hpp>
#include <ritzkit/deterministic/problem/data.hpp>
#include <ritzkit/deterministic/problem/reduction.hpp>
#include <ritzkit/deterministic/problem/samples.hpp>
#include <ritzkit/deterministic/problem/value.hpp>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet {
namespace {

/// At points that may have the normal after their coordinates; a column for each formula.
Points evaluate_all(const std::vector<Formula>& formulas, const Potential& phi,
                    const Points& points, int dimension) {
  int order = 1;
  for (const Formula& f : formulas) order = std::max(order, jet_order(f));
  std::vector<std::string> names = position_variables(dimension, points.cols() > dimension);
  std::ranges::move(jet_variables(dimension, order), std::back_inserter(names));
  Points inputs(points.rows(), names.size());
  inputs << points, phi.jet(points.leftCols(dimension), order);
  return Program(formulas, names)(inputs);
}

/// The integrand with a formula in the place of v.
Formula with_indicator(const Formula& integrand, const Formula& v, const Domain& domain) {
  const std::vector<Formula> jet = with_gradient(v, domain);
  return at_jet(integrand, {Indicator::jet.begin(), Indicator::jet.begin() + std::ssize(jet)}, jet);
}

}  // namespace

Quadrature::Quadrature(const PosedProblem& problem, std::vector<Integral> integrals, Indicator v)
    : integrals_(std::move(integrals)), v_(std::move(v)), rules_(problem) {
  follow(integrals_);
}

Quadrature::Quadrature(const PosedProblem& problem, std::vector<Integral> integrals,
                       const std::vector<Integral>& followed)
    : integrals_(std::move(integrals)), rules_(problem) {
  follow(followed);
}

/// The solution may kink where the problem's data jump. It is a polynomial on each cell or on the
/// domain, so the only narrow features are those of the integrands.
void Quadrature::follow(const std::vector<Integral>& integrals) {
  for (const Integral& each : integrals_) order_ = std::max(order_, jet_order(each.integrand));
  Functional own{.dimension = dimension(rules_.domain), .order = order_};
  const std::vector<Formula> any_v(Indicator::jet.size(), 0.5);
  for (const Integral& each : integrals) {
    const Formula integrand = at_jet(each.integrand, Indicator::jet, any_v);
    if (!data_in(integrand, own).empty()) own.integrals.push_back({integrand, each.part});
  }
  rules_.features = Features(rules_.domain, domain_data(own));
  if (own.integrals.empty()) return;
  Functional all = as_functional(rules_);
  all.order = std::max(all.order, order_);
  all.integrals.insert(all.integrals.end(), own.integrals.begin(), own.integrals.end());
  rules_.functional = std::move(all);
}

std::vector<Measured> Quadrature::on_mesh(const MeshedField& field) const {
  // A Lagrange element has no second derivatives across its cells.
  if (order_ > 1) return std::vector<Measured>(integrals_.size(), {NAN});
  std::vector<Integral> both = integrals_;
  for (const Integral& each : integrals_) {
    both.push_back({without_cancellation(each.integrand), each.part});
  }
  const Vector sums = field.integrate(both, v_, rules_);
  std::vector<Measured> found;
  for (Index k = 0, n = std::ssize(integrals_); k < n; ++k) found.push_back({sums(k), sums(n + k)});
  return found;
}

Quadrature::Sums Quadrature::by_rule(const Potential& phi, int level) const {
  const Domain& domain = rules_.domain;
  const int d = dimension(domain);
  const bool jumps = !v_.chosen.empty() && !v_.others.empty();
  Resolution resolution{
      .points = static_cast<int>(std::array{24, 12, 8}[d - 1] * std::pow(1.5, level)),
      .switches = interfaces(rules_),
      .graded = level >= 3 || (jumps && std::holds_alternative<Box>(domain)),
      .features = rules_.features};
  for (const Edge& edge : edges(domain)) {
    if (!edge.curve) resolution.singularities.push_back({edge.from});
  }
  std::vector<std::vector<double>> breaks = phi.breaks();
  if (d == 1 && breaks.empty()) breaks = {break_points(rules_)};
  for (std::size_t a = 0; a < breaks.size(); ++a) {
    const Formula x = Formula::variable(coordinates(domain)[a]);
    for (const double at : breaks[a]) resolution.switches.push_back(x - at);
  }

  const Formula v = indicator_formula(domain, v_);
  Functional functional{.dimension = d, .order = order_};
  for (const Integral& each : integrals_) {
    functional.integrals.push_back({with_indicator(each.integrand, 1, domain), each.part});
  }
  const auto [rule, complete] = rule_for(domain, functional, resolution);
  Sums sums{Vector(integrals_.size()), Vector(integrals_.size()), rule.inside.size(), complete};
  for (Index k = 0; const Integral& each : integrals_) {
    const Rule& own = each.part ? rule.parts.at(*each.part) : rule.inside;
    const Formula f = with_indicator(each.integrand, v, domain);
    const Points terms = evaluate_all({f, without_cancellation(f)}, phi, own.points, d);
    sums.values(k) = (terms.col(0) * own.weights).sum();
    sums.sizes(k++) = (terms.col(1) * own.weights).sum();
  }
  return sums;
}

std::vector<Measured> Quadrature::operator()(const Potential& phi) const {
  if (integrals_.empty()) return {};
  if (const MeshedField* field = phi.field()) return on_mesh(*field);

  constexpr double agreed = 1e-10;  // Of the integrals' sizes: past the digits that are shown.
  constexpr int finest = 9;         // It is exact for the highest degree on an interval.
  constexpr Index most_points = 100'000;
  return refine_until_agreed(
      [&](int level) { return by_rule(phi, level); },
      [&](const Sums& coarse, const Sums& fine, int level) -> std::optional<std::vector<Measured>> {
        const Array change = (fine.values - coarse.values).cwiseAbs();
        const bool may_improve = (change > agreed * fine.sizes.sum()).any();
        if (may_improve && level < finest && fine.points < most_points) return std::nullopt;
        std::vector<Measured> found;
        for (Index k = 0; k < change.size(); ++k) {
          found.push_back({fine.values(k), fine.sizes(k), fine.complete ? change(k) : HUGE_VAL});
        }
        return found;
      });
}

Array evaluate_on(const Formula& f, const Potential& phi, const Points& points) {
  return evaluate_all({f}, phi, points, static_cast<int>(points.cols())).col(0);
}

}  // namespace ritzkit::dirichlet
