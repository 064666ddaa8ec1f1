#include <ritzkit/common/formula/products.hpp>
#include <ritzkit/deterministic/checks/checks.hpp>
#include <ritzkit/deterministic/equation/energy.hpp>
#include <ritzkit/deterministic/equation/equation.hpp>
#include <ritzkit/deterministic/equation/factor.hpp>
#include <ritzkit/deterministic/equation/plate.hpp>
#include <ritzkit/deterministic/problem/weak_form.hpp>
#include <ritzkit/deterministic/typed/conditions.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet {
namespace {

/// The range of an exponential μ beyond which a small error in F allows a large one in u.
constexpr double steep_range = 1e3;

class FunctionalFinder {
 public:
  FunctionalFinder(const Problem& problem, PosedProblem& posed,
                   const std::map<std::string, Formula>& typical)
      : problem_(problem),
        posed_(posed),
        equation_(*posed.equation),
        dimension_(dimension(posed.domain)),
        typical_(typical),
        samples_(posed, typical),
        test_(samples_.test()),
        derivatives_(equation_, equation_names(problem, posed), samples_) {}

  /// Returns why there is no functional, or nothing.
  std::string find() {
    equation_.stepped = derivatives_.stepped();
    check_leading_terms();
    if (posed_.eigenproblem) check_eigenvalue();
    if (problem_.conditions.empty()) check_boundary();
    if (equation_.order % 2 != 0) return "its order is odd";
    if (std::ranges::count(posed_.stated, EndCondition::irregular, &EndCondition::role) > 0) {
      return equation_.order == 2 ? "both its conditions are at one end"
                                  : "its conditions are not those of a beam's supports";
    }
    divide_out_steps();
    const std::vector<Formula> inside = integrated(equation_.scale);
    if (!joins_up(inside)) return "its coefficients differ between the periodic ends";
    if (dimension_ == 1) note_missing_conditions(inside);
    equation_.weak = weak_form(inside, equation_.scale);

    IntegratingFactor factor;
    if (!is_plate()) {
      const auto found = integrating_factor(inside, equation_.order, samples_, needs_elements());
      if (!found) return "it is not self-adjoint";
      factor = *found;
    }
    const Array mu = samples_(factor.function);
    if (!mu.allFinite() || !(mu > 0).all())
      return "its integrating factor is beyond the range of numbers";
    equation_.closed_form = factor.closed_form;
    equation_.steep = is_steep(factor.function);
    if (equation_.steep && dimension_ > 1)
      return "it is not self-adjoint, and its integrating factor is too steep";
    equation_.factor = simplified(equation_.sign * factor.function * equation_.scale);
    const std::vector<Formula> symmetric = integrated(equation_.factor);
    if (!is_periodic(factor.function) || !joins_up(symmetric))
      return "its integrating factor is not periodic";
    equation_.symmetric = weak_form(symmetric, equation_.factor);
    return adopt_energy(equation_.symmetric, samples_, posed_);
  }

 private:
  [[noreturn]] void refuse(const std::string& why) const {
    throw InputError(equation_.location, why);
  }

  [[nodiscard]] bool is_plate() const { return dimension_ > 1 && equation_.order == 4; }

  /// Convection in the plane is left to Galerkin's method, unless a global basis cannot serve: on a
  /// mesh, at a singular corner, or with data that jump or have a narrow feature.
  [[nodiscard]] bool needs_elements() const {
    if (dimension_ == 1) return false;
    constexpr double narrow = 1.0 / 50;  // Of the domain, as for the first choice of a method.
    const PosedProblem numbers = at_typical(posed_, typical_);
    return std::holds_alternative<Mesh>(posed_.domain) || samples_.steps(equation_.residual) ||
           posed_.features.finest() < narrow * diameter(posed_.domain) ||
           !corners_between(numbers, 0, 1 - whole_exponent).empty() ||
           boundary_jump(numbers, Samples(numbers)).has_value();
  }

  [[nodiscard]] Formula coefficient(const std::string& axes) const {
    return derivative(equation_.residual, "u_" + axes);
  }

