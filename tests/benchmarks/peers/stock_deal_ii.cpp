// The studies `square` and `cube` as deal.II's step-40 would solve them: an assembled matrix, and
// conjugate gradients with algebraic multigrid from Trilinos (ML) or PETSc (hypre's BoomerAMG).
// With `ritzkit` in their place, the same matrix goes to Ritzkit's aggregation, on one rank.
//
//     stock_deal_ii DIMENSION DEGREE CELLS ml|hypre|ritzkit
//
// It prints the processor time of the first rank for each phase.

#include <ritzkit/common/algebra/krylov.hpp>
#include <ritzkit/common/machine.hpp>
#include <ritzkit/deterministic/fem/module/solver/aggregation.hpp>

#include <deal.II/base/function.h>
#include <deal.II/base/quadrature_lib.h>
#include <deal.II/distributed/tria.h>
#include <deal.II/dofs/dof_tools.h>
#include <deal.II/fe/fe_q.h>
#include <deal.II/fe/fe_values.h>
#include <deal.II/grid/grid_generator.h>
#include <deal.II/lac/affine_constraints.h>
#include <deal.II/lac/dynamic_sparsity_pattern.h>
#include <deal.II/lac/generic_linear_algebra.h>
#include <deal.II/lac/sparsity_tools.h>
#include <deal.II/numerics/vector_tools_boundary.h>
#include <deal.II/numerics/vector_tools_integrate_difference.h>

#include <bit>
#include <cstdio>
#include <ctime>

