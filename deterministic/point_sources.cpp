#include <ritzkit/deterministic/domain/groups.hpp>
#include <ritzkit/deterministic/outputs/flux.hpp>
#include <ritzkit/deterministic/plan.hpp>
#include <ritzkit/deterministic/point_sources.hpp>
#include <ritzkit/deterministic/problem/samples.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace ritzkit::dirichlet {
namespace {

constexpr std::size_t most_sources = 100;

/// Of the domain. A source nearer than this to the boundary or to a jump is meant to be on it.
constexpr double touching = 1e-9;

/// Points on the surface of a cube about a point, pulled in to a sphere.
Points shell(const Points& centre, double radius) {
  constexpr int per_axis = 16;  // Even, so that none lies in a plane through the centre.
  const Rule line{Array::LinSpaced(per_axis, -1, 1), Array::Ones(per_axis)};
  const Points cube = tensor_product(std::vector(centre.cols(), line)).points;
  const Array length = cube.square().rowwise().sum().sqrt();
  return (cube.colwise() * (radius / length)).rowwise() + centre.row(0);
}

[[noreturn]] void refuse_source(const PosedProblem& problem, const Points& at,
                                std::string_view why) {
  throw InputError(problem.location, fmt::format("the load at {} {}", point_text(at), why));
}

/// The share of the full angle that the domain fills about a source. It is 0 where φ is
/// prescribed, for the support bears such a load.
double share_of_angle(const PosedProblem& problem, const Points& at) {
  const Domain& domain = problem.domain;
  const double near = touching * diameter(domain);
  if (!contains(domain, at, near)[0]) {
    refuse_source(problem, at, "is outside the domain. Move it inside.");
  }
  const std::vector<bool> inside = contains(domain, shell(at, near));
  if (std::ranges::all_of(inside, std::identity())) return 1;
  const auto* box = std::get_if<Box>(&domain);
  double share = 1;
  for (int part = 0; box && part < std::ssize(problem.conditions); ++part) {
    if (std::abs(at(part / 2) - box->axes[part / 2][part % 2]) > near) continue;
    if (problem.conditions[part].periodic) box = nullptr;
    share *= problem.conditions[part].natural ? 0.5 : 0;
  }
  if (box) return share;
  refuse_source(problem, at,
                "is on the boundary, where only a side of a box that is not periodic takes one. "
                "Move it inside, or give it as a flux over a short stretch.");
}

/// The radius of a ball about the source in which k does not jump; infinite if it never does.
double plain_radius(const PosedProblem& problem, const Points& at) {
  const Domain& domain = problem.domain;
  std::vector<Formula> levels = switches(problem.conductivity);
  if (const std::optional<Formula> zone = zone_in(problem.conductivity))
    levels.push_back(*zone - evaluate(*zone, domain, at)(0));
  const bool periodic = std::ranges::any_of(problem.conditions, &Condition::periodic);
  if (levels.empty() && !periodic) return HUGE_VAL;

  double radius = diameter(domain) / 2;
  for (int part = 0; part < std::ssize(problem.conditions); ++part) {
    if (!problem.conditions[part].periodic) continue;
    radius = std::min(radius, std::abs(at(part / 2) - bounds(domain).axes[part / 2][part % 2]));
  }
  const Program jumps(levels, coordinates(domain));
  const auto is_plain = [&](double within) {
    constexpr int shells = 32;
    const Points side = jumps(at).sign();
    for (int i = 1; i <= shells; ++i) {
      if (((jumps(shell(at, within * i / shells)).sign().rowwise() - side.row(0)) != 0).any())
        return false;
    }
    return true;
  };
  constexpr double shrink = 0.8, margin = 1.05;  // The margin is for what lies between the samples.
  while (!levels.empty() && !is_plain(margin * radius)) {
    radius *= shrink;
    if (radius > touching * diameter(domain)) continue;
    refuse_source(problem, at, "is where the conductivity jumps. Move it into one material.");
  }
  return radius;
}

/// A function G with −∇²G = δ − spread, both in terms of s = r².
struct Fundamental {
  Formula function, spread;
};

/// With a finite radius R, G vanishes outside that ball. It is then the fundamental solution less
/// its Taylor polynomial in s about R², which leaves a smooth spread of unit mass.
Fundamental fundamental_solution(int dimension, const Formula& s, double radius) {
  constexpr int smoothness = 6;  // Enough for the elements, and for some eight digits by Ritz.
  const Formula t = Formula::variable("s");
  const Formula whole = dimension == 2 ? -call("log", {t}) / (4 * std::numbers::pi)
                                       : 1 / (4 * std::numbers::pi * call("sqrt", {t}));
  if (!std::isfinite(radius)) return {substitute(whole, {{"s", s}}), 0};

  const double edge = radius * radius;
  Formula taylor, coefficient = whole;
  for (int n = 0; n <= smoothness; ++n) {
    taylor = taylor + substitute(coefficient, {{"s", edge}}) * pow(t - edge, n);
    coefficient = derivative(coefficient, "s") / (n + 1);
  }
  const Formula slope = derivative(taylor, "s");
  const Formula laplacian = 4 * t * derivative(slope, "s") + 2 * dimension * slope;
  const auto in_ball = [&](const Formula& f) {
    return select(less(s, edge), substitute(f, {{"s", s}}), 0);
  };
  return {in_ball(whole - taylor), in_ball(-laplacian)};
}

/// √(k(at) / k) to first order. With this factor in S, what is left of the source has no 1/r.
Formula slope_correction(const Formula& k, const std::map<std::string, Formula>& at) {
  Formula factor = 1;
  for (const auto& [axis, place] : at) {
    const Formula rate = substitute(derivative(k, axis), at) / (2 * substitute(k, at));
    if (!std::isfinite(rate.constant().value_or(0))) return 1;
    factor = factor - rate * (Formula::variable(axis) - place);
  }
  return factor;
}

/// What the singular part of a source depends on, beside the data.
struct Surroundings {
  double share = 1;  ///< Of the full angle.
  double radius = HUGE_VAL;
};

Surroundings surroundings_of(const PointSource& source, const PosedProblem& problem) {
  const int d = dimension(problem.domain);
  if (std::ssize(source.at) != d || d == 1) {
    throw InputError(problem.location,
                     fmt::format("a point source needs {} coordinates, and two or "
                                 "three dimensions. In one, give it as a load.",
                                 d));
  }
  const Points at = Points::Map(source.at.data(), 1, d);
  const double share = share_of_angle(problem, at);
  if (share == 0 || source.value == 0) return {0};
  if (!(evaluate(problem.conductivity, problem.domain, at)(0) > 0))
    refuse_source(problem, at, "is where the conductivity vanishes. Move it.");
  return {share, plain_radius(problem, at)};
}

/// Takes one source out of the problem for w, and adds it to S.
void subtract(const VariableLoad& source, const Surroundings& surroundings, SplitProblem& split) {
  const auto [share, radius] = surroundings;
  if (share == 0) return;
  PosedProblem& regular = split.regular;
  const Domain& domain = regular.domain;
  const int d = dimension(domain);
  const Formula& k = regular.conductivity;
  std::map<std::string, Formula> at;
  Formula s;
  for (int a = 0; const std::string& axis : coordinates(domain)) {
    at[axis] = source.at[a++];
    s = s + pow(Formula::variable(axis) - at[axis], 2);
  }
  const Formula strength = source.value / (share * substitute(k, at));
  // The data must be finite at every point, the source included.
  const Fundamental blunt =
      fundamental_solution(d, s + std::pow(touching * diameter(domain), 2), radius);
  const Formula factor = strength * slope_correction(k, at);
  const Formula singular = factor * blunt.function;

  // f − (−∇·(k∇S) + cS), without the δ.
  regular.source = regular.source + k * factor * blunt.spread - regular.reaction * singular;
  for (const std::string& axis : coordinates(domain)) {
    const Formula carried = k * derivative(factor, axis);
    regular.source =
        regular.source + derivative(carried, axis) * blunt.function +
        (factor * derivative(k, axis) + 2 * carried) * derivative(blunt.function, axis);
  }
  for (Condition& condition : regular.conditions) {
    if (condition.periodic) continue;
    const Formula its_own =
        condition.natural ? k * normal_derivative(singular, domain) + condition.transfer * singular
                          : singular;
    condition.value = condition.value - its_own;
  }
  if (regular.exact) regular.exact = *regular.exact - singular;
  split.singular.known =
      split.singular.known + factor * fundamental_solution(d, s, radius).function;
  constexpr double tip =
      0.02;  // Of the domain. A smaller ball holds 10⁻³ of ∫ S, and is integrated to 10⁻³.
  const Formula rounded = s + std::pow(tip * diameter(domain), 2);
  split.singular.blunted =
      split.singular.blunted + factor * fundamental_solution(d, rounded, HUGE_VAL).function;
}

}  // namespace

