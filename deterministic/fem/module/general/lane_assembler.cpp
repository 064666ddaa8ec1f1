// The loops of assembler.cpp once more, for large meshes: by sum factorisation, with one cell in
// each vector lane.

#include <ritzkit/deterministic/fem/module/general/assembler.hpp>
#include <ritzkit/deterministic/fem/module/integrals/stiffness.hpp>

namespace ritzkit::dirichlet::fem {
namespace {

class LaneAssembler : public Assembler {
 public:
  explicit LaneAssembler(std::shared_ptr<const NodalSpace> space) : space_(std::move(space)) {}

  [[nodiscard]] Points integrate(const Support& support, const std::vector<Formula>& formulas,
                                 Arguments arguments) const override {
    Points integrals = Points::Zero(space_->cells->size(), std::ssize(formulas));
    for_batches(support, formulas, arguments,
                [&](Batch batch, const JetSamples& samples, const ShapeTable& basis, Workspace&) {
                  for (int k = 0; k < integrals.cols(); ++k) {
                    Lanes sum = 0;
                    for (int q = 0; q < basis.points(); ++q)
                      sum += samples.formula(k, q) * samples.dx(q);
                    add_to_cells(batch, sum, &integrals(0, k));
                  }
                });
    return integrals;
  }

  void add_vector(const Support& support, const std::vector<Formula>& b, const Vector& u,
                  Vector& vector) const override {
    const int dimension = space_->element.dimension;
    for_batches(support, b, {u},
                [&](Batch batch, const JetSamples& samples, const ShapeTable& basis, Workspace& w) {
                  const int points = basis.points();
                  for (int q = 0; q < points; ++q) {
                    const Lanes dx = samples.dx(q);
                    w.jet[q] = samples.formula(0, q) * dx;
                    for (int a = 0; a < dimension; ++a)
                      w.jet[(1 + a) * points + q] = samples.along_axis(a, 1, q) * dx;
                  }
                  basis.integrate(w.jet.data(), w.to.data(), w.scratch.data(), {});
                  scatter_add(batch, space_->nodes.indices, basis.nodes(), 1, w.to.data(),
                              vector.data());
                });
  }

  void add_cell_matrices(const Support& support, const std::vector<Formula>& a, const Vector& u,
                         Vector& matrices) const override {
    const Stiffness stiffness(tabulate_form(*space_, support, a, u), space_);
    stiffness.add_cell_matrices(space_->cells->all(), Signs::kept, matrices);
  }

 private:
  using Work = std::function<void(Batch, const JetSamples&, const ShapeTable&, Workspace&)>;

  /// Calls `work` on all threads, but never on two at once for cells that share a node.
  void for_batches(const Support& support, const std::vector<Formula>& formulas,
                   Arguments arguments, const Work& work) const {
    const JetProgram program(formulas, *space_->cells);
    for (const Region& region : support.regions) {
      const JetIntegral integral(*space_, region, support.pointwise, program, arguments);
      integral.batches.for_runs([&](int first, int last) {
        JetSamples samples(integral);
        Workspace workspace(integral.basis);
        for (int b = first; b < last; ++b) {
          samples.move_to(integral.batches[b]);
          work(integral.batches[b], samples, integral.basis, workspace);
        }
      });
    }
  }

  std::shared_ptr<const NodalSpace> space_;
};

}  // namespace

std::unique_ptr<Assembler> make_assembler(std::shared_ptr<const NodalSpace> space) {
  if (space->size() <= few_nodes) return make_fe_values_assembler(std::move(space));
  return std::make_unique<LaneAssembler>(std::move(space));
}

}  // namespace ritzkit::dirichlet::fem
