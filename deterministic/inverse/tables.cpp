#include <ritzkit/common/basis/polynomials.hpp>
#include <ritzkit/common/machine.hpp>
#include <ritzkit/deterministic/inverse/tables.hpp>
#include <ritzkit/deterministic/ritz/trial_space.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ritzkit::dirichlet::inverse {
namespace {

/// The functions at points that are all in one cell.
using CellAt = std::function<forward::Cell(const Points& points, int order)>;

/// The first components of a table in the layout of a Space.
forward::Cell cell_of(std::vector<int> functions, const MatrixView& table, const Points& points,
                      int order) {
  const Index n = points.rows();
  forward::Shapes shapes;
  for (Index c = 0; c < jet_size(static_cast<int>(points.cols()), order); ++c)
    shapes.emplace_back(table.middleRows(c * n, n));
  return {std::move(functions), n, std::make_shared<const forward::Shapes>(std::move(shapes))};
}

/// A cell for each block of the rule's points.
forward::PointSet point_set(const Rule& rule, int dimension, const std::vector<Index>& blocks,
                            const CellAt& cell_at, int order) {
  forward::PointSet set{position_variables(dimension, rule.points.cols() > dimension), rule.points,
                        rule.weights};
  for (Index first = 0; const Index count : blocks) {
    if (count > 0)
      set.cells.push_back(cell_at(rule.points.block(first, 0, count, dimension), order));
    first += count;
  }
  return set;
}

enum class Support { global, local };

TabulatedBasis tabulated(Index count, const CellAt& cell_at, Support support,
                         const DomainRule& rule, int order) {
  const auto d = static_cast<int>(rule.inside.points.cols());
  const auto lone = [=](const Rule& points, int derivatives) {
    const std::vector<Index> blocks = support == Support::global
                                          ? std::vector{points.size()}
                                          : std::vector<Index>(points.size(), 1);
    return point_set(points, d, blocks, cell_at, derivatives);
  };
  TabulatedBasis basis{.free = static_cast<int>(count), .unknowns = count};
  basis.inside = std::make_shared<const forward::PointSet>(
      support == Support::global ? lone(rule.inside, order)
                                 : point_set(rule.inside, d, rule.blocks, cell_at, order));
  for (const auto& [part, points] : rule.parts)
    basis.parts[part] = std::make_shared<const forward::PointSet>(lone(points, order));
  basis.at = [lone](const Points& points, int derivatives) {
    return lone({points, Array::Ones(points.rows())}, derivatives);
  };
  return basis;
}

std::vector<int> first_numbers(Index count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

/// Combinations of the functions that are orthonormal in ∫ u² + L²|∇u|² + …. Those that cancel to
/// round-off are left out, for they would make every matrix singular.
Matrix orthonormal_mixing(const GlobalFunctions& functions, const Rule& rule, int order,
                          double length) {
  constexpr double dependent = 1e-14;  // Of the largest eigenvalue of the scaled Gram matrix.
  const auto d = static_cast<int>(rule.points.cols());
  const std::vector<std::string> jet = jet_variables(d, order);
  Matrix table = functions.table(rule.points, order).topRows(std::ssize(jet) * rule.size());
  for (Index c = 0; c < std::ssize(jet); ++c) {
    const double scale = std::pow(length, jet_order(Formula::variable(jet[c])));
    table.middleRows(c * rule.size(), rule.size()).array().colwise() *=
        scale * rule.weights.abs().sqrt();
  }
  const Array norms = table.colwise().norm().transpose();
  const Vector scaling = (norms > 0).select(norms.inverse(), 0);
  const Spectrum found = spectrum(gram(table * scaling.asDiagonal()));
  const Index kept = (found.values.array() > dependent * found.values.maxCoeff()).count();
  return scaling.asDiagonal() * found.vectors.rightCols(kept) *
         found.values.tail(kept).cwiseSqrt().cwiseInverse().asDiagonal();
}

void require_room(const PosedProblem& problem, Index count, const Rule& rule, int order) {
  constexpr Index most_functions = 3000;  // A dense solve then takes most of a second, for each θ.
  constexpr double copies = 4;
  const auto entries =
      static_cast<double>(count * rule.size() * jet_size(dimension(problem.domain), order));
  if (count <= most_functions && copies * sizeof(double) * entries <= available_memory()) return;
  throw InputError(
      problem.location,
      fmt::format("{} global functions at {} points are too many to solve on again and "
                  "again. The limit is {} functions, and tables that fit in memory. "
                  "Use a lower degree, or [dirichlet.fem].",
                  count, rule.size(), most_functions));
}

/// 1 − s, then the integrals of Legendre's polynomials, and last s.
std::vector<Formula> piece_shapes(int degree) {
  const Formula s = Formula::variable("s");
  std::vector<Formula> shapes{1 - s};
  for (const Formula& p : ultraspherical(2 * s - 1, degree, 1)) shapes.push_back(s * (1 - s) * p);
  shapes.resize(degree);
  shapes.push_back(s);
  return shapes;
}

}  // namespace

TabulatedBasis tabulate_global(const PosedProblem& problem, GlobalFunctions functions,
                               const DomainRule& rule, int order) {
  require_room(problem, functions.count, rule.inside, order);
  Matrix mixing;
  if (!functions.orthogonal)
    mixing = orthonormal_mixing(functions, rule.inside, order, diameter(problem.domain));
  const Index count = functions.orthogonal ? functions.count : mixing.cols();
  const CellAt cell_at = [=](const Points& points, int derivatives) {
    const Matrix table = functions.table(points, derivatives);
    return cell_of(first_numbers(count), functions.orthogonal ? table : product(table, mixing),
                   points, derivatives);
  };
  TabulatedBasis basis = tabulated(count, cell_at, Support::global, rule, order);
  basis.unknowns = functions.count;
  if (functions.singular) {
    basis.at = [at = basis.at, domain = problem.domain](const Points& points, int derivatives) {
      return at(nudged(domain, points), derivatives);
    };
  }
  if (problem.floating) {
    const Matrix& values = (*basis.inside->cells[0].shapes)[0];
    basis.constant = least_squares(values, Vector::Ones(values.rows()));
  }
  return basis;
}

TabulatedBasis tabulate_hermite(const bending::SharedBasis& basis, const DomainRule& rule,
                                int order) {
  const CellAt cell_at = [basis](const Points& points, int derivatives) {
    const std::unique_ptr<SampledTrial> sampled = basis->at(points);
    const std::vector<Index>& support = *sampled->support();
    const std::vector<int> functions(support.begin(), support.end());
    if (derivatives <= bending::bending_order)
      return cell_of(functions, sampled->jacobian({}), points, derivatives);
    Matrix each = Matrix::Zero(basis->size(), std::ssize(support));
    for (Index j = 0; j < each.cols(); ++j) each(support[j], j) = 1;
    return cell_of(functions, basis->combine(points, each, derivatives), points, derivatives);
  };
  TabulatedBasis found = tabulated(basis->size(), cell_at, Support::local, rule, order);
  found.unknowns = basis->size_with_restrained();
  return found;
}

TabulatedBasis tabulate_pieces(const PosedProblem& problem, const std::vector<double>& nodes,
                               int degree, const DomainRule& rule, int order) {
  // Shape i of piece j is function j · degree + i, less one if the first end is prescribed.
  const int last = degree * (static_cast<int>(nodes.size()) - 1);
  const int skipped = problem.conditions[0].natural ? 0 : 1;
  const bool periodic = problem.conditions[0].periodic;
  const int count = last - skipped + (problem.conditions[1].natural && !periodic ? 1 : 0);
  const FormulaSpace shapes(piece_shapes(degree), {"s"}, highest_order);
  const CellAt cell_at = [=](const Points& points, int derivatives) {
    const auto right = std::upper_bound(nodes.begin() + 1, nodes.end() - 1, points.mean());
    const double from = right[-1], width = *right - from;
    std::vector<int> functions, columns;
    for (int i = 0; i <= degree; ++i) {
      int number = static_cast<int>(right - nodes.begin() - 1) * degree + i - skipped;
      if (periodic && number == last) number = 0;
      if (number < 0 || number >= count) continue;
      functions.push_back(number);
      columns.push_back(i);
    }
    Matrix table = shapes.table((points - from) / width, degree + 1)(Eigen::all, columns);
    for (int k = 1; k <= derivatives; ++k)
      table.middleRows(k * points.rows(), points.rows()) /= std::pow(width, k);
    return cell_of(std::move(functions), table, points, derivatives);
  };
  TabulatedBasis basis = tabulated(count, cell_at, Support::local, rule, order);
  basis.constant = Vector::Zero(count);
  for (int hat = 0; hat < count; hat += degree) basis.constant[hat] = 1;
  basis.nodes = nodes;
  basis.degree = degree;
  return basis;
}

}  // namespace ritzkit::dirichlet::inverse
