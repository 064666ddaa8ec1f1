#include <ritzkit/deterministic/domain/crossings.hpp>
#include <ritzkit/deterministic/domain/edges.hpp>
#include <ritzkit/deterministic/problem/data.hpp>
#include <ritzkit/deterministic/ritz/fractions.hpp>
#include <ritzkit/deterministic/ritz/polynomial.hpp>

#include <algorithm>

namespace ritzkit::dirichlet {
namespace {

using Exact = Polynomial<Fraction>;
using Exponents = Exact::Exponents;

/// The fraction that a double stands for: the first convergent p/q of its continued fraction that
/// matches it, unless p·q is so large that an irrational number would match by chance.
std::optional<Fraction> recover(double value) {
  const double x = std::abs(value);
  // Bounds on p·q: a match by chance has the odds p·q times the tolerance.
  constexpr double plain = 1e8, elaborate = 1e11;
  constexpr double after_some_rounding = 1e-13, to_last_digits = 2e-15;
  constexpr double largest_integer = 1e15, largest_denominator = 1e18;
  if (!(x < largest_integer)) return std::nullopt;
  double p = 1, q = 0, p_before = 0, q_before = 1;
  for (double rest = x; p * q < elaborate; rest = 1 / (rest - std::floor(rest))) {
    p_before = std::exchange(p, std::floor(rest) * p + p_before);
    q_before = std::exchange(q, std::floor(rest) * q + q_before);
    const bool simple = p * q < elaborate || p == 1 || q == 1;
    if (simple &&
        std::abs(p / q - x) <= (p * q < plain ? after_some_rounding : to_last_digits) * x &&
        q < largest_denominator) {
      return Fraction(static_cast<long long>(std::copysign(p, value))) / static_cast<long long>(q);
    }
  }
  return std::nullopt;
}

/// A region over which the data are polynomials.
struct Region {
  std::function<Fraction(const Exponents&)> moment;  ///< ∫ x^a y^b z^c
  std::map<std::string, Formula> inside;             ///< A point that decides its comparisons.
};

/// A box with rational ends, flat along an axis whose ends coincide.
std::optional<Region> box_region(const Box& box) {
  Region region;
  std::vector<std::array<Fraction, 2>> ends;
  for (std::size_t a = 0; a < box.axes.size(); ++a) {
    const auto from = recover(box.axes[a][0]), to = recover(box.axes[a][1]);
    if (!from || !to) return std::nullopt;
    ends.push_back({*from, *to});
    region.inside[coordinates(box)[a]] = (box.axes[a][0] + box.axes[a][1]) / 2;
  }
  region.moment = [ends](const Exponents& exponents) {
    Fraction product = 1;
    for (std::size_t a = 0; a < ends.size(); ++a) {
      Fraction low = 1, high = 1;
      for (int i = 0; i < exponents[a]; ++i) {
        low *= ends[a][0];
        high *= ends[a][1];
      }
      product *= ends[a][0] == ends[a][1]
                     ? low
                     : (high * ends[a][1] - low * ends[a][0]) / (exponents[a] + 1);
    }
    return product;
  };
  return region;
}

/// The pieces of a box between the zeros of `levels`, each of which is a function of one
/// coordinate.
std::vector<Box> cut(const Box& box, const std::vector<Formula>& levels) {
  std::vector<Box> pieces{box};
  for (std::size_t a = 0; a < box.axes.size(); ++a) {
    if (box.axes[a][0] == box.axes[a][1]) continue;
    std::vector<double> ends = zeros(levels, box.axes[a][0], box.axes[a][1], coordinates(box)[a]);
    constexpr double round_off = 1e-14;  // A zero that was found next to 0 is 0.
    for (double& x : ends) x = std::abs(x) < round_off * diameter(box) ? 0 : x;
    ends.push_back(box.axes[a][1]);
    std::vector<Box> finer;
    for (Box piece : pieces) {
      for (const double to : ends) {
        piece.axes[a][1] = to;
        finer.push_back(piece);
        piece.axes[a][0] = to;
      }
    }
    pieces = std::move(finer);
  }
  return pieces;
}

/// Nothing if the pieces are not rational, or too many.
std::vector<Region> box_regions(Box box, std::optional<int> part,
                                const std::vector<Formula>& levels) {
  constexpr std::size_t most_pieces = 64;
  const auto slanted = [](const Formula& level) { return variables(level).size() > 1; };
  if (std::ranges::any_of(levels, slanted)) return {};
  if (part) box.axes[*part / 2].fill(double{box.axes[*part / 2][*part % 2]});
  std::vector<Region> regions;
  for (const Box& piece : cut(box, levels)) {
    const std::optional<Region> region = box_region(piece);
    if (!region || regions.size() == most_pieces) return {};
    regions.push_back(*region);
  }
  return regions;
}

/// An edge as x(t), y(t) for t from 0 to 1, with t in the place of x.
struct Line {
  Exact x, y;
  Fraction rise;
  mutable std::map<std::array<int, 2>, Exact> monomials;  ///< Those that were asked for so far.