namespace {

using namespace dealii;

constexpr double tolerance = 1e-10;  // Of the residual, as for the other peers.
constexpr int most_iterations = 1000;

struct Trilinos {
  using Matrix = TrilinosWrappers::SparseMatrix;
  using Vector = TrilinosWrappers::MPI::Vector;
};
struct Petsc {
  using Matrix = PETScWrappers::MPI::SparseMatrix;
  using Vector = PETScWrappers::MPI::Vector;
};

bool is_first_rank() { return Utilities::MPI::this_mpi_process(MPI_COMM_WORLD) == 0; }

void end_phase(const char* name) {
  static std::clock_t last = 0;
  const std::clock_t now = std::clock();
  const double seconds = static_cast<double>(now - std::exchange(last, now)) / CLOCKS_PER_SEC;
  if (is_first_rank()) std::printf("%s %.2f s, ", name, seconds);
}

template <int dim>
double exact(const Point<dim>& p) {
  const double pi = numbers::PI, rate = std::sqrt(dim - 1.0) * pi;
  double value = std::sinh(rate * p[dim - 1]) / std::sinh(rate);
  for (int a = 0; a + 1 < dim; ++a) value *= std::sin(pi * p[a]);
  return value;
}

int by_ml(const Trilinos::Matrix& matrix, Trilinos::Vector& x, const Trilinos::Vector& b, int,
          int degree) {
  TrilinosWrappers::PreconditionAMG::AdditionalData data;
  data.higher_order_elements = degree > 1;
  data.smoother_sweeps = 2;
  data.aggregation_threshold = 0.02;
  TrilinosWrappers::PreconditionAMG amg;
  amg.initialize(matrix, data);
  end_phase("multigrid");
  SolverControl control(most_iterations, tolerance * b.l2_norm());
  TrilinosWrappers::SolverCG(control).solve(matrix, x, b, amg);
  return static_cast<int>(control.last_step());
}

int by_hypre(const Petsc::Matrix& matrix, Petsc::Vector& x, const Petsc::Vector& b, int dim, int) {
  PETScWrappers::PreconditionBoomerAMG::AdditionalData data;
  data.symmetric_operator = true;
  data.strong_threshold = dim == 3 ? 0.5 : 0.25;
  PETScWrappers::PreconditionBoomerAMG amg;
  amg.initialize(matrix, data);
  end_phase("multigrid");
  SolverControl control(most_iterations, tolerance * b.l2_norm());
  PETScWrappers::SolverCG(control, MPI_COMM_WORLD).solve(matrix, x, b, amg);
  return static_cast<int>(control.last_step());
}

int by_ritzkit(const Trilinos::Matrix& matrix, Trilinos::Vector& x, const Trilinos::Vector& b, int,
               int) {
  namespace fem = ritzkit::dirichlet::fem;
  const int n = static_cast<int>(matrix.m());
  const fem::Sparse copy(n, n, [&](int row, fem::Sparse::Sum& sum) {
    int count = 0, *columns = nullptr;
    double* values = nullptr;
    matrix.trilinos_matrix().ExtractMyRowView(row, count, values, columns);
    for (int k = 0; k < count; ++k) sum.add(columns[k], values[k]);
  });
  end_phase("copy");
  const fem::NodalSpace nodes{.nodes = {.size = n}, .owned = n};
  const auto levels = fem::algebraic_levels(copy, std::make_shared<fem::NodalSpace>(nodes));
  end_phase("multigrid");
  ritzkit::ConjugateGradients solver(
      {.times = [&](ritzkit::Vector& from, ritzkit::Vector& to) { copy.add(1, from, to); },
       .precondition = [&](ritzkit::Vector& from,
                           ritzkit::Vector& to) { levels->cycle(from, to); }},
      Eigen::Map<const ritzkit::Vector>(b.begin(), n));
  const double enough = tolerance * b.l2_norm();
  while (solver.residual().norm() > enough) {
    if (!solver.step()) throw std::runtime_error("the matrix is not positive");
  }
  std::ranges::copy(solver.solution(), x.begin());
  return solver.iterations();
}

template <int dim, class Library>
void run(int degree, unsigned cells, const auto& solve) {
  parallel::distributed::Triangulation<dim> triangulation(MPI_COMM_WORLD);
  const int halvings = std::countr_zero(cells);
  GridGenerator::subdivided_hyper_cube(triangulation, cells >> halvings);
  triangulation.refine_global(halvings);
  const FE_Q<dim> fe(degree);
  DoFHandler<dim> dof_handler(triangulation);
  dof_handler.distribute_dofs(fe);
  const IndexSet owned = dof_handler.locally_owned_dofs();
  const IndexSet relevant = DoFTools::extract_locally_relevant_dofs(dof_handler);
  const ScalarFunctionFromFunctionObject<dim> truth(exact<dim>);
  AffineConstraints<double> constraints(relevant);
  VectorTools::interpolate_boundary_values(dof_handler, 0, truth, constraints);
  constraints.close();
  DynamicSparsityPattern pattern(relevant);
  DoFTools::make_sparsity_pattern(dof_handler, pattern, constraints, false);
  SparsityTools::distribute_sparsity_pattern(pattern, owned, MPI_COMM_WORLD, relevant);
  typename Library::Matrix matrix;
  matrix.reinit(owned, owned, pattern, MPI_COMM_WORLD);
  typename Library::Vector load(owned, MPI_COMM_WORLD), solution(owned, MPI_COMM_WORLD);
  end_phase("set-up");

  FEValues<dim> fe_values(fe, QGauss<dim>(degree + 1), update_gradients | update_JxW_values);
  FullMatrix<double> cell_matrix(fe.n_dofs_per_cell());
  const Vector<double> cell_rhs(fe.n_dofs_per_cell());
  std::vector<types::global_dof_index> indices(fe.n_dofs_per_cell());
  for (const auto& cell : dof_handler.active_cell_iterators()) {
    if (!cell->is_locally_owned()) continue;
    fe_values.reinit(cell);
    cell_matrix = 0;
    for (const unsigned q : fe_values.quadrature_point_indices()) {
      for (const unsigned i : fe_values.dof_indices()) {
        for (const unsigned j : fe_values.dof_indices()) {
          cell_matrix(i, j) +=
              fe_values.shape_grad(i, q) * fe_values.shape_grad(j, q) * fe_values.JxW(q);
        }
      }
    }
    cell->get_dof_indices(indices);
    constraints.distribute_local_to_global(cell_matrix, cell_rhs, indices, matrix, load);
  }
  matrix.compress(VectorOperation::add);
  load.compress(VectorOperation::add);
  end_phase("assembly");

  const int iterations = solve(matrix, solution, load, dim, degree);
  end_phase("solve");

  constraints.distribute(solution);
  typename Library::Vector ghosted(owned, relevant, MPI_COMM_WORLD);
  ghosted = solution;
  Vector<double> errors(triangulation.n_active_cells());
  VectorTools::integrate_difference(dof_handler, ghosted, truth, errors, QGauss<dim>(degree + 2),
                                    VectorTools::L2_norm);
  const double error =
      VectorTools::compute_global_error(triangulation, errors, VectorTools::L2_norm);
  end_phase("error");
  if (is_first_rank()) std::printf("%d iterations, L2 error %.4g\n", iterations, error);
}

template <int dim>
void run_with(std::string_view multigrid, int degree, unsigned cells) {
  if (multigrid == "ml") run<dim, Trilinos>(degree, cells, by_ml);
  if (multigrid == "hypre") run<dim, Petsc>(degree, cells, by_hypre);
  if (multigrid == "ritzkit") run<dim, Trilinos>(degree, cells, by_ritzkit);
}

}  // namespace

int main(int count, char** arguments) {
  if (count < 5) {
    std::puts("usage: stock_deal_ii DIMENSION DEGREE CELLS ml|hypre|ritzkit [PETSc's options]");
    return 2;
  }
  const Utilities::MPI::MPI_InitFinalize mpi(count, arguments, 1);
  ritzkit::limit_threads(1);
  end_phase("start");
  const auto in_dimension = std::stoi(arguments[1]) == 2 ? run_with<2> : run_with<3>;
  in_dimension(arguments[4], std::stoi(arguments[2]), std::stoi(arguments[3]));
}
