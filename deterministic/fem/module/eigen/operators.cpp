#include <ritzkit/deterministic/fem/module/eigen/operators.hpp>
#include <ritzkit/deterministic/fem/module/general/tangent.hpp>
#include <ritzkit/deterministic/fem/module/solver/condition.hpp>
#include <ritzkit/deterministic/fem/module/solver/direct.hpp>
#include <ritzkit/deterministic/problem/reduction.hpp>

namespace ritzkit::dirichlet::fem {
namespace {

Form condensed(Form form) {
  form.condensed = true;
  return form;
}

Form shifted_form(const PosedProblem& problem, double shift) {
  Form form = form_of(problem);
  if (shift != 0) form.reaction.formula = problem.reaction + shift * problem.eigenproblem->density;
  return condensed(form);
}

/// For k, c and ρ: the kernels and the multigrid of the Dirichlet integral.
class MatrixFreeOperators : public ShiftedOperators {
 public:
  MatrixFreeOperators(const MeshedProblem& meshed, const std::shared_ptr<const NodalSpace>& space,
                      double shift, Aim aim)
      : regions_(meshed.regions),
        stiffness_(
            std::make_shared<Stiffness>(shifted_form(meshed.problem, shift), regions_, space)),
        mass_(condensed(mass_form(meshed.problem.eigenproblem->density)), regions_, space),
        preconditioner_(meshed, stiffness_, aim == Aim::estimate) {}

  Pencil pencil() override {
    return pencil_on(
        *mass_.space(), [this](Vector& x, Vector& y) { stiffness_->add(1, x, y, Signs::kept); },
        [this](Vector& x, Vector& y) { mass_.add(1, x, y, Signs::kept); },
        [this](Vector& r, Vector& z) { direct_ ? direct_(r, z) : preconditioner_.apply(r, z); });
  }

  bool factorise() override {
    direct_ = direct_solver(*stiffness_, mass_.space()->cells->all(), Signs::kept);
    if (!direct_) std::ignore = preconditioner_.solve_more_directly();
    return static_cast<bool>(direct_);
  }

  [[nodiscard]] Vector energies(const Vector& values) const override {
    return stiffness_->energies(values, Signs::dropped).cwiseMax(0);
  }

  [[nodiscard]] Vector checked_quotients(const Matrix& functions) const override {
    return checked(*stiffness_, functions).cwiseQuotient(checked(mass_, functions));
  }

 private:
  [[nodiscard]] Vector checked(const Stiffness& matrix, const Matrix& functions) const {
    const Stiffness finer(matrix.form(), regions_, matrix.space(), Stiffness::Quadrature::checking);
    Vector sums(functions.cols());
    for (Index i = 0; i < sums.size(); ++i) {
      sums(i) = finer.energies(functions.col(i), Signs::kept).sum();
    }
    matrix.space()->ranks.sum(sums);
    return sums;
  }

  const Regions& regions_;
  std::shared_ptr<const Stiffness> stiffness_;
  Stiffness mass_;
  Preconditioner preconditioner_;
  Level::Map direct_;
};

/// For any quotient: the matrix of a quadratic form is half its second derivative.
class AssembledOperators : public ShiftedOperators {
 public:
  AssembledOperators(const MeshedProblem& meshed, const std::shared_ptr<const NodalSpace>& space,
                     double shift)
      : regions_(meshed.regions),
        shifted_problem_(at_eigenvalue(meshed.problem, -shift)),
        mass_problem_(with_functional(meshed.problem, mass_functional(meshed.problem))),
        shifted_(shifted_problem_, regions_, space, regions_.points_for(space->element.degree)),
        mass_(mass_problem_, regions_, space, regions_.points_for(space->element.degree)),
        zero_(zero_vector(space->size())),
        at_zero_(shifted_(zero_)),
        tangent_(meshed, shifted_, zero_, at_zero_),
        mass_hessian_(hessian_of(mass_, zero_, mass_(zero_))) {}

  Pencil pencil() override {
    const auto half_of = [](const Hessian& hessian) {
      return [&hessian](Vector& x, Vector& y) { hessian.multiply(x /= 2, y); };
    };
    return pencil_on(*mass_.space(), half_of(tangent_.hessian()), half_of(mass_hessian_),
                     [this](Vector& r, Vector& z) {
                       r *= 2;
                       direct_ ? direct_(r, z) : tangent_.precondition(r, z);
                     });
  }

  /// Terms of low rank are not in the sparse part, which may be singular without them.
  bool factorise() override {
    if (!tangent_.hessian().gradients.empty()) {
      std::ignore = tangent_.factorise();
      return false;
    }
    direct_ = direct_solver(mass_.space(),
                            [&]() -> const Sparse& { return tangent_.hessian().local->sparse(); });
    return static_cast<bool>(direct_);
  }

  [[nodiscard]] Vector energies(const Vector& values) const override {
    const TermGroup& domain = shifted_.groups()[0];
    const Formula density = shifted_.magnitude_of(domain.weighted(at_zero_.outer.gradient));
    return shifted_.by_cell(domain.support, density, {values});
  }

  [[nodiscard]] Vector checked_quotients(const Matrix& functions) const override {
    const int n = regions_.points_to_check(mass_.space()->element.degree);
    const MeshFunctional above = shifted_.with_rule(regions_, n),
                         below = mass_.with_rule(regions_, n);
    Vector quotients(functions.cols());
    for (Index i = 0; i < quotients.size(); ++i) {
      const double numerator = above(functions.col(i)).outer.value;
      quotients(i) = numerator / below(functions.col(i)).outer.value;
    }
    return quotients;
  }

 private:
  const Regions& regions_;
  PosedProblem shifted_problem_, mass_problem_;
  MeshFunctional shifted_, mass_;
  Vector zero_;
  Evaluation at_zero_;
  Tangent tangent_;
  Hessian mass_hessian_;
  Level::Map direct_;
};

}  // namespace

bool needs_assembly(const PosedProblem& problem) {
  return problem.functional || (problem.eigenproblem && problem.eigenproblem->mass);
}

std::unique_ptr<ShiftedOperators> shifted_operators(const MeshedProblem& meshed,
                                                    std::shared_ptr<const NodalSpace> space,
                                                    double shift, Aim aim) {
  if (needs_assembly(meshed.problem)) {
    return std::make_unique<AssembledOperators>(meshed, space, shift);
  }
  return std::make_unique<MatrixFreeOperators>(meshed, space, shift, aim);
}

}  // namespace ritzkit::dirichlet::fem
