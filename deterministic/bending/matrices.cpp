#include <ritzkit/deterministic/bending/rung.hpp>
#include <ritzkit/deterministic/problem/reduction.hpp>
#include <ritzkit/deterministic/ritz/ladder.hpp>
#include <ritzkit/deterministic/ritz/worked.hpp>

namespace ritzkit::dirichlet::bending {
namespace {

/// The written functions as sums of those that are solved on: a column for each.
Matrix written_in_solved(const Setting& setting, const std::vector<Formula>& written) {
  const Points& points = setting.rule.rule.inside.points;
  const Index n = setting.basis->size();
  const Points values = Program(written, coordinates(setting.problem->domain))(points);
  return least_squares(setting.basis->combine(points, Matrix::Identity(n, n), 0), values.matrix());
}

Matrices in_basis(const Matrix& mixing, Matrices matrices) {
  for (SparseMatrix* each : {&matrices.stiffness, &matrices.mass}) {
    if (each->rows() > 0) *each = inner(mixing, product(Matrix(*each), mixing)).sparseView();
  }
  if (matrices.load.size() > 0) matrices.load = inner(mixing, matrices.load);
  return matrices;
}

}  // namespace

Matrices quadratic_model(const BendingSystem& system, const Vector& coefficients) {
  const Vector about = system.quadratic() ? Vector(0 * coefficients) : coefficients;
  const SparseMatrix& stiffness = system.stiffness(about);
  return {.stiffness = stiffness, .load = stiffness * about - system.residual(about) / 2};
}

std::function<Matrices()> matrices_on_request(const Setting& setting, Vector coefficients) {
  return [problem = setting.problem, basis = setting.basis, level = setting.level,
          coefficients = std::move(coefficients)] {
    const Setting again{problem, basis, level};
    const auto model = [&](const Functional& form) {
      return quadratic_model(BendingSystem(*basis, form, again.rule.rule), coefficients);
    };
    Matrices found = model(*problem->functional);
    if (problem->eigenproblem)
      found = {.stiffness = found.stiffness, .mass = model(mass_functional(*problem)).stiffness};
    const TrialBasis::Written written = basis->written();
    return written.same ? found : in_basis(written_in_solved(again, written.functions), found);
  };
}

void describe_system(const Setting& setting, const Matrices& matrices, const LinearMap& inverse,
                     const Vector& coefficients, Row& row) {
  constexpr Index most_conditioned = 10'000;  // Unknowns; Lanczos's method takes some 30 solves.
  const Index n = setting.basis->size();
  if (n > most_conditioned) return;
  const TrialBasis::Written written = setting.basis->written();
  Matrices shown = matrices;
  Vector listed = coefficients;
  RitzSystem system;
  system.inverse = inverse;
  if (!written.same) {
    const Matrix mixing = written_in_solved(setting, written.functions);
    shown = in_basis(mixing, shown);
    system.inverse = inverse_of(shown.stiffness);
    if (listed.size() > 0) listed = least_squares(mixing, listed);
  }
  system.stiffness = [&](const Vector& a) -> Vector { return shown.stiffness * a; };
  system.load = listed.size() > 0 ? shown.load : Vector::Zero(n);
  const bool regular = system.inverse && shown.stiffness.diagonal().minCoeff() > 0;
  if (regular) row.details.set("condition", system.condition());
  if (written.functions.empty()) return;

  if (listed.size() > 0) row.details.set("coefficients", Value::list(listed));
  if (n > most_shown) return;
  if (listed.size() > 0) write_out(*setting.problem, system, row);
  work_out(*setting.problem, setting.basis->lift(), written.functions, {&row, 1});
}

}  // namespace ritzkit::dirichlet::bending
