#include <ritzkit/deterministic/domain/crossings.hpp>
#include <ritzkit/deterministic/domain/edges.hpp>
#include <ritzkit/deterministic/problem/data.hpp>
#include <ritzkit/deterministic/problem/reduction.hpp>
#include <ritzkit/deterministic/ritz/ladder.hpp>
#include <ritzkit/deterministic/ritz/polynomial.hpp>
#include <ritzkit/deterministic/ritz/worked.hpp>

#include <boost/multiprecision/cpp_int.hpp>

#include <algorithm>

namespace ritzkit::dirichlet {
namespace {

using Fraction = boost::multiprecision::number<boost::multiprecision::cpp_rational_backend,
                                               boost::multiprecision::et_off>;
using Exact = Polynomial<Fraction>;
using Exponents = Exact::Exponents;
using Table = std::vector<std::vector<Fraction>>;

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

  [[nodiscard]] Fraction mean(int a, int b) const {
    Exact product(1);
    for (int i = 0; i < a + b; ++i) product = product * (i < a ? x : y);
    Fraction sum;
    for (const auto& [exponents, factor] : product.terms) sum += factor / (exponents[0] + 1);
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

/// constant + Σ linearᵢ aᵢ + Σ formᵢⱼ aᵢaⱼ, for the function Σ aᵢuᵢ. Only the lower triangle of the
/// form is kept, and `linear` is cut short at the first uᵢ that is no rational polynomial.
struct Quadratic {
  Fraction constant;
  std::vector<Fraction> linear;
  Table form;

  explicit Quadratic(std::size_t n) : linear(n), form(n, std::vector<Fraction>(n)) {}
};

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
  Fraction against_jet(const std::vector<Exact>& weights, const Exponents& monomial) {
    Fraction sum = (*this)(weights[0], monomial);
    for (std::size_t a = 0; a + 1 < weights.size(); ++a) {
      Exponents lower = monomial;
      if (--lower[a] >= 0) sum += monomial[a] * (*this)(weights[1 + a], lower);
    }
    return sum;
  }

 private:
  const Region& region_;
  std::map<Exponents, Fraction> moments_;
};

/// Adds the integral of L = L₀ + g·U + ½ UᵀHU over a region, where U is the jet.
void integrate(const Region& region, const Formula& integrand, const std::vector<std::string>& jet,
               const std::vector<Formula>& functions, Quadratic& sum) {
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
      const Exact component = c == 0 ? u[i] : u[i].derivative(static_cast<int>(c) - 1);
      sum.linear[i] += integral(factors[1 + c] * component);
      for (std::size_t r = 0; r < m; ++r)
        response[r] = response[r] + factors[1 + m * (1 + r) + c] * component;
    }
    // Fractions are slow, so uᵢ meets each monomial once, and not once for each uⱼ that has it.
    std::map<Exponents, Fraction> against;
    for (std::size_t j = 0; j <= i; ++j) {
      for (const auto& [monomial, factor] : u[j].terms) {
        const auto [entry, added] = against.try_emplace(monomial);
        if (added) entry->second = integral.against_jet(response, monomial) / 2;
        sum.form[i][j] += factor * entry->second;
      }
    }
  }
  sum.linear.resize(u.size());
}

/// Each term of a functional on the span of the functions.
std::vector<Quadratic> exact_terms(const Domain& domain, const Functional& functional,
                                   const std::vector<Formula>& functions) {
  std::vector<Formula> levels = all_switches(functions);
  for (const bool on_boundary : {false, true})
    std::ranges::move(data_switches(functional, on_boundary), std::back_inserter(levels));
  const std::vector<std::string> jet = functional.jet();
  std::vector<Quadratic> terms;
  const auto add = [&](const std::vector<Region>& regions, const Formula& integrand) {
    Quadratic& term = terms.emplace_back(regions.empty() ? 0 : functions.size());
    for (const Region& region : regions) integrate(region, integrand, jet, functions, term);
  };
  for (const auto& [integrand, part] : functional.integrals) {
    const auto* box = std::get_if<Box>(&domain);
    add(box ? box_regions(*box, part, levels) : polygon_regions(domain, part), integrand);
  }
  for (const PointValue& point : functional.points) {
    Box flat;
    for (const double x : point.at) flat.axes.push_back({x, x});
    add(box_regions(flat, {}, {}), Formula::variable(jet[point.component]));
  }
  return terms;
}

