#include <ritzkit/deterministic/fem/module/solver/level.hpp>
#include <ritzkit/deterministic/fem/module/space/space.hpp>

namespace ritzkit::dirichlet::fem {

void Level::cycle(Vector& r, Vector& x, bool track) {
  if (step.size() != size()) step = zero_vector(size());
  if (inverse.size() > 0) {
    for (Index i = 0; i < size(); ++i) step(i) = inverse.col(i).dot(r);
    x += step;
    if (track) subtract(step, r);
    return;
  }
  smooth(r, x, false, track || coarser);
  if (!coarser) return;

  coarse_r.resize(coarser->size());
  coarse_x.resize(coarser->size());
  clear(coarse_x);
  restrict(r, coarse_r);
  for (int visit = 1; visit <= visits; ++visit) coarser->cycle(coarse_r, coarse_x, visit < visits);
  prolong(coarse_x, step);
  subtract(step, r);
  smooth(r, x, true, track);
}

void Level::damp() {
  inverse_bound /= 2;
  if (coarser) coarser->damp();
}

/// Chebyshev's iteration of the fourth kind, which needs only that D⁻¹A ≤ 1:
/// dᵢ = (2i − 1)/(2i + 3) dᵢ₋₁ + (8i + 4)/(2i + 3) D⁻¹r. A correction that waits in `step` is added
/// in the same pass.
void Level::smooth(Vector& r, Vector& x, bool after_correction, bool track) {
  for (int i = 0; i < smoothing_steps; ++i) {
    const double keep = i == 0 ? 0 : (2.0 * i - 1) / (2 * i + 3),
                 gain = (8.0 * i + 4) / (2 * i + 3);
    for_segments(size(), [&](Index begin, Index count) {
      auto d = step.segment(begin, count), sum = x.segment(begin, count);
      if (after_correction && i == 0) sum += d;
      d = keep * d +
          gain * inverse_bound.segment(begin, count).cwiseProduct(r.segment(begin, count));
      sum += d;
    });
    if (track || i + 1 < smoothing_steps) subtract(step, r);
  }
}

}  // namespace ritzkit::dirichlet::fem
