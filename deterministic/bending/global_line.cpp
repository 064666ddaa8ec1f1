#include <ritzkit/deterministic/bending/line.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

// A family of functions is made admissible by elimination. Going through it in order, a function
// becomes a *pivot* if the pivots so far cannot match its values and slopes at the restraints. Any
// other is admissible once the matching sum of pivots is taken from it.

namespace ritzkit::dirichlet::bending {
namespace {

/// The functions have about the size 1 on the unit interval, so less is a zero such as sin 100π.
constexpr double negligible_misfit = 1e-11;

bool is_restrained(const Span& span, double at, int derivative) {
  return std::ranges::any_of(span.restraints, [&](const Restraint& each) {
    return each.at == at && each.derivative == derivative;
  });
}

/// 1, s, s², s³ and the bubbles, whose bending energies are orthogonal.
std::vector<Formula> polynomial_family(int count) {
  const Formula s = cell_coordinate();
  std::vector<Formula> all{1, s, pow(s, 2), pow(s, 3)};
  std::ranges::move(bubbles(count - 4), std::back_inserter(all));
  return all;
}

/// Waves with a crest at an end whose slope is prescribed and a zero at any other, after the rigid
/// motions that they lack. Their second derivatives are complete.
std::vector<Formula> wave_family(const Span& span, int count) {
  using std::numbers::pi;
  const Formula s = cell_coordinate();
  const bool left = is_restrained(span, span.from, 1), right = is_restrained(span, span.to, 1);
  std::vector<Formula> all{1};
  if (!left && !right) all.push_back(s);
  for (int k = 1; std::ssize(all) < count; ++k) {
    const double half_waves = left == right ? k : k - 0.5;
    all.push_back(call(left ? "cos" : "sin", {half_waves * pi * s}));
  }
  return all;
}

/// What each restraint (a row) finds of each function (a column), with slopes along s.
Matrix at_restraints(const Span& span, const std::vector<Formula>& functions) {
  const Index m = std::ssize(span.restraints);
  Points s(m, 1);
  for (Index i = 0; i < m; ++i) s(i) = (span.restraints[i].at - span.from) / span.length();
  const FormulaSpace space(functions, {cell_coordinate().name()});
  const Matrix table = space.table(s, space.size());
  Matrix found(m, space.size());
  for (Index i = 0; i < m; ++i) found.row(i) = table.row(span.restraints[i].derivative * m + i);
  return found;
}

class Pivots {
 public:
  explicit Pivots(Index restraints) : columns_(restraints, 0) {}

  void add(const Formula& function, const Vector& at_restraints) {
    functions_.push_back(function);
    columns_.conservativeResize(Eigen::NoChange, columns_.cols() + 1);
    columns_.rightCols(1) = at_restraints;
  }

  /// The sum of pivots that is `wanted` at the restraints, if there is one.
  [[nodiscard]] std::optional<Formula> match(const Vector& wanted) const {
    if (wanted.norm() <= negligible_misfit) return Formula(0);
    if (functions_.empty()) return std::nullopt;
    const Vector factors = least_squares(columns_, wanted);
    const bool complete = columns_.cols() == columns_.rows();
    if (!complete && (product(columns_, factors) - wanted).norm() > negligible_misfit) return {};
    Formula sum;
    for (Index i = 0; i < factors.size(); ++i) sum = sum + tidy(factors[i]) * functions_[i];
    return sum;
  }

 private:
  /// A whole number without its round-off, so that the functions read as in a textbook.
  static double tidy(double factor) {
    constexpr double round_off = 1e-14;
    return std::abs(factor - std::round(factor)) < round_off ? std::round(factor) : factor;
  }

  std::vector<Formula> functions_;
  Matrix columns_;
};

struct Elimination {
  std::vector<Formula> admissible;
  Pivots pivots;
  int degree = 0;  ///< The place in the family of the last admissible function.
};

/// Whether f is positive just to the right of s = 0, as x²(1 − x) and 1 − cos x are.
bool starts_upwards(const Formula& f) {
  constexpr double near_end = 1e-3;
  return *substitute(f, {{cell_coordinate().name(), near_end}}).constant() > 0;
}

Elimination eliminate(const Span& span, const std::vector<Formula>& family, int count) {
  const Matrix columns = at_restraints(span, family);
  Elimination found{.pivots = Pivots(columns.rows())};
  for (int k = 0; k < std::ssize(family); ++k) {
    const std::optional<Formula> match = found.pivots.match(columns.col(k));
    if (!match) {
      found.pivots.add(family[k], columns.col(k));
    } else if (std::ssize(found.admissible) < count) {
      const Formula f = family[k] - *match;
      found.admissible.push_back(match->is(0) || starts_upwards(f) ? f : *match - family[k]);
      found.degree = k;
    }
  }
  return found;
}

/// ω sᵏ, with a factor in ω for each restraint. Nothing if a slope is prescribed without its value.
std::optional<std::vector<Formula>> weighted_monomials(const Span& span, int count) {
  const Formula s = cell_coordinate();
  Formula weight = 1;  // But for the powers of s.
  int lowest = 0;
  for (const Restraint& each : span.restraints) {
    if (!is_restrained(span, each.at, 0)) return std::nullopt;
    if (each.at == span.from) ++lowest;
    if (each.at == span.from || each.derivative == 1) continue;
    const Formula distance = (each.at - span.from) / span.length() - s;
    weight = weight * pow(distance, is_restrained(span, each.at, 1) ? 2 : 1);
  }
  std::vector<Formula> all;
  for (int k = 0; k < count; ++k) all.push_back(pow(s, lowest + k) * weight);
  return all;
}

/// Of a family with this many more functions than are wanted, enough are admissible.
int spare_functions(const Span& span) { return static_cast<int>(span.restraints.size()); }

}  // namespace

Line global_line(const Span& span, Family family, int count) {
  const int candidates = count + spare_functions(span);
  std::vector<Formula> all;
  if (family == Family::legendre) all = polynomial_family(candidates);
  if (family == Family::sine) all = wave_family(span, candidates);
  for (int k = 0; family == Family::monomial && k < candidates; ++k)
    all.push_back(pow(cell_coordinate(), k));

  Elimination found = eliminate(span, all, count);
  if (family == Family::monomial)
    found.admissible = weighted_monomials(span, count).value_or(found.admissible);
  // Gauss's rule needs π/2 points for each half wave of a product, and then some.
  if (family == Family::sine) found.degree = 2 * found.degree + 12;
  std::vector<Line::Piece> pieces;
  for (Index i = 0; i < count; ++i) pieces.push_back({i, i});
  return {{span.from, span.to}, std::move(found.admissible), {pieces}, found.degree};
}

Formula polynomial_lift(const Span& span) {
  Vector wanted(span.restraints.size());
  for (Index i = 0; const Restraint& each : span.restraints)
    wanted[i++] = each.value * std::pow(span.length(), each.derivative);
  if (wanted.isZero(0)) return 0;
  // With twice as many, each restrained point could have any value and any slope.
  const Pivots pivots = eliminate(span, polynomial_family(2 * spare_functions(span)), 0).pivots;
  const double size = wanted.cwiseAbs().maxCoeff();
  const std::optional<Formula> match = pivots.match(wanted / size);
  if (!match) {
    throw SolveError(
        "the supports are too close together for one polynomial to meet them all. Use "
        "[dirichlet.fem].");
  }
  const Formula s = (Formula::variable("x") - span.from) / span.length();
  return size * substitute(*match, {{cell_coordinate().name(), s}});
}

}  // namespace ritzkit::dirichlet::bending
