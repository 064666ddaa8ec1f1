#include <ritzkit/common/basis/polynomials.hpp>
#include <ritzkit/common/formula/products.hpp>
#include <ritzkit/common/formula/rewrite.hpp>
#include <ritzkit/deterministic/domain/crossings.hpp>
#include <ritzkit/deterministic/fem/mesh/fitted.hpp>
#include <ritzkit/deterministic/inverse/moving.hpp>
#include <ritzkit/deterministic/problem/samples.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace ritzkit::dirichlet::inverse {
namespace {

/// Of the interval. No piece is shorter, so that a break may meet another or leave the domain. It
/// moves the solution by about this much, and costs as many digits.
constexpr double shortest_piece = 1e-8;

bool is_comparison(const Formula& node) {
  return node.op() == Op::less || node.op() == Op::less_equal;
}

void add_once(std::vector<Formula>& places, const Formula& place) {
  const auto is_same = [&](const Formula& other) { return same_formula(place, other); };
  if (std::ranges::none_of(places, is_same)) places.push_back(place);
}

/// The zeros of a level that is a polynomial in x of degree two at most. Where it has no real ones
/// they meet in between, and do no harm.
std::optional<std::vector<Formula>> zeros_of(const Formula& level) {
  const double degree = degree_in(level, {"x"});
  if (degree > 2) return std::nullopt;
  const auto at_origin = [](const Formula& f) { return substitute(f, {{"x", 0}}); };
  const Formula slope = derivative(level, "x");
  const Formula a = derivative(slope, "x") / 2, b = at_origin(slope), c = at_origin(level);
  if (slope.is(0)) return std::vector<Formula>();
  if (degree == 1) return std::vector{simplified(-c / b)};
  const Formula square = b * b - 4 * a * c;
  const Formula root = select(less(0, square), call("sqrt", {square}), 0);
  return std::vector{(-b - root) / (2 * a), (-b + root) / (2 * a)};
}

/// The functions of position and θ whose zeros are where the data may jump or kink. A whole number
/// steps wherever its argument passes a half.
std::vector<Formula> levels_in(const std::vector<Formula>& formulas, int dimension) {
  std::vector<Formula> levels;
  for (const Formula& node : nodes(formulas)) {
    if (!is_comparison(node) && node.op() != Op::round) continue;
    const Formula level = is_comparison(node)
                              ? node.arguments()[0] - node.arguments()[1]
                              : call("cos", {std::numbers::pi * node.arguments()[0]});
    const auto is_flat = [&](const std::string& x) { return derivative(level, x).is(0); };
    if (jet_order(level) >= 0 || std::ranges::all_of(position_variables(dimension), is_flat))
      continue;
    if (is_comparison(node) || has_parameters(level)) levels.push_back(level);
  }
  return levels;
}

std::vector<Formula> formulas_with_breaks(const Forms& forms, int dimension) {
  std::vector<Formula> all;
  for (const StatedTerm* term : forms.terms()) {
    if (term->at.empty() && (dimension > 1 || term->parts.empty())) all.push_back(term->f);
  }
  return all;
}

/// The function that has these values between the nodes.
Formula by_piece(std::span<const double> nodes, std::span<const Formula> values) {
  if (values.size() == 1) return values[0];
  const std::size_t half = values.size() / 2;
  return select(less(Formula::variable("x"), nodes[half]), by_piece(nodes, values.first(half)),
                by_piece(nodes.subspan(half), values.subspan(half)));
}

/// X(s), which takes the `nodes` to the `knots`. The variable s has the name x.
class PiecewiseMap {
 public:
  PiecewiseMap(const std::vector<double>& nodes, const std::vector<Formula>& knots, int degree)
      : degree_(degree) {
    const std::vector<Formula> fixed(nodes.begin(), nodes.end());
    const std::size_t pieces = nodes.size() - 1;
    const Formula start = by_piece(nodes, std::span(fixed).first(pieces));
    std::vector<Formula> widths, lengths, slopes, middles, limits;
    for (std::size_t j = 0; j < pieces; ++j) {
      widths.emplace_back(nodes[j + 1] - nodes[j]);
      lengths.push_back(knots[j + 1] - knots[j]);
      slopes.push_back(lengths[j] / widths[j]);
      middles.push_back((knots[j] + knots[j + 1]) / 2);
      limits.push_back(j + 1 < pieces ? knots[j + 1] : std::nextafter(nodes.back(), HUGE_VAL));
    }
    width_ = by_piece(nodes, widths);
    share_ = (Formula::variable("x") - start) / width_;
    low_ = by_piece(nodes, std::span(knots).first(pieces));
    limit_ = by_piece(nodes, limits);
    length_ = by_piece(nodes, lengths);
    slope_ = by_piece(nodes, slopes);
    middle_ = by_piece(nodes, middles);
    polynomials_ = ultraspherical(2 * share_ - 1, degree + 1, 0);
  }

  [[nodiscard]] const Formula& slope() const { return slope_; }

  /// f in s. A comparison of places is decided in the middle of the piece.
  [[nodiscard]] Formula operator()(const Formula& f) const {
    std::map<std::string, Formula> meanings{{"x", low_ + length_ * share_}};
    for (int k = 0; const std::string& name : jet_variables(1, highest_order)) {
      for (const std::string& each : {name, forward::test_variable(k)})
        meanings[each] = Formula::variable(each) / pow(slope_, k);
      ++k;
    }
    return rewrite(f, [&](const Formula& old, const Formula& now) {
      if (old.op() == Op::variable && meanings.contains(old.name())) return meanings.at(old.name());
      return is_comparison(old) && jet_order(old) < 0 ? substitute(old, {{"x", middle_}}) : now;
    });
  }

