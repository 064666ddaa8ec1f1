#include <ritzkit/deterministic/problem/modes.hpp>
#include <ritzkit/deterministic/problem/reduction.hpp>
#include <ritzkit/deterministic/problem/samples.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ritzkit::dirichlet {
namespace {

/// Some of the points, by ascending x + 0.7y + 0.49z, a direction along no line of symmetry.
Points in_lobe_order(const Points& points) {
  constexpr Index most = 200;
  Array along = Array::Zero(points.rows());
  for (Index a = 0; a < points.cols(); ++a) along += std::pow(0.7, a) * points.col(a);
  std::vector<Index> order(points.rows());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](Index i) { return along[i]; });
  std::vector<Index> some;
  for (Index i = 0; i < points.rows(); i += points.rows() / most + 1) some.push_back(order[i]);
  return points(some, Eigen::all);
}

/// Masses add up, while the softest part sets a stiffness, as of springs in series.
enum class Mean { arithmetic, harmonic };

/// The order of magnitude of a quadratic form, for a function of this size whose derivatives are
/// those of a function of size 1 that varies over the whole domain.
double rough_value(const Functional& form, double value, Mean mean, const Domain& domain,
                   const Samples& samples) {
  const double length = diameter(domain);
  const std::vector<std::string> names = form.jet();
  std::vector<Formula> jet{value};
  for (std::size_t i = 1; i < names.size(); ++i)
    jet.emplace_back(std::pow(length, -jet_order(Formula::variable(names[i]))));

  Vector terms = Vector::Zero(form.terms());
  int k = 0;
  for (const Integral& integral : form.integrals) {
    const Formula integrand = at_jet(integral.integrand, names, jet);
    Array values = Array::Zero(1);
    if (!integral.part) values = evaluate(integrand, domain, samples.interior);
    for (const Piece& piece : samples.boundary) {
      if (piece.part == integral.part) values = evaluate(integrand, domain, with_normals(piece));
    }
    const int dimension = integral.part ? form.dimension - 1 : form.dimension;
    values = values.isFinite().select(values.abs(), 0).eval();
    const double typical = mean == Mean::harmonic ? 1 / values.inverse().mean() : values.mean();
    terms[k++] = typical * std::pow(length, dimension);
  }
  for (const PointValue& point : form.points) terms[k++] = *jet[point.component].constant();
  return std::abs(OuterFormula(form)(terms).value);
}

}  // namespace

ModeConventions::ModeConventions(const PosedProblem& problem)
    : wanted_(problem.eigenproblem->modes) {
  const Samples samples(problem);
  points_ = in_lobe_order(samples.interior);
  const double half_wave =
      rough_value(as_functional(problem), 0, Mean::harmonic, problem.domain, samples) /
      rough_value(mass_functional(problem), 1, Mean::arithmetic, problem.domain, samples);
  half_wave_ = std::isfinite(half_wave) ? half_wave : 0;
}

double ModeConventions::sign(const TrialFunction& mode) const {
  constexpr double large = 0.3;  // Of the largest value.
  const Array found = mode(points_), values = found.isFinite().select(found, 0);
  const double largest = values.abs().maxCoeff();
  for (const double value : values) {
    if (std::abs(value) > large * largest) return std::copysign(1.0, value);
  }
  return 1;
}

Array ModeConventions::sizes(const Vector& eigenvalues) const {
  constexpr double least_share = 1e-3;  // As for an F that cancels to nothing.
  constexpr double rigid = 1e-7;        // Such an eigenvalue is a 0 with the error of its solve.
  const Array sizes = eigenvalues.array().abs();
  return (sizes < rigid * half_wave_).select(half_wave_, sizes.max(least_share * half_wave_));
}

Audit ModeConventions::record(std::shared_ptr<const Potential> modes, double round_off,
                              Row& row) const {
  const Vector eigenvalues = modes->eigenvalues();
  row.trial = std::move(modes);
  row.functional = eigenvalues.sum();
  row.history = {eigenvalues.sum()};
  row.gap_kind = GapKind::estimate;

  const double size = sizes(eigenvalues).sum();
  Audit audit{.scale = {size, size}};
  audit.scale.raise_round_off(round_off);
  if (eigenvalues.size() == wanted_) {
    audit.level = row.functional;
  } else {
    row.upper_bound = false;
  }
  return audit;
}

Vector eigenvalues_of(const Row& row) {
  const auto* phi = dynamic_cast<const Potential*>(row.trial.get());
  return phi ? phi->eigenvalues() : Vector();
}

}  // namespace ritzkit::dirichlet
