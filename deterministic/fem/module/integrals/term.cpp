#include <ritzkit/deterministic/fem/module/integrals/term.hpp>
#include <ritzkit/deterministic/fem/module/integrals/unrolled.hpp>

#include <atomic>
#include <bit>
#include <random>

namespace ritzkit::dirichlet::fem {
namespace {

constexpr int most_lanczos_steps = 12;

/// The largest eigenvalue of a tridiagonal matrix, by bisection: λ is above it if all the leading
/// minors of λ − T are positive.
Lanes largest_eigenvalue(const Lanes* diagonal, const Lanes* beside, int size) {
  Lanes low = 0, high = 0;
  for (int i = 0; i < size; ++i) {
    low = max(low, diagonal[i]);
    high = max(high, diagonal[i] + beside[i] + beside[i + 1]);
  }
  for (int halving = 0; halving < 7; ++halving) {
    const Lanes middle = 0.5 * (low + high);
    Lanes minor = 1, before = 0, least = 1;
    for (int i = 0; i < size; ++i) {
      before =
          std::exchange(minor, (middle - diagonal[i]) * minor - beside[i] * beside[i] * before);
      least = min(least, minor);
    }
    low = xsimd::select(least > 0, low, middle);
    high = xsimd::select(least > 0, middle, high);
  }
  return high;
}

Lanes inverse_root(const Lanes& square, double negligible) {
  return xsimd::select(square > negligible, 1 / sqrt(square), Lanes(0));
}

/// These cells, with the nodes of twice the degree as points of unit weight.
Region condensed_region(const Element& element, const Region& region) {
  Region condensed{nodal_rule(element.of_degree(2 * element.degree)), region.cells};
  for (Rule& factor : condensed.rule.factors) factor.weights.setOnes();
  return condensed;
}

}  // namespace

Term::Term(const NodalSpace& space, const Region& region, const Datum& conductivity,
           const Datum& reaction)
    : integral_(space, region, {conductivity, reaction}),
      parts_{!reaction.formula.is(0), !conductivity.formula.is(0)} {
  const int batches = integral_.batches.size(), points = basis().points();
  const bool bent = !space.cells->affine;
  if (parts_.derivatives) {
    metric_ = PointField(batches, points, packed(space.cells->dimension(), 0), bent);
    conductivity_ = PointField(batches, points, 1, !conductivity.formula.constant());
  }
  if (conductivity_.step > 0) contrasts_.resize(batches);
  if (parts_.values) mass_ = PointField(batches, points, 1, bent || !reaction.formula.constant());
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
  multiply_ = fastest();
}

Term::Term(const NodalSpace& space, const TabulatedForm& form)
    : integral_(space, form.region, {}),
      parts_{form.mass.values != nullptr, form.metric.values != nullptr},
      metric_(form.metric),
      conductivity_(integral_.batches.size(), 1, 1, false),
      mass_(form.mass),
      mixed_(form.mixed) {
  std::fill_n(conductivity_.at(0), integral_.batches.size(), Lanes(1));
  multiply_ = fastest();
}

Term::Term(const NodalSpace& space, const Region& region, const Term& fine)
    : integral_(space, condensed_region(space.element, region), {Datum{0}}),
      parts_(fine.parts_),
      contrasts_(fine.contrasts_),
      negative_(fine.negative_) {
  const int batches = integral_.batches.size(), points = basis().points();
  if (parts_.derivatives) {
    metric_ = PointField(batches, points, packed(space.cells->dimension(), 0), true);
    conductivity_ = PointField(batches, points, 1, false);
  }
  if (parts_.values) {
    mass_ = PointField(batches, points, 1, true);
    unsigned_mass_ = PointField(batches, points, 1, true);
  }
  const ShapeTable lagrange(space.element.of_degree(2 * space.element.degree), region.rule);
  fine.integral_.batches.for_runs([&](int first, int last) {
    for (int b = first; b < last; ++b) condense(fine, lagrange, b);
  });
  multiply_ = fastest();
}

bool Term::gains_by_condensing(const Element& element) const {
  constexpr int least_gain = 3;
  if (element.simplex && element.dimension == 3) return false;  // Its tables would be too large.
  return basis().points() >= least_gain * element.of_degree(2 * element.degree).size();
}

void Term::condense(const Term& fine, const ShapeTable& lagrange, int batch) {
  Buffer values(lagrange.points()), moments(lagrange.nodes()), scratch = lagrange.make_scratch();
  const auto integrate = [&](const PointField& field, int entry, const auto& weighted) {
    for (int q = 0; q < lagrange.points(); ++q) values[q] = weighted(q);
    lagrange.integrate(values.data(), moments.data(), scratch.data(), {.derivatives = false});
    for (int q = 0; q < lagrange.nodes(); ++q) field.at(batch, q)[entry] = moments[q];
  };
  if (parts_.values) {
    integrate(mass_, 0, [&](int q) { return fine.mass(batch, q, Signs::kept); });
    integrate(unsigned_mass_, 0, [&](int q) { return fine.mass(batch, q, Signs::dropped); });
  }
  if (!parts_.derivatives) return;
  *conductivity_.at(batch) = 1;
  for (int entry = 0; entry < metric_.step; ++entry) {
    integrate(metric_, entry, [&](int q) {
      return fine.metric_.at(batch, q)[entry] * *fine.conductivity_.at(batch, q) *
             fine.integral_.weights(q);
    });
  }
}

void Term::store_metric(const Samples& samples, int batch) {
  const int dimension = integral_.cells.dimension(), points = basis().points();
  for (int q = 0; q < (conductivity_.step > 0 ? points : 1); ++q) {
    *conductivity_.at(batch, q) = samples.datum(0, q);
    if (xsimd::all(samples.datum(0, q) >= 0)) continue;
    samples.refuse(0, [](double k) { return k < 0; }, "It must be positive, or F has no minimum");
  }
  if (conductivity_.step > 0) {
    Lanes least = samples.datum(0, 0), most = least;
    for (int q = 1; q < points; ++q) {
      least = min(least, samples.datum(0, q));
      most = max(most, samples.datum(0, q));
    }
    contrasts_[batch] = most / least;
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

void Term::add_cells_of_contrast(double factor, std::vector<int>& cells) const {
  for (int b = 0; b < std::ssize(contrasts_); ++b) {
    for (int lane = 0; const int cell : integral_.batches[b]) {
      if (contrasts_[b].get(lane) > factor) cells.push_back(cell);
      ++lane;
    }
  }
}

Lanes Term::mass(int batch, int q, Signs signs) const {
  if (signs == Signs::dropped && unsigned_mass_.values) return *unsigned_mass_.at(batch, q);
  const Lanes& m = *mass_.at(batch, q);
  return (signs == Signs::kept ? m : abs(m)) * integral_.weights(q);
}

/// Turns the jet of φ into that of mφ and the flux k G ∇φ, with the weights of the rule.
template <int dim>
[[gnu::always_inline]] inline void Term::weigh(int batch, int points, Lanes* __restrict jet,
                                               Signs signs) const {
  if (parts_.values) {
    for (int q = 0; q < points; ++q) jet[q] *= mass(batch, q, signs);
  } else {
    for (int q = 0; q < points; ++q) jet[q] = 0;
  }
  if (!parts_.derivatives) return;
  const int metric_step = metric_.step, k_step = conductivity_.step;
  const Lanes *metric = metric_.at(batch), *k = conductivity_.at(batch);
  const double* weights = integral_.weights.data();
  for (int q = 0; q < points; ++q, metric += metric_step, k += k_step) {
    const Lanes weight = *k * weights[q];
    Lanes weighted[dim];
    for (int a = 0; a < dim; ++a) weighted[a] = weight * jet[(a + 1) * points + q];
    for (int a = 0; a < dim; ++a) {
      Lanes flux = metric[packed(a, 0)] * weighted[0];
      for (int b = 1; b < dim; ++b) flux += metric[packed(a, b)] * weighted[b];
      jet[(a + 1) * points + q] = flux;
    }
  }
}

template <int dim>
void Term::multiply_any(int batch, Workspace& w, Signs signs) const {
  basis().evaluate(w.from.data(), w.jet.data(), w.scratch.data(), parts_);
  weigh<dim>(batch, basis().points(), w.jet.data(), signs);
  basis().integrate(w.jet.data(), w.to.data(), w.scratch.data(), parts_);
}

template <int dim, int n>
[[gnu::flatten]] void Term::multiply_unrolled(int batch, Workspace& w, Signs signs) const {
  const Unrolled<dim, n> unrolled{basis().line()->values.data(),
                                  basis().line()->derivatives.data()};
  Lanes jet[(1 + dim) * unrolled.points];
  // The next batch's metric comes from memory while this one is worked on.
  for (std::size_t i = 0; i < metric_.size; ++i) __builtin_prefetch(metric_.at(batch + 1) + i);
  unrolled.evaluate(w.from.data(), jet);
  weigh<dim>(batch, unrolled.points, jet, signs);
  unrolled.integrate(jet, w.to.data());
}

/// The term w·∇(ΦᵢΦⱼ) adds w·∇φ to the values and wφ to the flux.
template <int dim>
void Term::multiply_mixed(int batch, Workspace& w, Signs signs) const {
  const int points = basis().points();
  basis().evaluate(w.from.data(), w.jet.data(), w.scratch.data(), parts_);
  w.unweighted = w.jet;
  weigh<dim>(batch, points, w.jet.data(), signs);
  for (int q = 0; q < points; ++q) {
    for (int a = 0; a < dim; ++a) {
      const Lanes weight = mixed_.at(batch, q)[a] * integral_.weights(q);
      w.jet[q] += weight * w.unweighted[(a + 1) * points + q];
      w.jet[(a + 1) * points + q] += weight * w.unweighted[q];
    }
  }
  basis().integrate(w.jet.data(), w.to.data(), w.scratch.data(), parts_);
}

template <int dim, int n>
[[gnu::flatten]] void Term::multiply_boxes(int batch, Workspace& w, Signs signs) const {
  const Separable<dim, n> separable{basis().line()->mass.data(), basis().line()->stiffness.data()};
  std::array<Lanes, dim> along;
  for (int a = 0; a < dim; ++a) {
    along[a] =
        parts_.derivatives ? metric_.at(batch)[packed(a, a)] * *conductivity_.at(batch) : Lanes(0);
  }
  const Lanes m = parts_.values ? *mass_.at(batch) : Lanes(0);
  separable.multiply(along, signs == Signs::kept ? m : abs(m), w.from.data(), w.to.data());
}

bool Term::separable() const {
  constexpr double right_angle = 1e-12;  // A cosine this small is round-off in the vertices.
  if (metric_.step > 0 || conductivity_.step > 0 || mass_.step > 0) return false;
  for (int batch = 0; parts_.derivatives && batch < integral_.batches.size(); ++batch) {
    const Lanes* g = metric_.at(batch);
    for (int a = 1; a < integral_.cells.dimension(); ++a) {
      for (int b = 0; b < a; ++b) {
        const Lanes most = right_angle * right_angle * g[packed(a, a)] * g[packed(b, b)];
        if (xsimd::any(g[packed(a, b)] * g[packed(a, b)] > most)) return false;
      }
    }
  }
  return true;
}

template <int dim>
Term::Multiply Term::fastest_in() const {
  if (mixed_.values) return &Term::multiply_mixed<dim>;
  if constexpr (dim > 1) {
    // By the nodes along an axis, from two on.
    constexpr std::array boxes{&Term::multiply_boxes<dim, 2>, &Term::multiply_boxes<dim, 3>,
                               &Term::multiply_boxes<dim, 4>, &Term::multiply_boxes<dim, 5>};
    constexpr std::array unrolled{&Term::multiply_unrolled<dim, 2>,
                                  &Term::multiply_unrolled<dim, 3>,
                                  &Term::multiply_unrolled<dim, 4>};
    if (const auto& line = basis().line()) {
      const std::size_t place = line->values.rows() - 2;
      if (place < boxes.size() && separable()) return boxes[place];
      if (place < unrolled.size() && parts_.derivatives) return unrolled[place];
    }
  }
  return &Term::multiply_any<dim>;
}

Term::Multiply Term::fastest() const {
  const int dimension = integral_.cells.dimension();
  if (dimension == 1) return fastest_in<1>();
  return dimension == 2 ? fastest_in<2>() : fastest_in<3>();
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

/// The eigenvalue is that of S K S with S = D^(−½), by Lanczos's iteration. Every cell needs one,
/// so it runs in the lanes, on the same kernel as a product does.
Buffer Term::diagonal_bound(int batch, Workspace& w) const {
  constexpr double margin = 1.04;      // For what the steps have not yet found.
  constexpr double exhausted = 1e-16;  // A vector with this square is round-off: no more to find.
  const int nodes = basis().nodes();
  // On a simplex the start can all but miss the top eigenvector, which then shows in the last step.
  const int few = 2 + static_cast<int>(std::bit_width(unsigned(nodes * nodes)) / 2);
  const int steps =
      std::min({nodes, most_lanczos_steps, integral_.cells.shape.simplex ? nodes : few});
  Buffer bound = diagonal(batch, w), work(3 * nodes);
  Lanes *scale = work.data(), *now = scale + nodes, *before = now + nodes, squares = 0;
  for (std::minstd_rand random; Lanes & entry : std::span(now, nodes)) {
    entry = static_cast<double>(random() % 1024) - 511.5;
    squares += entry * entry;
  }
  for (int i = 0; i < nodes; ++i) scale[i] = inverse_root(bound[i], 0);

  Lanes alpha[most_lanczos_steps], beta[most_lanczos_steps + 1];
  for (int step = 0; step < steps; ++step) {
    const Lanes unit = inverse_root(squares, exhausted);
    beta[step] = step == 0 ? Lanes(0) : squares * unit;
    for (int i = 0; i < nodes; ++i) w.from[i] = scale[i] * (now[i] *= unit);
    multiply(batch, w, Signs::dropped);
    alpha[step] = squares = 0;
    for (int i = 0; i < nodes; ++i) alpha[step] += w.from[i] * w.to[i];
    for (int i = 0; i < nodes; ++i) {
      before[i] = scale[i] * w.to[i] - alpha[step] * now[i] - beta[step] * before[i];
      squares += before[i] * before[i];
    }
    std::swap(now, before);
  }
  beta[steps] = 0;
  const Lanes largest = margin * largest_eigenvalue(alpha, beta, steps);
  for (Lanes& entry : bound) entry *= largest;
  return bound;
}

}  // namespace ritzkit::dirichlet::fem