  /// K(s; a) = Σ (2n + 1) Pₙ(a) Pₙ(s) / width on the piece that a is in, and 0 elsewhere.
  [[nodiscard]] Formula kernel(const Formula& a) const {
    Formula sum;
    for (int n = 0;
         const Formula& p : ultraspherical(2 * (a - low_) / length_ - 1, degree_ + 1, 0)) {
      sum = sum + (2 * n + 1) * p * polynomials_[n];
      ++n;
    }
    return select(less_equal(low_, a) * less(a, limit_), sum / width_, 0);
  }

 private:
  int degree_;
  Formula width_, share_;  ///< Of the piece in s, and how much of it lies before s.
  Formula low_, limit_, length_, slope_, middle_;
  std::vector<Formula> polynomials_;
};

/// The ends, and between them all breaks in ascending order, whatever θ is.
std::vector<Formula> sorted_knots(double from, double to, const std::vector<double>& fixed,
                                  const std::vector<Formula>& moving) {
  const auto lesser = [](const Formula& a, const Formula& b) { return select(less(b, a), b, a); };
  const auto greater = [](const Formula& a, const Formula& b) { return select(less(a, b), b, a); };
  std::vector<Formula> knots{from};
  knots.insert(knots.end(), fixed.begin(), fixed.end());
  knots.emplace_back(to);
  for (const Formula& place : moving) {
    std::vector<Formula> more{from};
    for (std::size_t j = 1; j < knots.size(); ++j)
      more.push_back(greater(knots[j - 1], lesser(knots[j], place)));
    more.emplace_back(to);
    knots = std::move(more);
  }
  const double least = shortest_piece * (to - from);
  for (std::size_t j = 1; j + 1 < knots.size(); ++j) {
    const double room = least * static_cast<double>(knots.size() - 1 - j);
    knots[j] = lesser(greater(knots[j], knots[j - 1] + least), to - room);
  }
  return knots;
}

}  // namespace

void refuse_moving_jump(const PosedPair& pair, const std::string& why) {
  throw InputError(place_of(0, pair.stated),
                   fmt::format("a parameter moves a jump or a kink of the data, and {}. On a fixed "
                               "basis the likelihood would be a staircase. Write a smooth step "
                               "instead, such as k1 + (k2 - k1)*(1 + tanh((x - a)/0.02))/2.",
                               why));
}

std::vector<Formula> moving_jumps(const PosedPair& pair, const Forms& forms) {
  constexpr std::size_t most = 12;
  const int d = dimension(pair.stated.domain);
  std::vector<Formula> formulas = formulas_with_breaks(forms, d), places;
  for (const Condition& condition : pair.stated.conditions) {
    if (d > 1) formulas.push_back(condition.value);
  }
  for (const Formula& level : levels_in(formulas, d)) {
    if (!has_parameters(level)) continue;
    if (d > 1) refuse_moving_jump(pair, "that is solved only in one dimension");
    for (const Formula& branch : fem::smooth_branches({level})) {
      const std::optional<std::vector<Formula>> found = zeros_of(branch);
      if (!found) {
        refuse_moving_jump(pair,
                           "that is solved only for a comparison of degree 1 or 2 in x, such as x "
                           "< a or abs(x - a) < r");
      }
      for (const Formula& zero : *found) add_once(places, zero);
    }
  }
  if (places.size() > most) refuse_moving_jump(pair, fmt::format("at most {} may move", most));
  return places;
}

std::vector<Formula> moving_points(const Forms& forms) {
  std::vector<Formula> places;
  for (const StatedTerm* term : forms.terms()) {
    if (!term->at.empty() && !term->at[0].constant()) add_once(places, term->at[0]);
  }
  return places;
}

std::vector<double> pin_breaks(const Domain& domain, const std::vector<Formula>& moving, int degree,
                               Forms& forms) {
  const auto [from, to] = bounds(domain).axes[0];
  std::vector<Formula> levels = levels_in(formulas_with_breaks(forms, 1), 1);
  for (const StatedTerm* term : forms.equation_terms()) {
    if (!term->at.empty()) levels.push_back(Formula::variable("x") - term->at[0]);
  }
  std::vector<Formula> distinct;
  for (const Formula& place : moving) add_once(distinct, place);
  const std::vector<Formula> knots = sorted_knots(from, to, zeros(levels, from, to), distinct);
  std::vector<double> nodes;
  for (std::size_t j = 0; j < knots.size(); ++j)
    nodes.push_back(std::lerp(from, to, static_cast<double>(j) / (knots.size() - 1.0)));

  const PiecewiseMap map(nodes, knots, degree);
  for (Formula& f : forms.positive) f = map(f);
  forms.for_each_form([&, first = from, last = to](StatedForm& form) {
    for (StatedTerm& term : form.terms) {
      term.f = map(term.f);
      if (term.kind != forward::Term::sum || !term.parts.empty()) continue;
      if (term.at.empty()) {
        term.f = term.f * map.slope();
        continue;
      }
      const double x = term.at[0].constant().value_or(NAN);
      const bool at_end = x <= first || x >= last;  // The ends do not move.
      if (!at_end) term.f = term.f * map.kernel(std::exchange(term.at, {})[0]);
    }
  });
  return nodes;
}

void spread_moving_points(const std::vector<double>& nodes, int degree, Forms& forms) {
  const PiecewiseMap identity(nodes, {nodes.begin(), nodes.end()}, degree);
  forms.for_each_form([&](StatedForm& form) {
    for (StatedTerm& term : form.terms) {
      if (!term.at.empty() && !term.at[0].constant())
        term.f = term.f * identity.kernel(std::exchange(term.at, {})[0]);
    }
  });
}

}  // namespace ritzkit::dirichlet::inverse
