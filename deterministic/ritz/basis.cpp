#include <ritzkit/common/basis/polynomials.hpp>
#include <ritzkit/deterministic/domain/crossings.hpp>
#include <ritzkit/deterministic/problem/periodic.hpp>
#include <ritzkit/deterministic/ritz/basis.hpp>
#include <ritzkit/deterministic/ritz/geometry.hpp>
#include <ritzkit/deterministic/ritz/holes.hpp>
#include <ritzkit/deterministic/ritz/ritz.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace ritzkit::dirichlet {
namespace {

using std::numbers::pi;

std::vector<Formula> powers(const Formula& x, int count) {
  std::vector<Formula> p{1};
  for (int k = 1; k < count; ++k) p.push_back(pow(x, k));
  return p;
}

/// One axis of a box.
struct BoxAxis {
  Formula x, xi;        ///< The coordinate, and the same scaled to [−1, 1].
  Formula left, right;  ///< The distances from the ends.
  double length = 0;
  bool left_fixed = true;  ///< Whether φ is prescribed there.
  bool right_fixed = true;
  bool periodic = false;
};

BoxAxis box_axis(const PosedProblem& problem, int a) {
  const auto [from, to] = bounds(problem.domain).axes[a];
  const Formula x = position(problem.domain)[a];
  const Condition &left = problem.conditions[2 * a], &right = problem.conditions[2 * a + 1];
  return {x,
          unit_coordinates(problem.domain)[a],
          x - from,
          to - x,
          to - from,
          !left.natural,
          !right.natural,
          left.periodic};
}

/// The integrals of the Legendre polynomials, whose stiffness matrix is diagonal. Without the
/// linear one they are periodic, and unlike waves they converge fast even if the data are not.
std::vector<Formula> legendre_family(const BoxAxis& axis, int count) {
  std::vector<Formula> family;
  if (!axis.left_fixed && !axis.right_fixed) family.emplace_back(1);
  if (!axis.periodic && (!axis.left_fixed || !axis.right_fixed))
    family.push_back(axis.right_fixed ? axis.right : axis.left);
  const Formula bubble = axis.left * axis.right;
  for (const Formula& p : ultraspherical(axis.xi, count, 1)) family.push_back(bubble * p);
  family.resize(count);
  return family;
}

/// 1, and then the cosine and the sine of each whole number of waves.
std::vector<Formula> fourier_family(const BoxAxis& axis, int count) {
  std::vector<Formula> family{1};
  for (int k = 1; k < count; ++k) {
    const int waves = (k + 1) / 2;
    family.push_back(call(k % 2 == 1 ? "cos" : "sin", {2 * waves * pi / axis.length * axis.left}));
  }
  return family;
}

std::vector<Formula> sine_family(const BoxAxis& axis, int count) {
  if (axis.periodic) return fourier_family(axis, count);
  const bool fixed = axis.left_fixed || axis.right_fixed;
  double first = 0;  // Half waves in the first function.
  if (axis.left_fixed) first += 0.5;
  if (axis.right_fixed) first += 0.5;
  const Formula& from_end = axis.right_fixed && !axis.left_fixed ? axis.right : axis.left;
  std::vector<Formula> family;
  for (int k = 0; k < count; ++k) {
    family.push_back(call(fixed ? "sin" : "cos", {(k + first) * pi / axis.length * from_end}));
  }
  return family;
}

std::vector<Formula> monomial_family(const BoxAxis& axis, int count) {
  std::vector<Formula> family = powers(axis.x, count);
  if (axis.periodic) {
    for (int k = 1; k < count; ++k) family[k] = axis.left * axis.right * pow(axis.x, k - 1);
  }
  for (Formula& f : family) {
    f = (axis.left_fixed ? axis.left : 1) * (axis.right_fixed ? axis.right : 1) * f;
  }
  return family;
}

/// The bases that a study can name.
struct Family {
  const char* name;
  std::vector<Formula> (*on_box)(const BoxAxis&, int count);
  std::vector<Formula> (*elsewhere)(const BoxAxis&, int count);  ///< Times ω; null for none.
  bool orthogonal, polynomial;
  double points = 1;  ///< Gauss points per function.
};
constexpr std::array families{
    Family{"legendre", legendre_family,
           [](const BoxAxis& axis, int count) { return ultraspherical(axis.xi, count, 0); }, true,
           true},
    Family{"sine", sine_family, nullptr, true, false, 1.7},
    Family{"monomial", monomial_family,
           [](const BoxAxis& axis, int count) { return powers(axis.x, count); }, false, true}};

const Family& family_called(const std::string& name) {
  return *std::ranges::find(families, name, &Family::name);
}

/// u / |u|
ComplexFormula direction(const ComplexFormula& u) {
  const Formula r = call("sqrt", {norm(u)});
  return {u.re / r, u.im / r};
}

/// The powers of r, up to r², in the solution near a corner: kλ + j between like conditions, and
/// the odd multiples of λ between unlike ones.
std::vector<double> corner_exponents(const Corner& corner) {
  constexpr double highest = 2.01;   // r², with room for round-off.
  constexpr double distinct = 1e-4;  // Closer powers would be all but dependent.
  std::vector<double> all;
  if (corner.pinned) all = {1, 2};
  for (double mu = corner.exponent; mu < highest; mu += pi / corner.wedge.angle) {
    for (const double each : {mu, mu + 1}) {
      const auto near = [&](double other) { return std::abs(other - each) < distinct; };
      if (each < highest && std::ranges::none_of(all, near)) all.push_back(each);
    }
  }
  return all;
}

/// The power of r that makes r^μ with ω, which itself grows as r where φ is prescribed.
double radial_power(const Corner& corner, double mu) { return corner.pinned ? mu - 1 : mu; }

/// Adds ω r^μ {cos mθ, sin mθ} at each singular corner. They are single-valued, so they serve the
/// corners of holes too. The weaker and the more wavy ones join at higher degrees.
void add_corner_terms(Basis& basis, const PosedProblem& problem, int degree) {
  const std::vector<Corner> corners = singular_corners(problem);
  const double delay = std::max(1.0, std::sqrt(static_cast<double>(corners.size()) / 4));
  for (const Corner& corner : corners) {
    const ComplexFormula u =
        local(corner.wedge.tip, diameter(problem.domain) * corner.wedge.inward());
    // The two faces of a slit differ, which waves of period 2π cannot show, so it gets half angles.
    const bool slit = corner.wedge.angle > 1.7 * pi;
    const Formula half = wedge_logarithm(problem.domain, corner.wedge).im / 2;
    const std::vector<int> waves = add_waves(
        basis, slit ? ComplexFormula{call("cos", {half}), call("sin", {half})} : direction(u),
        std::min(8, degree / 2));
    for (const double mu : corner_exponents(corner)) {
      const double power = radial_power(corner, mu);
      const int radial =
          basis.add(pow(norm(u), power / 2) * periodic_bubble(problem, corner.wedge.tip));
      for (int k = 0; k < std::ssize(waves); ++k) {
        const int m = (k + 1) / 2;
        const int level = static_cast<int>(delay * (2 * m + 3 * (mu - corner.exponent)) + 0.4);
        const double excess = power - (slit ? m / 2.0 : m);
        const bool polynomial = mu == std::floor(mu) && excess >= 0 && std::fmod(excess, 2) == 0;
        if (level <= degree && !polynomial)
          basis.functions.push_back({level, {0, radial, waves[k]}});
      }
    }
  }
}

/// A polygon that stands for a curve has many corners, each of them slight, so each gets only its
/// leading terms.
void add_blunt_terms(Basis& basis, const PosedProblem& problem, int degree) {
  if (degree < 4) return;
  const std::vector<Corner> corners = blunt_corners(problem);
  for (const Corner& corner : corners) {
    const ComplexFormula u =
        local(corner.wedge.tip, diameter(problem.domain) * corner.wedge.inward());
    const double power = radial_power(corner, corner.exponent);
    const int radial =
        basis.add(pow(norm(u), power / 2) * periodic_bubble(problem, corner.wedge.tip));
    basis.functions.push_back({4, {0, radial, -1}});
    basis.resolution.singularities.push_back({corner.wedge.tip});
    if (degree < 8 || corners.size() > 32) continue;
    basis.functions.push_back({8, {0, radial, basis.add(direction(u).re)}});
    basis.functions.push_back({8, {0, radial, basis.add(call("sqrt", {norm(u)}))}});
  }
}

/// A small hole is nearly a singular point: adds ω Pⱼ(ln r) {cos mθ, sin mθ}.
void add_hole_terms(Basis& basis, const Annulus& ring, int degree) {
  if (ring.inner > 0.4 * ring.outer) return;
  const ComplexFormula u = local({ring.center[0], ring.center[1]}, ring.inner);
  const std::vector<int> waves = add_waves(basis, direction(u), degree / 3);
  const Formula xi = call("log", {norm(u)}) / std::log(ring.outer / ring.inner) - 1;
  // Dividing by r² leaves ω's zero on the hole, but not its growth beyond.
  for (int j = 0; const Formula& p : ultraspherical(xi, degree, 0)) {
    const int radial = basis.add(p / norm(u));
    ++j;
    for (int k = 0; k < std::ssize(waves); ++k) {
      const int level = j + 3 * ((k + 1) / 2);
      if (level <= degree) basis.functions.push_back({level, {0, radial, waves[k]}});
    }
  }
  basis.resolution.points += degree / 2;
}

}  // namespace

