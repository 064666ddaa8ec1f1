#include <ritzkit/common/machine.hpp>
#include <ritzkit/stochastic/peaks/dear_search.hpp>
#include <ritzkit/stochastic/peaks/prior_starts.hpp>

#include <fmt/core.h>

namespace ritzkit::bayes {
namespace {

/// ∇E = 0 by the steps of Gauss and Newton. They are cheaper than Newton's, and far from a minimum
/// better, but converge only linearly.
class GaussNewtonSystem : public StationaritySystem {
 public:
  GaussNewtonSystem(const Model& model, const Energy& energy) : model_(model), energy_(energy) {}

  [[nodiscard]] double functional(const Vector& x) const override { return energy_.at_point(x); }

  [[nodiscard]] Linearisation linearise(const Vector& x) const override {
    const Jet jet = energy_.gradient(x.transpose());
    const Linearisation near = with_hessian(jet.value(0), jet.gradient.transpose(), [this, x] {
      return Matrix(energy_.gauss_newton(x)).selfadjointView<Eigen::Lower>().toDenseMatrix();
    });
    return {near.functional, near.residual, [this, step = near.step](const Vector& residual) {
              return Step{within_reach(model_, step(residual).direction)};
            }};
  }

 private:
  const Model& model_;
  const Energy& energy_;
};

/// Near enough to a minimum for a few of Newton's steps to finish.
Vector approach(const Model& model, const Energy& energy, Vector start) {
  constexpr int most_steps = 40;
  constexpr double near_the_top = 1e-5;  // Of the energy's size, in the decrement.
  if (!std::isfinite(energy.at_point(start))) return start;
  return solve(GaussNewtonSystem(model, energy), std::move(start),
               {.iterations = most_steps, .tolerance = near_the_top})
      .coefficients;
}

/// Each vector back to front. For a field on a symmetric domain that is its mirror image, which
/// eigenvalues and symmetric readings cannot tell from it.
Vector reversed(const Model& model, Vector u) {
  for (Index first = 0, end = 0; first < u.size(); first = end) {
    const std::string vector = model.coordinates[first].declared();
    while (end < u.size() && model.coordinates[end].declared() == vector) ++end;
    u.segment(first, end - first).reverseInPlace();
  }
  return u;
}

}  // namespace

bool is_dear_to_search(const Energy& energy) {
  constexpr int few_axes = 3;  // Scans along so few cost less than the lattice that follows.
  return energy.has_dear_hessian() && (energy.dimension() > few_axes || energy.is_prohibitive());
}

bool search_from_prior(const Model& model, const Energy& energy, Minima& minima) {
  // If half of the starts lead to another peak, six and the mirror image miss it less than once in
  // a hundred times.
  constexpr int quiet_starts = 6, returns_needed = 2, most_starts = 48;
  constexpr double new_share = 0.01, heavy_share = 1e-3;  // Of the mass.
  constexpr Index draws_for_a_start = 4 * ForwardMap::lanes;

  int tried = 0, quiet = 0, returns = 0;
  const auto try_all = [&](std::vector<Vector> starts) {
    energy.report(fmt::format("looking for peaks, from start {}", tried + 1));
    for_chunks(std::ssize(starts), 1, [&](Index i, Index /*end*/) {
      starts[i] = approach(model, energy, std::move(starts[i]));
    });
    for (const Vector& x : starts) {
      const double before = minima.log_mass();
      std::optional<std::size_t> found = minima.near(x, energy.at_point(x));
      if (!found) found = minima.try_from(x);
      ++tried;
      ++quiet;
      if (found && minima.list()[*found].peak.log_mass > minima.log_mass() + std::log(heavy_share))
        ++returns;
      if (minima.log_mass() - before > new_share) quiet = returns = 0;
    }
  };

  PriorStarts starts(model, energy);
  try_all({starts.best(), starts.draw(draws_for_a_start)});
  Vector mirrored;
  while (tried < most_starts && (quiet <= quiet_starts || returns < returns_needed)) {
    Vector other = starts.draw(draws_for_a_start);
    if (minima.has_mode() && (mirrored.size() == 0 || mirrored != minima.list()[0].point)) {
      mirrored = minima.list()[0].point;
      if (Vector image = reversed(model, mirrored); image != mirrored) other = std::move(image);
    }
    try_all({starts.draw(draws_for_a_start), std::move(other)});
  }
  return quiet > quiet_starts && returns >= returns_needed;
}

}  // namespace ritzkit::bayes
