#include <ritzkit/common/basis/polynomials.hpp>
#include <ritzkit/common/basis/space.hpp>
#include <ritzkit/common/formula/products.hpp>
#include <ritzkit/deterministic/domain/crossings.hpp>
#include <ritzkit/deterministic/equation/divergence.hpp>
#include <ritzkit/deterministic/ritz/basis.hpp>
#include <ritzkit/deterministic/ritz/geometry.hpp>
#include <ritzkit/deterministic/weighted/trial.hpp>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet {
namespace {

using Ends = std::array<double, 2>;
using Conditions = std::vector<PointCondition>;

/// `miss_of` for many functions at once.
Array misses_of(const PointCondition& condition, const std::vector<Formula>& functions, bool lift,
                const Ends& ends) {
  constexpr double round_off = 1e-10;  // Of the same terms anywhere, as in sin(100π).
  constexpr int elsewhere = 12;
  const std::vector<std::string> jet = jet_variables(1, condition.order);
  const auto terms = std::ssize(condition.terms);
  Points x(terms + elsewhere, 1);
  x.bottomRows(elsewhere) = gauss_legendre(elsewhere, ends[0], ends[1]).points;
  for (Index t = 0; t < terms; ++t) x(t) = condition.terms[t].at;
  const Matrix table =
      FormulaSpace(functions, {"x"}, condition.order).table(x, std::ssize(functions));
  Array sum = Array::Zero(table.cols()), size = sum;
  for (Index t = 0; t < terms; ++t) {
    const Formula& formula = condition.terms[t].formula;
    if (lift)
      sum += at_jet(formula, jet, std::vector<Formula>(jet.size())).constant().value_or(NAN);
    for (Index c = 0; c < std::ssize(jet); ++c) {
      const double factor = derivative(formula, jet[c]).constant().value_or(NAN);
      if (factor == 0) continue;
      const auto values = table.middleRows(c * x.rows(), x.rows()).array();
      sum += factor * values.row(t).transpose();
      size += std::abs(factor) * values.abs().colwise().maxCoeff().transpose();
    }
  }
  return (sum.abs() <= round_off * size).select(0, sum);
}

/// Makes the functions meet a condition, at the cost of one of them. Each that misses it is
/// combined with the last before it that does, which keeps an orthogonal family well conditioned.
/// The lift, if there is one, is corrected by the first.
void impose(const PointCondition& condition, const Ends& ends, std::vector<Formula>& functions,
            Formula* lift = nullptr) {
  const Array misses = misses_of(condition, functions, false, ends);
  std::vector<Formula> kept;
  std::optional<Index> last;
  for (Index k = 0; k < misses.size(); ++k) {
    if (misses[k] == 0) {
      kept.push_back(functions[k]);
      continue;
    }
    if (last) {
      kept.push_back(functions[k] - misses[k] / misses[*last] * functions[*last]);
    } else if (lift) {
      *lift = *lift - miss_of(condition, *lift, true, ends) / misses[k] * functions[k];
    }
    last = k;
  }
  functions = std::move(kept);
}

/// The polynomial of the lowest degree that meets the conditions.
Formula lowest_lift(const Conditions& conditions, const Ends& ends) {
  constexpr int spare = 3;  // Conditions on high derivatives alone cannot use the first powers.
  std::vector<Formula> powers;
  for (int k = 0; k < std::ssize(conditions) + spare; ++k)
    powers.push_back(pow(Formula::variable("x") - ends[0], k));
  Formula lift;
  for (const PointCondition& condition : conditions) impose(condition, ends, powers, &lift);
  return simplified(lift);
}

/// Whether the condition prescribes just this derivative at this point.
bool prescribes(const PointCondition& condition, double at, int order) {
  return condition.terms.size() == 1 && condition.terms[0].at == at && condition.order == order &&
         variables(condition.terms[0].formula).size() == 1;
}

/// Ritz's functions along an axis, made to meet the conditions with zero data.
std::vector<Formula> axis_family(const std::string& kind, const Ends& ends,
                                 const Conditions& conditions, int count) {
  const auto has = [&](double at, int order) {
    return std::ranges::any_of(conditions,
                               [&](const auto& each) { return prescribes(each, at, order); });
  };
  PosedProblem line;
  line.domain = Box{{ends}};
  line.conditions = {{.natural = !has(ends[0], 0)}, {.natural = !has(ends[1], 0)}};
  std::vector<Formula> family =
      box_basis(line, kind, count - 1 + static_cast<int>(conditions.size())).factors;
  const Formula x = Formula::variable("x");
  for (Formula& f : family) {  // A clamped end makes the zero a double one.
    if (has(ends[0], 0) && has(ends[0], 1)) f = (x - ends[0]) * f;
    if (has(ends[1], 0) && has(ends[1], 1)) f = (ends[1] - x) * f;
  }
  for (const PointCondition& condition : conditions) impose(condition, ends, family);
  family.resize(count);
  return family;
}

/// The weak form cannot be integrated up to a pole unless the natural condition holds there.
bool has_pole_at(const ResidualForm& form, double at) {
  return std::ranges::any_of(form.weak->inside, [&](const Formula& factor) {
    return !std::isfinite(*for_ordinary_unknown(substitute(factor, {{"x", at}})).constant());
  });
}

/// The conditions that the trial function is to meet if it can. Without a weak form that is all.
Conditions wanted_conditions(const ResidualForm& form, Weighting weighting) {
  Conditions all = form.essential;
  for (const PointCondition& each : form.natural) {
    if (weighting != Weighting::galerkin || has_pole_at(form, each.terms[0].at))
      all.push_back(each);
  }
  return all;
}

/// Hat functions at the breaks, and on each piece the integrals of Legendre's polynomials.
std::vector<Formula> pieced_family(const std::vector<double>& breaks, int degree) {
  const Formula x = Formula::variable("x");
  const std::size_t pieces = breaks.size() - 1;
  std::vector<Formula> family(breaks.size());
  for (std::size_t i = 0; i < pieces; ++i) {
    const Formula within =
        (i == 0 ? 1 : less_equal(breaks[i], x)) * (i + 1 == pieces ? 1 : less(x, breaks[i + 1]));
    const Formula t = (x - breaks[i]) / (breaks[i + 1] - breaks[i]);
    family[i] = select(within, 1 - t, family[i]);
    family[i + 1] = select(within, t, 0);
    for (const Formula& p : ultraspherical(2 * t - 1, degree + 1, 1))
      family.push_back(select(within, t * (1 - t) * p, 0));
  }
  return family;
}

WeightedTrial interval_trial(const PosedProblem& problem, const ResidualForm& form,
                             const WeightedResidual& method, int size) {
  const Ends ends = bounds(problem.domain).axes[0];
  const Ritz& basis = method.basis;
  const bool own = !basis.functions.empty(), pieced = is_pieced(problem, form, method);
  WeightedTrial trial;
  if (own) trial.functions.assign(basis.functions.begin(), basis.functions.begin() + size);
  Conditions built_in;
  for (const PointCondition& each : wanted_conditions(form, method.weighting)) {
    bool met = each.linear() && (!pieced || each.order == 0);
    if (met && own) met = (misses_of(each, trial.functions, false, ends) == 0).all();
    (met ? built_in : trial.open).push_back(each);
  }
  trial.lift = basis.lift ? *basis.lift : lowest_lift(built_in, ends);
  if (own) {
    trial.resolution = listed_basis(problem, trial.functions).resolution;
  } else if (pieced) {
    trial.breaks = piece_ends(problem, form);
    trial.functions = pieced_family(trial.breaks, size);
    for (const PointCondition& each : built_in) impose(each, ends, trial.functions);
    constexpr int least_share = 8;  // The shortest piece gets this part of the points.
    trial.resolution.points = least_share * (size + 4);
    for (const double x : trial.breaks)
      trial.resolution.switches.push_back(Formula::variable("x") - x);
  } else {
    const bool weak = method.weighting == Weighting::galerkin;
    const int spare = weak ? 0 : static_cast<int>(trial.open.size());
    trial.functions = axis_family(basis.basis, ends, built_in, size + 1 + spare);
    trial.resolution.points = 2 * (size + form.order);
  }
  if (method.weighting == Weighting::galerkin && form.weak) trial.open.clear();
  return trial;
}

/// What the functions along an axis of a box must meet at its two faces.
Conditions face_conditions(const PosedProblem& problem, const ResidualForm& form,
                           Weighting weighting, int axis) {
  const Ends ends = bounds(problem.domain).axes[axis];
  const std::vector<std::string> jet = jet_variables(1, highest_order);
  const bool weak = weighting == Weighting::galerkin;
  Conditions all;
  for (int order = 0; order < (weak ? form.order / 2 : form.order); ++order) {
    const Formula component = Formula::variable(jet[order]);
    if (problem.conditions[2 * axis].periodic)
      all.push_back({{{ends[0], -component}, {ends[1], component}}, order});
    for (int side = 0; side < 2; ++side) {
      const Condition& condition = problem.conditions[2 * axis + side];
      const bool vanishes[] = {!condition.natural, condition.clamped, condition.supported, false};
      if (vanishes[order]) all.push_back({{{ends[side], component}}, order});
    }
  }
  return all;
}

WeightedTrial box_trial(const PosedProblem& problem, const ResidualForm& form,
                        const WeightedResidual& method, int degree) {
  const std::vector<std::string> axes = coordinates(problem.domain);
  int spare = 0;  // For the equations on the faces, beside at least one inside.
  for (std::size_t a = 0; a < axes.size() && method.weighting != Weighting::galerkin; ++a) {
    const auto faces = std::span(problem.conditions).subspan(2 * a, 2);
    const auto is_open = [](const Condition& each) { return each.natural && !each.periodic; };
    spare = std::max(spare, static_cast<int>(std::ranges::count_if(faces, is_open)));
  }
  WeightedTrial trial{.per_axis = degree + 1 + spare};
  struct Product {
    int level;
    Formula function;
  };
  std::vector<Product> products{{0, 1}};
  for (int a = 0; a < std::ssize(axes); ++a) {
    std::vector<Product> longer;
    for (int k = 0; const Formula& f : axis_family(
                        method.basis.basis, bounds(problem.domain).axes[a],
                        face_conditions(problem, form, method.weighting, a), trial.per_axis)) {
      const Formula factor = substitute(f, {{"x", Formula::variable(axes[a])}});
      for (const auto& [level, function] : products)
        longer.push_back({std::max(level, k), function * factor});
      ++k;
    }
    products = std::move(longer);
  }
  std::ranges::stable_sort(products, {}, &Product::level);
  for (const Product& each : products) trial.functions.push_back(each.function);
  trial.resolution.points = trial.per_axis + form.order;
  if (method.basis.basis != Ritz{}.basis) trial.resolution.points *= 2;
  return trial;
}

}  // namespace