/// G(t) = G₀ + Σ Gₖtₖ + ½ Σ Gₖₗtₖtₗ. Since F is quadratic, the terms in a product are linear.
std::optional<Quadratic> compose(const Functional& functional,
                                 const std::vector<Quadratic>& terms) {
  const Expansion outer = OuterFormula(functional)(Vector::Zero(functional.terms()));
  std::size_t n = terms[0].linear.size();
  for (const Quadratic& term : terms) n = std::min(n, term.linear.size());
  bool rational = true;
  const auto exactly = [&](double number) {
    const std::optional<Fraction> fraction = recover(number);
    rational = rational && fraction;
    return fraction.value_or(0);
  };
  Quadratic sum(n);
  sum.constant = exactly(outer.value);
  for (Index k = 0; k < functional.terms(); ++k) {
    const Quadratic& t = terms[k];
    const Fraction weight = exactly(outer.gradient[k]);
    sum.constant += weight * t.constant;
    for (std::size_t i = 0; i < n; ++i) {
      sum.linear[i] += weight * t.linear[i];
      for (std::size_t j = 0; j <= i; ++j) sum.form[i][j] += weight * t.form[i][j];
    }
    for (Index l = 0; l < functional.terms(); ++l) {
      if (outer.hessian(k, l) == 0) continue;
      const Quadratic& s = terms[l];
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

/// Gauss's elimination on the rows [K | b] of a positive definite system; empty if it is singular.
std::vector<Fraction> eliminate(Table rows) {
  const std::size_t n = rows.size();
  for (std::size_t pivot = 0; pivot < n; ++pivot) {
    if (rows[pivot][pivot] <= 0) return {};
    for (std::size_t i = 0; i < n; ++i) {
      const Fraction factor = i == pivot ? 0 : rows[i][pivot] / rows[pivot][pivot];
      for (std::size_t j = pivot; j <= n && factor != 0; ++j) rows[i][j] -= factor * rows[pivot][j];
    }
  }
  std::vector<Fraction> solution;
  for (std::size_t i = 0; i < n; ++i) solution.push_back(rows[i][n] / rows[i][i]);
  return solution;
}

Value texts(const std::vector<Fraction>& fractions, std::size_t count) {
  Value::List list;
  for (std::size_t i = 0; i < count; ++i) list.emplace_back(fractions[i].str());
  return list;
}

/// Function 0 is the lift, and F = F₀ − 2bᵀA + AᵀKA in the coefficients of the next n.
void attach(const Quadratic& exact, std::size_t n, Row& row) {
  const auto& [constant, linear, form] = exact;
  Table rows(n);
  std::vector<Fraction> rhs;
  Value::List matrix;
  for (std::size_t i = 1; i <= n; ++i) {
    for (std::size_t j = 1; j <= n; ++j)
      rows[i - 1].push_back(form[std::max(i, j)][std::min(i, j)]);
    rhs.push_back(-linear[i] / 2 - form[i][0]);
    rows[i - 1].push_back(rhs.back());
    matrix.push_back(texts(rows[i - 1], n));
  }
  const std::vector<Fraction> coefficients = eliminate(rows);
  if (coefficients.empty()) return;
  Fraction functional = constant + linear[0] + form[0][0];
  for (std::size_t i = 0; i < n; ++i) functional -= rhs[i] * coefficients[i];
  row.details.set("worked", Value::Record{{"matrix", matrix},
                                          {"rhs", texts(rhs, n)},
                                          {"coefficients", texts(coefficients, n)},
                                          {"functional", functional.str()},
                                          {"half", (functional / 2).str()}});
}

}  // namespace

void work_out(const PosedProblem& problem, const Formula& lift,
              const std::vector<Formula>& functions, std::span<Row> rows) {
  if (!std::holds_alternative<Box>(problem.domain) &&
      !std::holds_alternative<Polygon>(problem.domain))
    return;
  if (!problem.typed && problem.offset != 0) return;
  const Functional functional = problem.typed ? problem.typed->functional : as_functional(problem);
  if (!is_quadratic(functional)) return;
  std::vector<Formula> all = functions;
  all.insert(all.begin(), lift);
  const std::optional<Quadratic> exact =
      compose(functional, exact_terms(problem.domain, functional, all));
  for (Row& row : rows) {
    const std::size_t n = row.details["coefficients"].items().size();
    if (exact && n > 0 && n < exact->linear.size()) attach(*exact, n, row);
  }
}

void work_out_elements(const PosedProblem& problem, Series& series) {
  if (!std::holds_alternative<Box>(problem.domain) || dimension(problem.domain) != 1) return;
  for (Row& row : series.rows) {
    const auto* phi = dynamic_cast<const FemPotential*>(row.trial.get());
    if (!phi || row.unknowns > most_shown + 2) continue;
    const Points ends = phi->edges();
    std::vector<double> vertices(ends.data(), ends.data() + ends.size());
    std::erase_if(vertices, [](double x) { return std::isnan(x); });
    std::ranges::sort(vertices);
    const auto same = [&](double a, double b) { return b - a < hair(problem.domain); };
    vertices.erase(std::ranges::unique(vertices, same).begin(), vertices.end());
    const auto degree = static_cast<int>((row.unknowns - 1) / (std::ssize(vertices) - 1));
    const NodalFunctions nodal = nodal_functions(problem, vertices, degree);
    if (nodal.functions.empty()) continue;

    const Eigen::Map<const Points> nodes(nodal.nodes.data(), std::ssize(nodal.nodes), 1);
    row.details.set("nodes", Value::list(nodal.nodes));
    const Vector values = (*phi)(nodes);
    row.details.set("coefficients", Value::list(values));
    const TrialSpace space(problem, {nodal.lift, {.switches = switches(nodal.lift)}},
                           listed_basis(problem, nodal.functions));
    write_out(problem,
              discretise(problem, space, Principle::ritz, 0)->systems({})->quadratic_model(values),
              row);
    work_out(problem, nodal.lift, nodal.functions, {&row, 1});
  }
}

}  // namespace ritzkit::dirichlet
