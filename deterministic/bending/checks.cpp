#include <ritzkit/common/variational/general.hpp>
#include <ritzkit/deterministic/bending/admissible.hpp>
#include <ritzkit/deterministic/bending/basis.hpp>
#include <ritzkit/deterministic/bending/bending.hpp>
#include <ritzkit/deterministic/bending/outline.hpp>
#include <ritzkit/deterministic/problem/reduction.hpp>
#include <ritzkit/deterministic/problem/samples.hpp>
#include <ritzkit/deterministic/ritz/suitability.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

// Whether a problem of fourth order is one that is solved, and has a unique solution.

namespace ritzkit::dirichlet::bending {
namespace {

Location statement_place(const PosedProblem& problem) {
  if (problem.equation) return problem.equation->location;
  return problem.typed ? problem.typed->location : problem.location;
}

void check_polygon(const PosedProblem& problem) {
  constexpr std::size_t most_edges = 24;  // ω has a factor for each.
  const std::vector<Edge> all = edges(problem.domain);
  const std::vector<Wedge> corners = wedges(all);
  const std::vector<std::string> names = parts(problem.domain);
  require(all.size() <= most_edges, problem.location,
          fmt::format("the plate has {} edges, and the limit is {}. For a round plate give "
                      "domain.ellipse: a supported polygon does not tend to it.",
                      all.size(), most_edges));
  for (std::size_t i = 0; i < all.size(); ++i) {
    const int part = all[i].part, next = all[all[i].next].part;
    const std::string where = point_text(as_points({corners[i].tip}));
    require(is_straight(corners[i]) || corners[i].angle < std::numbers::pi, problem.location,
            fmt::format("the plate has a re-entrant corner at {}. Plates are solved on rectangles, "
                        "convex polygons, ellipses and annuli.",
                        where));
    const bool alike =
        restraint_order(problem.conditions[part]) == restraint_order(problem.conditions[next]);
    require(
        alike || !is_straight(corners[i]), problem.location,
        fmt::format("{} and {} lie in one line and are held differently. The support of a plate "
                    "may only change at a corner.",
                    names[part], names[next]));
  }
}

void check_domain(const PosedProblem& problem) {
  const Domain& domain = problem.domain;
  const bool polygon = std::holds_alternative<Polygon>(domain);
  const bool known = polygon || std::holds_alternative<Box>(domain) ||
                     std::holds_alternative<Ellipse>(domain) ||
                     std::holds_alternative<Annulus>(domain);
  require(known && dimension(domain) <= 2, problem.location,
          "a problem of fourth order is solved on an interval, a rectangle, a convex polygon, an "
          "ellipse or an annulus, and this domain is none of those.");
  require(std::ranges::none_of(problem.conditions, &Condition::periodic), problem.location,
          "a beam or a plate cannot have periodic sides. Each is \"clamped\", \"supported\" or "
          "\"free\".");
  if (polygon) check_polygon(problem);
}

/// A finite bending energy bounds a beam's slope at a point, but only a plate's deflection.
void check_terms(const PosedProblem& problem) {
  const Functional terms = all_terms(problem);
  const int highest_at_point = terms.dimension == 1 ? 1 : 0;
  for (const PointValue& point : terms.points) {
    require(
        point.component <= highest_at_point, statement_place(problem),
        terms.dimension == 1
            ? "the functional has a second derivative at a point, which a narrow wrinkle can "
              "change at no cost. A moment M at x = a is the term -M*w'(a)."
            : "the functional has a derivative at a point of a plate, which a narrow wrinkle "
              "can change at no cost. Spread the moment along an edge, or over a small region.");
  }
  for (const Integral& integral : terms.integrals) {
    require(!integral.part || jet_order(integral.integrand) < bending_order,
            statement_place(problem),
            "the functional has a second derivative on the boundary, which a narrow wrinkle can "
            "change at no cost. Only the deflection and the slope can stand there.");
  }
}

/// The bending energy must be positive for a wave in any direction. With a free edge it must also
/// be so for every curvature, or a saddle such as xy would cost nothing.
void check_rigidity(const PosedProblem& problem) {
  constexpr double round_off = 1e-12;
  constexpr int directions = 12;
  const Functional& functional = *problem.functional;
  if (!is_quadratic(functional)) return;
  const int d = functional.dimension;
  const std::vector<std::string> jet = functional.jet(), curvatures(jet.begin() + 1 + d, jet.end());
  const Index m = std::ssize(curvatures);
  const Formula integrand = combined_integrand(
      functional, OuterFormula(functional)(Vector::Zero(functional.terms())).gradient);
  const std::vector<Formula> all = with_two_derivatives(integrand, curvatures);
  std::vector<Formula> entries;
  for (const Formula& each : std::span(all).last(m * m))
    entries.push_back(at_jet(each, jet, std::vector<Formula>(jet.size())) / 2);
  const Points points = Samples(problem).interior;
  const Matrix forms = Program(entries, coordinates(problem.domain))(points).transpose();
  const bool has_free_edge = d == 2 && std::ranges::any_of(problem.conditions, &Condition::natural);

  for (Index i = 0; i < points.rows(); ++i) {
    if (i > 0 && forms.col(i) == forms.col(i - 1)) continue;
    const Matrix form = Matrix::Map(forms.col(i).data(), m, m);
    for (int k = 0; k < (d == 1 ? 1 : directions); ++k) {
      const double c = std::cos(std::numbers::pi * k / directions),
                   s = std::sin(std::numbers::pi * k / directions);
      const Vector wave = Vector{{c * c, c * s, s * s}}.topRows(m);
      const double rigidity = wave.dot(product(form, wave).col(0));
      if (rigidity > round_off * form.norm()) continue;
      throw InputError(
          statement_place(problem),
          fmt::format(
              "the flexural rigidity is {:g} at {}{}. It must be positive, or the "
              "energy has no minimum. Check the factors of the second derivatives.",
              std::abs(rigidity) > round_off * form.norm() ? rigidity : 0, point_text(points, i),
              d == 1 ? ""
                     : fmt::format(", for bending at {}° to the x-axis", 180 * k / directions)));
    }
    if (!has_free_edge || eigenvalues(form)[0] > round_off * form.norm()) continue;
    throw InputError(
        statement_place(problem),
        fmt::format("a plate with a free edge needs its whole bending energy, with Poisson's "
                    "ratio nu between -1 and 1. Give functional = \"integral(D/2 * "
                    "(laplacian({0})^2 - 2*(1 - nu)*({0}_xx*{0}_yy - {0}_xy^2)) - q*{0})\".",
                    problem.unknown));
  }
}

/// The rigid motions that the supports allow, one a column in 1, x, y about the middle.
Matrix free_motions(const PosedProblem& problem, const std::vector<Formula>& motions) {
  constexpr double round_off = 1e-13;  // Of the squares: supports 10⁻⁶ apart still hold.
  const int d = dimension(problem.domain);
  const FormulaSpace space(motions, coordinates(problem.domain));
  Matrix squares = Matrix::Zero(1 + d, 1 + d);
  const auto hold = [&](const Points& points, int derivatives_from, int count) {
    const Index n = points.rows();
    const Matrix rows = space.table(points, 1 + d).middleRows(derivatives_from * n, count * n);
    squares += gram(rows) * std::pow(diameter(problem.domain), 2 * derivatives_from) /
               static_cast<double>(n);
  };
  for (const Restraint& each : problem.restraints)
    hold(Points::Constant(1, 1, each.at), each.derivative, 1);
  for (const Piece& piece : d == 1 ? std::vector<Piece>() : Samples(problem).boundary) {
    const int order = restraint_order(problem.conditions[piece.part]);
    if (order > 0) hold(piece.rule.points, 0, 1);
    if (order > 1) hold(piece.rule.points, 1, d);
  }
  const Spectrum found = spectrum(squares);
  return found.vectors.leftCols((found.values.array() <= round_off * squares.trace()).count());
}

/// Whether some sum of these motions changes none of the forms to second order.
bool costs_nothing(const PosedProblem& problem, const std::vector<Formula>& motions) {
  constexpr double round_off = 1e-13;
  const SharedBasis basis = listed_basis(problem, 0, motions);
  const DomainRule rule = basis->rule(problem, 0).rule;
  std::vector<Functional> forms{*problem.functional};
  if (problem.eigenproblem) forms.push_back(mass_functional(problem));
  const Index n = basis->size();
  Matrix resistance = Matrix::Zero(n, n);
  for (const Functional& form : forms) {
    const GeneralSystem system(*basis, form, rule);
    // A spring that is not linear may only resist once it is stretched, or only one way.
    for (const double amplitude : is_quadratic(form) ? std::vector{0.0} : std::vector{-0.3, 0.3}) {
      const Matrix hessian = system.hessian(Vector::Constant(n, amplitude));
      if (!hessian.allFinite()) return false;
      if (hessian.isZero(0)) continue;
      const Spectrum found = spectrum(hessian / hessian.norm());
      resistance +=
          found.vectors * found.values.cwiseAbs().asDiagonal() * found.vectors.transpose();
    }
  }
  return eigenvalues(resistance)[0] <= round_off;
}

void refuse_mechanism(const PosedProblem& problem) {
  const Box box = bounds(problem.domain);
  std::vector<Formula> rigid{1};
  for (int a = 0; a < dimension(box); ++a) {
    const double middle = std::midpoint(box.axes[a][0], box.axes[a][1]);
    rigid.push_back((Formula::variable(coordinates(box)[a]) - middle) / diameter(box));
  }
  const Matrix allowed = free_motions(problem, rigid);
  std::vector<Formula> motions(allowed.cols());
  for (Index j = 0; j < allowed.cols(); ++j) {
    for (Index i = 0; i < allowed.rows(); ++i) {
      constexpr double round_off = 1e-14;
      if (std::abs(allowed(i, j)) > round_off) motions[j] = motions[j] + allowed(i, j) * rigid[i];
    }
  }
  if (motions.empty() || !costs_nothing(problem, motions)) return;
  const bool beam = dimension(box) == 1;
  throw InputError(
      problem.location,
      fmt::format(
          "there are too few conditions: the {} is a mechanism. Its supports let it move as a "
          "rigid body, and nothing "
          "resists that, so it has no unique deflection. {}, or add a spring or a foundation.",
          beam ? "beam" : "plate",
          beam ? "Hold it at two points, or clamp it at one" : "Support two edges, or clamp one"));
}

/// An admissible function that is not the solution has a higher F than some other.
void check_exact(const PosedProblem& problem) {
  constexpr double clearly = 1e-8;  // Of the terms of F.
  require(!problem.eigenproblem, place_of(*problem.exact, problem),
          "exact is a deflection, and the size of a mode is arbitrary. Remove it.");
  require_admissible(problem, *problem.exact, "exact solution", AtSupports::as_prescribed);
  PosedProblem unknown = problem;
  unknown.exact.reset();
  const std::optional<Minimum> found = reference_solution(unknown, {}, true).value().minimum;
  if (!found) return;
  const ConfirmedValue claimed = value_of(problem.domain, *problem.functional, *problem.exact);
  const double excess = claimed.evaluation.outer.value - found->value;
  require(!(excess > clearly * found->scale.magnitude + 10 * claimed.error),
          place_of(*problem.exact, problem),
          fmt::format(
              "this is not the exact solution: it has F = {:.10g}, and another deflection has "
              "the lower F = {:.10g}. Check it against the equation and the natural conditions.",
              claimed.evaluation.outer.value, found->value));
}

}  // namespace

void check(const PosedProblem& problem) {
  check_domain(problem);
  check_terms(problem);
  check_rigidity(problem);
  if (dimension(problem.domain) == 2) (void)default_lift(problem);
  refuse_mechanism(problem);
  if (problem.exact) check_exact(problem);
}

}  // namespace ritzkit::dirichlet::bending
