// The loops over cells, as in deal.II's step-3, and for Newton's method step-15.

#include <ritzkit/common/machine.hpp>
#include <ritzkit/deterministic/fem/module/general/cell_values.hpp>
#include <ritzkit/deterministic/fem/module/general/deal_ii_cells.hpp>

namespace ritzkit::dirichlet::fem {
namespace {

/// Setting up an FEValues costs as much as some tens of cells do, so a thread takes at least these.
constexpr Index least_cells_per_thread = 64;

/// The rule in pieces that an Evaluator takes in one run. That also keeps the tables small.
std::vector<Rule> in_blocks(const Rule& rule) {
  std::vector<Rule> blocks;
  for (Index first = 0; first < rule.size(); first += Evaluator::block) {
    const Index count = std::min<Index>(Evaluator::block, rule.size() - first);
    blocks.push_back({rule.points.middleRows(first, count), rule.weights.segment(first, count)});
  }
  return blocks;
}

template <int dim>
class FEValuesAssembler : public Assembler {
 public:
  explicit FEValuesAssembler(std::shared_ptr<const NodalSpace> space)
      : space_(std::move(space)),
        fe_(finite_element<dim>(space_->element)),
        mapping_(*space_->cells) {
    copy_cells(*space_->cells, triangulation_);
  }

  [[nodiscard]] Points integrate(const Support& support, const std::vector<Formula>& formulas,
                                 Arguments arguments) const override {
    Points integrals = Points::Zero(space_->cells->size(), std::ssize(formulas));
    for_cells(support, formulas, arguments, [&](const CellValues<dim>& values) {
      for (int k = 0; k < integrals.cols(); ++k) {
        double sum = 0;
        for (unsigned q = 0; q < values.n_points(); ++q)
          sum += values.formula(k, q) * values.JxW(q);
        integrals(values.cell(), k) += sum;
      }
    });
    return integrals;
  }

  void add_vector(const Support& support, const std::vector<Formula>& b, const Vector& u,
                  Vector& vector) const override {
    const unsigned n_dofs = fe_->n_dofs_per_cell();
    Matrix cell_vectors = Matrix::Zero(n_dofs, space_->cells->size());
    for_cells(support, b, {u}, [&](const CellValues<dim>& values) {
      auto cell_rhs = cell_vectors.col(values.cell());
      for (unsigned q = 0; q < values.n_points(); ++q) {
        const double source = values.formula(0, q);
        const dealii::Tensor<1, dim> flux = values.formulas_from(1, q);
        for (unsigned i = 0; i < n_dofs; ++i) {
          cell_rhs(i) +=
              (source * values.shape_value(i, q) + flux * values.shape_grad(i, q)) * values.JxW(q);
        }
      }
    });
    // In the order of the cells, so that the sums do not depend on the threads.
    for (Index k = 0; const int node : space_->nodes.indices) vector(node) += cell_vectors(k++);
  }

  void add_cell_matrices(const Support& support, const std::vector<Formula>& a, const Vector& u,
                         Vector& matrices) const override {
    const Index n_dofs = fe_->n_dofs_per_cell();
    for_cells(support, a, {u}, [&](const CellValues<dim>& values) {
      Eigen::Map<Matrix> cell_matrix(&matrices(n_dofs * n_dofs * values.cell()), n_dofs, n_dofs);
      for (unsigned q = 0; q < values.n_points(); ++q) {
        const double reaction = values.formula(0, q);
        const dealii::Tensor<1, dim> mixed = values.formulas_from(1, q);
        dealii::Tensor<2, dim> conductivity;
        for (int d = 0; d < dim; ++d) {
          conductivity[d] = values.formulas_from((1 + d) * (1 + dim) + 1, q);
        }
        for (unsigned j = 0; j < n_dofs; ++j) {
          const double phi_j = values.shape_value(j, q) * values.JxW(q);
          const dealii::Tensor<1, dim> grad_phi_j = values.shape_grad(j, q) * values.JxW(q);
          const double source = reaction * phi_j + mixed * grad_phi_j;
          const dealii::Tensor<1, dim> flux = mixed * phi_j + conductivity * grad_phi_j;
          for (unsigned i = j; i < n_dofs; ++i) {
            cell_matrix(i, j) += source * values.shape_value(i, q) + flux * values.shape_grad(i, q);
          }
        }
      }
      for (Index j = 0; j < n_dofs; ++j) {
        for (Index i = j + 1; i < n_dofs; ++i) cell_matrix(j, i) = cell_matrix(i, j);
      }
    });
  }

