#include <ritzkit/deterministic/problem/reduction.hpp>
#include <ritzkit/deterministic/ritz/fractions.hpp>
#include <ritzkit/deterministic/ritz/ladder.hpp>
#include <ritzkit/deterministic/ritz/polynomial.hpp>
#include <ritzkit/deterministic/ritz/worked.hpp>

#include <algorithm>

namespace ritzkit::dirichlet {
namespace {

/// The matrix of the form on the n functions after the lift.
FractionTable matrix_of(const ExactQuadratic& exact, std::size_t n) {
  FractionTable rows(n);
  for (std::size_t i = 1; i <= n; ++i) {
    for (std::size_t j = 1; j <= n; ++j)
      rows[i - 1].push_back(exact.form[std::max(i, j)][std::min(i, j)]);
  }
  return rows;
}

/// Function 0 is the lift, and F = F₀ − 2bᵀA + AᵀKA in the coefficients of the next n.
void attach_minimum(const ExactQuadratic& exact, std::size_t n, Row& row) {
  const auto& [constant, linear, form] = exact;
  const FractionTable matrix = matrix_of(exact, n);
  std::vector<Fraction> rhs;
  for (std::size_t i = 1; i <= n; ++i) rhs.push_back(-linear[i] / 2 - form[i][0]);
  const std::vector<Fraction> coefficients = eliminate(matrix, rhs);
  if (coefficients.empty()) return;
  Fraction functional = constant + linear[0] + form[0][0];
  for (std::size_t i = 0; i < n; ++i) functional -= rhs[i] * coefficients[i];
  row.details.set("worked", Value::Record{{"matrix", texts(matrix)},
                                          {"rhs", texts(rhs)},
                                          {"coefficients", texts(coefficients)},
                                          {"functional", functional.str()},
                                          {"half", (functional / 2).str()}});
}

/// det(K − λM) of the rows from `row` on and these columns, with λ in the place of x.
Polynomial<Fraction> pencil_minor(const FractionTable& k, const FractionTable& m, std::size_t row,
                                  const std::vector<std::size_t>& columns) {
  using Entry = Polynomial<Fraction>;
  if (columns.empty()) return Entry(1);
  Entry sum;
  for (bool even = true; const std::size_t j : columns) {
    std::vector<std::size_t> others = columns;
    std::erase(others, j);
    const Entry term =
        (Entry(k[row][j]) - Entry(m[row][j], {1, 0, 0})) * pencil_minor(k, m, row + 1, others);
    sum = std::exchange(even, !even) ? sum + term : sum - term;
  }
  return sum;
}

/// The coefficients of det(K − λM) as coprime integers, the highest power first and positive.
std::vector<Fraction> characteristic(const FractionTable& k, const FractionTable& m) {
  std::vector<std::size_t> columns;
  for (std::size_t j = 0; j < k.size(); ++j) columns.push_back(j);
  const Polynomial<Fraction> determinant = pencil_minor(k, m, 0, columns);
  std::vector<Fraction> coefficients(determinant.degree() + 1);
  if (determinant.terms.empty()) return coefficients;
  const Fraction leading = determinant.terms.rbegin()->second;
  for (const auto& [exponents, factor] : determinant.terms)
    coefficients[determinant.degree() - exponents[0]] = factor / leading;
  for (std::size_t i = 0; i < coefficients.size(); ++i) {
    const Fraction multiple = denominator(coefficients[i]);
    for (Fraction& each : coefficients) each *= multiple;
  }
  return coefficients;
}

void attach_eigenproblem(const ExactQuadratic& stiffness, const ExactQuadratic& mass, std::size_t n,
                         Row& row) {
  constexpr std::size_t most_expanded = 3;  // Nobody solves a quartic by hand.
  const FractionTable k = matrix_of(stiffness, n), m = matrix_of(mass, n);
  Value worked = Value::Record{{"matrix", texts(k)}, {"mass", texts(m)}};
  if (n <= most_expanded) worked.set("characteristic", texts(characteristic(k, m)));
  row.details.set("worked", worked);
}

}  // namespace

void work_out(const PosedProblem& problem, const Formula& lift,
              const std::vector<Formula>& functions, std::span<Row> rows) {
  if (!problem.typed && problem.offset != 0) return;
  const bool as_typed = problem.typed && !problem.eigenproblem;
  std::vector<Formula> all = functions;
  all.insert(all.begin(), lift);
  const auto exactly = [&](const Functional& f) { return exact_quadratic(problem.domain, f, all); };
  const auto exact = exactly(as_typed ? problem.typed->functional : as_functional(problem));
  if (!exact) return;
  const auto mass = problem.eigenproblem ? exactly(mass_functional(problem)) : std::nullopt;
  for (Row& row : rows) {
    std::size_t n = row.details["coefficients"].items().size();
    if (n == 0 && problem.eigenproblem) n = row.unknowns;
    if (n == 0 || n >= exact->linear.size()) continue;
    if (!problem.eigenproblem) attach_minimum(*exact, n, row);
    if (mass && n < mass->linear.size()) attach_eigenproblem(*exact, *mass, n, row);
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
    if (!problem
             .eigenproblem) {  // Its K need not be positive, and its matrices are written anyway.
      const TrialSpace space(problem, {nodal.lift, {.switches = switches(nodal.lift)}},
                             listed_basis(problem, nodal.functions));
      write_out(
          problem,
          discretise(problem, space, Principle::ritz, 0)->systems({})->quadratic_model(values),
          row);
    }
    work_out(problem, nodal.lift, nodal.functions, {&row, 1});
  }
}

}  // namespace ritzkit::dirichlet
