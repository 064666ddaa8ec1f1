// Lagrange elements for ln q, of one degree, on equal cells in the posterior's chart. The mesh
// covers all of the posterior's mass, and q is zero where that has none.

#include <ritzkit/stochastic/families/assess.hpp>
#include <ritzkit/stochastic/families/family.hpp>
#include <ritzkit/stochastic/families/lagrange_space.hpp>
#include <ritzkit/stochastic/families/log_linear.hpp>

#include <Eigen/SparseCholesky>

namespace ritzkit::bayes {
namespace {

/// q is zero where ln p has fallen by this much. There ln p may be −∞, which no element can follow.
constexpr double depth = 150;

/// The mesh is even in s, where the chart's t is c sinh(s / c): heavy tails take few cells.
constexpr double stretch = 6;
Points chart_of(const Points& s) { return stretch * (s / stretch).sinh(); }
Points mesh_of(const Points& t) {
  return t.unaryExpr([](double x) { return stretch * std::asinh(x / stretch); });
}

/// ln q from its nodal values; −∞ outside the mesh.
Array interpolate(const LagrangeSpace& space, const Vector& nodal, const Points& s) {
  const Array values = space.combine(s, nodal);
  return space.contains(s).select(values, -infinity);
}

class FemSystem : public LogLinearSystem {
 public:
  FemSystem(const LagrangeSpace& space, const std::vector<int>& cells, const Points& unit,
            Array base, const Array& log_mass)
      : LogLinearSystem(std::move(base), log_mass),
        shapes_(space.shapes(unit)),
        nodes_(shapes_.cols(), std::ssize(cells)),
        size_(space.size()) {
    for (Index i = 0; i < nodes_.size(); ++i)
      nodes_(i) = space.node(cells[i / nodes_.rows()], i % nodes_.rows());
  }

 private:
  using Sparse = Eigen::SparseMatrix<double>;

  /// The constant is in the span, so centring the functions would only add one to the step.
  [[nodiscard]] std::optional<Vector> solve_weighted(const Array& /*q*/, const Array& weights,
                                                     const Vector& b) const override {
    const Sparse matrix = assemble(weights);
    if (factors_.rows() == 0) factors_.analyzePattern(matrix);
    // The shifts hold still the nodes that have few or no points within the support.
    constexpr double absolute_shift = 1e-24, relative_shift = 1e-9;
    factors_.setShift(absolute_shift, 1 + relative_shift);
    factors_.factorize(matrix);
    return factors_.info() == Eigen::Success ? std::optional<Vector>(factors_.solve(b))
                                             : std::nullopt;
  }

  [[nodiscard]] Sparse assemble(const Array& weights) const {
    std::vector<Eigen::Triplet<double>> entries;
    for (Index cell = 0; cell < nodes_.cols(); ++cell) {
      const auto w = weights.segment(cell * shapes_.rows(), shapes_.rows()).matrix();
      const Matrix local = inner(shapes_, w.asDiagonal() * shapes_);
      for (Index j = 0; j < local.cols(); ++j) {
        for (Index i = j; i < local.rows(); ++i) {
          entries.emplace_back(nodes_(i, cell), nodes_(j, cell), local(i, j));
        }
      }
    }
    Sparse matrix(size_, size_);
    matrix.setFromTriplets(entries.begin(), entries.end());
    return matrix;
  }

  [[nodiscard]] Array expand(const Vector& coefficients) const override {
    Matrix local(nodes_.rows(), nodes_.cols());
    for (Index i = 0; i < local.size(); ++i) local(i) = coefficients(nodes_(i));
    return product(shapes_, local).reshaped();
  }

  [[nodiscard]] Vector project(const Array& values) const override {
    const Matrix local = inner(shapes_, Matrix::Map(values.data(), shapes_.rows(), nodes_.cols()));
    Vector sums = Vector::Zero(size_);
    for (Index i = 0; i < local.size(); ++i) sums(nodes_(i)) += local(i);
    return sums;
  }

  Matrix shapes_;          ///< At the quadrature points of a cell.
  Eigen::ArrayXXi nodes_;  ///< shape functions × cells
  Index size_;
  mutable Eigen::SimplicialLLT<Sparse> factors_;
};

class FemLadder : public Ladder {
 public:
  FemLadder(const Posterior& posterior, const Fem& method)
      : posterior_(posterior), method_(method), quadrature_(posterior.quadrature()) {
    if (!quadrature_.converged())
      throw SolveError("no lattice that fits resolves this posterior. Use mcmc.");
    floor_ = (lattice().log_mass - lattice().log_volume).maxCoeff() - depth;
  }

