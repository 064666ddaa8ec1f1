#include <ritzkit/deterministic/fem/module/space/grid.hpp>

namespace ritzkit::dirichlet::fem {
namespace {

class SimplexGrid : public Grid {
 public:
  explicit SimplexGrid(Cells coarse) { cells_ = std::make_shared<Cells>(std::move(coarse)); }

  [[nodiscard]] Space space(int degree) const override {
    Space space{cells_, cells_->shape.of_degree(degree), number_simplices(*cells_, degree)};
    space.owned = space.size();
    return space;
  }

  void halve(int times) override {
    for (int i = 0; i < times; ++i) cells_ = std::make_shared<Cells>(halve_simplices(*cells_));
  }

  void refine(const std::vector<int>&) override { halve(1); }  // Without hanging nodes, all follow.
};

}  // namespace

std::unique_ptr<Grid> make_simplex_grid(Cells coarse) {
  return std::make_unique<SimplexGrid>(std::move(coarse));
}

}  // namespace ritzkit::dirichlet::fem
