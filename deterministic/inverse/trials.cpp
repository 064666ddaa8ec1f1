#include <ritzkit/deterministic/bending/mesh.hpp>
#include <ritzkit/deterministic/bending/plan.hpp>
#include <ritzkit/deterministic/domain/crossings.hpp>
#include <ritzkit/deterministic/inverse/lifts.hpp>
#include <ritzkit/deterministic/inverse/meshes.hpp>
#include <ritzkit/deterministic/inverse/moving.hpp>
#include <ritzkit/deterministic/inverse/rules.hpp>
#include <ritzkit/deterministic/inverse/tables.hpp>
#include <ritzkit/deterministic/inverse/trials.hpp>
#include <ritzkit/deterministic/problem/parameters.hpp>
#include <ritzkit/deterministic/ritz/discretisation.hpp>
#include <ritzkit/deterministic/ritz/floating.hpp>
#include <ritzkit/deterministic/ritz/trial_space.hpp>
#include <ritzkit/deterministic/typed/conditions.hpp>
#include <ritzkit/deterministic/weighted/trial.hpp>
#include <ritzkit/deterministic/weighted/weighted.hpp>

#include <algorithm>
#include <utility>

namespace ritzkit::dirichlet::inverse {
namespace {

std::vector<Formula> own_functions(const Ritz& method) {
  return {method.functions.begin(), method.functions.begin() + size_of(method)};
}

GlobalFunctions functions_of(const std::shared_ptr<const Space>& space) {
  return {space->size(),
          [space](const Points& points, int) { return space->table(points, space->size()); }};
}

class TrialMaker {
 public:
  TrialMaker(const ParametricProblem& problem, const PosedPair& pair, Forms& forms)
      : problem_(problem),
        pair_(pair),
        typical_(pair.typical),
        forms_(forms),
        jumps_(moving_jumps(pair, forms)),
        points_(moving_points(forms)),
        rules_(rule_problem(problem, pair, forms)),
        dimension_(dimension(typical_.domain)) {
    for (const StatedTerm* term : forms.terms()) {
      const int order = order_of(term->f, dimension_);
      highest_ = std::max(highest_, order);
      if (term->kind == forward::Term::sum && term->at.empty()) order_ = std::max(order_, order);
    }
  }

  Trial operator()(const GlobalChoice& choice) {
    require_fixed_jumps();
    lean_ = choice.automatic;
    const Method method = equivalent_method(
        typical_, with_parameters(choice.method, problem_.names, problem_.meanings()));
    if (const auto* weighted = std::get_if<WeightedResidual>(&method)) return galerkin(*weighted);
    return bends() ? bending_ritz(std::get<Ritz>(method)) : ritz(std::get<Ritz>(method));
  }

  Trial operator()(const NamedMesh& choice) {
    require_fixed_jumps();
    if (!bends()) return elements(planned_mesh(typical_, choice).request);
    return hermite(bending::meshes_of(typical_, choice.one)[0].grid, choice.one.degree[0]);
  }

  Trial operator()(const AutomaticMesh& choice) {
    if (bends()) {
      const fem::ElementRequest request = plate_mesh(rules_, choice).request;
      return hermite(request.lines, request.stage.degree);
    }
    PosedProblem featured = typical_;
    featured.features = rules_.features;
    return elements(planned_mesh(featured, choice).request);
  }

  Trial operator()(const IntervalChoice& choice) {
    const std::optional<Equation>& equation = pair_.stated.equation;
    if ((equation && !equation->weak) || (bends() && typical_.conditions[0].periodic)) {
      require_fixed_jumps();
      return galerkin({.basis = {.degree = {choice.degree}}, .location = typical_.location});
    }
    // As for Ritz, degree 0 has one function between two prescribed ends.
    return bends() ? beam(choice.degree + 4) : pieces(choice.degree + 2);
  }

 private:
  [[nodiscard]] bool bends() const { return equation_order(typical_) == 4; }

  void require_fixed_jumps() const {
    if (jumps_.empty()) return;
    refuse_moving_jump(pair_,
                       "that is solved only for a problem of second order with a condition "
                       "at each end, and with no method named");
  }

  [[nodiscard]] DomainRule global_rule(const std::vector<Resolution>& needs) const {
    Resolution resolution = resolution_for(rules_, needs, dimension_ == 1 ? 1 : 0);
    if (lean_ && !has_smooth_features(rules_)) {
      constexpr int for_data = 4;  // The data are no rougher than the solution, or hardly.
      const int needed = std::ranges::max(needs, {}, &Resolution::points).points;
      resolution.points = std::min(resolution.points, needed + needed / 4 + for_data);
    }
    // The v of a flux jumps where its part meets another.
    const auto has_v = [](const StatedTerm* term) {
      return !term->v.chosen.empty() && !term->v.others.empty();
    };
    resolution.graded = resolution.graded || std::ranges::any_of(forms_.terms(), has_v);
    return rule_for(rules_.domain, *rules_.functional, resolution).rule;
  }