  std::optional<Rung> next(const Solution* last) override {
    if (done_ == method_.cells.size()) return std::nullopt;
    const std::optional<LagrangeSpace> before = space_;
    const int cells = method_.cells[done_];
    const Array from = mesh_of(lattice().t.colwise().minCoeff()).transpose(),
                to = mesh_of(lattice().t.colwise().maxCoeff()).transpose();
    const int degree = method_.degree[0];
    const LagrangeSpace& space = space_.emplace(from, to, cells, degree);

    std::vector<Rule> factors;
    for (Index j = 0; j < space.dimension(); ++j) {
      const double wanted = std::min(2 * space.width()(j) / lattice().spacing(j),
                                     (space.dimension() == 1 ? 2000.0 : 300.0) / cells);
      factors.push_back(gauss_legendre(degree + 3 + static_cast<int>(wanted), 0, 1));
    }
    const Rule unit = tensor_product(factors);
    const Points all = chart_of(space.in_every_cell(unit.points));
    const Array energies = posterior_.energy()(lattice().chart.points(all));
    std::vector<int> used, rows;  // The cells that meet the support, and their points.
    for (int cell = 0, n = static_cast<int>(unit.size()); cell < space.cell_count(); ++cell) {
      if (-energies.segment(Index{cell} * n, n).minCoeff() <= floor_) continue;
      used.push_back(cell);
      for (int i = 0; i < n; ++i) rows.push_back(cell * n + i);
    }
    if (used.empty()) throw SolveError("the cells are too coarse to find the posterior. Use more.");
    const Points t = all(rows, Eigen::all);
    const Array log_p = -energies(rows);
    points_ = lattice().chart.points(t);
    const Array log_volume =
        lattice().chart.log_volume(t) + (1 + (t / stretch).square()).rowwise().prod().log() / 2 +
        (space.width().prod() * unit.weights).log().replicate(std::ssize(used), 1);
    constexpr double nothing = -1e30;  // Finite, so that ln q − ln p is a number.
    system_.emplace(space, used, unit.points, (log_p > floor_).select(log_volume, nothing),
                    (log_p > floor_).select(log_p + log_volume, nothing));

    const Points nodes = space.nodes();
    const Array at_nodes = -posterior_.energy()(lattice().chart.points(chart_of(nodes))) - floor_;
    std::vector<Vector> starts{at_nodes.max(-depth), at_nodes.max(0), at_nodes.max(depth - 40)};
    if (last) starts.emplace_back(interpolate(*before, last->coefficients, nodes));
    return Rung{&*system_, system_->best_of(starts)};
  }

  void measure(const Solution& solution, Row& row, Series& /*series*/) override {
    const Array log_q = system_->log_q(solution.coefficients);
    const double gap = divergence_of_masses(log_q, system_->log_p());
    row.size = method_.cells[done_++];
    row.h = space_->width().maxCoeff();
    row.functional = gap - quadrature_.log_evidence;
    row.upper_bound = quadrature_.error < most_error_of_a_bound;

    const Vector nodal =
        solution.coefficients.array() - system_->log_normaliser(solution.coefficients);
    const LogDensity log_density = [nodal, space = *space_, chart = lattice().chart, floor = floor_,
                                    energy = posterior_.energy()](const Points& u) -> Array {
      return (-energy(u) > floor)
          .select(interpolate(space, nodal, mesh_of(chart.coordinates(u))), -infinity);
    };
    const Array on_lattice =
        (lattice().log_mass - lattice().log_volume > floor_)
            .select(interpolate(*space_, nodal, mesh_of(lattice().t)) + lattice().log_volume,
                    -infinity);
    describe(
        posterior_,
        std::make_shared<LatticeDensity>(posterior_.shared_model(), quadrature_.lattice, on_lattice,
                                         log_density, Cloud{points_, exp_or_zero(log_q)}),
        row);
    set_gap_on_lattice(posterior_, quadrature_, gap, row);
    check_masses(posterior_.model(), points_, log_q, system_->log_p(), row);
    add_coefficient_iterates(solution, row);
  }

 private:
  [[nodiscard]] const Lattice& lattice() const { return *quadrature_.lattice; }

  const Posterior& posterior_;
  const Fem& method_;
  Quadrature quadrature_;
  double floor_;
  std::optional<LagrangeSpace> space_;
  Points points_;
  std::optional<FemSystem> system_;
  std::size_t done_ = 0;
};

Series fit(const Posterior& posterior, const Fem& method, Series series) {
  series.size_name = "cells";
  series.uniform = true;
  FemLadder ladder(posterior, method);
  return climb(ladder, std::move(series), method.solver, posterior.monitor());
}

void plan(Fem& method, const Limits& limits) {
  const int d = limits.model.dimension;
  limits.parameters(2, "ritz");
  if (method.degree.empty()) method.degree = {2};
  if (method.cells.empty()) method.cells = d == 1 ? Sizes{8, 16, 32, 64} : Sizes{8, 16, 32};
  limits.sizes("degree", method.degree, 1, [&](int p) { return p <= (d == 1 ? 8 : 4); });
  limits.sizes("cells", method.cells, 1,
               [&](int n) { return std::pow(n * method.degree.back() + 1, d) <= 70'000; });
}

}  // namespace

const Family<Fem> Fem::family{"fem", fit, plan, "FEM"};

}  // namespace ritzkit::bayes
