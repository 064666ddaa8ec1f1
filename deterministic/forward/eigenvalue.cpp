#include <ritzkit/deterministic/forward/builder.hpp>
#include <ritzkit/deterministic/forward/equations.hpp>
#include <ritzkit/deterministic/forward/jacobian.hpp>
#include <ritzkit/deterministic/forward/spectral.hpp>
#include <ritzkit/deterministic/forward/subspace.hpp>

#include <algorithm>
#include <iterator>
#include <numbers>

// The unknowns of each mode are A and λ, with (K − λM) A = 0 and ½ AᵀMA = 1. The derivative of
// these equations is the symmetric matrix
//
//     ( K − λM   −MA )
//     ( −AᵀM       0 ),
//
// and an adjoint solve with it for λ alone is the theorem of Hellmann and Feynman.

namespace ritzkit::forward {
namespace {

using std::numbers::sqrt2;

class EigenvalueEquations final : public Equations {
 public:
  EigenvalueEquations(const Discretised& problem, Layout& layout)
      : layout_(layout),
        modes_(layout.states / (layout.free + 1)),
        orientation_(problem.orientation),
        stiffness_(variation(problem.equation, problem), problem, layout),
        mass_(variation(*problem.mass, problem), problem, layout) {
    const Form equation = mode_equation(problem);
    CircuitBuilder builder(problem, layout);
    for (int mode = 0; mode < modes_; ++mode) builder.add(equation, mode);
    weak_form_ = builder.finish();

    std::vector<Position> positions = stiffness_.positions();
    std::ranges::copy(mass_.positions(), std::back_inserter(positions));
    elimination_ = Elimination(Sparsity(layout.free, true, positions), function_centres(problem));
    stiffness_.find_places(elimination_.sparsity);
    mass_.find_places(elimination_.sparsity);
  }

  [[nodiscard]] const Circuit& weak_form() const override { return weak_form_; }
  [[nodiscard]] std::unique_ptr<EquationSolver> solver() const override {
    return std::make_unique<State>(*this);
  }

  [[nodiscard]] double operations() const override {
    constexpr double solves_per_mode = 150;  // With the block, and its products.
    return stiffness_.circuit().operations() + mass_.circuit().operations() +
           elimination_.operations +
           solves_per_mode * modes_ * static_cast<double>(elimination_.numbers);
  }

 private:
  class State final : public EquationSolver {
   public:
    explicit State(const EigenvalueEquations& equations)
        : equations_(equations),
          n_(equations.layout_.free),
          lanes_(lane_count, LowestModes(equations.elimination_)),
          subspace_(equations.elimination_, equations.modes_) {}

    Mask solve(Workspace& work, const Mask& wanted, bool is_shared) override {
      is_shared_ = is_shared;
      const std::span unknowns =
          std::span(work.value).subspan(equations_.layout_.trial, equations_.layout_.states);
      std::ranges::fill(unknowns, Lanes{});
      equations_.stiffness_.residual(work);
      equations_.stiffness_.assemble(work, stiffness_);
      equations_.mass_.residual(work);
      equations_.mass_.assemble(work, mass_);
      const Mask at_once = subspace_.is_suitable()
                               ? subspace_.run(stiffness_, mass_, wanted, is_shared, lanes_)
                               : Mask{};
      solved_ = wanted;
      for (int lane = 0; lane < lane_count; ++lane) {
        const bool is_copy = is_shared && lane > 0;
        const bool found = is_copy ? solved_[0] : solved_[lane] && finish(lane, at_once[lane]);
        if (!found) solved_.clear(lane);
      }
      for_solved(unknowns, [](LowestModes& found, int mode, Vector& x) {
        x << sqrt2 * found.vectors.col(mode), found.values[mode];
      });
      return solved_;
    }

    void invert(std::span<Lanes> x, Factors::Inverse) override {
      for_solved(x, [&](LowestModes& found, int mode, Vector& part) {
        const Vector r = part.head(n_), own = found.vectors.col(mode);
        const double s = part[n_];
        part << found.solve_beside(mode, r) - s / sqrt2 * own, -own.dot(r) / sqrt2;
      });
    }

   private:
    /// What was not found in the lanes is left to the slower method, which fails only if it must.
    bool finish(int lane, bool is_found) {
      LowestModes& found = lanes_[lane];
      found.refer_to(stiffness_, mass_, lane);
      if (!is_found && !found.find(equations_.modes_)) return false;
      const Vector& orientation = equations_.orientation_;
      if (orientation.size() > 0 && orientation.head(n_).dot(found.vectors.col(0)) < 0)
        found.vectors.col(0) *= -1;
      return true;
    }

    /// Lets `change` work on the n + 1 numbers of each mode, in each lane that has a solution.
    template <class Change>
    void for_solved(std::span<Lanes> x, const Change& change) {
      Vector part(n_ + 1);
      for (int lane = 0; lane < lane_count; ++lane) {
        if (!solved_[lane]) continue;
        for (int mode = 0; mode < equations_.modes_; ++mode) {
          const std::span own = x.subspan(mode * part.size(), part.size());
          for (int i = 0; i <= n_; ++i) part[i] = own[i][lane];
          change(lanes_[is_shared_ ? 0 : lane], mode, part);
          for (int i = 0; i <= n_; ++i) own[i].set(lane, part[i]);
        }
      }
    }

    const EigenvalueEquations& equations_;
    int n_;
    std::vector<LowestModes> lanes_;
    SubspaceIteration subspace_;
    std::vector<Lanes> stiffness_, mass_;
    Mask solved_{};
    bool is_shared_ = false;
  };

  const Layout& layout_;
  int modes_;
  Vector orientation_;
  Assembler stiffness_, mass_;  ///< Of δF and δM.
  Circuit weak_form_;
  Elimination elimination_;
};

}  // namespace

std::unique_ptr<Equations> eigenvalue_equations(const Discretised& problem, Layout& layout) {
  return std::make_unique<EigenvalueEquations>(problem, layout);
}

}  // namespace ritzkit::forward
