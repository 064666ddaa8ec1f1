#include <ritzkit/common/machine.hpp>
#include <ritzkit/deterministic/bending/system.hpp>
#include <ritzkit/deterministic/problem/fit.hpp>
#include <ritzkit/deterministic/ritz/discretisation.hpp>

#include <Eigen/SparseCholesky>
#include <fmt/format.h>

#include <cmath>
#include <numeric>

namespace ritzkit::dirichlet::bending {
namespace {

/// The solve with the matrix plus `shift` times the size of its diagonal, if that is positive.
LinearMap shifted_inverse(SparseMatrix matrix, double shift) {
  constexpr double dense_share = 0.15;  // Of the entries. With more, the factor is as good as full.
  for (Index i = 0; shift > 0 && i < matrix.rows(); ++i) {
    const double size = std::abs(matrix.coeff(i, i));
    matrix.coeffRef(i, i) += shift * (size > 0 ? size : 1);
  }
  if (static_cast<double>(matrix.nonZeros()) >= dense_share * std::pow(matrix.rows(), 2)) {
    std::optional<Matrix> lower = cholesky(Matrix(matrix));
    if (!lower) return {};
    return [factor = std::make_shared<Matrix>(*std::move(lower))](const Vector& b) -> Vector {
      return solve_cholesky(*factor, b);
    };
  }
  const auto factor = std::make_shared<Eigen::SimplicialLLT<SparseMatrix>>(matrix);
  if (factor->info() != Eigen::Success) return {};
  return [factor](const Vector& b) -> Vector { return factor->solve(b); };
}

/// For a matrix that is not positive, with about the least shift that makes it so.
LinearMap positive_inverse(const SparseMatrix& matrix) {
  constexpr double least_shift = 1e-11, largest_shift = 1e12, growth = 4;
  for (double shift = least_shift; shift < largest_shift; shift *= growth) {
    if (LinearMap inverse = shifted_inverse(matrix, shift)) return inverse;
  }
  return [](const Vector& b) { return b; };  // It is not finite, so go straight downhill.
}

/// The direction of least curvature by inverse iteration, if that curvature is negative.
std::optional<Vector> negative_direction(const SparseMatrix& matrix) {
  constexpr int iterations = 50;
  const LinearMap inverse = positive_inverse(matrix);
  const Vector sizes = matrix.diagonal().cwiseAbs();
  // Not symmetric, or it could miss a mode that is not.
  Vector direction = Vector::LinSpaced(matrix.rows(), 2, 1);
  for (int i = 0; i < iterations; ++i)
    direction = inverse(sizes.cwiseProduct(direction)).normalized();
  const double curvature = direction.dot(matrix * direction);
  if (!(curvature < 0)) return std::nullopt;
  return direction / std::sqrt(-curvature);
}

SparseMatrix assembled(const std::vector<LocalMatrix>& terms, Index size) {
  std::vector<Eigen::Triplet<double>> entries;
  for (const auto& [indices, local] : terms) {
    for (Index j = 0; j < local.cols(); ++j) {
      for (Index i = 0; i < local.rows(); ++i) {
        if (local(i, j) != 0) entries.emplace_back(indices[i], indices[j], local(i, j));
      }
    }
  }
  SparseMatrix sum(size, size);
  sum.setFromTriplets(entries.begin(), entries.end());
  return sum;
}

const TrialBasis& if_it_fits(const TrialBasis& basis, const DomainRule& rule) {
  const Points& points = rule.inside.points;
  const bool tabulated_in_full = basis.at(points.topRows(1))->support() == nullptr;
  const Index numbers =
      points.rows() * jet_size(static_cast<int>(points.cols()), bending_order) * basis.size();
  if (tabulated_in_full && sizeof(double) * static_cast<double>(numbers) > available_memory() / 3) {
    throw SolveError(
        fmt::format("a table of {} functions at {} points does not fit in memory. Use fewer.",
                    basis.size(), points.rows()));
  }
  return basis;
}

}  // namespace

LinearMap inverse_of(const SparseMatrix& matrix, double least_shift) {
  // The shifts let functions pass that are dependent to round-off.
  for (const double shift : {0.0, 1e-14, 1e-12}) {
    if (LinearMap inverse = shifted_inverse(matrix, least_shift + shift)) return inverse;
  }
  return {};
}

Vector nearest_to(const std::function<Array(const Points&)>& f, const TrialBasis& basis,
                  const DiscreteFunctional& rule) {
  const Vector zero = Vector::Zero(basis.size());
  std::vector<Index> all(basis.size());
  std::iota(all.begin(), all.end(), 0);
  std::vector<LocalMatrix> mass;
  Vector moments = zero;
  for (const DiscreteFunctional::Block& block : rule.blocks()) {
    const std::unique_ptr<SampledTrial> trial = basis.at(block.points);
    const std::vector<Index>& support = trial->support() ? *trial->support() : all;
    const Points lift = trial->jet(zero);
    Points weights = Points::Zero(lift.rows(), lift.cols() * lift.cols());
    weights.col(0) = block.weights;
    mass.push_back({support, trial->bilinear_form(zero, weights)});
    weights.col(0) *= f(block.points) - lift.col(0);
    moments(support) += trial->linear_form(zero, weights.leftCols(lift.cols()));
  }
  const LinearMap inverse =
      zero.size() > 0 ? inverse_of(assembled(mass, zero.size())) : LinearMap();
  return inverse ? inverse(moments) : zero;
}

BendingSystem::BendingSystem(const TrialBasis& basis, const Functional& functional,
                             const DomainRule& rule)
    : general_(if_it_fits(basis, rule), functional, rule),
      quadratic_(is_quadratic(functional)),
      local_(!basis.mesh().empty()) {}

const SparseMatrix& BendingSystem::stiffness(const Vector& coefficients) const {
  if (!tangent_ || (!quadratic_ && tangent_->at != coefficients)) {
    tangent_ = {coefficients};
    tangent_->stiffness =
        local_ ? assembled(general_.local_hessians(coefficients), coefficients.size())
               : SparseMatrix(general_.hessian(coefficients).sparseView());
    tangent_->stiffness /= 2;
  }
  return tangent_->stiffness;
}

const LinearMap& BendingSystem::inverse(const Vector& coefficients) const {
  const SparseMatrix& matrix = stiffness(coefficients);
  // Global functions may be all but dependent. A pivot that is round-off would then make the
  // corrections grow, and this shift is above any such.
  constexpr double above_round_off = 1e-13;
  if (!tangent_->inverse) tangent_->inverse = inverse_of(matrix, local_ ? 0 : above_round_off);
  return *tangent_->inverse;
}

Linearisation BendingSystem::linearise(const Vector& coefficients) const {
  Linearisation here = general_.linearise(coefficients);
  here.step = [=, this](const Vector& r) -> Step {
    if (r.size() == 0) return {r};
    if (quadratic_) return refined_step(coefficients, r);
    const LinearMap& exact = inverse(coefficients);
    return {(exact ? exact : positive_inverse(stiffness(coefficients)))(-r / 2)};
  };
  here.negative_curvature = [=, this]() -> std::optional<Vector> {
    if (coefficients.size() == 0 || inverse(coefficients)) return std::nullopt;
    return negative_direction(stiffness(coefficients));
  };
  return here;
}

Step BendingSystem::refined_step(const Vector& coefficients, const Vector& residual) const {
  // Shares of F's terms. A correction that gains less than the first leaves nothing for the next,
  // and where corrections have stopped shrinking, they must gain less than the second.
  constexpr double nothing_left = 1e-18, acceptable = 1e-10;
  constexpr int most_corrections = 30;
  const LinearMap& solve = inverse(coefficients);
  if (!solve) {
    throw NoMinimum(
        "F has no minimum: some deflection releases more energy than it takes. A compression is "
        "past the buckling load, or a spring or a foundation is negative.");
  }
  Step step{solve(-residual / 2)};
  double gain = -residual.dot(step.direction), size = 0;
  const double least_size = Scale::rounding * gain;  // A rigid settlement leaves F no terms.
  for (int i = 0; i < most_corrections && gain > nothing_left * size; ++i) {
    const Linearisation there = general_.linearise(coefficients + step.direction);
    const Vector correction = solve(-there.residual / 2);
    const double before = std::exchange(gain, -there.residual.dot(correction));
    size = std::max(there.magnitude, least_size);
    if (!(gain < before)) break;
    step.direction += correction;
    if (gain > before / 2) break;
  }
  step.converged = gain <= acceptable * size;
  return step;
}

}  // namespace ritzkit::dirichlet::bending
