#include <ritzkit/common/variational/functional.hpp>
#include <ritzkit/deterministic/fem/module/integrals/jets.hpp>

#include <algorithm>
#include <set>

namespace ritzkit::dirichlet::fem {

std::vector<std::string> second_jet_variables(int dimension) {
  std::vector<std::string> names = jet_variables(dimension);
  for (std::string& name : names) name[0] = 'v';
  return names;
}

JetProgram::JetProgram(std::vector<Formula> formulas, const Cells& cells) {
  const int dimension = cells.dimension();
  std::vector<std::string> inputs = point_names(dimension);
  for (const auto& more :
       {centre_names(dimension), jet_variables(dimension), second_jet_variables(dimension)}) {
    inputs.insert(inputs.end(), more.begin(), more.end());
  }
  if (cells.fitted) {
    for (Formula& formula : formulas) formula = on_side_of_centre(formula, dimension);
  }
  program = Program(formulas, inputs);
  std::set<std::string> names;
  for (const Formula& formula : formulas) {
    for (const std::string& name : variables(formula)) names.insert(name);
  }
  for (int i = 0; i < std::ssize(inputs); ++i) {
    if (names.contains(inputs[i])) used.push_back(i);
  }
}

JetIntegral::JetIntegral(const NodalSpace& nodes, const Region& region, bool at_a_point,
                         const JetProgram& compiled, Arguments functions)
    : RegionIntegral(nodes, region, {}),
      space(nodes),
      pointwise(at_a_point),
      formulas(compiled),
      arguments(functions),
      centres(cells.fitted ? cells.centres() : Points()) {
  needs_positions = !formulas.used.empty() && formulas.used[0] < cells.dimension();
}

JetSamples::JetSamples(const JetIntegral& integral)
    : integral_(integral),
      dimension_(integral.cells.dimension()),
      points_(integral.basis.points()),
      geometry_(integral),
      nodal_(integral.basis.nodes()),
      jet_(integral.basis.make_jet()),
      scratch_(integral.basis.make_scratch()),
      inputs_((dimension_ + 2 * (1 + dimension_)) * points_),
      outputs_(integral.formulas.program.outputs() * points_),
      evaluator_(integral.formulas.program) {}

void JetSamples::move_to(Batch batch) {
  geometry_.move_to(batch);
  if (integral_.cells.fitted) set_centres(batch);
  const std::vector<int>& used = integral_.formulas.used;
  const int first_of_u = 3 * dimension_, first_of_v = first_of_u + 1 + dimension_;
  const int last = used.empty() ? 0 : used.back();
  Lanes* jets = &inputs_[dimension_ * points_];
  if (last >= first_of_u) set_jet(batch, integral_.arguments.u, jets);
  if (last >= first_of_v && integral_.arguments.v)
    set_jet(batch, *integral_.arguments.v, jets + (1 + dimension_) * points_);

  const int total = points_ * lanes, count = integral_.formulas.program.outputs();
  for (int begin = 0; begin < total; begin += Evaluator::block) {
    const int size = std::min(Evaluator::block, total - begin);
    for (const int i : used) std::copy_n(numbers(input(i)) + begin, size, evaluator_.varying(i));
    evaluator_.run(size);
    for (int k = 0; k < count; ++k) {
      std::copy_n(evaluator_.output(k).data(), size, numbers(&outputs_[k * points_]) + begin);
    }
  }
}

const Lanes* JetSamples::input(int i) const {
  return i < 2 * dimension_ ? geometry_.input(i) : &inputs_[(i - 2 * dimension_) * points_];
}

void JetSamples::set_centres(Batch batch) {
  for (int a = 0; a < dimension_; ++a) {
    std::array<double, lanes> centre{};
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      centre[lane] = integral_.centres(batch[std::min(lane, batch.size() - 1)], a);
    }
    std::fill_n(&inputs_[a * points_], points_, Lanes::load_unaligned(centre.data()));
  }
}

void JetSamples::set_jet(Batch batch, const Vector& values, Lanes* inputs) {
  const ShapeTable& basis = integral_.basis;
  gather(batch, integral_.space.nodes.indices, basis.nodes(), values.data(), nodal_.data());
  // Measured from the first node, so that a constant has no gradient, not even by round-off.
  const Lanes origin = nodal_[0];
  for (Lanes& value : nodal_) value -= origin;
  basis.evaluate(nodal_.data(), jet_.data(), scratch_.data(), {});
  for (int q = 0; q < points_; ++q) {
    inputs[q] = origin + jet_[q];
    for (int i = 0; i < dimension_; ++i) {
      inputs[(1 + i) * points_ + q] = slope_at(geometry_, jet_, points_, dimension_, q, i);
    }
  }
}

}  // namespace ritzkit::dirichlet::fem
