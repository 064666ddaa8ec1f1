#include <ritzkit/common/formula/products.hpp>
#include <ritzkit/deterministic/equation/plate.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace ritzkit::dirichlet {
namespace {

[[noreturn]] void refuse_plate(const PosedProblem& problem, const std::string& why) {
  throw InputError(
      problem.equation->location,
      fmt::format("{1} Give the plate's energy instead, as in functional = \"integral(D/2*("
                  "laplacian({0})^2 - 2*(1 - nu)*({0}_xx*{0}_yy - {0}_xy^2)) - q*{0})\".",
                  problem.unknown, why));
}

void check_edges(const PosedProblem& problem, bool isotropic) {
  const Domain& domain = problem.domain;
  const auto* polygon = std::get_if<Polygon>(&domain);
  const std::vector<std::string> names = parts(domain);
  for (std::size_t part = 0; part < names.size(); ++part) {
    const Condition& condition = problem.conditions[part];
    if (condition.clamped || condition.periodic) continue;
    const bool straight = std::holds_alternative<Box>(domain) ||
                          (polygon && isotropic && part < polygon->vertices.size());
    if (condition.supported && straight && condition.value.constant()) continue;
    refuse_plate(problem,
                 fmt::format("what holds on the {} part \"{}\" depends on Poisson's ratio, which "
                             "the equation does not contain. It suffices only where an edge is "
                             "clamped, or straight and supported.",
                             condition.natural ? "free" : "supported", names[part]));
  }
}

}  // namespace

std::vector<Formula> plate_by_parts(const PosedProblem& problem, const Derivatives& derivatives,
                                    const EquationSamples& samples) {
  const IdentityTest& test = samples.test();
  const Formula& residual = derivatives.residual();
  const auto coefficient = [&](const std::string& axes) {
    const Formula found = simplified(derivative(residual, "u_" + axes));
    if (jet_order(found) >= 0 || samples.steps(found) || (axes == "xxxx" && found.is(0)))
      refuse_plate(problem, "the stiffness of this plate steps, or depends on its deflection.");
    return found;
  };
  const Formula along_x = coefficient("xxxx"), along_y = coefficient("yyyy");
  const Formula across = simplified(0.5 * coefficient("xxyy"));
  const Formula skew_x = 0.5 * coefficient("xxxy"), skew_y = 0.5 * coefficient("xyyy");
  const bool isotropic = test.vanishes(along_x - along_y) && test.vanishes(along_x - across) &&
                         skew_x.is(0) && skew_y.is(0);
  if (!(samples(along_x * along_y) > 0).all())
    refuse_plate(problem,
                 "this equation is not of the fourth order along both axes, like a plate's.");
  if (!(skew_x.is(0) && skew_y.is(0)) &&
      !std::ranges::all_of(problem.conditions, &Condition::clamped))
    refuse_plate(problem, "the equation does not determine the moments on an edge of this plate.");
  check_edges(problem, isotropic);

  const Formula xx = Formula::variable("u_xx"), xy = Formula::variable("u_xy");
  const Formula yy = Formula::variable("u_yy");
  const std::vector<Formula> moments =
      isotropic ? std::vector<Formula>{along_x * (xx + yy), 0, along_x * (xx + yy)}
                : std::vector<Formula>{along_x * xx + skew_x * xy,
                                       2 * across * xy + skew_x * xx + skew_y * yy,
                                       along_y * yy + skew_y * xy};
  const auto twice = [](const Formula& f, int a, int b) {
    return total_derivative(total_derivative(f, a), b);
  };
  const Formula rest = test.without_idle(
      residual - twice(moments[0], 0, 0) - twice(moments[1], 0, 1) - twice(moments[2], 1, 1),
      jet_variables(2, highest_order));
  std::optional<std::vector<Formula>> factors;
  if (jet_order(rest) <= 2) factors = by_parts(derivatives, rest, 2, samples);
  if (!factors) refuse_plate(problem, "no energy was found that has this equation.");
  factors->insert(factors->end(), moments.begin(), moments.end());
  return *factors;
}

}  // namespace ritzkit::dirichlet
