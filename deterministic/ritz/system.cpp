#include <ritzkit/deterministic/checks/checks.hpp>
#include <ritzkit/deterministic/ritz/products.hpp>
#include <ritzkit/deterministic/ritz/system.hpp>

#include <cmath>

namespace ritzkit::dirichlet {

RitzSystem RitzSystem::dense(Matrix stiffness) {
  RitzSystem system;
  system.load = Vector::Zero(stiffness.rows());
  if (std::optional<Matrix> factor = cholesky(stiffness)) {
    system.inverse = [lower = std::move(*factor)](const Vector& b) -> Vector {
      return solve_cholesky(lower, b);
    };
  }
  system.stiffness = [k = std::move(stiffness)](const Vector& a) -> Vector {
    return product(k, a);
  };
  return system;
}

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
  constexpr Index most_dense = 32;    // Unknowns; past them Lanczos is the cheaper.
  constexpr double singular = 1e-20;  // Of the largest eigenvalue, so that the ratio is finite.
  if (load.size() > most_dense) {
    return largest_eigenvalue(stiffness, load.size()) * largest_eigenvalue(inverse, load.size());
  }
  const Vector values = eigenvalues(matrix());
  return values.maxCoeff() / std::max(values.cwiseAbs().minCoeff(), singular * values.maxCoeff());
}

Factorisation::Factorisation(const DirichletIntegral& integral)
    : space_(integral.space()),
      lift_(space_.lift().function.is(0) ? Assessment()
                                         : integral.assess({Vector::Zero(1)}, false)[0]),
      load_(integral.load()) {
  if (integral.problem().floating && space_.basis().function(0).constant()) {
    volumes_ = integral.volumes();  // What the data miss of their balance is spread evenly.
    load_ -= load_[0] / volumes_[0] * volumes_;
  }
  if (integral.separable()) {
    axes_ = axis_matrices(integral);
  } else {
    stiffness_ = integral.stiffness();
    factorise(integral.problem());
  }
  if (!load_.allFinite() || !std::isfinite(lift_.functional)) {
    throw SolveError(
        "the trial functions or the boundary data have a derivative that is not "
        "finite. Check their formulas over the whole domain.");
  }
}

void Factorisation::factorise(const PosedProblem& problem) {
  if (!stiffness_.allFinite()) {
    throw SolveError(
        "the basis functions or their derivatives overflow or are not numbers. Use "
        "fewer of them, or the Legendre basis.");
  }
  const Vector diagonal = stiffness_.diagonal();
  // Mixed functions are of size 1 unless they are dependent, and then they are round-off.
  constexpr double shift_of_mixed = 1e-6;
  constexpr double rounding = 2e-15;  // Of an entry of K; Cholesky's errors add up as a root.
  Vector shift = space_.mixed()
                     ? Vector(Vector::Constant(diagonal.size(), shift_of_mixed))
                     : Vector(rounding * std::sqrt(diagonal.size()) * diagonal.cwiseAbs());
  for (Index i = 0; problem.floating && i < diagonal.size(); ++i) {
    if (diagonal[i] != 0) continue;
    shift[i] = 1;
    load_[i] = 0;
  }
  for (const double margin : {1, 30, 1000}) {
    stiffness_.diagonal() = diagonal + margin * shift;
    std::optional<Matrix> factor = cholesky(stiffness_);
    stiffness_.diagonal() = diagonal;
    if (!factor) continue;
    factor_ = std::move(*factor);
    return;
  }
  if (problem.indefinite) throw SolveError(no_minimum);
  throw SolveError("the basis is singular in double precision. Use fewer functions.");
}

std::vector<AxisMatrices> axis_matrices(const DirichletIntegral& integral) {
  std::vector<AxisMatrices> axes;
  const PosedProblem& problem = integral.problem();
  const Box& box = std::get<Box>(problem.domain);
  const DirichletIntegral::Term& interior = integral.terms()[0];
  for (int a = 0; a < dimension(box); ++a) {
    const Vector roots = interior.piece.axes[a].weights.sqrt();
    AxisMatrices axis{gram(roots.asDiagonal() * interior.tables[a][1]),
                      gram(roots.asDiagonal() * interior.tables[a][0])};
    axis.stiffness = *problem.conductivity.constant() * axis.stiffness +
                     *problem.reaction.constant() / dimension(box) * axis.mass;
    for (const int side : {0, 1}) {
      const double transfer = *problem.conditions[2 * a + side].transfer.constant();
      if (transfer == 0) continue;
      axis.stiffness += transfer * gram(integral.space().axis_tables(
                                       a, Array::Constant(1, box.axes[a][side]))[0]);
    }
    axes.push_back(std::move(axis));
  }
  return axes;
}

/// With VᵀMV = 1 and VᵀSV = Λ along each axis, K⁻¹ = (⊗V) (Λ₁ ⊕ Λ₂ ⊕ …)⁻¹ (⊗V)ᵀ.
void Factorisation::diagonalise(RitzSystem& system, Index count) const {
  const Index m = space_.per_axis(count);
  std::vector<Matrix> masses, modes, transposed;
  Vector sums = Vector::Zero(1);
  for (const AxisMatrices& axis : axes_) {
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
  if (volumes_.size() > 0) sums[0] = HUGE_VAL;  // The constant, in place of 0.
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

const RitzSystem& Factorisation::system(Index count) {
  if (const auto known = systems_.find(count); known != systems_.end()) return known->second;
  RitzSystem system;
  system.load = load_.head(count);
  system.lift = lift_;
  if (!axes_.empty()) {
    diagonalise(system, count);
    return systems_[count] = std::move(system);
  }
  system.stiffness = [this, count](const Vector& coefficients) -> Vector {
    return product(stiffness_.topLeftCorner(count, count), coefficients);
  };
  system.inverse = [this, count](const Vector& force) -> Vector {
    return solve_cholesky(factor_.topLeftCorner(count, count), force);
  };
  return systems_[count] = std::move(system);
}

Rung Factorisation::rung(Index count, const Vector& before) {
  return {&system(count), padded(before, count)};
}

RitzSystem Factorisation::quadratic_model(const Vector& coefficients) {
  return system(coefficients.size());
}

Vector Factorisation::with_mean_zero(const Vector& coefficients) const {
  if (volumes_.size() == 0 || coefficients.size() == 0) return coefficients;
  Vector moved = coefficients;
  moved[0] -= volumes_.head(moved.size()).dot(moved) / volumes_[0];
  return moved;
}

double Factorisation::excess(const Vector& coefficients, const Vector& minimiser) {
  const Vector difference = minimiser - padded(coefficients, minimiser.size());
  return std::abs(difference.dot(system(minimiser.size()).stiffness(difference)));
}

double Factorisation::round_off(const Vector& coefficients) const {
  if (!axes_.empty()) return 0;
  constexpr double rounding = 1e-15;  // A few units in the last place of each AᵢKᵢᵢAᵢ.
  return rounding *
         stiffness_.diagonal().head(coefficients.size()).cwiseAbs().dot(coefficients.cwiseAbs2());
}

Matrix Factorisation::orthonormaliser() const {
  return solve_lower(factor_, Matrix::Identity(factor_.rows(), factor_.rows())).transpose();
}

}  // namespace ritzkit::dirichlet
