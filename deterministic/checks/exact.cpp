#include <ritzkit/deterministic/checks/checks.hpp>
#include <ritzkit/deterministic/domain/crossings.hpp>
#include <ritzkit/deterministic/fem/mesh/groups.hpp>
#include <ritzkit/deterministic/problem/data.hpp>
#include <ritzkit/deterministic/problem/periodic.hpp>
#include <ritzkit/deterministic/problem/value.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet {
namespace {

/// The first row at which two columns differ most, if that is by more than `allowed`.
std::optional<Index> mismatch(const Array& a, const Array& b, const Array& allowed) {
  std::optional<Index> worst;
  double most = 0;
  for (Index i = 0; i < a.size(); ++i) {
    const double excess = std::abs(a[i] - b[i]) - allowed[i];
    if (!(excess > most)) continue;
    most = excess;
    worst = i;
  }
  return worst;
}

/// The first variation of F at the exact solution, in the form of the equation
/// −∇·flux + absorption = source with flux·n + transfer = given on the natural parts.
struct Balance {
  std::vector<Formula> flux;
  Formula absorption, source;
  std::vector<std::optional<Formula>>
      transfer;  ///< For each part; nothing if it cannot be checked.
  std::vector<PointLoad> loads;
  std::string left, right, on_boundary, cure;  ///< For messages.
};

Balance dirichlet_balance(const PosedProblem& problem) {
  const Formula& phi = *problem.exact;
  Balance balance{
      .absorption = problem.reaction * phi,
      .source = problem.source,
      .loads = problem.loads,
      .left = "−∇·(k∇φ) + cφ",
      .right = "the source",
      .on_boundary = "k ∂φ/∂n + aφ, with n outward,",
      .cure = problem.typed
                  ? "Correct it, or the functional."
                  : "Correct one of them, or leave the source out and set manufactured = true."};
  for (const Formula& slope : gradient(phi, coordinates(problem.domain)))
    balance.flux.push_back(problem.conductivity * slope);
  for (const Condition& condition : problem.conditions)
    balance.transfer.emplace_back(condition.transfer * phi);
  return balance;
}

/// ∂G/∂tₖ at the exact solution.
Vector term_weights(const PosedProblem& problem) {
  const Functional& functional = *problem.functional;
  const OuterFormula outer(functional);
  if (outer.linear()) return outer(Vector::Zero(functional.terms())).gradient;
  if (std::holds_alternative<Mesh>(problem.domain)) {
    throw InputError(place_of(*problem.exact, problem),
                     "on a mesh, an exact solution can be checked only if the functional is a "
                     "plain sum of its integrals. Leave exact out.");
  }
  return value_of(problem.domain, functional, *problem.exact).evaluation.outer.gradient;
}

/// Euler and Lagrange's equation.
Balance general_balance(const PosedProblem& problem) {
  const Functional& functional = *problem.functional;
  const std::vector<std::string> jet = functional.jet(), slopes(jet.begin() + 1, jet.end());
  const std::vector<Formula> exact = with_gradient(*problem.exact, problem.domain);
  const Vector weights = term_weights(problem);
  const auto partial = [&](const Formula& integrand, const std::string& component) {
    return at_jet(derivative(integrand, component), jet, exact);
  };
  const Formula inside = combined_integrand(functional, weights);
  Balance balance{.source = -partial(inside, jet[0]),
                  .left = "−∇·(∂L/∂∇φ), for the integrand L,",
                  .right = "−∂L/∂φ",
                  .on_boundary = "the first variation of F",
                  .cure = "Correct it, or the functional."};
  for (const std::string& slope : slopes) balance.flux.push_back(partial(inside, slope));
  for (int part = 0; part < std::ssize(problem.conditions); ++part) {
    const Formula integrand = combined_integrand(functional, weights, part);
    balance.transfer.emplace_back(partial(integrand, jet[0]));
    if (depends_on(integrand, slopes)) balance.transfer.back().reset();
  }
  for (auto k = std::ssize(functional.integrals); const PointValue& point : functional.points) {
    if (functional.dimension == 1 && point.component == 0)
      balance.loads.push_back({point.at[0], -weights[k]});
    ++k;
  }
  return balance;
}

class ExactCheck {
 public:
  ExactCheck(const PosedProblem& problem, const Samples& samples)
      : problem_(problem),
        domain_(problem.domain),
        samples_(samples),
        phi_(*problem.exact),
        balance_(problem.functional ? general_balance(problem) : dirichlet_balance(problem)) {
    // The derivatives of a C++ function are differences, and the second ones are rough.
    constexpr double of_formulas = 1e-7, of_differences = 1e-3;
    const auto opaque = [](const Formula& node) { return node.op() == Op::external; };
    tolerance_ = std::ranges::any_of(nodes(balance_.flux), opaque) ? of_differences : of_formulas;

    constexpr double least_slope = 1e-6;  // Of φ over the diameter, so that a constant has a scale.
    const Array k = evaluate(problem.conductivity, domain_, samples.interior);
    value_ = evaluate(phi_, domain_, samples.interior).abs().maxCoeff();
    flux_ = Program(balance_.flux, coordinates(domain_))(samples.interior).abs().maxCoeff() +
            least_slope * k.maxCoeff() * value_ / diameter(domain_);
  }

