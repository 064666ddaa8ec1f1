#include <ritzkit/deterministic/forward/equations.hpp>
#include <ritzkit/deterministic/forward/jacobian.hpp>
#include <ritzkit/deterministic/forward/newton.hpp>

#include <algorithm>

namespace ritzkit::forward {
namespace {

class BoundaryValueEquations final : public Equations {
 public:
  BoundaryValueEquations(const Form& weak, const Dependence& dependence, const Discretised& problem,
                         Layout& layout)
      : dependence_(dependence), jacobian_(weak, problem, layout) {
    if (!dependence.linear_equation) nonlinear_.emplace(jacobian_, problem, layout);
  }

  [[nodiscard]] const Circuit& weak_form() const override { return jacobian_.circuit(); }

  void prepare(Workspace& work) override {
    if (nonlinear_) nonlinear_->prepare(work);
    if (dependence_.fixed_matrix)
      fixed_regular_ = jacobian_.factorise_fixed(work, fixed_.emplace(jacobian_.elimination()));
  }

  [[nodiscard]] std::unique_ptr<EquationSolver> solver() const override {
    return std::make_unique<State>(*this);
  }

  [[nodiscard]] double operations() const override {
    constexpr double usual_steps = 8;  // Of Newton's method.
    const Elimination& elimination = jacobian_.elimination();
    const double step = 2 * jacobian_.circuit().operations() +
                        2 * static_cast<double>(elimination.numbers) +
                        (dependence_.fixed_matrix ? 0 : elimination.operations);
    return dependence_.linear_equation ? step : usual_steps * step;
  }

 private:
  class State final : public EquationSolver {
   public:
    explicit State(const BoundaryValueEquations& equations)
        : equations_(equations), jacobian_(equations.jacobian_), own_(jacobian_.elimination()) {}

    Mask solve(Workspace& work, const Mask& wanted, bool is_shared) override {
      std::ranges::fill(jacobian_.unknowns(work), Lanes{});
      if (equations_.nonlinear_) return equations_.nonlinear_->solve(work, own_, wanted, is_shared);
      return wanted & solve_linear(work, is_shared);
    }

    void invert(std::span<Lanes> x, Factors::Inverse inverse) override {
      jacobian_.solve(equations_.fixed_ ? *equations_.fixed_ : own_, x, inverse, room_);
    }

   private:
    Mask solve_linear(Workspace& work, bool is_shared) {
      const std::span unknowns = jacobian_.unknowns(work);
      const std::span residual = jacobian_.residual(work);
      step_.assign(residual.begin(), residual.end());
      Mask regular = equations_.fixed_regular_;
      if (!equations_.fixed_) {
        jacobian_.assemble(work, matrix_);
        regular = own_.factorise(matrix_, is_shared ? std::optional(0) : std::nullopt);
      }
      take_step(unknowns, step_);
      // Unless K is positive, an elimination that exchanges no rows may lose digits. This wins them
      // back.
      if (!jacobian_.elimination().sparsity.symmetric())
        take_step(unknowns, jacobian_.residual(work));
      return regular & is_finite(dot(unknowns, unknowns));
    }

    void take_step(std::span<Lanes> unknowns, std::span<Lanes> residual) {
      invert(residual, Factors::Inverse::plain);
      for (std::size_t i = 0; i < unknowns.size(); ++i) unknowns[i] -= residual[i];
    }

    const BoundaryValueEquations& equations_;
    const Jacobian& jacobian_;
    Factors own_;
    std::vector<Lanes> matrix_, step_, room_;
  };

  Dependence dependence_;
  Jacobian jacobian_;
  std::optional<Newton> nonlinear_;
  std::optional<Factors> fixed_;  ///< Of a K that has no θ.
  Mask fixed_regular_{};
};

}  // namespace

std::unique_ptr<Equations> boundary_value_equations(const Form& weak, const Dependence& dependence,
                                                    const Discretised& problem, Layout& layout) {
  return std::make_unique<BoundaryValueEquations>(weak, dependence, problem, layout);
}

}  // namespace ritzkit::forward
