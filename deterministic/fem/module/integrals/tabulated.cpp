#include <ritzkit/deterministic/fem/module/integrals/tabulated.hpp>

namespace ritzkit::dirichlet::fem {
namespace {

/// G = |J| J⁻¹ A J⁻ᵀ, m = |J| a₀₀ and w = |J| J⁻¹a₀, where A holds the coefficients of ∇Φᵢ ∇Φⱼ.
template <int dim>
void store_point(const JetSamples& samples, int batch, int q, const TabulatedForm& form) {
  const Lanes scale = samples.scale(q);
  const auto has_own = [q](const PointField& field) {
    return field.values && (q == 0 || field.step > 0);
  };
  if (has_own(form.mass)) *form.mass.at(batch, q) = samples.formula(0, q) * scale;
  for (int a = 0; has_own(form.mixed) && a < dim; ++a) {
    form.mixed.at(batch, q)[a] = samples.along_axis(a, 1, q) * scale;
  }
  for (int a = 0; has_own(form.metric) && a < dim; ++a) {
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
  const std::span<const Formula> of_mass(a.data(), 1), of_mixed(a.data() + 1, dimension),
      of_slopes = std::span(a).subspan(1 + dimension);
  const auto vanishes = [](std::span<const Formula> entries) {
    return std::ranges::all_of(entries, [](const Formula& entry) { return entry.is(0); });
  };
  const auto varies = [&](std::span<const Formula> entries) {
    return !space.cells->affine ||
           std::ranges::any_of(entries, [](const Formula& entry) { return !entry.constant(); });
  };
  const bool mixed = !vanishes(of_mixed), values = mixed || !vanishes(of_mass),
             derivatives = !vanishes(of_slopes);
  if (!values && !derivatives) return {};

  const JetProgram program(a, *space.cells);
  const auto store = std::array{store_point<1>, store_point<2>, store_point<3>}[dimension - 1];
  std::vector<TabulatedForm> forms;
  for (const Region& region : support.regions) {
    const JetIntegral integral(space, region, support.pointwise, program, {u});
    const int batches = integral.batches.size(), points = integral.basis.points();
    TabulatedForm& form = forms.emplace_back(TabulatedForm{region});
    if (derivatives)
      form.metric = PointField(batches, points, packed(dimension, 0), varies(of_slopes));
    if (values) form.mass = PointField(batches, points, 1, varies(of_mass));
    if (mixed) form.mixed = PointField(batches, points, dimension, varies(of_mixed));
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