  void equation() const {
    Formula left = balance_.absorption, size = call("abs", {left});
    for (int a = 0; const std::string& x : coordinates(domain_)) {
      const Formula term = derivative(balance_.flux[a++], x);
      left = left - term;
      size = size + call("abs", {term});
    }
    const Points sides =
        Program({left, balance_.source, size}, coordinates(domain_))(samples_.interior);
    const Array allowed = tolerance_ * (sides.col(2) + flux_ / diameter(domain_));
    const auto row = mismatch(sides.col(0), sides.col(1), allowed);
    if (!row) return;
    const bool opposite = std::abs(sides(*row, 0) + sides(*row, 1)) <= allowed[*row];
    fail(fmt::format("does not satisfy the equation: at {}, {} is {:.9g} but {} is {:.9g}. {}",
                     point_text(samples_.interior, *row), balance_.left, sides(*row, 0),
                     balance_.right, sides(*row, 1),
                     opposite ? "Mind the minus sign in the equation." : balance_.cure));
  }

  void conditions() const {
    for (const Piece& piece : samples_.boundary) {
      const Condition& condition = problem_.conditions[piece.part];
      const std::optional<Formula>& transfer = balance_.transfer[piece.part];
      if (condition.periodic) {
        periodicity(piece);
        continue;
      }
      if (condition.natural && (piece.normals.size() == 0 || !transfer)) continue;
      const Points points = with_normals(piece);
      const Array found =
          evaluate(condition.natural ? normal_flux() + *transfer : phi_, domain_, points);
      Array given = evaluate(condition.value, domain_, points);
      if (condition.natural) given += load_at(points(0));
      const auto row =
          mismatch(found, given, tolerance_ * (given.abs() + (condition.natural ? flux_ : value_)));
      if (!row) continue;
      fail(fmt::format(
          "does not meet the boundary condition on {}: at {}, {} is {:.9g} but should "
          "be {:.9g}. Correct one of them{}.",
          parts(domain_)[piece.part], point_text(piece.rule.points, *row),
          condition.natural ? balance_.on_boundary : "φ", found[*row], given[*row],
          condition.natural ? "" : ", or leave the boundary out and set manufactured = true"));
    }
  }

  /// Across a seam φ is continuous, and its flux falls by the point load there.
  void continuity() const {
    std::vector<Formula> levels = seams({phi_, flux_coefficient(problem_)});
    for (const PointLoad& load : balance_.loads) levels.push_back(Formula::variable("x") - load.at);
    std::vector<Seam> found{group_seam(flux_coefficient(problem_), domain_)};
    for (const Formula& level : levels)
      found.push_back(find_seam(level, domain_, samples_.interior));
    for (const Seam& seam : found) {
      for (Index i = 0; i < seam.points.rows(); ++i)
        across(seam.points.row(i), seam.normals.row(i));
    }
  }

