#include <ritzkit/common/formula/rewrite.hpp>
#include <ritzkit/deterministic/checks/checks.hpp>
#include <ritzkit/deterministic/outputs/extreme.hpp>
#include <ritzkit/deterministic/outputs/flux.hpp>
#include <ritzkit/deterministic/outputs/meter.hpp>
#include <ritzkit/deterministic/problem/data.hpp>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet {
namespace {

/// Reads some of the terms of an output.
using TermMeter = std::function<std::vector<Measured>(const Potential&)>;

/// A formula in some terms, with their sizes and doubts carried through it to first order.
Meter combining(const Formula& outer, const std::vector<std::string>& names,
                std::vector<TermMeter> meters) {
  std::vector<Formula> formulas = gradient(outer, names);
  formulas.push_back(outer);
  return [program = Program(formulas, names), meters = std::move(meters)](const Potential& phi) {
    std::vector<Measured> terms;
    for (const TermMeter& meter : meters) std::ranges::move(meter(phi), std::back_inserter(terms));
    Points values(1, terms.size());
    for (Index k = 0; const Measured& term : terms) values(k++) = term.value;
    const Points found = program(values);
    Measured total{found(values.cols())};
    for (Index k = 0; const Measured& term : terms) {
      const double slope = std::abs(found(k++));
      if (std::isfinite(slope)) total.size += slope * term.size;
      if (term.doubt > 0) total.doubt += slope * term.doubt;
    }
    total.size = std::max(total.size, std::abs(total.value));
    if (!values.allFinite()) total.value = NAN;
    return total;
  };
}

std::vector<std::string> names_of_terms(const Functional& functional) {
  std::vector<std::string> names;
  for (int k = 0; k < functional.terms(); ++k) names.push_back(term_variable(k));
  return names;
}

Measured eigenvalue_of(const Potential& phi, int mode) {
  const Vector all = phi.eigenvalues();
  if (mode >= all.size()) return {NAN};
  return {all(mode), std::abs(all(mode))};
}

/// Infinite if f is no polynomial in the derivatives.
double power_of_gradient(const Formula& f) {
  const std::vector<std::string> jet = jet_variables(3, highest_order);
  return degree_in(f, {jet.begin() + 1, jet.end()});
}

/// Makes the meters of the terms.
class Meters {
 public:
  Meters(const PosedProblem& problem, KnownPart part)
      : problem_(problem), domain_(problem.domain), part_(std::move(part)) {}

  [[nodiscard]] TermMeter integrals(std::vector<Integral> all) const {
    std::vector<Integral> followed = all;
    for (Integral& each : followed) {
      each.integrand =
          with_known(each.integrand, part_.sources.empty() ? part_.known : part_.blunted);
    }
    for (Integral& each : all) each.integrand = of_solution(each.integrand);
    return [*this, all, quadrature = Quadrature(problem_, all, followed)](const Potential& phi) {
      std::vector<Measured> found = quadrature(phi);
      for (std::size_t k = 0; k < all.size(); ++k) {
        if (!all[k].part && !is_integrable(all[k].integrand, phi)) found[k].value = NAN;
        // Where the boundary values jump the gradient goes as 1/r.
        const double diverging_power = all[k].part ? 1 : 2;
        if (problem_.infinite_energy && power_of_gradient(all[k].integrand) >= diverging_power) {
          found[k].doubt = HUGE_VAL;
        }
      }
      return found;
    };
  }

  [[nodiscard]] TermMeter point(const PointValue& point) const {
    const int d = dimension(domain_);
    const Formula f =
        of_solution(Formula::variable(jet_variables(d, highest_order)[point.component]));
    const Points at = Points::Map(point.at.data(), 1, d);
    const bool exists = point.component == 0 || has_gradient_at(problem_, at)[0];
    return [=, size = typical_size(f)](const Potential& phi) -> std::vector<Measured> {
      return {{evaluate_on(f, phi, at)(0), size(phi), exists ? 0 : HUGE_VAL}};
    };
  }