int Basis::add(Formula factor) {
  factors.push_back(std::move(factor));
  return static_cast<int>(factors.size()) - 1;
}

void Basis::sort() { std::ranges::stable_sort(functions, {}, &Function::level); }

Index Basis::count(int level) const {
  return std::ranges::upper_bound(functions, level, {}, &Function::level) - functions.begin();
}

Formula Basis::function(Index i) const {
  Formula product = factors[functions[i].factors[0]];
  for (const int k : {1, 2}) {
    if (functions[i].factors[k] >= 0) product = product * factors[functions[i].factors[k]];
  }
  return product;
}

std::vector<int> add_waves(Basis& basis, const ComplexFormula& turn, int most) {
  std::vector<int> waves{-1};
  ComplexFormula wave = turn;
  for (int m = 1; m <= most; ++m, wave = wave * turn) {
    waves.insert(waves.end(), {basis.add(wave.re), basis.add(wave.im)});
  }
  return waves;
}

std::vector<std::string> basis_names() {
  std::vector<std::string> names;
  for (const Family& family : families) names.emplace_back(family.name);
  return names;
}

Basis box_basis(const PosedProblem& problem, const std::string& kind, int degree) {
  const Family& family = family_called(kind);
  const int m = degree + 1;
  Basis basis{.functions = {{.along = std::array{0, 0, 0}}},
              .axes = {.count = m, .orthogonal = family.orthogonal}};
  if (family.orthogonal && family.polynomial) basis.axes.degree = m + 1;
  basis.resolution.points = static_cast<int>(family.points * m) + 2;
  for (int a = 0; a < dimension(problem.domain); ++a) {
    const BoxAxis axis = box_axis(problem, a);
    std::vector<Basis::Function> products;
    for (int k = 0; const Formula& factor : family.on_box(axis, m)) {
      const int index = basis.add(factor);
      for (Basis::Function function : basis.functions) {
        function.level = std::max(function.level, k);
        function.factors[a] = index;
        (*function.along)[a] = k;
        products.push_back(function);
      }
      ++k;
    }
    basis.functions = std::move(products);
  }
  basis.sort();
  return basis;
}