  /// xᵃyᵇ, from the one of a degree less.
  [[nodiscard]] const Exact& monomial(int a, int b) const {
    if (const auto known = monomials.find({a, b}); known != monomials.end()) return known->second;
    Exact product(1);
    if (a + b > 0) product = b > 0 ? monomial(a, b - 1) * y : monomial(a - 1, 0) * x;
    return monomials[{a, b}] = std::move(product);
  }

  [[nodiscard]] Fraction mean(int a, int b) const {
    Fraction sum;
    for (const auto& [exponents, factor] : monomial(a, b).terms) sum += factor / (exponents[0] + 1);
    return sum;
  }
};

std::vector<Region> polygon_regions(const Domain& polygon, std::optional<int> part) {
  std::vector<Region> regions;
  std::vector<Line> lines;
  for (const Edge& edge : edges(polygon)) {
    const auto x0 = recover(edge.from.real()), y0 = recover(edge.from.imag());
    const auto x1 = recover(edge.to.real()), y1 = recover(edge.to.imag());
    if (!x0 || !y0 || !x1 || !y1) return {};
    const Line line{Exact(*x0) + Exact(*x1 - *x0, {1, 0, 0}),
                    Exact(*y0) + Exact(*y1 - *y0, {1, 0, 0}), *y1 - *y0};
    lines.push_back(line);
    if (edge.part != part) continue;
    const auto length = recover(std::abs(edge.to - edge.from));
    if (!length) return {};
    regions.push_back({[=](const Exponents& e) { return *length * line.mean(e[0], e[1]); }});
  }
  if (part) return regions;
  const auto by_green = [lines](const Exponents& e) {  // ∫ xᵃyᵇ = ∮ xᵃ⁺¹yᵇ dy / (a + 1)
    Fraction sum;
    for (const Line& line : lines)
      sum += line.rise == 0 ? 0 : line.rise * line.mean(e[0] + 1, e[1]);
    return sum / (e[0] + 1);
  };
  return {{by_green}};
}

/// The derivative of p that a component of the jet names.
Exact jet_component(Exact p, const std::string& component) {
  for (const char letter : component) {
    if (letter >= 'x' && letter <= 'z') p = p.derivative(letter - 'x');
  }
  return p;
}

/// Integrals of polynomials over one region.
class ExactIntegrals {
 public:
  explicit ExactIntegrals(const Region& region) : region_(region) {
    expand.number = recover;
    expand.decide = [&region](const Formula& comparison) -> std::optional<bool> {
      const auto value = substitute(comparison, region.inside).constant();
      return value ? std::optional(*value != 0) : std::nullopt;
    };
  }

  Expander<Fraction> expand;

  /// ∫ p · the monomial
  Fraction operator()(const Exact& p, const Exponents& monomial = {}) {
    Fraction sum;
    for (const auto& [e, factor] : p.terms) {
      const auto [moment, added] =
          moments_.try_emplace({e[0] + monomial[0], e[1] + monomial[1], e[2] + monomial[2]});
      if (added) moment->second = region_.moment(moment->first);
      sum += factor * moment->second;
    }
    return sum;
  }

