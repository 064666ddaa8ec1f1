#pragma once

#include <ritzkit/deterministic/bending/basis.hpp>
#include <ritzkit/deterministic/problem/potential.hpp>

#include <functional>

namespace ritzkit::dirichlet::bending {

/// The deflection of a beam or a plate. Its `jet` goes to the fourth order. Where elements meet,
/// the second and higher derivatives are those of the cell on the right, or above.
class Deflection : public Potential {
 public:
  Deflection(SharedBasis basis, Vector coefficients, std::function<Matrices()> assemble)
      : basis_(std::move(basis)),
        coefficients_(std::move(coefficients)),
        assemble_(std::move(assemble)) {}

  [[nodiscard]] Array operator()(const Points& points) const override {
    return jet(points, 0).col(0);
  }
  [[nodiscard]] Points with_gradient(const Points& points) const override { return jet(points, 1); }
  [[nodiscard]] Points jet(const Points& points, int order) const override {
    return basis_->jets(points, coefficients_, order)[0];
  }

  [[nodiscard]] Grid breaks() const override {
    Grid inner = basis_->mesh();
    for (std::vector<double>& nodes : inner) nodes = {nodes.begin() + 1, nodes.end() - 1};
    return inner;
  }

  [[nodiscard]] std::optional<Matrices> matrices() const override { return assemble_(); }
  [[nodiscard]] const TrialBasis& basis() const { return *basis_; }

 private:
  SharedBasis basis_;
  Vector coefficients_;
  std::function<Matrices()> assemble_;
};

}  // namespace ritzkit::dirichlet::bending