bool suits_any_shape(const std::string& kind) { return family_called(kind).elsewhere; }

Basis weighted_basis(const PosedProblem& problem, const std::string& kind, int degree,
                     bool corners) {
  const Domain& domain = problem.domain;
  const int d = dimension(domain), m = degree + 1;
  const Weight omega = weight(problem);
  Basis basis{.factors = {omega.function}};
  basis.resolution.points = degree + std::max(omega.degree, 2) + 1;
  const bool joined = omega.degree == 0 && !omega.function.constant();
  if (joined) {
    basis.resolution.singularities = vertex_cones(domain);
  }
  for (const Corner& corner : singular_corners(problem)) {
    basis.resolution.singularities.push_back({corner.wedge.tip});
  }
  const Family& family = family_called(kind);
  basis.axes = {1, m, true, family.orthogonal, family.orthogonal && family.polynomial ? degree : 0};
  const std::vector<Formula> x = position(domain), xi = unit_coordinates(domain);
  const std::vector<int> periodic = periodic_axes(problem);
  if (basis.axes.degree > 0 && !periodic.empty()) ++basis.axes.degree;
  for (int a = 0; a < d; ++a) {
    const bool joins_sides = std::ranges::count(periodic, a) > 0;
    for (const Formula& p :
         joins_sides ? family.on_box(box_axis(problem, a), m) : family.elsewhere({x[a], xi[a]}, m))
      basis.add(p);
  }
  for (int k = 0; k < m; ++k) basis.add(omega.function * basis.factors[1 + k]);
  for (const std::vector<int>& exponents : total_degree(d, degree)) {
    Basis::Function& function =
        basis.functions.emplace_back(Basis::Function{.along = std::array{0, 0, 0}});
    for (int a = 0; a < d; ++a) {
      function.level += (*function.along)[a] = exponents[a];
      function.factors[a] = 1 + (a == 0 ? d : a) * m + exponents[a];  // The first has ω in it.
    }
  }
  if (corners) add_corner_terms(basis, problem, degree);
  if (corners && joined) add_blunt_terms(basis, problem, degree);
  if (const auto* ring = std::get_if<Annulus>(&domain); ring && corners) {
    add_hole_terms(basis, *ring, degree);
  }
  if (corners && std::holds_alternative<Perforated>(domain)) add_multipoles(basis, problem, degree);
  basis.sort();
  return basis;
}

