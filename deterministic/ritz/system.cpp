#include <ritzkit/deterministic/checks/checks.hpp>
#include <ritzkit/deterministic/ritz/products.hpp>
#include <ritzkit/deterministic/ritz/system.hpp>

#include <cmath>

namespace ritzkit::dirichlet {
namespace {

/// The largest eigenvalue of a symmetric map, by Lanczos's method.
double largest_eigenvalue(const LinearMap& map, Index n) {
  const Index most = std::min<Index>(n, 24);
  Matrix tridiagonal = Matrix::Zero(most + 1, most + 1);
  Vector before = Vector::Zero(n), now(n);
  for (Index i = 0; i < n; ++i)
    now[i] = std::fmod(0.618034 * static_cast<double>((i + 1) * (i + 1)), 1) - 0.3;
  now.normalize();
  double largest = 0;
  for (Index k = 0; k < most; ++k) {
    Vector next = map(now);
    if (k > 0) next -= tridiagonal(k, k - 1) * before;
    tridiagonal(k, k) = now.dot(next);
    next -= tridiagonal(k, k) * now;
    tridiagonal(k + 1, k) = tridiagonal(k, k + 1) = next.norm();
    const bool last = k + 1 == most || !(next.norm() > 1e-10 * tridiagonal(k, k));
    if (last || k % 3 == 2) {
      const double previous = largest;
      largest = eigenvalues(tridiagonal.topLeftCorner(k + 1, k + 1))[k];
      if (last || largest < 1.003 * previous) break;
    }
    before = std::exchange(now, next.normalized());
  }
  return largest;
}

}  // namespace

double RitzSystem::functional(const Vector& coefficients) const {
  return lift.functional + coefficients.dot(stiffness(coefficients) - 2 * load);
}

Linearisation RitzSystem::linearise(const Vector& coefficients) const {
  const Vector force = stiffness(coefficients) - load;
  const auto step = [this](const Vector& residual) {
    const Vector target = -residual / 2;
    Vector direction = inverse(target);
    for (int pass = 0; pass < 2; ++pass) direction += inverse(target - stiffness(direction));
    return Step{direction};
  };
  return {.functional = lift.functional + coefficients.dot(force - load),
          .residual = 2 * force,
          .step = step,
          .magnitude = lift.magnitude + 2 * std::abs(coefficients.dot(load))};
}

Matrix RitzSystem::matrix() const {
  Matrix columns(load.size(), load.size());
  for (Index j = 0; j < load.size(); ++j) columns.col(j) = stiffness(Vector::Unit(load.size(), j));
  return columns;
}

double RitzSystem::condition() const {
  if (load.size() > 32) {
    return largest_eigenvalue(stiffness, load.size()) * largest_eigenvalue(inverse, load.size());
  }
  const Vector values = eigenvalues(matrix());
  return values.maxCoeff() / std::max(values.cwiseAbs().minCoeff(), 1e-20 * values.maxCoeff());
}

Galerkin::Galerkin(const Functional& functional)
    : space_(functional.space()),
      lift_(space_.lift().function.is(0) ? Assessment()
                                         : functional.assess({Vector::Zero(1)}, false)[0]),
      load_(functional.load()) {
  if (functional.separable()) {
    separate(functional);
  } else {
    stiffness_ = functional.stiffness();
    factorise(functional.problem().indefinite);
  }
  if (!load_.allFinite() || !std::isfinite(lift_.functional)) {
    throw SolveError(
        "the trial functions or the boundary data have a derivative that is not "
        "finite. Check their formulas over the whole domain.");
  }
}

void Galerkin::factorise(bool indefinite) {
  if (!stiffness_.allFinite()) {
    throw SolveError(
        "the basis functions or their derivatives overflow or are not numbers. Use "
        "fewer of them, or the Legendre basis.");
  }
  const Vector diagonal = stiffness_.diagonal();
  // Mixed functions are of size 1 unless they are dependent, and then they are round-off.
  const Vector shift = space_.mixed()
                           ? Vector(Vector::Constant(diagonal.size(), 1e-6))
                           : Vector(2e-15 * std::sqrt(diagonal.size()) * diagonal.cwiseAbs());
  for (const double margin : {1, 30, 1000}) {
    stiffness_.diagonal() = diagonal + margin * shift;
    std::optional<Matrix> factor = cholesky(stiffness_);
    stiffness_.diagonal() = diagonal;
    if (!factor) continue;
    factor_ = std::move(*factor);
    return;
  }
  if (indefinite) throw SolveError(no_minimum);
  throw SolveError("the basis is singular in double precision. Use fewer functions.");
}

/// K = Σ over the axes of that axis's stiffness, times the masses along the others.
void Galerkin::separate(const Functional& functional) {
  const PosedProblem& problem = functional.problem();
  const Box& box = std::get<Box>(problem.domain);
  const Functional::Term& interior = functional.terms()[0];
  for (int a = 0; a < dimension(box); ++a) {
    const Vector roots = interior.piece.axes[a].weights.sqrt();
    Axis axis{gram(roots.asDiagonal() * interior.tables[a][1]),
              gram(roots.asDiagonal() * interior.tables[a][0])};
    axis.stiffness = *problem.conductivity.constant() * axis.stiffness +
                     *problem.reaction.constant() / dimension(box) * axis.mass;
    for (const int side : {0, 1}) {
      const double transfer = *problem.conditions[2 * a + side].transfer.constant();
      if (transfer == 0) continue;
      axis.stiffness +=
          transfer * gram(space_.axis_tables(a, Array::Constant(1, box.axes[a][side]))[0]);
    }
    axes_.push_back(std::move(axis));
  }
}

/// With VᵀMV = 1 and VᵀSV = Λ along each axis, K⁻¹ = (⊗V) (Λ₁ ⊕ Λ₂ ⊕ …)⁻¹ (⊗V)ᵀ.
void Galerkin::diagonalise(RitzSystem& system, Index count) const {
  const Index m = space_.per_axis(count);
  std::vector<Matrix> masses, modes, transposed;
  Vector sums = Vector::Zero(1);
  for (const Axis& axis : axes_) {
    masses.emplace_back(axis.mass.topLeftCorner(m, m));
    const std::optional<Matrix> root = cholesky(masses.back());
    if (!root)
      throw SolveError("the basis is singular in double precision. Use the Legendre basis.");
    const Matrix whiten = solve_lower(*root, Matrix::Identity(m, m)).transpose();
    const Spectrum found =
        spectrum(inner(whiten, product(axis.stiffness.topLeftCorner(m, m), whiten)));
    modes.push_back(product(whiten, found.vectors));
    transposed.emplace_back(modes.back().transpose());
    Vector more(sums.size() * m);
    for (Index k = 0; k < m; ++k)
      more.segment(k * sums.size(), sums.size()) = sums.array() + found.values[k];
    sums = std::move(more);
  }
  if (!(sums.minCoeff() > 0)) throw SolveError(no_minimum);
  system.stiffness = [this, m, masses](const Vector& coefficients) {
    const Vector tensor = space_.to_tensor(coefficients);
    Vector sum = Vector::Zero(tensor.size());
    for (std::size_t a = 0; a < axes_.size(); ++a) {
      std::vector<Matrix> maps = masses;
      maps[a] = axes_[a].stiffness.topLeftCorner(m, m);
      sum += contract(maps, tensor);
    }
    return space_.from_tensor(sum);
  };
  system.inverse = [this, modes, transposed, sums](const Vector& force) {
    const Vector modal = contract(modes, space_.to_tensor(force)).cwiseQuotient(sums);
    return space_.from_tensor(contract(transposed, modal));
  };
}

RitzSystem Galerkin::system(Index count) const {
  RitzSystem system;
  system.load = load_.head(count);
  system.lift = lift_;
  if (!axes_.empty()) {
    diagonalise(system, count);
    return system;
  }
  system.stiffness = [this, count](const Vector& coefficients) -> Vector {
    return product(stiffness_.topLeftCorner(count, count), coefficients);
  };
  system.inverse = [this, count](const Vector& force) -> Vector {
    return solve_cholesky(factor_.topLeftCorner(count, count), force);
  };
  return system;
}

double Galerkin::round_off(const Vector& coefficients) const {
  if (!axes_.empty()) return 0;
  return 1e-15 *
         stiffness_.diagonal().head(coefficients.size()).cwiseAbs().dot(coefficients.cwiseAbs2());
}

Matrix Galerkin::orthonormaliser() const {
  return solve_lower(factor_, Matrix::Identity(factor_.rows(), factor_.rows())).transpose();
}

}  // namespace ritzkit::dirichlet
