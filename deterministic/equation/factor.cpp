#include <ritzkit/common/basis/polynomials.hpp>
#include <ritzkit/common/formula/antiderivative.hpp>
#include <ritzkit/common/formula/products.hpp>
#include <ritzkit/deterministic/domain/crossings.hpp>
#include <ritzkit/deterministic/equation/factor.hpp>

#include <algorithm>
#include <cmath>

namespace ritzkit::dirichlet {
namespace {

/// Of its largest term. The series is summed at Gauss points, some of which lie next to a pole.
constexpr double series_accuracy = 1e-12;

/// The coefficients of f on an interval in Legendre's polynomials, if they fall to round-off.
std::optional<Vector> legendre_series(const Formula& f, double from, double to, double least_size) {
  for (const int count : {16, 48, 128}) {
    const Rule rule = gauss_legendre(count);
    const Array values = Program({f}, {"x"})((from + to + (to - from) * rule.points) / 2).col(0);
    const Matrix table = legendre(rule.points.col(0), count - 1).values;
    const Vector series = (table.transpose() * (rule.weights * values).matrix()).array() *
                          Array::LinSpaced(count, 0.5, count - 0.5);
    if (!series.allFinite()) return std::nullopt;
    const double small = series_accuracy * std::max(series.cwiseAbs().maxCoeff(), least_size);
    Index length = count;
    while (length > 0 && std::abs(series[length - 1]) <= small) --length;
    if (4 * length <= 3 * Index{count}) return series.head(length);
  }
  return std::nullopt;
}

/// The residues of g at the ends of an interval, on which (x − from)(to − x) g is smooth.
std::optional<std::array<double, 2>> residues(const Formula& g, double from, double to) {
  constexpr double no_pole = 1e-9;
  const Formula x = Formula::variable("x");
  const auto series = legendre_series(g * (x - from) * (to - x) / (to - from), from, to, 1);
  if (!series) return std::nullopt;
  std::array<double, 2> found{};
  for (Index k = 0; k < series->size(); ++k) {
    found[0] += k % 2 == 0 ? (*series)[k] : -(*series)[k];
    found[1] -= (*series)[k];
  }
  for (double& residue : found) residue = std::abs(residue) < no_pole ? 0 : snapped(residue);
  return found;
}

/// exp ∫ g on an interval where g is smooth, but for simple poles at its ends.
std::optional<Formula> exp_of_series(const Formula& g, double from, double to) {
  const std::optional<std::array<double, 2>> poles = residues(g, from, to);
  if (!poles) return std::nullopt;
  const auto [first, last] = *poles;
  const Formula x = Formula::variable("x");
  const double size = (1 + 100 * (std::abs(first) + std::abs(last))) / (to - from);
  const auto series = legendre_series(g - first / (x - from) - last / (x - to), from, to, size);
  if (!series) return std::nullopt;
  const std::vector<Formula> p =
      ultraspherical((2 * x - from - to) / (to - from), static_cast<int>(series->size()) + 1, 0);
  Formula integral;
  for (int k = 0; k < series->size(); ++k) {  // (2k + 1) Pₖ = (Pₖ₊₁ − Pₖ₋₁)′
    const Formula difference = k == 0 ? p[1] : p[k + 1] - p[k - 1];
    integral = integral + (*series)[k] * (to - from) / (4 * k + 2) * difference;
  }
  return pow(x - from, first) * pow(to - x, last) * call("exp", {integral});
}

/// The same between the steps of g, joined continuously.
std::optional<Formula> exp_of_pieces(const Formula& g, double from, double to) {
  constexpr std::size_t most_pieces = 64;
  std::vector<double> ends = zeros(switches(g), from, to);
  ends.push_back(to);
  if (ends.size() > most_pieces) return std::nullopt;
  std::optional<Formula> joined;
  for (const double end : ends) {
    const std::optional<Formula> piece = exp_of_series(g, from, end);
    if (!piece) return std::nullopt;
    if (joined) {
      const Formula match = substitute(*joined / *piece, {{"x", from}});
      if (!std::isnormal(*match.constant())) return std::nullopt;
      joined = select(less_equal(Formula::variable("x"), from), *joined, match * *piece);
    } else {
      joined = piece;
    }
    from = end;
  }
  return joined;
}

bool has_exponential(const Formula& f) {
  return std::ranges::count(nodes({&f, 1}), Op::exp, &Formula::op) > 0;
}

}  // namespace

std::optional<IntegratingFactor> integrating_factor(const std::vector<Formula>& inside, int order,
                                                    const EquationSamples& samples,
                                                    bool exponential) {
  const IdentityTest& test = samples.test();
  const std::vector<std::string> axes = coordinates(samples.domain());
  const std::vector<std::string> jet = jet_variables(static_cast<int>(axes.size()), order / 2);
  IntegratingFactor found;
  for (std::size_t a = 0; a < axes.size(); ++a) {
    const std::size_t low = order == 2 ? 0 : 1, high = order == 2 ? 1 + a : 2;
    const Formula asymmetry =
        derivative(inside[high], jet[low]) - derivative(inside[low], jet[high]);
    if (test.vanishes(asymmetry)) continue;
    const Formula stiffness = simplified(derivative(inside[high], jet[high]));
    Formula rate = simplified(asymmetry / stiffness * (2.0 / order));
    std::set<std::string> others = variables(rate);
    others.erase(axes[a]);
    const bool has_parameters = std::erase_if(others, is_parameter) > 0;
    rate = test.without_idle(rate, {others.begin(), others.end()});
    if (depends_on(rate, {others.begin(), others.end()})) return std::nullopt;

    const auto [from, to] = bounds(samples.domain()).axes[a];
    const Formula x = Formula::variable(axes[a]);
    std::optional<Formula> along = exp_of_integral(rate, axes[a], test);
    if (!along) along = exp_of_integral(rate, axes[a], test, {x - from, to - x});
    if (axes.size() > 1 && (!along || (has_exponential(*along) && !exponential)))
      return std::nullopt;
    if (!along && !has_parameters) {
      found.closed_form = false;
      along = exp_of_pieces(rate, from, to);
    }
    if (!along) return std::nullopt;
    found.function = found.function * *along;
  }
  return found;
}

}  // namespace ritzkit::dirichlet
