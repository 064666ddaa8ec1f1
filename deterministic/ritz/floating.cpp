#include <ritzkit/deterministic/ritz/floating.hpp>
#include <ritzkit/deterministic/ritz/formula_trial.hpp>

namespace ritzkit::dirichlet {
namespace {

Vector means_of(const PosedProblem& problem, const std::vector<Formula>& functions) {
  constexpr int fine_level = 2;  // One past the rule that usually confirms F.
  const TrialSpace space(problem, {}, listed_basis(problem, functions));
  const Resolution resolution = resolution_for(problem, {space.basis().resolution}, fine_level);
  Vector sums = Vector::Zero(space.size());
  double volume = 0;
  for (const Piece& piece : interior_rule(problem.domain, resolution)) {
    sums += space.integrate(piece.rule.points, piece.rule.weights);
    volume += piece.rule.weights.sum();
  }
  return sums / volume;
}

/// A trial formula less a constant.
class CentredFormula : public FormulaPotential {
 public:
  CentredFormula(const FormulaPotential& phi, double mean) : FormulaPotential(phi), mean_(mean) {}

  [[nodiscard]] Points with_gradient(const Points& points) const override {
    Points found = FormulaPotential::with_gradient(points);
    found.col(0) -= mean_;
    return found;
  }

  [[nodiscard]] Points jet(const Points& points, int order) const override {
    Points found = FormulaPotential::jet(points, order);
    found.col(0) = with_gradient(points).col(0);
    return found;
  }

 private:
  double mean_;
};

}  // namespace

std::vector<Formula> centred(const PosedProblem& problem, const std::vector<Formula>& functions) {
  constexpr double round_off = 1e-14;  // Of the function: such a mean is 0, and is not shown.
  const Vector means = means_of(problem, functions);
  const Points sizes = Program(functions, coordinates(problem.domain))(Samples(problem).interior)
                           .abs()
                           .colwise()
                           .maxCoeff();
  std::vector<Formula> all = functions;
  for (Index i = 0; i < means.size(); ++i) {
    if (!all[i].constant() && std::abs(means[i]) > round_off * sizes(i)) all[i] = all[i] - means[i];
  }
  return all;
}

void centre_trial_formula(const PosedProblem& problem, const Ritz& method, Series& series) {
  for (Row& row : series.rows) {
    const Formula phi = trial_at(method, row.details["coefficients"].vector());
    row.trial = std::make_shared<CentredFormula>(static_cast<const FormulaPotential&>(*row.trial),
                                                 means_of(problem, {phi})[0]);
  }
}

}  // namespace ritzkit::dirichlet