  [[nodiscard]] Meter flux(const std::vector<int>& parts) const {
    const std::string lambda = "first eigenvalue";
    FluxForm form = flux_form(problem_, parts, Formula::variable(lambda));
    if (is_infinite(problem_, form.v)) return [](const Potential&) { return Measured{NAN}; };
    if (part_.factor == 0) {
      for (Integral& each : form.sum.integrals) each.integrand = of_solution(each.integrand);
    }
    std::vector<std::string> names = names_of_terms(form.sum);
    std::vector<TermMeter> meters{Quadrature(problem_, form.sum.integrals, form.v)};
    Formula total = form.sum.outer;
    if (problem_.eigenproblem) {
      names.push_back(lambda);
      meters.emplace_back([](const Potential& phi) { return std::vector{eigenvalue_of(phi, 0)}; });
    }
    if (!part_.sources.empty()) {  // The residual is that of w alone.
      std::vector<Integral> known;
      for (const int part : parts) {
        known.push_back({problem_.conductivity * normal_derivative(part_.known, domain_), part});
        names.push_back("known " + std::to_string(part));
        total = total + Formula::variable(names.back());
      }
      // S has long tails, so no rule can miss its peak unawares. In space it is too costly to
      // follow.
      const std::vector<Integral> followed =
          dimension(domain_) == 2 ? known : std::vector<Integral>();
      meters.push_back(of_position_alone(Quadrature(problem_, known, followed)));
    }
    return combining(total, names, std::move(meters));
  }

  [[nodiscard]] Meter extreme(const OutputTerm& term) const {
    const double sign = term.kind == OutputTerm::maximum ? 1 : -1;
    const Formula f = sign * of_solution(term.of);
    return [*this, f, sign, size = typical_size(f), typed = sign * term.of,
            parts = term.parts](const Potential& phi) -> Measured {
      const Extreme found = greatest(f, phi, problem_, parts, size(phi));
      if (!std::isfinite(found.value) || !found.settled) return {NAN};
      if (parts.empty() && rises_at_a_source(f, phi)) return {NAN};
      const bool doubtful = jet_order(typed) > 0 &&
                            (rises_at_a_corner(typed, found, parts) || smears_an_interface(phi));
      return {sign * found.value, found.largest, doubtful ? HUGE_VAL : 0};
    };
  }

 private:
  /// Such integrals are the same for every solution, unless its mesh is the only rule there is.
  [[nodiscard]] TermMeter of_position_alone(Quadrature quadrature) const {
    if (std::holds_alternative<Mesh>(domain_)) return quadrature;
    return [found = quadrature(ZeroPotential())](const Potential&) { return found; };
  }

  /// The mean of |f| over the domain, roughly. At a point or on a part f itself may vanish.
  [[nodiscard]] std::function<double(const Potential&)> typical_size(const Formula& f) const {
    constexpr Index few = 32;
    const Points all = Samples(problem_).interior;
    const Points some = all(Eigen::seq(0, Eigen::last, all.rows() / few + 1), Eigen::all);
    return [f, some](const Potential& phi) {
      const Array sizes = evaluate_on(f, phi, some).abs();
      return sizes.isFinite().select(sizes, 0).mean();
    };
  }

  /// A formula in the jet of φ, as one in the jet of w.
  [[nodiscard]] Formula of_solution(const Formula& f) const { return with_known(f, part_.known); }

  [[nodiscard]] Formula with_known(const Formula& f, const Formula& function) const {
    if (function.is(0) && part_.factor == 1) return f;
    const std::vector<std::string> jet = jet_variables(dimension(domain_), jet_order(f));
    std::vector<Formula> components;
    for (const std::string& name : jet) {
      Formula known = function;
      for (const char axis : name.substr(std::min<std::size_t>(2, name.size()))) {
        known = derivative(known, {axis});
      }
      components.push_back(part_.factor * Formula::variable(name) + known);
    }
    return at_jet(f, jet, components);
  }

  /// f near each source, and a thousand times nearer, from two sides.
  [[nodiscard]] std::vector<Array> towards_sources(const Formula& f, const Potential& phi) const {
    constexpr double near = 1e-6;
    const Eigen::Array3d direction(0.48, 0.6, 0.64);  // Along which no derivative vanishes.
    std::vector<Array> found;
    for (const PointSource& source : part_.sources) {
      for (const double step : {near * diameter(domain_), -near * diameter(domain_)}) {
        Points points(2, source.at.size());
        for (Index a = 0; a < points.cols(); ++a) {
          points(0, a) = source.at[a] + step * direction(a);
          points(1, a) = source.at[a] + step * direction(a) / nearer;
        }
        found.push_back(evaluate_on(f, phi, points));
      }
    }
    return found;
  }
  static constexpr double nearer = 1e3;

