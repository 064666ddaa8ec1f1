#include <ritzkit/common/variational/eigenpairs.hpp>
#include <ritzkit/deterministic/modes/small.hpp>
#include <ritzkit/deterministic/ritz/ladder.hpp>

#include <Eigen/LU>

#include <bit>

namespace ritzkit::dirichlet {
namespace {

/// A determinant is linear in each column, so each way to take some columns from −M and the others
/// from K adds to one power of λ.
Value characteristic_polynomial(const Matrix& stiffness, const Matrix& mass) {
  const Index n = stiffness.rows();
  Vector coefficients = Vector::Zero(n + 1);
  for (unsigned choice = 0; choice < 1U << n; ++choice) {
    Eigen::Matrix3d mixed = Eigen::Matrix3d::Identity();
    for (Index j = 0; j < n; ++j) {
      const bool from_mass = ((choice >> j) & 1) != 0;
      for (Index i = 0; i < n; ++i) mixed(i, j) = from_mass ? -mass(i, j) : stiffness(i, j);
    }
    coefficients[n - std::popcount(choice)] += mixed.determinant();
  }
  return Value::list(coefficients);
}

Value leading_with_one(Vector vector, const Matrix& stiffness, const Matrix& mass) {
  constexpr double round_off = 1e-9;  // Of the largest term of the mode.
  const Array of_mass = vector.array().abs() * mass.diagonal().array().abs().sqrt(),
              of_energy = vector.array().abs() * stiffness.diagonal().array().abs().sqrt();
  const auto shows = of_mass > round_off * of_mass.maxCoeff() ||
                     (mass.diagonal().array() == 0 && of_energy > round_off * of_energy.maxCoeff());
  vector = shows.select(vector, 0).eval();
  const double first = *std::ranges::find_if(vector, [](double entry) { return entry != 0; });
  return Value::list((vector.array() / first + 0.0).eval());
}

}  // namespace

void write_out_modes(Series& series) {
  constexpr Index most_fixed = 4;  // Nodes of a small mesh that are no unknowns.
  constexpr Index most_expanded = 3;
  for (Row& row : series.rows) {
    const auto* phi = dynamic_cast<const Potential*>(row.trial.get());
    if (!phi || row.unknowns > most_shown + most_fixed) continue;
    const std::optional<Matrices> matrices = phi->matrices();
    if (!matrices || matrices->mass.rows() == 0 || matrices->mass.rows() > most_shown) continue;
    const Matrix stiffness = without_round_off(Matrix(matrices->stiffness)),
                 mass = without_round_off(Matrix(matrices->mass));
    const Eigenpairs pairs = lowest_eigenpairs(stiffness, mass, phi->eigenvalues().size());
    Value::List vectors;
    for (const auto& column : pairs.vectors.colwise())
      vectors.push_back(leading_with_one(column, stiffness, mass));
    Value system = Value::Record{
        {"matrix", rows_of(stiffness)}, {"mass", rows_of(mass)}, {"vectors", vectors}};
    if (mass.rows() <= most_expanded)
      system.set("characteristic", characteristic_polynomial(stiffness, mass));
    row.details.set("system", system);
  }
}

}  // namespace ritzkit::dirichlet
