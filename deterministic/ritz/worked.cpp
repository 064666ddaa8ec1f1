#include <ritzkit/deterministic/domain/crossings.hpp>
#include <ritzkit/deterministic/domain/edges.hpp>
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
  if (!(x < 1e15)) return std::nullopt;
  double p = 1, q = 0, p_before = 0, q_before = 1;
  for (double rest = x; p * q < 1e11; rest = 1 / (rest - std::floor(rest))) {
    p_before = std::exchange(p, std::floor(rest) * p + p_before);
    q_before = std::exchange(q, std::floor(rest) * q + q_before);
    const bool simple = p * q < 1e11 || p == 1 || q == 1;
    if (simple && std::abs(p / q - x) <= (p * q < 1e8 ? 1e-13 : 2e-15) * x && q < 1e18) {
      return Fraction(static_cast<long long>(std::copysign(p, value))) / static_cast<long long>(q);
    }
  }
  return std::nullopt;
}

/// A region over which the data are polynomials, and its terms of F.
struct Region {
  std::function<Fraction(const Exponents&)> moment;  ///< ∫ x^a y^b z^c
  std::map<std::string, Formula> inside;             ///< A point that decides its comparisons.
  Formula k, c, f;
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
      for (int i = 0; i < exponents[a]; ++i) low *= ends[a][0], high *= ends[a][1];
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
    for (double& x : ends) x = std::abs(x) < 1e-14 * diameter(box) ? 0 : x;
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

bool is_idle(const Condition& condition) {
  return !condition.natural || (condition.value.is(0) && condition.transfer.is(0));
}

std::vector<Region> box_regions(const PosedProblem& problem, const std::vector<Formula>& levels) {
  const auto slanted = [](const Formula& level) { return variables(level).size() > 1; };
  if (std::ranges::any_of(levels, slanted)) return {};
  std::vector<Region> regions;
  bool rational = true;
  const auto add = [&](const Box& box, const Formula& k, const Formula& c, const Formula& f) {
    for (const Box& piece : cut(box, levels)) {
      const std::optional<Region> region = box_region(piece);
      rational = rational && region;
      if (region) regions.push_back({region->moment, region->inside, k, c, f});
    }
  };
  const Box& box = std::get<Box>(problem.domain);
  add(box, problem.conductivity, problem.reaction, problem.source);
  for (std::size_t part = 0; part < problem.conditions.size(); ++part) {
    Box face = box;
    face.axes[part / 2].fill(box.axes[part / 2][part % 2]);
    const Condition& condition = problem.conditions[part];
    if (!is_idle(condition)) add(face, 0, condition.transfer, condition.value);
  }
  for (const PointLoad& load : problem.loads) add(Box{{{load.at, load.at}}}, 0, 0, load.value);
  return rational && regions.size() <= 64 ? regions : std::vector<Region>();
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

std::vector<Region> polygon_regions(const PosedProblem& problem) {
  std::vector<Region> regions;
  std::vector<Line> lines;
  for (const Edge& edge : edges(problem.domain)) {
    const auto x0 = recover(edge.from.real()), y0 = recover(edge.from.imag());
    const auto x1 = recover(edge.to.real()), y1 = recover(edge.to.imag());
    if (!x0 || !y0 || !x1 || !y1) return {};
    const Line line{Exact(*x0) + Exact(*x1 - *x0, {1, 0, 0}),
                    Exact(*y0) + Exact(*y1 - *y0, {1, 0, 0}), *y1 - *y0};
    lines.push_back(line);
    const Condition& condition = problem.conditions[edge.part];
    if (is_idle(condition)) continue;
    const auto length = recover(std::abs(edge.to - edge.from));
    if (!length) return {};
    regions.push_back({[=](const Exponents& e) { return *length * line.mean(e[0], e[1]); },
                       {},
                       0,
                       condition.transfer,
                       condition.value});
  }
  const auto by_green = [lines](const Exponents& e) {  // ∫ xᵃyᵇ = ∮ xᵃ⁺¹yᵇ dy / (a + 1)
    Fraction sum;
    for (const Line& line : lines)
      sum += line.rise == 0 ? 0 : line.rise * line.mean(e[0] + 1, e[1]);
    return sum / (e[0] + 1);
  };
  regions.push_back({by_green, {}, problem.conductivity, problem.reaction, problem.source});
  return regions;
}

/// Adds a region's a(uᵢ, uⱼ) to the lower triangle of `form`, and its ∫ f uᵢ to `load`. Both are
/// cut short at the first of the functions uᵢ that is no rational polynomial.
void integrate(const Region& region, const std::vector<Formula>& functions, Table& form,
               std::vector<Fraction>& load) {
  Expander<Fraction> expand;
  expand.number = recover;
  expand.decide = [&](const Formula& comparison) -> std::optional<bool> {
    const auto value = substitute(comparison, region.inside).constant();
    return value ? std::optional(*value != 0) : std::nullopt;
  };
  std::map<Exponents, Fraction> moments;
  const auto integral = [&](const Exact& p, const Exponents& times = {}) {
    Fraction sum;
    for (const auto& [e, factor] : p.terms) {
      const auto [moment, added] =
          moments.try_emplace({e[0] + times[0], e[1] + times[1], e[2] + times[2]});
      if (added) moment->second = region.moment(moment->first);
      sum += factor * moment->second;
    }
    return sum;
  };
  const auto k = expand(region.k), c = expand(region.c), f = expand(region.f);
  std::vector<Exact> u;
  for (std::size_t i = 0; k && c && f && i < load.size(); ++i) {
    const auto next = expand(functions[i]);
    if (!next || next->terms.size() > 100) break;
    u.push_back(*next);
    load[i] += integral(*f * u[i]);
    // Fractions are slow, so uᵢ meets each monomial once, and not once for each uⱼ that has it.
    const Exact mass = *c * u[i];
    const std::array flux{*k * u[i].derivative(0), *k * u[i].derivative(1),
                          *k * u[i].derivative(2)};
    std::map<Exponents, Fraction> against;
    for (std::size_t j = 0; j <= i; ++j) {
      for (const auto& [monomial, factor] : u[j].terms) {
        const auto [entry, added] = against.try_emplace(monomial);
        if (added) entry->second = integral(mass, monomial);
        for (int a = 0; a < 3 && added; ++a) {
          Exponents lower = monomial;
          if (--lower[a] >= 0) entry->second += monomial[a] * integral(flux[a], lower);
        }
        form[i][j] += factor * entry->second;
      }
    }
  }
  load.resize(u.size());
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

/// Entry 0 of `form` and `load` is the lift's.
void attach(const Table& form, const std::vector<Fraction>& load, std::size_t n, Row& row) {
  Table rows(n);
  std::vector<Fraction> rhs;
  Value::List matrix;
  for (std::size_t i = 1; i <= n; ++i) {
    for (std::size_t j = 1; j <= n; ++j)
      rows[i - 1].push_back(form[std::max(i, j)][std::min(i, j)]);
    rhs.push_back(load[i] - form[i][0]);
    rows[i - 1].push_back(rhs.back());
    matrix.push_back(texts(rows[i - 1], n));
  }
  const std::vector<Fraction> coefficients = eliminate(rows);
  if (coefficients.empty()) return;
  Fraction functional = form[0][0] - 2 * load[0];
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
  std::vector<Formula> all = functions;
  all.insert(all.begin(), lift);
  std::vector<Region> regions;
  if (std::holds_alternative<Polygon>(problem.domain)) regions = polygon_regions(problem);
  if (std::holds_alternative<Box>(problem.domain)) {
    std::vector<Formula> data = all;
    data.insert(data.end(), {problem.conductivity, problem.reaction, problem.source});
    for (const Condition& c : problem.conditions) {
      if (c.natural) data.insert(data.end(), {c.value, c.transfer});
    }
    regions = box_regions(problem, all_switches(data));
  }
  if (regions.empty()) return;
  Table form(all.size(), std::vector<Fraction>(all.size()));
  std::vector<Fraction> load(all.size());
  for (const Region& region : regions) integrate(region, all, form, load);
  for (Row& row : rows) {
    const std::size_t n = row.details["coefficients"].items().size();
    if (n > 0 && n < load.size()) attach(form, load, n, row);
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
    const auto same = [&](double a, double b) { return b - a < 1e-12 * diameter(problem.domain); };
    vertices.erase(std::ranges::unique(vertices, same).begin(), vertices.end());
    const auto degree = static_cast<int>((row.unknowns - 1) / (std::ssize(vertices) - 1));
    const NodalFunctions nodal = nodal_functions(problem, vertices, degree);
    if (nodal.functions.empty()) continue;

    const Eigen::Map<const Points> nodes(nodal.nodes.data(), std::ssize(nodal.nodes), 1);
    row.details.set("nodes", Value::list(nodal.nodes));
    row.details.set("coefficients", Value::list((*phi)(nodes)));
    const TrialSpace space(problem, {nodal.lift, {.switches = switches(nodal.lift)}},
                           listed_basis(problem, nodal.functions));
    write_out(Galerkin(Functional(problem, space, Principle::ritz, 0)).system(space.size()), row);
    work_out(problem, nodal.lift, nodal.functions, {&row, 1});
  }
}

}  // namespace ritzkit::dirichlet
