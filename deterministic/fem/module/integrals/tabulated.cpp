#include <ritzkit/deterministic/fem/module/integrals/tabulated.hpp>

namespace ritzkit::dirichlet::fem {
namespace {

/// G = |J| J⁻¹ A J⁻ᵀ, m = |J| a₀₀ and w = |J| J⁻¹a₀, where A holds the coefficients of ∇Φᵢ ∇Φⱼ.
template <int dim>
void store_point(const JetSamples& samples, int batch, int q, const TabulatedForm& form) {
  const Lanes scale = samples.scale(q);
  if (form.mass.values) *form.mass.at(batch, q) = samples.formula(0, q) * scale;
  for (int a = 0; form.mixed.values && a < dim; ++a) {
    form.mixed.at(batch, q)[a] = samples.along_axis(a, 1, q) * scale;
  }
  for (int a = 0; form.metric.values && a < dim; ++a) {
    Lanes row[dim];
    for (int i = 0; i < dim; ++i) row[i] = samples.along_axis(a, (1 + i) * (1 + dim) + 1, q);
    for (int b = 0; b <= a; ++b) {
      Lanes sum = 0;
      for (int i = 0; i < dim; ++i) sum += row[i] * samples.inverse(q)[b * dim + i];
      form.metric.at(batch, q)[packed(a, b)] = sum * scale;
    }
  }
}

}  // namespace

std::vector<TabulatedForm> tabulate_form(const NodalSpace& space, const Support& support,
                                         const std::vector<Formula>& a, const Vector& u) {
  const int dimension = space.element.dimension;
  const auto any_in = [&](int first, int last) {
    return std::any_of(a.begin() + first, a.begin() + last,
                       [](const Formula& entry) { return !entry.is(0); });
  };
  const bool mixed = any_in(1, 1 + dimension), values = any_in(0, 1 + dimension),
             derivatives = any_in(1, static_cast<int>(a.size()));
  if (!values && !derivatives) return {};

  const JetProgram program(a, *space.cells);
  const auto store = std::array{store_point<1>, store_point<2>, store_point<3>}[dimension - 1];
  std::vector<TabulatedForm> forms;
  for (const Region& region : support.regions) {
    const JetIntegral integral(space, region, support.pointwise, program, {u});
    const int batches = integral.batches.size(), points = integral.basis.points();
    TabulatedForm& form = forms.emplace_back(TabulatedForm{region});
    if (derivatives) form.metric = PointField(batches, points, packed(dimension, 0), true);
    if (values) form.mass = PointField(batches, points, 1, true);
    if (mixed) form.mixed = PointField(batches, points, dimension, true);
    integral.batches.for_runs([&](int first, int last) {
      JetSamples samples(integral);
      for (int b = first; b < last; ++b) {
        samples.move_to(integral.batches[b]);
        for (int q = 0; q < points; ++q) store(samples, b, q, form);
      }
    });
  }
  return forms;
}

}  // namespace ritzkit::dirichlet::fem
