#include <ritzkit/deterministic/problem/periodic.hpp>
#include <ritzkit/deterministic/ritz/holes.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace ritzkit::dirichlet {
namespace {

/// The boundary of one hole.
struct Rim {
  int part = 0;
  Complex center;     ///< Of a polygon, the mean of its vertices.
  double radius = 0;  ///< Of the circle that is as long.
  bool round = false;
};

std::vector<Rim> rims(const Domain& domain) {
  std::vector<Rim> all;
  int part = static_cast<int>(parts(outline_of(domain)).size());
  for (const Hole& hole : std::get<Perforated>(domain).holes) {
    Rim& rim = all.emplace_back(Rim{part++});
    if (const auto* circle = std::get_if<Circle>(&hole)) {
      rim = {rim.part, {circle->center[0], circle->center[1]}, circle->radius, true};
      continue;
    }
    const std::vector<Edge> sides = edges(Polygon{std::get<std::vector<Vertex>>(hole)});
    for (const Edge& side : sides) {
      rim.center += side.from / static_cast<double>(sides.size());
      rim.radius += std::abs(side.to - side.from) / (2 * std::numbers::pi);
    }
  }
  return all;
}

std::vector<Wall> walls_of(const Rim& rim, const PosedProblem& problem,
                           const std::vector<Complex>& cuts = {}) {
  std::vector<Wall> own = walls(problem, cuts);
  std::erase_if(own, [&](const Wall& wall) { return wall.part != rim.part; });
  return own;
}

/// A polygon's nearness is scaled so that far away it is like a circle's, a² / (r² − a²).
Formula hole_factor(const PosedProblem& problem, const Rim& rim) {
  if (problem.conditions[rim.part].natural) return 1;
  const Formula bubble = periodic_bubble(problem, rim.center);
  if (rim.round) {
    const Formula level = norm(local(rim.center, rim.radius)) - 1;
    return level / (level + bubble);
  }
  Formula nearness;
  for (const Wall& wall : walls_of(rim, problem)) nearness = nearness + wall.nearness;
  return 1 / (1 + rim.radius / 2 * bubble * nearness);
}

/// For each hole, the periodic function that vanishes on all walls but its own.
std::vector<Formula> weights_of_others(const PosedProblem& problem, const std::vector<Rim>& all) {
  std::vector<Formula> factors, others;
  Formula before = weight(on_outline(problem)).function, after = 1;
  for (const Rim& rim : all) {
    others.push_back(before * periodic_bubble(problem, rim.center));
    before = before * factors.emplace_back(hole_factor(problem, rim));
  }
  for (std::size_t i = all.size(); i-- > 0; after = after * factors[i])
    others[i] = others[i] * after;
  return others;
}

/// At which levels the terms of a hole join the basis.
struct Schedule {
  double per_pole = 1;   ///< For each power of 1/z.
  double per_power = 2;  ///< For each power of z or z̄ that multiplies a term.
};

/// Each multipole gains a factor of about the radius over the distance to the next edge, so a small
/// hole needs few. Many holes must do with fewer terms each, or the matrix would be all theirs.
Schedule schedule_for(const Rim& rim, const std::vector<Edge>& all) {
  constexpr double levels_per_e_fold = 1.5;  // What the polynomials take to gain as much.
  double nearest = HUGE_VAL, circles = 1;
  for (const Edge& edge : all) {
    if (edge.part == rim.part) continue;
    nearest = std::min(nearest, distance(rim.center, edge));
    if (edge.curve && edge.curve->b < 0) ++circles;
  }
  const double delay = std::sqrt(circles);
  return {std::max(delay, levels_per_e_fold * std::log(nearest / rim.radius)), 2 * delay};
}

/// The harmonic function outside a circle that has the values of f on it, if a short Fourier series
/// gives them to within `noise`.
std::optional<Formula> harmonic_outside(const Formula& f, const Formula& noise, const Rim& rim) {
  constexpr int samples = 509, most_waves = 160;  // A prime, so that no likely wave hides.
  const Complex first = std::polar(1.0, 1.0);     // Nor is a sample at a likely jump.
  std::vector<Complex> turns, points;
  for (int j = 0; j < samples; ++j) {
    turns.push_back(std::polar(1.0, 2 * std::numbers::pi * j / samples));
    points.push_back(rim.center + rim.radius * first * turns.back());
  }
  const Points values = Program({f, noise}, {"x", "y"})(as_points(points));
  if (!values.allFinite()) return std::nullopt;

  // f = Re Σ cₖ e^(−ikθ). A position on a small circle far from the origin has fewer digits.
  const double negligible = values.col(1).maxCoeff() * (1 + std::abs(rim.center) / rim.radius);
  std::vector<Complex> series(samples / 2);
  for (int k = 0; k < std::ssize(series); ++k) {
    for (int j = 0; j < samples; ++j) series[k] += values(j, 0) * turns[j * k % samples];
    series[k] *= (k == 0 ? 1.0 : 2.0) / samples;
  }
  while (!series.empty() && std::abs(series.back()) <= negligible) series.pop_back();
  if (std::ssize(series) > most_waves) return std::nullopt;

  const ComplexFormula u = local(rim.center, rim.radius * first),
                       inverse{u.re / norm(u), -u.im / norm(u)};
  ComplexFormula sum;
  for (auto c = series.rbegin(); c != series.rend(); ++c) {
    sum = sum * inverse;
    sum = {sum.re + c->real(), sum.im + c->imag()};
  }
  return sum.re;
}

}  // namespace

