#include <ritzkit/deterministic/fem/mesh/fitted.hpp>
#include <ritzkit/deterministic/fem/module/space/grid.hpp>

namespace ritzkit::dirichlet::fem {
namespace {

class SimplexGrid : public Grid {
 public:
  SimplexGrid(Cells coarse, std::vector<Program> jumps)
      : uniform_(std::make_shared<Cells>(std::move(coarse))), jumps_(std::move(jumps)) {}

  [[nodiscard]] NodalSpace continuous_space(int degree) const override {
    NodalSpace space{cells_, cells_->shape.of_degree(degree), number_simplices(*cells_, degree)};
    space.owned = space.size();
    return space;
  }

  void halve(int times) override {
    for (int i = 0; i < times; ++i) uniform_ = std::make_shared<Cells>(halve_simplices(*uniform_));
    cells_ = uniform_;
    halvings_ += times;
    nested_halvings_ = halvings_;
    bisected_.reset();
    if (!jumps_.empty()) refine({});
  }

  void refine(const std::vector<int>& marked) override {
    nested_halvings_.reset();
    if (!bisected_) bisected_.emplace(*uniform_);
    std::vector<int> parents = marked;
    if (!parents_.empty()) {
      for (int& cell : parents) cell = parents_[cell];
    }
    const double whole = Extent::of(uniform_->vertices).size().maxCoeff();
    for (std::size_t i = 0; i < marked.size(); ++i) {
      const Simplices::Simplex& cell = bisected_->cells[parents[i]];
      const double side =
          (bisected_->vertices[cell.corners[0]] - bisected_->vertices[cell.corners[1]]).norm();
      if (side < std::ldexp(whole, -most_halvings)) refuse_halving(most_halvings);
    }
    bisected_->bisect(parents);
    FittedMesh fitted = fit_to(jumps_, *bisected_, *uniform_);
    cells_ = std::make_shared<Cells>(std::move(fitted.cells));
    parents_ = std::move(fitted.parents);
    misfit_ = std::move(fitted.misfit);
  }

  [[nodiscard]] Vector misfit() const override { return bisected_ ? misfit_ : Grid::misfit(); }

 private:
  static constexpr int most_halvings = 36;  // A cut may leave a piece far smaller than its cell.

  std::shared_ptr<const Cells> uniform_;
  int halvings_ = 0;  ///< That have made it.
  std::vector<Program> jumps_;
  std::optional<Simplices> bisected_;  ///< Before it is fitted.
  std::vector<int> parents_;           ///< In that, of each cell.
  Vector misfit_;
};

}  // namespace

std::unique_ptr<Grid> make_simplex_grid(Cells coarse, std::vector<Program> jumps) {
  return std::make_unique<SimplexGrid>(std::move(coarse), std::move(jumps));
}

}  // namespace ritzkit::dirichlet::fem
