#include <ritzkit/deterministic/fem/module/integrals/integral.hpp>

#include <fmt/format.h>

namespace ritzkit::dirichlet::fem {
namespace {

/// The rule with its points moved to the nodes of the element, which are as many.
CellRule at_nodes(const Element& element, const CellRule& rule) {
  CellRule moved = nodal_rule(element);
  for (std::size_t a = 0; a < moved.factors.size(); ++a) {
    moved.factors[a].weights = rule.factors[a].weights;
  }
  return moved;
}

}  // namespace

RegionIntegral::RegionIntegral(const NodalSpace& space, const Region& region,
                               std::vector<Datum> formulas)
    : cells(*space.cells),
      side(region.rule.side),
      basis(space.element, region.rule.lumped ? at_nodes(space.element, region.rule) : region.rule),
      geometry(cells.shape, region.rule),
      weights(tensor_product(region.rule.factors).weights),
      batches(space, region.cells, basis.points()),
      data(std::move(formulas)) {
  std::vector<std::string> inputs = point_names(cells.dimension());
  if (side < 0) inputs.resize(cells.dimension());
  if (centred()) std::ranges::copy(centre_names(cells.dimension()), std::back_inserter(inputs));
  std::vector<Formula> outputs;
  for (const Datum& datum : data) {
    outputs.push_back(centred() ? on_side_of_centre(datum.formula, cells.dimension())
                                : datum.formula);
    if (!datum.formula.constant()) constant_data = false;
  }
  needs_positions = !constant_data;
  program = Program(outputs, inputs);
}

Samples::Samples(const RegionIntegral& integral)
    : integral_(integral),
      dimension_(integral.cells.dimension()),
      points_(integral.basis.points()),
      varies_(integral.cells.affine ? 0 : 1),
      vertices_(integral.geometry.nodes()),
      jet_(integral.geometry.make_jet()),
      scratch_(integral.geometry.make_scratch()),
      inputs_(2 * dimension_ * points_, Lanes(0)),
      jacobian_(dimension_ * dimension_ * points_),
      inverse_(dimension_ * dimension_ * (varies_ ? points_ : 1)),
      scale_(varies_ ? points_ : 1),
      evaluator_(integral.program) {
  for (const Datum& datum : integral.data) {
    data_.insert(data_.end(), points_, Lanes(datum.formula.constant().value_or(0)));
  }
  if (integral.cells.warp) warped_.resize(dimension_ * (1 + dimension_) * points_);
}

void Samples::move_to(Batch batch) {
  place(batch);
  if (integral_.cells.warp) warp();
  if (dimension_ == 1) invert<1>();
  if (dimension_ == 2) invert<2>();
  if (dimension_ == 3) invert<3>();
  if (integral_.constant_data) return;
  for (int i = 0; integral_.centred() && i < dimension_; ++i) {
    Lanes sum = 0;
    for (int q = 0; q < points_; ++q) sum += inputs_[i * points_ + q] * integral_.weights(q);
    std::fill_n(&inputs_[(dimension_ + i) * points_], points_, sum / integral_.weights.sum());
  }
  evaluate_data();
  for (int i = 0; i < std::ssize(integral_.data); ++i) {
    if (integral_.data[i].name.empty()) continue;
    Lanes sum = 0;
    for (int q = 0; q < points_; ++q) sum += datum(i, q) * 0;
    if (xsimd::all(sum == 0)) continue;
    refuse(i, [](double value) { return !std::isfinite(value); }, "It must be a finite number");
  }
}

void Samples::place(Batch batch) {
  const Cells& cells = integral_.cells;
  const int count = integral_.geometry.nodes();
  for (int i = 0; i < dimension_; ++i) {
    gather(batch, cells.indices, count, cells.vertices.col(i).data(), vertices_.data());
    const Lanes origin = vertices_[0];  // Taken off, so that a tiny cell keeps its digits.
    for (Lanes& vertex : vertices_) vertex -= origin;
    if (cells.affine) {
      for (int a = 0; a < dimension_; ++a)
        jacobian(i, a, 0) = vertices_[cells.shape.simplex ? a + 1 : 1 << a];
      if (!integral_.needs_positions) continue;
    }
    integral_.geometry.evaluate(vertices_.data(), jet_.data(), scratch_.data(),
                                {true, !cells.affine});
    for (int q = 0; q < points_; ++q) inputs_[i * points_ + q] = origin + jet_[q];
    if (!cells.affine) std::copy(jet_.begin() + points_, jet_.end(), &jacobian(i, 0, 0));
  }
}

void Samples::warp() {
  const Points straight_points = Points::Map(numbers(inputs_.data()), points_ * lanes, dimension_);
  const Points images = integral_.cells.warp->forward(straight_points);
  std::copy_n(images.data(), images.size(), numbers(warped_.data()));
  std::copy_n(warped_.begin(), dimension_ * points_, inputs_.begin());
  for (int q = 0; q < points_; ++q) {
    for (int a = 0; a < dimension_; ++a) {
      Lanes straight[3];
      for (int j = 0; j < dimension_; ++j) straight[j] = jacobian(j, a, q);
      for (int i = 0; i < dimension_; ++i) {
        const Lanes* slope = &warped_[(i + 1) * dimension_ * points_ + q];
        Lanes sum = 0;
        for (int j = 0; j < dimension_; ++j) sum += slope[j * points_] * straight[j];
        jacobian(i, a, q) = sum;
      }
    }
  }
}

template <int dim>
void Samples::invert() {
  for (int q = 0; q < std::ssize(scale_); ++q) {
    const auto j = [&](int i, int a) { return jacobian(i % dim, a % dim, q); };
    Lanes* inverse = &inverse_[q * dim * dim];
    Lanes determinant = 0;
    for (int a = 0; a < dim; ++a) {
      for (int i = 0; i < dim; ++i) {  // Cramer's rule.
        Lanes& cofactor = inverse[a * dim + i];
        if constexpr (dim == 1) {
          cofactor = 1;
        } else if constexpr (dim == 2) {
          cofactor = i == a ? j(i + 1, a + 1) : -j(i + 1, a + 1);
        } else {
          cofactor = j(i + 1, a + 1) * j(i + 2, a + 2) - j(i + 1, a + 2) * j(i + 2, a + 1);
        }
      }
      determinant += j(0, a) * inverse[a * dim];
    }
    const Lanes reciprocal = 1 / determinant;
    for (int entry = 0; entry < dim * dim; ++entry) inverse[entry] *= reciprocal;
    scale_[q] = abs(determinant);
  }
  if (integral_.side < 0) return;

  // Nanson's formula: n ds = |det J| J⁻ᵀ ν.
  const auto normal = integral_.cells.shape.normal(integral_.side);
  for (int q = 0; q < points_; ++q) {
    Lanes outward[dim], squares = 0;
    for (int i = 0; i < dim; ++i) {
      outward[i] = 0;
      for (int a = 0; a < dim; ++a) outward[i] += inverse(q)[a * dim + i] * normal[a];
      squares += outward[i] * outward[i];
    }
    for (int i = 0; i < dim; ++i) inputs_[(dim + i) * points_ + q] = outward[i] / sqrt(squares);
    if (q < std::ssize(scale_)) scale_[q] *= sqrt(squares);
  }
}

void Samples::evaluate_data() {
  const int total = points_ * lanes, count = static_cast<int>(integral_.data.size());
  for (int begin = 0; begin < total; begin += Evaluator::block) {
    const int size = std::min(Evaluator::block, total - begin);
    for (int i = 0; i < integral_.program.inputs(); ++i) {
      std::copy_n(numbers(&inputs_[i * points_]) + begin, size, evaluator_.varying(i));
    }
    evaluator_.run(size);
    for (int i = 0; i < count; ++i) {
      std::copy_n(evaluator_.output(i).data(), size, numbers(&data_[i * points_]) + begin);
    }
  }
}

void Samples::refuse(int datum, const std::function<bool(double)>& bad,
                     std::string_view rule) const {
  const double* values = numbers(&data_[datum * points_]);
  const auto at = std::find_if(values, values + points_ * lanes - 1, bad) - values;
  Array point(dimension_);
  for (int i = 0; i < dimension_; ++i) point(i) = numbers(&inputs_[i * points_])[at];
  const auto& [formula, name] = integral_.data[datum];
  throw InputError(
      formula.location(),
      fmt::format("the {} is {:g} at {}. {}. Check the formula \"{}\" over the whole domain.", name,
                  values[at], point_text(point.transpose()), rule, formula.text()));
}

}  // namespace ritzkit::dirichlet::fem
