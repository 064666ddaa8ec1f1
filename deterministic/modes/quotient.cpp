#include <ritzkit/deterministic/modes/quotient.hpp>
#include <ritzkit/deterministic/ritz/products.hpp>
#include <ritzkit/deterministic/ritz/solution.hpp>

#include <algorithm>

namespace ritzkit::dirichlet {
namespace {

/// A product of one mode along each axis. Its eigenvalue is the sum of theirs.
struct ProductMode {
  double value = 0, round_off = 0;
  std::vector<Index> along;
};

/// The lowest of the products of one of `before` with a mode along one more axis.
std::vector<ProductMode> with_axis(const std::vector<ProductMode>& before, const Eigenpairs& axis,
                                   std::size_t most) {
  std::vector<ProductMode> all;
  for (Index k = 0; k < axis.values.size(); ++k) {
    for (ProductMode mode : before) {
      mode.value += axis.values[k];
      mode.round_off += axis.round_off[k];
      mode.along.push_back(k);
      all.push_back(std::move(mode));
    }
  }
  std::ranges::stable_sort(all, {}, &ProductMode::value);
  all.resize(std::min(most, all.size()));
  return all;
}

}  // namespace

DiscreteQuotient::DiscreteQuotient(const PosedProblem& problem, const TrialSpace& space, int level,
                                   std::stop_token stop)
    : problem_(problem),
      mass_problem_(mass_problem(problem)),
      space_(space),
      stop_(std::move(stop)),
      numerator_(discretise(problem, space, Principle::ritz, level, stop_)),
      denominator_(discretise(mass_problem_, space, Principle::ritz, level, stop_)) {}

const DirichletIntegral* DiscreteQuotient::separable() const {
  const auto* integral = dynamic_cast<const DirichletIntegral*>(numerator_.get());
  return integral && integral->separable() ? integral : nullptr;
}

void DiscreteQuotient::assemble() {
  if (!axes_.empty() || stiffness_.size() > 0) return;
  if (const DirichletIntegral* integral = separable()) {
    axes_ = axis_matrices(*integral);
  } else {
    stiffness_ = numerator_->stiffness();
    mass_ = denominator_->stiffness();
  }
}

Eigenpairs DiscreteQuotient::lowest(Index count) {
  assemble();
  if (!axes_.empty()) return lowest_products(count);
  return lowest_eigenpairs(stiffness_.topLeftCorner(count, count),
                           mass_.topLeftCorner(count, count), problem_.eigenproblem->modes, stop_);
}

Eigenpairs DiscreteQuotient::lowest_products(Index count) const {
  const Index m = space_.per_axis(count);
  const int wanted = problem_.eigenproblem->modes;
  std::vector<Eigenpairs> along;
  std::vector<ProductMode> modes(1);
  for (const auto& [stiffness, mass] : axes_) {
    along.push_back(
        lowest_eigenpairs(stiffness.topLeftCorner(m, m), mass.topLeftCorner(m, m), wanted, stop_));
    modes = with_axis(modes, along.back(), wanted);
  }
  const double density = *problem_.eigenproblem->density.constant();
  const Index found = std::ssize(modes);
  Eigenpairs pairs{Vector(found), Matrix(count, found), Vector(found)};
  for (Index j = 0; j < found; ++j) {
    Points tensor = Points::Constant(1, 1, 1 / std::sqrt(density));
    for (std::size_t a = 0; a < along.size(); ++a)
      tensor = row_products(tensor, along[a].vectors.col(modes[j].along[a]).transpose());
    pairs.values[j] = modes[j].value / density;
    pairs.round_off[j] = modes[j].round_off / density;
    pairs.vectors.col(j) = space_.from_tensor(tensor.reshaped());
  }
  return pairs;
}

std::optional<double> DiscreteQuotient::condition(Index count) {
  assemble();
  if (axes_.empty()) {
    const RitzSystem system = RitzSystem::dense(stiffness_.topLeftCorner(count, count));
    return system.inverse ? std::optional(system.condition()) : std::nullopt;
  }
  try {
    return Factorisation(*separable()).system(count).condition();
  } catch (const SolveError&) {
    return std::nullopt;
  }
}

std::vector<RayleighQuotient> DiscreteQuotient::quotients(
    const std::vector<Vector>& coefficients) const {
  if (coefficients.empty()) return {};
  const std::vector<Assessment> above = numerator_->assess(coefficients, false),
                                below = denominator_->assess(coefficients, false);
  std::vector<RayleighQuotient> all;
  for (std::size_t i = 0; i < above.size(); ++i) {
    const double mass = below[i].functional, value = above[i].functional / mass;
    all.push_back(
        {value, mass, std::max(above[i].magnitude, std::abs(value) * below[i].magnitude) / mass});
  }
  return all;
}

}  // namespace ritzkit::dirichlet