  /// Whether the share of a small ball about a source shrinks with the ball.
  [[nodiscard]] bool is_integrable(const Formula& f, const Potential& phi) const {
    const double volume_ratio = std::pow(nearer, dimension(domain_));
    return std::ranges::none_of(towards_sources(f, phi), [&](const Array& value) {
      return 2 * std::abs(value(1)) > volume_ratio * std::abs(value(0));
    });
  }

  [[nodiscard]] bool rises_at_a_source(const Formula& f, const Potential& phi) const {
    constexpr double clearly = 0.1;  // The logarithm gains half of itself.
    return std::ranges::any_of(towards_sources(f, phi), [&](const Array& value) {
      return value(1) - value(0) > clearly * std::abs(value(0));
    });
  }

  [[nodiscard]] static std::vector<bool> has_gradient_at(PosedProblem problem,
                                                         const Points& points) {
    if (problem.fourth_order()) return std::vector(points.rows(), true);
    problem.probes = points;
    return has_gradient(problem);
  }

  /// Whether f would pass the value found, at a point where the true gradient is infinite.
  [[nodiscard]] bool rises_at_a_corner(const Formula& f, const Extreme& found,
                                       const std::vector<int>& parts) const {
    constexpr double huge = 1e30;
    const int d = dimension(domain_);
    if (d == 1 || problem_.fourth_order()) return false;
    Points places = found.at;
    for (const Edge& edge : edges(domain_)) {
      if (edge.curve || (!parts.empty() && std::ranges::count(parts, edge.part) == 0)) continue;
      places.conservativeResize(places.rows() + 2, d);
      places.bottomRows(2) = as_points({edge.from, edge.to});
    }
    PosedProblem uniform = problem_;  // At a jump in k alone the gradient stays finite.
    uniform.conductivity = 1;
    const std::vector<bool> smooth = has_gradient_at(uniform, places);
    const std::vector<std::string> jet = jet_variables(d, jet_order(f));
    for (const double steep : {huge, -huge}) {
      std::vector<Formula> components(jet.size(), steep);
      components[0] = 0;
      const Array values = evaluate(at_jet(f, jet, components), domain_, places);
      for (Index i = 0; i < values.size(); ++i) {
        if (!smooth[i] && values(i) > found.value + found.largest) return true;
      }
    }
    return false;
  }

  /// Where the gradient jumps, one that cannot jump overshoots, however fine the basis.
  [[nodiscard]] bool smears_an_interface(const Potential& phi) const {
    const std::vector<Formula> jumps = switches(flux_coefficient(problem_));
    if (jumps.empty() || !has_interface(problem_, Samples(problem_))) return false;
    if (!phi.field() && phi.breaks().empty()) return true;
    const auto across_one_axis = [](const Formula& level) { return variables(level).size() == 1; };
    const bool on_mesh_lines =
        std::holds_alternative<Box>(domain_) && std::ranges::all_of(jumps, across_one_axis);
    return !on_mesh_lines && !std::holds_alternative<Mesh>(domain_);
  }

  const PosedProblem& problem_;
  const Domain& domain_;
  KnownPart part_;
};

}  // namespace

Meter meter_for(const PosedProblem& problem, const PosedOutput& output, const KnownPart& part) {
  const Meters make(problem, part);
  std::vector<std::string> names = names_of_terms(output.functional);
  std::vector<TermMeter> meters{make.integrals(output.functional.integrals)};
  for (const PointValue& point : output.functional.points) meters.push_back(make.point(point));
  for (const OutputTerm& term : output.terms) {
    Meter meter = [mode = term.mode](const Potential& phi) { return eigenvalue_of(phi, mode); };
    if (term.kind == OutputTerm::flux) {
      meter = make.flux(term.parts);
    } else if (term.kind != OutputTerm::eigenvalue) {
      meter = make.extreme(term);
    }
    names.push_back(term.variable);
    meters.emplace_back([meter](const Potential& phi) { return std::vector{meter(phi)}; });
  }
  return combining(output.functional.outer, names, std::move(meters));
}

}  // namespace ritzkit::dirichlet
