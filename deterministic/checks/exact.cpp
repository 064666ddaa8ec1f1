#include <ritzkit/deterministic/checks/checks.hpp>
#include <ritzkit/deterministic/domain/crossings.hpp>

#include <fmt/core.h>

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
    if (excess > most) most = excess, worst = i;
  }
  return worst;
}

class ExactCheck {
 public:
  ExactCheck(const PosedProblem& problem, const Survey& survey)
      : problem_(problem), domain_(problem.domain), survey_(survey), phi_(*problem.exact) {
    // The derivatives of a C++ function are differences, and the second ones are rough.
    const std::vector<Formula> all = nodes(std::vector{phi_, problem.conductivity});
    const auto opaque = [](const Formula& node) { return node.op() == Op::external; };
    tolerance_ = std::ranges::any_of(all, opaque) ? 1e-3 : 1e-7;
    const Points values =
        Program(with_gradient(phi_, domain_), coordinates(domain_))(survey.interior);
    const Array k = evaluate(problem.conductivity, domain_, survey.interior);
    value_ = values.col(0).abs().maxCoeff();
    flux_ = (values.rightCols(dimension(domain_)).colwise() * k).abs().maxCoeff() +
            1e-6 * k.maxCoeff() * value_ / diameter(domain_);
  }

  void equation() const {
    Formula size = call("abs", {problem_.reaction * phi_});
    for (const std::string& x : coordinates(domain_)) {
      size = size + call("abs", {derivative(problem_.conductivity * derivative(phi_, x), x)});
    }
    const Points sides = Program({apply_operator(problem_, phi_), problem_.source, size},
                                 coordinates(domain_))(survey_.interior);
    const Array allowed = tolerance_ * (sides.col(2) + flux_ / diameter(domain_));
    const auto row = mismatch(sides.col(0), sides.col(1), allowed);
    if (!row) return;
    const bool opposite = std::abs(sides(*row, 0) + sides(*row, 1)) <= allowed[*row];
    fail(
        fmt::format("does not satisfy the equation: at {}, −∇·(k∇φ) + cφ is {:.9g} but the source "
                    "is {:.9g}. {}",
                    point_text(survey_.interior, *row), sides(*row, 0), sides(*row, 1),
                    opposite ? "Mind the minus sign in the equation."
                             : "Correct one of them, or leave the source out and set "
                               "manufactured = true."));
  }

  void conditions() const {
    for (const Piece& piece : survey_.boundary) {
      const Condition& condition = problem_.conditions[piece.part];
      if (condition.natural && piece.normals.size() == 0) continue;
      const Formula left =
          condition.natural ? normal_flux(problem_, phi_) + condition.transfer * phi_ : phi_;
      const Points points = with_normals(piece);
      const Array found = evaluate(left, domain_, points);
      const Array given = evaluate(condition.value, domain_, points);
      const auto row =
          mismatch(found, given, tolerance_ * (given.abs() + (condition.natural ? flux_ : value_)));
      if (!row) continue;
      fail(fmt::format(
          "does not meet the boundary condition on {}: at {}, {} is {:.9g} but should "
          "be {:.9g}. Correct one of them{}.",
          parts(domain_)[piece.part], point_text(piece.rule.points, *row),
          condition.natural ? "k ∂φ/∂n + aφ, with n outward," : "φ", found[*row], given[*row],
          condition.natural ? "" : ", or leave the boundary out and set manufactured = true"));
    }
  }

  /// Across a seam φ is continuous, and its flux falls by the point load there.
  void continuity() const {
    std::vector<Formula> levels = seams({phi_, problem_.conductivity});
    for (const PointLoad& load : problem_.loads) levels.push_back(Formula::variable("x") - load.at);
    for (const Formula& level : levels) {
      const Seam seam = find_seam(level, domain_, survey_.interior);
      for (Index i = 0; i < seam.points.rows(); ++i)
        across(seam.points.row(i), seam.normals.row(i));
    }
  }

 private:
  void across(const Points& point, const Points& normal) const {
    const Index d = point.cols();
    const double step = 10 * hair(domain_);
    Points sides(2, 2 * d);
    sides << point - step * normal, normal, point + step * normal, normal;
    Points around(2, d);
    around << point - 1e5 * step * normal, point + 1e5 * step * normal;
    if (contains(domain_, around) != std::vector{true, true}) return;
    const Array phi = evaluate(phi_, domain_, sides);
    if (std::abs(phi[1] - phi[0]) > 1e-5 * value_) {
      fail(
          fmt::format("jumps from {:g} to {:g} at {}, and a solution is continuous. Check its "
                      "pieces, and that no branch cut of atan2 runs through the domain.",
                      phi[0], phi[1], point_text(point)));
    }
    double load = 0;
    for (const PointLoad& each : problem_.loads) {
      if (std::abs(each.at - point(0)) < step) load += each.value;
    }
    const Array flux = evaluate(normal_flux(problem_, phi_), domain_, sides);
    if (std::abs(flux[0] - flux[1] - load) > std::max(1e-5, tolerance_) * flux_) {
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
  const Survey& survey_;
  Formula phi_;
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

Formula normal_flux(const PosedProblem& problem, const Formula& phi) {
  Formula slope;
  for (const std::string& x : coordinates(problem.domain)) {
    slope = slope + derivative(phi, x) * Formula::variable("n" + x);
  }
  return problem.conductivity * slope;
}

void check_exact(const PosedProblem& problem, const Survey& survey) {
  const ExactCheck check(problem, survey);
  check.equation();
  check.conditions();
  check.continuity();
}

}  // namespace ritzkit::dirichlet