  /// That of the highest derivative along x, which is positive in −u″ and in u⁗.
  [[nodiscard]] Formula stiffness() const {
    return (equation_.order == 2 ? -1 : 1) * coefficient(std::string(equation_.order, 'x'));
  }

  /// A value that the unknown takes, for a coefficient that depends on it, like k(T).
  [[nodiscard]] Formula typical_value() const {
    for (const Condition& condition : posed_.conditions) {
      if (!condition.natural && !condition.value.is(0)) return condition.value;
    }
    return Formula::variable("u");
  }

  /// Sets the sign. The terms of the highest order must be definite.
  void check_leading_terms() {
    const Array along_x = samples_(substitute(stiffness(), {{"u", typical_value()}}));
    equation_.sign = (along_x < 0).any() ? -1 : 1;
    bool definite = !(equation_.sign * along_x <= 0).any();
    if (equation_.order == 2 && dimension_ > 1) {  // By Sylvester's criterion.
      const auto entry = [&](const char* axes) -> Array {
        return (axes[0] == axes[1] ? -1 : -0.5) * equation_.sign * samples_(coefficient(axes));
      };
      const Array a = entry("xx"), b = entry("xy"), c = entry("xz");
      const Array second = a * entry("yy") - b * b;
      const Array third = second * (a * entry("zz") - c * c) - (a * entry("yz") - b * c).square();
      definite = definite && !(second <= 0).any() && (dimension_ == 2 || !(third <= 0).any());
    }
    if (definite || jet_order(stiffness()) >= 0) return;
    refuse(dimension_ == 1
               ? "the coefficient of the highest derivative vanishes or changes its sign inside "
                 "the domain. It may vanish only at an end, so end the domain there."
               : "the equation is not elliptic: its highest derivatives must have one sign along "
                 "every direction, as in u_xx + u_yy. Waves and diffusion in time are not solved.");
  }

  void check_eigenvalue() const {
    const std::vector<std::string> jet = jet_variables(dimension_, highest_order);
    const auto check = [&](const Formula& f, const Location& location) {
      if (degree_in(f, {eigenvalue_variable}) > 1) {
        throw InputError(location,
                         fmt::format("the eigenvalue must enter linearly. If this has {0}^2, give "
                                     "that a name of its own, and take the root in outputs.",
                                     equation_.eigenvalue));
      }
      if (degree_in(f, jet) <= 1 &&
          test_.vanishes(at_jet(f, jet, std::vector<Formula>(jet.size()))))
        return;
      throw InputError(location, fmt::format("in an eigenvalue problem each term is a multiple of "
                                             "{} or of one of its derivatives. Remove any other.",
                                             posed_.unknown));
    };
    check(equation_.residual, equation_.location);
    for (const EndCondition& stated : posed_.stated) check(stated.given, stated.location);
    if (depends_on(stiffness(), {eigenvalue_variable}))
      refuse("the eigenvalue multiplies the highest derivative. Divide by it, and name 1 over it.");
  }

  /// Of the key `boundary`, or of its default.
  void check_boundary() {
    const Location location = place(problem_, "boundary");
    const bool unstated = problem_.boundary.empty() && !problem_.manufactured;
    if (equation_.order % 2 != 0 || (equation_.order == 4 && unstated)) {
      throw InputError(
          location,
          dimension_ == 1
              ? fmt::format("there are too few conditions: an equation of order {0} takes {0}, as "
                            "in conditions = [\"{1}(0) = 0\", …].",
                            equation_.order, posed_.unknown)
              : "there are too few conditions: a plate takes two on each edge. Write boundary = "
                "\"clamped\" or \"supported\".");
    }
    for (const Condition& condition : posed_.conditions) {
      if (equation_.order == 2 || !condition.natural) continue;
      if (condition.value.is(0) && condition.transfer.is(0)) continue;
      throw InputError(location,
                       "a beam or a plate has no flux. Give the shear or the moment under "
                       "conditions, or a force under loads.");
    }
    for (int part = 0; part < 2 && dimension_ == 1 && unstated; ++part) {
      if (vanishes_at(stiffness(), part)) posed_.conditions[part] = {.natural = true};
    }
  }