  /// ∫ Σ weights · the jet of the monomial
  Fraction against_jet(const std::vector<Exact>& weights, const std::vector<std::string>& jet,
                       const Exponents& monomial) {
    Fraction sum;
    for (std::size_t c = 0; c < jet.size(); ++c) {
      for (const auto& [lower, factor] : jet_component(Exact(1, monomial), jet[c]).terms)
        sum += factor * (*this)(weights[c], lower);
    }
    return sum;
  }

 private:
  const Region& region_;
  std::map<Exponents, Fraction> moments_;
};

/// Adds the integral of L = L₀ + g·U + ½ UᵀHU over a region, where U is the jet.
void integrate(const Region& region, const Formula& integrand, const std::vector<std::string>& jet,
               const std::vector<Formula>& functions, ExactQuadratic& sum) {
  constexpr std::size_t most_monomials = 100;
  const std::size_t m = jet.size();
  ExactIntegrals integral(region);
  std::vector<Exact> factors;  // L₀, g and H.
  for (const Formula& f : with_two_derivatives(integrand, jet)) {
    const auto factor = integral.expand(at_jet(f, jet, std::vector<Formula>(m)));
    if (!factor) return sum.linear.clear();
    factors.push_back(*factor);
  }
  sum.constant += integral(factors[0]);
  std::vector<Exact> u;
  for (std::size_t i = 0; i < sum.linear.size(); ++i) {
    const auto next = integral.expand(functions[i]);
    if (!next || next->terms.size() > most_monomials) break;
    u.push_back(*next);
    std::vector<Exact> response(m);  // H Uᵢ
    for (std::size_t c = 0; c < m; ++c) {
      const Exact component = jet_component(u[i], jet[c]);
      sum.linear[i] += integral(factors[1 + c] * component);
      for (std::size_t r = 0; r < m; ++r)
        response[r] = response[r] + factors[1 + m * (1 + r) + c] * component;
    }
    // Fractions are slow, so uᵢ meets each monomial once, and not once for each uⱼ that has it.
    std::map<Exponents, Fraction> against;
    for (std::size_t j = 0; j <= i; ++j) {
      for (const auto& [monomial, factor] : u[j].terms) {
        const auto [entry, added] = against.try_emplace(monomial);
        if (added) entry->second = integral.against_jet(response, jet, monomial) / 2;
        sum.form[i][j] += factor * entry->second;
      }
    }
  }
  sum.linear.resize(u.size());
}

/// Of the domain or of a part of its boundary; none unless it is a rational box or polygon.
std::vector<Region> regions_of(const Domain& domain, std::optional<int> part,
                               const std::vector<Formula>& levels) {
  if (const auto* box = std::get_if<Box>(&domain)) return box_regions(*box, part, levels);
  if (std::holds_alternative<Polygon>(domain)) return polygon_regions(domain, part);
  return {};
}

/// Each term of a functional on the span of the functions.
std::vector<ExactQuadratic> exact_terms(const Domain& domain, const Functional& functional,
                                        const std::vector<Formula>& functions) {
  std::vector<Formula> levels = all_switches(functions);
  for (const bool on_boundary : {false, true})
    std::ranges::move(data_switches(functional, on_boundary), std::back_inserter(levels));
  const std::vector<std::string> jet = functional.jet();
  std::vector<ExactQuadratic> terms;
  const auto add = [&](const std::vector<Region>& regions, const Formula& integrand) {
    ExactQuadratic& term = terms.emplace_back(regions.empty() ? 0 : functions.size());
    for (const Region& region : regions) integrate(region, integrand, jet, functions, term);
  };
  for (const auto& [integrand, part] : functional.integrals) {
    add(regions_of(domain, part, levels), integrand);
  }
  for (const PointValue& point : functional.points) {
    Box flat;
    for (const double x : point.at) flat.axes.push_back({x, x});
    add(box_regions(flat, {}, {}), Formula::variable(jet[point.component]));
  }
  return terms;
}

/// G(t) = G₀ + Σ Gₖtₖ + ½ Σ Gₖₗtₖtₗ. Since F is quadratic, the terms in a product are linear.
std::optional<ExactQuadratic> compose(const Functional& functional,
                                      const std::vector<ExactQuadratic>& terms) {
  const Expansion outer = OuterFormula(functional)(Vector::Zero(functional.terms()));
  std::size_t n = terms[0].linear.size();
  for (const ExactQuadratic& term : terms) n = std::min(n, term.linear.size());
  bool rational = true;
  const auto exactly = [&](double number) {
    const std::optional<Fraction> fraction = recover(number);
    rational = rational && fraction;
    return fraction.value_or(0);
  };
  ExactQuadratic sum(n);
  sum.constant = exactly(outer.value);
  for (Index k = 0; k < functional.terms(); ++k) {
    const ExactQuadratic& t = terms[k];
    const Fraction weight = exactly(outer.gradient[k]);
    sum.constant += weight * t.constant;
    for (std::size_t i = 0; i < n; ++i) {
      sum.linear[i] += weight * t.linear[i];
      for (std::size_t j = 0; j <= i; ++j) sum.form[i][j] += weight * t.form[i][j];
    }
    for (Index l = 0; l < functional.terms(); ++l) {
      if (outer.hessian(k, l) == 0) continue;
      const ExactQuadratic& s = terms[l];
      const Fraction half = exactly(outer.hessian(k, l)) / 2;
      sum.constant += half * t.constant * s.constant;
      for (std::size_t i = 0; i < n; ++i) {
        sum.linear[i] += 2 * half * t.constant * s.linear[i];
        for (std::size_t j = 0; j <= i; ++j) sum.form[i][j] += half * t.linear[i] * s.linear[j];
      }
    }
  }
  return rational ? std::optional(std::move(sum)) : std::nullopt;
}

}  // namespace

std::optional<ExactQuadratic> exact_quadratic(const Domain& domain, const Functional& functional,
                                              const std::vector<Formula>& functions) {
  if (!is_quadratic(functional)) return std::nullopt;
  return compose(functional, exact_terms(domain, functional, functions));
}

std::optional<Fraction> exact_integral(const Domain& domain, const Formula& f,
                                       std::optional<int> part) {
  const std::vector<Region> regions = regions_of(domain, part, switches(f));
  if (regions.empty()) return std::nullopt;
  Fraction sum;
  for (const Region& region : regions) {
    ExactIntegrals integral(region);
    const std::optional<Exact> polynomial = integral.expand(f);
    if (!polynomial) return std::nullopt;
    sum += integral(*polynomial);
  }
  return sum;
}

std::vector<Fraction> eliminate(FractionTable rows, const std::vector<Fraction>& rhs) {
  const std::size_t n = rows.size();
  for (std::size_t i = 0; i < n; ++i) rows[i].push_back(rhs[i]);
  for (std::size_t pivot = 0; pivot < n; ++pivot) {
    std::size_t next = pivot;
    while (next < n && rows[next][pivot] == 0) ++next;
    if (next == n) return {};
    std::swap(rows[pivot], rows[next]);
    for (std::size_t i = 0; i < n; ++i) {
      const Fraction factor = i == pivot ? 0 : rows[i][pivot] / rows[pivot][pivot];
      for (std::size_t j = pivot; j <= n && factor != 0; ++j) rows[i][j] -= factor * rows[pivot][j];
    }
  }
  std::vector<Fraction> solution;
  for (std::size_t i = 0; i < n; ++i) solution.push_back(rows[i][n] / rows[i][i]);
  return solution;
}

Value texts(const std::vector<Fraction>& fractions) {
  Value::List list;
  for (const Fraction& each : fractions) list.emplace_back(each.str());
  return list;
}

Value texts(const FractionTable& rows) {
  Value::List list;
  for (const std::vector<Fraction>& row : rows) list.push_back(texts(row));
  return list;
}

}  // namespace ritzkit::dirichlet