double miss_of(const PointCondition& condition, const Formula& function, bool lift,
               const std::array<double, 2>& ends) {
  return misses_of(condition, {function}, lift, ends)[0];
}

std::vector<int> given_sizes(const PosedProblem& problem, const ResidualForm& form,
                             const WeightedResidual& method) {
  const Ritz& basis = method.basis;
  std::vector<int> sizes = basis.degree;
  for (const int terms : basis.terms) sizes.push_back(basis.functions.empty() ? terms - 1 : terms);
  if (!sizes.empty()) return sizes;
  for (int n = 1; n <= std::ssize(basis.functions); ++n) sizes.push_back(n);
  if (!sizes.empty() || method.points.empty()) return sizes;
  if (dimension(problem.domain) == 1) return {static_cast<int>(method.points.size()) - 1};
  int degree = 0;
  while (weighted_trial(problem, form, method, degree).size() < std::ssize(method.points)) ++degree;
  return {degree};
}

bool is_pieced(const PosedProblem& problem, const ResidualForm& form,
               const WeightedResidual& method) {
  const Ritz& basis = method.basis;
  if (method.weighting == Weighting::least_squares || !method.points.empty()) return false;
  constexpr std::size_t most_breaks = 40;
  const bool unspecified = basis.functions.empty() && basis.degree.empty() && basis.terms.empty() &&
                           basis.basis == Ritz{}.basis;
  if (!unspecified || dimension(problem.domain) > 1 || form.order != 2 || !form.weak) return false;
  const std::size_t breaks = piece_ends(problem, form).size();
  return breaks > 2 && breaks <= most_breaks;
}