  /// k u″ with a k that steps has u′ continuous, so it is u″ that is integrated by parts.
  void divide_out_steps() {
    const Formula leading = derivatives_.leading_coefficient(equation_.order);
    if (is_plate() || jet_order(leading) >= 0 || !samples_.steps(leading)) return;
    equation_.scale = simplified(((samples_(leading) < 0).any() ? -1 : 1) / leading);
    posed_.notes.push_back(fmt::format(
        "The coefficient of the highest derivative steps, and stands outside it. As it is typed, "
        "the equation keeps {0}{1} continuous. For a bar or a beam of two parts, write {2}.",
        posed_.unknown, equation_.order == 2 ? "′" : "″ and its derivative",
        fmt::format(fmt::runtime(equation_.order == 2 ? "(k*{}')'" : "(EI*{}'')''"),
                    posed_.unknown)));
  }

  /// The factors inside the weak form of weight · R.
  [[nodiscard]] std::vector<Formula> integrated(const Formula& weight) const {
    if (is_plate()) {
      std::vector<Formula> factors = plate_by_parts(posed_, derivatives_, samples_);
      for (Formula& factor : factors) factor = simplified(weight * factor);
      return factors;
    }
    const auto factors =
        by_parts(derivatives_, weight * derivatives_.residual(), equation_.order, samples_);
    if (!factors) {
      refuse(
          "a coefficient steps where the equation does not say what stays continuous. Put it "
          "inside the derivative, as in (k*u')' or (P*w')'.");
    }
    return *factors;
  }

  /// Whether a function of x falls to nothing at an end.
  [[nodiscard]] bool vanishes_at(const Formula& f, int part) const {
    constexpr double round_off = 1e-12;  // Of its value nearby.
    constexpr double nearby = 1e-2;      // Of the interval.
    const std::array<double, 2> ends = bounds(posed_.domain).axes[0];
    Array x(2);
    x << ends[part], std::lerp(ends[part], ends[1 - part], nearby);
    const Array values = evaluate(samples_.ordinary(f), posed_.domain, x).abs();
    return values[1] > 0 && !(values[0] > round_off * values[1]);
  }

  /// Only an exponential counts: a power of r merely weights a ring by its area.
  [[nodiscard]] bool is_steep(const Formula& factor) const {
    return std::ranges::any_of(nodes({&factor, 1}), [&](const Formula& node) {
      if (node.op() != Op::exp) return false;
      const Array exponent = samples_(node.arguments()[0]);
      return exponent.maxCoeff() - exponent.minCoeff() > std::log(steep_range);
    });
  }

  [[nodiscard]] bool is_periodic(const Formula& f) const {
    constexpr double round_off = 1e-10;
    const Formula g = samples_.ordinary(f);
    for (int a = 0; a < dimension_; ++a) {
      if (!std::holds_alternative<Box>(posed_.domain) || !posed_.conditions[2 * a].periodic)
        continue;
      const auto [from, to] = bounds(posed_.domain).axes[a];
      const std::string x = coordinates(posed_.domain)[a];
      const Array first = samples_(substitute(g, {{x, from}}));
      const Array last = samples_(substitute(g, {{x, to}}));
      if (((first - last).abs() > round_off * first.abs()).any()) return false;
    }
    return true;
  }

  /// F joins the fluxes at periodic ends, where a stated condition joins the slopes.
  [[nodiscard]] bool joins_up(const std::vector<Formula>& inside) const {
    const bool joins_slopes = std::ranges::any_of(posed_.stated, [&](const EndCondition& each) {
      return each.role == EndCondition::periodic && 2 * each.order >= equation_.order;
    });
    return !joins_slopes || is_periodic(inside.back());
  }