  /// `smooth` says whether the functions are, so that polynomials reproduce them.
  Trial global(const GlobalFunctions& functions, DomainRule rule, const Formula& lift,
               bool smooth) {
    if (!points_.empty()) {
      if (!smooth) {
        throw InputError(typical_.location,
                         "a load whose place is a parameter needs smooth functions, or "
                         "[dirichlet.fem].");
      }
      // A polynomial needs π/2 degrees for each half wave, and so many more to reach round-off.
      constexpr int to_round_off = 24;
      const int degree = 2 * static_cast<int>(functions.count) + to_round_off;
      const auto [from, to] = bounds(typical_.domain).axes[0];
      rule.inside = composite_gauss(degree + 8, interval_nodes());
      spread_moving_points({from, to}, degree, forms_);
    }
    return {tabulate_global(typical_, functions, rule, order_), lift};
  }

  Trial ritz(const Ritz& method) {
    Lift lift = method.lift ? Lift{*method.lift} : second_order_lift(pair_, method.location);
    if (method.lift) {
      const Formula typical = substitute(*method.lift, problem_.values(pair_.likely[0]));
      lift.resolution.switches = switches(typical);
    }
    if (typical_.floating && !lift.function.is(0))
      throw InputError(method.location, "with fluxes alone there is nothing to lift. Remove lift.");
    const int size = size_of(method);
    Basis basis;
    if (method.functions.empty()) {
      // The monomials span what Legendre's polynomials do.
      const std::string kind = method.basis == "monomial" ? Ritz().basis : method.basis;
      basis = std::holds_alternative<Box>(typical_.domain)
                  ? box_basis(typical_, kind, size)
                  : weighted_basis(typical_, kind, size, method.corners);
    } else {
      std::vector<Formula> own = own_functions(method);
      if (typical_
              .floating) {  // The mean is held at 0 by a constant, whether they have one or not.
        own = centred(typical_, own);
        own.emplace_back(1);
      }
      basis = listed_basis(typical_, own);
    }
    std::shared_ptr<const Space> space;
    if (highest_ <= 1) {
      space = std::make_shared<TrialSpace>(typical_, Lift(), basis);
    } else {
      std::vector<Formula> all;
      for (Index i = 0; i < std::ssize(basis.functions); ++i) all.push_back(basis.function(i));
      space = std::make_shared<FormulaSpace>(all, coordinates(typical_.domain), highest_);
    }
    GlobalFunctions functions = functions_of(space);
    functions.orthogonal = basis.is_product() && basis.axes.orthogonal;
    functions.singular = is_singular(lift.resolution);
    Trial trial = global(functions, global_rule({basis.resolution, lift.resolution}), lift.function,
                         basis.resolution.switches.empty());
    if (!method.functions.empty()) trial.basis.unknowns = size;
    return trial;
  }

  [[nodiscard]] bool is_singular(const Resolution& lift) const {
    return !std::holds_alternative<Box>(typical_.domain) || lift.graded ||
           !lift.singularities.empty();
  }

  /// Each condition that the functions meet has a lift for the datum 1.
  [[nodiscard]] Formula galerkin_lift(const WeightedResidual& method, ResidualForm form) const {
    const std::vector<std::string> jet = jet_variables(1, highest_order);
    const std::vector<Formula> components(jet.begin(), jet.end());
    for (PointCondition& condition : form.essential) {
      for (PointCondition::Term& term : condition.terms)
        term.formula = linear_part(term.formula, jet, components);
    }
    Formula sum;
    for (PointCondition& condition : form.essential) {
      if (condition.terms.size() > 1) continue;  // It joins the ends.
      Formula& formula = condition.terms[0].formula;
      const Formula value = prescribed_value(pair_.stated, condition.terms[0].at, condition.order);
      if (value.is(0)) continue;
      const Formula homogeneous = std::exchange(formula, formula - 1);
      sum = sum + value * weighted_trial(typical_, form, method, size_of(method.basis)).lift;
      formula = homogeneous;
    }
    return sum;
  }

  Trial galerkin(WeightedResidual method) {
    const std::optional<Formula> own_lift = std::exchange(method.basis.lift, {});
    const ResidualForm form = residual_form(typical_, method.location);
    const WeightedTrial trial = weighted_trial(typical_, form, method, size_of(method.basis));
    if (!trial.open.empty()) {
      throw InputError(method.location,
                       "with parameters, the trial functions of this equation have to meet all its "
                       "conditions, which must be linear. Use the built-in ones.");
    }
    Lift lift{own_lift.value_or(0)};
    if (!own_lift && dimension_ == 1) {
      lift.function = galerkin_lift(method, form);
    } else if (!own_lift) {
      lift = second_order_lift(pair_, method.location);
    }
    GlobalFunctions functions = functions_of(
        std::make_shared<FormulaSpace>(trial.functions, coordinates(typical_.domain), highest_));
    functions.singular = is_singular(lift.resolution);
    return global(functions, global_rule({trial.resolution, lift.resolution}), lift.function,
                  trial.resolution.switches.empty());
  }

