#pragma once

#include <ritzkit/deterministic/fem/module/integrals/batches.hpp>
#include <ritzkit/deterministic/fem/module/integrals/inputs.hpp>
#include <ritzkit/deterministic/fem/module/integrals/regions.hpp>

namespace ritzkit::dirichlet::fem {

/// A formula that an integrand needs.
struct Datum {
  Formula formula;
  std::string_view name = {};  ///< If it has one, a value that is not finite is an InputError.
};

/// What all threads share while they integrate over a region.
struct RegionIntegral {
  RegionIntegral(const NodalSpace& space, const Region& region, std::vector<Datum> data);

  /// Whether the program's last inputs are the cell's centre. On a side they are the normal.
  [[nodiscard]] bool centred() const { return cells.fitted && side < 0; }

  const Cells& cells;
  int side;
  ShapeTable basis, geometry;
  Array weights;
  Batches batches;
  std::vector<Datum> data;
  Program program;
  bool constant_data = true;
  bool needs_positions = false;
};

/// One thread's view of the points of one batch: where they are, and the data there.
class Samples {
 public:
  explicit Samples(const RegionIntegral& integral);

  void move_to(Batch batch);

  /// Volume, or area on a side, per unit of it in the reference cell.
  [[nodiscard]] const Lanes& scale(int q) const { return scale_[q * varies_]; }
  [[nodiscard]] Lanes dx(int q) const { return scale(q) * integral_.weights(q); }

  /// ∂ξₐ/∂xᵢ, with i fastest.
  [[nodiscard]] const Lanes* inverse(int q) const {
    return &inverse_[q * varies_ * dimension_ * dimension_];
  }
  [[nodiscard]] const Lanes& datum(int i, int q) const { return data_[i * points_ + q]; }

  /// A coordinate at all points, or after those a component of the normal on a side.
  [[nodiscard]] const Lanes* input(int i) const { return &inputs_[i * points_]; }

  /// Throws the InputError that a datum breaks a `rule` at the first point where it is `bad`.
  [[noreturn]] void refuse(int datum, const std::function<bool(double)>& bad,
                           std::string_view rule) const;

 private:
  Lanes& jacobian(int i, int a, int q) { return jacobian_[(i * dimension_ + a) * points_ + q]; }
  void place(Batch batch);
  void warp();
  template <int dim>
  void invert();
  void evaluate_data();

  const RegionIntegral& integral_;
  int dimension_, points_, varies_;
  Buffer vertices_, jet_, scratch_, inputs_, jacobian_, warped_, inverse_, scale_, data_;
  Evaluator evaluator_;
};

/// ∂φ/∂xᵢ at point q, from the derivatives along the axes of the reference cell.
[[gnu::always_inline]] inline Lanes slope_at(const Samples& samples, const Buffer& jet, int points,
                                             int dim, int q, int i) {
  const Lanes* inverse = samples.inverse(q);
  Lanes derivative = 0;
  for (int a = 0; a < dim; ++a) derivative += inverse[a * dim + i] * jet[(a + 1) * points + q];
  return derivative;
}

}  // namespace ritzkit::dirichlet::fem
