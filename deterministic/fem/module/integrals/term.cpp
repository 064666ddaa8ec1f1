#include <ritzkit/deterministic/fem/module/integrals/term.hpp>

#include <atomic>

namespace ritzkit::dirichlet::fem {
namespace {

/// The place of entry (a, b) of a symmetric matrix that is stored as a triangle.
constexpr int packed(int a, int b) { return a < b ? b * (b + 1) / 2 + a : a * (a + 1) / 2 + b; }

}  // namespace

Term::Term(const Space& space, const Region& region, const Datum& conductivity,
           const Datum& reaction)
    : integral_(space, region, {conductivity, reaction}),
      parts_{!reaction.formula.is(0), !conductivity.formula.is(0)} {
  const int batches = integral_.batches.size(), points = basis().points();
  const bool bent = !space.cells->affine;
  if (parts_.derivatives) {
    metric_ = Field(batches, points, packed(space.cells->dimension(), 0), bent);
    conductivity_ = Field(batches, points, 1, !conductivity.formula.constant());
  }
  if (parts_.values) mass_ = Field(batches, points, 1, bent || !reaction.formula.constant());
  std::atomic<bool> negative = false;
  integral_.batches.for_runs([&](int first, int last) {
    Samples samples(integral_);
    for (int b = first; b < last; ++b) {
      samples.move_to(integral_.batches[b]);
      if (parts_.derivatives) store_metric(samples, b);
      for (int q = 0; parts_.values && q < (mass_.step > 0 ? points : 1); ++q) {
        *mass_.at(b, q) = samples.datum(1, q) * samples.scale(q);
        if (xsimd::any(samples.datum(1, q) < 0)) negative = true;
      }
    }
  });
  negative_ = negative;

  const auto sign = [](int steps) { return steps % 2 == 0 ? 1.0 : -1.0; };
  for (const auto& [i, j, k] : space.element.lattice()) {
    const double asymmetry = 0.5 * std::sin(7.0 * static_cast<double>(rough_.size()));
    rough_.emplace_back(sign(i) + 0.8 * sign(j) + 0.6 * sign(k) + asymmetry);
  }
}

void Term::store_metric(const Samples& samples, int batch) {
  const int dimension = integral_.cells.dimension(), points = basis().points();
  for (int q = 0; q < (conductivity_.step > 0 ? points : 1); ++q) {
    *conductivity_.at(batch, q) = samples.datum(0, q);
    if (xsimd::all(samples.datum(0, q) >= 0)) continue;
    samples.refuse(0, [](double k) { return k < 0; }, "It must be positive, or F has no minimum");
  }
  for (int q = 0; q < (metric_.step > 0 ? points : 1); ++q) {
    const Lanes* inverse = samples.inverse(q);
    for (int a = 0; a < dimension; ++a) {
      for (int b = 0; b <= a; ++b) {
        Lanes sum = 0;
        for (int i = 0; i < dimension; ++i)
          sum += inverse[a * dimension + i] * inverse[b * dimension + i];
        metric_.at(batch, q)[packed(a, b)] = sum * samples.scale(q);
      }
    }
  }
}

Lanes Term::mass(int batch, int q, Signs signs) const {
  const Lanes& m = *mass_.at(batch, q);
  return (signs == Signs::kept ? m : abs(m)) * integral_.weights(q);
}

template <int dim>
void Term::to_flux(int batch, Lanes* __restrict gradient) const {
  const int points = basis().points(), metric_step = metric_.step, k_step = conductivity_.step;
  const Lanes *metric = metric_.at(batch), *k = conductivity_.at(batch);
  const double* weights = integral_.weights.data();
  for (int q = 0; q < points; ++q, metric += metric_step, k += k_step) {
    const Lanes weight = *k * weights[q];
    Lanes weighted[dim];
    for (int a = 0; a < dim; ++a) weighted[a] = weight * gradient[a * points + q];
    for (int a = 0; a < dim; ++a) {
      Lanes flux = metric[packed(a, 0)] * weighted[0];
      for (int b = 1; b < dim; ++b) flux += metric[packed(a, b)] * weighted[b];
      gradient[a * points + q] = flux;
    }
  }
}

void Term::multiply(int batch, Workspace& w, Signs signs) const {
  const int dimension = integral_.cells.dimension(), points = basis().points();
  basis().evaluate(w.from.data(), w.jet.data(), w.scratch.data(), parts_);
  for (int q = 0; parts_.values && q < points; ++q) w.jet[q] *= mass(batch, q, signs);
  if (parts_.derivatives) {
    if (dimension == 1) to_flux<1>(batch, &w.jet[points]);
    if (dimension == 2) to_flux<2>(batch, &w.jet[points]);
    if (dimension == 3) to_flux<3>(batch, &w.jet[points]);
  }
  basis().integrate(w.jet.data(), w.to.data(), w.scratch.data(), parts_);
}

/// But for the mixed derivatives, which the eigenvalue then makes up for.
Buffer Term::diagonal(int batch, Workspace& w) const {
  Buffer sum(basis().nodes());
  const auto add = [&](int part, const auto& weight) {
    for (int q = 0; q < basis().points(); ++q) w.jet[q] = weight(q);
    squares_[part].apply(w.jet.data(), sum.data(), w.scratch.data(), true);
  };
  if (parts_.values) add(0, [&](int q) { return mass(batch, q, Signs::dropped); });
  for (int a = 0; parts_.derivatives && a < integral_.cells.dimension(); ++a) {
    add(1 + a, [&](int q) {
      return metric_.at(batch, q)[packed(a, a)] * *conductivity_.at(batch, q) *
             integral_.weights(q);
    });
  }
  return sum;
}

Buffer Term::diagonal_bound(int batch, Workspace& w) const {
  constexpr int power_iterations = 6;
  constexpr double margin = 1.05;  // For what those have not yet found.
  Buffer bound = diagonal(batch, w), inverse = bound;
  for (Lanes& entry : inverse) entry = xsimd::select(entry > 0, 1 / entry, Lanes(0));
  w.from = rough_;
  Lanes before = 0, after = 0;  // xᵀ K x and xᵀ K D⁻¹ K x
  for (int iteration = 0; iteration < power_iterations; ++iteration) {
    multiply(batch, w, Signs::dropped);
    before = after = 0;
    for (int i = 0; i < basis().nodes(); ++i) {
      before += w.from[i] * w.to[i];
      w.from[i] = w.to[i] * inverse[i];
      after += w.from[i] * w.to[i];
    }
  }
  const Lanes largest = margin * xsimd::select(before > 0, after / before, Lanes(1));
  for (Lanes& entry : bound) entry *= largest;
  return bound;
}

}  // namespace ritzkit::dirichlet::fem