PosedProblem on_outline(PosedProblem problem) {
  problem.domain = outline_of(problem.domain);
  problem.conditions.resize(parts(problem.domain).size());
  return problem;
}

Formula periodic_bubble(const PosedProblem& problem, Complex one_at) {
  Formula product = 1;
  for (const int axis : periodic_axes(problem)) {
    const auto [from, to] = bounds(problem.domain).axes[axis];
    const Formula x = position(problem.domain)[axis];
    const double there = axis == 0 ? one_at.real() : one_at.imag();
    product = product * (x - from) * (to - x) / ((there - from) * (to - there));
  }
  return product;
}

Weight perforated_weight(const PosedProblem& problem) {
  Weight omega = weight(on_outline(problem));
  bool cones = omega.degree == 0 && !omega.function.constant();
  for (const Rim& rim : rims(problem.domain)) {
    omega.function = omega.function * hole_factor(problem, rim);
    if (!rim.round && !problem.conditions[rim.part].natural) cones = true;
  }
  omega.degree = cones ? 0 : std::max(omega.degree, 2);
  return omega;
}

/// With z from the center, φ is a smooth function plus a series in ln r and z⁻ᵏ. The other walls'
/// weight divides that, and so brings in z⁻ᵏ z̄^q and zᵖ z̄^q ln r. On a wall, ω itself has a
/// factor r⁻² that stands in for one power of each.
void add_multipoles(Basis& basis, const PosedProblem& problem, int degree) {
  const std::vector<Edge> all = edges(problem.domain);
  const std::vector<Rim> holes = rims(problem.domain);
  const std::vector<Formula> others = weights_of_others(problem, holes);
  for (std::size_t i = 0; i < holes.size(); ++i) {
    const Rim& rim = holes[i];
    if (!rim.round) continue;
    const Schedule schedule = schedule_for(rim, all);
    const auto level_of = [&](int poles, int powers) {
      return static_cast<int>(schedule.per_pole * poles + schedule.per_power * powers);
    };
    const ComplexFormula u = local(rim.center, rim.radius);
    const Formula r = call("sqrt", {norm(u)});
    const double per_wave = std::min(schedule.per_pole, schedule.per_power);
    const std::vector<int> waves =
        add_waves(basis, {u.re / r, u.im / r}, static_cast<int>((degree + 1) / per_wave) + 1);
    const auto add = [&](int level, int first, const Formula& radial, int m) {
      const int factor = basis.add(radial);
      for (int k = std::max(0, 2 * m - 1); k <= 2 * m; ++k)
        basis.functions.push_back({level, {first, factor, waves[k]}});
    };

    const int weighted = basis.add(basis.factors[0] * periodic_bubble(problem, rim.center));
    const int more_waves = problem.conditions[rim.part].natural ? 0 : 1;
    for (int k = 1; level_of(k, 0) <= degree; ++k) {
      for (int q = 0; level_of(k, q) <= degree; ++q) {
        const int m = k + q + more_waves;
        add(level_of(k, q), weighted, pow(r, m - 2 * k), m);
      }
    }
    const int logarithm = basis.add(others[i] * call("log", {r}));
    for (int n = 0; level_of(0, n) <= degree; ++n) {
      for (int m = n; m >= 0; m -= 2) add(level_of(0, n), logarithm, pow(r, n), m);
    }
  }
}

Formula lift_of_holes(const PosedProblem& problem, const Formula& so_far,
                      const std::vector<Complex>& cuts) {
  const std::vector<Rim> holes = rims(problem.domain);
  const std::vector<Formula> others = weights_of_others(problem, holes);
  // Of the values. Taking out a jump has cost digits.
  const double round_off = cuts.empty() ? 1e-14 : 1e-11;
  Formula sum;
  for (std::size_t i = 0; i < holes.size(); ++i) {
    const Condition& condition = problem.conditions[holes[i].part];
    const Formula wanted = (condition.value - so_far) / others[i];
    if (condition.natural || wanted.is(0)) continue;
    const Formula noise =
        round_off * call("sqrt", {pow(condition.value, 2) + pow(so_far, 2)}) / others[i];
    std::optional<Formula> extended;
    if (holes[i].round) extended = harmonic_outside(wanted, noise, holes[i]);
    if (!extended) {
      extended = blend(walls_of(holes[i], problem, cuts), [&](int) { return wanted; });
    }
    sum = sum + others[i] * *extended;
  }
  return sum;
}

}  // namespace ritzkit::dirichlet