  Trial bending_ritz(const Ritz& method) {
    using bending::Family;
    const int size = size_of(method);
    const bool on_box = std::holds_alternative<Box>(typical_.domain);
    const Family family =
        bending::family_of(method) == Family::sine ? Family::sine : Family::legendre;
    // Galerkin's method may be the one for the typical problem, which then has no functional.
    const PosedProblem& plate = typical_.functional ? typical_ : rules_;
    bending::SharedBasis basis;
    if (!method.functions.empty()) {
      basis = bending::listed_basis(plate, 0, own_functions(method));
    } else if (on_box) {
      basis = bending::product_basis(plate, 0, family, family, size + 1);
    } else {
      basis = bending::weighted_basis(plate, 0, family, size, method.corners);
    }
    const auto table = [basis](const Points& points, int order) {
      return basis->combine(points, Matrix::Identity(basis->size(), basis->size()), order);
    };
    const auto polynomial = [&](const std::vector<Restraint>& restraints) {
      return bending::polynomial_lift(span_with(restraints));
    };
    return global({.count = basis->size(), .table = table, .singular = !on_box},
                  basis->rule(rules_, dimension_ == 1 ? 1 : 0).rule,
                  method.lift ? *method.lift : bending_lift(pair_, polynomial),
                  all_switches(method.functions).empty());
  }

  [[nodiscard]] bending::Span span_with(const std::vector<Restraint>& restraints) const {
    const auto [from, to] = bounds(typical_.domain).axes[0];
    return {from, to, restraints};
  }

  Trial hermite(const bending::Grid& grid, int degree) {
    const bending::SharedBasis basis = bending::hermite_basis(typical_, grid, degree);
    const auto cubics = [&](const std::vector<Restraint>& restraints) {
      return bending::hermite_lift(span_with(restraints), grid[0]);
    };
    if (!points_.empty()) spread_moving_points(grid[0], degree, forms_);
    return {tabulate_hermite(basis, basis->rule(rules_, 0).rule, order_),
            bending_lift(pair_, cubics)};
  }

  /// By reciprocity, a load that moves is seen exactly at a node. So each reading gets one.
  Trial beam(int degree) {
    constexpr double clearance = 2e-3;  // Of the span. Round-off grows with its inverse cube.
    std::vector<double> wanted;
    for (const StatedTerm* term : forms_.terms()) {
      if (!points_.empty() && !term->at.empty() && term->at[0].constant())
        wanted.push_back(*term->at[0].constant());
    }
    std::ranges::copy(rules_.features.layers_across(0), std::back_inserter(wanted));
    require_fixed_jumps();
    return hermite({bending::with_nodes(bending::break_nodes(rules_, 0), wanted,
                                        clearance * diameter(typical_.domain))},
                   degree);
  }

  [[nodiscard]] std::vector<double> interval_nodes() const {
    constexpr double clearance = 1e-8;  // Of the interval.
    return bending::with_nodes(break_points(rules_), rules_.features.layers_across(0),
                               clearance * diameter(typical_.domain));
  }

  Trial pieces(int degree) {
    std::vector<Formula> moving = jumps_;
    moving.insert(moving.end(), points_.begin(), points_.end());
    const std::vector<double> nodes =
        moving.empty() ? interval_nodes() : pin_breaks(typical_.domain, moving, degree, forms_);
    // Where the pieces move, so do the features of the data, and only more points can follow them.
    int points = degree + degree / 4;
    const double narrowest = rules_.features.between_jumps().finest() / diameter(typical_.domain);
    constexpr double most_for_features = 400;
    if (!moving.empty())
      points += static_cast<int>(std::min(1 / (narrowest * Features::reach(1)), most_for_features));
    const DomainRule rule = bending::cell_rule(rules_, {nodes}, points, 0).rule;
    return {tabulate_pieces(typical_, nodes, degree, rule, order_),
            second_order_lift(pair_, typical_.location).function};
  }

  Trial elements(const fem::ElementRequest& request) {
    Trial trial{fem::tabulate(typical_, rules_, request)};
    trial.prescribed = nodal_values(pair_, trial.basis);
    if (!points_.empty()) spread_moving_points(trial.basis.nodes, trial.basis.degree, forms_);
    return trial;
  }

  const ParametricProblem& problem_;
  const PosedPair& pair_;
  const PosedProblem& typical_;
  Forms& forms_;
  std::vector<Formula> jumps_, points_;  ///< The places of those that move.
  PosedProblem rules_;
  int dimension_;
  int order_ = 1, highest_ = 1;  ///< Of the derivatives in an integral, and anywhere.
  bool lean_ = false;
};

}  // namespace

int size_of(const Ritz& method) {
  if (!method.functions.empty()) return method.terms[0];
  return method.terms.empty() ? method.degree[0] : method.terms[0] - 1;
}

Trial trial_for(const ParametricProblem& problem, const PosedPair& pair, const Choice& choice,
                Forms& forms) {
  return std::visit(TrialMaker(problem, pair, forms), choice);
}

}  // namespace ritzkit::dirichlet::inverse