std::vector<double> piece_ends(const PosedProblem& problem, const ResidualForm& form) {
  // Shares of the interval. A polynomial crowds its zeros at the ends, so it follows a far thinner
  // layer there than inside.
  constexpr double thin_at_end = 1.0 / 500, thin_inside = 1.0 / 50, distinct = 1e-9;
  constexpr double first_piece = 8, growth = 6;  // In widths of a layer, and from piece to piece.
  std::vector<double> ends = break_points(problem);
  const double from = ends.front(), to = ends.back(), length = to - from;
  const auto add = [&](double x) {
    const auto is_near = [&](double end) { return std::abs(end - x) < distinct * length; };
    if (x > from && x < to && std::ranges::none_of(ends, is_near)) ends.push_back(x);
  };
  if (problem.features.finest() < thin_inside * length) {
    for (const double x : problem.features.layers_across(0)) add(x);
  }
  for (const double end : {from, to}) {
    // Near the end, a₂u″ + a₁u′ + a₀u has solutions that change over |a₂/a₁| or √|a₂/a₀|.
    const auto coefficient = [&](const char* component) {
      const Formula here = substitute(derivative(form.residual, component), {{"x", end}});
      return std::abs(*for_ordinary_unknown(here).constant());
    };
    const double width = std::min(coefficient("u_xx") / coefficient("u_x"),
                                  std::sqrt(coefficient("u_xx") / coefficient("u")));
    if (!(width > distinct * length && width < thin_at_end * length)) continue;
    for (double depth = first_piece * width; depth < length / growth; depth *= growth)
      add(end == from ? from + depth : to - depth);
  }
  std::ranges::sort(ends);
  return ends;
}