 private:
  /// In the `boundary_variables`.
  [[nodiscard]] Formula normal_flux() const {
    Formula sum;
    for (int a = 0; const std::string& x : coordinates(domain_))
      sum = sum + balance_.flux[a++] * Formula::variable("n" + x);
    return sum;
  }

  /// φ is the same on both sides, and the terms of their natural conditions add up to zero.
  void periodicity(const Piece& piece) const {
    const int axis = piece.part / 2;
    Array rise = evaluate(rise_across(phi_, domain_, axis), domain_, piece.rule.points);
    Array imbalance =
        evaluate(rise_across(balance_.flux[axis], domain_, axis), domain_, piece.rule.points);
    for (const int part : {2 * axis, 2 * axis + 1}) {
      const Points opposite = on_opposite_side(with_normals(piece), domain_, part);
      const int other = 4 * axis + 1 - part;
      if (!balance_.transfer[other]) return;
      imbalance += evaluate(*balance_.transfer[other] - problem_.conditions[other].value, domain_,
                            opposite) -
                   load_at(opposite(0));
    }
    const bool continuous = !(rise.abs() > tolerance_ * value_).any();
    if (continuous && !(imbalance.abs() > tolerance_ * flux_).any()) return;
    fail(fmt::format("is not periodic: {} differs by {:g} between {} and the opposite side.",
                     continuous ? "its flux" : "it",
                     (continuous ? imbalance : rise).abs().maxCoeff(), parts(domain_)[piece.part]));
  }

  [[nodiscard]] double load_at(double x) const {
    double load = 0;
    for (const PointLoad& each : balance_.loads) {
      if (std::abs(each.at - x) < 10 * hair(domain_)) load += each.value;
    }
    return load;
  }

  void across(const Points& point, const Points& normal) const {
    constexpr double no_jump = 1e-5;  // Far more than a smooth function changes over twenty hairs.
    constexpr double clear_of_boundary = 1e5;  // Steps.
    const Index d = point.cols();
    const double step = 10 * hair(domain_);
    Points sides(2, 2 * d);
    sides << point - step * normal, normal, point + step * normal, normal;
    Points around(2, d);
    around << point - clear_of_boundary * step * normal, point + clear_of_boundary * step * normal;
    if (contains(domain_, around) != std::vector{true, true}) return;
    const Array phi = evaluate(phi_, domain_, sides);
    if (std::abs(phi[1] - phi[0]) > no_jump * value_) {
      fail(
          fmt::format("jumps from {:g} to {:g} at {}, and a solution is continuous. Check its "
                      "pieces, and that no branch cut of atan2 runs through the domain.",
                      phi[0], phi[1], point_text(point)));
    }
    const double load = load_at(point(0));
    const Array flux = evaluate(normal_flux(), domain_, sides);
    if (std::abs(flux[0] - flux[1] - load) > std::max(no_jump, tolerance_) * flux_) {
      fail(
          fmt::format("does not balance at {}: its flux k ∂φ/∂n goes from {:g} to {:g} there, and "
                      "should {}. Check its pieces.",
                      point_text(point), flux[0], flux[1],
                      load == 0 ? "be continuous" : fmt::format("fall by the load, {:g}", load)));
    }
  }

  [[noreturn]] void fail(const std::string& how) const {
    throw InputError(place_of(phi_, problem_), "the exact solution " + how);
  }

  const PosedProblem& problem_;
  const Domain& domain_;
  const Samples& samples_;
  Formula phi_;
  Balance balance_;
  double tolerance_ = 0;
  double value_ = 0, flux_ = 0;  ///< The sizes of φ and of k∇φ.
};

}  // namespace

Formula apply_operator(const PosedProblem& problem, const Formula& phi) {
  Formula result = problem.reaction * phi;
  for (const std::string& x : coordinates(problem.domain)) {
    result = result - derivative(problem.conductivity * derivative(phi, x), x);
  }
  return result;
}

void check_exact(const PosedProblem& problem, const Samples& samples) {
  const ExactCheck check(problem, samples);
  check.equation();
  check.conditions();
  check.continuity();
}

}  // namespace ritzkit::dirichlet