NodalFunctions nodal_functions(const PosedProblem& problem, const std::vector<double>& vertices,
                               int degree) {
  // Equal steps are the textbook's nodes, and Lobatto's keep a high degree well conditioned.
  const Array unit = degree <= 3 ? Array(Array::LinSpaced(degree + 1, 0, 1))
                                 : Array(gauss_lobatto(degree + 1, 0, 1).points);
  const Formula x = Formula::variable("x");
  const int cells = static_cast<int>(vertices.size()) - 1;
  NodalFunctions all{std::vector<Formula>(cells * degree + 1),
                     std::vector<double>(cells * degree + 1)};
  for (int cell = 0; cell < cells; ++cell) {
    const double from = vertices[cell], to = vertices[cell + 1];
    const Formula t = (x - from) / (to - from);
    const Formula within =
        (cell == 0 ? 1 : less_equal(from, x)) * (cell + 1 == cells ? 1 : less(x, to));
    const std::vector<Formula> shapes = lagrange_formulas(t, unit);
    for (int i = 0; i <= degree; ++i) {
      all.functions[cell * degree + i] =
          select(within, shapes[i], all.functions[cell * degree + i]);
      all.nodes[cell * degree + i] = from + (to - from) * unit[i];
    }
  }
  if (problem.conditions[0].periodic) {
    all.functions[0] = all.functions[0] + all.functions.back();
    all.functions.pop_back();
    all.nodes.pop_back();
  }
  for (const int end : {1, 0}) {
    if (problem.conditions[end].natural) continue;
    const auto index = end * (std::ssize(all.nodes) - 1);
    all.lift =
        all.lift + substitute(problem.conditions[end].value, {{"x", vertices[end * cells]}}) *
                       all.functions[index];
    all.functions.erase(all.functions.begin() + index);
    all.nodes.erase(all.nodes.begin() + index);
  }
  return all;
}

Basis listed_basis(const PosedProblem& problem, const std::vector<Formula>& functions) {
  Basis basis{.factors = functions};
  for (int i = 0; i < std::ssize(functions); ++i) basis.functions.push_back({i + 1, {i, -1, -1}});
  const double per_axis = std::pow(functions.size(), 1.0 / dimension(problem.domain));
  basis.resolution = {static_cast<int>(2 * per_axis) + 4, all_switches(functions)};
  for (const Corner& corner : singular_corners(problem)) {
    basis.resolution.singularities.push_back({corner.wedge.tip});
  }
  return basis;
}

}  // namespace ritzkit::dirichlet