WeightedTrial weighted_trial(const PosedProblem& problem, const ResidualForm& form,
                             const WeightedResidual& method, int size) {
  if (dimension(problem.domain) == 1) return interval_trial(problem, form, method, size);
  const Ritz& basis = method.basis;
  WeightedTrial trial;
  if (!basis.functions.empty()) {
    trial.functions.assign(basis.functions.begin(), basis.functions.begin() + size);
    trial.resolution = listed_basis(problem, trial.functions).resolution;
  } else if (std::holds_alternative<Box>(problem.domain)) {
    trial = box_trial(problem, form, method, size);
  } else {
    // The second derivatives of a corner term have no finite square. Those for a round hole do.
    const bool admissible = method.weighting == Weighting::galerkin ||
                            (singular_corners(problem).empty() && blunt_corners(problem).empty());
    const bool corners = basis.corners && form.order == 2 && admissible;
    const Basis found = weighted_basis(problem, basis.basis, size, corners);
    const Formula omega = problem.conditions[0].clamped ? found.factors[0] : 1;
    for (Index i = 0; i < found.count(size); ++i)
      trial.functions.push_back(omega * found.function(i));
    trial.resolution = found.resolution;
    trial.resolution.points += 2 * form.order;
  }
  const Lift lift = basis.lift ? Lift{*basis.lift, {.switches = switches(*basis.lift)}}
                               : boundary_lift(problem, Samples(problem));
  trial.lift = lift.function;
  std::ranges::copy(lift.resolution.switches, std::back_inserter(trial.resolution.switches));
  std::ranges::copy(lift.resolution.singularities,
                    std::back_inserter(trial.resolution.singularities));
  trial.resolution.points = std::max(trial.resolution.points, lift.resolution.points);
  return trial;
}

}  // namespace ritzkit::dirichlet