 private:
  using Worker = std::function<void(const CellValues<dim>&)>;
  using Cell = typename dealii::Triangulation<dim>::cell_iterator;

  /// What stays the same throughout a loop over cells.
  struct Loop {
    const Support& support;
    Program program;
    Arguments arguments;
    const Worker& worker;
  };

  static constexpr dealii::UpdateFlags cell_flags = static_cast<dealii::UpdateFlags>(
      unsigned{dealii::update_values} | unsigned{dealii::update_gradients} |
      unsigned{dealii::update_quadrature_points} | unsigned{dealii::update_JxW_values});

  /// Calls the worker on all threads, but never on two at once for the same cell.
  void for_cells(const Support& support, const std::vector<Formula>& formulas, Arguments arguments,
                 const Worker& worker) const {
    const Loop loop{support, JetProgram(formulas, *space_->cells).program, arguments, worker};
    for (const Region& region : support.regions) {
      const Index count = std::ssize(region.cells);
      const Index chunk = std::max(least_cells_per_thread, count / thread_count() + 1);
      for (const Rule& rule : in_blocks(tensor_product(region.rule.factors))) {
        for_chunks(count, chunk, [&](Index begin, Index end) {
          const auto cells = std::span(region.cells).subspan(begin, end - begin);
          if (cells.empty()) return;
          if constexpr (dim > 1) {  // MappingFE has no faces on a line, where they are points.
            if (region.rule.side >= 0) return over_faces(loop, rule, cells, region.rule.side);
          }
          over_cells(loop, rule, cells, region.rule.side);
        });
      }
    }
  }

  void over_cells(const Loop& loop, const Rule& rule, std::span<const int> cells, int side) const {
    dealii::FEValues<dim> fe_values(mapping_, *fe_, cell_quadrature<dim>(rule), cell_flags);
    CellValues<dim> values(*space_, fe_values, loop.program);
    for (const int c : cells) {
      fe_values.reinit(Cell(&triangulation_, 0, c));
      values.reinit_on_cell(c);
      if (loop.support.pointwise || side >= 0) values.set_weights(rule.weights);
      if (side >= 0)
        values.set_normal(0, dealii::Point<dim>::unit_vector(0) * (side == 0 ? -1.0 : 1.0));
      work_on(loop, values);
    }
  }

  void over_faces(const Loop& loop, const Rule& rule, std::span<const int> cells, int side) const {
    const Element& shape = space_->cells->shape;
    dealii::FEFaceValues<dim> fe_face_values(
        mapping_, *fe_, face_quadrature(triangulation_, shape, side, rule),
        cell_flags | dealii::update_normal_vectors | dealii::update_jacobians);
    CellValues<dim> values(*space_, fe_face_values, loop.program);
    for (const int c : cells) {
      fe_face_values.reinit(Cell(&triangulation_, 0, c), face_number(shape, side));
      values.reinit_on_face(c);
      work_on(loop, values);
    }
  }

  void work_on(const Loop& loop, CellValues<dim>& values) const {
    if (space_->cells->fitted) values.set_centre(point_at<dim>(centres_, values.cell()));
    values.evaluate(loop.arguments);
    loop.worker(values);
  }

  std::shared_ptr<const NodalSpace> space_;
  Points centres_ = space_->cells->fitted ? space_->cells->centres() : Points();
  dealii::Triangulation<dim> triangulation_;
  std::unique_ptr<dealii::FiniteElement<dim>> fe_;
  CellMapping<dim> mapping_;
};

}  // namespace

std::unique_ptr<Assembler> make_fe_values_assembler(std::shared_ptr<const NodalSpace> space) {
  const int dimension = space->element.dimension;
  if (dimension == 1) return std::make_unique<FEValuesAssembler<1>>(std::move(space));
  if (dimension == 2) return std::make_unique<FEValuesAssembler<2>>(std::move(space));
  return std::make_unique<FEValuesAssembler<3>>(std::move(space));
}

}  // namespace ritzkit::dirichlet::fem