SplitProblem split_off_sources(const PosedProblem& problem) {
  if (problem.functional || problem.eigenproblem || !problem.has_functional) {
    throw InputError(
        problem.location,
        "a load at a point of the plane or of space needs the equation −∇·(k∇φ) + cφ = "
        "f, and no modes. Spread it over a small region instead.");
  }
  if (problem.point_sources.size() > most_sources) {
    throw InputError(problem.location,
                     fmt::format("there are {} loads, and the limit is {}. Give them as a source.",
                                 problem.point_sources.size(), most_sources));
  }
  SplitProblem split{problem, {.sources = problem.point_sources}};
  split.regular.point_sources.clear();
  split.regular.notes.clear();
  for (const PointSource& source : problem.point_sources) {
    subtract({{source.at.begin(), source.at.end()}, source.value}, surroundings_of(source, problem),
             split);
  }
  examine_data(split.regular);
  return split;
}

SplitProblem split_off_sources(const PosedProblem& problem,
                               const std::vector<VariableLoad>& sources,
                               const PosedProblem& typical) {
  SplitProblem split{problem};
  for (const VariableLoad& source : sources) {
    PointSource fixed{.value = 1};
    for (const Formula& x : source.at) {
      if (x.constant()) fixed.at.push_back(*x.constant());
    }
    const bool moves = fixed.at.size() < source.at.size();
    subtract(source, moves ? Surroundings() : surroundings_of(fixed, typical), split);
  }
  return split;
}

Points SourcePotential::with_gradient(const Points& points) const {
  const std::vector<std::string> axes = position_variables(static_cast<int>(points.cols()));
  std::vector<Formula> jet = gradient(singular_, axes);
  jet.insert(jet.begin(), singular_);
  return regular_->with_gradient(points) + Program(jet, axes)(points);
}

void restore_sources(const Formula& singular, Series& series) {
  for (Row& row : series.rows) {
    if (auto regular = std::dynamic_pointer_cast<const Potential>(row.trial)) {
      row.trial = std::make_shared<SourcePotential>(singular, std::move(regular));
    }
    row.functional.reset();
    row.history.clear();
    row.upper_bound = row.lower_bound = false;
    Value kept = Value::Record{};  // The system that was solved is that of w.
    for (const auto& [name, value] : row.details.members()) {
      if (name != "coefficients" && name != "worked" && name != "system") kept.set(name, value);
    }
    row.details = kept;
  }
}

}  // namespace ritzkit::dirichlet
