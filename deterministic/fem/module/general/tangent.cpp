#include <ritzkit/deterministic/fem/module/general/tangent.hpp>
#include <ritzkit/deterministic/fem/module/solver/direct.hpp>

namespace ritzkit::dirichlet::fem {
namespace {

/// The preconditioner's coefficients are at least this share of their mean, so that it is definite
/// where F is degenerate. More would spoil it for materials that really differ so much.
constexpr double least_share = 1e-6;

/// Multigrid that works takes a few tens of iterations. Past these a factorisation takes over,
/// which costs far more in space than in the plane.
constexpr int patience_in_plane = 60, patience_in_space = 200;

/// A step that is cut off here still leads downhill, and Newton's next iteration goes on from it.
constexpr int most_with_multigrid = 1000, most_with_factors = 100;

Formula larger(const Formula& a, const Formula& b) { return select(less(a, b), b, a); }

/// The coefficients of a positive form that stands in for another.
struct PositiveForm {
  std::vector<Formula> coefficients;
  Formula convex = 1;  ///< 1 where the other one is positive as it stands, and else 0.
};

/// The coefficients of u ∇u go. Those of ∇u ∇u are factorised as L D Lᵀ, and D and the coefficient
/// of u u give way to their absolute values, or to the least ones given.
PositiveForm positive_form(const std::vector<Formula>& form, int m, double least_stiffness,
                           double least_mass) {
  const auto at = [m](int a, int b) { return a * m + b; };
  PositiveForm positive{std::vector<Formula>(form.size()), less_equal(0, form[0])};
  positive.coefficients[0] = larger(absolute(form[0]), least_mass);
  std::vector<Formula> rest = form;
  for (int a = 1; a < m; ++a) {
    const Formula pivot = rest[at(a, a)], raised = larger(absolute(pivot), least_stiffness);
    if (!form[a].is(0)) positive.convex = 0;
    if (least_stiffness > 0 || !pivot.is(0)) positive.convex = positive.convex * less(0, pivot);
    rest[at(a, a)] = raised;
    const std::vector<Formula> row(rest.begin() + at(a, 0), rest.begin() + at(a + 1, 0));
    for (int i = a; i < m; ++i) {
      for (int j = a; j < m; ++j) {
        const Formula part = select(less(0, raised), row[i] / raised * row[j], 0);
        positive.coefficients[at(i, j)] = positive.coefficients[at(i, j)] + part;
        rest[at(i, j)] = rest[at(i, j)] - part;
      }
    }
  }
  return positive;
}

/// Means over the domain, and whether the form is positive throughout.
struct FormSizes {
  double stiffness = 0, mass = 0;
  bool convex = false;
};

FormSizes sizes_of(const MeshFunctional& functional, const std::vector<Formula>& form,
                   const Vector& u) {
  const int m = static_cast<int>(functional.jet().size());
  Formula trace = 0;
  for (int a = 1; a < m; ++a) trace = trace + absolute(form[a * m + a]);
  const Formula convex = functional.has_gradient()
                             ? positive_form(form, m, std::numeric_limits<double>::min(), 0).convex
                             : less(0, form[0]);
  const Vector sums = functional.totals(functional.groups()[0].support,
                                        {1, trace, absolute(form[0]), 1 - convex}, {u});
  const auto or_one = [](double mean) { return mean > 0 ? mean : 1; };
  return {or_one(sums(1) / sums(0)), or_one(sums(2) / sums(0)), sums(3) == 0};
}

bool floats(const NodalSpace& space) { return !space.ranks.any(!space.fixed.empty()); }

}  // namespace

Tangent::Tangent(const MeshedProblem& meshed, const MeshFunctional& functional, const Vector& u,
                 const Evaluation& evaluation)
    : functional_(functional) {
  const NodalSpace& space = *functional.space();
  const int m = static_cast<int>(functional.jet().size());
  const Forms forms = second_forms(functional, evaluation);

  const FormSizes sizes = sizes_of(functional, forms[0], u);
  double least_stiffness = 0, least_mass = least_share * sizes.mass;
  if (functional.has_gradient()) {
    least_stiffness = least_share * sizes.stiffness;
    least_mass = floats(space) ? least_stiffness / std::pow(diameter(meshed.problem.domain), 2) : 0;
  }
  Forms positive{positive_form(forms[0], m, least_stiffness, least_mass).coefficients};
  convex_ = sizes.convex;
  for (std::size_t g = 1; g < forms.size(); ++g) {
    auto [coefficients, convex] = positive_form(forms[g], m, 0, 0);
    positive.push_back(std::move(coefficients));
    if (convex.is(1)) continue;
    if (functional.totals(functional.groups()[g].support, {1 - convex}, {u})(0) > 0)
      convex_ = false;
  }

  const bool definite = convex_ && !(functional.has_gradient() && floats(space));
  precondition_by(meshed, definite ? forms : positive, u);
  hessian_ = hessian_of(functional, u, evaluation, definite ? positive_ : nullptr);
  if (!hessian_.gradients.empty() && eigenvalues(hessian_.outer)(0) < 0) convex_ = false;
}

Tangent::Tangent(const MeshedProblem& meshed, const MeshFunctional& functional)
    : functional_(functional) {
  const std::size_t m = functional.jet().size();
  std::vector<Formula> form(m * m);
  if (!functional.has_gradient() || floats(*functional.space())) {
    form[0] = std::pow(diameter(meshed.problem.domain), -2);
  }
  for (std::size_t a = 1; a < m && functional.has_gradient(); ++a) form[a * m + a] = 1;
  precondition_by(meshed, {form}, zero_vector(functional.space()->size()));
  hessian_ = {functional.space(), positive_};
}

void Tangent::precondition_by(const MeshedProblem& meshed, Forms positive, const Vector& u) {
  positive_ = std::make_shared<FormMatrix>(functional_, std::move(positive), u);
  if (is_quick_to_factorise(*functional_.space()) && factorise()) return;
  multigrid_ = positive_->levels(meshed);
}

bool Tangent::factorise() {
  if (direct_) return false;
  direct_ =
      direct_solver(functional_.space(), [&]() -> const Sparse& { return positive_->sparse(); });
  return factorised();
}

void Tangent::precondition(Vector& r, Vector& z) const {
  if (direct_) return direct_(r, z);
  multigrid_->cycle(r, z);
}

Krylov Tangent::solve(const Vector& b, double fraction, const std::stop_token& stop) {
  const NodalSpace& space = *functional_.space();
  bool positive = true;  // Whether the preconditioner has been so far.
  Vector load;
  const ConjugateGradients::Operators operators{
      .times = [&](Vector& x, Vector& y) { hessian_.multiply(x, y); },
      .precondition =
          [&](Vector& r, Vector& z) {
            if (stop.stop_requested()) throw Cancelled();
            copy(r, load);
            precondition(r, z);
            if (space.dot(load, z) < 0) positive = false;
          },
      .dot = [&](const Vector& x, const Vector& y) { return space.dot(x, y); }};
  if (!direct_) {
    const bool plane = space.element.dimension == 2;
    const int patience = plane ? patience_in_plane : patience_in_space;
    Krylov found = conjugate_gradients(operators, b, fraction, patience);
    if (positive && found.iterations < patience) return found;
    if (!positive) multigrid_->damp();
    factorise();
  }
  return conjugate_gradients(operators, b, fraction,
                             direct_ ? most_with_factors : most_with_multigrid);
}

}  // namespace ritzkit::dirichlet::fem