  /// Says which end has no condition at all.
  void note_missing_conditions(const std::vector<Formula>& inside) {
    if (problem_.conditions.empty() || posed_.conditions[0].periodic) return;
    for (int part = 0; part < 2; ++part) {
      const auto given = std::ranges::count(posed_.stated, part, &EndCondition::part);
      const Formula drift = derivative(inside[0], "u_x");  // It has a pole on an axis.
      const bool singular =
          vanishes_at(stiffness(), part) || (!drift.is(0) && vanishes_at(1 / drift, part));
      if (given > 0 || singular) continue;
      posed_.notes.push_back(fmt::format(
          "There are too few conditions at x = {:g}: an equation of order {} takes {} at each end. "
          "What is not given is taken as free, with no {} on it.",
          bounds(posed_.domain).axes[0][part], equation_.order,
          equation_.order == 2 ? "one" : "two", equation_.order == 2 ? "flux" : "force or moment"));
    }
  }

  /// Adds the boundary terms to the factors inside the weak form of weight · R.
  [[nodiscard]] WeakForm weak_form(const std::vector<Formula>& inside,
                                   const Formula& weight) const {
    WeakForm weak{inside, std::vector<std::vector<Formula>>(posed_.conditions.size())};
    for (int part = 0; part < std::ssize(posed_.conditions); ++part) {
      const Condition& condition = posed_.conditions[part];
      if (condition.periodic || is_plate()) continue;
      if (!problem_.conditions.empty()) {
        weak.boundary[part] = end_terms(inside, part);
      } else if (condition.natural) {
        Formula term = equation_.sign * weight *
                       (condition.transfer * Formula::variable("u") - condition.value);
        if (dimension_ == 1) term = substitute(term, given_at(posed_, part));
        weak.boundary[part] = {term};
      }
    }
    return weak;
  }

  /// The forces that the natural conditions give at an end, with the sign of the weak form.
  [[nodiscard]] std::vector<Formula> end_terms(const std::vector<Formula>& inside, int part) const {
    const std::vector<std::string> jet = jet_variables(1, highest_order);
    const std::vector<Formula> forces = boundary_forces(inside, 1);
    const std::map<std::string, Formula> given = given_at(posed_, part);
    const bool singular = vanishes_at(derivative(inside.back(), jet[forces.size()]), part);
    std::vector<Formula> terms(forces.size());
    for (const EndCondition& stated : posed_.stated) {
      if (stated.part != part || stated.role != EndCondition::natural) continue;
      if (singular && !stated.given.is(0)) {
        throw InputError(stated.location,
                         "the equation is singular at this end, so a derivative cannot be "
                         "prescribed there. Leave the condition out, to get the bounded solution.");
      }
      const int freedom = equation_.order - 1 - stated.order;
      Formula force = singular ? 0 : substitute(forces[freedom], given);
      if (stated.order == 3 && !is_prescribed(posed_, part, 1) && !given.contains(jet[2]))
        force = substitute(force, {{jet[2], 0}});  // The moment was left free.
      force = test_.without_idle(force, jet);
      terms[freedom] = test_.vanishes(force) ? 0 : simplified(-force);
    }
    if (forces.size() == 1 && !posed_.conditions[part].natural) terms.clear();
    return terms;
  }

  const Problem& problem_;
  PosedProblem& posed_;
  Equation& equation_;
  int dimension_;
  const std::map<std::string, Formula>& typical_;
  EquationSamples samples_;
  const IdentityTest& test_;
  Derivatives derivatives_;
};

}  // namespace

void find_functional(const Problem& problem, PosedProblem& posed,
                     const std::map<std::string, Formula>& typical) {
  // The samples must see a narrow term.
  posed.features = Features(posed.domain, data_of(at_typical(posed, typical)));
  const std::string obstacle = FunctionalFinder(problem, posed, typical).find();
  Equation& equation = *posed.equation;
  equation.obstacle = obstacle;
  posed.has_functional = obstacle.empty();
  if (posed.has_functional) return;
  const auto refuse = [&](const std::string& what) {
    throw InputError(equation.location,
                     fmt::format("this equation has no functional: {}. {}", obstacle, what));
  };
  if (posed.eigenproblem) refuse("Eigenvalues are found only where there is one.");
  if (equation.order == 4 && dimension(posed.domain) > 1) refuse("A plate needs one.");
}

}  // namespace ritzkit::dirichlet
